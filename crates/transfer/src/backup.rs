//! A copy of a whole store, taken while others write.

use std::path::Path;

use moorline_memory::{Error, Memory, Result};

use crate::files::{folder_of, unwritable};

/// Copies the store, with every organisation in it, to `target`, and gives the copy's size.
pub fn backup(memory: &Memory, target: &Path) -> Result<u64> {
    let fail = |error: std::io::Error| unwritable(target, error);
    let db = &memory.store.db;
    let own = Path::new(db.location()).canonicalize().ok();
    if own.is_some() && own == target.canonicalize().ok() {
        return Err(Error::invalid(format!("{} is the store itself", target.display()))
            .with_hint("Name another file."));
    }
    let copy = tempfile::NamedTempFile::new_in(folder_of(target)?).map_err(fail)?;
    db.copy_to(copy.path(), &memory.deadline)?;
    copy.as_file().sync_all().map_err(fail)?;
    let copy = copy.persist(target).map_err(|error| fail(error.error))?;
    Ok(copy.metadata().map_err(fail)?.len())
}
