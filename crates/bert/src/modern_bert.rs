//! ModernBERT: rotary positions, gated feed-forward layers, and attention that is mostly local.

use serde::Deserialize;

use crate::attention::Attention;
use crate::linear::Linear;
use crate::ops::{self, Activation, Norm, vectorized};
use crate::weights::{Tensor, Weights};
use crate::{Architecture, Error, Head, MAX_TOKENS, Network, Output, Result, TOKENS_AT_ONCE};

/// The fields of `config.json` that only this family has, in both their older and newer forms.
#[derive(Debug, Default, Deserialize)]
pub(crate) struct Settings {
    hidden_activation: Option<String>,
    norm_eps: Option<f32>,
    local_attention: Option<u16>,
    global_attn_every_n_layers: Option<usize>,
    global_rope_theta: Option<f32>,
    local_rope_theta: Option<f32>,
    layer_types: Option<Vec<String>>,
    rope_parameters: Option<RopeParameters>,
    classifier_activation: Option<String>,
    classifier_pooling: Option<String>,
}

#[derive(Debug, Deserialize)]
struct RopeParameters {
    full_attention: Option<Rope>,
    sliding_attention: Option<Rope>,
}

#[derive(Debug, Deserialize)]
struct Rope {
    rope_theta: f32,
}

impl Settings {
    fn is_global(&self, layer: usize) -> bool {
        match self.layer_types.as_ref().and_then(|kinds| kinds.get(layer)) {
            Some(kind) => kind == "full_attention",
            None => layer.is_multiple_of(self.global_attn_every_n_layers.unwrap_or(3)),
        }
    }

    /// The bases of the rotation in global and in local layers.
    fn thetas(&self) -> [f32; 2] {
        let newer = self.rope_parameters.as_ref();
        let global = newer.and_then(|rope| Some(rope.full_attention.as_ref()?.rope_theta));
        let local = newer.and_then(|rope| Some(rope.sliding_attention.as_ref()?.rope_theta));
        let global = global.or(self.global_rope_theta).unwrap_or(160_000.0);
        [global, local.or(self.local_rope_theta).unwrap_or(global)]
    }
}

pub(crate) struct ModernBert {
    words: Tensor,
    first_norm: Norm,
    layers: Vec<Layer>,
    last_norm: Norm,
    heads: usize,
    local_reach: usize,
    global_rotation: Rotation,
    local_rotation: Rotation,
    activation: Activation,
    first_token_only: bool,
    classifier: Option<Classifier>,
}

struct Layer {
    is_global: bool,
    /// The first layer has none.
    attention_norm: Option<Norm>,
    query_key_value: Linear,
    attention_out: Linear,
    feed_forward_norm: Norm,
    /// Gives the values and then their gates.
    up: Linear,
    down: Linear,
}

impl ModernBert {
    pub(crate) fn load(weights: &Weights, config: &Architecture, head: Head) -> Result<Self> {
        let settings = &config.modern;
        let words = weights.of("embeddings.tok_embeddings")?;
        let width = words.width;
        let (layers, heads) = config.layers_and_heads(width)?;
        if !(width / heads).is_multiple_of(2) {
            return Err(Error::Unsupported("its heads have an odd size".to_owned()));
        }
        let norm =
            |layer: &str| Norm::load(weights, layer, width, settings.norm_eps.unwrap_or(1e-5));
        let load_layer = |number| {
            let name = |part: &str| format!("layers.{number}.{part}");
            let wide = weights.of(&name("mlp.Wo"))?.width;
            let linear = |part, inputs, outputs| {
                Linear::load(weights, &[name(part)], inputs)?.with_outputs(outputs)
            };
            Ok(Layer {
                is_global: settings.is_global(number),
                attention_norm: (number > 0).then(|| norm(&name("attn_norm"))).transpose()?,
                query_key_value: linear("attn.Wqkv", width, 3 * width)?,
                attention_out: linear("attn.Wo", width, width)?,
                feed_forward_norm: norm(&name("mlp_norm"))?,
                up: linear("mlp.Wi", width, 2 * wide)?,
                down: linear("mlp.Wo", wide, width)?,
            })
        };
        let load_classifier = || {
            Ok::<_, Error>(Classifier {
                dense: Linear::load(weights, &["head.dense".to_owned()], width)?
                    .with_outputs(width)?,
                activation: Activation::named(settings.classifier_activation.as_deref())?,
                norm: norm("head.norm")?,
                out: Linear::load(weights, &["classifier".to_owned()], width)?,
            })
        };
        let [global_rotation, local_rotation] =
            settings.thetas().map(|theta| Rotation::new(theta, width / heads / 2));
        let scores_the_mean =
            head == Head::Score && settings.classifier_pooling.as_deref() == Some("mean");
        Ok(Self {
            first_norm: norm("embeddings.norm")?,
            last_norm: norm("final_norm")?,
            local_reach: usize::from(settings.local_attention.unwrap_or(128) / 2),
            activation: Activation::named(settings.hidden_activation.as_deref())?,
            first_token_only: head != Head::AllTokens && !scores_the_mean,
            classifier: (head == Head::Score).then(load_classifier).transpose()?,
            layers: (0..layers).map(load_layer).collect::<Result<_>>()?,
            words,
            heads,
            global_rotation,
            local_rotation,
        })
    }

    /// Replaces `product` with each row's activated first half times its second.
    fn gate(&self, wide: &mut [f32], half: usize, product: &mut Vec<f32>) {
        product.clear();
        for row in wide.chunks_exact_mut(2 * half) {
            let (values, gates) = row.split_at_mut(half);
            self.activation.apply(values);
            product.extend(values.iter().zip(&*gates).map(|(value, gate)| value * gate));
        }
    }
}

impl Network for ModernBert {
    fn run(&self, ids: &[u32], _: &[u32]) -> Result<Output> {
        let width = self.words.width;
        let mut x = self.words.gather(ids)?;
        self.first_norm.apply(&mut x);
        let [mut normed, mut projected, mut gathered, mut wide, mut product, mut change] =
            [const { Vec::new() }; 6];
        for (number, layer) in self.layers.iter().enumerate() {
            let input = layer
                .attention_norm
                .as_ref()
                .map_or(&x[..], |norm| norm.apply_to_copy(&x, &mut normed));
            layer.query_key_value.apply(input, &mut projected)?;
            let (rotation, reach) = if layer.is_global {
                (&self.global_rotation, MAX_TOKENS)
            } else {
                (&self.local_rotation, self.local_reach)
            };
            rotation.apply(&mut projected, width);
            if self.first_token_only && number + 1 == self.layers.len() {
                x.truncate(width);
            }
            Attention { width, heads: self.heads, reach, bias: None }.apply(
                &projected,
                x.len() / width,
                &mut gathered,
            )?;
            for (x, gathered) in
                x.chunks_mut(TOKENS_AT_ONCE * width).zip(gathered.chunks(TOKENS_AT_ONCE * width))
            {
                layer.attention_out.apply(gathered, &mut change)?;
                ops::add(x, &change);
                layer.up.apply(layer.feed_forward_norm.apply_to_copy(x, &mut normed), &mut wide)?;
                self.gate(&mut wide, layer.up.outputs() / 2, &mut product);
                layer.down.apply(&product, &mut change)?;
                ops::add(x, &change);
            }
        }
        self.last_norm.apply(&mut x);
        match &self.classifier {
            Some(classifier) => classifier.apply(&x, width),
            None => Ok(Output { values: x, width }),
        }
    }
}

/// The cosines and then the sines by which each position's queries and keys are turned.
struct Rotation {
    waves: Vec<f32>,
    pairs: usize,
}

impl Rotation {
    fn new(theta: f32, pairs: usize) -> Self {
        let speeds: Vec<f32> =
            (0..pairs).map(|pair| theta.powf(-(pair as f32) / pairs as f32)).collect();
        let mut waves = Vec::with_capacity(MAX_TOKENS * 2 * pairs);
        for position in 0..MAX_TOKENS {
            for wave in [f32::cos, f32::sin] {
                waves.extend(speeds.iter().map(|speed| wave(position as f32 * speed)));
            }
        }
        Self { waves, pairs }
    }

    fn apply(&self, projected: &mut [f32], width: usize) {
        vectorized(
            #[inline(always)]
            || {
                for (row, waves) in projected
                    .chunks_exact_mut(3 * width)
                    .zip(self.waves.chunks_exact(2 * self.pairs))
                {
                    let (cosines, sines) = waves.split_at(self.pairs);
                    for head in row[..2 * width].chunks_exact_mut(2 * self.pairs) {
                        let (firsts, seconds) = head.split_at_mut(self.pairs);
                        for ((x, y), (cos, sin)) in
                            firsts.iter_mut().zip(seconds).zip(cosines.iter().zip(sines))
                        {
                            (*x, *y) = (*x * cos - *y * sin, *y * cos + *x * sin);
                        }
                    }
                }
            },
        );
    }
}

struct Classifier {
    dense: Linear,
    activation: Activation,
    norm: Norm,
    out: Linear,
}

impl Classifier {
    /// Scores the mean of `rows`.
    fn apply(&self, rows: &[f32], width: usize) -> Result<Output> {
        let count = (rows.len() / width) as f32;
        let mean: Vec<f32> = (0..width)
            .map(|column| rows[column..].iter().step_by(width).sum::<f32>() / count)
            .collect();
        let (mut hidden, mut values) = (Vec::new(), Vec::new());
        self.dense.apply(&mean, &mut hidden)?;
        self.activation.apply(&mut hidden);
        self.norm.apply(&mut hidden);
        self.out.apply(&hidden, &mut values)?;
        Ok(Output { values, width: self.out.outputs() })
    }
}
