//! Which database a write-ahead log belongs to, and what becomes of one that has lost it.
//!
//! A log does not say, and SQLite replays it into whatever file has the name. So the lock file
//! records when both files were made, which a move keeps and a copy does not.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use super::{Durability, File};

const ORPHANED: &str = "-wal.orphaned-";

/// When a database and its log were made. Not every file system knows.
pub(super) struct Births {
    main: String,
    log: String,
}

impl Births {
    pub(super) fn of(file: &File) -> Option<Self> {
        let birth = |path: &Path| {
            let time = path.metadata().ok()?.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
            Some(format!("{:024}", time.as_nanos()))
        };
        let is_precious = file.durability == Durability::Synced;
        is_precious.then(|| Some(Self { main: birth(&file.path)?, log: birth(&file.log())? }))?
    }

    /// Records that they belong together. Without the record, SQLite's trust in the name applies.
    pub(super) fn record(&self, file: &File) {
        let line = format!("{} {}", self.main, self.log);
        if fs::read(file.lock()).is_ok_and(|recorded| recorded == line.as_bytes()) {
            return;
        }
        let _ = file.open_lock().and_then(|mut lock| lock.write_all(line.as_bytes()));
    }
}

/// Whether the log is known to be that of another file, whose place this one has taken.
pub(super) fn is_anothers(file: &File) -> bool {
    let Ok(recorded) = fs::read_to_string(file.lock()) else { return false };
    (Births::of(file).zip(recorded.split_once(' ')))
        .is_some_and(|(now, (main, log))| now.log == log && now.main != main)
}

/// A store's log is kept, because it has the last commits of the file that was moved away.
pub(super) fn set_aside(file: &File) -> io::Result<()> {
    let absent_is_fine = |outcome: io::Result<()>| match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    };
    absent_is_fine(fs::remove_file(file.log_index()))?;
    if file.durability == Durability::Rebuildable || !file.has_log() {
        return absent_is_fine(fs::remove_file(file.log()));
    }
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    fs::rename(file.log(), file.beside(&format!("{ORPHANED}{}", now.as_millis())))
}

/// The logs that have been set aside.
pub(super) fn orphans(file: &File) -> Vec<PathBuf> {
    let start = file.beside(ORPHANED).into_os_string();
    let neighbours = fs::read_dir(file.path.with_file_name("")).into_iter().flatten().flatten();
    let mut orphans: Vec<PathBuf> = neighbours
        .map(|entry| entry.path())
        .filter(|path| path.as_os_str().as_encoded_bytes().starts_with(start.as_encoded_bytes()))
        .collect();
    orphans.sort();
    orphans
}
