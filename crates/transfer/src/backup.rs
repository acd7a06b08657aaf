//! A copy of a whole store, taken while others write.

use std::path::Path;

use moorline_db::Dialect;
use moorline_memory::{Error, Memory, Result, copy_store};
use moorline_store::Store;

use crate::files::{folder_of, unwritable};

/// Copies the store, with every organisation in it, to a SQLite file, and gives its size.
pub fn backup(memory: &Memory, target: &Path) -> Result<u64> {
    let fail = |error: std::io::Error| unwritable(target, error);
    let db = &memory.store.db;
    let own = Path::new(db.location()).canonicalize().ok();
    if own.is_some() && own == target.canonicalize().ok() {
        return Err(Error::invalid(format!("{} is the store itself", target.display()))
            .with_hint("Name another file."));
    }
    let copy = tempfile::NamedTempFile::new_in(folder_of(target)?).map_err(fail)?;
    if db.dialect() == Dialect::Sqlite {
        db.copy_to(copy.path(), &memory.deadline)?;
    } else {
        // Filling a store gives it a log and a lock file, which the copy of it then lacks.
        let folder = tempfile::tempdir_in(folder_of(target)?).map_err(fail)?;
        let embedder = memory.store.index.embedder().clone();
        let filled = Store::open_sqlite(&folder.path().join("store.db"), embedder)?;
        copy_store(&memory.store, &filled, false, &|_, _| {})?;
        filled.db.copy_to(copy.path(), &memory.deadline)?;
    }
    copy.as_file().sync_all().map_err(fail)?;
    let copy = copy.persist(target).map_err(|error| fail(error.error))?;
    Ok(copy.metadata().map_err(fail)?.len())
}
