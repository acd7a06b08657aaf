//! What becomes of the snapshots of ignored and secret files when notes leave or are erased.
//!
//! 0.1.0 stored their fingerprints in the note, where a reader can test guesses at a value. They
//! move to private files before a note is sent or exported, and whenever a person asks.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use moorline_secrets::{Secrecy, secrecy, without_masks};
use moorline_store::notes::private::{PrivateSnapshot, is_handle_in_use};
use moorline_store::notes::{self, CodeSnapshot, Hash};
use moorline_store::{Tx, marks};
use moorline_tree::Checkout;

use super::{Note, NoteWithHistory};
use crate::{Code, Error, Memory, Place, Result};

/// The handles of erased notes whose files are yet to be deleted, with spaces between them.
const DOOMED: &str = "erasure.private_anchors";

/// Takes the fingerprints of ignored and secret files out of notes.
pub struct Withholder<'a> {
    memory: &'a Memory,
    /// Git's answers, by working tree and path.
    ignored: HashMap<(PathBuf, String), bool>,
}

impl<'a> Withholder<'a> {
    /// Reads nothing yet.
    pub fn new(memory: &'a Memory) -> Self {
        Self { memory, ignored: HashMap::new() }
    }

    /// For a note that stays in the store as it is, so that nothing is lost if a private file
    /// cannot be written.
    pub fn strip(&mut self, note: &mut NoteWithHistory) {
        note.states_mut().for_each(|state| self.strip_state(state));
    }

    pub(crate) fn strip_state(&mut self, state: &mut Note) {
        let taken = self.take(state);
        // Callers over HTTP make no files here.
        if !matches!(self.memory.place, Place::Member(_)) {
            let _ = self.keep(&taken);
        }
    }

    /// For a note that will replace the stored one, and so only once its snapshots are safe.
    pub(crate) fn withhold(&mut self, note: &mut NoteWithHistory) -> Result<()> {
        note.states_mut().try_for_each(|state| self.withhold_state(state))
    }

    pub(crate) fn withhold_state(&mut self, state: &mut Note) -> Result<()> {
        let taken = self.take(state);
        self.keep(&taken)
    }

    /// Whether a state has any such fingerprint.
    pub(crate) fn is_exposed(&mut self, state: &Note) -> bool {
        !self.take(&mut state.clone()).is_empty()
    }

    fn take(&mut self, state: &mut Note) -> Vec<(Hash, PrivateSnapshot)> {
        let mut taken = Vec::new();
        for anchor in &mut state.text.anchors {
            let snapshots = std::iter::once(&mut anchor.written).chain(&mut anchor.confirmed);
            for (position, seen) in snapshots.enumerate().filter(|(_, it)| is_of_0_1_0(it)) {
                let root = self.root(state.origin.worktree.as_deref(), &seen.path);
                if self.is_private(root.as_deref(), seen) {
                    let handle = handle_at(&state.id, state.version, position, seen);
                    let snapshot = std::mem::replace(seen, seen.withheld(handle));
                    taken.push((
                        handle,
                        PrivateSnapshot { root: root.unwrap_or_default(), snapshot },
                    ));
                }
            }
        }
        taken
    }

    fn keep(&self, taken: &[(Hash, PrivateSnapshot)]) -> Result<()> {
        let Some(files) = &self.memory.private_snapshots else { return Ok(()) };
        for (handle, kept) in taken {
            if files.get(*handle).is_none_or(|it| it.snapshot != kept.snapshot) {
                files.put(*handle, kept).map_err(|error| {
                    let message =
                        format!("{} cannot be written: {error}", files.file(*handle).display());
                    Error::new(Code::Unavailable, message)
                })?;
            }
        }
        Ok(())
    }

    /// Where the note was written or, if that is gone, the caller's tree if it has the file.
    fn root(&self, written_in: Option<&str>, path: &str) -> Option<PathBuf> {
        let own = match &self.memory.place {
            Place::Member(_) => return None,
            Place::Checkout(checkout) => Some(checkout.root()),
            _ => None,
        };
        let written_in = written_in.map(Path::new).filter(|it| it.is_absolute() && it.is_dir());
        written_in.or(own.filter(|root| root.join(path).exists())).map(Path::to_owned)
    }

    fn is_private(&mut self, root: Option<&Path>, seen: &CodeSnapshot) -> bool {
        match (secrecy(&seen.path), &seen.source, root) {
            (Secrecy::Secret, ..) => true,
            (Secrecy::SecretUnlessLogic, Some(source), _) => {
                !seen.key.starts_with("function:") && without_masks(source) != *source
            }
            // 0.1.0 kept no text of an ignored file.
            (_, Some(_), _) | (_, None, None) => false,
            (_, None, Some(root)) => {
                let answer = self.ignored.entry((root.to_owned(), seen.path.clone()));
                *answer.or_insert_with(|| is_ignored(root, &seen.path))
            }
        }
    }
}

fn is_of_0_1_0(seen: &CodeSnapshot) -> bool {
    seen.edition == 0 && seen.private.is_none() && seen.file != Hash::default()
}

fn is_ignored(root: &Path, path: &str) -> bool {
    let mut git = Checkout::discover(root).git_command();
    let answer = git.args(["check-ignore", "--quiet", "--"]).arg(root.join(path)).output();
    answer.is_ok_and(|it| it.status.success())
}

/// A handle that is made of a snapshot's place in its note, and of nothing in its file. So a
/// server gives it the same handle as the member who keeps it.
fn handle_at(id: &str, version: u32, position: usize, seen: &CodeSnapshot) -> Hash {
    let place = serde_json::json!([id, version, position, seen.path, seen.key, seen.lines]);
    let mut first = [0; 8];
    blake3::Hasher::new().update(place.to_string().as_bytes()).finalize_xof().fill(&mut first);
    Hash(u64::from_le_bytes(first))
}

/// Records which files are to go with these notes, before their history is deleted.
pub(super) fn doom_files(memory: &Memory, tx: &Tx<'_>, doomed: &[Note]) -> Result<()> {
    let Some(files) = &memory.private_snapshots else { return Ok(()) };
    let mut handles = BTreeSet::new();
    for note in doomed {
        for state in notes::history(tx, &note.id)?.iter().chain([note]) {
            let snapshots = state.text.anchors.iter().flat_map(|it| it.snapshots().enumerate());
            let handle = |(position, seen): (usize, &CodeSnapshot)| {
                let moved = || handle_at(&state.id, state.version, position, seen);
                seen.private.or_else(|| is_of_0_1_0(seen).then(moved))
            };
            let kept = snapshots.filter_map(handle).filter(|it| files.file(*it).exists());
            handles.extend(kept.map(String::from));
        }
    }
    if !handles.is_empty() {
        handles.extend(marks::get(tx, DOOMED)?);
        marks::set(tx, DOOMED, &Vec::from_iter(handles).join(" "))?;
    }
    Ok(())
}

/// Deletes the files of erased notes. `false` means that it must be tried again.
pub(crate) fn delete_doomed_files(memory: &Memory) -> Result<bool> {
    let Some(files) = &memory.private_snapshots else { return Ok(true) };
    let Some(doomed) = memory.read(|tx| Ok(marks::get(tx, DOOMED)?))? else { return Ok(true) };
    for handle in doomed.split(' ').filter_map(|it| Hash::try_from(it.to_owned()).ok()) {
        // A note that was imported under another id has the handles of its original.
        if !memory.read(|tx| Ok(is_handle_in_use(tx, handle)?))? && files.remove(handle).is_err() {
            return Ok(false);
        }
    }
    memory.write(|tx| Ok(marks::clear(tx, DOOMED, &doomed)?)).map(|()| true)
}
