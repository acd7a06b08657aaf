//! How many documents a query's words touch, for saying how many a limit left out.

use moorline_db::Result;
use moorline_search::analysis::Term;

use super::scope::Scope;
use super::{Query, Source};

/// Counts the documents of `sources` that hold any of the query's terms.
pub fn count_matches(query: &Query, sources: &[Source<'_>]) -> Result<usize> {
    let forms: Vec<&[Term]> = query.terms.as_slice().iter().map(|term| &*term.forms).collect();
    let mut count = 0;
    for Source { index, tx, collections, filter } in sources {
        for scope in Scope::open(index, tx, collections, filter)? {
            let postings = scope.catalog.postings(tx, &scope.collection, &forms)?;
            let mut ids: Vec<_> = postings.iter().flatten().map(|posting| posting.id).collect();
            ids.retain(|id| scope.allowed.contains(*id));
            ids.sort_unstable();
            ids.dedup();
            count += ids.len();
        }
    }
    Ok(count)
}
