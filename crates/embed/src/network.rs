//! A transformer, whichever form it was published in: token ids in, numbers out.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use moorline_bert::{Architecture, Encoder, Head, Output};
use tokenizers::Encoding;

use crate::files::{Files, SAFETENSORS, WEIGHTS};
use crate::onnx::Onnx;
use crate::thread_pools::ThreadPools;
use crate::tokens::Tokens;
use crate::{Error, Result, known};

pub(crate) enum Network {
    Direct(Encoder),
    Graph(Box<Onnx>),
}

/// Loads a model's tokenizer and weights, side by side because each takes tens of milliseconds.
pub(crate) fn load(files: &Files, max_tokens: usize, head: Head) -> Result<(Tokens, Network)> {
    let architecture: Architecture = files.json("config.json")?;
    files.require("tokenizer.json")?;
    let file = match architecture.check() {
        Ok(()) => files.weights(&WEIGHTS)?,
        Err(reason) => files.weights(&WEIGHTS[1..]).map_err(|error| match error {
            Error::Missing { .. } => {
                Error::Unsupported(format!("{reason}, and it has no ONNX file"))
            }
            other => other,
        })?,
    };
    std::thread::scope(|scope| {
        let tokens =
            scope.spawn(|| files.load("tokenizer.json", |path| Tokens::load(path, max_tokens)));
        let direct = |path: &Path| Network::direct(&architecture, path, head);
        let graph = |path: &Path| Ok(Network::Graph(Box::new(Onnx::load(path)?)));
        let network = match file {
            SAFETENSORS => files.load(file, direct),
            // Twice as fast as its graph, but right only for an export that is known to be plain.
            _ if known::pin(files.name()).is_some() => files.load(file, direct),
            _ => files.load(file, graph),
        };
        let tokens = tokens
            .join()
            .map_err(|_| Error::Unsupported("its tokenizer.json crashed the loader".to_owned()))?;
        Ok((tokens?, network?))
    })
}

impl Network {
    fn direct(architecture: &Architecture, path: &Path, head: Head) -> Result<Self> {
        Encoder::load(architecture, path, head).map(Self::Direct).map_err(|error| match error {
            moorline_bert::Error::Io(error) => Error::io(path)(error),
            moorline_bert::Error::Damaged(reason) => Error::damaged(path, reason),
            moorline_bert::Error::Unsupported(reason) => Error::Unsupported(reason),
        })
    }

    pub(crate) fn run(&self, text: &Encoding, pools: &ThreadPools) -> Result<Output> {
        let pool = pools.least_busy();
        let run = || match self {
            Self::Direct(encoder) => pool
                .run(|| encoder.run(text.get_ids(), text.get_type_ids()))
                .map_err(Error::inference),
            Self::Graph(graph) => graph.run(text, pool),
        };
        catch_unwind(AssertUnwindSafe(run))
            .unwrap_or_else(|_| Err(Error::inference("it crashed the runtime")))
    }
}
