//! The ranking pipeline: filter, gather each lane's best, fuse, and read the winners.

mod candidates;
mod closeness;
mod confidence;
mod context;
mod count;
mod fuse;
mod hits;
mod near_duplicates;
mod query;
mod query_vector;
mod rerank;
mod scope;
mod similar;
mod threads;
mod weights;

use moorline_sql::{Result, Tx};

pub use confidence::Confidence;
pub use count::count_matches;
pub use hits::Hit;
pub use near_duplicates::NearDuplicates;
pub use query::{Mode, Query};
pub use rerank::{RERANK_POOL, rerank};
pub use scope::Filter;
pub use similar::Similar;

use crate::Index;
use candidates::Candidates;

/// Collections of one database that are searched as one body of text. Each source has its own
/// keyword statistics and ranks, so that a large one cannot crowd out a small one.
pub struct Source<'a> {
    /// The index that holds them.
    pub index: &'a Index,
    /// A transaction on that index's database.
    pub tx: &'a Tx<'a>,
    /// Their names. One that does not exist is empty.
    pub collections: Vec<String>,
    /// Which of their documents may be returned.
    pub filter: Filter,
}

/// The answer to a query.
#[derive(Debug, Clone)]
pub struct Ranking {
    /// Best first.
    pub hits: Vec<Hit>,
    /// Whether the best hits are likely to answer the query.
    pub confidence: Confidence,
    /// Why the answer may be less than complete.
    pub degraded: Vec<String>,
    /// Those of each source, for whoever looks more closely at the hits.
    pub statistics: Vec<TermStatistics>,
}

/// What a source's documents say of a query's terms.
#[derive(Debug, Clone, Default)]
pub struct TermStatistics {
    /// Each term's weight times its rarity.
    pub worth: Vec<f32>,
    /// How long a document is on average.
    pub mean_words: f32,
}

/// Ranks the documents of `sources`.
pub fn search(query: &Query, sources: &[Source<'_>]) -> Result<Ranking> {
    let mut candidates = Candidates::gather(query, sources)?;
    context::apply(query, &mut candidates);
    fuse::fuse(&mut candidates);
    let hits = hits::read(query, &candidates)?;
    Ok(Ranking {
        hits,
        confidence: confidence::judge(query, &candidates),
        degraded: candidates.degraded,
        statistics: candidates.statistics,
    })
}
