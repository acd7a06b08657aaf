//! The settings file on disk.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use toml_edit::DocumentMut;

use crate::failure::{Failure, Result};

pub(super) fn path(home: &Path) -> PathBuf {
    home.join("config.toml")
}

/// A missing file is an empty one.
pub(super) fn read(home: &Path) -> Result<DocumentMut> {
    let path = path(home);
    let unreadable = |cause: &dyn std::fmt::Display| {
        let message =
            format!("{} cannot be read: {}", path.display(), cause.to_string().trim_end());
        Failure::unavailable(message, "Correct the file, or move it away to use the defaults.")
    };
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        other => other.map_err(|error| unreadable(&error))?,
    };
    let text = moorline_formats::decode(&bytes).map_err(|error| unreadable(&error))?;
    text.parse().map_err(|error| unreadable(&error))
}

/// Changes the file under a lock and replaces it in one step, so that no reader sees half of it.
pub(super) fn edit(home: &Path, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<()> {
    let unwritable = |error: io::Error| {
        let message = format!("{} cannot be written: {error}", path(home).display());
        Failure::unavailable(message, "Check the folder's permissions and free space.")
    };
    fs::create_dir_all(home).map_err(unwritable)?;
    let lock = fs::File::create(home.join("config.toml.lock")).map_err(unwritable)?;
    lock.lock().map_err(unwritable)?;
    let mut document = read(home)?;
    change(&mut document)?;
    replace(&path(home), document.to_string().as_bytes()).map_err(unwritable)
}

/// Writes a file in one step. A new one is private; an old one keeps its permissions and links.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(bytes)?;
    if let Ok(old) = fs::metadata(&path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
