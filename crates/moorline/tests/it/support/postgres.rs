//! A database of its own for each test, on the server that `scripts/with-postgres` starts.

use std::io::Write;

use moorline_db::{Database, PostgresAddress, Schema};

/// Says so on the terminal, past the test harness's capture, if a test cannot run for want of a server.
pub(crate) fn server() -> Option<String> {
    let url = std::env::var("MOORLINE_TEST_POSTGRES").ok();
    if url.is_none() {
        assert!(
            std::env::var_os("MOORLINE_TEST_REQUIRE_ALL").is_none(),
            "no PostgreSQL server was given"
        );
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let notice = format!("SKIPPED {test}: it needs scripts/with-postgres\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    url
}

/// The URL of a new, empty database on `server`.
pub(crate) fn new_database(server: &str) -> String {
    let name = format!("test_{}", moorline_store::new_id());
    administer(server, &format!("CREATE DATABASE {name}"));
    format!("{}/{name}", server.rsplit_once('/').unwrap().0)
}

/// Runs a statement outside any transaction, in the server's own database.
pub(crate) fn administer(server: &str, statement: &str) {
    const NO_TABLES: Schema = Schema { kind: "test database", application_id: 0, migrations: &[] };
    let address = PostgresAddress { url: server.to_owned(), password: None };
    let database = Database::open_postgres(&address, &NO_TABLES).unwrap();
    super::eventually(statement, || database.maintain(&[statement.to_owned()]).unwrap());
}
