//! A loaded embedding model.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use crate::endpoint::Remote;
use crate::files::Files;
use crate::lazy::Report;
use crate::local::Local;
use crate::outage::Outage;
use crate::thread_pools::{self, BULK, INTERACTIVE};
use crate::tokens::to_last_break;
use crate::{Config, Error, Result};

/// Stores keep its vector to know their model again, so it never changes.
const SAMPLE: &str = "ready";
/// No server refuses this many bytes for their length.
const SHORTEST_HALVED: usize = 64;

/// What a text is for. Some models embed the two differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Something to search for.
    Query,
    /// Something to be found.
    Passage,
}

/// Turns text into unit vectors. Any number of threads may use it at once, and clones share it.
#[derive(Clone)]
pub struct Model {
    id: String,
    signature: Arc<[f32]>,
    engine: Engine,
    outage: Arc<Outage>,
    has_timeout: bool,
}

#[derive(Clone)]
enum Engine {
    Local(Arc<Local>),
    Remote(Remote),
}

impl Engine {
    fn embed(&self, text: &str, role: Role) -> Result<Vec<f32>> {
        match self {
            Self::Local(local) => local.embed(text, role, &INTERACTIVE),
            Self::Remote(remote) => Ok(remote.embed(&[text], role)?.concat()),
        }
    }
}

impl Model {
    pub(crate) fn load(config: &Config, report: Report) -> Result<Self> {
        let engine = match &config.endpoint {
            Some(endpoint) => Engine::Remote(Remote::new(endpoint, &config.model)),
            None => Engine::Local(Arc::new(Local::load(&Files::open(
                &config.model,
                &config.hub,
                report,
            )?)?)),
        };
        // Proves that the model runs, and spares the first query the planning of its graph.
        let signature = normalize(engine.embed(SAMPLE, Role::Query)?)?.into();
        Ok(Self {
            id: config.model_id(),
            signature,
            engine,
            outage: Arc::default(),
            has_timeout: false,
        })
    }

    /// The same model, but a server has only `wait` from now to answer, and is not asked if it has
    /// just hung.
    pub fn within(&self, wait: Duration) -> Self {
        match &self.engine {
            Engine::Local(_) => self.clone(),
            Engine::Remote(remote) => Self {
                engine: Engine::Remote(remote.within(wait)),
                has_timeout: true,
                ..self.clone()
            },
        }
    }

    /// The name under which this model's vectors are stored.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The length of every vector.
    pub fn dimensions(&self) -> usize {
        self.signature.len()
    }

    /// The vector of a fixed text, which tells apart two models of one name.
    pub fn signature(&self) -> &[f32] {
        &self.signature
    }

    /// The signature as the model gives it now: a server may have swapped it since it was loaded.
    pub fn signature_now(&self) -> Result<Vec<f32>> {
        self.embed(SAMPLE, Role::Query)
    }

    /// Why the last attempt to embed failed, if it did and its text was not to blame.
    pub fn fault(&self) -> Option<Error> {
        match self.outage.cause()? {
            cause if cause.may_be_the_texts_fault() => self.signature_now().err(),
            cause => Some(cause),
        }
    }

    /// The unit vector of one text, ahead of any bulk work. What does not fit the model is ignored,
    /// so [`split`](Self::split) a long passage first.
    pub fn embed(&self, text: &str, role: Role) -> Result<Vec<f32>> {
        self.watch(|| self.accept(self.engine.embed(text, role)?))
    }

    /// A passage's vector or, if a server refuses it, perhaps for its length, the mean of its halves'.
    pub fn embed_in_parts(&self, text: &str) -> Result<Vec<f32>> {
        match self.embed(text, Role::Passage) {
            Err(error) if error.may_be_the_texts_fault() && text.len() > SHORTEST_HALVED => {}
            vector => return vector,
        }
        let half = to_last_break(&text[..text.floor_char_boundary(text.len() / 2)]);
        let first = self.embed_in_parts(half)?;
        let second = self.embed_in_parts(&text[half.len()..])?;
        normalize(first.iter().zip(second).map(|(a, b)| a + b).collect())
    }

    /// What [`embed`](Self::embed) gives for each text, computed on all cores.
    pub fn embed_many<T: AsRef<str> + Sync>(
        &self,
        texts: &[T],
        role: Role,
    ) -> Result<Vec<Vec<f32>>> {
        self.watch(|| {
            let vectors = match &self.engine {
                Engine::Local(local) => thread_pools::map_on_all_cores(texts, |text| {
                    local.embed(text.as_ref(), role, &BULK)
                })?,
                Engine::Remote(remote) => remote.embed(texts, role)?,
            };
            vectors.into_iter().map(|vector| self.accept(vector)).collect()
        })
    }

    /// Byte ranges that each fit the model and together hold all of `text` but the white space
    /// between them. They end at paragraphs, sentences or words where they can. Blank text has none.
    pub fn split(&self, text: &str) -> Vec<Range<usize>> {
        match &self.engine {
            Engine::Local(local) => local.split(text),
            Engine::Remote(_) => Remote::split(text),
        }
    }

    fn watch<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.has_timeout {
            self.outage.fail_fast()?;
        }
        self.outage.watch(work)
    }

    fn accept(&self, vector: Vec<f32>) -> Result<Vec<f32>> {
        if vector.len() != self.dimensions() {
            return Err(Error::inference(format!(
                "it gave {} dimensions after giving {}",
                vector.len(),
                self.dimensions()
            )));
        }
        normalize(vector)
    }
}

fn normalize(mut vector: Vec<f32>) -> Result<Vec<f32>> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    if !length.is_normal() {
        return Err(Error::inference(format!("it gave a vector of length {length}")));
    }
    for value in &mut vector {
        *value /= length;
    }
    Ok(vector)
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.id).finish()
    }
}
