//! One SQLite connection: its settings, its deadline and the meaning of its errors.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{ErrorCode, OpenFlags, ffi};

use super::footing::{Footing, Standing};
use super::log_owner::Births;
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
    footing: Footing,
    file: Arc<File>,
    limits: Arc<Mutex<Limits>>,
    /// Why it can only read, if it was opened frozen.
    frozen_by: Option<Error>,
    /// Whether it has the log, or the log's index, open for reading only.
    has_read_only_log: bool,
}

impl Connection {
    /// Opens a file so that closing it again changes nothing, until it is adopted.
    pub(super) fn open(file: &Arc<File>, footing: Footing) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        Self::wrap(rusqlite::Connection::open_with_flags(&file.path, flags), file, footing)
    }

    /// Opens the main file alone, without locks, for one read.
    pub(super) fn open_frozen(file: &Arc<File>, footing: Footing, fault: Error) -> Result<Self> {
        let address = url::Url::from_file_path(&file.path).map_err(|()| fault.clone())?;
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let raw = rusqlite::Connection::open_with_flags(format!("{address}?immutable=1"), flags);
        let mut connection = Self::wrap(raw, file, footing)?;
        connection.frozen_by = Some(fault);
        Ok(connection)
    }

    fn wrap(
        raw: rusqlite::Result<rusqlite::Connection>,
        file: &Arc<File>,
        footing: Footing,
    ) -> Result<Self> {
        let mut raw = raw.map_err(|error| file.diagnose(error))?;
        let limits = Limits { deadline: Deadline::none(), lock_wait: LOCK_PATIENCE };
        let limits = Arc::new(Mutex::new(limits));
        install_handlers(&mut raw, &limits).map_err(|error| file.unavailable(error))?;
        raw.set_prepared_statement_cache_capacity(128);
        let file = Arc::clone(file);
        Ok(Self { raw, footing, file, limits, frozen_by: None, has_read_only_log: false })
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

    /// Takes the file as ours. It has been read, and so its log is open.
    pub(super) fn adopt(&mut self) -> Result<()> {
        match self.indexed_pages()? {
            Some(pages) => self.check_log_is_whole(pages)?,
            None => self.has_read_only_log = true,
        }
        self.configure()?;
        self.footing.include_log(&self.file);
        // The files at the path were ours if they still are afterwards.
        let births = Births::of(&self.file);
        if let Some(births) = births.filter(|_| self.footing.standing(&self.file) == Standing::Firm)
        {
            births.record(&self.file);
        }
        Ok(())
    }

    /// How many pages the log's index counts, which SQLite tells only one who may append to it.
    fn indexed_pages(&self) -> Result<Option<i64>> {
        match self.raw.query_row("PRAGMA wal_checkpoint(NOOP)", [], |row| row.get(1)) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::ReadOnly) => Ok(None),
            pages => pages.map(Some).map_err(|error| self.explain(&error)),
        }
    }

    /// Fails if the log's index counts pages that the log lacks. SQLite would append after the gap,
    /// and spoil what the holders of a deleted log can still save.
    fn check_log_is_whole(&self, pages: i64) -> Result<()> {
        let page_size = self.number("PRAGMA page_size")?;
        // Others commit and empty the log meanwhile, so only a gap that stays put is one.
        let is_short = || (self.file.log_length() as i64) < pages * page_size;
        if is_short() && self.indexed_pages()? == Some(pages) && is_short() {
            return Err(self.file.log_lost());
        }
        Ok(())
    }

    /// Copies a deleted log into the main file.
    fn save_deleted_log(&self) {
        // A checkpoint does not queue behind another, which may be that of a connection like this.
        let _ = self.file.wait(&Deadline::none(), || {
            if self.number("PRAGMA wal_checkpoint(TRUNCATE)")? == 0 {
                return Ok(Some(()));
            }
            std::thread::sleep(Duration::from_millis(1));
            Ok((self.footing.standing(&self.file) != Standing::LogDeleted).then_some(()))
        });
    }

    /// Whether its files are still the database. If only the log is gone, its commits are saved.
    pub(super) fn is_current(&self) -> bool {
        let standing = self.footing.standing(&self.file);
        if standing == Standing::LogDeleted {
            self.save_deleted_log();
        }
        if matches!(standing, Standing::LogDeleted | Standing::Replaced) {
            self.file.was_disturbed.store(true, Ordering::Relaxed);
        }
        // SQLite opens a file that takes no writes for reading only, and for good.
        standing == Standing::Firm
            && !self.has_read_only_log
            && self.raw.is_readonly(rusqlite::MAIN_DB) == Ok(false)
    }

    /// Commits, and succeeds only if the commit went into the files that are the database.
    pub(super) fn commit(&self) -> Result<()> {
        const CAUSE: &str = "its files were moved or deleted during the write";
        let has_moved = || {
            self.file.durability == Durability::Synced
                && self.footing.standing(&self.file) != Standing::Firm
        };
        if has_moved() {
            return Err(self.file.unavailable(CAUSE));
        }
        self.command("COMMIT")?;
        if has_moved() {
            return Err(Error::OutcomeUnknown { cause: self.file.unavailable(CAUSE).to_string() });
        }
        Ok(())
    }

    /// Whether other connections of this process keep it to a log's index that has been replaced,
    /// or that they mapped while it took no writes.
    pub(super) fn has_outdated_index(&self) -> bool {
        self.footing.has_outdated_index(&self.file)
            || (self.has_read_only_log && self.file.log_takes_writes())
    }

    /// Fails if it cannot write, or should not: a write to a damaged file may spread the damage.
    pub(super) fn check_writable(&self) -> Result<()> {
        let damage = self.file.damage.lock().clone();
        let ours = damage.filter(|(files, _)| *files == self.footing.identity());
        self.frozen_by.clone().or(ours.map(|(_, error)| error)).map_or(Ok(()), Err)
    }

    /// Stops this process from writing to these files, unless they can be rebuilt.
    pub(super) fn report_damage(&self, cause: impl std::fmt::Display) -> Error {
        let error = self.file.corrupt(cause);
        if self.file.durability == Durability::Synced {
            *self.file.damage.lock() = Some((self.footing.identity(), error.clone()));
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
            // Only the log's short reads are errors: the main file's are filled with zeros.
            _ if error.sqlite_extended_error_code() == Some(ffi::SQLITE_IOERR_SHORT_READ) => {
                self.file.log_lost()
            }
            Some(ErrorCode::OperationInterrupted) => stopped.unwrap_or(Error::Cancelled),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                stopped.unwrap_or_else(|| self.file.locked())
            }
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => self.report_damage(error),
            Some(
                ErrorCode::ReadOnly
                | ErrorCode::CannotOpen
                | ErrorCode::PermissionDenied
                | ErrorCode::SystemIoFailure,
            ) => self.file.diagnose(error),
            Some(
                ErrorCode::DiskFull | ErrorCode::FileLockingProtocolFailed | ErrorCode::OutOfMemory,
            ) => self.file.unavailable(error),
            _ => Error::Statement(error.to_string()),
        }
    }
}

impl Drop for Connection {
    /// The last connection to close copies the log into the main file, which only a sound one may.
    fn drop(&mut self) {
        if !self.is_current() || self.check_writable().is_err() {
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
