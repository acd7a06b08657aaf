//! What a model's `config.json` says about its network.

use serde::Deserialize;

use crate::{Error, Result, modern_bert};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Bert,
    Roberta,
    DistilBert,
    MpNet,
    ModernBert,
}

/// The fields of `config.json` that shape the network. Sizes come from the weights themselves.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Architecture {
    model_type: String,
    position_embedding_type: Option<String>,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "activation")]
    pub(crate) hidden_act: Option<String>,
    pub(crate) layer_norm_eps: Option<f32>,
    pub(crate) pad_token_id: Option<usize>,
    #[serde(flatten)]
    pub(crate) modern: modern_bert::Settings,
}

impl Architecture {
    /// Whether this kind of network can be run, and if not, why. Needs no weights.
    pub fn check(&self) -> Result<()> {
        self.family().map(drop)
    }

    pub(crate) fn family(&self) -> Result<Family> {
        let family = match self.model_type.as_str() {
            "modernbert" => return Ok(Family::ModernBert),
            "bert" => Family::Bert,
            "roberta" | "xlm-roberta" | "camembert" => Family::Roberta,
            "distilbert" => Family::DistilBert,
            "mpnet" => Family::MpNet,
            other => {
                let known =
                    "bert, roberta, xlm-roberta, camembert, distilbert, mpnet or modernbert";
                return Err(Error::Unsupported(format!("its type is `{other}`, not {known}")));
            }
        };
        match self.position_embedding_type.as_deref() {
            None | Some("absolute") => Ok(family),
            Some(other) => Err(Error::Unsupported(format!("its positions are `{other}`"))),
        }
    }

    /// The numbers of layers and of heads, for vectors of `width`.
    pub(crate) fn layers_and_heads(&self, width: usize) -> Result<(usize, usize)> {
        match (self.num_hidden_layers, self.num_attention_heads) {
            (0, _) | (_, 0) => Err(Error::Unsupported(
                "its config.json gives no number of layers or heads".to_owned(),
            )),
            (layers, heads) if width.is_multiple_of(heads) => Ok((layers, heads)),
            (_, heads) => Err(Error::Unsupported(format!(
                "its width {width} is not divisible by its {heads} heads"
            ))),
        }
    }
}
