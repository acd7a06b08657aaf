//! Which notes here belong on a team's server, and what the server may lack of them.

use std::collections::{BTreeMap, HashMap};

use moorline_sql::{Result, Tx, params};

use super::{Note, note};
use crate::json;

/// How a note here stands to the server's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SyncState {
    /// The server has all of it.
    Mirrored,
    /// The server has had it, but may lack it now, or its latest changes.
    Ahead,
    /// The server has never had it.
    Unsent,
}

/// What is known of a note that belongs to a team.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TeamNote {
    /// The project here whose login it came by.
    pub project: String,
    /// Whether the server has it, or for an erased note, has the erasure.
    pub state: SyncState,
    /// Whether it was erased, so that only this record is left.
    pub is_erased: bool,
    /// Whether the project has logged in to another team since.
    pub is_former: bool,
    /// The notes that it is yet to retire.
    pub supersedes: Vec<String>,
    /// A digest of each of those, as its writer saw it.
    pub seen: BTreeMap<String, String>,
}

impl TeamNote {
    /// The record of a note of the project's present team that has nothing to retire.
    pub fn new(project: String, state: SyncState) -> Self {
        let (supersedes, seen) = Default::default();
        Self { project, state, is_erased: false, is_former: false, supersedes, seen }
    }
}

/// The records of those of these notes that belong to a team.
pub fn get_many(tx: &Tx<'_>, ids: &[String]) -> Result<HashMap<String, TeamNote>> {
    let sql = "SELECT note, project, outbox, sent, erased, former_team, seen FROM team_notes
               WHERE org = :org AND note = ANY(?1)";
    let rows = tx.query(sql, params![ids], |row| {
        let outbox: Option<&str> = row.get(2)?;
        let state = match (outbox, row.get(3)?) {
            (None, _) => SyncState::Mirrored,
            (Some(_), true) => SyncState::Ahead,
            (Some(_), false) => SyncState::Unsent,
        };
        let record = TeamNote {
            project: row.get(1)?,
            state,
            is_erased: row.get(4)?,
            is_former: row.get::<Option<&str>>(5)?.is_some(),
            supersedes: json::decode(outbox.unwrap_or("[]"))?,
            seen: json::decode(row.get(6)?)?,
        };
        Ok((row.get(0)?, record))
    })?;
    Ok(rows.into_iter().collect())
}

/// The record of one note.
pub fn get(tx: &Tx<'_>, id: &str) -> Result<Option<TeamNote>> {
    Ok(get_many(tx, &[id.to_owned()])?.into_values().next())
}

/// Writes a note's record, for the project's present team. An `own` note began on this machine,
/// which is never forgotten.
pub fn put(tx: &Tx<'_>, id: &str, record: &TeamNote, own: bool) -> Result<()> {
    let sql = "INSERT INTO team_notes (org, note, project, own, outbox, sent, erased, seen)
               VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6, ?7)
               ON CONFLICT (org, note) DO UPDATE SET project = ?2, outbox = ?4, sent = ?5,
               erased = ?6, seen = ?7, refusal = NULL, former_team = NULL,
               own = CASE WHEN team_notes.own = 1 THEN 1 ELSE excluded.own END";
    let outbox = json::encode(&record.supersedes)?;
    let outbox = (record.state != SyncState::Mirrored).then_some(outbox.as_str());
    let (sent, seen) = (record.state != SyncState::Unsent, json::encode(&record.seen)?);
    tx.execute(sql, params![id, record.project, own, outbox, sent, record.is_erased, seen])
        .map(drop)
}

/// Forgets that these notes belong to a team.
pub fn remove(tx: &Tx<'_>, ids: &[String]) -> Result<()> {
    tx.execute("DELETE FROM team_notes WHERE org = :org AND note = ANY(?1)", params![ids]).map(drop)
}

/// Puts in the outbox those of these notes that are a team's, since they have changed here.
/// One that was erased and is back is no longer the team's.
pub fn mark_changed(tx: &Tx<'_>, ids: &[String]) -> Result<()> {
    let sql = "DELETE FROM team_notes WHERE org = :org AND note = ANY(?1) AND erased = 1";
    tx.execute(sql, params![ids])?;
    let sql = "UPDATE team_notes SET outbox = coalesce(outbox, '[]'), refusal = NULL
               WHERE org = :org AND note = ANY(?1)";
    tx.execute(sql, params![ids]).map(drop)
}

/// Puts the erasure of these notes in the outbox.
pub fn mark_erased(tx: &Tx<'_>, ids: &[String]) -> Result<()> {
    let sql = "UPDATE team_notes SET erased = 1, outbox = '[]', seen = '{}', refusal = NULL
               WHERE org = :org AND note = ANY(?1)";
    tx.execute(sql, params![ids]).map(drop)
}

/// Records why the server would not take a note. It is not sent again until it changes.
pub fn mark_refused(tx: &Tx<'_>, id: &str, why: &str) -> Result<()> {
    let sql = "UPDATE team_notes SET refusal = ?2
               WHERE org = :org AND note = ?1 AND outbox IS NOT NULL AND erased = 0";
    tx.execute(sql, params![id, why]).map(drop)
}

/// Puts all of a project's copies and erasures in the outbox, until the server shows it has them.
pub fn queue_all(tx: &Tx<'_>, project: &str) -> Result<()> {
    let sql = "UPDATE team_notes SET outbox = '[]'
               WHERE org = :org AND project = ?1 AND outbox IS NULL AND former_team IS NULL";
    tx.execute(sql, params![project]).map(drop)
}

/// Sets aside what belongs to the team `from`, and takes up what was set aside for `to`.
pub fn switch_team(tx: &Tx<'_>, project: &str, from: &str, to: &str) -> Result<()> {
    let sql = "UPDATE team_notes SET former_team = ?2
               WHERE org = :org AND project = ?1 AND former_team IS NULL";
    tx.execute(sql, params![project, from])?;
    take_over(tx, project, to)
}

/// The teams whose notes a project has set aside.
pub fn former_teams(tx: &Tx<'_>, project: &str) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT former_team FROM team_notes
               WHERE org = :org AND project = ?1 AND former_team IS NOT NULL";
    tx.query(sql, params![project], |row| row.get(0))
}

/// Puts what was set aside for a former team in the outbox of the present one.
pub fn take_over(tx: &Tx<'_>, project: &str, former: &str) -> Result<()> {
    let sql = "UPDATE team_notes SET former_team = NULL, outbox = coalesce(outbox, '[]')
               WHERE org = :org AND project = ?1 AND former_team = ?2";
    tx.execute(sql, params![project, former]).map(drop)
}

/// The notes of a project that its present team does not have, and that wait in no outbox.
const UNSHARED: &str = "FROM notes n LEFT JOIN team_notes t ON t.org = n.org AND t.note = n.id
    WHERE n.org = :org AND n.project = ?1 AND n.scope = 'project'
    AND (t.note IS NULL OR t.former_team IS NOT NULL OR t.refusal IS NOT NULL)";

/// How many of a project's notes are only here.
pub fn count_unshared(tx: &Tx<'_>, project: &str) -> Result<u64> {
    tx.count(&format!("SELECT count(*) {UNSHARED}"), params![project])
}

/// Puts them in the outbox of `home`, except those that a former team's other members wrote.
pub fn queue_unshared(tx: &Tx<'_>, project: &str, home: &str) -> Result<()> {
    let sql = format!(
        "INSERT INTO team_notes (org, note, project, own, outbox, sent)
         SELECT n.org, n.id, CAST(?2 AS TEXT), 1, '[]', 0 {UNSHARED}
         AND (t.former_team IS NULL OR t.own = 1 OR t.sent = 0)
         ON CONFLICT (org, note) DO UPDATE SET project = excluded.project, refusal = NULL,
         outbox = coalesce(team_notes.outbox, '[]'), former_team = NULL,
         sent = CASE WHEN team_notes.former_team IS NULL THEN team_notes.sent ELSE 0 END"
    );
    tx.execute(&sql, params![project, home]).map(drop)
}

const OUTBOX: &str = "FROM team_notes t JOIN notes n ON n.org = t.org AND n.id = t.note
    WHERE t.org = :org AND t.project = ?1 AND t.outbox IS NOT NULL AND t.former_team IS NULL";

/// The notes that wait in a project's outbox, each after those that it may retire.
pub fn waiting(tx: &Tx<'_>, project: &str) -> Result<Vec<String>> {
    let sql = format!(
        "SELECT t.note {OUTBOX} AND t.refusal IS NULL ORDER BY t.outbox <> '[]', n.updated_at, n.id"
    );
    tx.query(&sql, params![project], |row| row.get(0))
}

/// The notes that the server would not take, each with its reason.
pub fn refused(tx: &Tx<'_>, project: &str) -> Result<Vec<(String, String)>> {
    let sql = format!("SELECT t.note, t.refusal {OUTBOX} AND t.refusal IS NOT NULL ORDER BY 1");
    tx.query(&sql, params![project], |row| Ok((row.get(0)?, row.get(1)?)))
}

/// The erasures that wait in a project's outbox.
pub fn waiting_erasures(tx: &Tx<'_>, project: &str) -> Result<Vec<String>> {
    let sql = "SELECT note FROM team_notes WHERE org = :org AND project = ?1
               AND outbox IS NOT NULL AND erased = 1 AND former_team IS NULL";
    tx.query(sql, params![project], |row| row.get(0))
}

/// The copies that the present team's server has whole, but for own and promoted notes.
pub fn teammates_copies(tx: &Tx<'_>, project: &str) -> Result<Vec<Note>> {
    let sql = "SELECT n.body FROM team_notes t JOIN notes n ON n.org = t.org AND n.id = t.note
               WHERE t.org = :org AND t.project = ?1 AND t.outbox IS NULL AND t.own = 0
               AND t.former_team IS NULL AND n.scope = 'project'";
    tx.query(sql, params![project], note)
}
