//! One SQLite connection: its settings, its deadline and the meaning of its errors.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{ErrorCode, OpenFlags};

use super::{Durability, File, LOCK_PATIENCE, locked};
use crate::{Deadline, Error, Result};

/// Virtual machine steps between two looks at the deadline.
const STEPS_PER_CHECK: i32 = 20_000;

/// What the busy and progress handlers consult.
struct Limits {
    deadline: Deadline,
    lock_wait: Duration,
}

pub(super) struct Connection {
    pub(super) raw: rusqlite::Connection,
    limits: Arc<Mutex<Limits>>,
    location: String,
}

impl Connection {
    /// Opens a file that is known to be ours.
    pub(super) fn open(file: &File) -> Result<Self> {
        let connection = Self::open_unverified(file)?;
        connection.adopt(file.durability)?;
        Ok(connection)
    }

    /// Opens a file so that closing it again changes nothing.
    pub(super) fn open_unverified(file: &File) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
            | OpenFlags::SQLITE_OPEN_CREATE
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        // An absolute path is never mistaken for `:memory:` or a `file:` address.
        let path = std::path::absolute(&file.path).map_err(|error| file.unavailable(error))?;
        let mut raw = rusqlite::Connection::open_with_flags(path, flags)
            .map_err(|error| file.unavailable(error))?;
        let limits = Limits { deadline: Deadline::none(), lock_wait: LOCK_PATIENCE };
        let limits = Arc::new(Mutex::new(limits));
        install_handlers(&mut raw, &limits).map_err(|error| file.unavailable(error))?;
        raw.set_prepared_statement_cache_capacity(128);
        let connection = Self { raw, limits, location: file.location.clone() };
        connection.set(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        Ok(connection)
    }

    /// Applies the settings of a file that is ours.
    pub(super) fn adopt(&self, durability: Durability) -> Result<()> {
        self.set(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        self.script("PRAGMA journal_size_limit = 16777216; PRAGMA temp_store = MEMORY;")?;
        self.script(match durability {
            // Erasure works only if every connection there ever was overwrote what it deleted.
            Durability::Synced => {
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;"
            }
            Durability::Rebuildable => "PRAGMA synchronous = NORMAL;",
        })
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
        let (location, cause) = (self.location.clone(), error.to_string());
        let stopped = self.limits.lock().deadline.check().err();
        match error.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => stopped.unwrap_or(Error::Cancelled),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                stopped.unwrap_or_else(|| locked(&location))
            }
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Error::Corrupt { location, cause }
            }
            Some(
                ErrorCode::DiskFull
                | ErrorCode::ReadOnly
                | ErrorCode::CannotOpen
                | ErrorCode::PermissionDenied
                | ErrorCode::SystemIoFailure
                | ErrorCode::FileLockingProtocolFailed
                | ErrorCode::OutOfMemory,
            ) => Error::Unavailable { location, cause },
            _ => Error::Statement(cause),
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
        let file = File {
            path: folder.path().join("test.db"),
            location: String::new(),
            schema: Schema { kind: "test", application_id: 1, migrations: &[] },
            durability: Durability::Synced,
        };
        let connection = Connection::open(&file).unwrap();
        assert_eq!(connection.number("PRAGMA synchronous").unwrap(), 2);
        assert_eq!(connection.number("PRAGMA fullfsync").unwrap(), 1);
        assert_eq!(connection.number("PRAGMA secure_delete").unwrap(), 1);
    }
}
