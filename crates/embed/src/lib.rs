//! Fetches a model and turns text into vectors, in process and with no native runtime.
//!
//! An [`Embedder`] costs nothing until it is asked for its [`Model`], and never makes a caller wait
//! for the network unless told to. Texts are embedded one at a time, each on one core: with int8
//! activations a vector would otherwise depend on the rest of its batch.

mod embedder;
mod endpoint;
mod error;
mod files;
mod http;
mod hub;
mod known;
mod lazy;
mod local;
mod model;
mod network;
mod onnx;
mod outage;
mod recipe;
mod reranker;
mod thread_pools;
mod tokens;
mod uncached_bpe;

pub use embedder::{Config, Embedder};
pub use endpoint::Endpoint;
pub use error::{Error, NotReady, Result};
pub use hub::{Hub, Progress};
pub use known::{DEFAULT_MODEL, DEFAULT_RERANKER, GRANITE, MINILM};
pub use model::{Model, Role};
pub use reranker::{CrossEncoder, Reranker};
pub use thread_pools::CORES;
