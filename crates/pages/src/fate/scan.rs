//! Which files held some words on the days that they were written down.
//!
//! All words are sought at once, so each old version of a file is read at most once, and only if it
//! was current on one of those days and has been changed since.

use moorline_anchors::is_searched;
use moorline_store::Deadline;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Judge, Name, Result};
use crate::history::{Id, Step};
use crate::today::is_code;

/// A word that so many files held is found in the first of them.
const MOST_HOLDERS: usize = 64;

/// A name, and the steps after which to look for it.
pub(crate) struct Wanted<'a> {
    pub(crate) name: &'a Name<'a>,
    pub(crate) steps: &'a [Step],
}

/// A file that held a word after a step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Holder<'h> {
    pub(crate) path: &'h str,
    pub(crate) step: Step,
}

/// A version of a file, from its step up to that of the next.
type Span<'h> = (&'h str, Id, std::ops::Range<Step>);

impl<'h> Judge<'h> {
    /// The holders of each word, in the order of the words.
    pub(crate) fn holders(
        &self,
        wanted: &[Wanted<'_>],
        deadline: &Deadline,
    ) -> Result<Vec<Vec<Holder<'h>>>> {
        let mut scopes: FxHashMap<String, (&Wanted<'_>, Vec<Step>)> = FxHashMap::default();
        for it in wanted {
            scopes.entry(it.name.scope()).or_insert((it, Vec::new())).1.extend(it.steps);
        }
        for (_, steps) in scopes.values_mut() {
            steps.sort_unstable();
        }
        let spans = self.spans(|(path, _, steps)| {
            scopes.values().any(|(wanted, all)| {
                all.get(all.partition_point(|it| *it < steps.start))
                    .is_some_and(|it| *it < steps.end)
                    && wanted.name.accepts(path)
            })
        });
        let mut by_word: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (at, it) in wanted.iter().enumerate() {
            by_word.entry(&it.name.word).or_default().push(at);
        }
        let found = self.scan(&spans, &by_word.keys().copied().collect(), deadline)?;
        let mut holders = vec![Vec::new(); wanted.len()];
        for ((path, _, steps), words) in spans.iter().zip(found) {
            for &at in words.iter().flat_map(|it| &by_word[it]) {
                let step = wanted[at].steps.iter().filter(|it| steps.contains(it)).max();
                if holders[at].len() < MOST_HOLDERS && wanted[at].name.accepts(path) {
                    holders[at].extend(step.map(|&step| Holder { path, step }));
                }
            }
        }
        Ok(holders)
    }

    /// Those of some words that a file has held, and that may have left it after a step.
    pub(crate) fn touched_since<'w>(
        &self,
        step: Step,
        words: &FxHashSet<&'w str>,
        deadline: &Deadline,
    ) -> Result<FxHashSet<&'w str>> {
        let spans = self.spans(|it| it.2.end > step && !words.is_empty());
        Ok(self.scan(&spans, words, deadline)?.into_iter().flatten().collect())
    }

    /// The newest of each file first, which git unpacks fastest.
    fn spans(&self, is_wanted: impl Fn(&Span<'h>) -> bool) -> Vec<Span<'h>> {
        let files =
            self.history.files().filter(|it| it.1.len() > 1 && is_searched(it.0) && is_code(it.0));
        let spans = files.flat_map(|(path, versions)| {
            versions
                .windows(2)
                .rev()
                .filter_map(move |it| Some((path, it[0].blob?, it[0].step..it[1].step)))
        });
        spans.filter(|it| it.1 != Id::UNCOMMITTED && is_wanted(it)).collect()
    }

    fn scan<'w>(
        &self,
        spans: &[Span<'_>],
        words: &FxHashSet<&'w str>,
        deadline: &Deadline,
    ) -> Result<Vec<Vec<&'w str>>> {
        let finder = Finder::of(words);
        let read = |(path, blob, _): &Span<'_>| {
            deadline.check()?;
            Ok(finder.find(&self.history.bytes(path, *blob)))
        };
        spans.par_iter().with_min_len(32).map(read).collect()
    }
}

/// Finds identifiers, and words that are joined by hyphens.
struct Finder<'w> {
    words: FxHashMap<&'w [u8], &'w str>,
    /// For each first byte, a bit for each length.
    lengths: [u64; 256],
}

impl<'w> Finder<'w> {
    fn of(words: &FxHashSet<&'w str>) -> Self {
        let mut lengths = [0; 256];
        for word in words.iter().filter(|it| !it.is_empty()) {
            lengths[usize::from(word.as_bytes()[0])] |= 1 << (word.len() % 64);
        }
        Self { words: words.iter().map(|it| (it.as_bytes(), *it)).collect(), lengths }
    }

    fn find(&self, text: &[u8]) -> Vec<&'w str> {
        let mut found = FxHashSet::default();
        let mut look_up = |word: &[u8]| {
            if word
                .first()
                .is_some_and(|it| self.lengths[usize::from(*it)] >> (word.len() % 64) & 1 == 1)
            {
                found.extend(self.words.get(word));
            }
        };
        let (mut start, mut run) = (0, 0);
        for (at, &byte) in text.iter().chain(b" ").enumerate() {
            if byte.is_ascii_alphanumeric() || byte == b'_' || byte > 127 {
                continue;
            }
            if start < at {
                look_up(&text[start..at]);
                if run < start && byte != b'-' {
                    look_up(&text[run..at]);
                }
            }
            if byte != b'-' || start == at {
                run = at + 1;
            }
            start = at + 1;
        }
        found.into_iter().collect()
    }
}
