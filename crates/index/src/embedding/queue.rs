//! The queue of documents without vectors. It is in the database, so it survives a kill.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use moorline_embed::{Embedder, Model};
use moorline_sql::{Deadline, Org, Result, Tx, params};

use super::chunks::Failure;
use super::lease::Lease;
use super::{Refusal, StoredModel};
use crate::Index;
use crate::collection::Collection;
use crate::dense::{self, Vectors};
use crate::doc_set::{DocId, id_list};

/// A batch grows or shrinks until it takes about this long, which is what a kill would lose.
const BATCH_TIME: Duration = Duration::from_millis(600);
const BATCH_BYTES: RangeInclusive<usize> = 4096..=1 << 20;
/// What a document counts for in a batch, at least.
const DOCUMENT_BYTES: usize = 256;
/// Vectors that are made are stored, even a little after the deadline.
const TIME_TO_STORE: Duration = Duration::from_secs(2);
const MODEL_PATIENCE: Duration = Duration::from_mins(1);
const LEASE_POLL: Duration = Duration::from_millis(100);

const UNEMBEDDED: &str = "FROM index_documents d WHERE d.org = :org AND d.collection = ?1 AND NOT EXISTS \
    (SELECT 1 FROM index_vectors v WHERE v.org = :org AND v.collection = ?1 AND v.document = d.document)";

/// How an attempt to empty the queue ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Drained {
    /// Every document has its vectors.
    Empty,
    /// This process cannot embed, for this reason: its model is missing, failed or not the recorded one.
    Stalled(String),
}

struct Batch {
    collection: Collection,
    documents: Vec<(DocId, String)>,
}

impl Index {
    /// How many of the organisation's documents wait for vectors.
    pub fn pending(&self, tx: &Tx<'_>) -> Result<u64> {
        tx.count("SELECT CAST(coalesce(sum(pending), 0) AS BIGINT) FROM index_collections WHERE org = :org AND pending > 0", &[])
    }

    /// Embeds the organisation's queue, or waits while another does, telling `progress` how many
    /// documents are done out of how many. What is embedded by the deadline stays stored.
    pub fn drain(
        &self,
        org: &Org,
        deadline: &Deadline,
        progress: &dyn Fn(u64, u64),
    ) -> Result<Drained> {
        let mut total = 0;
        loop {
            match self.try_drain(org, deadline, &mut total, progress)? {
                None => std::thread::sleep(deadline.cap(LEASE_POLL)),
                Some(outcome) => return Ok(outcome),
            }
        }
    }

    /// Gives `None` if another process or thread is at it.
    fn try_drain(
        &self,
        org: &Org,
        deadline: &Deadline,
        total: &mut u64,
        progress: &dyn Fn(u64, u64),
    ) -> Result<Option<Drained>> {
        let (mut held, mut budget) = (None, *BATCH_BYTES.start());
        loop {
            let (pending, conflict) = self.database.read(org, deadline, |tx| {
                Result::<_>::Ok((self.pending(tx)?, self.model_conflict(tx)?))
            })?;
            *total = pending.max(*total);
            if *total > 0 {
                progress(*total - pending, *total);
            }
            if pending == 0 {
                return Ok(Some(Drained::Empty));
            }
            let model = match conflict.map_or_else(|| self.model_for_queue(deadline), Err) {
                Ok(model) => model,
                Err(reason) => return Ok(Some(Drained::Stalled(reason))),
            };
            if held.is_none() {
                held = Lease::take(&self.database, org, deadline)?;
            }
            let Some(lease) = &mut held else { return Ok(None) };
            if !lease.keep(deadline)? {
                return Ok(None);
            }
            let Some(batch) = self.database.read(org, deadline, |tx| Batch::next(tx, budget))?
            else {
                continue;
            };
            let started = Instant::now();
            let texts: Vec<&str> = batch.documents.iter().map(|(_, body)| body.as_str()).collect();
            let on_step = &mut || lease.keep(deadline).map(drop);
            match self.embed(&model, &texts, Refusal::LeaveOut, deadline, on_step) {
                Ok(vectors) => {
                    budget = if started.elapsed() < BATCH_TIME { budget * 2 } else { budget / 2 };
                    budget = budget.clamp(*BATCH_BYTES.start(), *BATCH_BYTES.end());
                    let grace = Deadline::after(TIME_TO_STORE);
                    let limit = if deadline.check().is_ok()
                        && deadline.cap(TIME_TO_STORE) == TIME_TO_STORE
                    {
                        deadline
                    } else {
                        &grace
                    };
                    self.database.write(org, limit, |tx| {
                        batch.store(tx, &self.embedder, model.dimensions(), &vectors)
                    })?;
                }
                Err(Failure::Model(error)) => return Ok(Some(Drained::Stalled(error.to_string()))),
                Err(Failure::Database(error)) => return Err(error),
            }
        }
    }

    fn model_for_queue(&self, deadline: &Deadline) -> Result<std::sync::Arc<Model>, String> {
        self.embedder.model(deadline.cap(MODEL_PATIENCE)).map_err(|reason| reason.to_string())
    }
}

impl Batch {
    fn next(tx: &Tx<'_>, budget: usize) -> Result<Option<Self>> {
        let Some(collection) = Collection::next_in_queue(tx)? else { return Ok(None) };
        let (mut documents, mut bytes) = (Vec::new(), 0);
        tx.for_each(
            &format!("SELECT d.document, d.body {UNEMBEDDED} AND d.document >= ?2 ORDER BY d.document LIMIT ?3"),
            params![collection.id, collection.queue_start, budget / DOCUMENT_BYTES],
            |row| {
                if bytes < budget {
                    let body: String = row.get(1)?;
                    bytes += body.len();
                    documents.push((row.get(0)?, body));
                }
                Ok(())
            },
        )?;
        if documents.is_empty() {
            return Err(crate::codec::damaged());
        }
        Ok(Some(Self { collection, documents }))
    }

    /// Stores the vectors of those documents that are still there, and still without.
    fn store(
        &self,
        tx: &Tx<'_>,
        embedder: &Embedder,
        dimensions: usize,
        vectors: &[Vectors],
    ) -> Result<()> {
        let found = Collection::find(tx, &self.collection.name)?;
        let Some(mut collection) = found.filter(|found| found.id == self.collection.id) else {
            return Ok(());
        };
        if !StoredModel::claim(tx, embedder, dimensions)? {
            return Ok(());
        }
        let ids = self.documents.iter().map(|(id, _)| *id);
        let waiting: Vec<DocId> = tx.query(
            &format!("SELECT d.document {UNEMBEDDED} AND d.document = ANY(?2)"),
            params![collection.id, id_list(ids.clone())],
            |row| row.get(0),
        )?;
        let made: Vec<_> = ids.zip(vectors).filter(|(id, _)| waiting.contains(id)).collect();
        dense::insert(tx, &collection, &made)?;
        // Asked afresh, because a change of model may have queued earlier documents again.
        let first_waiting = tx.query_one(
            &format!(
                "SELECT d.document {UNEMBEDDED} AND d.document >= ?2 ORDER BY d.document LIMIT 1"
            ),
            params![collection.id, collection.queue_start],
            |row| row.get(0),
        )?;
        collection.queue_start = first_waiting.unwrap_or(collection.next_document);
        collection.pending = collection.pending.saturating_sub(made.len() as u64);
        collection.save(tx)
    }
}
