//! Databases on whichever back end `MOORLINE_TEST_STORE` names: SQLite, unless it is `postgres`.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Mutex;

use moorline_sql::{Database, Durability, PostgresAddress, Schema};

/// Says so on the terminal, past the test harness's capture, if a test cannot run here.
pub fn skip(need: &str) {
    assert!(std::env::var_os("MOORLINE_TEST_REQUIRE_ALL").is_none(), "this test needs {need}");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    let notice = format!("SKIPPED {test}: it needs {need}\n");
    std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
}

/// The URL of the server that `scripts/with-postgres` starts. Without one, the test is reported as skipped.
pub fn postgres_server() -> Option<String> {
    std::env::var("MOORLINE_TEST_POSTGRES").inspect_err(|_| skip("scripts/with-postgres")).ok()
}

/// Whether this run of the tests is the one on PostgreSQL.
pub fn runs_on_postgres() -> bool {
    std::env::var("MOORLINE_TEST_STORE").is_ok_and(|it| it == "postgres")
}

/// The database in `file`, or on PostgreSQL one that stands for that file. The first use makes it.
pub fn database_at(file: &Path, schema: &Schema) -> Database {
    static MADE: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if !runs_on_postgres() {
        return Database::open_sqlite(file, schema, Durability::Synced).unwrap();
    }
    let mut hasher = DefaultHasher::new();
    file.hash(&mut hasher);
    let (server, name) = (postgres_server().unwrap(), format!("test_{:x}", hasher.finish()));
    let mut made = MADE.lock().unwrap();
    if made.insert(name.clone()) {
        administer(&server, &format!("CREATE DATABASE {name}"));
    }
    drop(made);
    let url = format!("{}/{name}", server.rsplit_once('/').unwrap().0);
    Database::open_postgres(&PostgresAddress::new(url), schema).unwrap()
}

/// Runs a statement outside any transaction, in the server's own database.
pub fn administer(server: &str, statement: &str) {
    const NO_TABLES: Schema = Schema { kind: "test database", application_id: 0, migrations: &[] };
    let database = Database::open_postgres(&PostgresAddress::new(server), &NO_TABLES).unwrap();
    while !database.maintain(&[statement.to_owned()]).unwrap() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}
