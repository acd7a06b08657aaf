//! A note with all its states, and storing one whole.

use std::collections::HashMap;

use moorline_store::{Tx, notes};
use serde::{Deserialize, Serialize};

use super::Note;
use super::indexing::IndexChanges;
use crate::Result;

/// A note with every state that it has had.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NoteWithHistory {
    /// As it stands.
    #[serde(flatten)]
    pub note: Note,
    /// Its earlier states, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Note>,
}

impl NoteWithHistory {
    /// A note with the history that the store holds of it.
    pub fn load(tx: &Tx<'_>, note: Note) -> Result<Self> {
        let history = if note.revision > 1 { notes::history(tx, &note.id)? } else { Vec::new() };
        Ok(Self { note, history })
    }

    /// Those of these notes that the store has, by id.
    pub fn load_many(tx: &Tx<'_>, ids: &[String]) -> Result<HashMap<String, Self>> {
        let load = |note: Note| Ok((note.id.clone(), Self::load(tx, note)?));
        notes::get_many(tx, ids)?.into_iter().map(load).collect()
    }

    /// Every state, oldest first.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = &Note> {
        self.history.iter().chain([&self.note])
    }

    /// Every state, to be changed.
    pub fn states_mut(&mut self) -> impl Iterator<Item = &mut Note> {
        self.history.iter_mut().chain([&mut self.note])
    }

    /// Moves it to its next state.
    pub(super) fn push(&mut self, next: Note) {
        self.history.push(std::mem::replace(&mut self.note, next));
    }
}

impl From<Note> for NoteWithHistory {
    fn from(note: Note) -> Self {
        Self { note, history: Vec::new() }
    }
}

/// A note that takes the place of what the store has under its id.
pub(super) struct Replacement {
    pub(super) before: Option<NoteWithHistory>,
    pub(super) after: NoteWithHistory,
}

impl Replacement {
    /// How many earlier states stay as they are, unless a merge has numbered them anew.
    fn kept_states(&self) -> Option<usize> {
        let Some(before) = &self.before else { return Some(0) };
        let is_same = |(old, new): (&Note, &Note)| {
            (old.revision, old.version, &old.change, &old.text)
                == (new.revision, new.version, &new.change, &new.text)
        };
        let is_continued = before.history.len() <= self.after.history.len()
            && before.states().zip(self.after.states()).all(is_same);
        is_continued.then_some(before.history.len())
    }

    /// Indexes the present state, and each other version that was ever believed.
    pub(super) fn index(&self, changes: &mut IndexChanges) {
        let (kept, mut indexed) = (self.kept_states(), self.before.as_ref().map(|it| &it.note));
        if let Some(old) = indexed.take_if(|_| kept.is_none()) {
            changes.record_removal(old);
        }
        changes.record_states(indexed, &self.after.history[kept.unwrap_or(0)..], &self.after.note);
    }

    pub(super) fn store_all(tx: &Tx<'_>, all: &[Self]) -> Result<()> {
        for replacement in all {
            let (after, kept) = (&replacement.after, replacement.kept_states());
            if kept.is_none() {
                notes::delete_history(tx, std::slice::from_ref(&after.note.id))?;
            }
            for (state, next) in after.states().zip(after.states().skip(1)).skip(kept.unwrap_or(0))
            {
                notes::put_history(tx, state, next.change.at)?;
            }
        }
        Ok(notes::put(tx, &all.iter().map(|it| &it.after.note).collect::<Vec<_>>())?)
    }
}
