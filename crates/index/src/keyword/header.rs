//! What a segment knows of each of its documents.

use moorline_scoring::analysis::Term;
use moorline_scoring::conversation::Shape;
use moorline_sql::Result;
use rustc_hash::FxHashSet;

use crate::codec::{Reader, damaged, put_series};
use crate::doc_set::DocId;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) id: DocId,
    /// In words.
    pub(crate) length: u32,
    pub(crate) time: i64,
    pub(crate) place: Option<TurnPosition>,
}

/// A [`Turn`](crate::Turn), in numbers.
#[derive(Clone, Copy)]
pub(crate) struct TurnPosition {
    /// Never zero.
    pub(crate) thread: u64,
    pub(crate) order: i64,
    pub(crate) speaker: Term,
    pub(crate) shape: Shape,
}

/// Entries in order of document, by column. The last four are empty where no entry has a place.
pub(crate) struct Header {
    ids: Vec<DocId>,
    lengths: Vec<u32>,
    times: Vec<i64>,
    threads: Vec<i64>,
    orders: Vec<i64>,
    speakers: Vec<i64>,
    shapes: Vec<u8>,
}

impl Header {
    pub(super) fn encode(entries: &[Entry]) -> Vec<u8> {
        let mut bytes = Vec::new();
        put_series(&mut bytes, entries.iter().map(|entry| entry.id.into()));
        put_series(&mut bytes, entries.iter().map(|entry| entry.length.into()));
        put_series(&mut bytes, entries.iter().map(|entry| entry.time));
        let placed = if entries.iter().any(|entry| entry.place.is_some()) { entries } else { &[] };
        let columns: [fn(TurnPosition) -> i64; 4] = [
            |place| place.thread.cast_signed(),
            |place| place.order,
            |place| place.speaker.0.cast_signed(),
            |place| place.shape.0.into(),
        ];
        for column in columns {
            put_series(&mut bytes, placed.iter().map(|entry| entry.place.map_or(0, column)));
        }
        bytes
    }

    pub(super) fn decode(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader(bytes);
        let header = Self {
            ids: reader.series()?,
            lengths: reader.series()?,
            times: reader.series()?,
            threads: reader.series()?,
            orders: reader.series()?,
            speakers: reader.series()?,
            shapes: reader.series()?,
        };
        let aligned = [header.lengths.len(), header.times.len()] == [header.ids.len(); 2]
            && [header.orders.len(), header.speakers.len(), header.shapes.len()]
                == [header.threads.len(); 3]
            && header.threads.len() <= header.ids.len();
        if aligned { Ok(header) } else { Err(damaged()) }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        (0..self.ids.len()).map(|at| self.entry(at))
    }

    /// The entries of these threads.
    pub(super) fn turns(&self, threads: &FxHashSet<u64>) -> impl Iterator<Item = Entry> {
        let mut end = 0;
        let runs = self.threads.chunk_by(i64::eq).filter_map(move |run| {
            end += run.len();
            threads.contains(&run[0].cast_unsigned()).then_some(end - run.len()..end)
        });
        runs.flatten().map(|at| self.entry(at))
    }

    pub(super) fn find(&self, id: DocId) -> Option<Entry> {
        self.ids.binary_search(&id).ok().map(|at| self.entry(at))
    }

    #[inline]
    fn entry(&self, at: usize) -> Entry {
        let place =
            self.threads.get(at).filter(|thread| **thread != 0).map(|thread| TurnPosition {
                thread: thread.cast_unsigned(),
                order: self.orders[at],
                speaker: Term(self.speakers[at].cast_unsigned()),
                shape: Shape(self.shapes[at]),
            });
        Entry { id: self.ids[at], length: self.lengths[at], time: self.times[at], place }
    }
}
