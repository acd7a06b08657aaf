//! Keeps the best few of a stream of scores.

/// The `capacity` highest-scoring items offered. Among equal scores the greater item wins.
pub struct Top<T> {
    capacity: usize,
    floor: f32,
    kept: Vec<(T, f32)>,
}

impl<T: Ord> Top<T> {
    /// An empty selection.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, floor: f32::NEG_INFINITY, kept: Vec::new() }
    }

    /// Considers one item. Most fall to a single comparison.
    #[inline]
    pub fn offer(&mut self, item: T, score: f32) {
        if score >= self.floor {
            self.kept.push((item, score));
            if self.kept.len() > self.capacity.saturating_mul(2) {
                self.trim();
            }
        }
    }

    /// The selection, best first.
    pub fn into_sorted(mut self) -> Vec<(T, f32)> {
        self.kept.sort_unstable_by(best_first);
        self.kept.truncate(self.capacity);
        self.kept
    }

    #[cold]
    fn trim(&mut self) {
        self.floor = self.kept.select_nth_unstable_by(self.capacity, best_first).1.1;
        self.kept.truncate(self.capacity);
    }
}

fn best_first<T: Ord>(a: &(T, f32), b: &(T, f32)) -> std::cmp::Ordering {
    b.1.total_cmp(&a.1).then_with(|| b.0.cmp(&a.0))
}
