//! The database of one index, which is opened late and thrown away when it cannot be trusted.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use moorline_index::{Drained, Index};
use moorline_sql::{Database, Deadline, Org, Schema, Tx};

use super::disposable::Disposable;
use super::{DataFolder, WorkLock};
use crate::{ContentHash, Ledger, Progress, Result};

/// Another version's index is left this long, in case that version is still running.
const OTHER_VERSION_GRACE: Duration = Duration::from_hours(7 * 24);

/// The file that holds one index of one tree.
///
/// Its name has a hash of the tables and of the code that fills them, so two versions of Moorline
/// never read or spoil each other's.
pub struct IndexFile {
    data: Arc<DataFolder>,
    name: &'static str,
    file: Disposable<OpenIndex>,
}

/// An index's database, with what this process remembers of it.
pub struct OpenIndex {
    database: Database,
    /// Its terms and vectors.
    pub search: Index,
    /// Its files.
    pub ledger: Ledger,
}

impl IndexFile {
    pub(crate) fn new(
        data: Arc<DataFolder>,
        name: &'static str,
        schema: Schema,
        revision: &str,
    ) -> Self {
        let scripts = schema.migrations.iter().flat_map(|step| step.iter().copied());
        let version = ContentHash::of(scripts.chain([revision, env!("CARGO_PKG_VERSION")])).hex(4);
        let path = data.folder.join(format!("{name}-{version}.db"));
        Self { data, name, file: Disposable::new(path, schema) }
    }

    /// Whether anything was ever indexed.
    pub fn exists(&self) -> bool {
        self.file.path.exists()
    }

    /// If there is no index yet, starts it as a copy of another worktree's, so that the first
    /// refresh has only the differences to do. Says whether it did.
    pub fn seed(&self, deadline: &Deadline) -> Result<bool> {
        if self.exists() {
            return Ok(false);
        }
        self.data.prepare()?;
        let _lock = self.lock(deadline)?;
        Ok(!self.exists() && self.data.seed(&self.file.path, &self.file.schema, deadline))
    }

    /// Runs `work`. If that finds the index damaged, empties it and runs `work` again.
    pub fn with<T>(&self, work: impl FnMut(&OpenIndex) -> Result<T>) -> Result<T> {
        self.file.with(|database| self.attach(database), work)
    }

    /// How many documents have no vector yet.
    pub fn pending(&self, deadline: &Deadline) -> Result<u64> {
        if !self.exists() {
            return Ok(0);
        }
        self.with(|open| open.read(deadline, |tx| Ok(open.search.pending(tx)?)))
    }

    /// Embeds them, or waits while another process does.
    pub fn drain(&self, deadline: &Deadline, progress: Progress<'_>) -> Result<Drained> {
        if !self.exists() {
            return Ok(Drained::Empty);
        }
        self.with(|open| {
            open.search.follow_model(&Org::local(), deadline, || true)?;
            Ok(open.search.drain(&Org::local(), deadline, progress)?)
        })
    }

    /// Queues again what an embedding server has refused.
    pub fn requeue_refused(&self, deadline: &Deadline) -> Result<()> {
        if !self.exists() {
            return Ok(());
        }
        self.with(|open| Ok(open.search.requeue_refused(&Org::local(), deadline)?))
    }

    /// Waits until nobody else is doing bulk work on this index.
    pub fn lock(&self, deadline: &Deadline) -> Result<WorkLock> {
        WorkLock::acquire(&self.file.path.with_extension("work"), deadline)
    }

    fn attach(&self, database: &Database) -> Result<OpenIndex> {
        self.data.prepare()?;
        self.remove_other_versions();
        Ok(OpenIndex {
            database: database.clone(),
            search: Index::new(database.clone(), self.data.embedder.clone())
                .with_vector_cache(self.data.cache.clone()),
            ledger: Ledger::default(),
        })
    }

    fn remove_other_versions(&self) {
        let own = self.file.path.file_stem().unwrap_or_default().to_string_lossy();
        let prefix = format!("{}-", self.name);
        let entries = fs::read_dir(&self.data.folder).into_iter().flatten().flatten();
        let others: Vec<_> = entries
            .filter(|entry| {
                entry
                    .file_name()
                    .to_str()
                    .is_some_and(|name| name.starts_with(&prefix) && !name.starts_with(&*own))
            })
            .collect();
        let age = |entry: &fs::DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if others.iter().all(|entry| age(entry) > Some(OTHER_VERSION_GRACE)) {
            for entry in others {
                // Windows refuses while the file is open; the next start tries again.
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl OpenIndex {
    /// Runs `work` on one snapshot.
    pub fn read<T>(
        &self,
        deadline: &Deadline,
        work: impl FnOnce(&Tx<'_>) -> Result<T>,
    ) -> Result<T> {
        self.database.read(&Org::local(), deadline, work)
    }

    /// Runs `work` as the only writer.
    pub fn write<T>(
        &self,
        deadline: &Deadline,
        work: impl FnOnce(&Tx<'_>) -> Result<T>,
    ) -> Result<T> {
        self.database.write(&Org::local(), deadline, work)
    }
}
