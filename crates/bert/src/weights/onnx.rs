//! The weights in an ONNX graph that was exported from `transformers` and quantised by onnxruntime.
//! The exporter numbers its matrices, but the node that uses one still bears its layer's name.

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::path::Path;

use rten_onnx::onnx::{DataType, ModelProto, TensorProto};

use super::{Tensor, Values};
use crate::{Error, Result};

struct Quantized {
    bytes: Vec<u8>,
    is_signed: bool,
    /// The scale and zero point of each row, or one pair for all.
    steps: Vec<(f32, f32)>,
    /// The distances in `bytes` to the next row and to the next column.
    strides: (usize, usize),
}

pub(super) fn tensors(path: &Path) -> Result<Vec<Tensor>> {
    let model = ModelProto::parse_file(File::open(path)?)
        .map_err(|error| Error::Damaged(error.to_string()))?;
    let graph = model.graph.ok_or_else(|| Error::Damaged("it has no graph".to_owned()))?;
    let stored: HashMap<&str, &TensorProto> = graph
        .initializer
        .iter()
        .filter_map(|tensor| Some((tensor.name.as_deref()?, tensor)))
        .collect();

    let matrices = graph.node.iter().filter_map(|node| {
        let layer = node
            .name
            .as_deref()?
            .strip_prefix('/')?
            .strip_suffix("/MatMul_quant")?
            .replace('/', ".");
        quantized(&stored, node.input.get(1)?, &format!("{layer}.weight"), true)
    });
    let others = stored.iter().filter_map(|(key, tensor)| match key.strip_suffix("_quantized") {
        Some(name) if name.ends_with("embeddings.weight") => quantized(&stored, key, name, false),
        None if tensor.dims.len() == 1 => {
            let values = numbers(tensor)?;
            Tensor::new(key, &[values.len()], values)
        }
        _ => None,
    });
    Ok(matrices.chain(others).collect())
}

/// Takes the bytes of `key`. A linear layer is stored `transposed`, with a column for each output.
fn quantized(
    stored: &HashMap<&str, &TensorProto>,
    key: &str,
    name: &str,
    transposed: bool,
) -> Option<Tensor> {
    let (tensor, stem) = (stored.get(key)?, key.strip_suffix("_quantized")?);
    let [tall, wide] = tensor.dims[..] else { return None };
    let (tall, wide) = (usize::try_from(tall).ok()?, usize::try_from(wide).ok()?);
    let (shape, strides) =
        if transposed { ([wide, tall], (1, wide)) } else { ([tall, wide], (wide, 1)) };
    let [scales, zeros] =
        ["scale", "zero_point"].map(|part| numbers(stored.get(format!("{stem}_{part}").as_str())?));
    let steps: Vec<(f32, f32)> = scales?.into_iter().zip(zeros?).collect();
    let bytes = tensor.raw_data.as_ref()?.take();
    let fits = Some(bytes.len()) == tall.checked_mul(wide) && [1, shape[0]].contains(&steps.len());
    let is_signed = tensor.data_type == Some(DataType::INT8);
    Tensor::new(name, &shape, Quantized { bytes, is_signed, steps, strides }).filter(|_| fits)
}

/// The values of a small tensor, however they are stored.
fn numbers(tensor: &TensorProto) -> Option<Vec<f32>> {
    let Some(bytes) = tensor.raw_data.as_ref().map(std::cell::RefCell::borrow) else {
        return Some(
            tensor
                .float_data
                .iter()
                .copied()
                .chain(tensor.int32_data.iter().map(|&value| value as f32))
                .collect(),
        );
    };
    match tensor.data_type? {
        DataType::FLOAT => {
            Some(bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect())
        }
        DataType::INT8 => Some(bytes.iter().map(|&value| f32::from(value as i8)).collect()),
        DataType::UINT8 => Some(bytes.iter().map(|&value| f32::from(value)).collect()),
        _ => None,
    }
}

impl Values for Vec<f32> {
    fn read(&self, rows: Range<usize>, width: usize) -> Result<Vec<f32>> {
        Ok(self[rows.start * width..rows.end * width].to_vec())
    }
}

impl Values for Quantized {
    fn read(&self, rows: Range<usize>, width: usize) -> Result<Vec<f32>> {
        // With its top bit flipped, a signed byte is an unsigned one that is 128 too large.
        let flip = if self.is_signed { 128 } else { 0 };
        let mut values = Vec::with_capacity(rows.len() * width);
        for row in rows {
            let (scale, zero) = self.steps[row % self.steps.len()];
            let (bytes, zero) = (&self.bytes[row * self.strides.0..], zero + f32::from(flip));
            values.extend(
                (0..width).map(|column| {
                    (f32::from(bytes[column * self.strides.1] ^ flip) - zero) * scale
                }),
            );
        }
        Ok(values)
    }
}
