//! A store in a temporary folder, with no model and no network.

use std::path::PathBuf;

use moorline_embed::{Config, Embedder, Hub};
use moorline_memory::{Code, Memory, Place, Result};
use moorline_store::Store;
use tempfile::TempDir;

pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn hub(&self) -> Hub {
        Hub { offline: true, ..Hub::new(self.path("models")) }
    }

    pub(crate) fn embedder(&self) -> Embedder {
        Embedder::new(Config::new(self.hub()))
    }

    pub(crate) fn memory(&self) -> Memory {
        Memory::local(
            Store::open_sqlite(&self.path("store.db"), self.embedder()).unwrap(),
            Place::Named("example.com/acme/shop".to_owned()),
        )
    }
}

/// The value, or `None` if the input was refused. Input is never Moorline's own fault.
#[track_caller]
pub(crate) fn unless_refused<T>(outcome: Result<T>) -> Option<T> {
    let check = |error: &moorline_memory::Error| {
        assert!(error.code != Code::Internal && !error.message.is_empty(), "{error:?}");
    };
    outcome.inspect_err(check).ok()
}
