//! Notes and their history.

pub mod changes;
pub mod erasure_keys;
pub mod mirror;
pub mod private;

mod anchor;
mod by_anchor;
mod listing;
mod record;
mod vocabulary;

pub use anchor::{Anchor, AnchorKind, Callee, CodeSnapshot, Hash, Run};
pub use by_anchor::{AnchorQuery, corrected, moored, moored_paths, moored_within};
pub use listing::{Listing, Reach, believed_at, count_active, list};
use moorline_sql::{Result, Row, Tx, Value, params};
pub use record::{Change, EarlierForm, Here, Note, NoteText, Origin};
pub use vocabulary::{Event, Kind, Provenance, ReadScope, Scope, Status, Tier};

use crate::{Time, masking};

fn note(row: Row<'_>) -> Result<Note> {
    masking::decode(row.get(0)?)
}

/// A note's present state.
pub fn get(tx: &Tx<'_>, id: &str) -> Result<Option<Note>> {
    tx.query_one("SELECT body FROM notes WHERE org = :org AND id = ?1", params![id], note)
}

/// The present states of these notes, in no order.
pub fn get_many(tx: &Tx<'_>, ids: &[String]) -> Result<Vec<Note>> {
    tx.query("SELECT body FROM notes WHERE org = :org AND id = ANY(?1)", params![ids], note)
}

/// A note's earlier states, oldest first.
pub fn history(tx: &Tx<'_>, id: &str) -> Result<Vec<Note>> {
    let sql = "SELECT body FROM note_history WHERE org = :org AND note = ?1 ORDER BY revision";
    tx.query(sql, params![id], note)
}

/// A note as it stood at an instant.
pub fn state_at(tx: &Tx<'_>, id: &str, at: Time) -> Result<Option<Note>> {
    let sql = "SELECT body FROM notes WHERE org = :org AND id = ?1 AND changed_at <= ?2
               UNION ALL SELECT body FROM note_history
               WHERE org = :org AND note = ?1 AND changed_at <= ?2 AND replaced_at > ?2";
    tx.query_one(sql, params![id, at], note)
}

/// The active notes that probably have the same title and content as `like`.
pub fn possible_repeats(tx: &Tx<'_>, like: &Note) -> Result<Vec<Note>> {
    let sql = "SELECT body FROM notes WHERE org = :org AND digest = ?1 AND status = 'active'";
    tx.query(sql, params![like.digest()], note)
}

/// Every note held under a user, oldest first.
pub fn of_user(tx: &Tx<'_>, user_id: &str) -> Result<Vec<Note>> {
    let sql = "SELECT body FROM notes WHERE org = :org AND user_id = ?1 ORDER BY updated_at, id";
    tx.query(sql, params![user_id], note)
}

/// Writes the present state of each note. The column `updated_at` takes [`Note::position`].
pub fn put(tx: &Tx<'_>, notes: &[&Note]) -> Result<()> {
    let sql = "INSERT INTO notes (org, id, project, scope, status, kind, tier, pinned, user_id,
                                  digest, version, updated_at, changed_at, body)
               VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)
               ON CONFLICT (org, id) DO UPDATE SET project = ?2, scope = ?3, status = ?4,
               kind = ?5, tier = ?6, pinned = ?7, user_id = ?8, digest = ?9, version = ?10,
               updated_at = ?11, changed_at = ?12, body = ?13";
    let bodies: Vec<String> = notes.iter().copied().map(masking::encode).collect::<Result<_>>()?;
    let rows: Vec<_> = (notes.iter().zip(&bodies))
        .map(|(note, body)| {
            [
                Value::Text(&note.id),
                Value::Text(&note.project),
                Value::Text(note.scope.as_str()),
                Value::Text(note.status.as_str()),
                Value::Text(note.text.kind.as_str()),
                Value::Text(note.text.tier.as_str()),
                Value::Int(note.pinned.into()),
                note.origin.user_id.as_deref().map_or(Value::Null, Value::Text),
                Value::Int(note.digest()),
                Value::Int(note.version.into()),
                Value::Int(note.position().0),
                Value::Int(note.change.at.0),
                Value::Text(body),
            ]
        })
        .collect();
    tx.execute_many(sql, &rows)?;
    changes::record(tx, notes.iter().map(|note| (note.project.as_str(), note.id.as_str())))?;
    by_anchor::put(tx, notes)
}

/// The same for states that replace themselves, whose anchors may have changed.
pub fn rewrite(tx: &Tx<'_>, notes: &[Note]) -> Result<()> {
    by_anchor::delete(tx, &notes.iter().map(|note| note.id.clone()).collect::<Vec<_>>())?;
    put(tx, &notes.iter().collect::<Vec<_>>())
}

/// Keeps a state that ended at `replaced_at`.
pub fn put_history(tx: &Tx<'_>, past: &Note, replaced_at: Time) -> Result<()> {
    let sql = "INSERT INTO note_history (org, note, revision, version, status, changed_at,
                                         replaced_at, body)
               VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO NOTHING";
    let (status, body, since) = (past.status.as_str(), masking::encode(past)?, past.change.at);
    let values = params![past.id, past.revision, past.version, status, since, replaced_at, body];
    tx.execute(sql, values).map(drop)
}

/// Deletes the earlier states of notes.
pub fn delete_history(tx: &Tx<'_>, ids: &[String]) -> Result<()> {
    let sql = "DELETE FROM note_history WHERE org = :org AND note = ANY(?1)";
    tx.execute(sql, params![ids]).map(drop)
}

/// Deletes notes with their history.
pub fn delete(tx: &Tx<'_>, ids: &[String]) -> Result<u64> {
    changes::record_erasure(tx, ids)?;
    by_anchor::delete(tx, ids)?;
    delete_history(tx, ids)?;
    tx.execute("DELETE FROM notes WHERE org = :org AND id = ANY(?1)", params![ids])
}
