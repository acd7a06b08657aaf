//! The vectors of single documents.

use std::ops::Range;

use moorline_scoring::vector::Probe;
use moorline_sql::{Result, Row, Tx, Value, params};
use rustc_hash::FxHashMap;

use crate::collection::Collection;
use crate::doc_set::DocId;

const SELECT: &str = "SELECT document, spans, vectors FROM index_vectors WHERE org = :org AND collection = ?1 AND document = ANY(?2)";

/// A document's chunks. Blank text has none.
#[derive(Clone, Default)]
pub(crate) struct Vectors {
    /// The first and the end byte of each, as little-endian 32-bit numbers.
    pub(crate) spans: Vec<u8>,
    /// The quantised vector of each.
    pub(crate) rows: Vec<u8>,
}

impl Vectors {
    pub(crate) const SPAN_BYTES: usize = 8;

    pub(crate) fn chunks(&self) -> usize {
        self.spans.len() / Self::SPAN_BYTES
    }

    pub(crate) fn add_span(&mut self, span: &Range<usize>) {
        self.spans
            .extend([span.start, span.end].into_iter().flat_map(|at| (at as u32).to_le_bytes()));
    }
}

/// The chunk of a document that is most like a query.
#[derive(Clone)]
pub(crate) struct Closest {
    pub(crate) cosine: f32,
    pub(crate) span: Range<usize>,
}

/// Stores the vectors of documents that have none.
pub(crate) fn insert(
    tx: &Tx<'_>,
    collection: &Collection,
    documents: &[(DocId, &Vectors)],
) -> Result<()> {
    let rows = documents.iter().map(|(id, vectors)| {
        [
            Value::Int(collection.id),
            Value::Int((*id).into()),
            Value::Blob(&vectors.spans),
            Value::Blob(&vectors.rows),
        ]
    });
    tx.execute_many(
        "INSERT INTO index_vectors (org, collection, document, spans, vectors) VALUES (:org, ?1, ?2, ?3, ?4)",
        &rows.collect::<Vec<_>>(),
    )?;
    super::pack(tx, collection, documents)
}

/// Deletes the documents' vectors and returns them. Their copies in blocks wait for a sweep.
pub(crate) fn delete(
    tx: &Tx<'_>,
    collection: &Collection,
    ids: &[i64],
) -> Result<FxHashMap<DocId, Vectors>> {
    let deleted = tx.query(
        "DELETE FROM index_vectors WHERE org = :org AND collection = ?1 AND document = ANY(?2) \
         RETURNING document, spans, vectors",
        params![collection.id, ids],
        from_row,
    )?;
    super::pgvector::remove(tx, Some(collection), Some(ids))?;
    Ok(deleted.into_iter().collect())
}

pub(crate) fn read(
    tx: &Tx<'_>,
    collection: &Collection,
    ids: &[i64],
) -> Result<Vec<(DocId, Vectors)>> {
    tx.query(SELECT, params![collection.id, ids], from_row)
}

/// The closest chunk of each of these documents that has one.
pub(crate) fn compare(
    tx: &Tx<'_>,
    collection: &Collection,
    probe: &Probe,
    ids: &[i64],
) -> Result<FxHashMap<DocId, Closest>> {
    let mut closest = FxHashMap::default();
    tx.for_each(SELECT, params![collection.id, ids], |row| {
        let spans = row.get::<&[u8]>(1)?.as_chunks::<4>().0.as_chunks::<2>().0;
        let chunks = probe.cosines(row.get(2)?).zip(spans);
        if let Some((cosine, span)) = chunks.max_by(|a, b| a.0.total_cmp(&b.0)) {
            let [start, end] = span.map(|at| u32::from_le_bytes(at) as usize);
            closest.insert(row.get(0)?, Closest { cosine, span: start..end });
        }
        Ok(())
    })?;
    Ok(closest)
}

fn from_row(row: Row<'_>) -> Result<(DocId, Vectors)> {
    Ok((row.get(0)?, Vectors { spans: row.get(1)?, rows: row.get(2)? }))
}
