//! How many documents a query's words touch, for saying how many a limit left out.

use moorline_scoring::analysis::{Kind, Term};
use moorline_sql::Result;

use super::scope::Scope;
use super::{Query, Source};

/// Counts the documents of `sources` that hold any of the query's terms.
pub fn count_matches(query: &Query, sources: &[Source<'_>]) -> Result<usize> {
    let words = query.terms.as_slice().iter().filter(|term| term.kind != Kind::Prefix);
    let forms: Vec<&[Term]> = words.map(|term| &*term.forms).collect();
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
