//! Gathers the best of each lane, and scores each of them in the other lane too.

use moorline_db::{Result, Tx};
use moorline_search::analysis::Term;
use moorline_search::vector::Probe;

use super::scope::Scope;
use super::{Mode, Query, Source};
use crate::dense::{self, Closest, Spread};
use crate::doc_set::{DocId, DocSet, id_list};
use crate::embedding::Recorded;
use crate::keyword::{Matches, Statistics};

/// How many documents each lane puts forward, at least.
const DEPTH: usize = 50;

/// One collection of one source.
pub(super) struct Searched<'a> {
    pub(super) source: usize,
    pub(super) tx: &'a Tx<'a>,
    pub(super) scope: Scope,
}

#[derive(Default)]
pub(super) struct Candidate {
    /// Its collection's position in [`Field::searched`].
    pub(super) searched: usize,
    pub(super) id: DocId,
    pub(super) time: i64,
    /// BM25 as a share of what a document with every term would score.
    pub(super) keyword: Option<f32>,
    /// The share of the query's worth in the terms that it holds.
    pub(super) coverage: f32,
    /// The share of the query's worth in the identifiers that it holds whole.
    pub(super) exact: f32,
    pub(super) closest: Option<Closest>,
    pub(super) keyword_rank: Option<usize>,
    pub(super) dense_rank: Option<usize>,
    pub(super) score: f32,
}

/// Everything that is in the running.
#[derive(Default)]
pub(super) struct Field<'a> {
    pub(super) searched: Vec<Searched<'a>>,
    pub(super) candidates: Vec<Candidate>,
    pub(super) spread: Spread,
    pub(super) degraded: Vec<String>,
}

impl<'a> Field<'a> {
    pub(super) fn gather(query: &Query, sources: &[Source<'a>]) -> Result<Self> {
        let mut field = Self::default();
        if let Some(Err(reason)) = &query.probe {
            field.degrade(format!("searched by keyword only: {reason}"));
        }
        let mut pending = 0;
        for (position, source) in sources.iter().enumerate() {
            let scopes = Scope::open(source.index, source.tx, &source.collections, &source.filter)?;
            let probe = field.usable_probe(query, source.tx)?;
            let unembedded: u64 = scopes.iter().map(|scope| scope.collection.pending).sum();
            pending += probe.map_or(0, |_| unembedded);
            let by_keyword = query.mode != Mode::Semantic || probe.is_none() || unembedded > 0;
            field.add_source(query, (position, source), scopes, probe, by_keyword)?;
        }
        if pending > 0 {
            field.degrade(format!(
                "vectors pending for {pending} of the entries, which are found by keyword only"
            ));
        }
        Ok(field)
    }

    fn degrade(&mut self, reason: String) {
        if !self.degraded.contains(&reason) {
            self.degraded.push(reason);
        }
    }

    fn usable_probe<'q>(&mut self, query: &'q Query, tx: &Tx<'_>) -> Result<Option<&'q Probe>> {
        let Some(Ok(probe)) = &query.probe else { return Ok(None) };
        let recorded = Recorded::read(tx)?;
        let objection = recorded
            .and_then(|recorded| recorded.objection(&query.model, Some(probe.dimensions())));
        let Some(reason) = objection else { return Ok(Some(probe)) };
        self.degrade(format!("searched by keyword only: {reason}"));
        Ok(None)
    }

    fn add_source(
        &mut self,
        query: &Query,
        (position, source): (usize, &Source<'a>),
        scopes: Vec<Scope>,
        probe: Option<&Probe>,
        by_keyword: bool,
    ) -> Result<()> {
        let (tx, depth) = (source.tx, query.limit.max(DEPTH));
        let forms: Vec<&[Term]> = query.terms.as_slice().iter().map(|term| &*term.forms).collect();
        let matches = scopes
            .iter()
            .map(|scope| scope.catalog.postings(tx, &scope.collection, &forms).map(Matches));
        let matches = matches.collect::<Result<Vec<_>>>()?;
        let statistics = Statistics::new(
            &query.terms,
            scopes.iter().map(|scope| scope.collection.documents).sum(),
            scopes.iter().map(|scope| scope.catalog.words).sum(),
            &matches.iter().collect::<Vec<_>>(),
        );
        for (scope, matches) in scopes.into_iter().zip(&matches) {
            tx.deadline().check()?;
            let mut best = Vec::new();
            if by_keyword {
                best.extend(matches.best(&statistics, &scope.allowed, depth));
                if let Some(holders) = identifier_holders(query, matches, &scope.allowed) {
                    best.extend(matches.best(&statistics, &holders, depth));
                }
            }
            if let Some(probe) = probe {
                let blocks = source.index.blocks(tx, &scope.collection, probe.dimensions())?;
                best.extend(blocks.nearest(
                    tx,
                    &scope.collection,
                    probe,
                    &scope.allowed,
                    depth,
                    &mut self.spread,
                )?);
            }
            let mut ids: Vec<DocId> = best.into_iter().map(|(id, _)| id).collect();
            ids.sort_unstable();
            ids.dedup();
            let compare =
                |probe| dense::compare(tx, &scope.collection, probe, &id_list(ids.iter().copied()));
            let mut closest = probe.map(compare).transpose()?.unwrap_or_default();
            for id in ids {
                let mut candidate = Candidate {
                    searched: self.searched.len(),
                    id,
                    time: scope.catalog.entry(id).map_or(0, |entry| entry.time),
                    closest: closest.remove(&id),
                    ..Candidate::default()
                };
                if by_keyword {
                    candidate.weigh_terms(query, matches, &statistics);
                }
                self.candidates.push(candidate);
            }
            self.searched.push(Searched { source: position, tx, scope });
        }
        Ok(())
    }
}

/// The allowed documents that hold one of the query's identifiers, if it has any.
fn identifier_holders(query: &Query, matches: &Matches, allowed: &DocSet) -> Option<DocSet> {
    let lists = query.terms.as_slice().iter().zip(&matches.0).filter(|(term, _)| term.identifier);
    let mut holders = lists.flat_map(|(_, list)| list).map(|posting| posting.id).peekable();
    holders.peek()?;
    Some(holders.filter(|&id| allowed.contains(id)).collect())
}

impl Candidate {
    fn weigh_terms(&mut self, query: &Query, matches: &Matches, statistics: &Statistics) {
        let terms = query.terms.as_slice();
        let total: f32 = statistics.worth.iter().sum();
        for (term, score) in matches.held(statistics, self.id) {
            *self.keyword.get_or_insert(0.0) += score / total;
            self.coverage += statistics.worth[term] / total;
            if terms[term].identifier {
                let parts = terms
                    .iter()
                    .zip(&statistics.worth)
                    .filter(|(part, _)| part.token == terms[term].token);
                self.exact += parts.map(|(_, worth)| worth).sum::<f32>() / total;
            }
        }
    }
}
