//! An optional second look at the best hits, by a model that reads each beside the query.

use moorline_embed::Reranker;
use moorline_scoring::fusion::{ranks, reciprocal};

use super::Hit;
use super::query::MODEL_PATIENCE;

/// How many hits to give to [`rerank`], unless more are wanted back.
pub const RERANK_POOL: usize = 30;
/// The cross-encoder is one more lane: it sees neither a turn's conversation nor all of a long text.
const WEIGHT: f32 = 0.3;

/// Rescores and reorders `found`, each of which holds a hit. It infers, so call it outside any
/// transaction. If the model cannot be had, nothing changes, and the error is fit for `degraded`.
pub fn rerank<T>(
    query: &str,
    found: &mut Vec<T>,
    hit_of: fn(&mut T) -> &mut Hit,
    reranker: &Reranker,
) -> Result<(), String> {
    let model =
        reranker.model(MODEL_PATIENCE).map_err(|reason| format!("not reranked: {reason}"))?;
    let passages: Vec<String> =
        found.iter_mut().map(hit_of).map(|hit| format!("{}{}", hit.heading, hit.passage)).collect();
    let logits = model.score(query, &passages).map_err(|error| format!("not reranked: {error}"))?;
    let logits: Vec<_> = logits.into_iter().map(Some).collect();
    let rescored = found.drain(..).zip(ranks(&logits)).map(|(mut item, rank)| {
        let hit = hit_of(&mut item);
        hit.score += WEIGHT * (rank.map_or(0.0, reciprocal) - hit.score);
        (hit.score, item)
    });
    let mut rescored: Vec<(f32, T)> = rescored.collect();
    rescored.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.extend(rescored.into_iter().map(|(_, item)| item));
    Ok(())
}
