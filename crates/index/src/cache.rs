//! What a process remembers of the collections that it has searched.

use std::sync::Arc;
use std::time::Instant;

use moorline_sql::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::collection::Collection;

/// Beyond this many collections, the one unused for longest is forgotten.
const CAPACITY: usize = 256;

struct Entry<T> {
    revision: i64,
    used: Instant,
    value: Arc<T>,
}

/// One value for each collection, good for one revision of it.
pub(crate) struct Cache<T>(Mutex<FxHashMap<i64, Entry<T>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    /// The value for this revision. `load` is given that of another revision, to reuse its parts.
    pub(crate) fn get(
        &self,
        collection: &Collection,
        load: impl FnOnce(Option<&T>) -> Result<T>,
    ) -> Result<Arc<T>> {
        let known = self.0.lock().get_mut(&collection.id).map(|entry| {
            entry.used = Instant::now();
            (entry.revision, Arc::clone(&entry.value))
        });
        let value = match known {
            Some((revision, value)) if revision == collection.revision => return Ok(value),
            other => Arc::new(load(other.as_ref().map(|(_, value)| &**value))?),
        };
        let mut entries = self.0.lock();
        let entry = Entry {
            revision: collection.revision,
            used: Instant::now(),
            value: Arc::clone(&value),
        };
        entries.insert(collection.id, entry);
        if entries.len() > CAPACITY {
            let oldest = entries.iter().min_by_key(|(_, entry)| entry.used).map(|(id, _)| *id);
            entries.retain(|id, _| Some(*id) != oldest);
        }
        Ok(value)
    }

    pub(crate) fn forget(&self, collection: &Collection) {
        self.0.lock().remove(&collection.id);
    }
}
