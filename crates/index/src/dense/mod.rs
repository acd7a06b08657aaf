//! The dense lane: each chunk's vector, and the search for the nearest.
//!
//! Both back ends keep each document's vectors alike. For searching, SQLite packs them into blocks
//! that this process scans, and PostgreSQL into a pgvector column.

mod blocks;
mod hnsw;
mod nearest;
pub(crate) mod pgvector;
mod vectors;

use moorline_scoring::vector::Probe;
use moorline_sql::{Dialect, Result, Tx};

pub(crate) use blocks::{Blocks, Sweep};
pub(crate) use nearest::Spread;
pub(crate) use vectors::{Closest, Vectors, compare, delete, insert, read};

use crate::Index;
use crate::collection::Collection;
use crate::doc_set::{DocId, DocSet};

/// Documents whose vectors are packed at a time: a full block's worth.
const REPACK_STEP: i64 = 4096;

impl Index {
    /// The `count` allowed documents whose best chunk is nearest, in order.
    pub(crate) fn nearest(
        &self,
        tx: &Tx<'_>,
        collection: &Collection,
        probe: &Probe,
        allowed: &DocSet,
        count: usize,
        spread: &mut Spread,
    ) -> Result<Vec<(DocId, f32)>> {
        match tx.dialect() {
            Dialect::Postgres => pgvector::nearest(tx, collection, probe, allowed, count, spread),
            Dialect::Sqlite => {
                let blocks = self.blocks(tx, collection, probe.dimensions())?;
                blocks.nearest(tx, collection, probe, allowed, count, spread)
            }
        }
    }

    /// Packs all of the organisation's vectors for searching anew, as a copy from another back end needs.
    pub fn repack_vectors(&self, tx: &Tx<'_>) -> Result<()> {
        unpack_all(tx)?;
        for mut collection in Collection::all(tx)? {
            for first in (0..i64::from(collection.next_document)).step_by(REPACK_STEP as usize) {
                let documents =
                    read(tx, &collection, &(first..first + REPACK_STEP).collect::<Vec<_>>())?;
                let documents: Vec<_> =
                    documents.iter().map(|(id, vectors)| (*id, vectors)).collect();
                pack(tx, &collection, &documents)?;
            }
            collection.dead_vectors = 0;
            collection.save(tx)?;
        }
        Ok(())
    }
}

fn pack(tx: &Tx<'_>, collection: &Collection, documents: &[(DocId, &Vectors)]) -> Result<()> {
    match tx.dialect() {
        Dialect::Postgres => pgvector::add(tx, collection, documents),
        Dialect::Sqlite => {
            blocks::add(tx, collection, blocks::PackedVectors::of(documents.iter().copied()))
        }
    }
}

/// The documents that have a packed copy of their vectors, removed ones included.
pub(crate) fn packed_documents(
    tx: &Tx<'_>,
    collection: &Collection,
    dimensions: usize,
) -> Result<DocSet> {
    match tx.dialect() {
        Dialect::Postgres => pgvector::documents(tx, collection),
        Dialect::Sqlite => {
            let Blocks(blocks) = Blocks::load(tx, collection, dimensions, None)?;
            Ok(blocks.values().flat_map(|block| block.owners.iter().copied()).collect())
        }
    }
}

/// Deletes the packed copies of all of the organisation's vectors.
pub(crate) fn unpack_all(tx: &Tx<'_>) -> Result<()> {
    tx.execute("DELETE FROM index_blocks WHERE org = :org", &[])?;
    pgvector::remove(tx, None, None)
}
