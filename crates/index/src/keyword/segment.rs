//! The rows of one segment.

use moorline_sql::{Result, Tx, Value, params};

use super::header::{Entry, Header};
use super::postings::{MAX_BUCKET_BITS, Writer};
use crate::codec::{Reader, damaged, put_series, random_id, verify_checksum, with_checksum};
use crate::collection::Collection;
use crate::doc_set::DocId;

/// The header is numbered after all buckets. A segment's own number has these bits clear.
const HEADER: i64 = (2 << MAX_BUCKET_BITS) - 1;
/// A segment's rows, up to a comparison with the last that is wanted.
const PARTS: &str =
    "FROM index_postings WHERE org = :org AND collection = ?1 AND part >= ?2 AND part";

pub(super) struct Segment {
    pub(super) id: i64,
    pub(super) first_document: DocId,
    /// The dead included.
    pub(super) documents: usize,
    pub(super) bytes: u64,
    pub(super) bucket_bits: u32,
    /// The removed documents, encoded. This alone ever changes.
    pub(super) dead: Vec<u8>,
}

impl Segment {
    /// In order of document.
    pub(super) fn list(tx: &Tx<'_>, collection: &Collection) -> Result<Vec<Self>> {
        tx.query(
            "SELECT segment, first_document, documents, bytes, bucket_bits, dead FROM index_segments \
             WHERE org = :org AND collection = ?1 ORDER BY first_document",
            params![collection.id],
            |row| {
                Ok(Self {
                    id: row.get::<i64>(0)? & !HEADER,
                    first_document: row.get(1)?,
                    documents: row.get(2)?,
                    bytes: row.get(3)?,
                    bucket_bits: row.get(4)?,
                    dead: row.get(5)?,
                })
            },
        )
    }

    /// Writes a segment of `entries`, unless there are none.
    pub(super) fn create(
        tx: &Tx<'_>,
        collection: &Collection,
        entries: &[Entry],
        postings: &Writer,
    ) -> Result<()> {
        let Some(first) = entries.first() else { return Ok(()) };
        let (id, header) = (random_id() & !HEADER, Header::encode(entries));
        let parts = postings.buckets().chain([(HEADER, &*header)]);
        let parts: Vec<_> = parts.map(|(part, data)| (id + part, with_checksum(data))).collect();
        let rows = parts
            .iter()
            .map(|(part, data)| [Value::Int(collection.id), Value::Int(*part), Value::Blob(data)]);
        tx.execute_many(
            "INSERT INTO index_postings (org, collection, part, data) VALUES (:org, ?1, ?2, ?3)",
            &rows.collect::<Vec<_>>(),
        )?;
        tx.execute(
            "INSERT INTO index_segments (org, collection, first_document, segment, documents, bytes, bucket_bits, dead) \
             VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6, ?7)",
            params![collection.id, first.id, id, entries.len(), postings.size() + header.len(), postings.bucket_bits(), Vec::<u8>::new()],
        )?;
        Ok(())
    }

    /// The removed documents, in order.
    pub(super) fn dead(&self) -> Result<Vec<DocId>> {
        if self.dead.is_empty() { Ok(Vec::new()) } else { Reader(&self.dead).series() }
    }

    pub(super) fn set_dead(
        &mut self,
        tx: &Tx<'_>,
        collection: &Collection,
        dead: &[DocId],
    ) -> Result<()> {
        self.dead.clear();
        put_series(&mut self.dead, dead.iter().map(|&id| id.into()));
        tx.execute(
            "UPDATE index_segments SET dead = ?3 WHERE org = :org AND collection = ?1 AND first_document = ?2",
            params![collection.id, self.first_document, self.dead],
        )?;
        Ok(())
    }

    pub(super) fn header(&self, tx: &Tx<'_>, collection: &Collection) -> Result<Header> {
        let header = tx.query_one(
            "SELECT data FROM index_postings WHERE org = :org AND collection = ?1 AND part = ?2",
            params![collection.id, self.id + HEADER],
            |row| Header::decode(verify_checksum(row.get(0)?)?),
        )?;
        header.ok_or_else(damaged)
    }

    /// Checks each of the segment's rows, and gives their size.
    pub(super) fn measure(&self, tx: &Tx<'_>, collection: &Collection) -> Result<u64> {
        let sizes = tx.query(
            &format!("SELECT data {PARTS} <= ?3"),
            params![collection.id, self.id, self.id + HEADER],
            |row| Ok(verify_checksum(row.get(0)?)?.len() as u64),
        )?;
        Ok(sizes.into_iter().sum())
    }

    /// Deletes the segment, and gives its header and its buckets joined.
    pub(super) fn take(&self, tx: &Tx<'_>, collection: &Collection) -> Result<(Header, Vec<u8>)> {
        let (header, mut buckets) = (self.header(tx, collection)?, Vec::new());
        let last = self.id + HEADER;
        tx.for_each(
            &format!("SELECT data {PARTS} < ?3"),
            params![collection.id, self.id, last],
            |row| {
                buckets.extend_from_slice(verify_checksum(row.get(0)?)?);
                Ok(())
            },
        )?;
        tx.execute(&format!("DELETE {PARTS} <= ?3"), params![collection.id, self.id, last])?;
        tx.execute(
            "DELETE FROM index_segments WHERE org = :org AND collection = ?1 AND first_document = ?2",
            params![collection.id, self.first_document],
        )?;
        Ok((header, buckets))
    }
}
