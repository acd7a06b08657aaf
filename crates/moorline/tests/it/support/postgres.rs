//! A database of its own for each test, on the server that `scripts/with-postgres` starts.

pub(crate) use moorline_test_support::{administer, postgres_server as server};

/// The URL of a new, empty database on `server`.
pub(crate) fn new_database(server: &str) -> String {
    let name = format!("test_{}", moorline_store::new_id());
    administer(server, &format!("CREATE DATABASE {name}"));
    format!("{}/{name}", server.rsplit_once('/').unwrap().0)
}
