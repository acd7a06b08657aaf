//! What the verdicts on a note's anchors mean for what the note says.

mod absences;
mod changed_by;
mod elsewhere;
mod old_names;

use std::cell::LazyCell;

use moorline_statement::words::occurrences;
use moorline_statement::{Assessment, Change, Role, Severity, Statement, TermKind, TermSet};
use moorline_store::notes::{Anchor, AnchorKind, NoteText};

pub use self::changed_by::Commit;
pub(crate) use self::changed_by::Commits;
use self::old_names::{relocation, renaming};
use crate::mentions::{is_tooling, statement_of};
use crate::tree_view::{TreeView, own_name};
use crate::{Result, State, Verdict};

impl TreeView {
    /// The verdict on each of a note's anchors, in their order, with the severity of each change.
    /// A failure to judge is a verdict too: it must not take the note from its reader.
    pub fn judge_note(&self, text: &NoteText) -> Vec<Verdict> {
        let statement = LazyCell::new(|| statement_of(&text.title, &text.content));
        let judge = |anchor: &Anchor| -> Result<Verdict> {
            let mut verdict = self.judge(anchor)?;
            if anchor.is_judged_on_existence()
                && !verdict.state.is_stale()
                && verdict.place.is_some()
            {
                self.judge_absences(anchor, &mut verdict, || &statement)?;
            }
            Ok(verdict)
        };
        let or_unchecked =
            |anchor| judge(anchor).unwrap_or_else(|it| Verdict::unchecked(anchor, it.to_string()));
        let mut verdicts: Vec<Verdict> = text.anchors.iter().map(or_unchecked).collect();
        absences::doubt_bare_paths(&text.anchors, &mut verdicts);
        for at in 0..verdicts.len() {
            let verdict = &verdicts[at];
            if verdict.assessment.is_none()
                && (verdict.state.is_stale() || verdict.moved_to.is_some())
            {
                verdicts[at].assessment = self.assess(&statement, &text.anchors, &verdicts, at);
            }
            verdicts[at].severity = verdicts[at].assessment.as_ref().map(|it| it.severity);
        }
        verdicts
    }

    /// Weighs the change of the anchor at `at`. Lines may have gone to the note's other anchors, or
    /// come from them.
    fn assess(
        &self,
        statement: &Statement,
        anchors: &[Anchor],
        verdicts: &[Verdict],
        at: usize,
    ) -> Option<Assessment> {
        let (anchor, verdict) = (&anchors[at], &verdicts[at]);
        let (seen, place) = (anchor.latest(), verdict.place.as_ref());
        let name = own_name(&seen.qualname);
        let is_stated = is_stated(statement, anchor);
        let document = self.document(place.map_or(&seen.path, |it| &it.path));
        let renamed =
            document.as_ref().and_then(|it| renaming(statement, &seen.qualname, it, verdict));
        if verdict.state == State::Moved {
            return renamed
                .or_else(|| relocation(statement, anchors, anchor, verdict))
                .map(Assessment::of_conflict);
        }
        let is_missing = verdict.state == State::Missing;
        let namesake = (is_missing && is_stated && anchor.mentioned)
            .then(|| self.namesake(statement, seen))
            .flatten();
        let is_gone = is_missing && namesake.is_none();
        let after =
            if is_gone { Some("") } else { namesake.as_deref().or(verdict.today.as_deref()) };
        let Some((before, after)) = seen.source.as_deref().zip(after) else {
            return Some(Assessment::without_evidence());
        };
        if namesake.as_deref() == Some(before) {
            return Some(Assessment {
                severity: Severity::Incidental,
                ..Assessment::without_evidence()
            });
        }
        let mut elsewhere = match &document {
            Some(document) if is_gone || anchor.kind == AnchorKind::Lines => {
                self.rest_of_file(document, place.and_then(|it| it.lines))
            }
            Some(document) if !document.is_config() => self.new_helpers(document, before, after),
            _ => String::new(),
        };
        let mut others_before = String::new();
        let others =
            anchors.iter().zip(verdicts).enumerate().filter(|it| it.0 != at).map(|it| it.1);
        for (other, verdict) in others {
            let other = other.latest().source.as_deref().unwrap_or_default();
            let today = verdict.today.as_deref().unwrap_or_default();
            others_before.extend([other, "\n"]);
            let arrived = today.lines().filter(|line| !other.contains(line.trim()));
            elsewhere.extend(arrived.flat_map(|line| ["\n", line]));
        }
        let role = role(statement, anchors, at);
        if is_gone
            && role == Role::Context
            && !is_stated
            && is_redundant(statement, anchors, verdicts, at)
        {
            return Some(Assessment {
                severity: Severity::Incidental,
                ..Assessment::without_evidence()
            });
        }
        let change = Change {
            path: &seen.path,
            name,
            is_program: !is_tooling(&seen.path),
            role,
            before,
            after,
            elsewhere: &elsewhere,
            others_before: &others_before,
        };
        let mut assessment = statement.assess(&change);
        // These look at the whole tree, so they are asked only to spare an alarm.
        let is_doubted = assessment.severity == Severity::Suspect || is_gone;
        let successors = (is_doubted && anchor.mentioned && !is_stated)
            .then(|| self.successors(statement, seen, verdicts))
            .flatten();
        let foreign = is_doubted.then(|| self.foreign_helpers(&seen.path, before, after)).flatten();
        if successors.is_some() || foreign.is_some() {
            let further = successors.iter().chain(&foreign).map(String::as_str);
            let elsewhere: String = further.chain(["\n", &elsewhere]).collect();
            assessment = statement.assess(&Change { elsewhere: &elsewhere, ..change });
        }
        if let Some(conflict) = renamed {
            assessment.severity = Severity::Contradicted;
            assessment.conflicts.push(conflict);
        } else if is_gone
            && successors.is_none()
            && (is_stated || role != Role::Context || document.is_none())
        {
            assessment.severity = assessment.severity.max(Severity::Suspect);
        }
        Some(assessment)
    }
}

/// Whether the note gives the anchor's own name.
fn is_stated(statement: &Statement, anchor: &Anchor) -> bool {
    let name = own_name(&anchor.latest().qualname).trim_end_matches(['!', '?']);
    let name = name.strip_prefix("testenv:").unwrap_or(name);
    !name.is_empty()
        && statement.mentions.iter().any(|it| occurrences(&it.text, name).next().is_some())
}

/// Whether the note's other code, being still there, holds every name and value that this code held.
fn is_redundant(
    statement: &Statement,
    anchors: &[Anchor],
    verdicts: &[Verdict],
    at: usize,
) -> bool {
    let terms = &statement.terms;
    let held = |text: Option<&str>| terms.held_by(text.unwrap_or_default());
    let standing = anchors.iter().zip(verdicts).filter(|it| it.1.place.is_some());
    let kept: TermSet = standing
        .map(|(anchor, verdict)| {
            let seen = anchor.latest();
            held(verdict.today.as_deref().or(seen.source.as_deref())) | held(Some(&seen.path))
        })
        .collect();
    let own = anchors[at].latest();
    let lost = held(own.source.as_deref()) - kept;
    !kept.is_empty()
        && !elsewhere::names_file(statement, own)
        && (lost - terms.of_kind(TermKind::Word)).is_empty()
        && lost.len() <= 1
}

/// A note is about what it was given, what holds most of its words, and what it names apart from that.
fn role(statement: &Statement, anchors: &[Anchor], at: usize) -> Role {
    let source = |at: usize| anchors[at].latest().source.as_deref().unwrap_or_default();
    let held = |at: &usize| {
        (is_stated(statement, &anchors[*at]), statement.terms.held_by(source(*at)).len())
    };
    let main = (0..anchors.len()).rev().max_by_key(held).unwrap_or(at);
    let name = own_name(&anchors[at].latest().qualname);
    let is_apart =
        is_stated(statement, &anchors[at]) && occurrences(source(main), name).next().is_none();
    let is_peer = held(&at).1 + 1 >= held(&main).1 || source(at).lines().count() <= 3;
    if main == at || (is_apart && is_peer) || !anchors[at].mentioned {
        let is_given = !anchors[at].mentioned || is_stated(statement, &anchors[at]);
        if is_given { Role::Subject } else { Role::Site }
    } else {
        Role::Context
    }
}
