//! BERT and the encoders that differ from it only in names and positions.

use crate::architecture::Family;
use crate::attention::Attention;
use crate::linear::Linear;
use crate::ops::{self, Activation, Norm};
use crate::weights::{Tensor, Weights};
use crate::{Architecture, Head, MAX_TOKENS, Network, Output, Result, TOKENS_AT_ONCE};

/// What a family calls the weights of one layer.
struct Names {
    layer: &'static str,
    query_key_value: [&'static str; 3],
    attention_out: &'static str,
    attention_norm: &'static str,
    up: &'static str,
    down: &'static str,
    output_norm: &'static str,
}

const BERT: Names = Names {
    layer: "encoder.layer",
    query_key_value: ["attention.self.query", "attention.self.key", "attention.self.value"],
    attention_out: "attention.output.dense",
    attention_norm: "attention.output.LayerNorm",
    up: "intermediate.dense",
    down: "output.dense",
    output_norm: "output.LayerNorm",
};

const MPNET: Names = Names {
    query_key_value: ["attention.attn.q", "attention.attn.k", "attention.attn.v"],
    attention_out: "attention.attn.o",
    attention_norm: "attention.LayerNorm",
    ..BERT
};

const DISTILBERT: Names = Names {
    layer: "transformer.layer",
    query_key_value: ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    attention_out: "attention.out_lin",
    attention_norm: "sa_layer_norm",
    up: "ffn.lin1",
    down: "ffn.lin2",
    output_norm: "output_layer_norm",
};

pub(crate) struct Bert {
    words: Tensor,
    positions: Tensor,
    first_position: usize,
    /// A row for each text of a pair, or one for both, or none.
    segments: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
    heads: usize,
    distance_bias: Option<Vec<f32>>,
    activation: Activation,
    head: Head,
    classifier: Option<(Linear, Activation, Linear)>,
}

struct Layer {
    query_key_value: Linear,
    attention_out: Linear,
    attention_norm: Norm,
    up: Linear,
    down: Linear,
    output_norm: Norm,
}

impl Bert {
    pub(crate) fn load(
        weights: &Weights,
        config: &Architecture,
        family: Family,
        head: Head,
    ) -> Result<Self> {
        let (names, first_position) = match family {
            Family::Roberta => (BERT, config.pad_token_id.unwrap_or(1).min(MAX_TOKENS) + 1),
            Family::MpNet => (MPNET, 2),
            Family::DistilBert => (DISTILBERT, 0),
            _ => (BERT, 0),
        };
        let words = weights.of("embeddings.word_embeddings")?;
        let (width, epsilon) = (words.width, config.layer_norm_eps.unwrap_or(1e-12));
        let (layers, heads) = config.layers_and_heads(width)?;
        let load_layer = |number| {
            let name = |part: &str| format!("{}.{number}.{part}", names.layer);
            let query_key_value = Linear::load(weights, &names.query_key_value.map(name), width)?
                .with_outputs(3 * width)?;
            let up = Linear::load(weights, &[name(names.up)], width)?;
            Ok(Layer {
                query_key_value,
                attention_out: Linear::load(weights, &[name(names.attention_out)], width)?
                    .with_outputs(width)?,
                attention_norm: Norm::load(weights, &name(names.attention_norm), width, epsilon)?,
                down: Linear::load(weights, &[name(names.down)], up.outputs())?
                    .with_outputs(width)?,
                output_norm: Norm::load(weights, &name(names.output_norm), width, epsilon)?,
                up,
            })
        };
        let segments = "embeddings.token_type_embeddings";
        let segments =
            weights.has(segments).then(|| weights.of(segments)?.with_width(width)).transpose()?;
        Ok(Self {
            positions: weights.of("embeddings.position_embeddings")?.with_width(width)?,
            segments: segments.map_or(Ok(Vec::new()), |table| table.read(0..table.rows.min(2)))?,
            norm: Norm::load(weights, "embeddings.LayerNorm", width, epsilon)?,
            activation: Activation::named(config.hidden_act.as_deref())?,
            distance_bias: (family == Family::MpNet)
                .then(|| distance_bias(weights, heads))
                .transpose()?,
            classifier: (head == Head::Score).then(|| classifier(weights, width)).transpose()?,
            layers: (0..layers).map(load_layer).collect::<Result<_>>()?,
            words,
            first_position,
            heads,
            head,
        })
    }

    fn embed(&self, ids: &[u32], segments: &[u32]) -> Result<Vec<f32>> {
        let width = self.words.width;
        let mut x = self.words.gather(ids)?;
        ops::add(
            &mut x,
            &self.positions.read(self.first_position..self.first_position + ids.len())?,
        );
        for (row, &segment) in x.chunks_exact_mut(width).zip(segments) {
            let vector = self.segments.chunks_exact(width).nth(segment as usize);
            ops::add(row, vector.unwrap_or(&self.segments));
        }
        self.norm.apply(&mut x);
        Ok(x)
    }
}

impl Network for Bert {
    fn run(&self, ids: &[u32], segments: &[u32]) -> Result<Output> {
        let width = self.words.width;
        let attention = Attention {
            width,
            heads: self.heads,
            reach: MAX_TOKENS,
            bias: self.distance_bias.as_deref(),
        };
        let mut x = self.embed(ids, segments)?;
        let [mut projected, mut gathered, mut wide, mut change] = [const { Vec::new() }; 4];
        for (number, layer) in self.layers.iter().enumerate() {
            layer.query_key_value.apply(&x, &mut projected)?;
            if self.head != Head::AllTokens && number + 1 == self.layers.len() {
                x.truncate(width);
            }
            attention.apply(&projected, x.len() / width, &mut gathered)?;
            for (x, gathered) in
                x.chunks_mut(TOKENS_AT_ONCE * width).zip(gathered.chunks(TOKENS_AT_ONCE * width))
            {
                layer.attention_out.apply(gathered, &mut change)?;
                ops::add(x, &change);
                layer.attention_norm.apply(x);
                layer.up.apply(x, &mut wide)?;
                self.activation.apply(&mut wide);
                layer.down.apply(&wide, &mut change)?;
                ops::add(x, &change);
                layer.output_norm.apply(x);
            }
        }
        let Some((dense, activation, out)) = &self.classifier else {
            return Ok(Output { values: x, width });
        };
        dense.apply(&x, &mut wide)?;
        activation.apply(&mut wide);
        out.apply(&wide, &mut x)?;
        Ok(Output { values: x, width: out.outputs() })
    }
}

fn classifier(weights: &Weights, width: usize) -> Result<(Linear, Activation, Linear)> {
    let (dense, activation, out) = if weights.has("classifier.out_proj") {
        ("classifier.dense", Activation::Tanh, "classifier.out_proj")
    } else if weights.has("pre_classifier") {
        ("pre_classifier", Activation::Relu, "classifier")
    } else {
        ("pooler.dense", Activation::Tanh, "classifier")
    };
    let dense = Linear::load(weights, &[dense.to_owned()], width)?;
    let out = Linear::load(weights, &[out.to_owned()], dense.outputs())?;
    Ok((dense, activation, out))
}

/// What `mpnet` adds to each head's scores, for every distance between two tokens.
fn distance_bias(weights: &Weights, heads: usize) -> Result<Vec<f32>> {
    let by_bucket =
        weights.of("encoder.relative_attention_bias")?.with_width(heads)?.read(0..32)?;
    let reach = MAX_TOKENS as i32 - 1;
    let places = (0..heads)
        .flat_map(|head| (-reach..=reach).map(move |distance| bucket(distance) * heads + head));
    Ok(places.map(|at| by_bucket[at]).collect())
}

/// Sixteen buckets each way: one for each distance under 8, then two for each doubling.
fn bucket(distance: i32) -> usize {
    let far = distance.unsigned_abs();
    let bucket = if far < 8 { far } else { (2 + (far * far).ilog2()).min(15) };
    bucket as usize + if distance > 0 { 16 } else { 0 }
}
