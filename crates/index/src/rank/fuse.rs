//! Turns the lanes' ranks into one score.

use moorline_search::fusion::{ranks, reciprocal};

use super::Query;
use super::candidates::{Candidate, Field};

/// An identifier that makes up half of a query outweighs both lanes together.
const EXACT_WEIGHT: f32 = 2.0;

/// Scores the candidates, and sorts them best first.
pub(super) fn fuse(_query: &Query, field: &mut Field<'_>) {
    let Field { searched, candidates, .. } = field;
    let cosines: Vec<_> =
        candidates.iter().map(|it| it.closest.as_ref().map(|closest| closest.cosine)).collect();
    for (candidate, rank) in candidates.iter_mut().zip(ranks(&cosines)) {
        candidate.dense_rank = rank;
    }
    let strongest = strongest_keyword(candidates);
    let dense_weight = if cosines.iter().any(Option::is_some) { 0.5 } else { 0.0 };
    let keyword_weight = if strongest > 0.0 { 0.5 } else { 0.0 };
    let lanes = f32::max(dense_weight + keyword_weight, 0.5);
    let most_exact = candidates.iter().map(|it| it.exact).fold(0.0, f32::max);

    for of_source in
        candidates.chunk_by_mut(|a, b| searched[a.searched].source == searched[b.searched].source)
    {
        // The first of a source with only weak matches is not the equal of another source's first.
        let strength = strongest_keyword(of_source) / strongest.max(f32::MIN_POSITIVE);
        let scores: Vec<_> = of_source.iter().map(|it| it.keyword).collect();
        for (candidate, rank) in of_source.iter_mut().zip(ranks(&scores)) {
            candidate.keyword_rank = rank;
            let keyword = strength * rank.map_or(0.0, reciprocal);
            // A document that still waits for its vectors is not marked down for that.
            let dense = candidate.dense_rank.map_or(keyword * candidate.coverage, reciprocal);
            let fused = (keyword_weight * keyword + dense_weight * dense) / lanes;
            candidate.score = ((fused + EXACT_WEIGHT * candidate.exact)
                / (1.0 + EXACT_WEIGHT * most_exact))
                .min(1.0);
        }
    }
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.time.cmp(&a.time)));
}

fn strongest_keyword(candidates: &[Candidate]) -> f32 {
    candidates.iter().map(|it| it.coverage).fold(0.0, f32::max)
}
