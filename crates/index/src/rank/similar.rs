//! The documents nearest to another.

use moorline_db::{Result, Tx, params};
use moorline_search::vector::{Probe, Rows};

use super::meaning::Meaning;
use super::query::MODEL_PATIENCE;
use super::scope::{Filter, Scope};
use crate::dense::{self, Spread};
use crate::embedding::Recorded;
use crate::{Index, Prepared};

/// The document to compare others with.
#[derive(Clone, Copy)]
pub enum Like<'a> {
    /// The first of these, which need not be stored.
    Prepared(&'a Prepared),
    /// The one stored under this key in one of the collections searched.
    Key(&'a str),
}

/// A document that resembles another.
#[derive(Debug, Clone)]
pub struct Similar {
    /// The collection that holds it.
    pub collection: String,
    /// Its key.
    pub key: String,
    /// How like the other's first chunk its closest is, from 0 for unrelated to 1 for the same.
    /// Unlike a cosine, this means about the same with every model.
    pub similarity: f32,
}

impl Index {
    /// The `count` documents that pass `filter` and are nearest to `like`, itself apart, nearest
    /// first. There are none if `like` has no vector, or the recorded model cannot be had.
    /// A process's first call embeds three sentences, so `tx` should only read.
    pub fn similar(
        &self,
        tx: &Tx<'_>,
        collections: &[String],
        filter: &Filter,
        like: Like<'_>,
        count: usize,
    ) -> Result<Vec<Similar>> {
        let Some(recorded) = Recorded::read(tx)? else { return Ok(Vec::new()) };
        let Ok(model) = self.embedder.model(MODEL_PATIENCE) else { return Ok(Vec::new()) };
        if recorded.objection(model.id(), Some(model.dimensions())).is_some() {
            return Ok(Vec::new());
        }
        let scopes = Scope::open(self, tx, collections, filter)?;
        let (own_key, rows) = match like {
            Like::Key(key) => (key, stored_rows(tx, &scopes, key)?),
            Like::Prepared(prepared) => {
                let Some(first) = prepared.documents.first() else { return Ok(Vec::new()) };
                (
                    &*first.key,
                    first.vectors.as_ref().map(|vectors| vectors.rows.clone()).unwrap_or_default(),
                )
            }
        };
        let probe = Rows::new(&rows, recorded.dimensions).vectors().next().map(Probe::new);
        let Some(Ok(meaning)) = probe.map(|probe| Meaning::new(probe, &model)) else {
            return Ok(Vec::new());
        };
        let (depth, mut spread, mut similar) =
            (count.saturating_add(1), Spread::default(), Vec::new());
        for Scope { collection, allowed, .. } in &scopes {
            for (id, cosine) in
                self.nearest(tx, collection, &meaning.probe, allowed, depth, &mut spread)?
            {
                let sql = "SELECT key FROM index_documents \
                    WHERE org = :org AND collection = ?1 AND document = ?2";
                let key = tx.query_one(sql, params![collection.id, id], |row| row.get(0))?;
                let Some(key) = key.filter(|key: &String| key != own_key) else { continue };
                let similarity = meaning.closeness(cosine).clamp(0.0, 1.0);
                similar.push(Similar { collection: collection.name.clone(), key, similarity });
            }
        }
        similar
            .sort_by(|a, b| b.similarity.total_cmp(&a.similarity).then_with(|| a.key.cmp(&b.key)));
        similar.truncate(count);
        Ok(similar)
    }
}

fn stored_rows(tx: &Tx<'_>, scopes: &[Scope], key: &str) -> Result<Vec<u8>> {
    for Scope { collection, .. } in scopes {
        let sql = "SELECT document FROM index_documents WHERE org = :org AND collection = ?1 AND key = ?2";
        let ids = tx.query(sql, params![collection.id, key], |row| row.get(0))?;
        if let Some((_, vectors)) = dense::read(tx, collection, &ids)?.pop() {
            return Ok(vectors.rows);
        }
    }
    Ok(Vec::new())
}
