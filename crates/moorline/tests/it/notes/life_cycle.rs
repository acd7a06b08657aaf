use moorline_store::Time;
use serde_json::json;

use crate::support::{Sandbox, column, eventually, fact, with};

#[test]
fn a_superseded_fact_is_gone_from_search_but_not_from_the_past() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let before_all = Time::now();
    let old = server.remember(fact("7100", "staging uses port 7100"));
    let while_old = Time::now();
    let correction = with(fact("7200", "staging uses port 7200"), json!({ "supersedes": old }));
    let new = server.remember(correction.clone());
    assert_eq!(server.call("remember_note", correction)["action"], "unchanged");

    assert_eq!(server.search("staging port"), ["7200"]);
    let mut at = |time: Time| {
        server.titles("semantic_search", json!({ "query": "staging port", "as_of": time }))
    };
    assert_eq!(
        (at(before_all), at(while_old), at(Time::now())),
        (vec![], vec!["7100".into()], vec!["7200".into()])
    );
    assert_eq!(server.titles("list_notes", json!({ "as_of": while_old })), ["7100"]);
    assert_eq!(server.titles("list_notes", json!({ "status": "superseded" })), ["7100"]);
    let history = server.call("note_history", json!({ "note_id": old }));
    assert_eq!(column(&history["versions"], "status"), ["active", "superseded"]);
    assert_eq!(
        server.call("hydrate", json!({ "item_id": old }))["item"]["superseded_by"]["note_id"],
        new
    );

    let late = with(fact("7300", "staging uses port 7300"), json!({ "supersedes": [new, old] }));
    server.refused("remember_note", late, "conflict");
    assert_eq!(server.search("staging port"), ["7200"]);
}

#[test]
fn edits_make_versions_that_can_be_restored() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let id = server.remember(fact("Nut", "walnut"));
    let note = |more| with(json!({ "note_id": id }), more);
    let while_walnut = Time::now();
    assert_eq!(
        server.call("update_note", note(json!({ "content": "pecan", "if_version": 1 })))["item"]["version"],
        2
    );
    server.refused(
        "update_note",
        note(json!({ "content": "almond", "if_version": 1 })),
        "conflict",
    );
    server.refused("update_note", note(json!({})), "invalid_args");
    assert!(server.search("walnut").is_empty());
    let then = server.call("semantic_search", json!({ "query": "walnut", "as_of": while_walnut }));
    assert_eq!(column(&then["items"], "compressed_summary"), ["walnut"]);

    assert_eq!(
        server.call("deprecate_note", note(json!({ "reason": "allergy" })))["action"],
        "archived"
    );
    assert!(server.search("pecan").is_empty());
    server.refused("deprecate_note", note(json!({})), "conflict");
    server.refused("restore_note", note(json!({ "version": 9 })), "not_found");
    assert_eq!(server.call("restore_note", note(json!({ "version": 1 })))["item"]["version"], 3);
    assert_eq!(server.search("walnut"), ["Nut"]);
    let history = server.call("note_history", note(json!({})));
    assert_eq!(
        column(&history["versions"], "action"),
        ["created", "updated", "archived", "restored"]
    );
}

#[test]
fn pinned_notes_lead_and_pages_cover_every_note_once() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let ids: Vec<_> =
        (0..7).map(|number| server.remember(fact(&number.to_string(), "text"))).collect();
    server.call("pin_note", json!({ "note_id": ids[0] }));
    assert_eq!(server.titles("recent_context", json!({ "limit": 2 })), ["0", "6"]);

    let (mut listed, mut cursor) = (String::new(), json!(null));
    for _ in 0..3 {
        let page = server.call("list_notes", json!({ "limit": 3, "cursor": cursor }));
        listed.extend(column(&page["items"], "title"));
        cursor = page["next_cursor"].clone();
    }
    assert_eq!((listed.as_str(), cursor), ("6543210", json!(null)));
    server.refused("list_notes", json!({ "cursor": "nonsense" }), "invalid_args");

    let global = server.remember(with(fact("global", "text"), json!({ "scope": "global" })));
    server.call("pin_note", json!({ "note_id": global }));
    assert_eq!(server.titles("recent_context", json!({ "limit": 3 })), ["global", "0", "6"]);
}

#[test]
fn a_similar_note_is_offered_and_never_merged() {
    let sandbox = Sandbox::with_model();
    let mut server = sandbox.serve();
    server.settle();
    server.remember(fact("Fonts", "Headings use a serif typeface."));
    let first = server.remember(fact("Queue retries", "queue alpha retries 3 times"));
    let second = server.call("remember_note", fact("Queue retries", "queue alpha retries 8 times"));
    assert_eq!(column(&second["similar_notes"], "item_id"), [first]);
    assert_eq!(server.titles("list_notes", json!({})).len(), 3);

    let old = server.remember(fact("Cache TTL", "The session cache expires after 30 minutes."));
    let reworded = fact("Session expiry", "Sessions are cached for two hours before expiring.");
    assert_eq!(column(&server.call("remember_note", reworded)["similar_notes"], "item_id"), [old]);
}

#[test]
fn like_notes_a_second_apart_are_both_kept() {
    let sandbox = Sandbox::with_model();
    let mut server = sandbox.serve();
    server.settle();
    let lines = ["queue alpha retries 3 times", "queue beta retries 8 times"];
    server.remember(fact(lines[0], lines[0]));
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(server.call("remember_note", fact(lines[1], lines[1]))["action"], "stored");
    let mut found = server.search("queue retries");
    found.sort();
    assert_eq!(found, lines);
}

#[test]
fn a_save_whose_reply_was_lost_is_resent_by_two_processes_and_stored_once() {
    let sandbox = Sandbox::offline();
    let note = fact("Builds", "builds run nightly");
    let save = json!({ "name": "remember_note", "arguments": note });
    let [mut unheard, mut one, mut other] = [(); 3].map(|()| sandbox.serve());
    unheard.send("tools/call", save.clone());
    eventually("the save", || !one.search("nightly").is_empty());
    drop(unheard);

    one.send("tools/call", save.clone());
    other.send("tools/call", save);
    let replies = [one.receive(), other.receive()];
    let listed = one.call("list_notes", json!({ "status": "all" }));
    for reply in replies {
        let id = reply["result"]["structuredContent"]["item"]["item_id"].as_str().unwrap();
        assert_eq!(column(&listed["items"], "item_id"), [id]);
    }
}

#[test]
fn credentials_are_masked_unless_that_is_switched_off() {
    let sandbox = Sandbox::offline().on_sqlite();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let stored = sandbox.serve().call(
        "memory_write",
        json!({ "type": "procedure", "content": format!("use {token}"), "importance": "0.9" }),
    );
    assert!(stored["warnings"][0].as_str().unwrap().contains("GitHub token"));
    assert_eq!(
        (&stored["item"]["note_kind"], &stored["item"]["tags"]),
        (&json!("pattern"), &json!(["procedure"]))
    );
    assert_eq!(stored["item"]["metadata"], json!({ "importance": 0.9 }));
    assert!(!sandbox.home_holds(token.as_bytes()));

    sandbox.text(&["config", "set", "redact", "false"]);
    sandbox.serve().remember(fact("Token", &token));
    assert!(sandbox.home_holds(token.as_bytes()));
}

#[test]
fn erasure_leaves_no_bytes_even_if_a_reader_holds_it_back() {
    let sandbox = Sandbox::offline().on_sqlite();
    sandbox.open_gate();
    let mut server = sandbox.serve();
    let id =
        server.remember(with(fact("Plan", "first zyxwvutsrq"), json!({ "tags": "qponmlkjih" })));
    server.call("update_note", json!({ "note_id": id, "content": "second mnbvcxzlkj" }));
    server.call("promote_note", json!({ "note_id": id }));
    server.remember(fact("Kept", "first and second"));

    let reader = rusqlite::Connection::open(sandbox.home.join("store.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM notes;").unwrap();
    let deleted = server.call("delete_note", json!({ "note_id": id }));
    assert!(deleted["warnings"].is_array(), "{deleted}");
    server.refused("note_history", json!({ "note_id": id }), "not_found");
    drop(reader);
    eventually("the scrub", || {
        ["wvutsrq", "nmlkjih", "vcxzlkj"].iter().all(|tail| !sandbox.home_holds(tail.as_bytes()))
    });
    assert_eq!(server.search("first second"), ["Kept"]);
}
