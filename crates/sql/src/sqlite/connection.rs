//! One SQLite connection: its settings, its deadline and the meaning of its errors.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{ErrorCode, OpenFlags};

use super::open_files::OpenFiles;
use super::wal_owner::CreationTimes;
use super::{Durability, File};
use crate::{Deadline, Error, LOCK_PATIENCE, Result};

/// Virtual machine steps between two looks at the deadline.
const STEPS_PER_CHECK: i32 = 20_000;

/// What the busy and progress handlers consult.
struct Limits {
    deadline: Deadline,
    lock_wait: Duration,
}

pub(super) struct Connection {
    pub(super) raw: rusqlite::Connection,
    /// After `raw`, so that it is dropped later.
    files: OpenFiles,
    file: Arc<File>,
    limits: Arc<Mutex<Limits>>,
    /// Why it can only read, if it was opened immutable.
    write_fault: Option<Error>,
}

impl Connection {
    /// Opens a file so that closing it again changes nothing, until it is accepted.
    pub(super) fn open(file: &Arc<File>, files: OpenFiles) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        Self::wrap(rusqlite::Connection::open_with_flags(&file.path, flags), file, files)
    }

    /// Opens the main file alone, without locks, for one read.
    pub(super) fn open_immutable(file: &Arc<File>, files: OpenFiles, fault: Error) -> Result<Self> {
        let address = url::Url::from_file_path(&file.path).map_err(|()| fault.clone())?;
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let raw = rusqlite::Connection::open_with_flags(format!("{address}?immutable=1"), flags);
        let mut connection = Self::wrap(raw, file, files)?;
        connection.write_fault = Some(fault);
        Ok(connection)
    }

    fn wrap(
        raw: rusqlite::Result<rusqlite::Connection>,
        file: &Arc<File>,
        files: OpenFiles,
    ) -> Result<Self> {
        let mut raw = raw.map_err(|error| file.io_fault(error))?;
        let limits = Limits { deadline: Deadline::none(), lock_wait: LOCK_PATIENCE };
        let limits = Arc::new(Mutex::new(limits));
        install_handlers(&mut raw, &limits).map_err(|error| file.unavailable(error))?;
        raw.set_prepared_statement_cache_capacity(128);
        let file = Arc::clone(file);
        Ok(Self { raw, files, file, limits, write_fault: None })
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    /// Applies the settings that every write needs.
    pub(super) fn configure(&self) -> Result<()> {
        self.script("PRAGMA journal_size_limit = 16777216; PRAGMA temp_store = MEMORY;")?;
        self.script(match self.file.durability {
            // Erasure works only if every connection there ever was overwrote what it deleted.
            Durability::Synced => {
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;"
            }
            Durability::Rebuildable => "PRAGMA synchronous = NORMAL;",
        })
    }

    /// Takes the file as ours. It has been read, and so its WAL is open.
    pub(super) fn accept(&mut self) -> Result<()> {
        self.configure()?;
        self.files.include_wal(&self.file);
        // The files at the path were ours if they still are afterwards.
        let times = CreationTimes::of(&self.file);
        if let Some(times) = times.filter(|_| self.files.are_reusable(&self.file)) {
            times.record(&self.file);
        }
        Ok(())
    }

    /// Whether it may serve another transaction.
    pub(super) fn is_reusable(&self) -> bool {
        // SQLite opens a file that takes no writes for reading only, and for good.
        if self.files.are_reusable(&self.file) {
            return self.raw.is_readonly(rusqlite::MAIN_DB) == Ok(false);
        }
        self.file.was_replaced.fetch_or(self.files.are_replaced(&self.file), Ordering::Relaxed);
        false
    }

    /// Commits, and succeeds only if the commit went into the files that are the database.
    pub(super) fn commit(&self) -> Result<()> {
        const CAUSE: &str = "its files were moved or deleted during the write";
        let has_moved =
            || self.file.durability == Durability::Synced && self.files.are_replaced(&self.file);
        if has_moved() {
            return Err(self.file.unavailable(CAUSE));
        }
        self.command("COMMIT")?;
        if has_moved() {
            return Err(Error::OutcomeUnknown { cause: self.file.unavailable(CAUSE).to_string() });
        }
        Ok(())
    }

    /// Fails if it cannot write, or should not: a write to a damaged file may spread the damage.
    pub(super) fn check_writable(&self) -> Result<()> {
        let damage = self.file.damage.lock().clone();
        let ours = damage.filter(|(files, _)| *files == self.files.identity());
        self.write_fault.clone().or(ours.map(|(_, error)| error)).map_or(Ok(()), Err)
    }

    /// Stops this process from writing to these files, unless they can be rebuilt.
    pub(super) fn report_damage(&self, cause: impl std::fmt::Display) -> Error {
        let error = self.file.corrupt(cause);
        if self.file.durability == Durability::Synced {
            *self.file.damage.lock() = Some((self.files.identity(), error.clone()));
        }
        error
    }

    pub(super) fn set(&self, option: DbConfig, on: bool) -> Result<()> {
        self.raw.set_db_config(option, on).map(drop).map_err(|error| self.explain(&error))
    }

    pub(super) fn stop_at(&self, deadline: &Deadline) {
        *self.limits.lock() = Limits { deadline: deadline.clone(), lock_wait: LOCK_PATIENCE };
    }

    pub(super) fn wait_for_locks(&self, at_most: Duration) {
        self.limits.lock().lock_wait = at_most;
    }

    pub(super) fn script(&self, sql: &str) -> Result<()> {
        self.raw.execute_batch(sql).map_err(|error| self.explain(&error))
    }

    pub(super) fn command(&self, sql: &str) -> Result<()> {
        let done = self.raw.prepare_cached(sql).and_then(|mut statement| statement.execute([]));
        done.map(drop).map_err(|error| self.explain(&error))
    }

    pub(super) fn number(&self, sql: &str) -> Result<i64> {
        self.raw
            .prepare_cached(sql)
            .and_then(|mut statement| statement.query_row([], |row| row.get(0)))
            .map_err(|error| self.explain(&error))
    }

    pub(super) fn texts(&self, sql: &str, params: impl rusqlite::Params) -> Result<Vec<String>> {
        self.raw
            .prepare(sql)
            .and_then(|mut statement| statement.query_map(params, |row| row.get(0))?.collect())
            .map_err(|error| self.explain(&error))
    }

    pub(super) fn explain(&self, error: &rusqlite::Error) -> Error {
        let stopped = self.limits.lock().deadline.check().err();
        match error.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => stopped.unwrap_or(Error::Cancelled),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                stopped.unwrap_or_else(|| self.file.locked())
            }
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => self.report_damage(error),
            Some(ErrorCode::ReadOnly) => {
                self.files.note_refused_write();
                self.file.io_fault(error)
            }
            Some(
                ErrorCode::CannotOpen | ErrorCode::PermissionDenied | ErrorCode::SystemIoFailure,
            ) => self.file.io_fault(error),
            Some(
                ErrorCode::DiskFull | ErrorCode::FileLockingProtocolFailed | ErrorCode::OutOfMemory,
            ) => self.file.unavailable(error),
            _ => Error::Statement(error.to_string()),
        }
    }
}

impl Drop for Connection {
    /// The last connection to close checkpoints the WAL, which only a sound one may.
    fn drop(&mut self) {
        if !self.is_reusable() || self.check_writable().is_err() {
            let _ = self.set(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
        }
    }
}

fn install_handlers(
    raw: &mut rusqlite::Connection,
    limits: &Arc<Mutex<Limits>>,
) -> rusqlite::Result<()> {
    let while_running = Arc::clone(limits);
    raw.progress_handler(
        STEPS_PER_CHECK,
        Some(move || while_running.lock().deadline.check().is_err()),
    )?;
    let while_waiting = Arc::clone(limits);
    let mut since = Instant::now();
    raw.busy_handler(Some(move |attempt: i32| {
        if attempt == 0 {
            since = Instant::now();
        }
        // Most locks are free within a millisecond; a long wait should cost no CPU.
        std::thread::sleep(Duration::from_micros(100 * attempt.clamp(1, 50) as u64));
        let limits = while_waiting.lock();
        limits.deadline.check().is_ok() && since.elapsed() < limits.lock_wait
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Schema;

    /// No kill test can tell these from weaker settings; only a power cut would.
    #[test]
    fn a_synced_database_syncs_every_commit_and_overwrites_what_it_deletes() {
        let folder = tempfile::tempdir().unwrap();
        let schema = Schema { kind: "test", application_id: 1, migrations: &[] };
        let file = File::new(&folder.path().join("test.db"), schema, Durability::Synced);
        let connection = crate::sqlite::open::connect(&Arc::new(file)).unwrap();
        assert_eq!(connection.number("PRAGMA synchronous").unwrap(), 2);
        assert_eq!(connection.number("PRAGMA fullfsync").unwrap(), 1);
        assert_eq!(connection.number("PRAGMA secure_delete").unwrap(), 1);
    }
}
