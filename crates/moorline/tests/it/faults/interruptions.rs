//! A kill while a store is being made or migrated.

use std::process::{Command, Stdio};
use std::time::Duration;

use moorline_sql::{Deadline, Dialect, Org, Schema};
use moorline_store::SCHEMA;
use serde_json::json;

use super::all_titles;
use crate::support::{Sandbox, eventually, fact, open_database};

#[test]
fn a_kill_at_any_moment_of_the_first_start_leaves_a_store_that_works() {
    for step in 0..12 {
        let sandbox = Sandbox::offline();
        let mut server = sandbox.serve();
        let call = json!({ "name": "remember_note", "arguments": fact("first", "walnut") });
        let id = server.send("tools/call", call);
        std::thread::sleep(Duration::from_secs_f64(5e-4 * 1.6_f64.powi(step)));
        let is_acknowledged = server.kill_before_reply(id).is_some();
        let mut server = sandbox.serve();
        server.remember(fact("second", "walnut"));
        let titles = all_titles(&mut server);
        assert!(titles == ["first", "second"] || (titles == ["second"] && !is_acknowledged));
        assert_eq!(sandbox.store_faults(), [""; 0]);
    }
}

/// Today's schema with one more step.
fn next_format(step: &'static [&'static str]) -> Schema {
    Schema { migrations: [SCHEMA.migrations, &[step]].concat().leak(), ..SCHEMA }
}

const HARM: &str = "DELETE FROM notes; DROP TABLE note_history;";
const FILL_THE_LOG: &str = "CREATE TABLE endless AS
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers) SELECT n FROM numbers";
/// Without this, PostgreSQL would sleep on after the kill and keep its locks.
const WATCH_THE_CLIENT: &str = "SET LOCAL client_connection_check_interval = 100";
const SLEEP: &str = "SELECT pg_sleep(600)";

/// No release needs a migration yet, so this test's own process stands in for a later one.
#[test]
fn a_migration_that_is_killed_or_fails_changes_nothing() {
    const STORE: &str = "MOORLINE_TEST_MIGRATE";
    if let Ok(store) = std::env::var(STORE) {
        let step: &[&str] = if store.contains("://") {
            &[HARM, WATCH_THE_CLIENT, SLEEP]
        } else {
            &[HARM, FILL_THE_LOG]
        };
        open_database(&store, &next_format(step)).unwrap();
        return;
    }
    let sandbox = Sandbox::offline();
    let id = sandbox.serve().remember(fact("kept", "walnut"));
    let database = sandbox.database();
    let mut migrator = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env(STORE, sandbox.store_location())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the migration has done harm", || match database.dialect() {
        Dialect::Sqlite => sandbox.home.join("store.db-wal").metadata().unwrap().len() > 2 << 20,
        Dialect::Postgres => {
            let sleepers = "SELECT count(*) FROM pg_stat_activity
                WHERE wait_event = 'PgSleep' AND datname = current_database() AND :org <> ''";
            database.read(&Org::local(), &Deadline::none(), |tx| tx.count(sleepers, &[])).unwrap()
                > 0
        }
    });
    migrator.kill().unwrap();
    migrator.wait().unwrap();
    let failing = next_format(&[HARM, "SELECT * FROM no_such_table"]);
    assert!(open_database(&sandbox.store_location(), &failing).is_err());

    let mut server = sandbox.serve();
    server.call("update_note", json!({ "note_id": id, "content": "pebble" }));
    assert_eq!(server.search("pebble"), ["kept"]);
    assert_eq!(sandbox.store_faults(), [""; 0]);
}
