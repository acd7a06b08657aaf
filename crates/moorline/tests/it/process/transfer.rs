use std::fmt::Write;
use std::fs;
use std::process::Stdio;

use moorline_test_support::transcript::Format;
use serde_json::{Value, json};

#[cfg(unix)]
use crate::support::disk::{files_under, run_short_of_space};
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
    let records = |export: &str| -> Vec<Value> {
        export.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let sent = records(&fs::read_to_string(&file).unwrap());
    let mut kept = records(&new.text(&["export", "-"]));
    // The import looks for notes to moor, which makes this clone a second checkout of the project.
    for key in ["folders", "birthmarks"] {
        let (before, after) = (sent[1][key].as_array(), kept[1][key].as_array_mut());
        if let (Some(before), Some(after)) = (before, after) {
            assert_eq!(after.len(), 2 * before.len(), "{key}: {after:?}");
            after.retain(|it| before.contains(it));
        }
    }
    assert_eq!(kept, sent);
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

/// The tables whose rows an export carries.
const CARRIED: &[&str] = &[
    "chat_turns",
    "entity_links",
    "episode_handles",
    "episodes",
    "file_passages",
    "ingested_files",
    "namespace_entries",
    "note_anchors",
    "note_history",
    "notes",
    "project_aliases",
    "projects",
    "tasks",
];
/// The beginnings of the others' names: search indexes, credentials and one store's own bookkeeping.
const LEFT_BEHIND: &[&str] = &[
    "checkouts",
    "episode_transcripts",
    "index_",
    "journal",
    "kept_changes",
    "link_",
    "marks",
    "note_changes",
    "replaced_changes",
    "erasure_keys",
    "organisations",
    "team_notes",
    "tokens",
];

/// Every cell of every row of a query, sorted.
fn rows(sandbox: &Sandbox, sql: &str) -> Vec<String> {
    let store = rusqlite::Connection::open(sandbox.home.join("store.db")).unwrap();
    let mut statement = store.prepare(sql).unwrap();
    let width = statement.column_count();
    let cell = |row: &rusqlite::Row<'_>, at| match row.get_unwrap(at) {
        rusqlite::types::Value::Text(text) => text,
        other => format!("{other:?}"),
    };
    let join = |row: &rusqlite::Row<'_>| {
        Ok((0..width).map(|at| cell(row, at)).collect::<Vec<_>>().join(" | "))
    };
    let mut rows: Vec<String> = statement.query_map([], join).unwrap().flatten().collect();
    rows.sort();
    rows
}

/// Gives the optional fields of every kind of record a value.
fn fill(sandbox: &Sandbox) {
    sandbox.write("db.py", "def connect():\n    return 1\n");
    sandbox.write("manual/oven.md", "# Oven\n\nPreheat.");
    sandbox.write("manual/broken.pdf", "%PDF-1.7");
    sandbox.commit("first");
    let mut server = sandbox.serve();
    let metadata = json!({ "z": [1, 2.5, u64::MAX], "a": { "b": null } });
    let labels = json!({ "anchors": "db.py::connect", "tags": "db", "source_refs": "db.py", "user_id": "u" });
    let old = server.remember(fact("Orders", "Stored in MySQL, password=hunter2hunter2"));
    let id = server
        .remember(with(fact("注文 🙂", " a\r\nb "), with(labels, json!({ "supersedes": old }))));
    sandbox.write("db.py", "def connect():\n    return 2\n");
    for tool in ["confirm_note", "pin_note"] {
        server.call(tool, json!({ "note_id": id }));
    }
    let retired = server.remember(with(fact("Tabs", "Use tabs."), json!({ "scope": "global" })));
    server.call("update_note", json!({ "note_id": retired, "content": "Use spaces." }));
    server.call("deprecate_note", json!({ "note_id": retired, "reason": "A formatter decides." }));
    server.call("memory_handoff", json!({ "from_agent": "a", "to_agent": "b", "task": "Ship" }));
    let inbox = server.call("memory_inbox", json!({ "agent_id": "b" }));
    server.call("memory_inbox_ack", json!({ "memory_id": inbox["items"][0]["id"] }));
    for scope in ["project", "global"] {
        let link = json!({ "source_uri": "issue://7", "target_uri": "file://db.py", "relation_type": "names", "scope": scope });
        server.call("link_entities", link);
    }
    server
        .call("memory_upsert", json!({ "namespace": "faq", "text": "Tea", "metadata": metadata }));
    let turn = json!({ "content": "Why?", "role": "user", "conversation_id": "c", "speaker": "s", "user_id": "u", "metadata": metadata });
    server.call("chatlog_write", turn);
    let task =
        json!({ "title": "Ship", "created_by": "a", "description": "Soon", "metadata": metadata });
    let parent = server.call("task_create", task.clone())["task"]["id"].clone();
    server.call("task_create", with(task, json!({ "parent_task_id": parent })));
    server.call("task_claim", json!({ "task_id": parent, "owner_agent": "b" }));
    server.call("task_update", json!({ "task_id": parent, "state": "completed", "actor": "b" }));
    server.call("files_ingest", json!({ "path": "manual" }));
    let session = crate::code::episodes::corrected(sandbox, Format::Claude).save(&sandbox.path(""));
    sandbox.text(&["episodes", "take", session.to_str().unwrap()]);
    // A clone without a remote is another project, with the same root commit.
    sandbox.git_in(&sandbox.path(""), &["clone", "-q", "-o", "upstream", "shop", "fork"]);
    sandbox.git_in(&sandbox.path("fork"), &["remote", "remove", "upstream"]);
    sandbox.serve_in(&sandbox.path("fork")).remember(fact("Fork", "Its own note."));
}

#[test]
fn export_and_import_carry_every_cell_of_the_store() {
    let (old, new) = (Sandbox::offline().on_sqlite(), Sandbox::offline().on_sqlite());
    fill(&old);
    let file = name(&old, "all.jsonl");
    assert_eq!(old.json(&["export", &file])["counts"]["projects"], 2);
    new.text(&["import", &file]);
    // That a project was imported is true of the new store alone.
    rows(&new, "DELETE FROM project_aliases WHERE kind = 'imported_as'");

    let mut tables = rows(&old, "SELECT name FROM sqlite_schema WHERE type = 'table'");
    tables.retain(|table| !LEFT_BEHIND.iter().any(|start| table.starts_with(start)));
    assert_eq!(tables, CARRIED, "a new table needs a record in the export, or a reason for none");
    for table in CARRIED {
        let all = format!("SELECT * FROM {table}");
        assert!(!rows(&old, &all).is_empty(), "{table}");
        assert_eq!(rows(&new, &all), rows(&old, &all), "{table}");
    }
}

#[test]
#[cfg(unix)]
fn a_full_disk_or_a_kill_leaves_the_earlier_copy_as_it_was() {
    let sandbox = Sandbox::offline().on_sqlite();
    let mut server = sandbox.serve();
    let id = server.remember(fact("Orders", "Short."));
    let commands: [&[&str]; 3] = [
        &["export", "copies/all.jsonl"],
        &["backup", "copies/store.db", "--force"],
        &["export", "copies/notes", "--format", "markdown"],
    ];
    for command in commands {
        sandbox.text(command);
    }
    let copies = || files_under(&sandbox.project.join("copies"));
    let before = copies();
    server.call("update_note", json!({ "note_id": id, "content": "Long. ".repeat(40_000) }));

    for command in commands {
        let output = run_short_of_space(&sandbox, command, false);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains("cannot be written"), "{said}");
    }
    assert!(copies() == before);
    for command in commands {
        assert_eq!(run_short_of_space(&sandbox, command, true).status.code(), None);
    }
    let mut after = copies();
    after.retain(|path, _| !path.to_string_lossy().contains(".partial"));
    assert!(after == before);
}

#[test]
fn a_back_up_names_the_organisations_that_an_import_left_out() {
    let (old, new) = (Sandbox::offline(), Sandbox::offline());
    old.text(&["org", "create", "acme"]);
    old.text(&["--org", "acme", "call", "remember_note", &fact("Orders", "MySQL").to_string()]);
    old.text(&["backup", &name(&old, "copy.db")]);
    let report = new.json(&["import", &name(&old, "copy.db")]);
    assert_eq!(
        report["warnings"],
        json!(["Organisation acme was left out; `--org acme` brings it."])
    );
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
    assert_eq!(fs::read_to_string(sandbox.project.join("precious.txt")).unwrap(), "Mine.");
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
