//! Which words each file holds: a search of the whole tree that needs no index and parses nothing.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use moorline_graph::SOURCE_BYTES;
use moorline_tree::{File, Version};
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Survey, words};
use crate::Result;

const FIRST_SWEEP: usize = 10_000;

/// The distinct words of one file.
pub(crate) struct Vocabulary {
    pub(crate) path: Arc<str>,
    version: Version,
    words: Box<[u32]>,
}

impl Vocabulary {
    fn of(file: &File) -> Self {
        let (version, text) = file.read();
        let text = text.ok().filter(|_| file.size() <= SOURCE_BYTES).unwrap_or_default();
        let distinct: FxHashSet<u32> = words::split(&text).map(words::hash).collect();
        let mut words: Box<[u32]> = distinct.into_iter().collect();
        words.sort_unstable();
        Self { path: Arc::clone(file.path()), version, words }
    }

    pub(crate) fn has(&self, word: u32) -> bool {
        self.words.binary_search(&word).is_ok()
    }

    /// Whether it has every word of `name`.
    pub(crate) fn has_name(&self, name: &str) -> bool {
        words::split(name).all(|word| self.has(words::hash(word)))
    }

    pub(crate) fn size(&self) -> usize {
        self.words.len()
    }
}

/// Every vocabulary that a process has needed.
#[derive(Default)]
pub(crate) struct Vocabularies {
    kept: Mutex<FxHashMap<Arc<str>, Arc<Vocabulary>>>,
    after_last_sweep: AtomicUsize,
}

impl Survey {
    /// The vocabularies of these files, in their order.
    pub(crate) fn vocabularies<'f>(
        &self,
        files: impl IntoIterator<Item = &'f Arc<File>>,
    ) -> Result<Vec<Arc<Vocabulary>>> {
        let kept = &self.moorings.vocabularies.kept;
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
            Ok(read)
        };
        known.into_par_iter().with_min_len(64).map(current).collect()
    }

    /// A server outlives many files. The sweep waits until at least half of what is kept may be theirs.
    fn forget_lost_vocabularies(&self) -> Result<()> {
        let Vocabularies { kept, after_last_sweep } = &self.moorings.vocabularies;
        if kept.lock().len() > (2 * after_last_sweep.load(Relaxed)).max(FIRST_SWEEP) {
            let listed = self.all_files()?;
            let mut kept = kept.lock();
            kept.retain(|path, _| listed.contains_key(path));
            after_last_sweep.store(kept.len(), Relaxed);
        }
        Ok(())
    }
}
