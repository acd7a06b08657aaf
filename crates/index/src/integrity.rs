//! Checks that an index agrees with itself. The database's own check cannot see inside its blobs.

use moorline_sql::{Result, Tx, params};
use xxhash_rust::xxh3::xxh3_64;

use crate::Index;
use crate::collection::Collection;
use crate::dense;
use crate::doc_set::{DocId, DocSet};
use crate::embedding::StoredModel;
use crate::keyword::Catalog;

impl Index {
    /// What is wrong with each of the organisation's collections. It reads every row, past the caches.
    pub fn check_integrity(&self, tx: &Tx<'_>) -> Result<Vec<String>> {
        let mut findings = Vec::new();
        for collection in Collection::all(tx)? {
            let fault = match first_fault(tx, &collection) {
                Err(moorline_sql::Error::BadValue(_)) => Some("has a part that cannot be read"),
                other => other?,
            };
            findings.extend(fault.map(|it| format!("the index of {:?} {it}", collection.name)));
        }
        Ok(findings)
    }
}

fn first_fault(tx: &Tx<'_>, collection: &Collection) -> Result<Option<&'static str>> {
    let (mut stored, mut texts_are_whole) = (DocSet::default(), true);
    tx.for_each(
        "SELECT document, digest, body FROM index_documents WHERE org = :org AND collection = ?1",
        params![collection.id],
        |row| {
            stored.insert(row.get(0)?);
            texts_are_whole &= row.get::<u64>(1)? == xxh3_64(row.get::<&str>(2)?.as_bytes());
            Ok(())
        },
    )?;
    let (mut embedded, mut with_chunks) = (DocSet::default(), DocSet::default());
    tx.for_each(
        "SELECT document, spans FROM index_vectors WHERE org = :org AND collection = ?1",
        params![collection.id],
        |row| {
            embedded.insert(row.get(0)?);
            with_chunks.extend((!row.get::<&[u8]>(1)?.is_empty()).then_some(row.get(0)?));
            Ok(())
        },
    )?;
    let catalog = Catalog::load(tx, collection, None)?;
    let dimensions = StoredModel::read(tx)?.map_or(0, |stored| stored.dimensions);
    let packed = dense::packed_documents(tx, collection, dimensions)?;
    let queued: Vec<DocId> = stored.iter().filter(|id| !embedded.contains(*id)).collect();
    let checks = [
        (texts_are_whole, "holds a text that has changed"),
        (stored.len() as u64 == collection.documents, "has lost count of its documents"),
        (stored.iter().eq(catalog.live.iter()), "has documents without postings, or the reverse"),
        (catalog.has_all_postings(tx, collection)?, "has lost postings"),
        (embedded.iter().all(|id| stored.contains(id)), "has vectors of no document"),
        (with_chunks.iter().all(|id| packed.contains(id)), "has vectors that no search reaches"),
        (
            queued.len() as u64 == collection.pending
                && queued.first().is_none_or(|first| *first >= collection.queue_start),
            "has documents that are neither embedded nor queued",
        ),
    ];
    Ok(checks.into_iter().find(|(holds, _)| !holds).map(|(_, fault)| fault))
}
