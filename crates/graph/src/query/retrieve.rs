//! Finding claims by exact name, by words and by meaning.

use std::cmp::Reverse;

use moorline_index::{Confidence, Filter, Query, Source};
use moorline_syntax::ClaimScope;
use moorline_tree::Result;

use crate::documents::COLLECTIONS;
use crate::id::Mention;
use crate::{Claim, ClaimId, Reader, Relation};

/// A name within a question is taken at its word only if it has no more bearers than this.
const FEW_BEARERS: usize = 3;

/// More bearers of one name than this stay in order of path.
const WEIGHED_BEARERS: usize = 300;

/// The most names of one question that are looked up.
const NAMES_LOOKED_UP: usize = 16;

/// A claim that answers a query.
#[derive(Debug, Clone)]
pub struct Found {
    /// The claim.
    pub claim: Claim,
    /// From 0 to 1.
    pub score: f32,
}

/// The answer to a query.
#[derive(Debug, Clone)]
pub struct Retrieved {
    /// Best first.
    pub found: Vec<Found>,
    /// How many claims have the name or any word of the query, or were found by meaning.
    pub total: usize,
    /// Whether the best are likely to answer it.
    pub confidence: Confidence,
    /// Why the answer may be less than complete.
    pub degraded: Vec<String>,
}

impl Reader<'_> {
    /// The best `limit` claims for `query`, which was made from `text`.
    ///
    /// Claims that bear the name asked for come first. Tests rank below the code that they test,
    /// unless the query speaks of tests.
    pub fn retrieve(&self, text: &str, query: &Query, limit: usize) -> Result<Retrieved> {
        let sources = COLLECTIONS.map(|collection| Source {
            index: &self.open.search,
            tx: self.tx,
            collections: vec![collection.to_owned()],
            filter: Filter::default(),
        });
        // A steady depth keeps one page of results in step with the next.
        let ranking = moorline_index::search(
            &query.clone().with_limit((2 * limit).next_multiple_of(100)),
            &sources,
        )?;
        let wants_tests = text.to_lowercase().contains("test");
        let weight = |claim: &Claim| match claim.scope {
            _ if !wants_tests && claim.is_test_code() => 0.6,
            ClaimScope::File => 0.75,
            ClaimScope::Config | ClaimScope::Declaration => 0.9,
            _ => 1.0,
        };

        let (mut named, catalog) = (self.named_in(text)?, self.catalog()?);
        // Of several bearers of a name, one that bears it whole, and then the most called, is meant.
        let callers =
            |claim: &Claim| catalog.mentioning(&[Mention::target(claim.id, Relation::Calls)]).len();
        let is_weighed = named.len() <= WEIGHED_BEARERS;
        named.sort_by_cached_key(|claim| {
            (claim.qualname != text.trim(), Reverse(is_weighed.then(|| callers(claim))))
        });
        let confidence = if named.is_empty() { ranking.confidence } else { Confidence::High };
        // What is named outranks all that only resembles the query.
        let ceiling = if named.is_empty() { 1.0 } else { 0.5 };
        let mut found: Vec<_> =
            named.into_iter().map(|claim| Found { score: weight(&claim), claim }).collect();
        for hit in &ranking.hits {
            let id = ClaimId::parse(&hit.key)
                .filter(|id| found.iter().all(|known| known.claim.id != *id));
            if let Some(claim) = id.map(|id| self.claim(id)).transpose()?.flatten() {
                found.push(Found { score: hit.score * weight(&claim) * ceiling, claim });
            }
        }
        // The sort is stable, and both lists came in an order of their own.
        found.sort_by(|one, other| other.score.total_cmp(&one.score));
        let total = found.len().max(moorline_index::count_matches(query, &sources)?);
        found.truncate(limit);
        Ok(Retrieved { found, total, confidence, degraded: ranking.degraded })
    }

    /// The claims that `text` names as a whole, or else by its words that are written as code.
    fn named_in(&self, text: &str) -> Result<Vec<Claim>> {
        let mut claims = self.bearers(text.trim())?;
        if claims.is_empty() {
            let words = text
                .split_whitespace()
                .map(|word| word.trim_matches(['?', '!', ',', '.', ':', ';', '"', '\'']));
            for word in words.filter(|word| looks_like_code(word)).take(NAMES_LOOKED_UP) {
                let mut bearers = self.bearers(word)?;
                bearers.retain(|claim| !claims.contains(claim));
                claims.extend(if bearers.len() <= FEW_BEARERS { bearers } else { Vec::new() });
            }
        }
        Ok(claims)
    }

    fn bearers(&self, name: &str) -> Result<Vec<Claim>> {
        if let Some(id) = ClaimId::parse(name) {
            return Ok(self.claim(id)?.into_iter().collect());
        }
        let file = self.claims_in(&self.tree_path(name.trim_matches('`')))?.into_iter().next();
        file.map_or_else(|| self.candidates(name, None, &[&ClaimScope::ALL]), |file| Ok(vec![file]))
    }
}

fn looks_like_code(word: &str) -> bool {
    word.contains(['_', '.', '`', '(', '/', ':']) || word.chars().skip(1).any(char::is_uppercase)
}
