//! What `moorline-memory` needs to be told about the code, for shared notes and earlier forms.

use std::sync::{Arc, Mutex, PoisonError};

use moorline_anchors::{Anchor, Past, TreeView};
use moorline_memory::notes::NoteText;
use moorline_memory::notes::shared::{CodeView, Fit};
use moorline_memory::{Code, Result, quote};
use moorline_note_file::Page;

use crate::error::failure;
use crate::mooring::{Mooring, moor_new_words};
use crate::{is_unreadable, judge, raises_alarm};

/// A working tree and its past, for the length of one answer.
pub struct TreeAndPast {
    today: Arc<TreeView>,
    past: Mutex<Checkouts>,
}

#[derive(Default)]
struct Checkouts {
    past: Option<Past>,
    last: Option<(String, Arc<TreeView>)>,
}

impl TreeAndPast {
    /// Reads nothing yet.
    pub fn new(today: Arc<TreeView>) -> Self {
        Self { today, past: Mutex::default() }
    }

    /// Runs `work` on the tree of a commit, or else on the working tree.
    fn at<T>(&self, commit: Option<&str>, work: impl FnOnce(&TreeView) -> Result<T>) -> Result<T> {
        let Some(commit) = commit else { return work(&self.today) };
        let mut checkouts = self.past.lock().unwrap_or_else(PoisonError::into_inner);
        let tree = match checkouts.last.take().filter(|it| it.0 == commit) {
            Some((_, tree)) => tree,
            None if self.has_code_of(commit) => Arc::clone(&self.today),
            None => checkouts
                .past
                .get_or_insert_with(|| self.today.past())
                .at(commit)
                .map_err(failure)?
                .into(),
        };
        work(&checkouts.last.insert((commit.to_owned(), tree)).1)
    }

    fn has_code_of(&self, commit: &str) -> bool {
        let mut git = self.today.checkout().git_command();
        let same = git.args(["diff-index", "--quiet", commit, "--", ".", ":!.moorline"]).output();
        same.is_ok_and(|it| it.status.success())
    }

    fn moor_in(&self, tree: &TreeView, page: &Page) -> Result<(Vec<Anchor>, Vec<String>)> {
        let (listed, mut problems) = (&page.anchors, Vec::new());
        let text =
            NoteText { anchors: self.today.with_sources(&listed.moored), ..page.note.text.clone() };
        let mut mooring = if page.has_new_words() {
            moor_new_words(tree, &text, &text, listed.spelled.is_empty())?
        } else {
            Mooring { anchors: text.anchors, ..Mooring::default() }
        };
        for spelling in &listed.spelled {
            // Its code may have been committed after it.
            match tree.moor(spelling).or_else(|_| self.today.moor(spelling)) {
                Ok(anchor) => mooring.add(anchor),
                Err(error @ moorline_anchors::Error::BadAnchor { .. }) => {
                    problems
                        .push(format!("its anchor {} {error}, and is ignored", quote(spelling)));
                }
                Err(error) => return Err(failure(error)),
            }
        }
        Ok((mooring.anchors, problems))
    }
}

impl CodeView for TreeAndPast {
    fn fit(&self, text: &NoteText) -> Fit {
        let verdicts = judge(&self.today, text);
        if verdicts.iter().any(raises_alarm) {
            Fit::Alarm
        } else if verdicts.iter().any(|it| it.state.is_stale()) {
            Fit::Incidental
        } else if verdicts.iter().all(is_unreadable) {
            Fit::Unknown
        } else {
            Fit::Holds
        }
    }

    fn names_in(&self, path: &str) -> Vec<String> {
        self.today.names_in(path)
    }

    fn moor(&self, page: &Page, commit: Option<&str>) -> Result<(Vec<Anchor>, Vec<String>)> {
        match self.at(commit, |tree| self.moor_in(tree, page)) {
            // The note can be read all the same.
            Err(error) if error.code != Code::Timeout => {
                Ok((page.anchors.moored.clone(), vec![format!("it could not be moored: {error}")]))
            }
            moored => moored,
        }
    }

    fn keep_sources(&self, anchors: &[Anchor]) {
        self.today.keep_sources(anchors);
    }
}
