use std::fmt::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Sandbox, column, eventually, fact, with};

fn name(sandbox: &Sandbox, file: &str) -> String {
    sandbox.path(file).display().to_string()
}

#[test]
fn a_store_moves_to_another_clone_and_is_found_there() {
    let (old, new) = (Sandbox::offline(), Sandbox::offline());
    for sandbox in [&old, &new] {
        sandbox.git(&["remote", "add", "origin", "git@example.com:acme/shop.git"]);
    }
    old.write("manual/oven.txt", "Preheat for ten minutes.");
    let mut server = old.serve();
    old.write("db.py", "def connect():\n    return 1\n");
    let id = server
        .remember(with(fact("Orders", "Stored in MySQL."), json!({ "anchors": "db.py::connect" })));
    let then = server.call("hydrate", json!({ "item_id": id }))["item"]["updated_at"].clone();
    server.call("update_note", json!({ "note_id": id, "content": "Stored in PostgreSQL." }));
    server.call("files_ingest", json!({ "path": old.project.join("manual") }));
    let file = name(&old, "all.jsonl");
    assert_eq!(
        old.json(&["export", &file])["counts"],
        json!({ "files": 1, "notes": 1, "projects": 1 })
    );

    assert_eq!(new.json(&["import", &file, "--dry-run"])["counts"]["notes"]["added"], 1);
    assert!(!new.home.join("store.db").exists());
    assert!(new.text(&["import", &file]).contains("notes: 1 added"));
    assert_eq!(new.text(&["export", "-"]), std::fs::read_to_string(&file).unwrap());
    let mut server = new.serve();
    assert_eq!(server.search("postgresql"), ["Orders"]);
    assert_eq!(
        server.titles("semantic_search", json!({ "query": "mysql", "as_of": then })),
        ["Orders"]
    );
    new.write("db.py", "def connect():\n    return 2\n");
    assert_eq!(server.titles("stale_notes", json!({})), ["Orders"]);
    let found = server.call("files_search", json!({ "query": "preheat" }));
    assert_eq!(column(&found["results"], "text"), ["Preheat for ten minutes."]);
}

#[test]
fn a_partial_import_fails_and_says_where() {
    let sandbox = Sandbox::offline();
    sandbox.write("rows.csv", "id;text\n1;kept\n2;\n");
    let output = sandbox.run(&["import", "rows.csv", "--namespace", "faq"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("line 3: it has no `text`"),
        "{output:?}"
    );
    let again: Value =
        serde_json::from_slice(&sandbox.run(&["import", "rows.csv", "--json"]).stdout).unwrap();
    assert_eq!((&again["status"], &again["namespaces"]), (&json!("partial"), &json!(["rows"])));
    assert_eq!(
        sandbox.serve().call("memory_get", json!({ "namespace": "faq", "id": "1" }))["text"],
        "kept"
    );
}

#[test]
fn only_an_earlier_export_is_replaced_unasked() {
    let sandbox = Sandbox::offline().on_sqlite();
    sandbox.serve().remember(fact("Orders", "Stored in MySQL."));
    sandbox.write("precious.txt", "Mine.");
    let store = sandbox.home.join("store.db").display().to_string();
    for verb in ["export", "backup"] {
        assert_eq!(sandbox.run(&[verb, "precious.txt"]).status.code(), Some(1));
        assert!(!sandbox.run(&[verb, &store, "--force"]).status.success());
    }
    assert_eq!(std::fs::read_to_string(sandbox.project.join("precious.txt")).unwrap(), "Mine.");
    for _ in 0..2 {
        assert_eq!(sandbox.json(&["export", "all.jsonl"])["counts"]["notes"], 1);
    }
}

#[test]
fn a_killed_import_is_finished_by_the_next_and_a_back_up_meanwhile_is_whole() {
    const ROWS: u64 = 12_000;
    let sandbox = Sandbox::offline();
    let mut rows = "id,text\n".to_owned();
    (0..ROWS).for_each(|row| writeln!(rows, "{row},word").unwrap());
    sandbox.write("rows.csv", rows);
    let mut server = sandbox.serve();
    let mut count =
        || server.call("memory_namespaces", json!({}))["namespaces"][0]["count"].as_u64();
    let mut import =
        sandbox.command(&["import", "rows.csv"]).stdout(Stdio::null()).spawn().unwrap();
    eventually("the first batch", || count().is_some());
    sandbox.text(&["backup", &name(&sandbox, "copy.db")]);
    import.kill().unwrap();
    import.wait().unwrap();

    let copy = rusqlite::Connection::open(sandbox.path("copy.db")).unwrap();
    let rows_in = |table| {
        copy.query_row(&format!("SELECT count(*) FROM {table}"), [], |it| it.get::<_, i64>(0))
    };
    assert!(rows_in("namespace_entries").unwrap() > 0);
    assert_eq!(rows_in("namespace_entries").unwrap(), rows_in("index_documents").unwrap());
    sandbox.text(&["import", "rows.csv"]);
    assert_eq!(count(), Some(ROWS));
}
