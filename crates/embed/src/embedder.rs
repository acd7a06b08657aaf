//! The handle through which the rest of Moorline gets its embedding model.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::lazy::Lazy;
use crate::{DEFAULT_MODEL, Endpoint, Hub, Model, NotReady, Progress, Result};

/// Which model to use, and where to get it.
#[derive(Debug, Clone)]
pub struct Config {
    /// `owner/model` on the hub, optionally with `@revision`; the path of a folder; or,
    /// with an endpoint, the name that the server knows the model by.
    pub model: String,
    /// The hub and its cache.
    pub hub: Hub,
    /// A server that embeds instead of this process.
    pub endpoint: Option<Endpoint>,
}

impl Config {
    /// The default model, from `hub`.
    pub fn new(hub: Hub) -> Self {
        Self { model: DEFAULT_MODEL.to_owned(), endpoint: None, hub }
    }

    /// The same settings with another model.
    pub fn with_model(self, model: impl Into<String>) -> Self {
        Self { model: model.into(), ..self }
    }

    /// The name under which this model's vectors are stored.
    pub fn model_id(&self) -> String {
        // A server's vectors need not equal those that this process makes with the same model.
        if self.endpoint.is_some() {
            format!("endpoint:{}", self.model)
        } else {
            self.model.clone()
        }
    }
}

/// A model that is fetched and loaded in the background on first use. Clones share it.
#[derive(Clone)]
pub struct Embedder {
    id: Arc<str>,
    is_remote: bool,
    model: Arc<Lazy<Model>>,
}

impl Embedder {
    /// Touches neither the disk nor the network.
    pub fn new(config: Config) -> Self {
        Self {
            id: config.model_id().into(),
            is_remote: config.endpoint.is_some(),
            model: Lazy::new(move |report| Model::load(&config, report)),
        }
    }

    /// The name under which this model's vectors are stored, known without loading it.
    pub fn model_id(&self) -> &str {
        &self.id
    }

    /// Whether a server runs the model.
    pub fn is_remote(&self) -> bool {
        self.is_remote
    }

    /// Whether the model is loaded. Starts nothing.
    pub fn is_ready(&self) -> bool {
        self.loaded().is_some()
    }

    /// The model if it is loaded. Starts nothing.
    pub fn loaded(&self) -> Option<Arc<Model>> {
        self.model.loaded()
    }

    /// Begins to fetch and load the model in the background, unless that is done or under way.
    pub fn start(&self) {
        self.model.start();
    }

    /// The model, started if need be. Waits up to `wait` for one that is on disk, and never for a
    /// download. After a failure, later calls try again at growing intervals.
    pub fn model(&self, wait: Duration) -> Result<Arc<Model>, NotReady> {
        self.model.get(wait)
    }

    /// The model, waiting through any download, which is reported on the calling thread.
    pub fn fetch(&self, progress: impl FnMut(&Progress)) -> Result<Arc<Model>> {
        self.model.fetch(progress)
    }
}

impl fmt::Debug for Embedder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Embedder").field(&self.id).finish()
    }
}
