//! Reciprocal rank fusion.

/// Small, so that the head of a lane counts for much more than its tail.
const K: f32 = 5.0;

/// What a lane gives to its entry at `rank`, counted from 1: 1 for the first, then less.
pub fn reciprocal(rank: usize) -> f32 {
    (K + 1.0) / (K + rank as f32)
}

/// The rank of each score, counted from 1. Equal scores share a rank, so that the order in which
/// documents were written decides nothing.
pub fn ranks(scores: &[Option<f32>]) -> Vec<Option<usize>> {
    let mut sorted: Vec<f32> = scores.iter().flatten().copied().collect();
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    let rank = |score: f32| sorted.partition_point(|&other| other > score) + 1;
    scores.iter().map(|score| score.map(rank)).collect()
}
