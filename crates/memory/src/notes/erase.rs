//! Erasing notes for good.

use std::collections::{BTreeMap, BTreeSet};

use moorline_store::notes::mirror::{self, Tie};
use moorline_store::{Tx, links, notes};

use super::Note;
use super::indexing::{self, PAST};
use crate::{Code, Error, Memory, Result, quote};

impl Memory {
    /// Erases a note with its versions, vectors, index terms and links.
    /// Gives its id, and a warning if a file still has the bytes.
    pub fn delete_note(&self, id: &str) -> Result<(String, Option<String>)> {
        self.erase(|tx| {
            let note = Self::load(tx, id)?;
            if self.team.is_some() && mirror::tie(tx, &note.id)? == Some(Tie::Mirrored) {
                let message = format!("note {} has just reached the team's server", quote(id));
                return Err(Error::new(Code::Conflict, message)
                    .with_hint("Call this again, to erase it there."));
            }
            self.erase_notes(tx, std::slice::from_ref(&note))?;
            Ok(note.id)
        })
    }

    pub(crate) fn erase_notes(&self, tx: &Tx<'_>, doomed: &[Note]) -> Result<()> {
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
            self.store.index.remove(tx, collection, keys)?;
            self.store.index.purge(tx, collection)?;
        }
        links::remove_touching(tx, &doomed.iter().map(Note::uri).collect::<Vec<_>>())?;
        notes::delete(tx, &doomed.iter().map(|note| note.id.clone()).collect::<Vec<_>>())?;
        Ok(())
    }
}
