use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::PostgresAddress;
use crate::postgres::Postgres;
use crate::sqlite::Sqlite;
use crate::{Access, Backend, Deadline, Dialect, Durability, Error, Org, Result, Schema, Tx};

/// An open database. Clones share its connections.
#[derive(Clone)]
pub struct Database {
    backend: Arc<dyn Backend>,
    write_fault: Arc<Mutex<Option<Error>>>,
}

impl Database {
    /// Opens a SQLite file, creating or migrating it if need be.
    pub fn open_sqlite(path: &Path, schema: &Schema, durability: Durability) -> Result<Self> {
        Sqlite::open(path, *schema, durability).map(Self::new)
    }

    /// Connects to PostgreSQL, creating or migrating the tables if need be.
    pub fn open_postgres(address: &PostgresAddress, schema: &Schema) -> Result<Self> {
        Postgres::open(address, *schema).map(Self::new)
    }

    /// Wraps an engine whose tables are up to date.
    pub fn new(backend: impl Backend + 'static) -> Self {
        Self { backend: Arc::new(backend), write_fault: Arc::default() }
    }

    /// Runs `work` on one snapshot.
    pub fn read<T, E: From<Error>>(
        &self,
        org: &Org,
        deadline: &Deadline,
        work: impl FnOnce(&Tx<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let (access, dialect) = (Access::Read, self.dialect());
        deadline.check()?;
        let session = self.backend.begin(org, access, deadline)?;
        work(&Tx { session: &*session, org, deadline, access, dialect })
    }

    /// Runs `work` as the organisation's only writer, and commits if it succeeds in time.
    /// Others wait meanwhile, so `work` must not infer, parse, use the network or write again.
    pub fn write<T, E: From<Error>>(
        &self,
        org: &Org,
        deadline: &Deadline,
        work: impl FnOnce(&Tx<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let (access, dialect) = (Access::Write, self.dialect());
        let note_fault = |error: &Error| {
            if !matches!(error, Error::Cancelled) {
                *self.write_fault.lock() = Some(error.clone());
            }
        };
        deadline.check()?;
        let session = self.backend.begin(org, access, deadline).inspect_err(note_fault)?;
        let value = work(&Tx { session: &*session, org, deadline, access, dialect })?;
        deadline.check()?;
        session.commit().inspect_err(note_fault)?;
        *self.write_fault.lock() = None;
        Ok(value)
    }

    /// Runs `work` as a write, and then rolls it back.
    pub fn rehearse<T>(
        &self,
        org: &Org,
        deadline: &Deadline,
        work: impl FnOnce(&Tx<'_>) -> Result<T>,
    ) -> Result<T> {
        let (access, dialect) = (Access::Write, self.dialect());
        let session = self.backend.begin(org, access, deadline)?;
        work(&Tx { session: &*session, org, deadline, access, dialect })
    }

    /// Why this process's latest write could not begin or commit, if it could not.
    pub fn write_fault(&self) -> Option<Error> {
        self.write_fault.lock().clone()
    }

    /// See [`Backend::dialect`].
    pub fn dialect(&self) -> Dialect {
        self.backend.dialect()
    }

    /// See [`Backend::location`].
    pub fn location(&self) -> &str {
        self.backend.location()
    }

    /// See [`Backend::scrub`].
    pub fn scrub(&self, deadline: &Deadline) -> Result<bool> {
        self.backend.scrub(deadline)
    }

    /// See [`Backend::check_integrity`].
    pub fn check_integrity(&self, deadline: &Deadline) -> Result<Vec<String>> {
        self.backend.check_integrity(deadline)
    }

    /// See [`Backend::copy_to`].
    pub fn copy_to(&self, target: &Path, deadline: &Deadline) -> Result<()> {
        self.backend.copy_to(target, deadline)
    }

    /// See [`Backend::maintain`].
    pub fn maintain(&self, statements: &[String]) -> Result<bool> {
        self.backend.maintain(statements)
    }

    /// See [`Backend::was_replaced`].
    pub fn was_replaced(&self) -> bool {
        self.backend.was_replaced()
    }

    /// See [`Backend::orphaned_wals`].
    pub fn orphaned_wals(&self) -> Vec<PathBuf> {
        self.backend.orphaned_wals()
    }

    /// See [`Backend::reset`].
    pub fn reset(&self) -> Result<()> {
        self.backend.reset()
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Database").field(&self.location()).finish()
    }
}
