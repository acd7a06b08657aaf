//! Reads a safetensors file a row at a time, so that it is never in memory whole.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::{Error, Result};

/// What a checkpoint with a task's head puts before the encoder's names.
const PREFIXES: [&str; 6] = ["", "bert.", "roberta.", "distilbert.", "mpnet.", "model."];
const MAX_HEADER: u64 = 16 << 20;

pub(super) struct Weights {
    path: PathBuf,
    file: File,
    data_start: u64,
    metadata: Metadata,
}

/// Some rows of a tensor. A vector is one row.
pub(super) struct Rows<'a> {
    weights: &'a Weights,
    info: &'a TensorInfo,
    range: Range<usize>,
    pub width: usize,
}

impl Weights {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path).map_err(Error::io(path))?;
        let size = file.metadata().map_err(Error::io(path))?.len();
        let mut length = [0; 8];
        file.read_exact(&mut length).map_err(|error| Error::damaged(path, error))?;
        let length = u64::from_le_bytes(length);
        if length > MAX_HEADER.min(size) {
            return Err(Error::damaged(
                path,
                "it is not a safetensors file (is it a Git LFS pointer?)",
            ));
        }
        let header = BufReader::new((&file).take(length));
        let metadata: Metadata =
            serde_json::from_reader(header).map_err(|error| Error::damaged(path, error))?;
        let data_start = 8 + length;
        let expected = data_start.saturating_add(metadata.data_len() as u64);
        if size != expected {
            return Err(Error::damaged(path, format!("it has {size} bytes instead of {expected}")));
        }
        Ok(Self { path: path.to_owned(), file, data_start, metadata })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.info(name).is_some()
    }

    pub(super) fn rows(&self, name: &str) -> Result<Rows<'_>> {
        let info = self
            .info(name)
            .ok_or_else(|| Error::Unsupported(format!("its weights have no `{name}`")))?;
        match info.shape[..] {
            [width] if width > 0 => Ok(Rows { weights: self, info, range: 0..1, width }),
            [count, width] if count > 0 && width > 0 => {
                Ok(Rows { weights: self, info, range: 0..count, width })
            }
            _ => Err(Error::Unsupported(format!("its `{name}` has the shape {:?}", info.shape))),
        }
    }

    fn info(&self, name: &str) -> Option<&TensorInfo> {
        // Checkpoints that began life in TensorFlow have other names for a normalisation's weights.
        let older = name
            .replace("LayerNorm.weight", "LayerNorm.gamma")
            .replace("LayerNorm.bias", "LayerNorm.beta");
        let named = |name: &str| {
            PREFIXES.iter().find_map(|prefix| self.metadata.info(&format!("{prefix}{name}")))
        };
        named(name).or_else(|| named(&older))
    }
}

impl Rows<'_> {
    pub(super) fn count(&self) -> usize {
        self.range.len()
    }

    /// Only the rows in `range`, as far as there are any.
    pub(super) fn only(self, range: Range<usize>) -> Self {
        let end = range.end.min(self.range.end);
        Self { range: range.start.min(end)..end, ..self }
    }

    pub(super) fn to_vec(&self) -> Result<Vec<f32>> {
        let mut values = Vec::with_capacity(self.count() * self.width);
        self.for_each(|_, row| values.extend_from_slice(row))?;
        Ok(values)
    }

    pub(super) fn for_each(&self, mut visit: impl FnMut(usize, &[f32])) -> Result<()> {
        let (size, decode): (usize, fn(&[u8]) -> f32) = match self.info.dtype {
            Dtype::F32 => (4, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]])),
            Dtype::F16 => (2, |b| f16::from_le_bytes([b[0], b[1]]).to_f32()),
            Dtype::BF16 => (2, |b| bf16::from_le_bytes([b[0], b[1]]).to_f32()),
            other => {
                return Err(Error::Unsupported(format!(
                    "its weights are {other:?}, not F32, F16 or BF16"
                )));
            }
        };
        let io_error = Error::io(&self.weights.path);
        let offset = self.info.data_offsets.0 + self.range.start * self.width * size;
        let mut reader = BufReader::with_capacity(1 << 16, &self.weights.file);
        reader.seek(SeekFrom::Start(self.weights.data_start + offset as u64)).map_err(&io_error)?;
        let (mut bytes, mut row) = (vec![0; self.width * size], vec![0.0; self.width]);
        for number in 0..self.count() {
            reader.read_exact(&mut bytes).map_err(&io_error)?;
            for (value, bytes) in row.iter_mut().zip(bytes.chunks_exact(size)) {
                *value = decode(bytes);
            }
            visit(number, &row);
        }
        Ok(())
    }
}
