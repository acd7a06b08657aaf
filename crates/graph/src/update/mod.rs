//! Bringing the graph in step with the files.
//!
//! First each changed file is parsed and its claims are stored. Then each file whose edges could
//! have changed is resolved again. Both commit in batches and record what is left to do, so a kill
//! loses one batch, and the result never depends on the order of past edits.

mod claims;
mod invalidations;
mod links;

use moorline_sql::Deadline;
use moorline_tree::{Ledger, OpenIndex, Progress, Result, Snapshot, batches};

use crate::Graph;

/// The source text of one transaction.
const BATCH_BYTES: u64 = 2 << 20;

/// What a refresh did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Refreshed {
    /// Files that were new or had changed.
    pub changed_files: u64,
    /// Those of them that had to be parsed, because no worktree had seen their content.
    pub parsed_files: u64,
    /// Files that were taken out.
    pub deleted_files: u64,
    /// Files whose references were resolved.
    pub resolved_files: u64,
}

/// One refresh. Whoever runs it holds the index's work lock.
pub(crate) struct Update<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) open: &'a OpenIndex,
    pub(crate) deadline: &'a Deadline,
}

impl Update<'_> {
    /// With `is_full`, every file is read and resolved again, whatever its stamp says.
    pub(crate) fn run(&self, is_full: bool, progress: Progress<'_>) -> Result<Refreshed> {
        let files = self.graph.files().snapshot(self.deadline)?;
        let done = self.catch_up(&files, is_full, progress)?;
        // A reader that finds the index damaged empties it without waiting for the lock.
        let catalog = self.open.read(self.deadline, |tx| Ok(self.graph.catalog(tx)?))?;
        if catalog.entries.len() == files.len() {
            Ok(done)
        } else {
            self.catch_up(&files, false, progress)
        }
    }

    fn catch_up(
        &self,
        files: &Snapshot,
        is_full: bool,
        progress: Progress<'_>,
    ) -> Result<Refreshed> {
        let Self { open, deadline, .. } = self;
        let plan = open.read(deadline, |tx| Ok(open.ledger.plan(tx, files)?))?;
        if plan.has_new_stamps() {
            open.write(deadline, |tx| Ok(Ledger::restamp(tx, &plan)?))?;
        }
        let mut done =
            Refreshed { deleted_files: plan.removed.len() as u64, ..Refreshed::default() };
        for paths in plan.removed.chunks(200) {
            self.remove_files(paths)?;
        }
        // Each file is one step to parse and one to resolve.
        let to_read: Vec<_> = if is_full {
            files.values().cloned().collect()
        } else {
            plan.to_read().cloned().collect()
        };
        for batch in batches(&to_read, BATCH_BYTES) {
            done.parsed_files += self.store_files(batch)?;
            done.changed_files += batch.len() as u64;
            progress(done.changed_files, 2 * to_read.len() as u64);
        }
        let read = done.changed_files;
        done.resolved_files = self.link(&|linked, all| progress(read + linked, read + all))?;
        Ok(done)
    }
}
