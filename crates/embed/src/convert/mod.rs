//! Turns the safetensors weights that most models are published in into a quantised ONNX graph,
//! which is what the runtime loads.

mod bert;
pub(crate) mod cache;
mod layers;
mod modern_bert;
mod onnx;
mod weights;

use std::path::Path;

use serde::Deserialize;

use self::layers::Layers;
use crate::files::Files;
use crate::{Error, Result};

/// The graph has tables for this many positions. Longer texts are split even if the model could
/// take them, as attention costs the square of the length.
pub(crate) const MAX_TOKENS: usize = 512;

/// What the graph puts out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Head {
    /// A vector for every token.
    AllTokens,
    /// The first token's vector, which spares the others most of the last layer.
    FirstToken,
    /// The classifier's logits.
    Score,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Family {
    Bert,
    Roberta,
    DistilBert,
    MpNet,
    ModernBert,
}

/// The fields of `config.json` that shape the network. Sizes come from the weights themselves.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Architecture {
    model_type: String,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "activation")]
    hidden_act: Option<String>,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<usize>,
    position_embedding_type: Option<String>,
    #[serde(flatten)]
    modern: modern_bert::Settings,
}

impl Architecture {
    pub(crate) fn read(files: &Files) -> Result<Self> {
        files.json("config.json")
    }

    /// Whether this kind of network can be converted, and if not, why.
    pub(crate) fn check(&self) -> Result<()> {
        self.family().map(drop)
    }

    fn family(&self) -> Result<Family> {
        let family = match self.model_type.as_str() {
            "modernbert" => return Ok(Family::ModernBert),
            "bert" => Family::Bert,
            "roberta" | "xlm-roberta" | "camembert" => Family::Roberta,
            "distilbert" => Family::DistilBert,
            "mpnet" => Family::MpNet,
            other => {
                return Err(Error::Unsupported(format!(
                    "its type is `{other}`, not bert, roberta, xlm-roberta, camembert, distilbert, mpnet or modernbert, and it has no ONNX file"
                )));
            }
        };
        match self.position_embedding_type.as_deref() {
            None | Some("absolute") => Ok(family),
            Some(other) => Err(Error::Unsupported(format!(
                "its positions are `{other}`, and it has no ONNX file"
            ))),
        }
    }

    /// The bytes of an ONNX model that computes `head` with these weights.
    fn convert(&self, weights: &Path, head: Head) -> Result<Vec<u8>> {
        if self.num_hidden_layers == 0 || self.num_attention_heads == 0 {
            return Err(Error::Unsupported(
                "its config.json gives no number of layers or heads".to_owned(),
            ));
        }
        let mut layers = Layers::new(weights::Weights::open(weights)?, self.num_attention_heads);
        let output = match self.family()? {
            Family::ModernBert => modern_bert::build(&mut layers, self, head)?,
            family => bert::build(&mut layers, self, family, head)?,
        };
        Ok(layers.graph.finish(output))
    }
}
