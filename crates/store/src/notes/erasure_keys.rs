//! The values by which a member proves that a team's server once erased a note.

use std::collections::BTreeMap;

use moorline_sql::{Result, Tx, Value, params};

use crate::{marks, new_id};

const SECRET: &str = "erasure.secret";

/// The values of each note, by its id.
pub type Keys = BTreeMap<String, Vec<String>>;

/// What the organisation's proofs are derived from, once it has been made.
pub fn secret(tx: &Tx<'_>) -> Result<Option<String>> {
    marks::get(tx, SECRET)
}

/// The same, made now if need be.
pub fn ensure_secret(tx: &Tx<'_>) -> Result<String> {
    if let Some(secret) = secret(tx)? {
        return Ok(secret);
    }
    let secret = new_id() + &new_id();
    marks::set(tx, SECRET, &secret).map(|()| secret)
}

/// The values that are held for these notes.
pub fn get(tx: &Tx<'_>, ids: &[String]) -> Result<Keys> {
    let sql = "SELECT note, value FROM erasure_keys WHERE org = :org AND note = ANY(?1)";
    let mut keys = Keys::new();
    tx.for_each(sql, params![ids], |row| {
        keys.entry(row.get(0)?).or_default().push(row.get(1)?);
        Ok(())
    })?;
    Ok(keys)
}

/// Adds values to those of a note.
pub fn add(tx: &Tx<'_>, id: &str, values: &[String]) -> Result<()> {
    let sql = "INSERT INTO erasure_keys (org, note, value) VALUES (:org, ?1, ?2)
               ON CONFLICT DO NOTHING";
    let rows: Vec<_> = values.iter().map(|value| [Value::Text(id), Value::Text(value)]).collect();
    tx.execute_many(sql, &rows).map(drop)
}
