//! Files that appear whole or not at all, and the errors of files.

use std::fmt::Display;
use std::io::{BufWriter, Write};
use std::path::Path;

use moorline_memory::{Code, Error, Result};

/// Writes `target` through a file beside it, which takes its place once it is complete and synced.
/// Only its owner can read it.
pub fn write_atomically<T>(
    target: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let fail = |error: std::io::Error| unwritable(target, error);
    let file = tempfile::NamedTempFile::new_in(folder_of(target)?).map_err(fail)?;
    let mut out = BufWriter::with_capacity(1 << 16, file.as_file());
    let value = write(&mut out)?;
    out.flush().map_err(fail)?;
    drop(out);
    file.as_file().sync_all().map_err(fail)?;
    file.persist(target).map_err(|error| fail(error.error))?;
    Ok(value)
}

/// The folder that holds `target`, made if need be.
pub(crate) fn folder_of(target: &Path) -> Result<&Path> {
    let folder = target.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).map_err(|error| unwritable(target, error))?;
    Ok(folder)
}

pub(crate) fn unwritable(path: &Path, cause: impl Display) -> Error {
    Error::new(Code::Unavailable, format!("{} cannot be written: {cause}", path.display()))
        .with_hint("Check the path, its permissions and the free space.")
}

pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::invalid(format!("{} cannot be read: {cause}", path.display()))
        .with_hint("Check the path and its permissions, or fetch a whole copy.")
}
