//! What notes, commits and sessions say of one piece of code, each with a weight on one scale.

use moorline_anchors::{Place, Subject};
use moorline_history::{Extent, Question, Trace};
use moorline_memory::notes::Kind;
use moorline_moored::Judged;

use super::budget::Candidate;
use super::reason::Reason;
use super::{failure, sessions};
use crate::{Call, Result};

/// On the scale of [`Trace::weights`]: somebody chose to write a note, so it leads.
const NOTE_ON_THE_CODE: f32 = 5.0;
const NOTE_NEARBY: f32 = 1.2;
/// Each further note counts for less, so that a much-noted file still shows its commits.
const NEXT_NOTE: f32 = 0.7;

#[derive(Default)]
pub(super) struct Gathered {
    pub(super) candidates: Vec<Candidate>,
    pub(super) trace: Trace,
    pub(super) degraded: Vec<String>,
}

/// All that is tied to a place in the code.
pub(super) fn about(call: &Call, subject: &Subject, question: &Question) -> Result<Gathered> {
    let place = &subject.place;
    let extent = match place.lines {
        None => Extent::File,
        Some(lines) if place.key.is_empty() => Extent::Lines(lines),
        Some(_) => Extent::Symbol(place.key.clone()),
    };
    let history = &call.require_workspace()?.history;
    let trace = history.trace(&place.path, &extent, &call.deadline).map_err(failure)?;
    let mut candidates = notes_about(call, place, question)?;
    candidates.extend(sessions::about(call, subject, &trace, question)?);
    let weighed = trace.changes.iter().zip(trace.weights(question)).enumerate();
    candidates.extend(weighed.map(|(age, (change, weight))| Candidate {
        reason: Reason::of_change(change),
        weight,
        is_latest: age == 0,
    }));
    let degraded = trace.cut.iter().map(ToString::to_string).collect();
    Ok(Gathered { candidates, trace, degraded })
}

fn notes_about(call: &Call, place: &Place, question: &Question) -> Result<Vec<Candidate>> {
    let Some(moored) = call.existing_notes()? else { return Ok(Vec::new()) };
    let nearness = |other: &Place| match (other.lines, place.lines) {
        _ if other.path != place.path => None,
        (_, None) => Some(NOTE_ON_THE_CODE),
        (None, _) => Some(NOTE_NEARBY),
        (Some(one), Some(two)) => (one.0 <= two.1 && two.0 <= one.1).then_some(NOTE_ON_THE_CODE),
    };
    let mut found = Vec::new();
    for judged in moored.in_paths(std::slice::from_ref(&place.path), true)? {
        let verdicts = judged.freshness.iter().flat_map(|it| &it.anchors);
        // A note whose code has gone still belongs to the file.
        let of_gone = place.lines.is_none().then_some(NOTE_NEARBY);
        let nearest =
            verdicts.filter_map(|it| it.place.as_ref().map_or(of_gone, nearness)).reduce(f32::max);
        let Some(nearest) = nearest.filter(|_| judged.note.text.kind != Kind::Handoff) else {
            continue;
        };
        let text = &judged.note.text;
        let standing = judged.freshness.as_ref().map_or(1.0, moorline_moored::Freshness::weight);
        found.push((
            nearest * standing,
            question.bonus(&format!("{}\n{}", text.title, text.content)),
            judged,
        ));
    }
    found.sort_by(|a, b| (b.0 + b.1).total_cmp(&(a.0 + a.1)));
    let candidate = |((own, bonus, judged), rank): ((f32, f32, Judged), i32)| Candidate {
        reason: Reason::of_note(judged),
        weight: own * NEXT_NOTE.powi(rank) + bonus,
        is_latest: false,
    };
    Ok(found.into_iter().zip(0..).map(candidate).collect())
}
