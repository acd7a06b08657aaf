//! Whether the code that a change made is still there.
//!
//! A word is known by the three runs of three words that it stands in, so that it is found again
//! after reformatting, a move, or an edit on one side of it.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Region, Unit};

/// Some words of code that has gone turn up in other code.
const BY_CHANCE: f32 = 0.2;

/// How much of a change today's code has. Of a deletion: how much stays deleted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StillThere {
    /// All.
    Yes,
    /// Some.
    Partly,
    /// None.
    No,
}

impl StillThere {
    /// For a person.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Yes => "still there",
            Self::Partly => "partly still there",
            Self::No => "no longer there",
        }
    }

    /// Of two parts of one change together.
    pub fn and(self, other: Self) -> Self {
        if self == other { self } else { Self::Partly }
    }

    /// How much less a reason tells when its code has gone.
    pub fn weight(self) -> f32 {
        match self {
            Self::Yes => 1.0,
            Self::Partly => 0.85,
            Self::No => 0.6,
        }
    }

    fn of_share(share: f32) -> Self {
        match share {
            1.0.. => Self::Yes,
            ..=BY_CHANCE => Self::No,
            _ => Self::Partly,
        }
    }
}

/// The runs of three words in a piece of code.
#[derive(Default)]
pub(crate) struct Shingles<'a> {
    words: Vec<Unit<'a>>,
    /// The one at `n` ends with word `n`, and two more follow the last word.
    runs: Vec<u64>,
    counts: FxHashMap<u64, u32>,
}

impl<'a> Shingles<'a> {
    pub(crate) fn of(region: Option<&'a Region>) -> Self {
        let Some(words) = region.map(Region::words) else { return Self::default() };
        let hashes = [0, 0].into_iter().chain(words.iter().map(|it| it.hash)).chain([0, 0]);
        let hashes: Vec<u64> = hashes.collect();
        let mix = |it: &[u64]| it[0].rotate_left(42) ^ it[1].rotate_left(21) ^ it[2];
        let runs: Vec<u64> = hashes.windows(3).map(mix).collect();
        let mut counts = FxHashMap::default();
        for run in &runs {
            *counts.entry(*run).or_default() += 1;
        }
        Self { words, runs, counts }
    }

    fn has_more(&self, run: u64, other: &Self) -> bool {
        self.counts.get(&run) > other.counts.get(&run)
    }

    /// The words that `other` lacks, each with its runs.
    pub(crate) fn beyond(&self, other: &Self) -> Vec<(&Unit<'a>, &[u64])> {
        let words = self.words.iter().zip(self.runs.windows(3));
        words.filter(|(_, runs)| runs.iter().all(|run| self.has_more(*run, other))).collect()
    }

    /// The share of what `made` has beyond `base` that this has too.
    fn share_of(&self, made: &Self, base: &Self) -> Option<f32> {
        let new = made.beyond(base);
        let is_here = |runs: &[u64]| runs.iter().any(|run| self.has_more(*run, base));
        let here = new.iter().filter(|(_, runs)| is_here(runs)).count();
        (!new.is_empty()).then(|| here as f32 / new.len() as f32)
    }

    /// How much of the change from `before` to `after` this code has.
    pub(crate) fn keeps(&self, before: &Self, after: &Self) -> StillThere {
        let added = self.share_of(after, before).map(StillThere::of_share);
        let removed = || {
            Some(match StillThere::of_share(self.share_of(before, after)?) {
                StillThere::Yes => StillThere::No,
                StillThere::Partly => StillThere::Partly,
                StillThere::No => StillThere::Yes,
            })
        };
        // A change of brackets or indentation alone leaves no word to look for.
        let by_whole = if self.runs == after.runs { StillThere::Yes } else { StillThere::Partly };
        added.or_else(removed).unwrap_or(by_whole)
    }

    /// One hash of all of it.
    pub(crate) fn digest(&self) -> u64 {
        let mix =
            |all: u64, run: &u64| (all.rotate_left(23) ^ run).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.runs.iter().fold(0, mix)
    }
}
