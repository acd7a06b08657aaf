//! Making deleted bytes leave the store's files.
//!
//! Deleting overwrites the rows, but their old pages stay in the write-ahead log until it is
//! truncated, which a reader can hold back. A mark committed with the deletion records that debt,
//! so that it is paid even after a kill.

use moorline_store::{Tx, marks, new_id};

use crate::notes::private_anchors::delete_doomed_files;
use crate::{Memory, Result};

const UNFINISHED: &str = "erasure.unfinished";

impl Memory {
    /// Runs a deletion and scrubs the log. Also gives a warning if any file keeps the bytes.
    pub(crate) fn erase<T>(
        &self,
        delete: impl FnOnce(&Tx<'_>) -> Result<T>,
    ) -> Result<(T, Option<String>)> {
        let deleted = self.write(|tx| {
            marks::set(tx, UNFINISHED, &new_id())?;
            delete(tx)
        })?;
        // The deletion is committed, so a fault from here on must not read as "nothing happened".
        let held_back = (!self.finish_erasure().unwrap_or(false)).then(|| {
            "It is gone from every result, but a reader keeps its bytes in the write-ahead log \
             for now. Clearing them is retried."
                .to_owned()
        });
        let orphaned = self.store.db.orphaned_wals().into_iter().map(|log| {
            let name = log.file_name().unwrap_or_default().display();
            format!("{name}, the log of an earlier store, may still hold its bytes.")
        });
        let warnings: Vec<String> = held_back.into_iter().chain(orphaned).collect();
        Ok((deleted, (!warnings.is_empty()).then(|| warnings.join(" "))))
    }

    /// Deletes private files and scrubs the log, if an erasure still needs that. `false` means that
    /// it must be tried again.
    pub fn finish_erasure(&self) -> Result<bool> {
        let Some(debt) = self.read(|tx| Ok(marks::get(tx, UNFINISHED)?))? else { return Ok(true) };
        let are_files_gone = delete_doomed_files(self)?;
        let scrubbed = self.store.db.scrub(&self.deadline)? && are_files_gone;
        if scrubbed {
            self.write(|tx| Ok(marks::clear(tx, UNFINISHED, &debt)?))?;
        }
        Ok(scrubbed)
    }
}
