//! The credentials in notes, turns and tasks.
//!
//! A record is masked before it is written, and its row is stamped. A row without the stamp was
//! written under narrower rules, so it is masked whenever it is read. Its bytes stay until a
//! person has them erased, since a mask cannot be taken back.

use std::sync::atomic::{AtomicBool, Ordering};

use moorline_secrets::Redactor;
use moorline_sql::{Result, Tx, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::chat::Turn;
use crate::json;
use crate::notes::{Note, NoteText};
use crate::tasks::Task;

/// How the JSON of a stamped row starts. The number rises when stored rows are to be masked anew.
const STAMP: &str = r#"{"masked":1,"#;

static MASKS_OLD_ROWS: AtomicBool = AtomicBool::new(true);

/// Says whether this process masks the rows that have no stamp, as it does unless told otherwise.
pub fn set_masking_of_old_rows(is_on: bool) {
    MASKS_OLD_ROWS.store(is_on, Ordering::Relaxed);
}

/// Something that credentials can slip into.
pub trait Mask {
    /// Masks them in every part that its writer chose.
    fn mask(&mut self, redactor: &mut Redactor);
}

/// Without its anchors, whose source is masked when it is read from the tree.
impl Mask for NoteText {
    fn mask(&mut self, redactor: &mut Redactor) {
        let labels = self.tags.iter_mut().chain(&mut self.source_refs);
        for part in [&mut self.title, &mut self.content].into_iter().chain(labels) {
            redactor.mask(part);
        }
        redactor.mask_metadata(&mut self.metadata);
    }
}

impl Mask for Note {
    fn mask(&mut self, redactor: &mut Redactor) {
        self.text.mask(redactor);
        self.reason.iter_mut().for_each(|reason| redactor.mask(reason));
        for anchor in &mut self.text.anchors {
            for seen in std::iter::once(&mut anchor.written).chain(&mut anchor.confirmed) {
                seen.source.iter_mut().for_each(|text| redactor.mask_source(&seen.path, text));
            }
        }
    }
}

impl Mask for Turn {
    fn mask(&mut self, redactor: &mut Redactor) {
        redactor.mask(&mut self.content);
        redactor.mask_metadata(&mut self.metadata);
    }
}

impl Mask for Task {
    fn mask(&mut self, redactor: &mut Redactor) {
        redactor.mask(&mut self.title);
        redactor.mask(&mut self.description);
        redactor.mask_metadata(&mut self.metadata);
    }
}

pub(crate) fn encode<T: Mask + Serialize>(record: &T) -> Result<String> {
    Ok(json::encode(record)?.replacen('{', STAMP, 1))
}

pub(crate) fn decode<T: Mask + DeserializeOwned>(body: &str) -> Result<T> {
    let mut record: T = json::decode(body)?;
    if !body.starts_with(STAMP) {
        record.mask(&mut Redactor::new(MASKS_OLD_ROWS.load(Ordering::Relaxed)));
    }
    Ok(record)
}

/// The records whose rows hold credentials in clear. Here they are masked.
#[derive(Debug, Default)]
pub struct Exposed {
    /// Notes as they stand.
    pub notes: Vec<Note>,
    /// Earlier states of notes.
    pub history: Vec<Note>,
    /// Turns of chat.
    pub turns: Vec<Turn>,
    /// Tasks.
    pub tasks: Vec<Task>,
}

impl Exposed {
    /// Reads every row that has no stamp.
    pub fn find(tx: &Tx<'_>) -> Result<Self> {
        Ok(Self {
            notes: exposed(tx, "notes")?,
            history: exposed(tx, "note_history")?,
            turns: exposed(tx, "chat_turns")?,
            tasks: exposed(tx, "tasks")?,
        })
    }

    /// Writes the masked records over their rows.
    pub fn overwrite(&self, tx: &Tx<'_>) -> Result<()> {
        crate::notes::rewrite(tx, &self.notes)?;
        for past in &self.history {
            let sql = "UPDATE note_history SET body = ?3
                       WHERE org = :org AND note = ?1 AND revision = ?2";
            let body = encode(past)?;
            tx.execute(sql, params![past.id, past.revision, body])?;
        }
        for turn in &self.turns {
            let sql =
                "UPDATE chat_turns SET body = ?3 WHERE org = :org AND project = ?1 AND id = ?2";
            let body = encode(turn)?;
            tx.execute(sql, params![turn.project, turn.id, body])?;
        }
        self.tasks.iter().try_for_each(|task| crate::tasks::put(tx, task))
    }
}

fn exposed<T: Mask + DeserializeOwned>(tx: &Tx<'_>, table: &str) -> Result<Vec<T>> {
    let sql = format!("SELECT body FROM {table} WHERE org = :org AND body NOT LIKE ?1");
    let (stamped, mut found) = (format!("{STAMP}%"), Vec::new());
    tx.for_each(&sql, params![stamped], |row| {
        let (mut record, mut redactor) = (json::decode::<T>(row.get(0)?)?, Redactor::new(true));
        record.mask(&mut redactor);
        found.extend(redactor.warning().map(|_| record));
        Ok(())
    })?;
    Ok(found)
}
