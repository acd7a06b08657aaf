//! Vectors packed for scanning. A process holds these in memory, so a full block keeps only
//! sketches, a seventh of the size; the whole vectors stay in the database's shared pages.

use std::cmp::Reverse;
use std::sync::Arc;

use moorline_scoring::vector::{Rows, Sketches};
use moorline_sql::{Result, Tx, params};
use rustc_hash::FxHashMap;

use super::vectors::{self, Vectors};
use crate::codec::{Reader, damaged, put_series, random_id, verify_checksum, with_checksum};
use crate::collection::Collection;
use crate::doc_set::{DocId, DocSet, id_list};
use crate::merge_policy::tail_to_merge;

/// A block of this many vectors is full.
const FULL: usize = 4096;
/// Bounds how long a routine sweep holds the write lock.
const BLOCKS_PER_SWEEP: usize = 8;

/// Which blocks to rid of removed documents.
#[derive(Clone, Copy)]
pub(crate) enum Sweep {
    Worst,
    All,
}

/// Whole vectors, with the document of each. A document's vectors are neighbours.
#[derive(Default)]
pub(super) struct PackedVectors {
    owners: Vec<DocId>,
    rows: Vec<u8>,
}

impl PackedVectors {
    pub(super) fn of<'a>(documents: impl Iterator<Item = (DocId, &'a Vectors)>) -> Self {
        let mut pile = Self::default();
        for (id, vectors) in documents {
            pile.owners.extend(std::iter::repeat_n(id, vectors.chunks()));
            pile.rows.extend(&vectors.rows);
        }
        pile
    }
}

/// Stores `pile` as a block, together with the small blocks that are due to be merged.
pub(super) fn add(tx: &Tx<'_>, collection: &Collection, mut pile: PackedVectors) -> Result<()> {
    if pile.owners.is_empty() {
        return Ok(());
    }
    let mut small: Vec<(i64, u64)> = tx.query(
        "SELECT block, vectors FROM index_blocks WHERE org = :org AND collection = ?1 AND vectors < ?2",
        params![collection.id, FULL],
        |row| Ok((row.get(0)?, row.get(1)?)),
    )?;
    small.sort_unstable_by_key(|(_, size)| Reverse(*size));
    let sizes: Vec<u64> =
        small.iter().map(|(_, size)| *size).chain([pile.owners.len() as u64]).collect();
    let fills_a_block = sizes.iter().sum::<u64>() >= FULL as u64;
    let merged =
        if fills_a_block { sizes.len() } else { tail_to_merge(&sizes, u64::MAX).unwrap_or(1) };
    for (block, _) in &small[sizes.len() - merged..] {
        tx.for_each(
            "DELETE FROM index_blocks WHERE org = :org AND collection = ?1 AND block = ?2 RETURNING data",
            params![collection.id, block],
            |row| {
                let mut reader = Reader(verify_checksum(row.get(0)?)?);
                pile.owners.extend(reader.series::<DocId>()?);
                pile.rows.extend(reader.0);
                Ok(())
            },
        )?;
    }

    let mut data = Vec::new();
    put_series(&mut data, pile.owners.iter().map(|&id| id.into()));
    if fills_a_block {
        let dimensions = (pile.rows.len() / pile.owners.len()).saturating_sub(Rows::stride(0));
        Sketches::new(Rows::new(&pile.rows, dimensions)).write(&mut data);
    } else {
        data.extend(&pile.rows);
    }
    tx.execute(
        "INSERT INTO index_blocks (org, collection, block, vectors, data) VALUES (:org, ?1, ?2, ?3, ?4)",
        params![collection.id, random_id(), pile.owners.len(), with_checksum(&data)],
    )?;
    Ok(())
}

pub(super) struct Block {
    pub(super) owners: Vec<DocId>,
    pub(super) content: Content,
}

pub(super) enum Content {
    Whole(Vec<u8>),
    Sketched(Sketches),
}

impl Block {
    fn decode(data: &[u8], dimensions: usize) -> Result<Self> {
        let mut reader = Reader(verify_checksum(data)?);
        let owners: Vec<DocId> = reader.series()?;
        let content = if owners.len() >= FULL {
            Sketches::read(reader.0, owners.len(), dimensions).map(Content::Sketched)
        } else {
            (reader.0.len() == owners.len() * Rows::stride(dimensions))
                .then(|| Content::Whole(reader.0.to_vec()))
        };
        Ok(Self { owners, content: content.ok_or_else(damaged)? })
    }
}

/// A collection's blocks at one revision.
pub(crate) struct Blocks(pub(super) FxHashMap<i64, Arc<Block>>);

impl Blocks {
    /// Reads only the blocks that `known` lacks.
    pub(crate) fn load(
        tx: &Tx<'_>,
        collection: &Collection,
        dimensions: usize,
        known: Option<&Self>,
    ) -> Result<Self> {
        let (mut blocks, mut new) = (FxHashMap::default(), Vec::new());
        let list = "SELECT block FROM index_blocks WHERE org = :org AND collection = ?1";
        for id in tx.query(list, params![collection.id], |row| row.get::<i64>(0))? {
            match known.and_then(|known| known.0.get(&id)) {
                Some(block) => drop(blocks.insert(id, Arc::clone(block))),
                None => new.push(id),
            }
        }
        tx.for_each(
            "SELECT block, data FROM index_blocks WHERE org = :org AND collection = ?1 AND block = ANY(?2)",
            params![collection.id, new],
            |row| {
                blocks.insert(row.get(0)?, Arc::new(Block::decode(row.get(1)?, dimensions)?));
                Ok(())
            },
        )?;
        Ok(Self(blocks))
    }

    /// Rebuilds blocks without their removed documents, and counts those that are left in others.
    pub(crate) fn sweep(
        &self,
        tx: &Tx<'_>,
        collection: &Collection,
        live: &DocSet,
        sweep: Sweep,
    ) -> Result<u64> {
        let mut haunted = Vec::new();
        for (id, block) in &self.0 {
            let documents = block.owners.chunk_by(DocId::eq).map(|run| run[0]);
            let (living, dead): (Vec<DocId>, Vec<DocId>) =
                documents.partition(|&id| live.contains(id));
            if !dead.is_empty() {
                haunted.push((*id, living, dead.len() as u64));
            }
        }
        haunted.sort_unstable_by_key(|(.., dead)| Reverse(*dead));
        let spared = match sweep {
            Sweep::Worst => haunted.split_off(haunted.len().min(BLOCKS_PER_SWEEP)),
            Sweep::All => Vec::new(),
        };
        tx.execute(
            "DELETE FROM index_blocks WHERE org = :org AND collection = ?1 AND block = ANY(?2)",
            params![collection.id, haunted.iter().map(|(id, ..)| *id).collect::<Vec<_>>()],
        )?;
        for (_, living, _) in haunted {
            let documents = vectors::read(tx, collection, &id_list(living))?;
            add(
                tx,
                collection,
                PackedVectors::of(documents.iter().map(|(id, vectors)| (*id, vectors))),
            )?;
        }
        Ok(spared.iter().map(|(.., dead)| dead).sum())
    }
}
