//! BM25 over the postings of a query's terms.

use moorline_scoring::Top;
use moorline_scoring::analysis::{Kind, QueryTerms};
use moorline_scoring::bm25::Bm25;

use super::Posting;
use crate::doc_set::{DocId, DocSet};

/// Scores are summed for this many document numbers at a time, which keeps the sums in cache.
const WINDOW: usize = 4096;

/// What the collections of one source say of a query's terms.
pub(crate) struct Statistics {
    bm25: Bm25,
    /// Each term's weight times its rarity.
    pub(crate) worth: Vec<f32>,
    /// How long a document is on average.
    pub(crate) mean_words: f32,
    /// About the worth of a term that one document holds.
    pub(crate) rarest: f32,
    /// Whether each term makes a match, unlike a prefix.
    matching: Vec<bool>,
}

impl Statistics {
    /// For `documents` that hold `words` in all. Terms whose postings were not read are worth nothing.
    pub(crate) fn new(
        terms: &QueryTerms,
        is_read: impl Fn(Kind) -> bool,
        (documents, words): (u64, u64),
        matches: &[Matches],
    ) -> Self {
        let bm25 = Bm25::new(documents, words);
        let worth = terms.as_slice().iter().enumerate().map(|(at, term)| {
            let holders = matches.iter().map(|matches| matches.0[at].len()).sum();
            if is_read(term.kind) { term.weight * bm25.idf(holders) } else { 0.0 }
        });
        let matching = terms.as_slice().iter().map(|term| term.kind != Kind::Prefix).collect();
        Self {
            worth: worth.collect(),
            mean_words: words as f32 / documents.max(1) as f32,
            rarest: (documents.max(1) as f32).ln_1p(),
            matching,
            bm25,
        }
    }
}

/// The postings of each of a query's terms in one collection.
pub(crate) struct Matches(pub(crate) Vec<Vec<Posting>>);

impl Matches {
    /// The `count` allowed documents that score highest, prefixes apart.
    pub(crate) fn best(
        &self,
        statistics: &Statistics,
        allowed: &DocSet,
        count: usize,
    ) -> Vec<(DocId, f32)> {
        let mut top = Top::new(count);
        let lists = self.0.iter().zip(&statistics.matching);
        let mut rest: Vec<&[Posting]> =
            lists.map(|(list, matching)| if *matching { &**list } else { &[] }).collect();
        let (mut sums, mut touched) = (vec![0.0_f32; WINDOW], [0_u64; WINDOW / 64]);
        while let Some(start) = rest.iter().filter_map(|list| Some(list.first()?.id)).min() {
            for (list, worth) in rest.iter_mut().zip(&statistics.worth) {
                let mut taken = 0;
                for posting in *list {
                    let at = posting.id.wrapping_sub(start) as usize;
                    let Some(sum) = sums.get_mut(at) else { break };
                    *sum += worth * statistics.bm25.saturation(posting.count, posting.length);
                    touched[at / 64] |= 1 << (at % 64);
                    taken += 1;
                }
                *list = &list[taken..];
            }
            for (word_at, word) in touched.iter_mut().enumerate() {
                while *word != 0 {
                    let at = word_at * 64 + word.trailing_zeros() as usize;
                    *word &= *word - 1;
                    let (id, score) =
                        (start.wrapping_add(at as DocId), std::mem::take(&mut sums[at]));
                    if allowed.contains(id) {
                        top.offer(id, score);
                    }
                }
            }
        }
        top.into_sorted()
    }

    /// Each term that the document holds, with what it adds to the score.
    pub(crate) fn held(
        &self,
        statistics: &Statistics,
        id: DocId,
    ) -> impl Iterator<Item = (usize, f32)> {
        self.0.iter().enumerate().filter_map(move |(term, list)| {
            let posting = list[list.binary_search_by_key(&id, |posting| posting.id).ok()?];
            Some((
                term,
                statistics.worth[term] * statistics.bm25.saturation(posting.count, posting.length),
            ))
        })
    }
}
