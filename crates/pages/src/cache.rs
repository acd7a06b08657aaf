//! What is kept between checks. All of it can be worked out again.

use std::sync::Arc;
use std::time::SystemTime;

use moorline_memory::Result;
use moorline_moored::Freshness;
use moorline_moored::error::failure;
use moorline_tree::{ContentHash, Tree, Version};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Pages;
use crate::fate::Fate;
use crate::history::{History, Id, Step};
use crate::page::Page;
use crate::today::Today;

/// Raise it when the same page or history would give other findings.
const REVISION: &str = concat!(env!("CARGO_PKG_VERSION"), " 1");
const MOST_ENTRIES: usize = 100_000;

/// What a process keeps about one working tree's pages.
pub struct PageCache {
    pub(crate) masks_credentials: bool,
    pub(crate) parsed: Saved<String, (Version, Arc<Page>)>,
    pub(crate) fates: Saved<ContentHash, Remembered>,
    moment: Mutex<Option<Arc<Moment>>>,
}

/// The tree and its history, for as long as neither changes.
pub(crate) struct Moment {
    pub(crate) today: Today,
    /// Or why there is none.
    pub(crate) history: Result<History, String>,
    /// The verdicts on passages, by their file's content and their lines.
    pub(crate) verdicts: Mutex<FxHashMap<ContentHash, Option<Freshness>>>,
    git_times: Vec<Option<SystemTime>>,
}

/// What was found, which stands for as long as the history has the commit that it rests on.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Remembered {
    pub(crate) rests_on: (Step, Id),
    pub(crate) fates: Vec<Fate>,
}

/// A map that the tree's other processes share. It is read when it is first needed.
pub(crate) struct Saved<K, V> {
    name: &'static str,
    /// With whether it has changed since.
    entries: Mutex<Option<(FxHashMap<K, V>, bool)>>,
}

impl<
    K: Eq + std::hash::Hash + Serialize + DeserializeOwned,
    V: Clone + Serialize + DeserializeOwned,
> Saved<K, V>
{
    fn new(name: &'static str) -> Self {
        Self { name, entries: Mutex::default() }
    }

    fn open(&self, tree: &Tree) -> MappedMutexGuard<'_, (FxHashMap<K, V>, bool)> {
        let load = || tree.load(self.name).filter(|it: &(String, _)| it.0 == REVISION);
        MutexGuard::map(self.entries.lock(), |entries| {
            entries.get_or_insert_with(|| (load().map(|it| it.1).unwrap_or_default(), false))
        })
    }

    pub(crate) fn get(&self, tree: &Tree, key: &K) -> Option<V> {
        self.open(tree).0.get(key).cloned()
    }

    pub(crate) fn put(&self, tree: &Tree, key: K, value: V) {
        let mut open = self.open(tree);
        if open.0.len() == MOST_ENTRIES {
            open.0.clear();
        }
        open.0.insert(key, value);
        open.1 = true;
    }

    fn save(&self, tree: &Tree) {
        if let Some((entries, is_changed @ true)) = &mut *self.entries.lock() {
            tree.save(self.name, &(REVISION, &*entries));
            *is_changed = false;
        }
    }
}

impl PageCache {
    /// Reads nothing yet.
    pub fn new(masks_credentials: bool) -> Arc<Self> {
        let (parsed, fates) = (Saved::new("pages"), Saved::new("fates"));
        Arc::new(Self { masks_credentials, parsed, fates, moment: Mutex::default() })
    }
}

impl Pages {
    pub(crate) fn moment(&self) -> Result<Arc<Moment>> {
        let (files, checkout) = (self.view.files().map_err(failure)?, self.tree.checkout());
        let own = ["HEAD", "logs/HEAD", "index"].map(|it| Some(checkout.git_dir()?.join(it)));
        let marks = own.into_iter().chain([checkout.common_dir().map(|it| it.join("shallow"))]);
        let git_times: Vec<_> = marks.map(|it| it?.metadata().ok()?.modified().ok()).collect();
        let kept = self.cache.moment.lock().clone();
        if let Some(kept) =
            kept.filter(|it| Arc::ptr_eq(&it.today.files, files) && it.git_times == git_times)
        {
            return Ok(kept);
        }
        let (today, history) = rayon::join(
            || Today::of(&self.view),
            || History::read(&self.tree, files, &self.deadline),
        );
        // A history that time has cut short is not the repository's.
        self.deadline.check()?;
        let moment = Moment {
            today: today.map_err(failure)?,
            history,
            verdicts: Mutex::default(),
            git_times,
        };
        Ok(Arc::clone(self.cache.moment.lock().insert(Arc::new(moment))))
    }
}

/// Also after a failure, so that the next process goes on from here.
impl Drop for Pages {
    fn drop(&mut self) {
        self.cache.parsed.save(&self.tree);
        self.cache.fates.save(&self.tree);
        if let Some(Ok(history)) = self.cache.moment.lock().as_ref().map(|it| &it.history) {
            history.git.rest();
        }
    }
}
