//! Whether two repositories are one. Notes, logins, imports and a team's server all ask here.

mod origin;

use origin::may_be_alias;
pub use origin::{is_same_origin, normalise_origin, without_git_ending};
use serde::{Deserialize, Serialize};

/// What tells a repository from others, on any machine.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    /// The spellings of its remote.
    pub origins: Vec<String>,
    /// The commits that its branches begin with.
    pub first_commits: Vec<String>,
}

/// What two repositories are to each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kinship {
    /// One remote, and no sign of two histories.
    Same,
    /// One history, and at least one of them has no remote.
    Copy,
    /// One history and two remotes: forks, or clones of one starter.
    Fork,
    /// Two histories. Nothing makes them the same.
    Unrelated,
    /// No remote in common, and a history is unknown.
    Unknown,
}

impl Identity {
    /// The most first commits that are kept of a repository: the oldest.
    pub const MOST_COMMITS: usize = 16;

    /// What `other` is to this repository.
    pub fn kinship(&self, other: &Self) -> Kinship {
        let shares_history = self.first_commits.iter().any(|it| other.first_commits.contains(it));
        if !shares_history && !self.first_commits.is_empty() && !other.first_commits.is_empty() {
            Kinship::Unrelated
        } else if self.any_origins(other, is_same_origin)
            || (shares_history && self.any_origins(other, may_be_alias))
        {
            Kinship::Same
        } else if !shares_history {
            Kinship::Unknown
        } else if self.origins.is_empty() || other.origins.is_empty() {
            Kinship::Copy
        } else {
            Kinship::Fork
        }
    }

    /// Whether they have one remote, whatever their histories.
    pub fn shares_origin(&self, other: &Self) -> bool {
        self.any_origins(other, is_same_origin)
    }

    /// Whether nothing is known of it.
    pub fn is_empty(&self) -> bool {
        self.origins.is_empty() && self.first_commits.is_empty()
    }

    fn any_origins(&self, other: &Self, agree: fn(&str, &str) -> bool) -> bool {
        self.origins.iter().any(|ours| other.origins.iter().any(|theirs| agree(ours, theirs)))
    }
}

impl Kinship {
    /// Whether they are known to begin with one commit, or to have one remote.
    pub fn is_related(self) -> bool {
        matches!(self, Self::Same | Self::Copy | Self::Fork)
    }
}
