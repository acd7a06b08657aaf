//! The verdict that every anchored note carries.

use std::cell::OnceCell;

use moorline_anchors::{State, Survey, Verdict};
use moorline_memory::Memory;
use moorline_memory::notes::{Note, Status, shorten};
use moorline_tree::Checkout;
use serde::Serialize;
use serde_json::Value;

use crate::{Call, Result};

/// What a list shows of one note's anchors, and of each diff.
const ANCHORS_IN_A_LIST: usize = 3;
const DIFF_LINES: usize = 6;
const DIFF_WIDTH: usize = 160;
/// A longer path would not fit into what a hook may say.
const LONGEST_ROOT: usize = 160;

/// How much of a verdict to show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// The anchors that have something to report, with the heart of each diff.
    Brief,
    /// Everything.
    Full,
}

/// Whether a note is still true of the reader's working tree.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Freshness {
    pub(crate) state: State,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) anchors: Vec<AnchorView>,
    /// How many more have something to report.
    #[serde(skip_serializing_if = "Option::is_none")]
    more_anchors: Option<usize>,
    /// Where the note was written, if not on the reader's branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) hint: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct AnchorView {
    #[serde(rename = "ref")]
    pub(crate) reference: String,
    state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    callees_changed: Vec<String>,
}

/// Judges the notes of one answer against the caller's working tree.
pub(crate) struct Surveyor {
    pub(crate) memory: Memory,
    pub(super) tree: Option<(Checkout, Survey)>,
    /// The worktree that the call named.
    pub(super) root: Option<Checkout>,
    projects: OnceCell<Vec<String>>,
}

/// A note with the verdict on each of its anchors, in their order.
pub(crate) struct Judged {
    pub(crate) note: Note,
    pub(crate) verdicts: Vec<Verdict>,
}

impl Call {
    /// Reads no file until an anchored note is judged.
    pub(crate) fn surveyor(&self) -> Result<Surveyor> {
        let tree = self
            .workspace()
            .map(|it| (it.tree.checkout().clone(), it.moorings.survey(&self.deadline)));
        Ok(Surveyor {
            memory: self.memory()?,
            tree,
            root: self.root.clone(),
            projects: OnceCell::new(),
        })
    }
}

impl Surveyor {
    /// `None` for a note without anchors.
    pub(crate) fn freshness(&self, note: &Note, detail: Detail) -> Option<Freshness> {
        self.present(note, self.verdicts(note), detail)
    }

    pub(crate) fn judge(&self, note: Note) -> Judged {
        Judged { verdicts: self.verdicts(&note), note }
    }

    /// A failure to judge is a verdict too: it must not take the note from its reader.
    fn verdicts(&self, note: &Note) -> Vec<Verdict> {
        let verdict = |anchor| {
            let judged = self.survey_for(note).map_err(str::to_owned);
            let judged =
                judged.and_then(|survey| survey.judge(anchor).map_err(|it| it.to_string()));
            judged.unwrap_or_else(|reason| Verdict::unchecked(anchor, reason))
        };
        note.text.anchors.iter().map(verdict).collect()
    }

    /// The tree that a note's anchors are about, or why there is none here.
    pub(super) fn survey_for(&self, note: &Note) -> Result<&Survey, &'static str> {
        let (here, survey) = self.tree.as_ref().ok_or("there is no working tree here")?;
        let is_ours = if note.project.is_empty() {
            // A note that was global from the start knows only the folder that it was written in.
            note.origin.worktree.as_ref().map(Checkout::discover).is_some_and(|there| {
                there.root() == here.root()
                    || (here.is_git() && there.common_dir() == here.common_dir())
            })
        } else {
            self.projects().contains(&note.project)
        };
        is_ours.then_some(survey).ok_or("it is about another project's code")
    }

    pub(super) fn projects(&self) -> &[String] {
        self.projects.get_or_init(|| {
            self.memory.projects().unwrap_or_default().into_iter().map(|it| it.id).collect()
        })
    }

    pub(crate) fn present(
        &self,
        note: &Note,
        mut verdicts: Vec<Verdict>,
        detail: Detail,
    ) -> Option<Freshness> {
        let state = worst(&verdicts)?;
        let mut more_anchors = None;
        if detail == Detail::Brief {
            verdicts.retain(|it| it.state != State::Fresh || !it.callees_changed.is_empty());
            verdicts.sort_by_key(|it| std::cmp::Reverse(it.state));
            more_anchors = verdicts.len().checked_sub(ANCHORS_IN_A_LIST).filter(|more| *more > 0);
            verdicts.truncate(ANCHORS_IN_A_LIST);
            for verdict in &mut verdicts {
                verdict.diff = verdict.diff.as_deref().map(heart_of);
            }
        }
        let is_foreign = |branch: &String| {
            self.tree.as_ref().is_some_and(|(here, _)| here.branch().as_ref() != Some(branch))
        };
        let matters = state != State::Fresh || detail == Detail::Full;
        Some(Freshness {
            state,
            anchors: verdicts.into_iter().map(AnchorView::from).collect(),
            more_anchors,
            branch: note.origin.branch.clone().filter(|branch| matters && is_foreign(branch)),
            hint: next_call(note, state, self.root.as_ref()),
        })
    }
}

impl Judged {
    pub(super) fn is_stale(&self) -> bool {
        worst(&self.verdicts).is_some_and(State::is_stale)
    }
}

impl From<Verdict> for AnchorView {
    fn from(verdict: Verdict) -> Self {
        let Verdict { reference, state, moved_to, diff, reason, callees_changed, .. } = verdict;
        Self { reference, state, moved_to, diff, reason, callees_changed }
    }
}

pub(super) fn worst(verdicts: &[Verdict]) -> Option<State> {
    verdicts.iter().map(|it| it.state).max()
}

/// The calls that settle a stale note. Without `root` they would moor it to the server's own tree.
pub(super) fn next_call(note: &Note, state: State, root: Option<&Checkout>) -> Option<String> {
    let id = &note.id;
    let mut hint = match state {
        State::Changed => format!(
            "Still true: confirm_note(note_id=\"{id}\"). If not: update_note(note_id=\"{id}\", content=…)"
        ),
        State::Missing => format!(
            "Obsolete: deprecate_note(note_id=\"{id}\"). If not: update_note(note_id=\"{id}\", anchors=[…])"
        ),
        _ => return None,
    };
    if let Some(root) = root.map(|it| Value::from(it.root().to_string_lossy()).to_string()) {
        let with = if state == State::Changed { ", both with" } else { " with" };
        hint = if root.len() <= LONGEST_ROOT {
            format!("{hint}{with} root={root}")
        } else {
            format!("{hint}{with} this worktree as root")
        };
    }
    (note.status == Status::Active).then_some(hint)
}

/// The first changed lines of a diff. A long removal does not crowd out what replaced it.
fn heart_of(diff: &str) -> String {
    let count = |sign: char| diff.lines().filter(|line| line.starts_with(sign)).count();
    let (removed, added) = (count('-'), count('+'));
    let mut minus = removed.min((DIFF_LINES / 2).max(DIFF_LINES.saturating_sub(added)));
    let mut plus = added.min(DIFF_LINES - minus);
    let hidden = removed + added - minus - plus;
    let mut lines = Vec::new();
    for line in diff.lines() {
        let room = if line.starts_with('-') { &mut minus } else { &mut plus };
        if line.starts_with(['-', '+']) && *room > 0 {
            *room -= 1;
            let mut line = line.to_owned();
            shorten(&mut line, DIFF_WIDTH);
            lines.push(line);
        }
    }
    lines.extend((hidden > 0).then(|| format!("… and {hidden} more")));
    lines.join("\n")
}
