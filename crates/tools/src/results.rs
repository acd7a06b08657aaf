//! The results that the command line reads, and the parts that several domains have in common.

use moorline_tree::FileProblem;
use serde::{Deserialize, Serialize};

pub use crate::anchors::check::Checked;
pub use crate::anchors::impact::{ChangeView, MentionView, ReachedView, Report};
pub use crate::anchors::review::{Confirmed, Outcome, Settled, Stale};
pub use crate::dispatcher::index::{Row, ToolList};
pub use crate::documents::Indexed;
pub use crate::graph::browse::{Neighbour, Neighbours, Source};
pub use crate::graph::callers::{Basis, Caller, Lists};
pub use crate::graph::explore::Explored;
pub use crate::graph::status::Counts;
pub use crate::graph::subject::{Answer, Unclear};
pub use crate::graph::view::{GapView, Hint, ListedClaim};
pub use crate::history::reason::{CommitReason, NoteReason, Reason, SessionReason};
pub use crate::history::why::Reasons;
pub use crate::notes::Changed;
pub use crate::notes::hydrate::Hydrated;
pub use crate::notes::recent::RecentNotes;
pub use crate::notes::remember::{Stored, Storing};
pub use crate::notes::search::Results;
pub use crate::notes::view::Item;
pub use moorline_graph::{ClaimScope, Evidence};

/// The most files that a result names; its counts cover all.
const MOST_NAMED: usize = 50;

/// The `status` of every result that has one.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Success {
    /// The call did what was asked.
    Ok,
}

/// The result of a tool that erases many things.
#[derive(Serialize)]
pub(crate) struct Erased {
    deleted: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl From<(u64, Option<String>)> for Erased {
    fn from((deleted, warning): (u64, Option<String>)) -> Self {
        Self { deleted, warnings: Vec::from_iter(warning) }
    }
}

/// The files that were skipped, or read in spite of a fault.
#[derive(Serialize, Deserialize)]
pub struct Problems {
    pub skipped: Vec<Skipped>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

impl Problems {
    pub(crate) fn new(skipped: Vec<FileProblem>, warnings: Vec<FileProblem>) -> Self {
        let named = |FileProblem { path, reason }| Skipped { path, reason };
        let worded = |FileProblem { path, reason }| format!("{path}: {reason}");
        Self {
            truncated: skipped.len().max(warnings.len()) > MOST_NAMED,
            skipped: skipped.into_iter().take(MOST_NAMED).map(named).collect(),
            warnings: warnings.into_iter().take(MOST_NAMED).map(worded).collect(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

/// Three decimals tell hits apart, and more would only cost tokens.
pub(crate) fn rounded(score: f32) -> f64 {
    (f64::from(score) * 1000.0).round() / 1000.0
}
