//! The search for the nearest documents: a scan of the blocks, then an exact look at the best sketches.

use moorline_scoring::Top;
use moorline_scoring::vector::Probe;
use moorline_sql::{Result, Tx};

use super::blocks::{Blocks, Content};
use super::vectors::compare;
use crate::collection::Collection;
use crate::doc_set::{DocId, DocSet, id_list};

/// How many sketches beyond the documents asked for get an exact look. The more there are, the more
/// of them outrank a true neighbour by their error alone.
fn shortlist_margin(documents: usize) -> usize {
    (documents.isqrt() * 3 / 2).max(350)
}

/// How a query's cosines are spread over all the documents searched.
#[derive(Default, Clone, Copy)]
pub(crate) struct Spread {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Spread {
    #[inline]
    fn add(&mut self, cosine: f32) {
        self.count += 1.0;
        self.sum += f64::from(cosine);
        self.squares += f64::from(cosine * cosine);
    }

    /// Adds many cosines at once: their number, their sum and the sum of their squares.
    pub(super) fn add_totals(&mut self, count: f64, sum: f64, squares: f64) {
        self.count += count;
        self.sum += sum;
        self.squares += squares;
    }

    pub(crate) fn mean(&self) -> f32 {
        (self.sum / self.count.max(1.0)) as f32
    }

    pub(crate) fn deviation(&self) -> f32 {
        let count = self.count.max(1.0);
        let variance = self.squares / count - (self.sum / count).powi(2);
        variance.max(1e-6).sqrt() as f32
    }

    /// How many standard deviations `cosine` is above the mean.
    pub(crate) fn deviations(&self, cosine: f32) -> f32 {
        (cosine - self.mean()) / self.deviation()
    }
}

impl Blocks {
    /// The `count` allowed documents whose best chunk is nearest, in order.
    pub(crate) fn nearest(
        &self,
        tx: &Tx<'_>,
        collection: &Collection,
        probe: &Probe,
        allowed: &DocSet,
        count: usize,
        spread: &mut Spread,
    ) -> Result<Vec<(DocId, f32)>> {
        let mut nearest = Top::new(count);
        let mut shortlist = Top::new(count.saturating_add(shortlist_margin(allowed.len())));
        let mut cosines = Vec::new();
        for block in
            self.0.values().filter(|block| block.owners.iter().any(|&id| allowed.contains(id)))
        {
            cosines.clear();
            let top = match &block.content {
                Content::Whole(rows) => {
                    cosines.extend(probe.cosines(rows));
                    &mut nearest
                }
                Content::Sketched(sketches) => {
                    sketches.estimate(probe, &mut cosines);
                    &mut shortlist
                }
            };
            let mut best = f32::MIN;
            for (at, (&id, &cosine)) in block.owners.iter().zip(&cosines).enumerate() {
                best = if cosine > best { cosine } else { best };
                if block.owners.get(at + 1) != Some(&id) {
                    if allowed.contains(id) {
                        spread.add(best);
                        top.offer(id, best);
                    }
                    best = f32::MIN;
                }
            }
        }
        let shortlist = id_list(shortlist.into_sorted().into_iter().map(|(id, _)| id));
        if !shortlist.is_empty() {
            for (id, closest) in compare(tx, collection, probe, &shortlist)? {
                nearest.offer(id, closest.cosine);
            }
        }
        Ok(nearest.into_sorted())
    }
}
