//! Changing a note only while it is as a person saw it.

use moorline_tree::ContentHash;

use super::Note;
use crate::{Code, Error, Result};

const STAMP_BYTES: usize = 8;

/// One state of one note.
#[derive(Debug, Clone)]
pub struct Seen {
    /// The note.
    pub id: String,
    /// What [`Seen::of`] gave for it.
    pub stamp: String,
}

impl Seen {
    /// The words count besides the revision, since an edit of a note's file by hand numbers none.
    pub fn of(note: &Note) -> Self {
        let text = &note.text;
        let standing = format!("{} {} {} {}", note.revision, note.status, note.pinned, text.kind);
        let parts = [&standing, &text.title, &text.content].into_iter().chain(&text.tags);
        Self { id: note.id.clone(), stamp: ContentHash::of(parts).hex(STAMP_BYTES) }
    }

    /// Refuses this note in any other state.
    pub fn require(&self, note: &Note) -> Result<()> {
        if note.id != self.id || Self::of(note).stamp == self.stamp {
            return Ok(());
        }
        Err(Error::new(Code::Conflict, "the note has changed since it was shown"))
    }
}
