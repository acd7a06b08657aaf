//! Reads a safetensors file a few rows at a time, so that it is never in memory whole.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use half::f16;
use half::slice::HalfFloatSliceExt;
use parking_lot::Mutex;
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::{Error, Result};

/// What a checkpoint with a task's head puts before the encoder's names.
const PREFIXES: [&str; 6] = ["", "bert.", "roberta.", "distilbert.", "mpnet.", "model."];
const MAX_HEADER: u64 = 16 << 20;

pub(crate) struct Weights {
    file: Arc<Mutex<File>>,
    data_start: u64,
    metadata: Metadata,
}

/// A matrix in the file. A vector is one row.
pub(crate) struct Tensor {
    file: Arc<Mutex<File>>,
    name: String,
    start: u64,
    dtype: Dtype,
    pub rows: usize,
    pub width: usize,
}

impl Weights {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let size = file.metadata()?.len();
        let mut length = [0; 8];
        let length = file.read_exact(&mut length).map_or(u64::MAX, |()| u64::from_le_bytes(length));
        if length > MAX_HEADER.min(size.saturating_sub(8)) {
            return Err(Error::Damaged(
                "it is not a safetensors file (is it a Git LFS pointer?)".to_owned(),
            ));
        }
        let mut header = vec![0; length as usize];
        file.read_exact(&mut header)?;
        let metadata: Metadata =
            serde_json::from_slice(&header).map_err(|error| Error::Damaged(error.to_string()))?;
        let data_start = 8 + length;
        let expected = data_start.saturating_add(metadata.data_len() as u64);
        if size != expected {
            return Err(Error::Damaged(format!("it has {size} bytes instead of {expected}")));
        }
        Ok(Self { file: Arc::new(Mutex::new(file)), data_start, metadata })
    }

    pub(crate) fn has(&self, layer: &str) -> bool {
        self.info(&format!("{layer}.weight")).is_some()
    }

    /// The weights of `layer`.
    pub(crate) fn of(&self, layer: &str) -> Result<Tensor> {
        self.tensor(format!("{layer}.weight"))
    }

    /// The `length` biases of `layer`, which are zeros if it has none.
    pub(crate) fn bias_of(&self, layer: &str, length: usize) -> Result<Vec<f32>> {
        let name = format!("{layer}.bias");
        if self.info(&name).is_none() {
            return Ok(vec![0.0; length]);
        }
        self.tensor(name)?.with_width(length)?.read(0..1)
    }

    fn tensor(&self, name: String) -> Result<Tensor> {
        let info = self
            .info(&name)
            .ok_or_else(|| Error::Unsupported(format!("its weights have no `{name}`")))?;
        if !matches!(info.dtype, Dtype::F32 | Dtype::F16 | Dtype::BF16) {
            return Err(Error::Unsupported(format!(
                "its weights are {:?}, not F32, F16 or BF16",
                info.dtype
            )));
        }
        let (rows, width) = match info.shape[..] {
            [width] if width > 0 => (1, width),
            [rows, width] if rows > 0 && width > 0 => (rows, width),
            _ => {
                return Err(Error::Unsupported(format!(
                    "its `{name}` has the shape {:?}",
                    info.shape
                )));
            }
        };
        let start = self.data_start + info.data_offsets.0 as u64;
        Ok(Tensor { file: Arc::clone(&self.file), name, start, dtype: info.dtype, rows, width })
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

impl Tensor {
    /// Itself, if its rows are as wide as they must be.
    pub(crate) fn with_width(self, width: usize) -> Result<Self> {
        if self.width == width {
            return Ok(self);
        }
        Err(Error::Unsupported(format!(
            "its `{}` is {} wide instead of {width}",
            self.name, self.width
        )))
    }

    pub(crate) fn read(&self, rows: Range<usize>) -> Result<Vec<f32>> {
        if rows.end > self.rows {
            return Err(Error::Unsupported(format!(
                "its `{}` has no row {}",
                self.name,
                rows.end - 1
            )));
        }
        let size = self.dtype.bitsize() / 8;
        let mut bytes = vec![0; rows.len() * self.width * size];
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(self.start + (rows.start * self.width * size) as u64))?;
        file.read_exact(&mut bytes)?;
        drop(file);
        let halves = || bytes.as_chunks().0.iter().map(|half| u16::from_le_bytes(*half));
        Ok(match self.dtype {
            Dtype::F32 => {
                bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect()
            }
            Dtype::BF16 => halves().map(|upper| f32::from_bits(u32::from(upper) << 16)).collect(),
            _ => halves().map(f16::from_bits).collect::<Vec<_>>().to_f32_vec(),
        })
    }

    /// The row for each of `ids`.
    pub(crate) fn gather(&self, ids: &[u32]) -> Result<Vec<f32>> {
        let mut rows = Vec::with_capacity(ids.len() * self.width);
        for &id in ids {
            rows.extend(self.read(id as usize..id as usize + 1)?);
        }
        Ok(rows)
    }
}
