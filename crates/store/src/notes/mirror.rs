//! Which notes here are copies of a team's, and which wait to be sent to it.

use moorline_db::{Result, Tx, params};

use super::{Note, note};
use crate::json;

/// How a note is tied to a team's server.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    /// The server has it, and this is a copy.
    Mirrored,
    /// It waits in the outbox.
    Queued,
}

/// How a note is tied, if it is.
pub fn tie(tx: &Tx<'_>, id: &str) -> Result<Option<Tie>> {
    let sql = "SELECT outbox FROM team_notes WHERE org = :org AND note = ?1";
    let outbox = tx.query_one(sql, params![id], |row| row.get::<Option<String>>(0))?;
    Ok(outbox.map(|outbox| if outbox.is_some() { Tie::Queued } else { Tie::Mirrored }))
}

/// Marks a note as a copy. An `own` note was here first, and stays when the mirror goes.
pub fn mark(tx: &Tx<'_>, project: &str, id: &str, own: bool) -> Result<()> {
    let sql = "INSERT INTO team_notes (org, note, project, own) VALUES (:org, ?1, ?2, ?3)
               ON CONFLICT (org, note) DO UPDATE SET project = ?2, outbox = NULL";
    tx.execute(sql, params![id, project, own]).map(drop)
}

/// Puts a note in the outbox, with the notes that it is to retire, unless it is tied already.
pub fn queue(tx: &Tx<'_>, project: &str, id: &str, supersedes: &[String]) -> Result<()> {
    let sql =
        "INSERT INTO team_notes (org, note, project, own, outbox) VALUES (:org, ?1, ?2, 0, ?3)
         ON CONFLICT (org, note) DO NOTHING";
    tx.execute(sql, params![id, project, json::encode(&supersedes)?]).map(drop)
}

const UNTIED: &str = "FROM notes n WHERE n.org = :org AND n.project = ?1 AND n.scope = 'project'
    AND NOT EXISTS (SELECT 1 FROM team_notes t WHERE t.org = n.org AND t.note = n.id)";

/// How many of a project's notes are only here.
pub fn count_untied(tx: &Tx<'_>, project: &str) -> Result<u64> {
    tx.count(&format!("SELECT count(*) {UNTIED}"), params![project])
}

/// Puts the notes of `project` that are only here in the outbox of `home`.
pub fn queue_untied(tx: &Tx<'_>, project: &str, home: &str) -> Result<u64> {
    let sql = format!(
        "INSERT INTO team_notes (org, note, project, own, outbox)
         SELECT n.org, n.id, CAST(?2 AS TEXT), 1, '[]' {UNTIED}"
    );
    tx.execute(&sql, params![project, home])
}

const WAITING: &str = "FROM team_notes t JOIN notes n ON n.org = t.org AND n.id = t.note
    WHERE t.org = :org AND t.project = ?1 AND t.outbox IS NOT NULL";

/// How many notes wait in a project's outbox.
pub fn count_waiting(tx: &Tx<'_>, project: &str) -> Result<u64> {
    tx.count(&format!("SELECT count(*) {WAITING}"), params![project])
}

/// The oldest `limit` of them, each with the notes that it is to retire.
pub fn waiting(tx: &Tx<'_>, project: &str, limit: usize) -> Result<Vec<(Note, Vec<String>)>> {
    let sql = format!("SELECT n.body, t.outbox {WAITING} ORDER BY n.updated_at, n.id LIMIT ?2");
    tx.query(&sql, params![project, limit], |row| Ok((note(row)?, json::decode(row.get(1)?)?)))
}

/// Unties all of a project's copies, and gives those that have no reason to stay.
pub fn release_copies(tx: &Tx<'_>, project: &str) -> Result<Vec<Note>> {
    let sql = "SELECT n.body FROM team_notes t JOIN notes n ON n.org = t.org AND n.id = t.note
               WHERE t.org = :org AND t.project = ?1 AND t.outbox IS NULL AND t.own = 0
               AND n.scope = 'project'";
    let copies = tx.query(sql, params![project], note)?;
    let sql = "DELETE FROM team_notes WHERE org = :org AND project = ?1 AND outbox IS NULL";
    tx.execute(sql, params![project]).map(|_| copies)
}

/// Empties a project's outbox. Its notes stay, as notes that are only here.
pub fn release_outbox(tx: &Tx<'_>, project: &str) -> Result<u64> {
    let sql = "DELETE FROM team_notes WHERE org = :org AND project = ?1 AND outbox IS NOT NULL";
    tx.execute(sql, params![project])
}

/// Unties these notes.
pub fn untie(tx: &Tx<'_>, ids: &[String]) -> Result<()> {
    tx.execute("DELETE FROM team_notes WHERE org = :org AND note = ANY(?1)", params![ids]).map(drop)
}
