//! A store whose bytes have been spoilt.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{all_titles, assert_says};
use crate::support::{Sandbox, fact};

const PAGE: usize = 4096;
const NOTES: usize = 30;

/// A closed store of some notes, and its file.
fn filled() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::offline().on_sqlite();
    let note = |number| fact(&format!("note {number}"), &format!("walnut {}", "x ".repeat(200)));
    let batch: Vec<_> =
        (0..NOTES).map(|it| json!({ "tool": "remember_note", "args": note(it) })).collect();
    sandbox.json(&["call", "m3_call", &json!({ "batch": batch }).to_string()]);
    let file = sandbox.home.join("store.db");
    rusqlite::Connection::open(&file).unwrap().execute_batch("PRAGMA wal_checkpoint").unwrap();
    (sandbox, file)
}

fn store_check(sandbox: &Sandbox) -> Value {
    let mut report: Value =
        serde_json::from_slice(&sandbox.run(&["doctor", "--json"]).stdout).unwrap();
    report["checks"][1].take()
}

#[test]
fn a_wrecked_store_is_named_and_left_as_it_is() {
    for is_log_left in [false, true] {
        let (sandbox, file) = filled();
        if is_log_left {
            sandbox.serve().remember(fact("in the log", "pebble"));
        }
        let whole = fs::read(&file).unwrap();
        let log = sandbox.home.join("store.db-wal");
        let logged = fs::read(&log).unwrap_or_default();
        assert_eq!(!logged.is_empty(), is_log_left);
        let wrecks = [
            Vec::new(),
            whole[..40].to_vec(),
            whole[..2 * PAGE].to_vec(),
            vec![0; whole.len()],
            "not a database ".repeat(999).into_bytes(),
            [&whole[..PAGE], &vec![0xAA; whole.len() - PAGE]].concat(),
        ];
        for wreck in wrecks {
            fs::write(&file, &wreck).unwrap();
            let mut server = sandbox.serve();
            let error =
                server.refused("semantic_search", json!({ "query": "walnut" }), "unavailable");
            assert_says(&error["message"], "store.db is damaged");
            server.refused("remember_note", fact("new", "text"), "unavailable");
            assert_eq!(server.call("health", json!({}))["status"], "unavailable");
            drop(server);
            assert_eq!(sandbox.run(&["search", "walnut"]).status.code(), Some(1));
            assert_eq!(store_check(&sandbox)["status"], "fault");
            assert!(fs::read(&file).unwrap() == wreck, "the file of {} bytes changed", wreck.len());
            assert!(fs::read(&log).unwrap_or_default() == logged, "the log changed");
        }
        fs::write(&file, whole).unwrap();
        assert_eq!(all_titles(&mut sandbox.serve()).len(), NOTES + usize::from(is_log_left));
    }
}

#[test]
fn whichever_page_is_spoilt_an_answer_is_whole_or_an_error() {
    let (sandbox, file) = filled();
    let whole = fs::read(&file).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut noticed = 0;
    for page in 0..whole.len() / PAGE {
        let mut spoilt = whole.clone();
        random.fill(&mut spoilt[page * PAGE..][..PAGE]);
        for suffix in ["-wal", "-shm"] {
            let _ = fs::remove_file(sandbox.home.join(format!("store.db{suffix}")));
        }
        fs::write(&file, &spoilt).unwrap();
        let mut server = sandbox.serve();
        let search = json!({ "query": "walnut", "limit": 50, "source_filter": "notes" });
        for (tool, arguments) in
            [("semantic_search", search), ("list_notes", json!({ "limit": 50 }))]
        {
            let (result, failed) = server.attempt(tool, arguments);
            if failed {
                noticed += 1;
                assert_says(&result["hint"], "A damaged store is never overwritten");
                // One unreadable value stops nothing else, but a broken structure could spread.
                if result["message"].as_str().unwrap().contains("store.db is damaged") {
                    server.refused("remember_note", fact("new", "text"), "unavailable");
                }
            } else {
                assert_eq!(result["items"].as_array().unwrap().len(), NOTES, "page {page}");
            }
        }
        assert!(fs::read(&file).unwrap() == spoilt, "page {page}");
    }
    assert!(noticed > 0);
}

#[test]
fn a_fault_in_the_store_does_not_cost_the_markdown_its_index() {
    let (sandbox, _) = filled();
    sandbox.write("guide.md", "# Guide\n\nA walnut has a shell.\n");
    sandbox.json(&["index", "--no-embed"]);
    sandbox.tamper("UPDATE index_postings SET data = substr(data, 1, 5) WHERE org = :org");
    let said = String::from_utf8(sandbox.run(&["search", "walnut"]).stderr).unwrap();
    assert!(said.contains("cannot be read") && !said.contains("being rebuilt"), "{said}");
}

#[test]
fn doctor_finds_a_spoilt_search_index_and_its_advice_saves_every_note() {
    for statement in [
        "UPDATE index_postings SET data = substr(data, 1, 5) WHERE org = :org",
        "DELETE FROM index_segments WHERE org = :org",
        "DELETE FROM index_documents WHERE org = :org AND document = 1",
        "UPDATE index_documents SET body = 'other' WHERE org = :org AND document = 1",
        "UPDATE index_collections SET pending = 0 WHERE org = :org",
    ] {
        let (sandbox, file) = filled();
        sandbox.tamper(statement);
        let check = store_check(&sandbox);
        assert_says(&check["detail"], "is damaged: the index of");
        assert_says(&check["fix"], "moorline export - > FILE");

        let saved = sandbox.path("saved.jsonl").display().to_string();
        fs::write(&saved, sandbox.text(&["export", "-"])).unwrap();
        fs::rename(&file, sandbox.path("damaged.db")).unwrap();
        sandbox.json(&["import", &saved]);
        assert_eq!(sandbox.json(&["search", "walnut", "-n", "50"])["result_count"], NOTES);
        assert_eq!(sandbox.store_faults(), [""; 0]);
    }
}
