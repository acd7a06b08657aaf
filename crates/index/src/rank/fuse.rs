//! Turns the lanes' ranks into one score.

use moorline_scoring::fusion::{ranks, reciprocal};

use super::candidates::{Candidate, Candidates};
use super::weights::keyword_weight;

/// Scores the candidates, and sorts them best first.
pub(super) fn fuse(candidates: &mut Candidates<'_>) {
    let keyword_weight = keyword_weight(candidates);
    let Candidates { searched, all: candidates, .. } = candidates;
    let dense_lane: Vec<_> = candidates.iter().map(|it| it.dense_lane).collect();
    for (candidate, rank) in candidates.iter_mut().zip(ranks(&dense_lane)) {
        candidate.dense_rank = rank;
    }
    let strongest = strongest_keyword(candidates);
    // Words speak only for the part of the query that they found. On the rest all are tied, so one
    // chance word does not beat a paraphrase.
    let matched = candidates.iter().filter(|it| it.keyword_lane.is_some()).count();
    let tied = (1.0 - strongest) * reciprocal(matched + 1);
    let most_exact = candidates.iter().map(exact_bonus).fold(0.0, f32::max);

    for of_source in
        candidates.chunk_by_mut(|a, b| searched[a.searched].source == searched[b.searched].source)
    {
        // The first of a source with only weak matches is not the equal of another source's first.
        let strength = strongest_keyword(of_source) / strongest.max(f32::MIN_POSITIVE);
        let scores: Vec<_> = of_source.iter().map(|it| it.keyword_lane).collect();
        for (candidate, rank) in of_source.iter_mut().zip(ranks(&scores)) {
            candidate.keyword_rank = rank;
            let keyword = strength * rank.map_or(0.0, reciprocal);
            let keyword = if candidate.dense_rank.is_some() { keyword.max(tied) } else { keyword };
            // A document that still waits for its vectors is not marked down for that.
            let dense =
                candidate.dense_rank.map_or(keyword * candidate.coverage.min(1.0), reciprocal);
            let fused = keyword_weight * keyword + (1.0 - keyword_weight) * dense;
            candidate.score = ((fused + exact_bonus(candidate)) / (1.0 + most_exact)).min(1.0);
        }
    }
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.time.cmp(&a.time)));
}

/// An identifier that makes up half of a query outweighs both lanes together; one name in a long
/// sentence only tips the scale.
fn exact_bonus(candidate: &Candidate) -> f32 {
    let halves = 2.0 * candidate.exact;
    halves.min(halves.powi(3))
}

fn strongest_keyword(candidates: &[Candidate]) -> f32 {
    candidates.iter().map(|it| it.coverage).fold(0.0, f32::max)
}
