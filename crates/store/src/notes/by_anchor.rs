//! Finding the active notes that are moored to some code, without reading any other.

use std::collections::BTreeSet;

use moorline_sql::{Result, Tx, Value, params};

use super::{AnchorKind, Hash, Note, Reach, Status, get_many};

/// The code that notes are wanted for.
#[derive(Debug, Clone, Default)]
pub struct AnchorQuery {
    /// Exactly these files and folders. A folder ends in `/`.
    pub paths: Vec<String>,
    /// Anything inside these folders, each ending in `/`. The empty one is the whole project.
    pub folders: Vec<String>,
    /// Code with one of these bodies, wherever it was seen, and so perhaps moved from there.
    pub bodies: Vec<Hash>,
}

/// No path starts with `/`, so bodies and paths can share a column.
fn body_handle(body: Hash) -> String {
    format!("/{}", String::from(body))
}

/// What every note that has an earlier form is filed under.
pub(super) const CORRECTED: &str = "/";

/// The id and version of each note within reach that has an earlier form.
pub fn corrected(tx: &Tx<'_>, reach: &Reach) -> Result<Vec<(String, u32)>> {
    let sql = "SELECT n.id, n.version FROM note_anchors a JOIN notes n ON n.org = a.org AND n.id = a.note
               WHERE a.org = :org AND a.project = ANY(?1) AND a.handle = ?2 AND NOT (n.id = ANY(?3))";
    let values = params![reach.projects, CORRECTED, reach.hidden];
    tx.query(sql, values, |row| Ok((row.get(0)?, row.get(1)?)))
}

/// The notes with an anchor where the query says, most recently updated first. Each is active or
/// has an earlier form.
pub fn moored(tx: &Tx<'_>, reach: &Reach, anchor_query: &AnchorQuery) -> Result<Vec<Note>> {
    // A global note is filed under no project.
    let owners: Vec<String> = reach.projects.iter().cloned().chain([String::new()]).collect();
    let bodies = anchor_query.bodies.iter().copied().map(body_handle);
    let handles: Vec<String> = anchor_query.paths.iter().cloned().chain(bodies).collect();
    let sql = "SELECT note FROM note_anchors
               WHERE org = :org AND project = ANY(?1) AND handle = ANY(?2)";
    let mut ids: Vec<String> = tx.query(sql, params![owners, handles], |row| row.get(0))?;
    for folder in &anchor_query.folders {
        let sql = "SELECT note FROM note_anchors
                   WHERE org = :org AND project = ANY(?1) AND handle >= ?2 AND handle < ?3";
        let end = format!("{folder}{}", char::MAX);
        ids.extend(tx.query(sql, params![owners, folder, end], |row| row.get::<String>(0))?);
    }
    ids.sort_unstable();
    ids.dedup();
    ids.retain(|id| !reach.hidden.contains(id));
    let mut notes = get_many(tx, &ids)?;
    notes.sort_by(|one, other| (other.position(), &other.id).cmp(&(one.position(), &one.id)));
    Ok(notes)
}

/// The files and folders in which the active notes' anchors have been seen.
pub fn moored_paths(tx: &Tx<'_>, reach: &Reach) -> Result<Vec<String>> {
    let owners: Vec<String> = reach.projects.iter().cloned().chain([String::new()]).collect();
    let sql = "SELECT DISTINCT handle FROM note_anchors
               WHERE org = :org AND project = ANY(?1) AND handle NOT LIKE '/%'";
    tx.query(sql, params![owners], |row| row.get(0))
}

/// The ids of a project's active notes that have an anchor inside a folder, as in [`AnchorQuery`].
pub fn moored_within(tx: &Tx<'_>, project: &str, folder: &str) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT note FROM note_anchors
               WHERE org = :org AND project = ?1 AND handle >= ?2 AND handle < ?3";
    tx.query(sql, params![project, folder, format!("{folder}{}", char::MAX)], |row| row.get(0))
}

/// Files each note under the places of its present anchors, and of its earlier forms.
pub(super) fn put(tx: &Tx<'_>, notes: &[&Note]) -> Result<()> {
    let revised = notes.iter().filter(|note| note.revision > 1).map(|note| note.id.clone());
    delete(tx, &revised.collect::<Vec<_>>())?;
    let mut filed = BTreeSet::new();
    for note in notes.iter().filter(|note| note.status == Status::Active) {
        for anchor in &note.text.anchors {
            for seen in anchor.snapshots() {
                filed.insert((&note.project, seen.path.clone(), &note.id));
                if matches!(anchor.kind, AnchorKind::Symbol | AnchorKind::File) {
                    filed.insert((&note.project, body_handle(seen.body), &note.id));
                }
            }
        }
    }
    for note in notes {
        for form in note.earlier_forms.iter().filter(|form| form.note == note.id) {
            let handles = form.paths.iter().cloned().chain([CORRECTED.to_owned()]);
            filed.extend(handles.map(|handle| (&note.project, handle, &note.id)));
        }
    }
    if filed.is_empty() {
        return Ok(());
    }
    let sql = "INSERT INTO note_anchors (org, project, handle, note) VALUES (:org, ?1, ?2, ?3)
               ON CONFLICT DO NOTHING";
    let rows: Vec<_> = (filed.iter())
        .map(|(project, handle, id)| [Value::Text(project), Value::Text(handle), Value::Text(id)])
        .collect();
    tx.execute_many(sql, &rows).map(drop)
}

pub(super) fn delete(tx: &Tx<'_>, ids: &[String]) -> Result<()> {
    if !ids.is_empty() {
        tx.execute("DELETE FROM note_anchors WHERE org = :org AND note = ANY(?1)", params![ids])?;
    }
    Ok(())
}
