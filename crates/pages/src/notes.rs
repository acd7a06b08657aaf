//! The project's notes, in the same report as its pages.

use moorline_memory::Result;
use moorline_memory::notes::Note;
use moorline_moored::advice::one_line;
use moorline_moored::review::Query as Review;
use moorline_moored::{Judged, MooredNotes, Severity, State, Verdict, raises_alarm};
use moorline_tree::is_within;

use crate::baseline::Baseline;
use crate::{Finding, Pages, Query, Report, Source, Unchecked};

const STATEMENT_CHARS: usize = 300;

impl Pages {
    /// Adds to a report what is wrong with the notes that the query takes in.
    pub fn check_notes(
        &self,
        notes: &MooredNotes,
        query: Query<'_>,
        report: &mut Report,
    ) -> Result<()> {
        let is_wanted =
            |path: &str| query.paths.is_empty() || query.paths.iter().any(|it| is_within(path, it));
        if !is_wanted(".moorline/notes") && !query.paths.iter().any(|it| is_within(it, ".moorline"))
        {
            return Ok(());
        }
        let baseline = if query.without_baseline { Baseline::default() } else { self.baseline()? };
        let review = notes.review(Review { base: query.base, ..Review::ALL })?;
        report.checked += review.tally.checked;
        report.unchecked.extend(review.tally.unreadable.into_iter().map(|it| Unchecked {
            path: it.item_id,
            reason: format!("{}: {}", it.reference, it.reason),
        }));
        let findings = review.stale.iter().flat_map(Finding::of_note);
        for finding in findings.filter(|it| (it.certain || query.all) && is_wanted(&it.path)) {
            if baseline.accepts(&finding) {
                report.accepted += 1;
            } else {
                report.findings.push(finding);
            }
        }
        report.sort();
        Ok(())
    }
}

impl Finding {
    /// One for each of a note's anchors that raises an alarm.
    pub fn of_note(Judged { note, freshness }: &Judged) -> Vec<Self> {
        let verdicts = freshness.iter().flat_map(|it| &it.anchors).filter(|it| raises_alarm(it));
        verdicts.map(|it| Self::of_anchor(note, it)).collect()
    }

    fn of_anchor(note: &Note, verdict: &Verdict) -> Self {
        let conflicts = verdict.assessment.iter().flat_map(|it| &it.conflicts);
        let conflicts: Vec<_> = conflicts.cloned().collect();
        let (reference, severity) =
            (&verdict.reference, verdict.severity.unwrap_or(Severity::Suspect));
        let message = match (conflicts.first(), &verdict.moved_to) {
            (Some(it), _) => format!(
                "the note says {}, the code says {} ({reference})",
                it.note_says, it.code_says
            ),
            (None, Some(place)) => format!("{reference} is now {place}"),
            (None, None) if verdict.state == State::Missing => format!("{reference} is gone"),
            (None, None) => format!("{reference} has changed"),
        };
        Self {
            source: Source::Note,
            path: place_of(note),
            line: 1,
            reference: reference.clone(),
            state: verdict.state,
            severity,
            moved_to: verdict.moved_to.clone(),
            changed_by: verdict.changed_by.clone(),
            certain: severity == Severity::Contradicted
                || matches!(verdict.state, State::Missing | State::Moved),
            statement: one_line(&note.text.content, STATEMENT_CHARS),
            message,
            fixes: Vec::new(),
            conflicts,
            file: verdict
                .place
                .as_ref()
                .map_or(reference.split("::").next().unwrap_or(reference), |it| &it.path)
                .to_owned(),
        }
    }
}

fn place_of(note: &Note) -> String {
    note.id.clone()
}
