//! The ranking pipeline: filter, gather each lane's best, fuse, and read the winners.

mod candidates;
mod confidence;
mod context;
mod count;
mod fuse;
mod hits;
mod meaning;
mod query;
mod rerank;
mod scope;
mod similar;
mod threads;
mod twins;
mod weights;

use moorline_db::{Result, Tx};

pub use confidence::Confidence;
pub use count::count_matches;
pub use hits::Hit;
pub use query::{Mode, Query};
pub use rerank::{RERANK_POOL, rerank};
pub use scope::Filter;
pub use similar::Similar;
pub use twins::Twins;

use crate::Index;
use candidates::Field;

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
}

/// Ranks the documents of `sources`.
pub fn search(query: &Query, sources: &[Source<'_>]) -> Result<Ranking> {
    let mut field = Field::gather(query, sources)?;
    context::apply(query, &mut field);
    fuse::fuse(&mut field);
    let hits = hits::read(query, &field)?;
    Ok(Ranking { hits, confidence: confidence::judge(query, &field), degraded: field.degraded })
}
