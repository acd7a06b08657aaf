//! A transformer loaded into the inference runtime: token ids in, numbers out.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rten::{LoadError, LoadErrorKind, ModelOptions, NodeId, RunOptions};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};
use tokenizers::Encoding;

use crate::convert::cache::Slot;
use crate::convert::{Architecture, Head};
use crate::files::{Files, SAFETENSORS, WEIGHTS};
use crate::lanes::Lanes;
use crate::tokens::Tokens;
use crate::{Error, Result};

pub(crate) struct Network {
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

/// The network's first output, as rows of `width` numbers: one for each token, or one in all.
pub(crate) struct Output {
    pub values: Vec<f32>,
    pub width: usize,
}

/// Loads a model's tokenizer and weights, side by side because each takes tens of milliseconds.
pub(crate) fn load(files: &Files, max_tokens: usize, head: Head) -> Result<(Tokens, Network)> {
    let architecture = Architecture::read(files)?;
    files.require("tokenizer.json")?;
    let (file, path) = match architecture.check() {
        Ok(()) => files.weights(&WEIGHTS)?,
        Err(unsupported) => files.weights(&WEIGHTS[1..]).map_err(|error| match error {
            Error::Missing { .. } => unsupported,
            other => other,
        })?,
    };
    std::thread::scope(|scope| {
        let tokens =
            scope.spawn(|| files.load("tokenizer.json", |path| Tokens::load(path, max_tokens)));
        let network = if file == SAFETENSORS {
            let (stem, stamp) = files.converted(&path)?;
            Network::from_safetensors(files, &Slot::new(&stem, &stamp, &architecture, head))
        } else {
            files.load(file, Network::from_onnx)
        };
        let tokens = tokens
            .join()
            .map_err(|_| Error::Unsupported("its tokenizer.json crashed the loader".to_owned()))?;
        Ok((tokens?, network?))
    })
}

fn options() -> ModelOptions {
    let mut options = ModelOptions::with_all_ops();
    // Off unless asked for, and short texts take four times as long without it.
    options.prepack_weights(true);
    options
}

impl Network {
    fn from_safetensors(files: &Files, slot: &Slot) -> Result<Self> {
        if !slot.is_sealed()
            && let Some(unsaved) = files.load(SAFETENSORS, |weights| slot.fill(weights))?
        {
            return Self::new(options().load(unsaved), slot.path());
        }
        Self::from_onnx(slot.path())
    }

    fn from_onnx(path: &Path) -> Result<Self> {
        Self::new(options().load_file(path), path)
    }

    fn new(loaded: Result<rten::Model, LoadError>, path: &Path) -> Result<Self> {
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

    pub(crate) fn run(&self, text: &Encoding, lanes: &Lanes) -> Result<Output> {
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
        let lane = lanes.least_busy();
        let options = RunOptions::default().with_thread_pool(Some(lane));
        let [output] = catch_unwind(AssertUnwindSafe(|| {
            self.graph.run_n(inputs.collect(), [self.output], Some(options))
        }))
        .map_err(|_| Error::inference("the runtime crashed"))?
        .map_err(Error::inference)?;
        let output = Tensor::<f32>::try_from(output).map_err(Error::inference)?;
        match output.shape().last() {
            Some(&width) if !output.is_empty() => Ok(Output { values: output.into_data(), width }),
            _ => Err(Error::inference("its output is empty")),
        }
    }
}
