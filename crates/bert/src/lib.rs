//! Runs BERT-family text encoders straight from their published weights: token ids in, numbers out.
//!
//! Matrices are rounded to seven bits as they are read, which is quick enough that nothing converted
//! is kept on disk, and each token's activations to eight bits with a scale of its own. The table of
//! word vectors, often the larger part of a model, stays in a safetensors file and is read a row at a time.
//!
//! A matrix is a slice of rows, one for each token. This is a crate of its own so that debug builds
//! can optimise it.

mod architecture;
mod attention;
mod bert;
mod linear;
mod modern_bert;
mod ops;
mod weights;

use std::path::Path;

pub use architecture::Architecture;
use architecture::Family;

/// The longest text that an encoder takes. Attention costs the square of the length.
pub const MAX_TOKENS: usize = 512;

/// Tokens that go through a feed-forward layer together, so that its wide middle stays in cache.
const TOKENS_AT_ONCE: usize = 64;

/// Why weights cannot be loaded or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file is not whole, or not of its kind.
    #[error("{0}")]
    Damaged(String),
    /// The network is not one that this crate knows, or its parts do not fit each other.
    #[error("{0}")]
    Unsupported(String),
}

type Result<T> = std::result::Result<T, Error>;

/// What an encoder puts out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Head {
    /// A vector for every token.
    AllTokens,
    /// The first token's vector, which spares the others most of the last layer.
    FirstToken,
    /// The classifier's logits.
    Score,
}

/// Rows of numbers: one for each token, or one in all.
#[derive(Debug)]
pub struct Output {
    /// Never empty.
    pub values: Vec<f32>,
    /// The length of a row.
    pub width: usize,
}

/// A loaded network. Any number of threads may run it at once.
pub struct Encoder(Box<dyn Network>);

trait Network: Send + Sync {
    fn run(&self, ids: &[u32], segments: &[u32]) -> Result<Output>;
}

impl Encoder {
    /// Reads the weights at `path`: safetensors, or an ONNX export in int8, whose graph is ignored.
    pub fn load(architecture: &Architecture, path: &Path, head: Head) -> Result<Self> {
        let family = architecture.family()?;
        let weights = weights::Weights::open(path)?;
        Ok(Self(match family {
            Family::ModernBert => {
                Box::new(modern_bert::ModernBert::load(&weights, architecture, head)?)
            }
            _ => Box::new(bert::Bert::load(&weights, architecture, family, head)?),
        }))
    }

    /// Runs one text, or one pair whose tokens `segments` marks with 0 and 1. Matrix products use
    /// the rayon pool that this is called in.
    pub fn run(&self, ids: &[u32], segments: &[u32]) -> Result<Output> {
        if !(1..=MAX_TOKENS).contains(&ids.len()) {
            return Err(Error::Unsupported(format!(
                "its tokenizer made {} tokens of a text",
                ids.len()
            )));
        }
        self.0.run(ids, segments)
    }
}

impl From<rten_gemm::GemmError> for Error {
    fn from(error: rten_gemm::GemmError) -> Self {
        Self::Unsupported(format!("its matrices do not fit each other: {error}"))
    }
}
