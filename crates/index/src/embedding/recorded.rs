//! The model that an organisation's vectors were made with. Those of two models never meet.

use moorline_db::{Result, Tx, params};

use crate::Index;
use crate::codec::token;

pub(crate) struct Recorded {
    model: String,
    /// Zero until the first vector is stored.
    pub(crate) dimensions: usize,
}

impl Recorded {
    pub(crate) fn read(tx: &Tx<'_>) -> Result<Option<Self>> {
        let sql =
            "SELECT model, dimensions FROM index_state WHERE org = :org AND model IS NOT NULL";
        tx.query_one(sql, &[], |row| Ok(Self { model: row.get(0)?, dimensions: row.get(1)? }))
    }

    /// Whether this model's vectors may be stored. The first model to ask is recorded.
    pub(crate) fn claim(tx: &Tx<'_>, model: &str, dimensions: usize) -> Result<bool> {
        match Self::read(tx)? {
            Some(recorded) if recorded.objection(model, Some(dimensions)).is_some() => Ok(false),
            Some(recorded) if recorded.dimensions > 0 => Ok(true),
            _ => Self::write(tx, model, dimensions).map(|()| true),
        }
    }

    /// Why this model's vectors cannot be used, if they cannot.
    pub(crate) fn objection(&self, model: &str, dimensions: Option<usize>) -> Option<String> {
        let Self { model: ours, dimensions: width } = self;
        if ours != model {
            return Some(format!(
                "the stored vectors are of the model {ours}, but this process uses {model}"
            ));
        }
        let other = dimensions.filter(|other| *width > 0 && other != width)?;
        Some(format!(
            "the stored vectors of {ours} have {width} dimensions, but it now gives {other}"
        ))
    }

    fn write(tx: &Tx<'_>, model: &str, dimensions: usize) -> Result<()> {
        tx.execute(
            "INSERT INTO index_state (org, model, dimensions) VALUES (:org, ?1, ?2) \
             ON CONFLICT (org) DO UPDATE SET model = ?1, dimensions = ?2",
            params![model, dimensions],
        )?;
        Ok(())
    }
}

impl Index {
    /// The width of the organisation's vectors, once it has any.
    pub fn dimensions(&self, tx: &Tx<'_>) -> Result<Option<usize>> {
        Ok(Recorded::read(tx)?.map(|recorded| recorded.dimensions).filter(|width| *width > 0))
    }

    /// Why this process can neither make nor search the organisation's vectors, if its model is another.
    pub fn model_conflict(&self, tx: &Tx<'_>) -> Result<Option<String>> {
        let loaded =
            self.embedder.is_ready().then(|| self.embedder.model(std::time::Duration::ZERO));
        let dimensions = loaded.and_then(Result::ok).map(|model| model.dimensions());
        Ok(Recorded::read(tx)?
            .and_then(|recorded| recorded.objection(self.embedder.model_id(), dimensions)))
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
            params![token()],
        )?;
        Recorded::write(tx, self.embedder.model_id(), 0).map(|()| true)
    }
}
