//! Which words each file holds: a search of the whole tree that needs no index and parses nothing.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use moorline_graph::SOURCE_BYTES;
use moorline_statement::declared_names;
use moorline_tree::{File, Version};
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{TreeView, words};
use crate::Result;

const FIRST_SWEEP: usize = 10_000;
const LONGEST_HEAD: usize = 1000;
/// The lists are saved for other processes once this many files have had to be read.
const WORTH_SAVING: usize = 100;
/// Its number changes with the way in which words are found.
const SAVED_AS: &str = "words-1";

/// The distinct words of one file.
#[derive(Serialize, Deserialize)]
pub(crate) struct Vocabulary {
    pub(crate) path: Arc<str>,
    version: Version,
    words: Hashes,
    /// Those that it seems to declare.
    declared: Hashes,
}

/// Sorted, and kept as bytes so that a saved list is read by copying it.
#[derive(Serialize, Deserialize)]
struct Hashes(#[serde(with = "serde_bytes")] Box<[u8]>);

impl Hashes {
    fn of<'w>(words: impl Iterator<Item = &'w str>) -> Self {
        let distinct: FxHashSet<u32> = words.map(words::hash).collect();
        let mut sorted = Vec::from_iter(distinct);
        sorted.sort_unstable();
        Self(sorted.into_iter().flat_map(u32::to_le_bytes).collect())
    }

    fn all(&self) -> &[[u8; 4]] {
        self.0.as_chunks().0
    }

    fn has(&self, word: u32) -> bool {
        self.all().binary_search_by_key(&word, |it| u32::from_le_bytes(*it)).is_ok()
    }
}

impl Vocabulary {
    fn of(file: &File) -> Self {
        let (version, text) = file.read();
        let text = text.ok().filter(|_| file.size() <= SOURCE_BYTES).unwrap_or_default();
        let is_hyphenated = |run: &&str| run.contains('-');
        let runs =
            text.split(|it| !words::is_letter(it) && it != '-').map(|it| it.trim_matches('-'));
        let words = Hashes::of(words::split(&text).chain(runs.filter(is_hyphenated)));
        let declared =
            Hashes::of(text.lines().filter(|it| it.len() < LONGEST_HEAD).flat_map(declared_names));
        Self { path: Arc::clone(file.path()), version, words, declared }
    }

    pub(crate) fn has(&self, word: u32) -> bool {
        self.words.has(word)
    }

    pub(crate) fn declares(&self, word: u32) -> bool {
        self.declared.has(word)
    }

    pub(crate) fn declared(&self) -> impl Iterator<Item = u32> {
        self.declared.all().iter().map(|it| u32::from_le_bytes(*it))
    }

    /// Whether it has every word of `name`, or the variable that PHP spells `$name`.
    pub(crate) fn has_name(&self, name: &str) -> bool {
        words::split(name).all(|word| self.has(words::hash(word)))
            || self.has(words::hash(&format!("${name}")))
    }

    pub(crate) fn size(&self) -> usize {
        self.words.all().len()
    }
}

/// Every vocabulary that a process has needed.
#[derive(Default)]
pub(crate) struct Vocabularies {
    kept: Mutex<FxHashMap<Arc<str>, Arc<Vocabulary>>>,
    after_last_sweep: AtomicUsize,
    unsaved: AtomicUsize,
}

impl TreeView {
    /// The vocabularies of these files, in their order.
    pub(crate) fn vocabularies<'f>(
        &self,
        files: impl IntoIterator<Item = &'f Arc<File>>,
    ) -> Result<Vec<Arc<Vocabulary>>> {
        let Vocabularies { kept, unsaved, .. } = &self.cache.vocabularies;
        self.load_vocabularies();
        self.forget_lost_vocabularies()?;
        let known: Vec<_> = {
            let kept = kept.lock();
            files.into_iter().map(|file| (file, kept.get(file.path()).cloned())).collect()
        };
        let current = |(file, known): (&Arc<File>, Option<Arc<Vocabulary>>)| {
            if let Some(known) = known.filter(|it| file.holds(&it.version)) {
                return Ok(known);
            }
            self.deadline.check()?;
            let read = Arc::new(Vocabulary::of(file));
            kept.lock().insert(Arc::clone(file.path()), Arc::clone(&read));
            unsaved.fetch_add(1, Relaxed);
            Ok(read)
        };
        let found = known.into_par_iter().with_min_len(64).map(current).collect();
        // Also when time ran out, so that the next process goes on from here.
        if unsaved.load(Relaxed) >= WORTH_SAVING {
            unsaved.store(0, Relaxed);
            let all: Vec<_> = kept.lock().values().cloned().collect();
            self.cache.graph.tree().save(SAVED_AS, &all);
        }
        found
    }

    /// A command or hook lives for one answer, and reading a whole tree would be most of its time.
    fn load_vocabularies(&self) {
        let mut kept = self.cache.vocabularies.kept.lock();
        if kept.is_empty() {
            let all: Vec<Arc<Vocabulary>> =
                self.cache.graph.tree().load(SAVED_AS).unwrap_or_default();
            kept.extend(all.into_iter().map(|it| (Arc::clone(&it.path), it)));
        }
    }

    /// A server outlives many files. The sweep waits until at least half of what is kept may be theirs.
    fn forget_lost_vocabularies(&self) -> Result<()> {
        let Vocabularies { kept, after_last_sweep, .. } = &self.cache.vocabularies;
        if kept.lock().len() > (2 * after_last_sweep.load(Relaxed)).max(FIRST_SWEEP) {
            let listed = self.all_files()?;
            let mut kept = kept.lock();
            kept.retain(|path, _| listed.contains_key(path));
            after_last_sweep.store(kept.len(), Relaxed);
        }
        Ok(())
    }
}
