//! A collection's row: its identity, revision and counts.

use moorline_sql::{Result, Row, Tx, params};

use crate::codec::random_id;
use crate::doc_set::DocId;

const SELECT: &str = "SELECT name, collection, revision, next_document, documents, pending, queue_start, \
    dead_vectors FROM index_collections WHERE org = :org";

pub(crate) struct Collection {
    pub(crate) name: String,
    pub(crate) id: i64,
    /// Drawn afresh at each change.
    pub(crate) revision: i64,
    pub(crate) next_document: DocId,
    pub(crate) documents: u64,
    /// Documents without vectors.
    pub(crate) pending: u64,
    /// No document before this one is pending.
    pub(crate) queue_start: DocId,
    /// Removed documents whose vectors are still in blocks.
    pub(crate) dead_vectors: u64,
}

impl Collection {
    pub(crate) fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            id: random_id(),
            revision: random_id(),
            next_document: 0,
            documents: 0,
            pending: 0,
            queue_start: 0,
            dead_vectors: 0,
        }
    }

    pub(crate) fn find(tx: &Tx<'_>, name: &str) -> Result<Option<Self>> {
        tx.query_one(&format!("{SELECT} AND name = ?1"), params![name], Self::from_row)
    }

    pub(crate) fn all(tx: &Tx<'_>) -> Result<Vec<Self>> {
        tx.query(SELECT, &[], Self::from_row)
    }

    /// The collection with the shortest queue, so that a small one never waits for a huge one.
    pub(crate) fn next_in_queue(tx: &Tx<'_>) -> Result<Option<Self>> {
        tx.query_one(
            &format!("{SELECT} AND pending > 0 ORDER BY pending LIMIT 1"),
            &[],
            Self::from_row,
        )
    }

    /// Stores the counts under a new revision.
    pub(crate) fn save(&mut self, tx: &Tx<'_>) -> Result<()> {
        self.revision = random_id();
        if self.pending == 0 {
            self.queue_start = self.next_document;
        }
        tx.execute(
            "INSERT INTO index_collections (org, name, collection, revision, next_document, documents, \
             pending, queue_start, dead_vectors) VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) \
             ON CONFLICT (org, name) DO UPDATE SET revision = ?3, next_document = ?4, documents = ?5, \
             pending = ?6, queue_start = ?7, dead_vectors = ?8",
            params![self.name, self.id, self.revision, self.next_document, self.documents, self.pending, self.queue_start, self.dead_vectors],
        )?;
        Ok(())
    }

    fn from_row(row: Row<'_>) -> Result<Self> {
        Ok(Self {
            name: row.get(0)?,
            id: row.get(1)?,
            revision: row.get(2)?,
            next_document: row.get(3)?,
            documents: row.get(4)?,
            pending: row.get(5)?,
            queue_start: row.get(6)?,
            dead_vectors: row.get(7)?,
        })
    }
}
