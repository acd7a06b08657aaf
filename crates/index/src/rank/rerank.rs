//! An optional second look at the best hits, by a model that reads each beside the query.

use moorline_embed::Reranker;
use moorline_search::fusion::{ranks, reciprocal};

use super::query::MODEL_PATIENCE;
use super::{Query, Ranking};

/// How many hits are read, unless more were asked for.
const POOL: usize = 30;
/// The cross-encoder is one more lane: it sees neither a turn's conversation nor all of a long text.
const WEIGHT: f32 = 0.4;

impl Query {
    /// The same query, for enough hits to give to [`rerank`](Self::rerank).
    pub fn for_reranking(&self) -> Self {
        self.clone().with_limit(self.limit.max(POOL))
    }

    /// Reorders the hits and cuts them to this query's limit. It infers, so call it outside any
    /// transaction. If the model cannot be had, the order stays and the ranking says why.
    pub fn rerank(&self, mut ranking: Ranking, reranker: &Reranker) -> Ranking {
        let passages: Vec<String> =
            ranking.hits.iter().map(|hit| format!("{}{}", hit.heading, hit.passage)).collect();
        let model = reranker.model(MODEL_PATIENCE).map_err(|reason| reason.to_string());
        match model
            .and_then(|model| model.score(&self.text, &passages).map_err(|error| error.to_string()))
        {
            Ok(logits) => {
                let logits: Vec<_> = logits.into_iter().map(Some).collect();
                for (hit, rank) in ranking.hits.iter_mut().zip(ranks(&logits)) {
                    hit.score += WEIGHT * (rank.map_or(0.0, reciprocal) - hit.score);
                }
                ranking.hits.sort_by(|a, b| b.score.total_cmp(&a.score));
            }
            Err(reason) => ranking.degraded.push(format!("not reranked: {reason}")),
        }
        ranking.hits.truncate(self.limit);
        ranking
    }
}
