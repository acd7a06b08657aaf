//! Chunks that an embedding server will not take.

use moorline_embed::Model;
use moorline_scoring::vector::quantize;
use moorline_sql::{Deadline, Dialect, Org, Result, Tx, params};

use super::stored_model::TIME_TO_LOAD;
use crate::Index;
use crate::collection::Collection;
use crate::dense::{self, Vectors};
use crate::doc_set::{DocId, id_list};

/// A server that fails now and then answers as one that refuses a text does. The tries are in a
/// row, so that a balancer with a broken back end gives some of them to another.
const TRIES_IN_A_ROW: usize = 3;
const ROUNDS: usize = 2;

/// What becomes of a chunk that the model will not take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refusal {
    Fail,
    /// It is found by keyword only, and holds up no other.
    LeaveOut,
}

impl Index {
    /// One chunk's vector. It is empty if the model keeps refusing this chunk, whole and in parts,
    /// while it takes other text.
    pub(super) fn row_unless_refused(
        &self,
        model: &Model,
        chunk: &str,
        key: u128,
    ) -> moorline_embed::Result<Vec<u8>> {
        for _ in 0..ROUNDS {
            match retry(|| self.rows(model, &[chunk], &[key])) {
                Err(error) if error.may_be_the_texts_fault() => {}
                rows => return Ok(rows?.concat()),
            }
            match model.embed_in_parts(chunk) {
                Err(error) if error.may_be_the_texts_fault() => drop(model.signature_now()?),
                vector => {
                    let mut row = Vec::new();
                    quantize(&vector?, &mut row);
                    return Ok(row);
                }
            }
        }
        Ok(Vec::new())
    }

    /// Queues again each document of which a server has refused a chunk. It reads them all.
    pub fn requeue_refused(&self, org: &Org, deadline: &Deadline) -> Result<()> {
        let model =
            self.embedder.is_remote().then(|| self.embedder.model(deadline.cap(TIME_TO_LOAD)));
        let Some(Ok(model)) = model else { return Ok(()) };
        let refused = self.database.read(org, deadline, |tx| {
            let mut refused = Vec::new();
            // Another model cuts text at other places.
            if self.model_conflict(tx)?.is_none() {
                for collection in Collection::all(tx)? {
                    refused.push((lacking_chunks(tx, &collection, &model)?, collection));
                }
            }
            refused.retain(|(ids, _)| !ids.is_empty());
            Result::<_>::Ok(refused)
        })?;
        if refused.is_empty() {
            return Ok(());
        }
        self.database.write(org, deadline, |tx| {
            for (ids, seen) in &refused {
                let found = Collection::find(tx, &seen.name)?;
                let Some(mut collection) = found.filter(|it| it.id == seen.id) else { continue };
                let deleted = dense::delete(tx, &collection, &id_list(ids.iter().copied()))?;
                collection.pending += deleted.len() as u64;
                collection.queue_start =
                    deleted.into_keys().fold(collection.queue_start, DocId::min);
                collection.save(tx)?;
            }
            match tx.dialect() {
                // A sweep would not drop their other chunks from the blocks, since the documents live on.
                Dialect::Sqlite => self.repack_vectors(tx),
                Dialect::Postgres => Ok(()),
            }
        })
    }
}

/// Asks again while the answer is a refusal.
pub(super) fn retry<T>(ask: impl Fn() -> moorline_embed::Result<T>) -> moorline_embed::Result<T> {
    for _ in 1..TRIES_IN_A_ROW {
        match ask() {
            Err(error) if error.may_be_the_texts_fault() => {}
            answer => return answer,
        }
    }
    ask()
}

fn lacking_chunks(tx: &Tx<'_>, collection: &Collection, model: &Model) -> Result<Vec<DocId>> {
    let mut ids = Vec::new();
    tx.for_each(
        "SELECT d.document, d.body, v.spans FROM index_documents d JOIN index_vectors v \
         ON v.org = :org AND v.collection = ?1 AND v.document = d.document \
         WHERE d.org = :org AND d.collection = ?1",
        params![collection.id],
        |row| {
            if row.get::<&[u8]>(2)?.len() / Vectors::SPAN_BYTES < model.split(row.get(1)?).len() {
                ids.push(row.get(0)?);
            }
            Ok(())
        },
    )?;
    Ok(ids)
}
