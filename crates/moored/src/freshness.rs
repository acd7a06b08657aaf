//! The verdict that every anchored note carries.

use std::cmp::Reverse;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;

use moorline_anchors::{Anchor, Severity, State, Verdict};
use moorline_memory::notes::{Note, Status, shorten};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::advice::one_line;
use crate::confirmation::code_state;
use crate::{MooredNotes, judge, raises_alarm};

/// What a list shows of one note's anchors, and of each diff.
const ANCHORS_IN_A_LIST: usize = 3;
const MOST_CONFLICTS: usize = 4;
/// Each costs two runs of git, and a longer answer is skimmed.
const COMMITS_IN_AN_ANSWER: usize = 50;
const DIFF_LINES: usize = 6;
const DIFF_WIDTH: usize = 160;
/// A longer path would not fit into what a hook may say.
const LONGEST_ROOT: usize = 160;
/// Enough to put a stale note below one that fusion ranked next to it.
const ALARM_WEIGHT: f32 = 0.8;
const UNDATED: &str = "it was written by hand, and this shallow clone may lack its commit";

/// Whether a note is still true of the reader's working tree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Freshness {
    /// That of its worst anchor.
    pub state: State,
    /// What the changes of its code mean for it, at worst.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// Where the code now says otherwise.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflict>,
    /// The verdict on each anchor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Verdict>,
    /// How many more have something to report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_anchors: Option<usize>,
    /// Where the note was written, if not on the reader's branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The folder that its paths start from, if it is the note of a project inside or around this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    /// Names the changed code as it was judged, for a confirmation to refer to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code_state: Option<String>,
    /// The calls that settle a stale note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

/// One point on which a note and its code disagree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conflict {
    /// The anchor.
    #[serde(rename = "ref")]
    pub reference: String,
    /// In the note's words.
    pub note_says: String,
    /// In the code's.
    pub code_says: String,
}

impl fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (note, code) = (one_line(&self.note_says, 60), one_line(&self.code_says, 80));
        write!(formatter, "the note says {note}, the code says {code}")
    }
}

/// A note with its verdict.
#[derive(Debug)]
pub struct Judged {
    /// The note.
    pub note: Note,
    /// `None` for a note without anchors.
    pub freshness: Option<Freshness>,
}

impl MooredNotes {
    /// A note's verdict with the commits that caused it. `None` for a note without anchors.
    pub fn freshness(&self, note: &Note) -> Option<Freshness> {
        let mut freshness = self.verdict(note)?;
        self.name_commits(note, &mut freshness);
        Some(freshness)
    }

    pub(crate) fn name_commits(&self, note: &Note, freshness: &mut Freshness) {
        let Ok(tree) = self.tree_of(note) else { return };
        let judged = note.text.anchors.iter().zip(&mut freshness.anchors);
        for (anchor, verdict) in judged.filter(|it| raises_alarm(it.1)).take(ANCHORS_IN_A_LIST) {
            if self.commits_sought.fetch_add(1, Relaxed) < COMMITS_IN_AN_ANSWER {
                verdict.changed_by = tree.changed_by(anchor, verdict);
            }
        }
    }

    /// The same from the files alone.
    pub(crate) fn verdict(&self, note: &Note) -> Option<Freshness> {
        if note.text.anchors.is_empty() {
            return None;
        }
        let mut anchors = match self.tree_of(note) {
            Ok(tree) => judge(tree, &note.text),
            Err(why) => note.text.anchors.iter().map(|it| Verdict::unchecked(it, why)).collect(),
        };
        for verdict in
            anchors.iter_mut().filter(|it| note.here.is_undated && it.state == State::Fresh)
        {
            (verdict.state, verdict.reason) = (State::Unchecked, Some(UNDATED.to_owned()));
        }
        let state = anchors.iter().map(|it| it.state).max()?;
        let alarm = anchors.iter().filter(|it| raises_alarm(it)).map(|it| it.state).max();
        let root = self.other_tree_of(note).map(|it| it.checkout().root().display().to_string());
        let is_elsewhere = |branch: &String| {
            self.tree.is_some() && root.is_none() && self.branch() != Some(branch)
        };
        Some(Freshness {
            state,
            severity: anchors.iter().filter_map(|it| it.severity).max(),
            conflicts: conflicts(&anchors),
            more_anchors: None,
            branch: note.origin.branch.clone().filter(is_elsewhere),
            root,
            code_state: (state == State::Changed).then(|| code_state(note, &anchors)),
            hint: alarm.and_then(|state| self.next_call(note, state)),
            anchors,
        })
    }

    /// The note with its verdict, for which git is not asked.
    pub fn judged(&self, note: Note) -> Judged {
        Judged { freshness: self.verdict(&note), note }
    }

    /// The calls that settle a stale note. Without `root` they would moor it to the server's own tree.
    pub(crate) fn next_call(&self, note: &Note, state: State) -> Option<String> {
        let id = &note.id;
        let mut hint = match state {
            State::Changed | State::Moved => format!(
                "Still true: confirm_note(note_id=\"{id}\"). If not: update_note(note_id=\"{id}\", content=…)"
            ),
            State::Missing => format!(
                "Obsolete: deprecate_note(note_id=\"{id}\"). If not: update_note(note_id=\"{id}\", anchors=[…])"
            ),
            _ => return None,
        };
        let own = self.tree.as_deref().filter(|_| self.hints_name_root);
        if let Some(tree) = self.other_tree_of(note).or(own) {
            let root = Value::from(tree.checkout().root().to_string_lossy()).to_string();
            hint = if root.len() <= LONGEST_ROOT {
                format!("{hint}, both with root={root}")
            } else {
                format!("{hint}, both with this worktree as root")
            };
        }
        (note.status == Status::Active).then_some(hint)
    }
}

impl Freshness {
    /// Whether the verdict on any anchor does.
    pub fn raises_alarm(&self) -> bool {
        self.anchors.iter().any(raises_alarm)
    }

    /// What a search multiplies the note's score by.
    pub fn weight(&self) -> f32 {
        if self.raises_alarm() { ALARM_WEIGHT } else { 1.0 }
    }

    /// One word for a list: the severity where that says more than the state.
    pub fn label(&self) -> &'static str {
        self.severity
            .filter(|it| *it != Severity::Suspect)
            .map_or(self.state.as_str(), Severity::as_str)
    }

    /// Why it raises an alarm, in a few words.
    pub(crate) fn cause(&self) -> String {
        self.conflicts
            .first()
            .map_or_else(|| format!("code {}", self.state.as_str()), Conflict::to_string)
    }

    /// As a list shows it: the anchors that have something to report, each with the changed lines
    /// that are nearest to the note's words.
    pub fn brief(mut self) -> Self {
        let anchors = &mut self.anchors;
        anchors.retain(|it| it.state != State::Fresh || !it.callees_changed.is_empty());
        anchors.sort_by_key(|it| Reverse((it.severity, it.state)));
        self.more_anchors = anchors.len().checked_sub(ANCHORS_IN_A_LIST).filter(|more| *more > 0);
        anchors.truncate(ANCHORS_IN_A_LIST);
        for verdict in anchors {
            let nearest = verdict.assessment.as_ref().map(|it| it.excerpt.clone());
            let nearest = nearest.filter(|it| !it.is_empty() && verdict.diff.is_some());
            verdict.diff = nearest.or_else(|| verdict.diff.as_deref().map(diff_excerpt));
        }
        self.branch.take_if(|_| self.state == State::Fresh);
        self
    }
}

impl Judged {
    /// Whether its verdict does.
    pub fn raises_alarm(&self) -> bool {
        self.freshness.as_ref().is_some_and(Freshness::raises_alarm)
    }

    /// `None` for a note without anchors.
    pub fn state(&self) -> Option<State> {
        self.freshness.as_ref().map(|it| it.state)
    }

    /// `None` unless its code has changed.
    pub fn severity(&self) -> Option<Severity> {
        self.freshness.as_ref()?.severity
    }

    pub(crate) fn conflict(&self) -> Option<&Conflict> {
        self.freshness.as_ref()?.conflicts.first()
    }

    pub(crate) fn anchors(&self) -> impl Iterator<Item = (&Anchor, &Verdict)> {
        self.note.text.anchors.iter().zip(self.freshness.iter().flat_map(|it| &it.anchors))
    }

    /// The calls that settle it, if it raises an alarm.
    pub(crate) fn alarm_hint(&self) -> Option<&str> {
        self.freshness.as_ref().filter(|it| it.raises_alarm())?.hint.as_deref()
    }
}

fn conflicts(verdicts: &[Verdict]) -> Vec<Conflict> {
    let of_anchor = |verdict: &Verdict| -> Vec<Conflict> {
        let found = verdict.assessment.iter().flat_map(|it| it.conflicts.clone());
        let reference = || verdict.reference.clone();
        found
            .map(|it| Conflict {
                reference: reference(),
                note_says: it.note_says,
                code_says: it.code_says,
            })
            .collect()
    };
    let mut all: Vec<Conflict> = verdicts.iter().flat_map(of_anchor).collect();
    all.dedup_by(|a, b| (&a.note_says, &a.code_says) == (&b.note_says, &b.code_says));
    all.truncate(MOST_CONFLICTS);
    all
}

/// The first changed lines of a diff, where only comments or layout differ. A long removal does not crowd out what replaced it.
fn diff_excerpt(diff: &str) -> String {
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
