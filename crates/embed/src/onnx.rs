//! A model published as an ONNX graph, on the rten runtime.

use std::path::Path;
use std::sync::Arc;

use moorline_bert::Output;
use rten::{LoadErrorKind, ModelOptions, NodeId, RunOptions, ThreadPool};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};
use tokenizers::Encoding;

use crate::{Error, Result};

pub(crate) struct Onnx {
    graph: rten::Model,
    inputs: Vec<(NodeId, Input)>,
    output: NodeId,
}

#[derive(Clone, Copy)]
enum Input {
    Tokens,
    Mask,
    Segments,
    Positions,
}

impl Onnx {
    pub(crate) fn load(path: &Path) -> Result<Self> {
        // Prepacking is off unless asked for, and short texts take four times as long without it.
        let loaded = ModelOptions::with_all_ops().prepack_weights(true).load_file(path);
        let graph = loaded.map_err(|error| match error.kind() {
            LoadErrorKind::OperatorInvalid => Error::Unsupported(error.to_string()),
            _ => Error::damaged(path, error),
        })?;
        let inputs = graph.input_ids().iter().map(|&id| {
            let input = match graph.node_info(id).and_then(|node| node.name()).unwrap_or_default() {
                "input_ids" => Input::Tokens,
                "attention_mask" => Input::Mask,
                "token_type_ids" => Input::Segments,
                "position_ids" => Input::Positions,
                other => {
                    return Err(Error::Unsupported(format!(
                        "it has an input `{other}`, unlike a text encoder"
                    )));
                }
            };
            Ok((id, input))
        });
        Ok(Self {
            inputs: inputs.collect::<Result<_>>()?,
            output: *graph
                .output_ids()
                .first()
                .ok_or_else(|| Error::damaged(path, "it has no output"))?,
            graph,
        })
    }

    pub(crate) fn run(&self, text: &Encoding, pool: Arc<ThreadPool>) -> Result<Output> {
        let length = text.len();
        let signed = |ids: &[u32]| ids.iter().map(|&id| id as i32).collect();
        let inputs = self.inputs.iter().map(|&(id, input)| {
            let values: Vec<i32> = match input {
                Input::Tokens => signed(text.get_ids()),
                Input::Mask => vec![1; length],
                Input::Segments => signed(text.get_type_ids()),
                Input::Positions => (0..length as i32).collect(),
            };
            (id, NdTensor::from_data([1, length], values).into())
        });
        let options = RunOptions::default().with_thread_pool(Some(pool));
        let [output] = self
            .graph
            .run_n(inputs.collect(), [self.output], Some(options))
            .map_err(Error::inference)?;
        let output = Tensor::<f32>::try_from(output).map_err(Error::inference)?;
        match output.shape().last() {
            Some(&width) if !output.is_empty() => Ok(Output { values: output.into_data(), width }),
            _ => Err(Error::inference("its output is empty")),
        }
    }
}
