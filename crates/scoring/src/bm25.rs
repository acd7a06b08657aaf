//! Okapi BM25, over statistics that the caller pools.

const K1: f32 = 1.2;
const B: f32 = 0.75;

/// The scorer for one set of documents.
#[derive(Clone, Copy, Debug)]
pub struct Bm25 {
    documents: f32,
    per_word: f32,
}

impl Bm25 {
    /// For `documents` that hold `words` in all.
    pub fn new(documents: u64, words: u64) -> Self {
        let documents = documents as f32;
        Self { documents, per_word: K1 * B * documents / words.max(1) as f32 }
    }

    /// How much a term says that `holders` of the documents hold. Always above zero.
    pub fn idf(&self, holders: usize) -> f32 {
        let holders = (holders as f32).min(self.documents);
        ((self.documents - holders + 0.5) / (holders + 0.5)).ln_1p()
    }

    /// The factor for `count` occurrences in a document of `length` words: 1 for one occurrence at
    /// the average length.
    #[inline]
    pub fn saturation(&self, count: u32, length: u32) -> f32 {
        let count = count as f32;
        count * (K1 + 1.0) / (count + K1 * (1.0 - B) + self.per_word * length as f32)
    }
}
