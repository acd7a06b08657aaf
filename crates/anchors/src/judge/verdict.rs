//! How an anchor stands.

use moorline_store::notes::{Anchor, Hash};
use serde::{Deserialize, Serialize};

use crate::{Assessment, Commit, Severity};

/// How an anchor stands, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// The same tokens as when it was written, or at any confirmation.
    Fresh,
    /// The same body under another name or path.
    Moved,
    /// It cannot be told.
    Unchecked,
    /// Edited.
    Changed,
    /// Gone.
    Missing,
}

impl State {
    /// Whether the note may no longer be true.
    pub fn is_stale(self) -> bool {
        self >= Self::Changed
    }

    /// Its word in answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Fresh => "fresh",
            Self::Moved => "moved",
            Self::Unchecked => "unchecked",
            Self::Changed => "changed",
            Self::Missing => "missing",
        }
    }
}

/// Where anchored code is today.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// Its file or folder.
    pub path: String,
    /// The symbol's key; empty for anything else.
    pub key: String,
    /// Its first and last line; `None` for a whole file or folder.
    pub lines: Option<(u32, u32)>,
}

/// How an anchor stands, and why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// The anchor as a person writes it. Lines that are intact have today's numbers.
    #[serde(rename = "ref")]
    pub reference: String,
    /// How it stands.
    pub state: State,
    /// What its change means for the note, where it was judged with one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// Its name today, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
    /// From the code that was last accepted to today's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// The commit that made the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed_by: Option<Commit>,
    /// Why it is unchecked, or has no diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The functions that it calls which have changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub callees_changed: Vec<String>,
    /// Where it is, unless that is unknown.
    #[serde(skip)]
    pub place: Option<Place>,
    /// The fingerprint of today's code, if it has changed.
    #[serde(skip)]
    pub changed_to: Option<Hash>,
    /// The evidence for its severity.
    #[serde(skip)]
    pub assessment: Option<Assessment>,
    /// The text of today's code, if it has changed and may be shown.
    #[serde(skip)]
    pub(crate) today: Option<String>,
}

impl Verdict {
    pub(super) fn new(reference: String, state: State) -> Self {
        let (moved_to, diff, reason, callees_changed, place) = Default::default();
        let (severity, changed_by, changed_to, assessment, today) = Default::default();
        Self {
            reference,
            state,
            severity,
            moved_to,
            diff,
            changed_by,
            reason,
            callees_changed,
            place,
            changed_to,
            assessment,
            today,
        }
    }

    /// The verdict on an anchor that cannot be judged.
    pub fn unchecked(anchor: &Anchor, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..Self::new(anchor.reference(), State::Unchecked) }
    }
}
