//! Which database a write-ahead log (WAL) belongs to, and what becomes of one that has lost it.
//!
//! A WAL does not say, and SQLite replays it into whatever file has the name. So the lock file
//! records when both files were made, which a move keeps and a copy does not.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use super::{Durability, File};

const ORPHANED: &str = "-wal.orphaned-";
/// Two times of 24 digits, and a space.
pub(super) const RECORD_BYTES: usize = 49;

/// When a database and its WAL were made. Not every file system knows.
pub(super) struct CreationTimes {
    main: String,
    wal: String,
}

impl CreationTimes {
    pub(super) fn of(file: &File) -> Option<Self> {
        let created = |path: &Path| {
            let time = path.metadata().ok()?.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
            Some(format!("{:024}", time.as_nanos()))
        };
        let is_synced = file.durability == Durability::Synced;
        is_synced.then(|| Some(Self { main: created(&file.path)?, wal: created(&file.wal())? }))?
    }

    /// Records that they belong together. Without the record, SQLite's trust in the name applies.
    pub(super) fn record(&self, file: &File) {
        let line = format!("{} {}", self.main, self.wal);
        if fs::read(file.lock()).is_ok_and(|recorded| recorded == line.as_bytes()) {
            return;
        }
        let _ = file.open_lock().and_then(|mut lock| lock.write_all(line.as_bytes()));
    }
}

/// Whether the WAL is known to be that of another file, whose place this one has taken.
pub(super) fn is_anothers(file: &File) -> bool {
    let Ok(recorded) = fs::read_to_string(file.lock()) else { return false };
    (CreationTimes::of(file).zip(recorded.split_once(' ')))
        .is_some_and(|(now, (main, wal))| now.wal == wal && now.main != main)
}

/// A store's WAL is kept, because it has the last commits of the file that was moved away.
pub(super) fn set_aside(file: &File) -> io::Result<()> {
    let absent_is_fine = |outcome: io::Result<()>| match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    };
    absent_is_fine(fs::remove_file(file.shm()))?;
    if file.durability == Durability::Rebuildable || !file.has_wal() {
        return absent_is_fine(fs::remove_file(file.wal()));
    }
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    fs::rename(file.wal(), file.beside(&format!("{ORPHANED}{}", now.as_millis())))
}

/// The WALs that have been set aside.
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
