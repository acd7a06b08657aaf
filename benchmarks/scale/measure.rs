//! Times searches, and checks the dense lane against a scan of every vector.

use std::hint::black_box;
use std::time::Instant;

use moorline_embed::Role;
use moorline_index::{Document, Embed, Filter, Index, Mode, Query, Ranking, Source, search};
use moorline_scoring::Top;
use moorline_scoring::vector::Probe;
use moorline_sql::{Deadline, Org, params};
use serde_json::{Value, json};

use crate::Result;

pub(crate) const LIMIT: usize = 10;

pub(crate) fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_micros() as f64 / 1000.0
}

/// How long this thread has run, on Linux.
pub(crate) fn cpu_milliseconds() -> Option<f64> {
    std::thread::yield_now();
    let line = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    Some(line.split(' ').next()?.parse::<f64>().ok()? / 1e6)
}

pub(crate) fn percentile(times: &[f64], percent: usize) -> Option<f64> {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get(sorted.len() * percent / 100).copied()
}

pub(crate) struct Searcher {
    pub(crate) index: Index,
    pub(crate) collection: &'static str,
}

impl Searcher {
    pub(crate) fn search(&self, query: &Query, filter: &Filter) -> Result<Ranking> {
        let (index, collections, filter) =
            (&self.index, vec![self.collection.to_owned()], filter.clone());
        let ranking = index.database().read(&Org::local(), &Deadline::none(), |tx| {
            search(query, &[Source { index, tx, collections, filter }])
        })?;
        if ranking.hits.len() < LIMIT || !ranking.degraded.is_empty() {
            return Err(
                format!("{} hits, degraded by {:?}", ranking.hits.len(), ranking.degraded).into()
            );
        }
        Ok(ranking)
    }

    /// Each query's time, asked once.
    pub(crate) fn times(&self, queries: &[Query], filter: &Filter) -> Result<Vec<f64>> {
        queries.iter().map(|query| self.time(query, filter)).collect()
    }

    /// The same, each after a write through other connections and caches.
    pub(crate) fn times_after_writes(&self, queries: &[Query], writer: &Index) -> Result<Vec<f64>> {
        let time = |(round, query)| {
            let document = Document {
                key: "extra".to_owned(),
                text: format!("round {round}"),
                ..Document::default()
            };
            let prepared = writer.prepare(vec![document], Embed::Now, &Deadline::none());
            writer.database().write(&Org::local(), &Deadline::none(), |tx| {
                writer.put(tx, self.collection, &prepared)
            })?;
            self.time(query, &Filter::default())
        };
        queries.iter().take(20).enumerate().map(time).collect()
    }

    /// The share of the exact ten nearest that a search by meaning returns, and how long it takes
    /// just to read every vector once.
    pub(crate) fn against_exact_scan(&self, questions: &[String]) -> Result<Value> {
        let (keys, rows) = self.all_vectors()?;
        let (model, mut found, mut passes) = (self.index.embedder().fetch(|_| {})?, 0, Vec::new());
        for text in questions {
            let mut exact = Top::new(LIMIT);
            for (key, cosine) in
                keys.iter().zip(Probe::new(model.embed(text, Role::Query)?).cosines(&rows))
            {
                exact.offer(key, cosine);
            }
            let query =
                Query::new(text, Mode::Semantic, LIMIT, self.index.embedder(), &Deadline::none());
            let hits = self.search(&query, &Filter::default())?.hits;
            found += exact
                .into_sorted()
                .iter()
                .filter(|(key, _)| hits.iter().any(|hit| hit.key == **key))
                .count();

            let started = Instant::now();
            black_box(black_box(&rows).iter().fold(0, |sum: u8, byte| sum ^ byte));
            passes.push(milliseconds(started));
        }
        Ok(json!({
            "top_ten_percent": 100.0 * found as f64 / (questions.len() * LIMIT) as f64,
            "one_pass_ms": percentile(&passes, 50),
        }))
    }

    fn time(&self, query: &Query, filter: &Filter) -> Result<f64> {
        let started = Instant::now();
        self.search(query, filter).map(|_| milliseconds(started))
    }

    fn all_vectors(&self) -> Result<(Vec<String>, Vec<u8>)> {
        let mut rows = Vec::new();
        let keys = self.index.database().read(&Org::local(), &Deadline::none(), |tx| {
            tx.query(
                "SELECT key, vectors FROM index_collections JOIN index_documents USING (org, collection) \
                 JOIN index_vectors USING (org, collection, document) WHERE org = :org AND name = ?1",
                params![self.collection],
                |row| {
                    rows.extend_from_slice(row.get(1)?);
                    row.get(0)
                },
            )
        })?;
        Ok((keys, rows))
    }
}
