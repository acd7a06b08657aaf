//! A model's tensors by name, whichever kind of file they came in.

mod onnx;
mod safetensors;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::{Error, Result};

/// What a checkpoint with a task's head puts before the encoder's names.
const PREFIXES: [&str; 6] = ["", "bert.", "roberta.", "distilbert.", "mpnet.", "model."];

pub(crate) struct Weights(HashMap<String, Tensor>);

/// A matrix with a row for each output or word. A vector is one row.
#[derive(Clone)]
pub(crate) struct Tensor {
    name: String,
    pub rows: usize,
    pub width: usize,
    values: Arc<dyn Values>,
}

trait Values: Send + Sync {
    /// Gives `rows`, which exist, in full precision.
    fn read(&self, rows: Range<usize>, width: usize) -> Result<Vec<f32>>;
}

impl Weights {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let is_onnx = path.extension().is_some_and(|ending| ending == "onnx");
        let tensors = if is_onnx { onnx::tensors(path)? } else { safetensors::tensors(path)? };
        Ok(Self(tensors.into_iter().map(|tensor| (tensor.name.clone(), tensor)).collect()))
    }

    pub(crate) fn has(&self, layer: &str) -> bool {
        self.find(&format!("{layer}.weight")).is_some()
    }

    /// The weights of `layer`.
    pub(crate) fn of(&self, layer: &str) -> Result<Tensor> {
        let name = format!("{layer}.weight");
        self.find(&name).ok_or_else(|| Error::Unsupported(format!("its weights have no `{name}`")))
    }

    /// The `length` biases of `layer`, which are zeros if it has none.
    pub(crate) fn bias_of(&self, layer: &str, length: usize) -> Result<Vec<f32>> {
        match self.find(&format!("{layer}.bias")) {
            Some(bias) => bias.with_width(length)?.read(0..1),
            None => Ok(vec![0.0; length]),
        }
    }

    fn find(&self, name: &str) -> Option<Tensor> {
        // Checkpoints that began life in TensorFlow have other names for a normalisation's weights.
        let older = name
            .replace("LayerNorm.weight", "LayerNorm.gamma")
            .replace("LayerNorm.bias", "LayerNorm.beta");
        let named =
            |name: &str| PREFIXES.iter().find_map(|prefix| self.0.get(&format!("{prefix}{name}")));
        named(name).or_else(|| named(&older)).cloned()
    }
}

impl Tensor {
    /// `None` unless `shape` is that of a vector or a matrix.
    fn new(name: &str, shape: &[usize], values: impl Values + 'static) -> Option<Self> {
        let (rows, width) = match *shape {
            [width] => (1, width),
            [rows, width] => (rows, width),
            _ => return None,
        };
        (rows > 0 && width > 0).then(|| Self {
            name: name.to_owned(),
            rows,
            width,
            values: Arc::new(values),
        })
    }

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
        self.values.read(rows, self.width)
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
