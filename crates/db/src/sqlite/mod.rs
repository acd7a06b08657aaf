//! The SQLite back end: one file that any number of processes share, with no set-up.
//!
//! The database's own files are never opened except through SQLite, because closing any
//! descriptor of a file drops all of the process's locks on it.

mod connection;
mod migrate;
mod session;
mod turnstile;

use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;

use self::connection::Connection;
use self::session::{Lease, SqliteSession};
use self::turnstile::Turnstile;
use crate::{
    Access, Backend, Deadline, Dialect, Error, LOCK_PATIENCE, Org, Result, Schema, Session,
};

const IDLE_READERS: usize = 4;

/// What losing the data would cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// Commits survive a power cut, deleted bytes are overwritten, and damage is only reported.
    Synced,
    /// Commits survive a kill, and a damaged or foreign file is emptied.
    Rebuildable,
}

/// A database file and what it is for.
struct File {
    path: PathBuf,
    location: String,
    schema: Schema,
    durability: Durability,
}

pub(crate) struct Sqlite {
    file: File,
    readers: Mutex<Vec<Connection>>,
    /// Threads queue here, so that one at a time competes with other processes.
    writer: Mutex<Option<Connection>>,
}

impl Sqlite {
    pub(crate) fn open(path: &Path, schema: Schema, durability: Durability) -> Result<Self> {
        let location = path.display().to_string();
        let file = File { path: path.to_owned(), location, schema, durability };
        let first = match migrate::open_current(&file) {
            Err(Error::Corrupt { .. } | Error::Foreign { .. } | Error::TooNew { .. })
                if durability == Durability::Rebuildable =>
            {
                migrate::reset(&file)?
            }
            opened => opened?,
        };
        Ok(Self { file, readers: Mutex::new(vec![first]), writer: Mutex::new(None) })
    }

    fn connection(&self, idle: Option<Connection>, deadline: &Deadline) -> Result<Connection> {
        let idle = idle.or_else(|| self.readers.lock().pop());
        let connection = idle.map_or_else(|| Connection::open(&self.file), Ok)?;
        connection.stop_at(deadline);
        Ok(connection)
    }

    fn reader(&self, deadline: &Deadline) -> Result<Lease<'_>> {
        Ok(Lease::reader(self.connection(None, deadline)?, &self.readers))
    }

    fn writer(&self, deadline: &Deadline) -> Result<Lease<'_>> {
        let mut slot = self.file.wait(deadline, || {
            Ok(self.writer.try_lock_for(deadline.cap(Duration::from_millis(100))))
        })?;
        Ok(Lease::writer(self.connection(slot.take(), deadline)?, slot))
    }
}

impl File {
    /// Repeats `attempt`, which pauses by itself, until it succeeds or patience runs out.
    fn wait<T>(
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
            patience.check().map_err(|_| locked(&self.location))?;
        }
    }

    fn unavailable(&self, cause: impl std::fmt::Display) -> Error {
        Error::Unavailable { location: self.location.clone(), cause: cause.to_string() }
    }
}

fn locked(location: &str) -> Error {
    Error::Locked { location: location.to_owned(), waited: LOCK_PATIENCE }
}

impl Backend for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn location(&self) -> &str {
        &self.file.location
    }

    fn begin(
        &self,
        org: &Org,
        access: Access,
        deadline: &Deadline,
    ) -> Result<Box<dyn Session + '_>> {
        let lease = match access {
            Access::Read => {
                let lease = self.reader(deadline)?;
                lease.connection().command("BEGIN")?;
                lease
            }
            Access::Write => {
                let lease = self.writer(deadline)?;
                let _turn = Turnstile::enter(&self.file, deadline)?;
                lease.connection().command("BEGIN IMMEDIATE")?;
                lease
            }
        };
        // A later build may have migrated the file since this process opened it.
        let version = lease.connection().number("PRAGMA user_version")?;
        self.file.schema.accept(version, &self.file.location)?;
        Ok(Box::new(SqliteSession { lease, org: org.clone() }))
    }

    fn scrub(&self, deadline: &Deadline) -> Result<bool> {
        // The checkpoint holds up writers while it waits for readers, so it waits only briefly.
        let lease = self.writer(deadline)?;
        let _turn = Turnstile::enter(&self.file, deadline)?;
        lease.connection().wait_for_locks(Duration::from_millis(500));
        Ok(lease.connection().number("PRAGMA wal_checkpoint(TRUNCATE)")? == 0)
    }

    fn check_integrity(&self, deadline: &Deadline) -> Result<Vec<String>> {
        let mut findings =
            self.reader(deadline)?.connection().texts("PRAGMA integrity_check", [])?;
        findings.retain(|finding| finding != "ok");
        Ok(findings)
    }

    fn copy_to(&self, target: &Path, deadline: &Deadline) -> Result<()> {
        let target = target.to_str().ok_or_else(|| Error::Unavailable {
            location: target.display().to_string(),
            cause: "its name is not valid Unicode".to_owned(),
        })?;
        self.reader(deadline)?.connection().texts("VACUUM INTO ?1", [target]).map(drop)
    }

    fn maintain(&self, statements: &[String]) -> Result<bool> {
        let lease = self.writer(&Deadline::none())?;
        statements.iter().try_for_each(|sql| lease.connection().script(sql)).map(|()| true)
    }

    fn reset(&self) -> Result<()> {
        if self.file.durability == Durability::Synced {
            return Err(self.file.unavailable("it cannot be rebuilt, so it is never reset"));
        }
        let mut writer = self.writer.lock();
        *writer = None;
        self.readers.lock().clear();
        *writer = Some(migrate::reset(&self.file)?);
        Ok(())
    }
}
