//! Small named facts about a store, such as "an erasure is not finished".

use moorline_sql::{Result, Tx, params};

/// The mark's value, if it is set.
pub fn get(tx: &Tx<'_>, name: &str) -> Result<Option<String>> {
    let sql = "SELECT value FROM marks WHERE org = :org AND name = ?1";
    tx.query_one(sql, params![name], |row| row.get(0))
}

/// Sets the mark.
pub fn set(tx: &Tx<'_>, name: &str, value: &str) -> Result<()> {
    let sql = "INSERT INTO marks (org, name, value) VALUES (:org, ?1, ?2)
               ON CONFLICT (org, name) DO UPDATE SET value = excluded.value";
    tx.execute(sql, params![name, value]).map(drop)
}

/// Clears the mark, unless someone has given it another value meanwhile.
pub fn clear(tx: &Tx<'_>, name: &str, value: &str) -> Result<()> {
    let sql = "DELETE FROM marks WHERE org = :org AND name = ?1 AND value = ?2";
    tx.execute(sql, params![name, value]).map(drop)
}
