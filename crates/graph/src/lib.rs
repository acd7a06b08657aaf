//! A working tree's code graph: its index, its freshness, and the questions that it answers.
//!
//! There are two ways in. [`Graph::read_current`] first brings the index up to date.
//! [`Graph::read`] changes nothing, and its [`Reader`] judges each claim against the files as they
//! are at that moment. Neither needs the embedding model, and opening a graph reads nothing.

mod explore;
mod id;
mod model;
mod query;
mod read;
mod records;
mod search;
mod secrets;
mod selection;
mod store;
mod update;

use std::sync::Arc;

use moorline_index::Drained;
pub use moorline_resolve::{Evidence, Reason, Relation};
use moorline_sql::{Deadline, Tx};
pub use moorline_syntax::{ClaimScope, Fingerprint, Language, SymbolKind};
pub use moorline_tree::{Error, Result};
use moorline_tree::{Files, IndexFile, Progress, Selection, Snapshot, Tree};
use parking_lot::Mutex;
pub use secrets::holds_secrets;

pub use crate::explore::{Exploration, Showing};
pub use crate::id::ClaimId;
pub use crate::model::{Claim, Edge, UnresolvedCall};
pub use crate::query::*;
pub use crate::read::{Judged, JudgedEdge, Reader, Staleness, Status, Understood};
pub use crate::search::{Found, Question, Retrieved};
pub use crate::selection::{is_program, is_style_sheet, may_be_source, naming_words};
pub use crate::store::changes::PreviousVersion;
use crate::store::{Catalog, CatalogCache};
pub use crate::update::Refreshed;
use crate::update::Update;

/// Larger source files are skipped.
pub const SOURCE_BYTES: u64 = 2 << 20;

/// Raise it when the same records would be stored, resolved or searched differently.
const REVISION: u32 = 4;

/// The code graph of one working tree. Clones share everything.
#[derive(Clone)]
pub struct Graph(Arc<Shared>);

struct Shared {
    tree: Tree,
    files: Files,
    /// The last snapshot of `files`, and the source among them.
    sources: Mutex<(Snapshot, Snapshot)>,
    file: IndexFile,
    catalog: CatalogCache,
    recent: records::RecentParses,
}

impl Graph {
    /// Reads and writes nothing yet.
    pub fn new(tree: Tree) -> Self {
        Self(Arc::new(Shared {
            files: tree.files(Selection { wants: selection::is_wanted, max_bytes: SOURCE_BYTES }),
            sources: Mutex::default(),
            file: tree.index_file("code", store::SCHEMA, &revision()),
            catalog: CatalogCache::default(),
            recent: records::RecentParses::default(),
            tree,
        }))
    }

    /// The tree that it describes.
    pub fn tree(&self) -> &Tree {
        &self.0.tree
    }

    /// The tree's files that could use its code, whether or not they are indexed.
    pub fn files(&self) -> &Files {
        &self.0.files
    }

    /// Those of them for which [`may_be_source`] holds.
    pub fn source_files(&self, deadline: &Deadline) -> Result<Snapshot> {
        let (all, mut kept) = (self.files().snapshot(deadline)?, self.0.sources.lock());
        if !Arc::ptr_eq(&kept.0, &all) {
            let sources = all.iter().filter(|(path, _)| may_be_source(path));
            kept.1 = Arc::new(sources.map(|(path, file)| (path.clone(), file.clone())).collect());
            kept.0 = all;
        }
        Ok(Arc::clone(&kept.1))
    }

    /// Whether the index has a file yet. Reading makes an empty one.
    pub fn exists(&self) -> bool {
        self.0.file.exists()
    }

    /// Runs `work` on the index as it is, refreshing nothing.
    ///
    /// `work` runs again, on an empty index, if it finds this one damaged.
    pub fn read<T>(
        &self,
        deadline: &Deadline,
        mut work: impl FnMut(&Reader<'_>) -> Result<T>,
    ) -> Result<T> {
        self.0.file.with(|open| open.read(deadline, |tx| work(&Reader::new(self, open, tx, None))))
    }

    /// Brings the index up to date, and runs `work` on it. After a timeout the next call goes on
    /// from there.
    pub fn read_current<T>(
        &self,
        deadline: &Deadline,
        progress: Progress<'_>,
        mut work: impl FnMut(&Reader<'_>) -> Result<T>,
    ) -> Result<T> {
        let is_seeded = self.0.file.seed(deadline)?;
        self.0.file.with(|open| {
            let files = self.files().snapshot(deadline)?;
            let at_once = open.read(deadline, |tx| {
                let plan = open.ledger.plan(tx, &files)?;
                let is_current = !is_seeded
                    && plan.is_empty()
                    && !plan.has_new_stamps()
                    && self.catalog(tx)?.is_complete();
                is_current
                    .then(|| work(&Reader::new(self, open, tx, Some(Refreshed::default()))))
                    .transpose()
            })?;
            if let Some(answer) = at_once {
                return Ok(answer);
            }
            // Held through `work`, so that nobody else's half-done refresh is taken for this one.
            let _lock = self.0.file.lock(deadline)?;
            let refreshed = Update { graph: self, open, deadline }.run(false, progress)?;
            if is_seeded {
                // They would be another worktree's history, and how this one differs from it.
                open.write(deadline, |tx| Ok(store::changes::clear(tx)?))?;
            }
            open.read(deadline, |tx| work(&Reader::new(self, open, tx, Some(refreshed))))
        })
    }

    /// Brings the index up to date. [`Graph::drain`] adds the vectors.
    pub fn refresh(&self, deadline: &Deadline, progress: Progress<'_>) -> Result<Refreshed> {
        self.read_current(deadline, progress, |reader| Ok(reader.refreshed().unwrap_or_default()))
    }

    /// Reads and resolves every file again. The old edges answer until the new ones replace them.
    pub fn rebuild(&self, deadline: &Deadline, progress: Progress<'_>) -> Result<Refreshed> {
        self.0.file.with(|open| {
            let _lock = self.0.file.lock(deadline)?;
            Update { graph: self, open, deadline }.run(true, progress)
        })
    }

    /// How many files have no vector yet.
    pub fn pending(&self, deadline: &Deadline) -> Result<u64> {
        self.0.file.pending(deadline)
    }

    /// Embeds them, or waits while another process does.
    pub fn drain(&self, deadline: &Deadline, progress: Progress<'_>) -> Result<Drained> {
        self.0.file.drain(deadline, progress)
    }

    /// Queues again what an embedding server has refused.
    pub fn requeue_refused(&self, deadline: &Deadline) -> Result<()> {
        self.0.file.requeue_refused(deadline)
    }

    fn catalog(&self, tx: &Tx<'_>) -> moorline_sql::Result<Arc<Catalog>> {
        self.0.catalog.get(tx)
    }
}

/// Names the code that makes records and edges.
fn revision() -> String {
    let (syntax, resolve) = (moorline_syntax::VERSION, moorline_resolve::VERSION);
    format!("{} {syntax} {resolve} {REVISION}", env!("CARGO_PKG_VERSION"))
}
