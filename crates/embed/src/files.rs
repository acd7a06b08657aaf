//! A model's files, whether it is named on the hub or lies in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::hub::Repo;
use crate::lazy::Report;
use crate::{Error, Hub, Result, known};

pub(crate) struct Files<'a> {
    name: &'a str,
    /// `None` when `name` is a folder.
    repo: Option<Repo<'a>>,
}

impl<'a> Files<'a> {
    pub(crate) fn open(name: &'a str, hub: &'a Hub, report: Report<'a>) -> Result<Self> {
        // A pinned name means the same model whatever folders the working directory has.
        let is_folder = known::pin(name).is_none() && Path::new(name).is_dir();
        let repo = if is_folder { None } else { Some(Repo::new(name, hub, report)?) };
        Ok(Self { name, repo })
    }

    pub(crate) fn name(&self) -> &str {
        self.name
    }

    /// The file's path, downloaded if need be, or `None` if the model has no such file.
    pub(crate) fn find(&self, file: &str) -> Result<Option<PathBuf>> {
        let Some(repo) = &self.repo else {
            return Ok(Some(Path::new(self.name).join(file)).filter(|path| path.is_file()));
        };
        match repo.find(file) {
            // A repository copied whole has no record of the files that it lacks.
            Err(Error::Offline { .. })
                if WEIGHTS.iter().any(|weights| repo.cached(weights).is_some()) =>
            {
                Ok(None)
            }
            found => found,
        }
    }

    pub(crate) fn require(&self, file: &str) -> Result<PathBuf> {
        self.find(file)?.ok_or_else(|| self.missing(file))
    }

    /// The first of `candidates` that the model has. Call this last: after it,
    /// callers are told that the model is on disk.
    pub(crate) fn weights(&self, candidates: &[&'static str]) -> Result<&'static str> {
        for file in candidates {
            if self.find(file)?.is_some() {
                if let Some(repo) = &self.repo {
                    repo.finish_downloads();
                }
                return Ok(file);
            }
        }
        Err(self.missing(&candidates.join(" or ")))
    }

    /// Loads a file that the model has. A cached copy that is damaged is downloaded again, once.
    pub(crate) fn load<T>(&self, file: &str, load: impl Fn(&Path) -> Result<T>) -> Result<T> {
        let path = self.require(file)?;
        let Some(repo) = &self.repo else {
            return load(&path);
        };
        match repo.verify(file, &path).and_then(|()| load(&path)) {
            Err(error @ Error::Damaged { .. }) if !repo.is_offline() => {
                tracing::warn!(%error, "downloading the file again");
                let path = repo.download(file, true)?.ok_or(error)?;
                repo.finish_downloads();
                load(&path)
            }
            loaded => loaded,
        }
    }

    pub(crate) fn json<T: DeserializeOwned>(&self, file: &str) -> Result<T> {
        self.load(file, |path| {
            serde_json::from_slice(&read_text(path)?).map_err(|error| Error::damaged(path, error))
        })
    }

    pub(crate) fn optional_json<T: DeserializeOwned>(&self, file: &str) -> Result<Option<T>> {
        self.find(file)?.map(|_| self.json(file)).transpose()
    }

    fn missing(&self, file: &str) -> Error {
        Error::Missing { model: self.name.to_owned(), file: file.to_owned() }
    }
}

pub(crate) const SAFETENSORS: &str = "model.safetensors";

/// Files of weights, best first.
pub(crate) const WEIGHTS: [&str; 4] =
    [SAFETENSORS, "onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"];

/// A file's bytes without the byte order mark that an editor may have added.
pub(crate) fn read_text(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = fs::read(path).map_err(Error::io(path))?;
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..3);
    }
    Ok(bytes)
}
