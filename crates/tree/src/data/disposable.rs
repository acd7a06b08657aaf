//! A database that can be made again, and so is emptied whenever it cannot be trusted.
//!
//! It lies in a folder that users, cleaners and sync tools reach into at any time, so every use
//! starts with a look at whether the file is still the one that was opened.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use moorline_sql::{Database, Deadline, Durability, Error as DbError, Schema};
use parking_lot::Mutex;

use crate::{Error, Result};

/// A file that takes longer to check is given the benefit of the doubt.
const TIME_TO_CHECK: Duration = Duration::from_secs(10);

/// The file, and a `T` that this process keeps for as long as it has the file open.
pub(super) struct Disposable<T> {
    pub(super) path: PathBuf,
    pub(super) schema: Schema,
    held: Mutex<Option<Arc<Held<T>>>>,
}

struct Held<T> {
    database: Database,
    attached: T,
}

/// What is tried after a failure.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Remedy {
    /// Open it anew, and empty it if it fails SQLite's check.
    Reopen,
    Empty,
}

impl<T> Disposable<T> {
    pub(super) fn new(path: PathBuf, schema: Schema) -> Self {
        Self { path, schema, held: Mutex::new(None) }
    }

    /// Runs `work`, and again after each remedy for a failure that the file may have caused.
    pub(super) fn with<R>(
        &self,
        attach: impl Fn(&Database) -> Result<T>,
        mut work: impl FnMut(&T) -> Result<R>,
    ) -> Result<R> {
        let (mut held, mut tried) = (self.current(&attach)?, None);
        loop {
            let cause = match work(&held.attached) {
                Err(Error::Db(cause)) => cause,
                result => return result,
            };
            let Some(remedy) = remedy(&cause, held.database.location(), tried) else {
                return Err(cause.into());
            };
            tried = Some(remedy);
            // Another thread may be mending the same fault, and waiting for these connections to close.
            let failed = Arc::downgrade(&held);
            drop(held);
            let mut slot = self.held.lock();
            if slot.take_if(|now| Arc::as_ptr(now) == failed.as_ptr()).is_some() {
                *slot = Some(self.open(Some(remedy), &attach)?);
            }
            drop(slot);
            held = self.current(&attach)?;
        }
    }

    fn current(&self, attach: impl Fn(&Database) -> Result<T>) -> Result<Arc<Held<T>>> {
        let mut slot = self.held.lock();
        let is_replaced = slot.take_if(|held| held.database.was_replaced()).is_some();
        if let Some(held) = &*slot {
            return Ok(Arc::clone(held));
        }
        let held = self.open(is_replaced.then_some(Remedy::Reopen), attach)?;
        Ok(Arc::clone(slot.insert(held)))
    }

    fn open(
        &self,
        remedy: Option<Remedy>,
        attach: impl Fn(&Database) -> Result<T>,
    ) -> Result<Arc<Held<T>>> {
        let database = Database::open_sqlite(&self.path, &self.schema, Durability::Rebuildable)?;
        if remedy.is_some_and(|remedy| remedy == Remedy::Empty || !is_sound(&database)) {
            tracing::warn!(path = %self.path.display(), "a damaged index is being rebuilt");
            database.reset()?;
        }
        Ok(Arc::new(Held { attached: attach(&database)?, database }))
    }
}

/// Each remedy is tried once. A search also reads the store, whose faults name another location.
fn remedy(cause: &DbError, own: &str, tried: Option<Remedy>) -> Option<Remedy> {
    let next = match cause {
        DbError::Corrupt { location, .. } if location == own => Remedy::Empty,
        DbError::BadValue(_) => Remedy::Empty,
        DbError::Unavailable { location, .. } | DbError::TooNew { location, .. }
            if location == own =>
        {
            Remedy::Reopen
        }
        DbError::Statement(_) => tried.map_or(Remedy::Reopen, |_| Remedy::Empty),
        _ => return None,
    };
    (tried != Some(next) && tried != Some(Remedy::Empty)).then_some(next)
}

fn is_sound(database: &Database) -> bool {
    match database.check_integrity(&Deadline::after(TIME_TO_CHECK)) {
        Ok(findings) => findings.is_empty(),
        Err(error) => matches!(error, DbError::TimedOut | DbError::Locked { .. }),
    }
}
