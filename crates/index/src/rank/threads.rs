//! Brings the turns around the best ones into the running, and notes what surrounds each.

use std::ops::Range;

use moorline_scoring::conversation::{TurnFacts, brevity};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::doc_set::DocId;
use crate::keyword::{Catalog, Entry, Matches, Statistics};

/// How much of a word counts for a brief turn when it stands in the turns before and after it.
const NEIGHBOUR_WEIGHTS: [(isize, f32); 5] = [(-2, 0.6), (-1, 0.8), (0, 1.0), (1, 0.6), (2, 0.5)];

/// Whole conversations, each in order.
pub(super) struct Threads {
    turns: Vec<Entry>,
    spans: FxHashMap<u64, Range<usize>>,
}

/// A turn's place among its neighbours.
#[derive(Clone)]
pub(super) struct Surroundings {
    pub(super) thread: u64,
    pub(super) facts: TurnFacts,
    /// Its keyword score when it may borrow the terms that it lacks from its neighbours.
    pub(super) window: f32,
    /// The turns before and after it, by distance.
    pub(super) neighbours: [(isize, Option<Entry>); 5],
}

impl Threads {
    /// The conversations that these documents are part of.
    pub(super) fn of(catalog: &Catalog, ids: impl Iterator<Item = DocId>) -> Self {
        let wanted: FxHashSet<u64> =
            ids.filter_map(|id| Some(catalog.entry(id)?.place?.thread)).collect();
        let mut turns = if wanted.is_empty() { Vec::new() } else { catalog.turns(&wanted) };
        turns.sort_by_key(order);
        let (mut spans, mut start) = (FxHashMap::default(), 0);
        for thread in turns.chunk_by(|a, b| order(a).0 == order(b).0) {
            spans.insert(order(&thread[0]).0, start..start + thread.len());
            start += thread.len();
        }
        Self { turns, spans }
    }

    /// The turns within two of `entry`, itself included. All are absent if it is no turn.
    pub(super) fn around(&self, entry: &Entry) -> [(isize, Option<Entry>); 5] {
        let thread =
            self.spans.get(&order(entry).0).map_or(&[][..], |span| &self.turns[span.clone()]);
        let at = thread.partition_point(|turn| order(turn) < order(entry));
        NEIGHBOUR_WEIGHTS.map(|(distance, _)| {
            (distance, at.checked_add_signed(distance).and_then(|at| thread.get(at)).copied())
        })
    }

    pub(super) fn surroundings(
        &self,
        entry: &Entry,
        matches: &Matches,
        statistics: &Statistics,
    ) -> Option<Surroundings> {
        let (place, neighbours) = (entry.place?, self.around(entry));
        let mut best = vec![0.0_f32; statistics.worth.len()];
        for ((distance, turn), (_, share)) in neighbours.iter().zip(NEIGHBOUR_WEIGHTS) {
            let Some(turn) = turn else { continue };
            let share = if *distance == 0 { share } else { share * brevity(turn.length) };
            for (term, score) in matches.held(statistics, turn.id) {
                best[term] = best[term].max(share * score);
            }
        }
        Some(Surroundings {
            thread: place.thread,
            facts: TurnFacts {
                speaker: place.speaker,
                time: entry.time,
                length: entry.length,
                shape: place.shape,
            },
            window: best.iter().sum(),
            neighbours,
        })
    }
}

fn order(turn: &Entry) -> (u64, i64, i64, DocId) {
    let (thread, order) = turn.place.map_or((0, 0), |place| (place.thread, place.order));
    (thread, turn.time, order, turn.id)
}
