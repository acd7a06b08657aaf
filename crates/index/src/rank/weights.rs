//! How far to trust each lane for one query. With equal weights, fusion loses to its better lane
//! whenever the other is weak: an English model on Chinese, or keywords on code.
//!
//! A lane earns its vote by how far its first stands ahead of its second and its tenth. The weights
//! are log odds, rounded from one fit to prose, code, chat and other languages, in large and small
//! collections.

use super::candidates::{Candidate, Candidates};

const FOR_WORDS: f32 = 0.2;
const WORDS_OVER_SECOND: f32 = 0.8;
const WORDS_OVER_TENTH: f32 = 1.1;
const MEANING_OVER_SECOND: f32 = 3.5;
const MEANING_OVER_TENTH: f32 = 2.2;
const MEANING_OVER_MEAN: f32 = 2.0;

/// The keyword lane's share of the vote, from 0 to 1.
pub(super) fn keyword_weight(candidates: &Candidates<'_>) -> f32 {
    let words = descending(candidates, |it| it.keyword.map(|_| it.rare_words));
    let cosines = descending(candidates, Candidate::cosine);
    let Some(nearest) = cosines.first() else { return 1.0 };
    let Some(best) = words.first() else { return 0.0 };
    let mean = candidates.spread.mean();
    let words_over = |place: usize| (best - words.get(place).unwrap_or(&0.0)).ln_1p();
    let meaning_over =
        |cosine: Option<&f32>| (nearest - cosine.unwrap_or(&mean)) / (1.0 - mean).max(1e-3);
    let odds = FOR_WORDS + WORDS_OVER_SECOND * words_over(1) + WORDS_OVER_TENTH * words_over(9)
        - MEANING_OVER_SECOND * meaning_over(cosines.get(1))
        - MEANING_OVER_TENTH * meaning_over(cosines.get(9))
        - MEANING_OVER_MEAN * meaning_over(None);
    1.0 / (1.0 + (-odds).exp())
}

/// One lane's scores, best first.
pub(super) fn descending(
    candidates: &Candidates<'_>,
    score: impl Fn(&Candidate) -> Option<f32>,
) -> Vec<f32> {
    let mut scores: Vec<f32> = candidates.all.iter().filter_map(score).collect();
    scores.sort_unstable_by(|a, b| b.total_cmp(a));
    scores
}
