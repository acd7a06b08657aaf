//! A database's path, the files beside it, and what its faults are called.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;

use super::open_files::Identity;
use crate::{Deadline, Error, LOCK_PATIENCE, Result, Schema};

/// What losing the data would cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// Commits survive a power cut, deleted bytes are overwritten, and damage is only reported.
    Synced,
    /// Commits survive a kill, and a damaged or foreign file is emptied.
    Rebuildable,
}

/// A database file and what it is for.
pub(super) struct File {
    /// Absolute, and the end of any symbolic link, because SQLite keeps its WAL beside that.
    pub(super) path: PathBuf,
    pub(super) location: String,
    pub(super) schema: Schema,
    pub(super) durability: Durability,
    /// The damage that this process has seen, and in which files.
    pub(super) damage: Mutex<Option<(Identity, Error)>>,
    /// Whether a connection has found its files deleted or replaced.
    pub(super) was_replaced: AtomicBool,
}

impl File {
    pub(super) fn new(path: &Path, schema: Schema, durability: Durability) -> Self {
        let resolved = if path.is_symlink() { link_target(path) } else { path.to_owned() };
        Self {
            path: std::path::absolute(&resolved).unwrap_or(resolved),
            location: path.display().to_string(),
            schema,
            durability,
            damage: Mutex::new(None),
            was_replaced: AtomicBool::new(false),
        }
    }

    /// The file whose name is this one's and then `suffix`.
    pub(super) fn beside(&self, suffix: &str) -> PathBuf {
        let mut path = self.path.clone().into_os_string();
        path.push(suffix);
        path.into()
    }

    pub(super) fn wal(&self) -> PathBuf {
        self.beside("-wal")
    }

    pub(super) fn shm(&self) -> PathBuf {
        self.beside("-shm")
    }

    pub(super) fn lock(&self) -> PathBuf {
        self.beside(".lock")
    }

    /// Opens the lock file for writing, with what it has recorded kept.
    pub(super) fn open_lock(&self) -> std::io::Result<fs::File> {
        fs::File::options().create(true).truncate(false).write(true).open(self.lock())
    }

    /// Whether the WAL may hold commits that the main file lacks.
    pub(super) fn has_wal(&self) -> bool {
        self.wal().metadata().is_ok_and(|it| it.len() > 0)
    }

    /// Repeats `attempt`, which pauses by itself, until it succeeds or patience runs out.
    pub(super) fn wait<T>(
        &self,
        deadline: &Deadline,
        mut attempt: impl FnMut() -> Result<Option<T>>,
    ) -> Result<T> {
        let patience = Deadline::after(LOCK_PATIENCE);
        loop {
            if let Some(value) = attempt()? {
                return Ok(value);
            }
            deadline.check()?;
            patience.check().map_err(|_| self.locked())?;
        }
    }

    pub(super) fn locked(&self) -> Error {
        Error::Locked { location: self.location.clone(), waited: LOCK_PATIENCE }
    }

    pub(super) fn corrupt(&self, cause: impl std::fmt::Display) -> Error {
        Error::Corrupt { location: self.location.clone(), cause: cause.to_string() }
    }

    pub(super) fn unavailable(&self, cause: impl std::fmt::Display) -> Error {
        Error::Unavailable { location: self.location.clone(), cause: cause.to_string() }
    }

    /// SQLite says "disk I/O error" or "unable to open", and keeps the system's reason to itself.
    pub(super) fn io_fault(&self, symptom: impl std::fmt::Display) -> Error {
        self.unavailable(format!("{symptom}; see whether its disk is full or read-only"))
    }
}

/// Where a link leads, even if nothing is there yet.
fn link_target(link: &Path) -> PathBuf {
    let dangling = || fs::read_link(link).map(|target| link.with_file_name("").join(target));
    link.canonicalize().or_else(|_| dangling()).unwrap_or_else(|_| link.to_owned())
}
