//! The SQLite back end: one file that any number of processes share, with no set-up.
//!
//! The database's own files are opened only through SQLite and `open_files`, because closing any
//! descriptor of a file drops all of the process's locks on it.

mod connection;
mod file;
mod migrate;
mod open;
mod open_files;
mod session;
mod wal_owner;
mod write_queue;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use parking_lot::Mutex;

use self::connection::Connection;
pub use self::file::Durability;
use self::file::File;
pub use self::open::{Occupant, occupant};
use self::open_files::OpenFiles;
use self::session::{Lease, SqliteSession};
use self::write_queue::WriteQueueLock;
use crate::{Access, Backend, Deadline, Dialect, Error, Org, Result, Schema, Session};

/// A new connection parses the schema and its statements again, so a busy server keeps its own.
const IDLE_READERS: usize = 16;

pub(crate) struct Sqlite {
    file: Arc<File>,
    readers: Mutex<Vec<Connection>>,
    /// Threads queue here, so that one at a time competes with other processes.
    writer: Mutex<Option<Connection>>,
}

impl Sqlite {
    pub(crate) fn open(path: &Path, schema: Schema, durability: Durability) -> Result<Self> {
        let file = Arc::new(File::new(path, schema, durability));
        let first = open::connect(&file)?;
        Ok(Self { file, readers: Mutex::new(vec![first]), writer: Mutex::new(None) })
    }

    /// A connection to whatever file is the database now.
    fn connection(&self, own: Option<Connection>, deadline: &Deadline) -> Result<Connection> {
        let mut idle = own.into_iter().chain(std::iter::from_fn(|| self.readers.lock().pop()));
        let connection =
            idle.find(Connection::is_reusable).map_or_else(|| self.connect(deadline), Ok)?;
        connection.stop_at(deadline);
        Ok(connection)
    }

    /// A new connection, once those to replaced or formerly read-only files have closed: they would
    /// share their locks and their view of the WAL with it.
    fn connect(&self, deadline: &Deadline) -> Result<Connection> {
        self.file.wait(deadline, || {
            self.close_outdated();
            if OpenFiles::are_held_by_outdated(&self.file) {
                std::thread::sleep(Duration::from_millis(1));
                return Ok(None);
            }
            open::connect(&self.file).map(Some)
        })
    }

    fn close_outdated(&self) {
        if let Some(mut writer) = self.writer.try_lock() {
            writer.take_if(|it| !it.is_reusable());
        }
        self.readers.lock().retain(Connection::is_reusable);
    }

    fn reader(&self, deadline: &Deadline) -> Result<Lease<'_>> {
        Ok(Lease::reader(self.connection(None, deadline)?, &self.readers))
    }

    fn writer(&self, deadline: &Deadline) -> Result<Lease<'_>> {
        let mut slot = self.file.wait(deadline, || {
            Ok(self.writer.try_lock_for(deadline.cap(Duration::from_millis(100))))
        })?;
        let lease = Lease::writer(self.connection(slot.take(), deadline)?, slot);
        lease.connection().check_writable().map(|()| lease)
    }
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
                let _turn = WriteQueueLock::enter(&self.file, deadline)?;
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
        let _turn = WriteQueueLock::enter(&self.file, deadline)?;
        lease.connection().wait_for_locks(Duration::from_millis(500));
        Ok(lease.connection().number("PRAGMA wal_checkpoint(TRUNCATE)")? == 0)
    }

    fn check_integrity(&self, deadline: &Deadline) -> Result<Vec<String>> {
        let lease = self.reader(deadline)?;
        let mut findings = lease.connection().texts("PRAGMA integrity_check", [])?;
        findings.retain(|finding| finding != "ok");
        if let Some(first) = findings.first() {
            lease.connection().report_damage(first);
        }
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

    fn was_replaced(&self) -> bool {
        // Borrowing a connection looks at its files.
        let _ = self.reader(&Deadline::after(Duration::ZERO));
        self.file.was_replaced.load(Ordering::Relaxed)
    }

    fn orphaned_wals(&self) -> Vec<PathBuf> {
        wal_owner::orphans(&self.file)
    }

    fn reset(&self) -> Result<()> {
        if self.file.durability == Durability::Synced {
            return Err(self.file.unavailable("it cannot be rebuilt, so it is never reset"));
        }
        let mut writer = self.writer.lock();
        *writer = None;
        self.readers.lock().clear();
        *writer = Some(open::reset(&self.file)?);
        Ok(())
    }
}
