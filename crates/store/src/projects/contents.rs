//! What a project holds: counting it, and moving it to another.

use moorline_sql::{Result, Row, Tx, params};
use serde::{Deserialize, Serialize};

use crate::chat::Turn;
use crate::entries::Metadata;
use crate::json;
use crate::masking;
use crate::notes::{Note, changes};

/// How many records of each kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents {
    /// Notes of any status.
    pub notes: u64,
    /// Links between entities.
    pub links: u64,
    /// Tasks in any state.
    pub tasks: u64,
    /// Turns of chat.
    pub turns: u64,
}

/// What these projects hold together.
pub fn count(tx: &Tx<'_>, projects: &[String]) -> Result<Contents> {
    let rows = |table: &str| {
        let sql = format!("SELECT count(*) FROM {table} WHERE org = :org AND project = ANY(?1)");
        tx.count(&sql, params![projects])
    };
    Ok(Contents {
        notes: rows("notes")?,
        links: rows("entity_links")?,
        tasks: rows("tasks")?,
        turns: rows("chat_turns")?,
    })
}

/// Up to `limit` of a project's notes.
pub fn notes(tx: &Tx<'_>, project: &str, limit: usize) -> Result<Vec<Note>> {
    let sql = "SELECT body FROM notes WHERE org = :org AND project = ?1
               ORDER BY updated_at, id LIMIT ?2";
    tx.query(sql, params![project, limit], |row| masking::decode(row.get(0)?))
}

/// Up to `limit` of a project's turns.
pub fn turns(tx: &Tx<'_>, project: &str, limit: usize) -> Result<Vec<Turn>> {
    let sql = "SELECT body FROM chat_turns WHERE org = :org AND project = ?1 ORDER BY id LIMIT ?2";
    tx.query(sql, params![project, limit], |row| masking::decode(row.get(0)?))
}

/// A row's JSON with some members replaced. The rest stays as it was stored, masked or not.
fn with_members(body: &str, members: &[(&str, &str)]) -> Result<String> {
    let mut record: Metadata = json::decode(body)?;
    record.extend(members.iter().map(|(name, value)| ((*name).to_owned(), (*value).into())));
    json::encode(&record)
}

fn keyed_body(row: Row<'_>) -> Result<(String, String)> {
    Ok((row.get(0)?, row.get(1)?))
}

/// Moves notes with their history.
pub fn move_notes(tx: &Tx<'_>, ids: &[String], into: &str) -> Result<()> {
    let moved = |body: &str| with_members(body, &[("project", into)]);
    let sql = "SELECT id, body FROM notes WHERE org = :org AND id = ANY(?1)";
    for (id, body) in tx.query(sql, params![ids], keyed_body)? {
        let sql = "UPDATE notes SET project = ?2, body = ?3 WHERE org = :org AND id = ?1";
        tx.execute(sql, params![id, into, moved(&body)?])?;
    }
    let sql = "SELECT note, body, revision FROM note_history WHERE org = :org AND note = ANY(?1)";
    let state = |row: Row<'_>| Ok((keyed_body(row)?, row.get::<i64>(2)?));
    for ((id, body), revision) in tx.query(sql, params![ids], state)? {
        let sql =
            "UPDATE note_history SET body = ?3 WHERE org = :org AND note = ?1 AND revision = ?2";
        tx.execute(sql, params![id, revision, moved(&body)?])?;
    }
    let sql = "UPDATE note_anchors SET project = ?2 WHERE org = :org AND note = ANY(?1)";
    tx.execute(sql, params![ids, into])?;
    changes::record(tx, ids.iter().map(|id| (into, id.as_str())))
}

/// Moves a turn from its project and id to those of `moved`.
pub fn move_turn(tx: &Tx<'_>, (from, id): (&str, &str), moved: &Turn) -> Result<()> {
    let sql = "SELECT id, body FROM chat_turns WHERE org = :org AND project = ?1 AND id = ?2";
    let Some((_, body)) = tx.query_one(sql, params![from, id], keyed_body)? else { return Ok(()) };
    let body = with_members(&body, &[("project", &moved.project), ("id", &moved.id)])?;
    let sql = "UPDATE chat_turns SET project = ?3, id = ?4, body = ?5
               WHERE org = :org AND project = ?1 AND id = ?2";
    tx.execute(sql, params![from, id, moved.project, moved.id, body]).map(drop)
}

/// Moves all that the search index does not hold, once the notes have moved.
pub fn move_unindexed(tx: &Tx<'_>, from: &str, into: &str) -> Result<()> {
    let sql = "SELECT id, body FROM tasks WHERE org = :org AND project = ?1";
    for (id, body) in tx.query(sql, params![from], keyed_body)? {
        let sql = "UPDATE tasks SET project = ?2, body = ?3 WHERE org = :org AND id = ?1";
        tx.execute(sql, params![id, into, with_members(&body, &[("project", into)])?])?;
    }
    let sql = "INSERT INTO entity_links (org, source, target, relation, project, created_at)
               SELECT org, source, target, relation, CAST(?2 AS TEXT), created_at FROM entity_links
               WHERE org = :org AND project = ?1 ON CONFLICT DO NOTHING";
    tx.execute(sql, params![from, into])?;
    let sql = "UPDATE team_notes SET project = ?2 WHERE org = :org AND project = ?1";
    tx.execute(sql, params![from, into])?;
    tx.execute("DELETE FROM entity_links WHERE org = :org AND project = ?1", params![from])?;
    crate::journal::move_project(tx, from, into)?;
    // What is left are erasures, of which the copies of both projects must hear.
    let erased = changes::since(tx, from, 0, usize::MAX)?;
    changes::record(tx, erased.iter().map(|(id, _)| (into, id.as_str())))
}
