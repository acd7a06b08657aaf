//! The nearest documents on PostgreSQL, found in the database so that no replica holds vectors.
//!
//! A small or narrowly filtered collection is scanned exactly. A large one gets an HNSW graph of
//! its own, as a partial index, so that no other collection or organisation can crowd out its hits.

use half::f16;
use moorline_scoring::vector::{Probe, Rows};
use moorline_sql::{Dialect, Result, Tx, Value, params};

use super::hnsw::{EXACT_UP_TO, Graph};
use super::{Spread, Vectors};
use crate::collection::Collection;
use crate::doc_set::{DocId, DocSet, id_list};

/// The least and the most chunks to ask the graph for. The most is pgvector's limit on `ef_search`.
const GRAPH_CANDIDATES: (usize, usize) = (200, 1000);
/// Documents whose cosines stand in for the whole collection's when the graph answers.
const SPREAD_SAMPLE: usize = 256;

/// pgvector's binary form: the width, a reserved zero, and big-endian 16-bit floats.
fn halfvec(vector: &[f32]) -> Vec<u8> {
    let head = [vector.len() as u16, 0].into_iter();
    head.chain(vector.iter().map(|it| f16::from_f32(*it).to_bits()))
        .flat_map(u16::to_be_bytes)
        .collect()
}

pub(super) fn add(
    tx: &Tx<'_>,
    collection: &Collection,
    documents: &[(DocId, &Vectors)],
) -> Result<()> {
    let mut chunks = Vec::new();
    for (id, vectors) in documents.iter().filter(|(_, vectors)| vectors.chunks() > 0) {
        let width = (vectors.rows.len() / vectors.chunks()).saturating_sub(Rows::stride(0));
        chunks.extend(
            Rows::new(&vectors.rows, width).vectors().map(|vector| (*id, halfvec(&vector))),
        );
    }
    let rows: Vec<_> = (chunks.iter())
        .map(|(id, vector)| {
            [Value::Int(collection.id), Value::Int((*id).into()), Value::Blob(vector)]
        })
        .collect();
    let sql =
        "INSERT INTO index_chunks (org, collection, document, embedding) VALUES (:org, ?1, ?2, ?3)";
    tx.execute_many(sql, &rows).map(drop)
}

/// The documents that have chunks.
pub(super) fn documents(tx: &Tx<'_>, collection: &Collection) -> Result<DocSet> {
    let sql = "SELECT document FROM index_chunks WHERE org = :org AND collection = ?1";
    Ok(tx.query(sql, params![collection.id], |row| row.get(0))?.into_iter().collect())
}

/// Deletes the chunks of some documents, of a whole collection, or of the whole organisation.
pub(crate) fn remove(
    tx: &Tx<'_>,
    collection: Option<&Collection>,
    ids: Option<&[i64]>,
) -> Result<()> {
    const ALL: &str = "DELETE FROM index_chunks WHERE org = :org";
    match (tx.dialect(), collection, ids) {
        (Dialect::Sqlite, ..) => Ok(0),
        (_, None, _) => tx.execute(ALL, &[]),
        (_, Some(it), None) => tx.execute(&format!("{ALL} AND collection = ?1"), params![it.id]),
        (_, Some(it), Some(ids)) => tx.execute(
            &format!("{ALL} AND collection = ?1 AND document = ANY(?2)"),
            params![it.id, ids],
        ),
    }
    .map(drop)
}

/// The `count` allowed documents whose best chunk is nearest, in order.
pub(super) fn nearest(
    tx: &Tx<'_>,
    collection: &Collection,
    probe: &Probe,
    allowed: &DocSet,
    count: usize,
    spread: &mut Spread,
) -> Result<Vec<(DocId, f32)>> {
    let search = Search { tx, collection, query: halfvec(probe.vector()) };
    let candidates = allowed.len();
    let graph = Graph::new(tx.org(), collection.id, probe.dimensions());
    if candidates > EXACT_UP_TO && graph.is_ready(tx)? {
        // Some chunks fail the filter, and some share a document.
        let wanted = count.saturating_mul(2 * collection.documents as usize) / candidates;
        let mut found =
            search.in_graph(&graph, wanted.clamp(GRAPH_CANDIDATES.0, GRAPH_CANDIDATES.1))?;
        let mut seen = DocSet::default();
        found.retain(|&(id, _)| {
            let is_new = allowed.contains(id) && !seen.contains(id);
            seen.insert(id);
            is_new
        });
        // A graph gives up where a filter leaves too little, so a short answer is sought exactly.
        if found.len() >= count {
            let sample = id_list(allowed.iter().step_by(candidates / SPREAD_SAMPLE));
            search.exactly(Some(&sample), 1, spread)?;
            found.truncate(count);
            return Ok(found);
        }
    }
    let narrowed = (candidates as u64 != collection.documents).then(|| id_list(allowed.iter()));
    search.exactly(narrowed.as_deref(), count, spread)
}

struct Search<'a> {
    tx: &'a Tx<'a>,
    collection: &'a Collection,
    query: Vec<u8>,
}

impl Search<'_> {
    /// The graph's index is on a cast of the column, so this statement can never be served by it.
    fn exactly(
        &self,
        among: Option<&[i64]>,
        count: usize,
        spread: &mut Spread,
    ) -> Result<Vec<(DocId, f32)>> {
        let narrowing = if among.is_some() { "AND document = ANY(?4)" } else { "" };
        let sql = format!(
            "SELECT document, cosine, count(*) OVER (), sum(cosine) OVER (), sum(cosine * cosine) OVER ()
             FROM (SELECT document, -min(embedding <#> ?2) AS cosine FROM index_chunks
                   WHERE org = :org AND collection = ?1 {narrowing} GROUP BY document) AS best
             ORDER BY cosine DESC, document LIMIT ?3"
        );
        let mut totals = (0_i64, 0.0, 0.0);
        let among = among.unwrap_or_default();
        let values = params![self.collection.id, self.query, count, among];
        let found = self.tx.query(&sql, values, |row| {
            totals = (row.get(2)?, row.get(3)?, row.get(4)?);
            Ok((row.get(0)?, row.get::<f64>(1)? as f32))
        })?;
        spread.add_totals(totals.0 as f64, totals.1, totals.2);
        Ok(found)
    }

    fn in_graph(&self, graph: &Graph, chunks: usize) -> Result<Vec<(DocId, f32)>> {
        // Without sorting, the planner has no way to the order but the graph.
        let settings = "SELECT set_config('hnsw.ef_search', ?1, true), set_config('enable_sort', ?2, true), :org";
        self.tx.execute(settings, params![chunks.to_string(), "off"])?;
        let Graph { column, rows, .. } = graph;
        let sql = format!(
            "SELECT document, {column} <#> ?1 FROM index_chunks WHERE org = :org AND {rows} ORDER BY 2 LIMIT ?2"
        );
        let found = self.tx.query(&sql, params![self.query, chunks], |row| {
            Ok((row.get(0)?, -row.get::<f64>(1)? as f32))
        })?;
        self.tx.execute(settings, params![chunks.to_string(), "on"])?;
        Ok(found)
    }
}
