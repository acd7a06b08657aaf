//! Whether the best hits are likely to answer the query at all.

use super::candidates::{Candidate, Candidates};
use super::weights::descending;
use super::{Mode, Query};

/// The answer is looked for among this many of the best.
const LEADERS: usize = 3;

// Log odds that the answer is stored, rounded from a fit to questions whose answer was kept or left out.
const BASE: f32 = -4.6;
const CLOSENESS: f32 = 1.7;
const COVERAGE: f32 = 3.5;
const LEAD: f32 = 6.0;
const WORDS_LEAD: f32 = 0.9;
/// Without the dense lane, coverage stands in for closeness and lead as well.
const COVERAGE_ALONE: f32 = 6.0;
const BASE_ALONE: f32 = -3.0;

/// A paraphrase shares no word with its answer, and is believed if it leads the rest by this much.
const PARAPHRASE_LEAD: f32 = 0.22;
const PARAPHRASE_CLOSENESS: f32 = 0.28;
/// How close the tenth hit usually is, for a collection too small to have a tenth.
const USUAL_TENTH: f32 = 0.08;

/// How far to trust a ranking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// Probably nothing stored answers the query.
    Low,
    /// The hits are on the subject.
    Medium,
    /// A hit matches closely.
    High,
}

impl Confidence {
    /// `low`, `medium` or `high`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// Judges candidates that are sorted best first.
pub(super) fn judge(query: &Query, candidates: &Candidates<'_>) -> Confidence {
    let most = |of: fn(&Candidate) -> Option<f32>| {
        candidates.all.iter().take(LEADERS).filter_map(of).reduce(f32::max)
    };
    if most(|it| Some(it.exact)) > Some(0.5) {
        return Confidence::High;
    }
    let coverage = most(|it| Some(it.coverage)).unwrap_or(0.0);
    let Some((Ok(vector), nearest)) = query.vector.as_ref().zip(most(Candidate::cosine)) else {
        return state(BASE_ALONE + COVERAGE_ALONE * coverage);
    };
    let closeness = vector.closeness(nearest);
    let tenth =
        descending(candidates, Candidate::cosine).get(9).map(|&cosine| vector.closeness(cosine));
    let lead = closeness - tenth.unwrap_or(USUAL_TENTH);
    // Words that were not looked for are not missed.
    let coverage =
        if query.mode == Mode::Semantic { coverage.max(0.75 * closeness) } else { coverage };
    let words = descending(candidates, |it| Some(it.rare_words));
    let words_lead = (words[0] - words.get(9).unwrap_or(&0.0)).ln_1p();
    let judged = state(
        BASE + CLOSENESS * closeness + COVERAGE * coverage + LEAD * lead + WORDS_LEAD * words_lead,
    );
    let is_paraphrase = lead > PARAPHRASE_LEAD && closeness > PARAPHRASE_CLOSENESS;
    if is_paraphrase { judged.max(Confidence::Medium) } else { judged }
}

fn state(odds: f32) -> Confidence {
    match odds {
        1.0.. => Confidence::High,
        -0.6.. => Confidence::Medium,
        _ => Confidence::Low,
    }
}
