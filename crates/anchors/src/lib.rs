//! Moors notes to code, and judges them against a working tree.
//!
//! An anchor carries its own fingerprints and text, and a verdict reads the files themselves. The
//! code graph may spare some reading, but no verdict depends on it and nothing here refreshes it,
//! except that [`TreeView::impact`] is handed a current one.

mod impact;
mod judge;
mod mentions;
mod moor;
mod private;
mod severity;
mod subject;
mod tree_view;

use std::sync::{Arc, OnceLock};

use moorline_graph::Graph;
use moorline_sql::Deadline;
pub use moorline_statement::{Assessment, Conflict, Severity};
pub use moorline_store::notes::{Anchor, AnchorKind};
use moorline_tree::{Files, Selection};
use parking_lot::Mutex;

pub use crate::impact::{Change, ChangeKind, FormerUsers, Gap, Impact, Mention, Reached, Use};
pub use crate::judge::{Place, State, Verdict};
pub use crate::mentions::{
    Mooring, Obstacle, Unmoored, block, is_aside, is_manifest, is_searched, is_tooling, task_files,
};
pub use crate::moor::as_given;
pub use crate::severity::Commit;
pub use crate::subject::Subject;
pub use crate::tree_view::{Excerpt, Lexicon, Moment, Past, Revision, TreeView};

/// Larger files can be moored to only by being mentioned.
const FILE_BYTES: u64 = 16 << 20;

/// The result of mooring or judging.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something cannot be moored, confirmed or compared.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An anchor or a path names nothing that can be used.
    #[error("{problem}")]
    BadAnchor {
        /// What is wrong with it, as the rest of a sentence.
        problem: String,
        /// What may have been meant, each written as an anchor.
        candidates: Vec<String>,
    },
    /// Git cannot give the revision.
    #[error("{0}")]
    BadRevision(String),
    /// Git is missing, or refuses the repository.
    #[error("git failed: {0}")]
    Git(String),
    /// The tree cannot be read, or time ran out.
    #[error(transparent)]
    Tree(#[from] moorline_tree::Error),
}

impl From<moorline_sql::Error> for Error {
    fn from(error: moorline_sql::Error) -> Self {
        Self::Tree(error.into())
    }
}

/// What a process keeps about one working tree in order to judge anchors quickly.
pub struct AnchorCache {
    graph: Graph,
    /// Whether credentials are taken out of source text, before it is stored or shown.
    masks_credentials: bool,
    all_files: OnceLock<Files>,
    documents: tree_view::Documents,
    earlier_files: judge::EarlierFiles,
    vocabularies: tree_view::Vocabularies,
    inventory: Mutex<Option<Arc<mentions::Inventory>>>,
    commits: severity::Commits,
}

impl AnchorCache {
    /// Reads nothing yet.
    pub fn new(graph: Graph, masks_credentials: bool) -> Arc<Self> {
        let (all_files, documents, earlier_files, vocabularies, commits) = Default::default();
        Arc::new(Self {
            graph,
            masks_credentials,
            all_files,
            documents,
            earlier_files,
            vocabularies,
            inventory: Mutex::default(),
            commits,
        })
    }

    /// A look at the tree for one answer.
    pub fn tree_view(self: &Arc<Self>, deadline: &Deadline) -> TreeView {
        TreeView::new(Arc::clone(self), deadline.clone())
    }

    fn all_files(&self) -> &Files {
        let everything = Selection { wants: |_| true, max_bytes: FILE_BYTES };
        self.all_files.get_or_init(|| self.graph.tree().files(everything))
    }
}
