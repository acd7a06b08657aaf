//! Adding, replacing, removing and erasing documents.

use moorline_sql::{Error, Result, Tx, Value, params};
use rustc_hash::FxHashMap;

use crate::collection::Collection;
use crate::dense::{self, Sweep, Vectors};
use crate::doc_set::{DocId, id_list};
use crate::embedding::StoredModel;
use crate::{Index, Prepared, keyword};

/// Blocks are swept once this many removed documents, and a quarter of the living, linger in them.
const SWEEP_FLOOR: u64 = 64;

/// The vectors of removed documents, by the digest of their text.
type ReusableVectors = FxHashMap<u64, Vectors>;

impl Index {
    /// Adds documents, replacing those of the same keys. A text that is unchanged keeps its vectors.
    pub fn put(&self, tx: &Tx<'_>, collection: &str, prepared: &Prepared) -> Result<()> {
        if prepared.documents.is_empty() {
            return Ok(());
        }
        let mut collection =
            Collection::find(tx, collection)?.unwrap_or_else(|| Collection::new(collection));
        let keys: Vec<String> =
            prepared.documents.iter().map(|document| document.key.clone()).collect();
        let freed = remove_documents(tx, &mut collection, &keys)?;

        let first = collection.next_document;
        collection.next_document = first.checked_add(keys.len() as DocId).ok_or_else(|| {
            Error::Statement(format!(
                "the collection {} has used all its document numbers",
                collection.name
            ))
        })?;
        insert_documents(tx, &collection, first, prepared)?;
        keyword::append(tx, &collection, first, prepared)?;

        let usable = match prepared.dimensions {
            Some(dimensions) => StoredModel::claim(tx, &self.embedder, dimensions)?,
            None => false,
        };
        let none = Vectors::default();
        let embedded = (first..).zip(&prepared.documents).filter_map(|(id, document)| {
            let fresh = document.vectors.as_ref().filter(|_| usable);
            let needless = document.is_only_counted.then_some(&none);
            Some((id, needless.or(fresh).or_else(|| freed.get(&document.digest))?))
        });
        let embedded: Vec<(DocId, &Vectors)> = embedded.collect();
        dense::insert(tx, &collection, &embedded)?;
        collection.documents += keys.len() as u64;
        collection.pending += (keys.len() - embedded.len()) as u64;
        self.finish(tx, collection)
    }

    /// Removes the documents of these keys, and counts them. [`purge`](Self::purge) erases their traces.
    pub fn remove(&self, tx: &Tx<'_>, collection: &str, keys: &[String]) -> Result<u64> {
        let Some(mut collection) = Collection::find(tx, collection)? else { return Ok(0) };
        let before = collection.documents;
        remove_documents(tx, &mut collection, keys)?;
        let removed = before - collection.documents;
        if removed > 0 {
            self.finish(tx, collection)?;
        }
        Ok(removed)
    }

    /// Rewrites every row that still holds a term or vector of a removed or replaced document.
    pub fn purge(&self, tx: &Tx<'_>, collection: &str) -> Result<()> {
        let Some(mut collection) = Collection::find(tx, collection)? else { return Ok(()) };
        keyword::purge(tx, &collection)?;
        collection.save(tx)?;
        self.sweep(tx, collection, Sweep::All)
    }

    /// Erases a collection and all that it holds.
    pub fn drop_collection(&self, tx: &Tx<'_>, collection: &str) -> Result<()> {
        Collection::find(tx, collection)?.map_or(Ok(()), |collection| self.erase(tx, &collection))
    }

    fn erase(&self, tx: &Tx<'_>, collection: &Collection) -> Result<()> {
        for table in ["documents", "segments", "postings", "vectors", "blocks", "collections"] {
            let sql = format!("DELETE FROM index_{table} WHERE org = :org AND collection = ?1");
            tx.execute(&sql, params![collection.id])?;
        }
        dense::pgvector::remove(tx, Some(collection), None)?;
        self.catalogs.forget(collection);
        self.blocks.forget(collection);
        Ok(())
    }

    fn finish(&self, tx: &Tx<'_>, mut collection: Collection) -> Result<()> {
        if collection.documents == 0 {
            return self.erase(tx, &collection);
        }
        collection.save(tx)?;
        if collection.dead_vectors > SWEEP_FLOOR + collection.documents / 4 {
            self.sweep(tx, collection, Sweep::Worst)?;
        }
        Ok(())
    }

    fn sweep(&self, tx: &Tx<'_>, mut collection: Collection, sweep: Sweep) -> Result<()> {
        let Some(stored) = StoredModel::read(tx)?.filter(|_| collection.dead_vectors > 0) else {
            return Ok(());
        };
        let catalog = self.catalog(tx, &collection)?;
        let blocks = self.blocks(tx, &collection, stored.dimensions)?;
        collection.dead_vectors = blocks.sweep(tx, &collection, &catalog.live, sweep)?;
        collection.save(tx)
    }
}

fn insert_documents(
    tx: &Tx<'_>,
    collection: &Collection,
    first: DocId,
    prepared: &Prepared,
) -> Result<()> {
    let rows = (i64::from(first)..).zip(&prepared.documents).map(|(id, document)| {
        [
            Value::Int(collection.id),
            Value::Int(id),
            Value::Text(&document.key),
            Value::Int(document.digest.cast_signed()),
            Value::Int(document.text_start as i64),
            Value::Text(&document.body),
        ]
    });
    tx.execute_many(
        "INSERT INTO index_documents (org, collection, document, key, digest, text_start, body) \
         VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6)",
        &rows.collect::<Vec<_>>(),
    )?;
    Ok(())
}

fn remove_documents(
    tx: &Tx<'_>,
    collection: &mut Collection,
    keys: &[String],
) -> Result<ReusableVectors> {
    let removed: Vec<(DocId, u64)> = tx.query(
        "DELETE FROM index_documents WHERE org = :org AND collection = ?1 AND key = ANY(?2) RETURNING document, digest",
        params![collection.id, keys],
        |row| Ok((row.get(0)?, row.get(1)?)),
    )?;
    if removed.is_empty() {
        return Ok(ReusableVectors::default());
    }
    let ids: Vec<DocId> = removed.iter().map(|(id, _)| *id).collect();
    let mut vectors = dense::delete(tx, collection, &id_list(ids.iter().copied()))?;
    collection.documents = collection.documents.saturating_sub(ids.len() as u64);
    collection.pending = collection.pending.saturating_sub((ids.len() - vectors.len()) as u64);
    collection.dead_vectors += vectors.len() as u64;
    keyword::mark_deleted(tx, collection, ids)?;
    Ok(removed
        .into_iter()
        .filter_map(|(id, digest)| Some((digest, vectors.remove(&id)?)))
        .collect())
}
