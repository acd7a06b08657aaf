//! Gathers the best of each lane, and scores each of them in the other lane too.

use moorline_scoring::analysis::{Kind, Term};
use moorline_scoring::vector::Probe;
use moorline_sql::{Result, Tx};

use super::query_vector::QueryVector;
use super::scope::Scope;
use super::threads::{Surroundings, Threads};
use super::{Mode, Query, Source, TermStatistics};
use crate::dense::{self, Closest, Spread};
use crate::doc_set::{DocId, DocSet, id_list};
use crate::embedding::StoredModel;
use crate::keyword::{Matches, Statistics};

/// How many documents each lane puts forward, at least.
const DEPTH: usize = 50;
/// How many of a lane's best turns bring their neighbours along.
const LEADING_TURNS: usize = 20;
/// In a larger collection, prefixes would double the time of a search for a slight gain.
const MAX_DOCUMENTS_FOR_PREFIXES: u64 = 50_000;

/// One collection of one source.
pub(super) struct Searched<'a> {
    pub(super) source: usize,
    pub(super) tx: &'a Tx<'a>,
    pub(super) scope: Scope,
}

#[derive(Default)]
pub(super) struct Candidate {
    /// Its collection's position in [`Candidates::searched`].
    pub(super) searched: usize,
    pub(super) id: DocId,
    pub(super) time: i64,
    /// See [`Filter::is_dated`](super::Filter::is_dated).
    pub(super) is_dated: bool,
    /// BM25, as a share of what an average document with every term would score.
    pub(super) keyword: Option<f32>,
    /// BM25, in words that only one document holds.
    pub(super) rare_words: f32,
    /// The share of the query's worth in the words that it holds.
    pub(super) coverage: f32,
    /// The share of the query's worth in the identifiers that it holds whole.
    pub(super) exact: f32,
    pub(super) closest: Option<Closest>,
    pub(super) surroundings: Option<Surroundings>,
    /// What each lane orders by.
    pub(super) keyword_lane: Option<f32>,
    pub(super) dense_lane: Option<f32>,
    pub(super) keyword_rank: Option<usize>,
    pub(super) dense_rank: Option<usize>,
    pub(super) score: f32,
}

/// The candidates of every source.
#[derive(Default)]
pub(super) struct Candidates<'a> {
    pub(super) searched: Vec<Searched<'a>>,
    pub(super) all: Vec<Candidate>,
    pub(super) spread: Spread,
    pub(super) degraded: Vec<String>,
    pub(super) statistics: Vec<TermStatistics>,
}

/// The lanes that can run on one source.
struct Lanes<'a> {
    query: &'a Query,
    source: &'a Source<'a>,
    probe: Option<&'a Probe>,
    statistics: Statistics,
}

impl<'a> Candidates<'a> {
    pub(super) fn gather(query: &Query, sources: &[Source<'a>]) -> Result<Self> {
        let mut candidates = Self::default();
        if let Some(Err(reason)) = &query.vector {
            candidates.degrade(format!("searched by keyword only: {reason}"));
        }
        let mut pending = 0;
        for (position, source) in sources.iter().enumerate() {
            let scopes = Scope::open(source.index, source.tx, &source.collections, &source.filter)?;
            let probe = candidates.usable_probe(query, source.tx)?;
            let unembedded: u64 = scopes.iter().map(|scope| scope.collection.pending).sum();
            pending += probe.map_or(0, |_| unembedded);
            let by_keyword = query.mode != Mode::Semantic || probe.is_none() || unembedded > 0;
            let (matches, statistics) = match_terms(query, source.tx, &scopes, by_keyword)?;
            let lanes = Lanes { query, source, probe, statistics };
            for (scope, matches) in scopes.into_iter().zip(&matches) {
                source.tx.deadline().check()?;
                candidates.add(&lanes, &scope, matches)?;
                candidates.searched.push(Searched { source: position, tx: source.tx, scope });
            }
            let Statistics { worth, mean_words, .. } = lanes.statistics;
            candidates.statistics.push(TermStatistics { worth, mean_words });
        }
        if pending > 0 {
            candidates.degrade(format!(
                "vectors pending for {pending} of the entries, which are found by keyword only"
            ));
        }
        Ok(candidates)
    }

    fn degrade(&mut self, reason: String) {
        if !self.degraded.contains(&reason) {
            self.degraded.push(reason);
        }
    }

    fn usable_probe<'q>(&mut self, query: &'q Query, tx: &Tx<'_>) -> Result<Option<&'q Probe>> {
        let Some(Ok(QueryVector { probe, .. })) = &query.vector else { return Ok(None) };
        let conflict_with = StoredModel::read(tx)?.and_then(|it| it.conflict_with(&query.embedder));
        let Some(reason) = conflict_with else { return Ok(Some(probe)) };
        self.degrade(format!("searched by keyword only: {reason}"));
        Ok(None)
    }

    fn add(&mut self, lanes: &Lanes<'_>, scope: &Scope, matches: &Matches) -> Result<()> {
        let lists = lanes.shortlists(scope, matches, &mut self.spread)?;
        let mut ids: Vec<DocId> = lists.iter().flatten().map(|(id, _)| *id).collect();
        let threads = Threads::of(&scope.catalog, ids.iter().copied());
        for (id, _) in lists.iter().flat_map(|list| list.iter().take(LEADING_TURNS)) {
            let around =
                scope.catalog.entry(*id).into_iter().flat_map(|entry| threads.around(&entry));
            ids.extend(
                around
                    .filter_map(|(_, turn)| Some(turn?.id))
                    .filter(|&id| scope.allowed.contains(id)),
            );
        }
        ids.sort_unstable();
        ids.dedup();
        let compare = |probe| {
            dense::compare(lanes.source.tx, &scope.collection, probe, &id_list(ids.iter().copied()))
        };
        let mut closest = lanes.probe.map(compare).transpose()?.unwrap_or_default();
        for entry in ids.into_iter().filter_map(|id| scope.catalog.entry(id)) {
            let mut candidate = Candidate {
                searched: self.searched.len(),
                id: entry.id,
                time: entry.time,
                is_dated: lanes.source.filter.is_dated,
                closest: closest.remove(&entry.id),
                surroundings: threads.surroundings(&entry, matches, &lanes.statistics),
                ..Candidate::default()
            };
            candidate.weigh_terms(lanes.query, matches, &lanes.statistics);
            candidate.keyword_lane = candidate.keyword;
            candidate.dense_lane = candidate.cosine();
            if candidate.keyword.is_some() || candidate.closest.is_some() {
                self.all.push(candidate);
            }
        }
        Ok(())
    }
}

/// The postings of the query's terms in each collection, and their pooled statistics.
fn match_terms(
    query: &Query,
    tx: &Tx<'_>,
    scopes: &[Scope],
    by_keyword: bool,
) -> Result<(Vec<Matches>, Statistics)> {
    let documents = scopes.iter().map(|scope| scope.collection.documents).sum();
    let is_read =
        |kind| by_keyword && (kind != Kind::Prefix || documents <= MAX_DOCUMENTS_FOR_PREFIXES);
    let terms = query.terms.as_slice().iter();
    let forms: Vec<&[Term]> =
        terms.map(|term| if is_read(term.kind) { &*term.forms } else { &[] }).collect();
    let matches = scopes
        .iter()
        .map(|scope| scope.catalog.postings(tx, &scope.collection, &forms).map(Matches));
    let matches = matches.collect::<Result<Vec<_>>>()?;
    let words = scopes.iter().map(|scope| scope.catalog.words).sum();
    let statistics = Statistics::new(&query.terms, is_read, (documents, words), &matches);
    Ok((matches, statistics))
}

impl Lanes<'_> {
    /// Each lane's best: of all that is allowed, and again of what the query singles out.
    fn shortlists(
        &self,
        scope: &Scope,
        matches: &Matches,
        spread: &mut Spread,
    ) -> Result<Vec<Vec<(DocId, f32)>>> {
        let (Source { index, tx, .. }, depth) = (self.source, self.query.limit.max(DEPTH));
        let by_words = |among| matches.best(&self.statistics, among, depth);
        let (holders, dated) =
            (self.identifier_holders(scope, matches), self.of_named_dates(scope));
        let mut lists = vec![by_words(&scope.allowed)];
        lists.extend(holders.iter().chain(&dated).map(by_words));
        if let Some(probe) = self.probe {
            let by_meaning =
                |among, spread| index.nearest(tx, &scope.collection, probe, among, depth, spread);
            lists.push(by_meaning(&scope.allowed, spread)?);
            let mut unused = Spread::default();
            lists.extend(dated.as_ref().map(|dated| by_meaning(dated, &mut unused)).transpose()?);
        }
        Ok(lists)
    }

    fn identifier_holders(&self, scope: &Scope, matches: &Matches) -> Option<DocSet> {
        let lists = self.query.terms.as_slice().iter().zip(&matches.0);
        let postings =
            lists.filter(|(term, _)| term.kind == Kind::Identifier).flat_map(|(_, list)| list);
        scope.allowed.among(postings.map(|posting| posting.id))
    }

    fn of_named_dates(&self, scope: &Scope) -> Option<DocSet> {
        let cues = &self.query.cues;
        if cues.dates.is_empty() {
            return None;
        }
        let dated = scope.catalog.entries().filter(|entry| {
            (self.source.filter.is_dated || entry.place.is_some())
                && cues.nearness(entry.time) > 0.0
        });
        scope.allowed.among(dated.map(|entry| entry.id))
    }
}

impl Candidate {
    pub(super) fn cosine(&self) -> Option<f32> {
        self.closest.as_ref().map(|closest| closest.cosine)
    }

    fn weigh_terms(&mut self, query: &Query, matches: &Matches, statistics: &Statistics) {
        let terms = query.terms.as_slice();
        let words =
            || terms.iter().zip(&statistics.worth).filter(|(term, _)| term.kind != Kind::Prefix);
        let whole: f32 = words().map(|(_, worth)| worth).sum();
        let mut sum = 0.0;
        for (at, score) in matches.held(statistics, self.id) {
            sum += score;
            if terms[at].kind != Kind::Prefix {
                self.coverage += statistics.worth[at] / whole;
            }
            if terms[at].kind == Kind::Identifier {
                let parts = words().filter(|(part, _)| part.token == terms[at].token);
                self.exact += parts.map(|(_, worth)| worth).sum::<f32>() / whole;
            }
        }
        self.rare_words = sum / statistics.rarest;
        self.keyword = (self.coverage > 0.0).then(|| sum / statistics.worth.iter().sum::<f32>());
    }
}
