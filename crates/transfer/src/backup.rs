//! A copy of a whole store, taken while others write.

use std::path::Path;

use moorline_atomic_file::{Access, Draft};
use moorline_memory::{Memory, Result, copy_store};
use moorline_sql::Dialect;
use moorline_store::Store;

use crate::files::{check_target, unwritable};

/// Copies the store, with every organisation in it, to a SQLite file, and gives its size.
/// A file that is there already is refused unless `force`.
pub fn backup(memory: &Memory, target: &Path, force: bool) -> Result<u64> {
    check_target(memory, target, force)?;
    let fail = |error: std::io::Error| unwritable(target, error);
    let draft = Draft::of(target, Access::Private).map_err(fail)?;
    let copy = |store: &Store| match store.db.copy_to(draft.path(), &memory.deadline) {
        // SQLite does not say which of the two files is at fault, and the store has just opened.
        Err(moorline_sql::Error::Unavailable { cause, .. }) => Err(unwritable(target, cause)),
        other => Ok(other?),
    };
    if memory.store.db.dialect() == Dialect::Sqlite {
        copy(&memory.store)?;
    } else {
        // Filling a store gives it a log and a lock file, which the copy of it then lacks.
        let folder = tempfile::tempdir_in(draft.path().with_file_name("")).map_err(fail)?;
        let embedder = memory.store.index.embedder().clone();
        let filled = Store::open_sqlite(&folder.path().join("store.db"), embedder)?;
        copy_store(&memory.store, &filled, false, &|_, _| {})?;
        copy(&filled)?;
    }
    let size = draft.file().metadata().map_err(fail)?.len();
    draft.commit().map_err(fail)?;
    Ok(size)
}
