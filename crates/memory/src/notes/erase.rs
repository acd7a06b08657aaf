//! Erasing notes for good.

use std::collections::{BTreeMap, BTreeSet};

use moorline_index::Embed;
use moorline_store::{Tx, links, notes};

use super::indexing::{self, IndexChanges, PAST};
use super::{Note, NoteWithHistory, private_anchors};
use crate::{Memory, Notes, Result};

impl Notes<'_> {
    /// Erases a note with its versions, vectors, index terms and links.
    /// Gives its id, and warnings if a file or a team's server still has it.
    pub fn delete(&self, id: &str) -> Result<(String, Vec<String>)> {
        let shared = self.file_of(id)?.map(|copy| self.get_shared(copy, id)).transpose()?;
        let in_git = self.erase_files(shared.as_slice())?;
        let ((id, elsewhere), warning) = self.erase(|tx| {
            let note = match &shared {
                Some(shared) => notes::get(tx, &shared.id)?.unwrap_or_else(|| shared.clone()),
                None => Self::load(tx, id)?,
            };
            let elsewhere = self.erase_notes(tx, std::slice::from_ref(&note))?;
            Ok((note.id, elsewhere))
        })?;
        let copy = "This was a copy. The team's server keeps the note until an admin erases it \
                    there, and the next login brings it back.";
        Ok((
            id,
            in_git
                .into_iter()
                .chain(warning)
                .chain((elsewhere > 0).then(|| copy.to_owned()))
                .collect(),
        ))
    }

    /// Gives how many of them were copies from a team's server that will not hear of this.
    pub(crate) fn erase_notes(&self, tx: &Tx<'_>, doomed: &[Note]) -> Result<usize> {
        let elsewhere = self.record_team_erasures(tx, doomed)?;
        self.purge_notes(tx, doomed).map(|()| elsewhere)
    }

    /// Deletes notes and all that was made from them, without a word to their team.
    pub(super) fn purge_notes(&self, tx: &Tx<'_>, doomed: &[Note]) -> Result<()> {
        purge_from_index(self, tx, doomed)?;
        private_anchors::doom_files(self, tx, doomed)?;
        links::remove_touching(tx, &doomed.iter().map(Note::uri).collect::<Vec<_>>())?;
        notes::delete(tx, &doomed.iter().map(|note| note.id.clone()).collect::<Vec<_>>())?;
        Ok(())
    }
}

/// Replaces all that the index holds of these notes, in any version.
pub(crate) fn index_anew(memory: &Memory, tx: &Tx<'_>, ids: &[String]) -> Result<()> {
    let (notes, mut changes) = (notes::get_many(tx, ids)?, IndexChanges::default());
    purge_from_index(memory, tx, &notes)?;
    for note in notes {
        let NoteWithHistory { note, history } = NoteWithHistory::load(tx, note)?;
        changes.record_states(None, &history, &note);
    }
    changes.prepare(memory, Embed::Later).apply(memory, tx)
}

fn purge_from_index(memory: &Memory, tx: &Tx<'_>, doomed: &[Note]) -> Result<()> {
    let mut keys: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for note in doomed {
        // Promotion leaves dead postings in the project's collection, so both are purged.
        let homes = [indexing::collection(note), indexing::project_collection(&note.project)];
        for home in BTreeSet::from(homes) {
            keys.entry(home).or_default().push(note.id.clone());
        }
        let versions = (1..=note.version).map(|version| indexing::past_key(&note.id, version));
        keys.entry(PAST.to_owned()).or_default().extend(versions);
    }
    for (collection, keys) in &keys {
        memory.store.index.remove(tx, collection, keys)?;
        memory.store.index.purge(tx, collection)?;
    }
    Ok(())
}
