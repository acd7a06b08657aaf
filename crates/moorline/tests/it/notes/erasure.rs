//! Erasure, down to the bytes of stores whose pages have been split and rebalanced.

use std::collections::HashSet;
use std::path::Path;

use moorline_scoring::analysis::QueryTerms;
use serde_json::{Value, json};

use crate::support::{Sandbox, column, fact, with};

/// A word of eight letters that only one record has.
fn mark(record: usize) -> String {
    let letters = (0..5).map(|place| char::from(b"bcdfghjkmp"[record / 10_usize.pow(place) % 10]));
    format!("zq{}x", letters.collect::<String>())
}

fn term(word: &str) -> [u8; 8] {
    QueryTerms::new(word).as_slice()[0].forms[0].0.to_le_bytes()
}

/// How many of `traces` are in some file under `path`.
fn found(path: &Path, traces: &HashSet<[u8; 8]>) -> usize {
    if let Ok(entries) = path.read_dir() {
        return entries.map(|entry| found(&entry.unwrap().path(), traces)).sum();
    }
    // Most places are ruled out by their first two bytes, which keeps a debug build quick.
    let start = |bytes: &[u8]| usize::from(bytes[0]) << 8 | usize::from(bytes[1]);
    let mut starts = vec![false; 1 << 16];
    for trace in traces {
        starts[start(trace)] = true;
    }
    let bytes = std::fs::read(path).unwrap();
    let present = bytes.windows(8).filter(|it| starts[start(it)] && traces.contains(*it));
    present.collect::<HashSet<_>>().len()
}

fn forget(sandbox: &Sandbox, user: &str) -> Value {
    let mut server = sandbox.serve();
    let plan = server.call("gdpr_forget", json!({ "user_id": user }));
    server.call("gdpr_forget", json!({ "user_id": user, "confirm": plan["token"] }))
}

fn import(sandbox: &Sandbox, rows: &Value) {
    sandbox.write("rows.json", rows.to_string());
    sandbox.text(&["import", "rows.json"]);
}

#[test]
fn no_text_or_term_is_left_in_any_file() {
    const RECORDS: usize = 1500;
    let sandbox = Sandbox::offline().on_sqlite();
    sandbox.open_gate();
    let mut random = fastrand::Rng::with_seed(6);
    let doomed: Vec<bool> = (0..RECORDS).map(|_| random.bool()).collect();
    // Each round rewrites every note and entry at another length, so that rows move between pages.
    for round in 1..=2 {
        let (mut items, mut entries) = (Vec::new(), Vec::new());
        for (record, doomed) in doomed.iter().enumerate() {
            let text = format!("{} ", mark(record)).repeat(random.usize(1..40));
            let row = json!({ "id": record, "content": text, "user_id": if *doomed { "ann" } else { "bob" },
                "type": if record % 3 == 0 { "chat_log" } else { "fact" }, "updated_at": format!("2026-01-0{round}") });
            if record % 3 == 1 { &mut entries } else { &mut items }.push(row);
        }
        random.shuffle(&mut items);
        random.shuffle(&mut entries);
        import(&sandbox, &json!({ "item_count": items.len(), "items": items }));
        import(&sandbox, &json!(entries));
    }
    let traces = |of_doomed: bool| -> [HashSet<[u8; 8]>; 2] {
        let marks = || (0..RECORDS).filter(|record| doomed[*record] == of_doomed).map(mark);
        [
            marks().map(|it| it.as_bytes().try_into().unwrap()).collect(),
            marks().map(|it| term(&it)).collect(),
        ]
    };
    let (theirs, others) = (traces(true), traces(false));
    // A few terms straddle two pages.
    let mostly_there = |traces: &HashSet<_>| found(&sandbox.home, traces) * 10 > traces.len() * 9;
    assert!(theirs.iter().all(mostly_there));

    let erased = forget(&sandbox, "ann");
    assert_eq!(
        (&erased["complete"], &erased["items_erased"]),
        (&json!(true), &json!(theirs[0].len()))
    );
    assert_eq!(theirs.map(|traces| found(&sandbox.home, &traces)), [0, 0]);
    assert!(mostly_there(&others[0]));
    let survivor = mark((0..RECORDS).find(|it| it % 3 == 2 && !doomed[*it]).unwrap());
    assert!(sandbox.serve().search(&survivor)[0].starts_with(&survivor));
}

#[test]
fn no_vector_is_left_in_any_file() {
    let sandbox = Sandbox::with_model().on_sqlite();
    sandbox.open_gate();
    let rows: Vec<Value> = (0..160).map(|row| json!({ "id": row, "text": mark(row) })).collect();
    import(&sandbox, &json!(rows));
    let mut server = sandbox.serve();
    let note = server.remember(fact("Allergy", "Cannot eat peanuts."));
    server.remember(fact("Kept", "Likes tea."));
    sandbox.text(&["index"]);

    let mut random = fastrand::Rng::with_seed(6);
    let ids: Vec<String> = (0..160).filter(|_| random.bool()).map(|row| row.to_string()).collect();
    let store = rusqlite::Connection::open(sandbox.home.join("store.db")).unwrap();
    let sql = "SELECT vectors FROM index_vectors NATURAL JOIN index_documents WHERE key = ?1";
    let vector = |key| store.query_row(sql, [key], |row| row.get::<_, Vec<u8>>(0)).unwrap();
    let traces: HashSet<[u8; 8]> =
        ids.iter().chain([&note]).map(|key| vector(key)[100..108].try_into().unwrap()).collect();
    drop(store);
    assert!(found(&sandbox.home, &traces) >= ids.len());

    server.call("memory_delete", json!({ "namespace": "rows", "ids": ids }));
    server.call("delete_note", json!({ "note_id": note }));
    assert_eq!(found(&sandbox.home, &traces), 0);
}

#[test]
fn forgetting_takes_a_plan_and_reaches_one_users_data_everywhere() {
    let sandbox = Sandbox::offline();
    let (mut server, mut elsewhere) =
        (sandbox.serve(), sandbox.serve_in(&sandbox.repository("bakery")));
    let (ann, hers) = (json!({ "user_id": "ann" }), json!({ "metadata": { "user_id": "ann" } }));
    let id = elsewhere.remember(with(fact("Diet", "First."), ann.clone()));
    elsewhere.call("update_note", json!({ "note_id": id, "content": "Second." }));
    server.remember(with(fact("Other", "Second."), json!({ "user_id": "anna" })));
    server.call(
        "chatlog_write",
        with(json!({ "content": "Hi", "role": "user", "conversation_id": "c" }), ann.clone()),
    );
    server.call("memory_upsert", with(json!({ "namespace": "n", "text": "Hers" }), hers.clone()));
    server.call("task_create", with(json!({ "title": "Call her", "created_by": "agent" }), hers));

    let held = server.call("gdpr_export", ann.clone());
    assert_eq!(column(&held["items"], "content"), ["Second."]);
    assert_eq!(held["items"][0]["history"][0]["text"]["content"], "First.");
    server.refused("gdpr_forget", ann.clone(), "destructive_gated");
    sandbox.open_gate();
    let plan = server.call("gdpr_forget", ann.clone());
    let counts = json!({ "notes": 1, "earlier_states": 1, "links": 0, "chat_turns": 1, "namespace_entries": 1, "tasks": 1, "episodes": 0 });
    assert_eq!((&plan["step"], &plan["counts"]), (&json!("plan"), &counts));
    server.refused(
        "gdpr_forget",
        json!({ "user_id": "anna", "confirm": plan["token"] }),
        "invalid_args",
    );
    server.refused("gdpr_forget", json!({ "user_id": "ann", "confirm": "yes" }), "invalid_args");

    let erased =
        elsewhere.call("gdpr_forget", with(ann.clone(), json!({ "confirm": plan["token"] })));
    assert_eq!((&erased["step"], &erased["counts"]), (&json!("erased"), &counts));
    assert!(
        server.call("gdpr_export", ann)["counts"].as_object().unwrap().values().all(|it| it == 0)
    );
    assert_eq!(server.search("second"), ["Other"]);
}
