//! Finds what is no longer true in a repository's documentation and instruction files.
//!
//! Git says when each sentence was written, so it can be moored to the code of that day and judged
//! like a note. That is dear, so it is done only for what does not plainly hold today, on only the
//! old files that matter, and once. The price is that a name which was wrong from the start is not
//! found: it cannot be told from an example.

pub mod baseline;
pub mod fix;

mod advice;
mod cache;
mod check;
mod edit;
mod fate;
mod finding;
mod freshness;
mod history;
mod listing;
mod notes;
mod page;
mod path_index;
mod report;
mod today;

use std::sync::Arc;
use std::time::Duration;

use moorline_anchors::TreeView;
use moorline_store::Deadline;
use moorline_tree::Tree;

pub use crate::advice::removes_files;
pub use crate::cache::PageCache;
pub use crate::finding::{Finding, Replacement, Report, Unchecked};
pub use crate::page::Source;

/// A working tree's pages, for the length of one answer.
pub struct Pages {
    cache: Arc<PageCache>,
    tree: Tree,
    view: Arc<TreeView>,
    deadline: Deadline,
}

/// What to check.
#[derive(Debug, Clone, Copy, Default)]
pub struct Query<'a> {
    /// Files or folders, from the project's root or among the clients' memories. None means all.
    pub paths: &'a [String],
    /// Whether to report what is only suspect.
    pub all: bool,
    /// A git revision: only what the work since then broke.
    pub base: Option<&'a str>,
    /// Whether to report what the baseline accepts.
    pub without_baseline: bool,
}

impl Pages {
    /// Reads nothing yet.
    pub fn new(cache: Arc<PageCache>, tree: Tree, view: Arc<TreeView>, deadline: Deadline) -> Self {
        Self { cache, tree, view, deadline }
    }

    /// The same pages for a reader who did not ask, and must not be kept waiting.
    fn within(&self, limit: Duration) -> Self {
        let (view, deadline) =
            (Arc::new(self.view.with_timeout(limit)), self.deadline.within(limit));
        Self::new(Arc::clone(&self.cache), self.tree.clone(), view, deadline)
    }
}
