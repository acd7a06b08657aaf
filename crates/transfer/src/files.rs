//! Which files may be written, and the errors of files.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use moorline_memory::{Code, Error, Memory, Result};

/// Refuses to write over the store, over anything but a file, or unasked over a file with content.
pub(crate) fn check_target(memory: &Memory, target: &Path, may_replace: bool) -> Result<()> {
    let refuse = |what: &str, hint| {
        Err(Error::invalid(format!("{} {what}", target.display())).with_hint(hint))
    };
    let (Ok(found), Ok(real)) = (target.metadata(), target.canonicalize()) else { return Ok(()) };
    if is_store(memory, &real) {
        refuse("is the store itself", "Name another file.")
    } else if !found.is_file() {
        refuse("is not a file", "Name a file.")
    } else if found.len() > 0 && !may_replace {
        refuse("exists", "Name another file, or add --force to replace it.")
    } else if beside(&real, "-wal").metadata().is_ok_and(|log| log.len() > 0) {
        // SQLite would apply the old file's log to the new one.
        refuse("is a database that is in use, or was not closed", "Name another file.")
    } else {
        Ok(())
    }
}

/// Whether it is one of the store's files. Merely reading one would drop this process's locks on it.
pub(crate) fn is_store(memory: &Memory, file: &Path) -> bool {
    let store = Path::new(memory.store.db.location()).canonicalize();
    let (Ok(store), Ok(file)) = (store, file.canonicalize()) else { return false };
    ["", "-wal", "-shm"].iter().any(|ending| beside(&store, ending) == file)
}

/// The file whose name is that of `file` and then `ending`, as SQLite's log is.
pub(crate) fn beside(file: &Path, ending: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

pub(crate) fn unwritable(path: &Path, cause: impl Display) -> Error {
    Error::new(Code::Unavailable, format!("{} cannot be written: {cause}", path.display()))
        .with_hint("Check the path, its permissions and the free space.")
}

pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::invalid(format!("{} cannot be read: {cause}", path.display()))
        .with_hint("Check the path and its permissions, or fetch a whole copy.")
}
