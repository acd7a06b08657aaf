//! A store's files are moved, deleted or replaced, with and without servers running.

use std::fs;

use serde_json::json;

use super::{all_titles, assert_says};
use crate::support::{Sandbox, fact, with};

#[test]
fn a_back_up_put_in_the_stores_place_is_the_store() {
    for (is_copied_over, is_running) in [(false, false), (false, true), (true, false), (true, true)]
    {
        let sandbox = Sandbox::offline().on_sqlite();
        let (store, backup) = (sandbox.home.join("store.db"), sandbox.path("backup.db"));
        let mut server = sandbox.serve();
        server.remember(fact("backed up", "walnut"));
        sandbox.json(&["backup", backup.to_str().unwrap()]);
        // This stays in the log, which is not the back-up's.
        server.remember(fact("later", "walnut"));
        let running = is_running.then_some(server);
        if is_copied_over {
            fs::copy(&backup, &store).unwrap();
        } else {
            fs::rename(&backup, &store).unwrap();
        }
        let mut server = running.unwrap_or_else(|| sandbox.serve());
        assert_eq!(server.search("walnut"), ["backed up"]);
        server.remember(fact("restored", "walnut"));
        drop(server);
        assert_eq!(all_titles(&mut sandbox.serve()), ["backed up", "restored"]);
        assert_eq!(sandbox.store_faults(), [""; 0]);
    }
}

#[test]
fn a_back_up_that_has_been_opened_is_not_given_the_old_stores_log() {
    for is_running in [false, true] {
        let sandbox = Sandbox::offline().on_sqlite();
        let backup = sandbox.path("backup.db");
        let mut server = sandbox.serve();
        server.remember(fact("backed up", "walnut"));
        sandbox.json(&["backup", backup.to_str().unwrap()]);
        sandbox.json(&["call", "list_notes", &json!({ "database": backup }).to_string()]);
        server.remember(fact("later", "walnut"));
        let running = is_running.then_some(server);
        fs::rename(&backup, sandbox.home.join("store.db")).unwrap();
        let mut server = running.unwrap_or_else(|| sandbox.serve());
        assert_eq!(server.search("walnut"), ["backed up"]);
        assert_eq!(sandbox.store_faults(), [""; 0]);
    }
}

#[test]
fn a_copy_of_a_whole_home_keeps_the_writes_in_its_log() {
    let (sandbox, copy) = (Sandbox::offline().on_sqlite(), Sandbox::offline().on_sqlite());
    sandbox.serve().remember(with(fact("in the log", "walnut"), json!({ "scope": "global" })));
    fs::create_dir(&copy.home).unwrap();
    for name in ["store.db", "store.db.lock"] {
        fs::copy(sandbox.home.join(name), copy.home.join(name)).unwrap();
    }
    let error = copy.serve().refused("list_notes", json!({}), "unavailable");
    assert_says(&error["message"], "its write-ahead log has been lost");
    fs::copy(sandbox.home.join("store.db-wal"), copy.home.join("store.db-wal")).unwrap();
    assert_eq!(copy.serve().titles("list_notes", json!({ "scope": "global" })), ["in the log"]);
}

#[test]
fn a_store_is_not_imported_into_itself() {
    let sandbox = Sandbox::offline().on_sqlite();
    sandbox.json(&["remember", "kept", "walnut"]);
    let output = sandbox.run(&["import", sandbox.home.join("store.db").to_str().unwrap()]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("is the store itself"), "{output:?}");
}

#[test]
fn servers_follow_a_store_that_was_moved_away_and_its_log_is_kept() {
    let sandbox = Sandbox::offline().on_sqlite();
    let (mut first, mut second) = (sandbox.serve(), sandbox.serve());
    first.remember(fact("old one", "walnut"));
    second.remember(fact("old two", "walnut"));
    let moved = sandbox.path("moved.db");
    fs::rename(sandbox.home.join("store.db"), &moved).unwrap();
    let new = first.remember(fact("new one", "walnut"));
    second.remember(fact("new two", "walnut"));
    drop((first, second));
    assert_eq!(all_titles(&mut sandbox.serve()), ["new one", "new two"]);

    let report = String::from_utf8(sandbox.run(&["doctor"]).stdout).unwrap();
    assert!(report.contains("store.db-wal.orphaned-"), "{report}");
    let erased =
        sandbox.json(&["call", "delete_note", &json!({ "note_id": new }).to_string(), "--yes"]);
    assert_says(&erased["warnings"], "store.db-wal.orphaned-");

    let mut files = fs::read_dir(&sandbox.home).unwrap().map(|it| it.unwrap().path());
    let log = files.find(|path| path.to_str().unwrap().contains("-wal.orphaned")).unwrap();
    fs::rename(log, sandbox.path("moved.db-wal")).unwrap();
    let old = sandbox.serve().titles("list_notes", json!({ "database": moved }));
    assert_eq!(old, ["old two", "old one"]);
}

#[test]
fn a_server_outlives_the_deletion_of_its_home() {
    let sandbox = Sandbox::offline().on_sqlite();
    sandbox.write("guide.md", "# Guide\n\nA shell.\n");
    let mut server = sandbox.serve();
    server.remember(fact("deleted", "walnut"));
    assert_eq!(server.search("shell"), ["Guide"]);
    fs::remove_dir_all(&sandbox.home).unwrap();
    sandbox.json(&["remember", "by another", "walnut"]);
    server.remember(fact("before", "walnut"));
    assert_eq!(server.search("shell"), ["Guide"]);
    drop(server);
    assert_eq!(all_titles(&mut sandbox.serve()), ["by another", "before"]);
    assert_eq!(sandbox.store_faults(), [""; 0]);
}

#[test]
fn a_store_may_be_a_symbolic_link() {
    let sandbox = Sandbox::offline().on_sqlite();
    fs::create_dir(&sandbox.home).unwrap();
    std::os::unix::fs::symlink("../elsewhere.db", sandbox.home.join("store.db")).unwrap();
    sandbox.serve().remember(fact("linked", "walnut"));
    let direct = json!({ "database": sandbox.path("elsewhere.db") });
    assert_eq!(sandbox.serve().titles("list_notes", direct), ["linked"]);
    assert_eq!(all_titles(&mut sandbox.serve()), ["linked"]);
}
