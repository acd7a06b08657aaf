//! Finding the active notes that are moored to some code, without reading any other.

use std::collections::BTreeSet;

use moorline_db::{Result, Tx, Value, params};

use super::{AnchorKind, Hash, Note, Reach, Status, get_many};

/// The code that notes are wanted for.
#[derive(Debug, Clone, Default)]
pub struct Vicinity {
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

/// The active notes with an anchor in `vicinity`, most recently updated first.
pub fn moored(tx: &Tx<'_>, reach: &Reach, vicinity: &Vicinity) -> Result<Vec<Note>> {
    // A global note is filed under no project.
    let owners: Vec<String> = reach.projects.iter().cloned().chain([String::new()]).collect();
    let bodies = vicinity.bodies.iter().copied().map(body_handle);
    let handles: Vec<String> = vicinity.paths.iter().cloned().chain(bodies).collect();
    let sql = "SELECT note FROM note_anchors
               WHERE org = :org AND project = ANY(?1) AND handle = ANY(?2)";
    let mut ids: Vec<String> = tx.query(sql, params![owners, handles], |row| row.get(0))?;
    for folder in &vicinity.folders {
        let sql = "SELECT note FROM note_anchors
                   WHERE org = :org AND project = ANY(?1) AND handle >= ?2 AND handle < ?3";
        let end = format!("{folder}{}", char::MAX);
        ids.extend(tx.query(sql, params![owners, folder, end], |row| row.get::<String>(0))?);
    }
    ids.sort_unstable();
    ids.dedup();
    let mut notes = get_many(tx, &ids)?;
    notes.sort_by(|one, other| (other.position(), &other.id).cmp(&(one.position(), &one.id)));
    Ok(notes)
}

/// Files each note under the places of its present anchors.
pub(super) fn put(tx: &Tx<'_>, notes: &[&Note]) -> Result<()> {
    let revised = notes.iter().filter(|note| note.revision > 1).map(|note| note.id.clone());
    delete(tx, &revised.collect::<Vec<_>>())?;
    let mut filed = BTreeSet::new();
    for note in notes.iter().filter(|note| note.status == Status::Active) {
        for anchor in &note.text.anchors {
            for seen in anchor.sightings() {
                filed.insert((&note.project, seen.path.clone(), &note.id));
                if matches!(anchor.kind, AnchorKind::Symbol | AnchorKind::File) {
                    filed.insert((&note.project, body_handle(seen.body), &note.id));
                }
            }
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
