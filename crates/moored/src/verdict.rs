//! Judging a note, and which verdicts matter.

use moorline_anchors::{Severity, State, TreeView, Verdict};
use moorline_memory::notes::NoteText;

/// The verdict on each of a note's anchors, in their order. A failure to judge is a verdict too:
/// it must not take the note from its reader.
pub fn judge(tree: &TreeView, text: &NoteText) -> Vec<Verdict> {
    tree.judge_with_history(text)
}

/// Whether hooks speak up, a search ranks the note lower, the review queue puts it first and the
/// gate fails.
pub fn raises_alarm(verdict: &Verdict) -> bool {
    verdict.severity.map_or(verdict.state.is_stale(), |it| it >= Severity::Suspect)
}

/// Whether the anchor's code could not be read, so that a gate is blind to it.
pub fn is_unreadable(verdict: &Verdict) -> bool {
    verdict.state == State::Unchecked && verdict.place.is_none()
}
