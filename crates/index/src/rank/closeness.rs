//! Meaning for texts that have no stored vectors.

use std::time::Duration;

use moorline_sql::Deadline;

use super::Query;
use crate::Index;
use crate::embedding::{Refusal, with_timeout};

impl Index {
    /// The cosine of each text with the query, unless that cannot be had by the deadline. The
    /// vectors go to the cache, so the next query about these texts finds them there.
    pub fn closeness(
        &self,
        query: &Query,
        texts: &[&str],
        deadline: &Deadline,
    ) -> Option<Vec<f32>> {
        let probe = &query.vector.as_ref()?.as_ref().ok()?.probe;
        let model = self.embedder.model(Duration::ZERO).ok()?;
        let model = with_timeout(&model, deadline);
        let vectors = self.embed(&model, texts, Refusal::Fail, deadline, &mut || Ok(())).ok()?;
        Some(vectors.iter().map(|it| probe.cosines(&it.rows).fold(-1.0, f32::max)).collect())
    }
}
