//! The `rerank` argument of the search tools.

use moorline_index::{Hit, RERANK_POOL};

use crate::Call;

/// What a search does between ranking and answering.
pub(crate) struct Reranking<'a> {
    pub(crate) wanted: bool,
    pub(crate) query: &'a str,
    pub(crate) limit: usize,
}

impl Reranking<'_> {
    /// How many hits to search for.
    pub(crate) fn pool(&self) -> usize {
        if self.wanted { self.limit.max(RERANK_POOL) } else { self.limit }
    }

    /// Reorders the pool if that is wanted, and cuts it to the limit. Says why if it could not.
    pub(crate) fn apply<T>(
        &self,
        call: &Call,
        found: &mut Vec<T>,
        hit_of: fn(&mut T) -> &mut Hit,
    ) -> Option<String> {
        let reranker = &call.service.options.reranker;
        let outcome =
            self.wanted.then(|| moorline_index::rerank(self.query, found, hit_of, reranker));
        found.truncate(self.limit);
        outcome?.err()
    }
}
