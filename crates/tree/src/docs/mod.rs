//! A tree's Markdown, searchable by section and kept current.

mod background;
mod blocks;
mod client_memory;
mod reader;
mod sources;
mod update;

use std::path::PathBuf;
use std::sync::Arc;

use moorline_index::Drained;
use moorline_sql::{Deadline, Schema};

use self::background::Background;
pub use self::blocks::{Block, is_block_id};
pub use self::client_memory::{ClientFolders, ClientMemory, is_client_memory};
pub use self::reader::DocsReader;
use self::sources::Sources;
use self::update::Updater;
use crate::tree::Site;
use crate::{FileProblem, IndexFile, Ledger, Progress, Result};

/// Larger Markdown files are skipped.
pub const MARKDOWN_BYTES: u64 = 5 << 20;

const COLLECTION: &str = "markdown";

/// Raise it when the same file would give other blocks.
const REVISION: &str = "2";

const SCHEMA: Schema = Schema {
    kind: "document index",
    application_id: i32::from_be_bytes(*b"MLdo"),
    migrations: &[&[moorline_index::SCHEMA, Ledger::SCHEMA, blocks::SCHEMA]],
};

/// The Markdown index of one tree: all of a git work tree, and any paths that were named.
pub struct Docs {
    updater: Arc<Updater>,
    background: Background,
}

/// How much [`Docs::index_paths`] does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    /// Reads what changed.
    #[default]
    Incremental,
    /// Reads every file again, and forgets the named paths that are not named again.
    Full,
}

/// The state of the index after a refresh, within the paths asked about.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Report {
    /// Files in the index, whether or not this call read them.
    pub indexed_files: u64,
    /// Files that this call added or indexed anew.
    pub changed_files: u64,
    /// Files that cannot be indexed; `skipped` names them.
    pub skipped_files: u64,
    /// Files that this call took out.
    pub deleted_files: u64,
    /// Sections in the index.
    pub block_count: u64,
    /// What was skipped, and why.
    pub skipped: Vec<FileProblem>,
    /// What was indexed in spite of a fault.
    pub warnings: Vec<FileProblem>,
    /// Everything that is kept indexed, from the tree's root, which itself is `.`.
    pub roots: Vec<String>,
}

impl Docs {
    pub(crate) fn new(site: Arc<Site>) -> Self {
        let file = IndexFile::new(Arc::clone(&site.data), "docs", SCHEMA, REVISION);
        Self {
            updater: Arc::new(Updater { file, sources: Sources::new(site) }),
            background: Background::default(),
        }
    }

    /// Brings the keyword index up to date, however long that takes. [`Docs::drain`] adds vectors.
    pub fn refresh(&self, deadline: &Deadline, progress: Progress<'_>) -> Result<Report> {
        self.refresh_within(&[String::new()], Mode::Incremental, deadline, progress)
    }

    /// Indexes files or folders of the tree, even ignored ones, and keeps them indexed.
    ///
    /// A relative path starts at the root. No path at all means the root.
    pub fn index_paths(
        &self,
        paths: &[PathBuf],
        mode: Mode,
        deadline: &Deadline,
        progress: Progress<'_>,
    ) -> Result<Report> {
        let starts = self.updater.sources.remember(paths, mode, deadline)?;
        self.refresh_within(&starts, mode, deadline, progress)
    }

    /// Catches up with the tree and runs `work` on the result.
    ///
    /// A few changes are indexed first. Many are left to a background thread, which is waited for
    /// only briefly: see [`DocsReader::degraded`]. Outdated text is taken out in either case.
    /// `work` runs again if it finds the index damaged.
    pub fn read<T>(
        &self,
        deadline: &Deadline,
        mut work: impl FnMut(&DocsReader<'_>) -> Result<T>,
    ) -> Result<T> {
        self.updater.file.with(|open| {
            let (files, backlog) = self.updater.catch_up(open, deadline)?;
            let failure = if backlog { self.background.run(&self.updater, deadline) } else { None };
            // The wait gave time for more edits.
            let files = if backlog { self.updater.catch_up(open, deadline)?.0 } else { files };
            open.read(deadline, |tx| {
                let plan = open.ledger.plan(tx, &files)?;
                work(&DocsReader {
                    open,
                    tx,
                    files: &files,
                    waiting: plan.to_read().count(),
                    failure,
                })
            })
        })
    }

    /// The part of it that the clients keep outside the tree.
    pub fn client_memory(&self) -> &ClientMemory {
        &self.updater.sources.client_memory
    }

    /// How many blocks have no vector yet.
    pub fn pending(&self, deadline: &Deadline) -> Result<u64> {
        self.updater.file.pending(deadline)
    }

    /// Embeds them, or waits while another process does.
    pub fn drain(&self, deadline: &Deadline, progress: Progress<'_>) -> Result<Drained> {
        self.updater.file.drain(deadline, progress)
    }

    /// Queues again what an embedding server has refused.
    pub fn requeue_refused(&self, deadline: &Deadline) -> Result<()> {
        self.updater.file.requeue_refused(deadline)
    }

    fn refresh_within(
        &self,
        starts: &[String],
        mode: Mode,
        deadline: &Deadline,
        progress: Progress<'_>,
    ) -> Result<Report> {
        let is_within = |path: &str| starts.iter().any(|start| crate::is_within(path, start));
        self.updater.file.with(|open| {
            let done = self.updater.complete(
                open,
                |path| mode == Mode::Full && is_within(path),
                deadline,
                progress,
            )?;
            open.read(deadline, |tx| {
                let tally = Ledger::tally(tx, is_within)?;
                Ok(Report {
                    indexed_files: tally.indexed,
                    changed_files: done.indexed.iter().filter(|path| is_within(path)).count()
                        as u64,
                    skipped_files: tally.skipped.len() as u64,
                    deleted_files: done.removed.iter().filter(|path| is_within(path)).count()
                        as u64,
                    block_count: blocks::count(tx, is_within)?,
                    skipped: tally.skipped,
                    warnings: tally.warnings,
                    roots: self.updater.sources.roots(),
                })
            })
        })
    }
}
