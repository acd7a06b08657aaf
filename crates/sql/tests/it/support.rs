//! A database of two tables, for tests of the files under it.

use std::path::Path;

use moorline_sql::{Database, Deadline, Durability, Org, Result, Schema, params};

pub(crate) const SCHEMA: Schema = Schema {
    kind: "test file",
    application_id: 7,
    migrations: &[&[
        "CREATE TABLE figs (org TEXT NOT NULL); CREATE TABLE plums (org TEXT NOT NULL);",
    ]],
};

pub(crate) fn open(folder: &Path, durability: Durability) -> Result<Database> {
    Database::open_sqlite(&folder.join("test.db"), &SCHEMA, durability)
}

pub(crate) fn add(db: &Database, table: &str) -> Result<u64> {
    let sql = format!("INSERT INTO {table} VALUES (:org)");
    db.write(&Org::local(), &Deadline::none(), |tx| tx.execute(&sql, params![]))
}

pub(crate) fn count(db: &Database, table: &str) -> u64 {
    let sql = format!("SELECT count(*) FROM {table} WHERE org = :org");
    db.read(&Org::local(), &Deadline::none(), |tx| tx.count(&sql, params![])).unwrap()
}

/// An open database whose WAL holds one fig and nothing else.
pub(crate) fn with_a_fig_in_its_wal(folder: &Path, durability: Durability) -> Database {
    drop(open(folder, durability).unwrap());
    let db = open(folder, durability).unwrap();
    add(&db, "figs").unwrap();
    db
}
