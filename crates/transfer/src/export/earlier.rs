//! Keeping an export from replacing another store's, or one from before this store lost notes.

use std::path::Path;

use moorline_memory::notes::NoteWithHistory;
use moorline_memory::{Code, Error, Memory, Result, quote};
use moorline_store::notes::{self, changes};

use super::walk::{find_shared, shared_notes};
use crate::input::Input;
use crate::record::Record;
use crate::sources::MOST_LINE_BYTES;

/// Fails if the export at `path` has a note, or a change to one, that the store never had.
pub(super) fn refuse_unseen(memory: &Memory, path: &Path) -> Result<()> {
    let shared = shared_notes(memory)?;
    memory.read(|tx| {
        Input::open(path)?.lines(MOST_LINE_BYTES, |_, line| {
            let Ok(Ok(Record::Note(theirs))) = line.map(serde_json::from_str) else {
                return Ok(());
            };
            let theirs = &theirs.note;
            let is_seen = match notes::get(tx, &theirs.id)? {
                // Its words may differ, since credentials may have been masked in between.
                Some(ours) => NoteWithHistory::load(tx, ours)?.states().any(|state| {
                    state.change.at == theirs.change.at
                        || (state.status, &state.text) == (theirs.status, &theirs.text)
                }),
                None => changes::project_of(tx, &theirs.id)?.is_some(),
            };
            if is_seen || find_shared(&shared, &theirs.id).is_some() {
                return Ok(());
            }
            let (path, title) = (path.display(), quote(&theirs.text.title));
            let message =
                format!("{path} has what this store has never seen, such as note {title}");
            Err(Error::new(Code::Conflict, message)
                .with_hint("Import it first, name another file, or add --force to replace it."))
        })
    })
}
