//! Declaring a stale note still true, and taking that back.

use moorline_anchors::{Anchor, State, TreeView, Verdict};
use moorline_memory::notes::{Event, Note, Reanchoring, Revised};
use moorline_memory::{Code, Error, Result, quote};
use moorline_tree::ContentHash;

use crate::error::failure;
use crate::{MooredNotes, judge};

/// Tells one state from the next, and is too short to test guesses of a secret value against.
const CODE_STATE_BYTES: usize = 3;

/// Names a note's words together with today's code under its stale anchors. No two notes share
/// one, so several can be given in any order.
pub(crate) fn code_state(note: &Note, verdicts: &[Verdict]) -> String {
    let code = |it: &Verdict| it.changed_to.map_or_else(String::new, String::from);
    let code: Vec<String> = verdicts.iter().filter(|it| it.state.is_stale()).map(code).collect();
    let parts = [&note.id, &note.text.content].into_iter().chain(&code);
    ContentHash::of(parts.map(String::as_str)).hex(CODE_STATE_BYTES)
}

impl MooredNotes {
    /// Accepts today's code as well as all that was accepted before. If any code states were
    /// `seen`, the note's must be among them.
    pub fn confirm(&self, id: &str, seen: &[String]) -> Result<Revised> {
        let shown = self.memory.notes().get_as_shown(id)?;
        // It is fresh here, and the correction must not be taken to be true of this code.
        if shown.here.correction.is_some() {
            return Ok(Revised { note: shown, changed: false, warnings: Vec::new() });
        }
        let (mut revised, warning) =
            self.memory.notes().reanchor(id, Reanchoring::Confirm, |note| {
                let anchors = &note.text.anchors;
                match self.tree_of(note) {
                    Ok(tree) => {
                        let verdicts = judge(tree, &note.text);
                        let anchors = if verdicts.iter().all(|it| it.state == State::Fresh) {
                            anchors
                        } else {
                            &tree.with_sources(anchors)
                        };
                        let judged =
                            anchors.iter().zip(&verdicts).filter(|it| !is_dispensable(it.1));
                        let accepted = judged.map(|it| self.accept(tree, note, it.0));
                        let mut accepted: Vec<Anchor> = accepted.collect::<Result<_>>()?;
                        let today = if accepted.len() < anchors.len() {
                            tree.moor_mentions(&note.text).map(|it| it.anchors)
                        } else {
                            tree.moor_extracted(&note.text, &verdicts)
                        };
                        let mut today = today.map_err(failure)?;
                        today.retain(|new| !accepted.iter().any(|it| it.covers(new)));
                        accepted.append(&mut today);
                        require_seen(note, &verdicts, seen)?;
                        Ok((accepted, None))
                    }
                    Err(reason) => {
                        let warning =
                            format!("The confirmation is recorded, but accepts no code: {reason}.");
                        Ok((anchors.clone(), (!anchors.is_empty()).then_some(warning)))
                    }
                }
            })?;
        revised.warnings.extend(warning);
        Ok(revised)
    }

    /// Takes back the last confirmation that accepted any code and still stands.
    pub fn unconfirm(&self, id: &str) -> Result<Revised> {
        let none = || {
            Error::new(
                Code::Conflict,
                format!("note {} has no confirmation to take back", quote(id)),
            )
            .with_hint("To take back an edit, use restore_note.")
        };
        if self.memory.notes().get(id)?.here.file.is_some() {
            return self.memory.notes().unconfirm_file(id)?.ok_or_else(none);
        }
        let earlier_anchors = |note: &Note| {
            let states = self.memory.notes().history(&note.id)?;
            let mut steps = states.iter().zip(states.iter().skip(1)).rev();
            let step = steps.find(|(before, after)| {
                after.change.event == Event::Confirmed
                    && after.text.anchors == note.text.anchors
                    && before.text.anchors != note.text.anchors
            });
            let (before, _) = step.ok_or_else(none)?;
            Ok((before.text.anchors.clone(), ()))
        };
        Ok(self.memory.notes().reanchor(id, Reanchoring::Unconfirm, earlier_anchors)?.0)
    }

    /// To accept code that is not there would make `fresh` a lie.
    fn accept(&self, tree: &TreeView, note: &Note, anchor: &Anchor) -> Result<Anchor> {
        let confirmed = tree.confirm(anchor).map_err(failure)?;
        let verdict = tree.judge(&confirmed).map_err(failure)?;
        if verdict.state == State::Missing {
            let hint = self.next_call(note, State::Missing).unwrap_or_default();
            return Err(cannot_confirm(anchor, "it is gone").with_hint(hint));
        }
        if crate::is_unreadable(&verdict) {
            return Err(cannot_confirm(anchor, &verdict.reason.unwrap_or_default())
                .with_hint("Mend the file, or give the note other anchors with update_note."));
        }
        Ok(confirmed)
    }
}

/// Code that is gone without harm to the note. What the note names today takes its place.
fn is_dispensable(verdict: &Verdict) -> bool {
    verdict.state == State::Missing && !crate::raises_alarm(verdict)
}

/// A note that is no longer stale has nothing unseen to accept, so a retry succeeds.
fn require_seen(note: &Note, verdicts: &[Verdict], seen: &[String]) -> Result<()> {
    let is_stale = verdicts.iter().any(|it| it.state.is_stale());
    if seen.is_empty() || !is_stale || seen.contains(&code_state(note, verdicts)) {
        return Ok(());
    }
    let message =
        format!("note {} or its code has changed again since it was seen", quote(&note.id));
    Err(Error::new(Code::Conflict, message)
        .with_hint("Read today's diff with `hydrate`, and confirm with its `code_state`."))
}

fn cannot_confirm(anchor: &Anchor, reason: &str) -> Error {
    Error::new(
        Code::Conflict,
        format!("the note cannot be confirmed against {}: {reason}", anchor.reference()),
    )
}
