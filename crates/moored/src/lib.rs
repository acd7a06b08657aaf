//! Notes moored to code, which know when they may be wrong.
//!
//! `moorline-memory` keeps notes and knows no code; `moorline-anchors` judges one anchor and knows
//! no store. Every rule that needs both is here, and rests on three functions: [`moor`] gives a
//! text its anchors, [`judge`] gives a note its verdicts, and [`raises_alarm`] says which verdicts
//! are worth an agent's attention.

pub mod advice;
pub mod briefing;
pub mod catch_up;
pub mod error;
pub mod review;

mod agenda;
mod code_view;
mod confirmation;
mod freshness;
mod mooring;
mod nearby;
mod neighbours;
mod touched;
mod unmoored;
mod verdict;

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

pub use agenda::{Agenda, OpenTask, UnreadHandoff};
pub use code_view::TreeAndPast;
pub use freshness::{Conflict, Freshness, Judged};
pub use mooring::{Mooring, check_anchors, moor};
use moorline_anchors::TreeView;
pub use moorline_anchors::{Commit, Obstacle, Severity, State, Verdict};
use moorline_memory::notes::Note;
use moorline_memory::{Error, Memory, Result};
use moorline_tree::Checkout;
pub use neighbours::OpenTree;
pub use touched::claims_of;
pub use unmoored::Unmoored;
pub use verdict::{is_unreadable, judge, raises_alarm};

/// A caller's notes beside its working tree, for the length of one answer.
pub struct MooredNotes {
    memory: Memory,
    tree: Option<Arc<TreeView>>,
    /// Whether the calls in hints must give `root` to reach this worktree.
    hints_name_root: bool,
    neighbours: Option<Arc<neighbours::Neighbours>>,
    projects: OnceLock<Vec<String>>,
    branch: OnceLock<Option<String>>,
    /// How often git has been asked who made a change.
    commits_sought: Arc<AtomicUsize>,
}

impl MooredNotes {
    /// Reads no file until an anchored note is judged.
    pub fn new(memory: Memory, tree: Option<Arc<TreeView>>) -> Self {
        let (projects, branch, commits_sought) = Default::default();
        Self {
            memory,
            tree,
            hints_name_root: false,
            neighbours: None,
            projects,
            branch,
            commits_sought,
        }
    }

    /// For a reader whose server may have been started in another worktree.
    pub fn naming_root(self, hints_name_root: bool) -> Self {
        Self { hints_name_root, ..self }
    }

    /// Where the notes are kept.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    fn require_tree(&self) -> Result<&TreeView> {
        self.tree.as_deref().ok_or_else(no_working_tree)
    }

    /// Asked late, since a first write makes the project.
    fn projects(&self) -> &[String] {
        self.projects.get_or_init(|| {
            self.memory.projects().unwrap_or_default().into_iter().map(|it| it.id).collect()
        })
    }

    fn branch(&self) -> Option<&String> {
        self.branch.get_or_init(|| self.tree.as_ref()?.checkout().branch()).as_ref()
    }

    /// The tree that a note's anchors are about, or why there is none here.
    fn tree_of(&self, note: &Note) -> Result<&TreeView, &'static str> {
        let tree = self.tree.as_deref().ok_or("there is no working tree here")?;
        let is_ours = if note.here.file.is_some() {
            true
        } else if note.project.is_empty() {
            // A note that was global from the start knows only the folder that it was written in.
            let here = tree.checkout();
            note.origin
                .worktree
                .as_ref()
                .map(Checkout::discover)
                .is_some_and(|it| it.is_same_clone(here))
        } else {
            self.projects().contains(&note.project)
        };
        let tree = is_ours.then_some(tree).or_else(|| self.neighbours_tree(note));
        tree.ok_or("it is about another project's code")
    }

    /// The tree of a note that is a neighbour's.
    fn other_tree_of(&self, note: &Note) -> Option<&TreeView> {
        let own = self.tree.as_deref()?;
        self.tree_of(note).ok().filter(|tree| !std::ptr::eq(*tree, own))
    }

    /// Whether a note is about some other code than the working tree's.
    fn is_foreign(&self, note: &Note) -> bool {
        self.tree.is_some() && self.tree_of(note).is_err()
    }
}

/// The refusal of work that needs a working tree.
pub fn no_working_tree() -> Error {
    Error::invalid("there is no working tree here: the home folder and / are no project")
        .with_hint("Give `root`, or start Moorline in a project or with --project DIR.")
}
