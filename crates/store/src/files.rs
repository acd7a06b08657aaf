//! Ingested files and their passages, in named corpora. What a passage is, and what tells one
//! version of a file from the next, is for their reader to say.

use moorline_sql::{Result, Row, Tx, Value, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Time, json};

/// A file as it was when it was last read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct IngestedFile<Version> {
    /// Follows from `corpus` and `path`.
    pub id: String,
    /// The corpus that holds it.
    pub corpus: String,
    /// Where it was read from; absolute.
    pub path: String,
    /// The folder whose ingestion found it.
    pub root: String,
    /// Its own title.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// How many passages it gave.
    pub passages: u32,
    /// Why it gave none. It is remembered, so that it is not read again until it changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    /// Its stamp and content hash.
    pub version: Version,
    /// When it was read.
    pub ingested_at: Time,
}

/// How much a corpus holds.
#[derive(Debug, Clone, Serialize)]
pub struct CorpusSize {
    /// Its name.
    pub name: String,
    /// The files that gave passages.
    pub files: u64,
    /// Their passages.
    pub leaves: u64,
}

fn file<V: DeserializeOwned>(row: Row<'_>) -> Result<IngestedFile<V>> {
    json::decode(row.get(0)?)
}

/// Writes a file's record, leaving its passages as they are.
pub fn put(tx: &Tx<'_>, file: &IngestedFile<impl Serialize>) -> Result<()> {
    let sql =
        "INSERT INTO ingested_files (org, id, corpus, passages, body) VALUES (:org, ?1, ?2, ?3, ?4)
               ON CONFLICT (org, id) DO UPDATE SET passages = ?3, body = ?4";
    tx.execute(sql, params![file.id, file.corpus, file.passages, json::encode(file)?]).map(drop)
}

/// Adds the passages of a file that has none.
pub fn add_passages(tx: &Tx<'_>, file: &str, passages: &[impl Serialize]) -> Result<()> {
    let sql = "INSERT INTO file_passages (org, file, position, body) VALUES (:org, ?1, ?2, ?3)";
    let bodies: Vec<String> = passages.iter().map(json::encode).collect::<Result<_>>()?;
    let row = |(position, body)| [Value::Text(file), Value::Int(position), Value::Text(body)];
    tx.execute_many(sql, &(0..).zip(bodies.iter().map(String::as_str)).map(row).collect::<Vec<_>>())
        .map(drop)
}

/// One file.
pub fn get<V: DeserializeOwned>(tx: &Tx<'_>, id: &str) -> Result<Option<IngestedFile<V>>> {
    tx.query_one("SELECT body FROM ingested_files WHERE org = :org AND id = ?1", params![id], file)
}

/// Every file of a corpus, in no order.
pub fn in_corpus<V: DeserializeOwned>(tx: &Tx<'_>, corpus: &str) -> Result<Vec<IngestedFile<V>>> {
    tx.query(
        "SELECT body FROM ingested_files WHERE org = :org AND corpus = ?1",
        params![corpus],
        file,
    )
}

/// Up to `limit` passages of a file, from `position` on.
pub fn passages<P: DeserializeOwned>(
    tx: &Tx<'_>,
    file: &str,
    position: u32,
    limit: usize,
) -> Result<Vec<P>> {
    let sql = "SELECT body FROM file_passages WHERE org = :org AND file = ?1 AND position >= ?2
               ORDER BY position LIMIT ?3";
    tx.query(sql, params![file, position, limit], |row| json::decode(row.get(0)?))
}

/// Every corpus, by name.
pub fn corpora(tx: &Tx<'_>) -> Result<Vec<CorpusSize>> {
    let sql = "SELECT corpus, count(nullif(passages, 0)), CAST(sum(passages) AS BIGINT)
               FROM ingested_files WHERE org = :org GROUP BY corpus ORDER BY corpus";
    tx.query(sql, params![], |row| {
        Ok(CorpusSize { name: row.get(0)?, files: row.get(1)?, leaves: row.get(2)? })
    })
}

/// Deletes files with their passages, and gives each one's id and number of passages.
pub fn delete(tx: &Tx<'_>, ids: &[String]) -> Result<Vec<(String, u32)>> {
    tx.execute("DELETE FROM file_passages WHERE org = :org AND file = ANY(?1)", params![ids])?;
    let sql = "DELETE FROM ingested_files WHERE org = :org AND id = ANY(?1) RETURNING id, passages";
    tx.query(sql, params![ids], |row| Ok((row.get(0)?, row.get(1)?)))
}
