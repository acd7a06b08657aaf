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
use safetensors::tensor::Metadata;

use super::{Tensor, Values};
use crate::{Error, Result};

const MAX_HEADER: u64 = 16 << 20;

struct InFile {
    file: Arc<Mutex<File>>,
    start: u64,
    dtype: Dtype,
}

pub(super) fn tensors(path: &Path) -> Result<Vec<Tensor>> {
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
    let file = Arc::new(Mutex::new(file));
    let tensors = metadata.tensors().into_iter().filter_map(|(name, info)| {
        let start = data_start + info.data_offsets.0 as u64;
        Tensor::new(
            &name,
            &info.shape,
            InFile { file: Arc::clone(&file), start, dtype: info.dtype },
        )
    });
    Ok(tensors.collect())
}

impl Values for InFile {
    fn read(&self, rows: Range<usize>, width: usize) -> Result<Vec<f32>> {
        let row_bytes = width * self.dtype.bitsize() / 8;
        let mut bytes = vec![0; rows.len() * row_bytes];
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(self.start + (rows.start * row_bytes) as u64))?;
        file.read_exact(&mut bytes)?;
        drop(file);
        let halves = || bytes.as_chunks().0.iter().map(|half| u16::from_le_bytes(*half));
        match self.dtype {
            Dtype::F32 => {
                Ok(bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect())
            }
            Dtype::BF16 => {
                Ok(halves().map(|upper| f32::from_bits(u32::from(upper) << 16)).collect())
            }
            Dtype::F16 => Ok(halves().map(f16::from_bits).collect::<Vec<_>>().to_f32_vec()),
            other => {
                Err(Error::Unsupported(format!("its weights are {other:?}, not F32, F16 or BF16")))
            }
        }
    }
}
