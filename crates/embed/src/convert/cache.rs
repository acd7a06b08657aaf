//! Keeps a converted graph on disk, so that a model is converted once and not at every start.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Architecture, Head, onnx};
use crate::Result;
use crate::hub::replace_file;

/// Raise this when conversion changes, so that older graphs are made again.
const FORMAT: u32 = 1;

/// The place of one model's graph. The file ends with a seal, a hash of both its contents and what
/// it was made from, so one check finds damage and changed weights alike.
pub(crate) struct Slot<'a> {
    path: PathBuf,
    source: String,
    architecture: &'a Architecture,
    head: Head,
}

impl<'a> Slot<'a> {
    /// `stem` is the graph's path without an ending; `stamp` changes whenever the weights do.
    pub(crate) fn new(
        stem: &Path,
        stamp: &str,
        architecture: &'a Architecture,
        head: Head,
    ) -> Self {
        Self {
            path: stem.with_extension(format!("{head:?}.v{FORMAT}.onnx").to_lowercase()),
            source: format!("{stamp} {architecture:?}"),
            architecture,
            head,
        }
    }

    /// Whether the graph is there, sound and current.
    pub(crate) fn is_sealed(&self) -> bool {
        let check = || -> io::Result<bool> {
            let mut file = File::open(&self.path)?;
            let sealed_length =
                file.metadata()?.len().saturating_sub(seal_of(&self.hasher()).len() as u64);
            let mut hasher = self.hasher();
            hasher.update_reader(file.by_ref().take(sealed_length))?;
            let mut seal = Vec::new();
            file.read_to_end(&mut seal)?;
            Ok(seal == seal_of(&hasher))
        };
        check().unwrap_or(false)
    }

    /// Converts the weights and keeps the result. If it cannot be kept, as in a read-only cache, its
    /// bytes are returned instead.
    pub(crate) fn fill(&self, weights: &Path) -> Result<Option<Vec<u8>>> {
        let mut graph = self.architecture.convert(weights, self.head)?;
        graph.extend(seal_of(self.hasher().update(&graph)));
        match replace_file(&self.path, |path| fs::write(path, &graph)) {
            Ok(()) => Ok(None),
            Err(error) => {
                tracing::warn!(%error, "the model will be converted again at the next start");
                Ok(Some(graph))
            }
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    fn hasher(&self) -> blake3::Hasher {
        blake3::Hasher::new_keyed(blake3::hash(self.source.as_bytes()).as_bytes())
    }
}

fn seal_of(hasher: &blake3::Hasher) -> Vec<u8> {
    onnx::comment(&hasher.finalize().to_hex())
}
