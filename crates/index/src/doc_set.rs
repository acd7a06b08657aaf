//! Sets of documents, a bit each.

/// A document's number in its collection. Numbers rise, and a replaced document gets a new one.
pub(crate) type DocId = u32;

/// Document numbers as the argument of `= ANY(..)`.
pub(crate) fn id_list(ids: impl IntoIterator<Item = DocId>) -> Vec<i64> {
    ids.into_iter().map(i64::from).collect()
}

#[derive(Clone, Default)]
pub(crate) struct DocSet {
    /// How many words of zeros are left out before `words`: old numbers are never used again.
    skipped: usize,
    words: Vec<u64>,
}

impl DocSet {
    #[inline]
    pub(crate) fn contains(&self, id: DocId) -> bool {
        self.word(id as usize / 64) >> (id % 64) & 1 == 1
    }

    #[inline]
    pub(crate) fn insert(&mut self, id: DocId) {
        self.add_word(id as usize / 64, 1 << (id % 64));
    }

    pub(crate) fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Its documents, in order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = DocId> {
        let span = self.skipped * 64..(self.skipped + self.words.len()) * 64;
        span.map(|id| id as DocId).filter(|&id| self.contains(id))
    }

    /// Those of `ids` that are in this set, unless none is.
    pub(crate) fn among(&self, ids: impl Iterator<Item = DocId>) -> Option<Self> {
        let set: Self = ids.filter(|&id| self.contains(id)).collect();
        (!set.words.is_empty()).then_some(set)
    }

    pub(crate) fn add_all(&mut self, other: &Self) {
        for (at, word) in (other.skipped..).zip(&other.words) {
            self.add_word(at, *word);
        }
    }

    pub(crate) fn keep_only(&mut self, other: &Self) {
        for (at, word) in (self.skipped..).zip(&mut self.words) {
            *word &= other.word(at);
        }
    }

    #[inline]
    fn word(&self, at: usize) -> u64 {
        self.words.get(at.wrapping_sub(self.skipped)).copied().unwrap_or(0)
    }

    #[inline]
    fn add_word(&mut self, at: usize, word: u64) {
        if at.wrapping_sub(self.skipped) >= self.words.len() {
            self.reach(at);
        }
        self.words[at - self.skipped] |= word;
    }

    /// Makes room for a word. Downwards it doubles, since each step there moves all the others.
    fn reach(&mut self, at: usize) {
        if self.words.is_empty() {
            self.skipped = at;
        }
        if at < self.skipped {
            let more = (self.skipped - at).max(self.words.len()).min(self.skipped);
            self.words.splice(..0, std::iter::repeat_n(0, more));
            self.skipped -= more;
        } else {
            self.words.resize(at - self.skipped + 1, 0);
        }
    }
}

impl Extend<DocId> for DocSet {
    fn extend<I: IntoIterator<Item = DocId>>(&mut self, ids: I) {
        for id in ids {
            self.insert(id);
        }
    }
}

impl FromIterator<DocId> for DocSet {
    fn from_iter<I: IntoIterator<Item = DocId>>(ids: I) -> Self {
        let mut set = Self::default();
        set.extend(ids);
        set
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_set_holds_numbers_in_any_order_and_takes_no_room_for_those_far_below() {
        let mut random = fastrand::Rng::with_seed(1);
        for first in [0, 70, 3_000_000_000, DocId::MAX - 5000] {
            let ids: Vec<DocId> = (0..200).map(|_| first + random.u32(..=5000)).collect();
            let set: DocSet = ids.iter().copied().collect();
            assert!(set.iter().eq(BTreeSet::from_iter(ids)));
            assert!(set.words.len() <= 2 * (5000 / 64 + 2));
        }
    }
}
