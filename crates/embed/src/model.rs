//! A loaded embedding model.

use std::fmt;
use std::ops::Range;

use crate::endpoint::Remote;
use crate::files::Files;
use crate::lanes::{self, BULK, INTERACTIVE};
use crate::lazy::Report;
use crate::local::Local;
use crate::{Config, Error, Result};

/// What a text is for. Some models embed the two differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Something to search for.
    Query,
    /// Something to be found.
    Passage,
}

/// Turns text into unit vectors. Any number of threads may use it at once.
pub struct Model {
    id: String,
    dimensions: usize,
    engine: Engine,
}

enum Engine {
    Local(Box<Local>),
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
            None => Engine::Local(Box::new(Local::load(&Files::open(
                &config.model,
                &config.hub,
                report,
            )?)?)),
        };
        // Proves that the model runs, and spares the first query the planning of its graph.
        let probe = engine.embed("ready", Role::Query)?;
        let model = Self { id: config.model_id(), dimensions: probe.len(), engine };
        model.normalize(probe)?;
        Ok(model)
    }

    /// The name under which this model's vectors are stored.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The length of every vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The unit vector of one text, ahead of any bulk work. What does not fit the model is ignored,
    /// so [`split`](Self::split) a long passage first.
    pub fn embed(&self, text: &str, role: Role) -> Result<Vec<f32>> {
        self.normalize(self.engine.embed(text, role)?)
    }

    /// What [`embed`](Self::embed) gives for each text, computed on all cores.
    pub fn embed_many<T: AsRef<str> + Sync>(
        &self,
        texts: &[T],
        role: Role,
    ) -> Result<Vec<Vec<f32>>> {
        let vectors = match &self.engine {
            Engine::Local(local) => {
                lanes::map_on_all_cores(texts, |text| local.embed(text.as_ref(), role, &BULK))?
            }
            Engine::Remote(remote) => remote.embed(texts, role)?,
        };
        vectors.into_iter().map(|vector| self.normalize(vector)).collect()
    }

    /// Byte ranges that each fit the model and together hold all of `text` but the white space
    /// between them. They end at paragraphs, sentences or words where they can. Blank text has none.
    pub fn split(&self, text: &str) -> Vec<Range<usize>> {
        self.split_to(text, usize::MAX)
    }

    /// Like [`split`](Self::split), with at most `max_tokens` in a piece.
    pub fn split_to(&self, text: &str, max_tokens: usize) -> Vec<Range<usize>> {
        match &self.engine {
            Engine::Local(local) => local.split(text, max_tokens),
            Engine::Remote(_) => Remote::split(text, max_tokens),
        }
    }

    fn normalize(&self, mut vector: Vec<f32>) -> Result<Vec<f32>> {
        if vector.len() != self.dimensions {
            return Err(Error::inference(format!(
                "it gave {} dimensions after giving {}",
                vector.len(),
                self.dimensions
            )));
        }
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        if !length.is_normal() {
            return Err(Error::inference(format!("it gave a vector of length {length}")));
        }
        for value in &mut vector {
            *value /= length;
        }
        Ok(vector)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.id).finish()
    }
}
