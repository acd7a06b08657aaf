//! What a check reports.

use moorline_anchors::{Commit, Conflict, Severity, State};
use moorline_tree::is_within;
use serde::{Deserialize, Serialize};

use crate::Source;

/// The result of a check.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// How many statements and notes were judged.
    pub checked: u64,
    /// Those in agents' instruction files first, and then by their place.
    pub findings: Vec<Finding>,
    /// How many pages were read.
    pub pages: u64,
    /// How many more describe the past or a plan.
    pub left_alone: u64,
    /// How many findings a comment or the baseline accepts.
    pub accepted: u64,
    /// What could not be judged.
    pub unchecked: Vec<Unchecked>,
}

/// Something that could not be judged.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unchecked {
    /// A page, or `.` for the whole repository.
    pub path: String,
    /// Why.
    pub reason: String,
}

/// A statement that no longer holds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// What sort of text it stands in.
    pub source: Source,
    /// The page from the project's root, a memory's absolute path, or a note's file or id.
    pub path: String,
    /// Counted from 1.
    pub line: u32,
    /// What it names, as it spells it.
    #[serde(rename = "ref")]
    pub reference: String,
    /// What became of that.
    pub state: State,
    /// What that means for the statement.
    pub severity: Severity,
    /// Where it is now.
    pub moved_to: Option<String>,
    /// The commit that broke it. `None` while that is not committed.
    pub changed_by: Option<Commit>,
    /// Whether it is gone, moved or contradicted, and not only suspect.
    pub certain: bool,
    /// The sentence, row or command.
    pub statement: String,
    /// What the code says now, in a sentence.
    pub message: String,
    /// What it can certainly be replaced with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<Replacement>,
    /// Where the code says otherwise.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflict>,
    /// The file that it was about.
    #[serde(skip)]
    pub(crate) file: String,
}

/// A change within a finding's line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replacement {
    /// The bytes of UTF-8 before it on the line.
    pub offset: u32,
    /// What stands there.
    pub old: String,
    /// What should.
    pub new: String,
}

impl Finding {
    /// Whether it is about code at or below a path, or stands in a page there.
    pub fn concerns(&self, path: &str) -> bool {
        let moved_to = self.moved_to.as_deref().and_then(|it| it.split("::").next());
        [self.file.as_str(), &self.path].into_iter().chain(moved_to).any(|it| is_within(it, path))
    }

    /// One word for a list.
    pub fn label(&self) -> &'static str {
        match self.state {
            _ if !self.certain => "suspect",
            _ if self.moved_to.is_some() && self.conflicts.is_empty() => "moved",
            State::Missing => "gone",
            _ => "contradicted",
        }
    }
}
