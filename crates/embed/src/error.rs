//! Why a model is unavailable or a text was not embedded.

use std::io;
use std::path::{Path, PathBuf};

use crate::Progress;

/// The result of this crate's fallible calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to fetch, load or run a model.
#[derive(Debug, Clone, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("`{0}` is neither a folder nor a hub name such as `owner/model`")]
    InvalidName(String),
    #[error("{model} is not in {} and HF_HUB_OFFLINE forbids downloading it", cache.display())]
    Offline { model: String, cache: PathBuf },
    #[error("{model} has no {file}")]
    Missing { model: String, file: String },
    #[error("cannot download {url}: {reason}")]
    Download { url: String, reason: String },
    #[error("{} is damaged: {reason}", path.display())]
    Damaged { path: PathBuf, reason: String },
    #[error("the model is not supported: {0}")]
    Unsupported(String),
    #[error("cannot use {}: {reason}", path.display())]
    Io { path: PathBuf, reason: String },
    #[error("the embedding endpoint {url} failed: {reason}")]
    Endpoint { url: String, reason: String },
    #[error("the embedding endpoint {url} refused a request: {reason}")]
    Refused { url: String, reason: String },
    #[error("the model failed: {0}")]
    Inference(String),
}

impl Error {
    /// Whether the model may well embed other texts.
    pub fn may_be_the_texts_fault(&self) -> bool {
        matches!(self, Self::Refused { .. } | Self::Inference(_))
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::Io { path: path.to_owned(), reason: error.to_string() }
    }

    pub(crate) fn damaged(path: &Path, reason: impl std::fmt::Display) -> Self {
        Self::Damaged { path: path.to_owned(), reason: reason.to_string() }
    }

    pub(crate) fn inference(reason: impl std::fmt::Display) -> Self {
        Self::Inference(reason.to_string())
    }
}

/// Why a model cannot be used yet. Its text is fit to show as the reason for a degraded result.
#[derive(Debug, Clone, thiserror::Error)]
pub enum NotReady {
    /// The model is on disk, and took longer to load than the caller would wait.
    #[error("the model is still loading")]
    Loading,
    /// The model is being downloaded.
    #[error("the model is being downloaded{}", share(.0))]
    Downloading(Progress),
    /// The last attempt failed. A later call makes another.
    #[error("the model is unavailable: {0}")]
    Failed(Error),
}

fn share(progress: &Progress) -> String {
    match (progress.done / 1_000_000, progress.total / 1_000_000) {
        (_, 0) => String::new(),
        (done, total) => format!(" ({done} of {total} MB)"),
    }
}
