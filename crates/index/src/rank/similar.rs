//! The documents nearest to another.

use moorline_scoring::vector::{Probe, Rows};
use moorline_sql::{Result, Tx, params};

use super::query::MODEL_PATIENCE;
use super::query_vector::QueryVector;
use super::scope::{Filter, Scope};
use crate::dense::Spread;
use crate::{Index, Prepared};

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
    /// The `count` documents that pass `filter` and are nearest to the first of `like`, itself apart,
    /// nearest first. There are none if it has no vector, or the recorded model cannot be had.
    /// A process's first call embeds three sentences, so `tx` should only read.
    pub fn similar(
        &self,
        tx: &Tx<'_>,
        collections: &[String],
        filter: &Filter,
        like: &Prepared,
        count: usize,
    ) -> Result<Vec<Similar>> {
        let Some(own) = like.documents.first() else { return Ok(Vec::new()) };
        let Some(vectors) = &own.vectors else { return Ok(Vec::new()) };
        let Some((model, width)) = self.stored_model(tx, MODEL_PATIENCE)? else {
            return Ok(Vec::new());
        };
        let scopes = Scope::open(self, tx, collections, filter)?;
        let probe = Rows::new(&vectors.rows, width).vectors().next().map(Probe::new);
        let Some(Ok(vector)) = probe.map(|probe| QueryVector::new(probe, &model)) else {
            return Ok(Vec::new());
        };
        let (depth, mut spread, mut similar) =
            (count.saturating_add(1), Spread::default(), Vec::new());
        for Scope { collection, allowed, .. } in &scopes {
            for (id, cosine) in
                self.nearest(tx, collection, &vector.probe, allowed, depth, &mut spread)?
            {
                let sql = "SELECT key FROM index_documents \
                    WHERE org = :org AND collection = ?1 AND document = ?2";
                let key = tx.query_one(sql, params![collection.id, id], |row| row.get(0))?;
                let Some(key) = key.filter(|key: &String| *key != own.key) else { continue };
                let similarity = vector.closeness(cosine).clamp(0.0, 1.0);
                similar.push(Similar { collection: collection.name.clone(), key, similarity });
            }
        }
        similar
            .sort_by(|a, b| b.similarity.total_cmp(&a.similarity).then_with(|| a.key.cmp(&b.key)));
        similar.truncate(count);
        Ok(similar)
    }
}
