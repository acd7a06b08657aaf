//! What an import did.

use std::collections::{BTreeMap, BTreeSet};

use moorline_memory::notes::{ImportOutcome, Note};
use moorline_memory::quote;
use serde::Serialize;

/// The most problems, warnings or names that a report lists. All problems are counted.
const MOST_LISTED: usize = 1000;

/// What came in, what did not, and why.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// What the path was recognised as.
    pub source: &'static str,
    /// Whether nothing was written.
    pub dry_run: bool,
    /// What became of the records of each kind.
    pub counts: BTreeMap<&'static str, Tally>,
    /// The projects that the records belong to.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub projects: BTreeSet<String>,
    /// The namespaces that the entries belong to.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub namespaces: BTreeSet<String>,
    /// How many things were left out by design, by reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub skipped: BTreeMap<&'static str, u64>,
    /// The ids of the notes, tasks and entries that had changed on both sides.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<String>,
    /// How many faults there were. Any makes the import partial.
    pub rejected: u64,
    /// The first of them.
    pub problems: Vec<Problem>,
    /// What was changed on the way in.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub warnings: BTreeSet<String>,
}

/// What became of the records of one kind.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// New to the store.
    pub added: u64,
    /// Ahead of the store's.
    pub updated: u64,
    /// In the store already.
    pub unchanged: u64,
    /// Behind the store's, which stays.
    pub outdated: u64,
}

/// Something that did not come in.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// Its line, file or row.
    pub at: String,
    /// What is wrong with it.
    pub reason: String,
}

impl Report {
    pub(super) fn count(&mut self, kind: &'static str, outcome: ImportOutcome) {
        let tally = self.counts.entry(kind).or_default();
        *match outcome {
            ImportOutcome::Added => &mut tally.added,
            ImportOutcome::Updated | ImportOutcome::Conflict => &mut tally.updated,
            ImportOutcome::Unchanged => &mut tally.unchanged,
            ImportOutcome::Outdated => &mut tally.outdated,
        } += 1;
    }

    pub(crate) fn reject(&mut self, at: impl std::fmt::Display, reason: impl Into<String>) {
        self.rejected += 1;
        if self.problems.len() < MOST_LISTED {
            self.problems.push(Problem { at: at.to_string(), reason: reason.into() });
        }
    }

    pub(crate) fn skip(&mut self, reason: &'static str) {
        *self.skipped.entry(reason).or_default() += 1;
    }

    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        if self.warnings.len() < MOST_LISTED {
            self.warnings.insert(warning.into());
        }
    }

    pub(super) fn name_conflict(&mut self, note: &Note) {
        self.conflicts.push(note.id.clone());
        self.warn(format!(
            "Note {} ({}) was changed on both sides. `note_history` has both changes; check the \
             one that stands.",
            note.id,
            quote(&note.text.title)
        ));
    }

    /// Names a task or entry that stays, although the source has a change to it.
    pub(super) fn name_kept(&mut self, kind: &str, id: &str) {
        if self.conflicts.len() < MOST_LISTED {
            self.conflicts.push(id.to_owned());
        }
        self.warn(format!(
            "{kind} {} has a change here that the source has not seen, so it stays. --force replaces it.",
            quote(id)
        ));
    }

    pub(super) fn name_namespace(&mut self, namespace: &str) {
        if self.namespaces.len() < MOST_LISTED {
            self.namespaces.insert(namespace.to_owned());
        }
    }
}
