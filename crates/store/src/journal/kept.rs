//! The changes that a member keeps for its team's server. No tool reads them.

use moorline_sql::{Result, Tx, params};
use serde::{Deserialize, Serialize};

use super::Key;
use crate::chat::Turn;
use crate::entries::Entry;
use crate::links::Link;
use crate::tasks::Task;
use crate::{Time, json, personal};

/// A record that is no note.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each is named for its record")]
pub enum Record {
    Task(Task),
    Turn(Turn),
    Link(Link),
    Entry { namespace: String, entry: Entry },
}

/// A record as it stands, or its erasure.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Change {
    /// See [`Key::id`].
    pub id: String,
    /// Whether it belongs to the whole organisation, and not to the project.
    pub is_global: bool,
    /// When it was first made.
    pub made_at: Time,
    /// None for an erasure or a revocation.
    pub record: Option<Record>,
    /// The proofs of an erasure; for a record, their hashes.
    pub erasure_keys: Vec<String>,
}

impl Record {
    /// Which record it is, in a project or with an empty one, in none.
    pub fn key(&self, project: &str) -> Key {
        match self {
            Self::Task(task) => Key::Task(task.id.clone()),
            Self::Turn(turn) => Key::Turn(turn.id.clone()),
            Self::Link(link) => Key::link(project, link),
            Self::Entry { namespace, entry } => Key::entry(namespace, &entry.id),
        }
    }

    fn user_id(&self) -> Option<String> {
        match self {
            Self::Turn(turn) => turn.user_id.clone(),
            Self::Task(Task { metadata, .. })
            | Self::Entry { entry: Entry { metadata, .. }, .. } => personal::user_id(metadata),
            Self::Link(_) => None,
        }
    }
}

/// Keeps a change in place of the record's earlier one.
pub fn put(tx: &Tx<'_>, team: &str, change: &Change) -> Result<()> {
    let sql = "INSERT INTO kept_changes (org, team, id, erased, waits, user_id, body)
               VALUES (:org, ?1, ?2, ?3, 0, ?4, ?5)
               ON CONFLICT (org, team, id) DO UPDATE SET erased = ?3, user_id = ?4, body = ?5";
    let (user_id, body) = (change.record.as_ref().and_then(Record::user_id), json::encode(change)?);
    tx.execute(sql, params![team, change.id, change.record.is_none(), user_id, body]).map(drop)
}

/// Has all of a team's changes wait to be sent.
pub fn queue_all(tx: &Tx<'_>, team: &str) -> Result<()> {
    tx.execute("UPDATE kept_changes SET waits = 1 WHERE org = :org AND team = ?1", params![team])
        .map(drop)
}

/// The next changes that wait, erasures first: up to `limit`, and little over `bytes`.
pub fn waiting(tx: &Tx<'_>, team: &str, limit: usize, bytes: usize) -> Result<Vec<Change>> {
    let sql = "SELECT body FROM kept_changes WHERE org = :org AND team = ?1 AND waits = 1
               ORDER BY erased DESC LIMIT ?2";
    let (mut changes, mut size) = (Vec::new(), 0);
    tx.for_each(sql, params![team, limit], |row| {
        let body: &str = row.get(0)?;
        if size < bytes {
            changes.push(json::decode(body)?);
        }
        size += body.len();
        Ok(())
    })?;
    Ok(changes)
}

/// Records that the server has had these.
pub fn mark_sent(tx: &Tx<'_>, team: &str, ids: &[String]) -> Result<()> {
    let sql = "UPDATE kept_changes SET waits = 0 WHERE org = :org AND team = ?1 AND id = ANY(?2)";
    tx.execute(sql, params![team, ids]).map(drop)
}

/// The teams that changes are kept for.
pub fn teams(tx: &Tx<'_>) -> Result<Vec<String>> {
    tx.query("SELECT DISTINCT team FROM kept_changes WHERE org = :org", params![], |row| row.get(0))
}

/// Gives a team the changes that were kept under its former name or address.
pub fn move_team(tx: &Tx<'_>, from: &str, into: &str) -> Result<()> {
    if from == into {
        return Ok(());
    }
    let sql = "UPDATE kept_changes SET team = ?2, waits = 1 WHERE org = :org AND team = ?1
               AND id NOT IN (SELECT id FROM kept_changes WHERE org = :org AND team = ?2)";
    tx.execute(sql, params![from, into])?;
    tx.execute("DELETE FROM kept_changes WHERE org = :org AND team = ?1", params![from]).map(drop)
}

/// Deletes the records that a team's server has.
pub fn delete_sent(tx: &Tx<'_>, team: &str) -> Result<()> {
    let sql =
        "DELETE FROM kept_changes WHERE org = :org AND team = ?1 AND waits = 0 AND erased = 0";
    tx.execute(sql, params![team]).map(drop)
}

/// Deletes a person's records, of every team.
pub fn delete_of_user(tx: &Tx<'_>, user_id: &str) -> Result<()> {
    tx.execute("DELETE FROM kept_changes WHERE org = :org AND user_id = ?1", params![user_id])
        .map(drop)
}
