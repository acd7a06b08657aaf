//! What git's history says of a piece of code, and the search of its commits.
//!
//! Messages are quoted, never summarised, and tied to code by rule. [`History::trace`] and
//! [`History::caution`] ask git and need no index. All that is kept can be made again.

mod caution;
mod code;
mod git;
mod message;
mod noise;
mod rank;
mod search;
mod trace;

use moorline_tree::{IndexFile, Tree};

pub use crate::caution::{Caution, Touch};
pub use crate::code::{Extent, StillThere};
pub use crate::git::Commit;
pub use crate::message::Message;
pub use crate::rank::Question;
pub use crate::search::{Entry, Findings, Found, Search, is_commit_id};
pub use crate::trace::{Change, Cut, Deed, LeftOut, Trace, Undone};

/// The result of reading history.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why history cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Git is missing, or cannot read the repository.
    #[error("git failed: {0}")]
    Git(String),
    /// The index failed, or time ran out.
    #[error(transparent)]
    Tree(#[from] moorline_tree::Error),
}

impl From<moorline_sql::Error> for Error {
    fn from(error: moorline_sql::Error) -> Self {
        Self::Tree(error.into())
    }
}

/// The history of what one working tree has checked out.
pub struct History {
    tree: Tree,
    masks_credentials: bool,
    index: IndexFile,
}

impl History {
    /// Reads nothing yet.
    pub fn new(tree: Tree, masks_credentials: bool) -> Self {
        let index = tree.index_file("history", search::SCHEMA, &revision(masks_credentials));
        Self { tree, masks_credentials, index }
    }
}

/// Names the rules that derived data was made by. Raise the first number when they change.
fn revision(masks_credentials: bool) -> String {
    format!("2 {} {} {masks_credentials}", env!("CARGO_PKG_VERSION"), moorline_syntax::VERSION)
}
