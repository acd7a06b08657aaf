//! A cross-encoder: reads a query and a passage together, which is slower than comparing their
//! vectors and judges better.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tokenizers::Encoding;

use crate::files::Files;
use crate::lazy::Lazy;
use crate::network::{self, Network};
use crate::thread_pools::{self, INTERACTIVE};
use crate::tokens::Tokens;
use crate::{Error, Hub, NotReady, Progress, Result, recipe};
use moorline_bert::Head;

/// A [`CrossEncoder`] that is fetched and loaded on first use, as an [`Embedder`](crate::Embedder)'s
/// model is. Clones share it.
#[derive(Clone)]
pub struct Reranker {
    id: Arc<str>,
    model: Arc<Lazy<CrossEncoder>>,
}

impl Reranker {
    /// Takes a hub name, such as [`DEFAULT_RERANKER`](crate::DEFAULT_RERANKER), or a folder.
    /// Touches neither the disk nor the network.
    pub fn new(model: &str, hub: Hub) -> Self {
        let id: Arc<str> = model.into();
        Self {
            id: Arc::clone(&id),
            model: Lazy::new(move |report| CrossEncoder::load(&Files::open(&id, &hub, report)?)),
        }
    }

    /// The model's name.
    pub fn model_id(&self) -> &str {
        &self.id
    }

    /// The model, started if need be. Waits up to `wait` for one that is on disk, and never for a
    /// download.
    pub fn model(&self, wait: Duration) -> Result<Arc<CrossEncoder>, NotReady> {
        self.model.get(wait)
    }

    /// The model, waiting through any download, which is reported on the calling thread.
    pub fn fetch(&self, progress: impl FnMut(&Progress)) -> Result<Arc<CrossEncoder>> {
        self.model.fetch(progress)
    }
}

impl fmt::Debug for Reranker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reranker").field(&self.id).finish()
    }
}

/// A loaded reranking model. Any number of threads may use it at once.
pub struct CrossEncoder {
    tokens: Tokens,
    network: Network,
}

impl CrossEncoder {
    fn load(files: &Files) -> Result<Self> {
        let (tokens, network) = network::load(files, recipe::positions(files)?, Head::Score)?;
        let model = Self { tokens, network };
        model.score("ready", &["ready"])?;
        Ok(model)
    }

    /// How well each passage answers `query`, computed on all cores: a logit, so higher is better
    /// and 0 is an even chance. What does not fit the model beside the query is ignored.
    pub fn score<T: AsRef<str> + Sync>(&self, query: &str, passages: &[T]) -> Result<Vec<f32>> {
        let query = self.tokens.head("", query, self.tokens.room(true) / 2)?;
        thread_pools::map_on_all_cores(passages, |passage| {
            self.score_pair(query.clone(), passage.as_ref())
        })
    }

    fn score_pair(&self, query: Encoding, passage: &str) -> Result<f32> {
        let passage = self.tokens.head("", passage, self.tokens.room(true) - query.len())?;
        match self
            .network
            .run(&self.tokens.add_special_tokens(query, Some(passage))?, &INTERACTIVE)?
            .values[..]
        {
            [logit] => Ok(logit),
            [irrelevant, relevant] => Ok(relevant - irrelevant),
            _ => Err(Error::Unsupported(
                "it is not a cross-encoder: it gives more than one score".to_owned(),
            )),
        }
    }
}
