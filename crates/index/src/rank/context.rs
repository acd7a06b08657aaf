//! Judges a turn in each lane by its conversation too: its neighbours, its thread, who spoke and when.
//! Of these, a note has only its date.

use moorline_scoring::conversation::{NAMED_DATE, brevity};
use rustc_hash::FxHashMap;

use super::Query;
use super::candidates::{Candidate, Candidates};
use crate::doc_set::DocId;

// Log odds, like the priors that they are added to.
/// For the best keyword score; others get their share of it.
const WORDS: f32 = 8.0;
/// The same in the lane of meaning for a brief turn, whose vector says little by itself.
const WORDS_OF_BRIEF: f32 = 2.0;
/// The rest are for each standard deviation of a cosine: of the turn itself, …
const MEANING: f32 = 1.0;
/// … of a brief question just before it, which it answers, …
const QUESTION_BEFORE: f32 = 1.0;
/// … of the brief turn before that, which it continues, …
const TWO_BEFORE: f32 = 0.4;
/// … of a long reply, which spells out what it was about, …
const LONG_REPLY: f32 = 1.0;
/// … and of the best turn of its thread.
const THREAD: f32 = 1.0;
/// For holding the whole query itself, so that a quotation finds its turn and not a neighbour.
const QUOTED: f32 = 6.0;

/// Raises the dated documents of a named date by as much as a turn would be raised.
fn favour_dates(query: &Query, Candidates { all, spread, .. }: &mut Candidates<'_>) {
    let best = all.iter().filter_map(|it| it.keyword).fold(0.0, f32::max);
    for candidate in all.iter_mut().filter(|it| it.is_dated) {
        let odds = NAMED_DATE * query.cues.nearness(candidate.time);
        candidate.keyword_lane = candidate.keyword_lane.map(|it| it + best * odds / WORDS);
        candidate.dense_lane =
            candidate.dense_lane.map(|it| it + spread.deviation() * odds / MEANING);
    }
}

/// Replaces the lane values of the candidates that are turns, or are dated.
pub(super) fn apply(query: &Query, candidates: &mut Candidates<'_>) {
    favour_dates(query, candidates);
    let Candidates { all: candidates, spread, .. } = candidates;
    let turns = || candidates.iter().filter_map(|it| Some((it, it.surroundings.as_ref()?)));
    let meaning = |it: &Candidate| it.cosine().map(|cosine| spread.deviations(cosine));
    let meanings: FxHashMap<(usize, DocId), f32> =
        turns().filter_map(|(it, _)| Some(((it.searched, it.id), meaning(it)?.max(0.0)))).collect();
    let mut threads = FxHashMap::<(usize, u64), f32>::default();
    let (mut speakers, mut best_window) = (Vec::new(), f32::MIN_POSITIVE);
    for (it, around) in turns() {
        let best = threads.entry((it.searched, around.thread)).or_default();
        *best = best.max(meaning(it).unwrap_or(0.0));
        best_window = best_window.max(around.window);
        if !speakers.contains(&around.facts.speaker) {
            speakers.push(around.facts.speaker);
        }
    }
    let subject = query.cues.subject(&speakers);

    for candidate in candidates.iter_mut() {
        let Some(around) = &candidate.surroundings else { continue };
        let mut lent = WORDS_OF_BRIEF * brevity(around.facts.length) * around.window / best_window;
        for (distance, turn) in around.neighbours {
            let Some(turn) = turn else { continue };
            let weight = match distance {
                -2 => TWO_BEFORE * brevity(turn.length) * brevity(around.facts.length),
                -1 if turn.place.is_some_and(|place| place.shape.asks()) => {
                    QUESTION_BEFORE * brevity(turn.length)
                }
                1 => LONG_REPLY * (1.0 - brevity(turn.length)),
                _ => 0.0,
            };
            lent += weight * meanings.get(&(candidate.searched, turn.id)).unwrap_or(&0.0);
        }
        let thread = THREAD * threads[&(candidate.searched, around.thread)];
        let prior = query.cues.prior(&around.facts, subject) + QUOTED * candidate.coverage.powi(8);
        // Borrowed words alone make no match: without the dense lane they would be the only reason.
        let matches =
            candidate.keyword.is_some() || (around.window > 0.0 && candidate.closest.is_some());
        candidate.keyword_lane =
            matches.then(|| WORDS * around.window / best_window + thread / 2.0 + prior);
        candidate.dense_lane = meaning(candidate).map(|own| MEANING * own + lent + thread + prior);
    }
}
