//! A database of its own for each test, on the server that `scripts/with-postgres` starts.

use moorline_db::{Database, PostgresAddress, Schema};

/// The server's URL. Without one, the test is reported as skipped.
pub(crate) fn server() -> Option<String> {
    let url = std::env::var("MOORLINE_TEST_POSTGRES");
    url.inspect_err(|_| super::skip("scripts/with-postgres")).ok()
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
