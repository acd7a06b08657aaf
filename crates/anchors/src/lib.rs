//! Moors notes to code, and judges them against a working tree.
//!
//! An anchor carries its own fingerprints and text, and a verdict reads the files themselves. The
//! code graph may spare some reading, but no verdict depends on it and nothing here refreshes it,
//! except that [`Survey::impact`] is handed a current one.

mod impact;
mod judge;
mod moor;
mod survey;

use std::sync::{Arc, OnceLock};

use moorline_db::Deadline;
use moorline_graph::Graph;
pub use moorline_store::notes::{Anchor, AnchorKind};
use moorline_tree::{Files, Selection};

pub use crate::impact::{Change, ChangeKind, Impact, Mention, Reached, Shortfall, Use};
pub use crate::judge::{Place, State, Verdict};
pub use crate::moor::as_given;
pub use crate::survey::{Revision, Survey};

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

impl From<moorline_db::Error> for Error {
    fn from(error: moorline_db::Error) -> Self {
        Self::Tree(error.into())
    }
}

/// What a process keeps about one working tree in order to judge anchors quickly.
pub struct Moorings {
    graph: Graph,
    /// Takes credentials out of source text, before it is stored or shown.
    mask: fn(&mut String),
    all_files: OnceLock<Files>,
    documents: survey::Documents,
    vocabularies: survey::Vocabularies,
}

impl Moorings {
    /// Reads nothing yet.
    pub fn new(graph: Graph, mask: fn(&mut String)) -> Arc<Self> {
        let (all_files, documents, vocabularies) = Default::default();
        Arc::new(Self { graph, mask, all_files, documents, vocabularies })
    }

    /// A look at the tree for one answer.
    pub fn survey(self: &Arc<Self>, deadline: &Deadline) -> Survey {
        Survey::new(Arc::clone(self), deadline.clone())
    }

    fn all_files(&self) -> &Files {
        let everything = Selection { wants: |_| true, max_bytes: FILE_BYTES };
        self.all_files.get_or_init(|| self.graph.tree().files(everything))
    }
}
