//! A query's vector, and the yardstick for its cosines.

use std::collections::BTreeMap;

use moorline_embed::{Model, Result, Role};
use moorline_scoring::vector::{Probe, quantize};
use parking_lot::Mutex;

/// Unrelated texts have a cosine near 0 with some models and near 0.7 with others. These show which.
const UNRELATED: [&str; 3] = [
    "The river froze early that winter.",
    "Interest rates rose by a quarter point.",
    "She tuned the violin before the concert.",
];

/// Their vectors, by model and width.
static YARDSTICKS: Mutex<BTreeMap<(String, usize), Vec<u8>>> = Mutex::new(BTreeMap::new());

#[derive(Debug, Clone)]
pub(super) struct QueryVector {
    pub(super) probe: Probe,
    /// The query's cosine with text that has nothing to do with it.
    unrelated: f32,
}

impl QueryVector {
    pub(super) fn of(text: &str, model: &Model) -> Result<Self> {
        Self::new(Probe::new(model.embed(text, Role::Query)?), model)
    }

    pub(super) fn new(probe: Probe, model: &Model) -> Result<Self> {
        let key = (model.id().to_owned(), model.dimensions());
        let mut rows = YARDSTICKS.lock().get(&key).cloned().unwrap_or_default();
        if rows.is_empty() {
            for text in UNRELATED {
                quantize(&model.embed(text, Role::Passage)?, &mut rows);
            }
            YARDSTICKS.lock().insert(key, rows.clone());
        }
        // The median, because a query may be about rivers.
        let mut cosines: Vec<f32> = probe.cosines(&rows).collect();
        cosines.sort_unstable_by(f32::total_cmp);
        Ok(Self { probe, unrelated: cosines[cosines.len() / 2] })
    }

    /// A cosine on a scale from 0 for unrelated to 1 for the same.
    pub(super) fn closeness(&self, cosine: f32) -> f32 {
        (cosine - self.unrelated) / (1.0 - self.unrelated).max(1e-3)
    }
}
