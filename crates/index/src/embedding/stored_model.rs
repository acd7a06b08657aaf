//! The model that an organisation's vectors were made with. Those of two models never meet.

use std::time::Duration;

use moorline_embed::{Embedder, Model};
use moorline_scoring::vector::{Probe, Rows, quantize};
use moorline_sql::{Deadline, Org, Result, Tx, params};

use super::refusal::retry;
use super::with_timeout;
use crate::Index;
use crate::codec::random_id;

/// One model's signatures differ a little between processors and precisions. Two models' have a
/// cosine near 0, unless one was tuned from the other.
const SAME_SIGNATURE: f32 = 0.9;
pub(super) const TIME_TO_LOAD: Duration = Duration::from_secs(30);

pub(crate) struct StoredModel {
    model: String,
    /// Zero until the first vector is stored.
    pub(crate) dimensions: usize,
    /// Quantised. Absent if it was recorded by a process that had not loaded it.
    signature: Option<Vec<u8>>,
}

impl StoredModel {
    pub(crate) fn read(tx: &Tx<'_>) -> Result<Option<Self>> {
        let sql = "SELECT model, dimensions, signature FROM index_state \
            WHERE org = :org AND model IS NOT NULL";
        tx.query_one(sql, &[], |row| {
            Ok(Self { model: row.get(0)?, dimensions: row.get(1)?, signature: row.get(2)? })
        })
    }

    /// Whether vectors of this model and width may be stored. The first to ask is recorded.
    pub(crate) fn claim(tx: &Tx<'_>, embedder: &Embedder, dimensions: usize) -> Result<bool> {
        match Self::read(tx)? {
            Some(stored) if stored.conflict_with(embedder).is_some() => Ok(false),
            Some(stored) if stored.dimensions > 0 => Ok(stored.dimensions == dimensions),
            _ => Self::write(tx, embedder, dimensions).map(|()| true),
        }
    }

    /// Why this model's vectors cannot be used, if they cannot. Until it is loaded, only its name tells.
    pub(crate) fn conflict_with(&self, embedder: &Embedder) -> Option<String> {
        let (Self { model: ours, dimensions: width, signature }, name) =
            (self, embedder.model_id());
        if ours != name {
            return Some(format!(
                "the stored vectors are of the model {ours}, but this process uses {name}"
            ));
        }
        let model = embedder.loaded()?;
        if *width > 0 && model.dimensions() != *width {
            return Some(format!(
                "the stored vectors of {ours} have {width} dimensions, but it now gives {}",
                model.dimensions()
            ));
        }
        (signature_cosine(model.signature(), signature.as_ref()?) < SAME_SIGNATURE)
            .then(|| format!("the stored vectors are of another model that was also called {ours}"))
    }

    fn write(tx: &Tx<'_>, embedder: &Embedder, dimensions: usize) -> Result<()> {
        let signature = embedder.loaded().map(|model| signature(&model));
        tx.execute(
            "INSERT INTO index_state (org, model, dimensions, signature) VALUES (:org, ?1, ?2, ?3) \
             ON CONFLICT (org) DO UPDATE SET model = ?1, dimensions = ?2, signature = ?3",
            params![embedder.model_id(), dimensions, signature],
        )?;
        Ok(())
    }
}

/// A model's signature as it is stored.
pub(super) fn signature(model: &Model) -> Vec<u8> {
    let mut row = Vec::new();
    quantize(model.signature(), &mut row);
    row
}

/// The cosine of a signature with a stored one, or 0 if their widths differ.
pub(super) fn signature_cosine(signature: &[f32], stored: &[u8]) -> f32 {
    let cosine = Probe::new(signature.to_vec()).cosines(stored).next();
    cosine.filter(|_| stored.len() == Rows::stride(signature.len())).unwrap_or(0.0)
}

impl Index {
    /// The width of the organisation's vectors, once it has any.
    pub fn dimensions(&self, tx: &Tx<'_>) -> Result<Option<usize>> {
        Ok(StoredModel::read(tx)?.map(|stored| stored.dimensions).filter(|width| *width > 0))
    }

    /// Why this process can neither make nor search the organisation's vectors, if its model is another.
    pub fn model_conflict(&self, tx: &Tx<'_>) -> Result<Option<String>> {
        Ok(StoredModel::read(tx)?.and_then(|stored| stored.conflict_with(&self.embedder)))
    }

    /// This process's model and the width of its stored vectors, if it has any and can be had in time.
    pub(crate) fn stored_model(
        &self,
        tx: &Tx<'_>,
        wait: Duration,
    ) -> Result<Option<(Model, usize)>> {
        let Some(stored) = StoredModel::read(tx)? else { return Ok(None) };
        let model = self.embedder.model(wait).ok();
        let usable = model.filter(|_| stored.conflict_with(&self.embedder).is_none());
        Ok(usable.map(|model| (with_timeout(&model, tx.deadline()), stored.dimensions)))
    }

    /// [Adopts](Self::adopt_model) this process's model if `is_wanted`, and says whether that is
    /// settled. It is settled only once, or two processes would undo each other's work for ever.
    pub fn follow_model(
        &self,
        org: &Org,
        deadline: &Deadline,
        is_wanted: impl FnOnce() -> bool,
    ) -> Result<bool> {
        if self.settled.lock().contains(org) {
            return Ok(true);
        }
        let model = self.embedder.model(deadline.cap(TIME_TO_LOAD));
        let has_conflict =
            self.database.read(org, deadline, |tx| self.model_conflict(tx))?.is_some();
        if has_conflict && !is_wanted() {
            return Ok(true);
        }
        // A mistyped name must not cost the index its vectors.
        let Ok(model) = model else { return Ok(!has_conflict) };
        if has_conflict {
            // If its server has swapped the model, it is this process that is out of date.
            let Ok(now) = retry(|| with_timeout(&model, deadline).signature_now()) else {
                return Ok(false);
            };
            if signature_cosine(&now, &signature(&model)) >= SAME_SIGNATURE {
                self.database.write(org, deadline, |tx| self.adopt_model(tx))?;
            }
        }
        self.settled.lock().insert(org.clone());
        Ok(true)
    }

    /// Makes this process's model the organisation's. If it was another, all vectors are dropped and
    /// all documents queued, and the answer is `true`. Keyword search is not disturbed.
    pub fn adopt_model(&self, tx: &Tx<'_>) -> Result<bool> {
        if self.model_conflict(tx)?.is_none() {
            return Ok(false);
        }
        tx.execute("DELETE FROM index_vectors WHERE org = :org", &[])?;
        crate::dense::unpack_all(tx)?;
        tx.execute(
            "UPDATE index_collections SET revision = ?1, pending = documents, queue_start = 0, dead_vectors = 0 \
             WHERE org = :org",
            params![random_id()],
        )?;
        StoredModel::write(tx, &self.embedder, 0).map(|()| true)
    }
}
