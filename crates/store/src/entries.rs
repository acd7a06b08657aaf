//! The entries of namespaces: an application's own collections of text.

use moorline_sql::{Result, Row, Tx, Value, params};
use serde::{Deserialize, Serialize};

use crate::journal::{self, Key};
use crate::writes::Writes;
use crate::{Time, json};

/// A caller's own JSON object, stored and returned as given.
pub type Metadata = serde_json::Map<String, serde_json::Value>;

/// One entry.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Unique in its namespace.
    pub id: String,
    /// Exactly as given.
    pub text: String,
    /// Exactly as given.
    #[serde(default, skip_serializing_if = "Metadata::is_empty")]
    pub metadata: Metadata,
    /// When it was last written.
    pub updated_at: Time,
    /// What it has been through.
    #[serde(default, skip_serializing_if = "Writes::is_empty")]
    pub writes: Writes,
}

impl Entry {
    /// Whether it has the text and metadata of another.
    pub fn says(&self, other: &Self) -> bool {
        self.text == other.text && self.metadata == other.metadata
    }
}

pub(crate) fn entry(row: Row<'_>) -> Result<Entry> {
    let metadata = row.get::<Option<&str>>(2)?.map(json::decode).transpose()?.unwrap_or_default();
    let writes = row.get::<Option<&str>>(4)?.map(json::decode).transpose()?.unwrap_or_default();
    Ok(Entry { id: row.get(0)?, text: row.get(1)?, metadata, updated_at: row.get(3)?, writes })
}

/// Writes entries, replacing those with the same id.
pub fn put(tx: &Tx<'_>, namespace: &str, entries: &[Entry]) -> Result<()> {
    let sql = "INSERT INTO namespace_entries
               (org, namespace, id, content, metadata, updated_at, writes)
               VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (org, namespace, id) DO UPDATE SET
               content = excluded.content, metadata = excluded.metadata,
               updated_at = excluded.updated_at, writes = excluded.writes";
    let encode = |entry: &Entry| {
        let metadata = (!entry.metadata.is_empty()).then(|| json::encode(&entry.metadata));
        Ok((metadata.transpose()?, json::encode(&entry.writes)?))
    };
    let encoded: Vec<_> = entries.iter().map(encode).collect::<Result<_>>()?;
    let rows: Vec<_> = (entries.iter().zip(&encoded))
        .map(|(entry, (metadata, writes))| {
            [
                Value::Text(namespace),
                Value::Text(&entry.id),
                Value::Text(&entry.text),
                metadata.as_deref().map_or(Value::Null, Value::Text),
                Value::Int(entry.updated_at.0),
                Value::Text(writes),
            ]
        })
        .collect();
    tx.execute_many(sql, &rows).map(drop)
}

/// The entries with these ids, in no order.
pub fn get(tx: &Tx<'_>, namespace: &str, ids: &[String]) -> Result<Vec<Entry>> {
    let sql = "SELECT id, content, metadata, updated_at, writes FROM namespace_entries
               WHERE org = :org AND namespace = ?1 AND id = ANY(?2)";
    tx.query(sql, params![namespace, ids], entry)
}

/// Up to `limit` entries whose id sorts after `after`.
pub fn page(tx: &Tx<'_>, namespace: &str, after: &str, limit: usize) -> Result<Vec<Entry>> {
    let sql = "SELECT id, content, metadata, updated_at, writes FROM namespace_entries
               WHERE org = :org AND namespace = ?1 AND id > ?2 ORDER BY id LIMIT ?3";
    tx.query(sql, params![namespace, after, limit], entry)
}

/// Deletes the entries with these ids, and counts them.
pub fn delete(tx: &Tx<'_>, namespace: &str, ids: &[String]) -> Result<u64> {
    let sql = "DELETE FROM namespace_entries WHERE org = :org AND namespace = ?1 AND id = ANY(?2)
               RETURNING id";
    journalled(tx, namespace, &tx.query(sql, params![namespace, ids], |row| row.get(0))?)
}

/// Deletes a whole namespace, and counts its entries.
pub fn delete_all(tx: &Tx<'_>, namespace: &str) -> Result<u64> {
    let sql = "DELETE FROM namespace_entries WHERE org = :org AND namespace = ?1 RETURNING id";
    journalled(tx, namespace, &tx.query(sql, params![namespace], |row| row.get(0))?)
}

fn journalled(tx: &Tx<'_>, namespace: &str, erased: &[String]) -> Result<u64> {
    journal::erased(tx, "", erased.iter().map(|id| Key::entry(namespace, id)))?;
    Ok(erased.len() as u64)
}

/// Each namespace and its number of entries, by name.
pub fn namespaces(tx: &Tx<'_>) -> Result<Vec<(String, u64)>> {
    let sql = "SELECT namespace, count(*) FROM namespace_entries WHERE org = :org
               GROUP BY namespace ORDER BY namespace";
    tx.query(sql, params![], |row| Ok((row.get(0)?, row.get(1)?)))
}
