//! Moving a store to another embedding model.

use moorline_memory::Result;

use crate::{Context, StoreLocation};

impl Context {
    /// Makes this process's model that of the named store, or of the main one, and says whether it
    /// had another. Its vectors are then dropped, and made anew from the queue.
    pub fn adopt_model(&self, store: Option<&str>) -> Result<bool> {
        let named = store.map(|name| self.service.named_store(name)).transpose()?;
        let memory =
            Self { store: named.or_else(|| self.store.clone()), ..self.unpinned() }.memory()?;
        memory.write(|tx| Ok(memory.store.index.adopt_model(tx)?))
    }

    /// Has a store follow a change of the model setting, and says whether that is settled.
    ///
    /// Only the user's own files follow: on a server, or in a file that a call named, one
    /// machine's setting would undo another's. Nor does a process that began before the change
    /// take the store back.
    pub(crate) fn follow_model_setting(&self) -> Result<bool> {
        let (options, location) = (&self.service.options, self.store_location());
        let is_own = matches!(location, StoreLocation::Sqlite(_))
            && (*location == options.store
                || options.stores.values().any(|named| named == location));
        let memory = self.memory()?;
        let is_set = || (options.model_setting)().as_deref() == Some(options.embedder.model_id());
        Ok(!is_own || memory.store.index.follow_model(&memory.org, &self.deadline, is_set)?)
    }
}
