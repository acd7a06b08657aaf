//! ModernBERT: rotary positions, gated feed-forward layers, and attention that is mostly local.

use serde::Deserialize;

use super::layers::Layers;
use super::onnx::{Attribute, Value};
use super::{Architecture, Head, MAX_TOKENS};
use crate::Result;

/// The fields of `config.json` that only this family has, in both their older and newer forms.
#[derive(Debug, Default, Deserialize)]
pub(super) struct Settings {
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

pub(super) fn build(net: &mut Layers, config: &Architecture, head: Head) -> Result<Value> {
    let settings = &config.modern;
    let epsilon = settings.norm_eps.unwrap_or(1e-5);
    let scores_the_mean =
        head == Head::Score && settings.classifier_pooling.as_deref() == Some("mean");
    let (ids, positions) = (net.graph.input("input_ids"), net.graph.input("position_ids"));
    let head_size = net.weights.rows("embeddings.norm.weight")?.width / net.heads;
    let [global, local] = settings.thetas().map(|theta| rotation(net, theta, head_size, positions));
    let window = window(net, positions, settings.local_attention.unwrap_or(128));

    let mut x = net.lookup("embeddings.tok_embeddings", ids)?;
    x = net.norm("embeddings.norm", x, epsilon)?;
    for layer in 0..config.num_hidden_layers {
        let name = |part: &str| format!("layers.{layer}.{part}");
        let ([cos, sin], mask) =
            if settings.is_global(layer) { (global, None) } else { (local, Some(window)) };
        let input = if layer == 0 { x } else { net.norm(&name("attn_norm"), x, epsilon)? };
        let input = net.quantize(input);
        let [query, key, value] =
            [0, 1, 2].map(|part| net.linear_part(&name("attn.Wqkv"), (part, 3), input));
        let heads = [Attribute::Int("num_heads", net.heads as i64)];
        let [query, key] =
            [query?, key?].map(|x| net.graph.op_with("RotaryEmbedding", &[x, cos, sin], &heads));
        let mut attended = net.attention([query, key, value?], mask);
        if head != Head::AllTokens && !scores_the_mean && layer + 1 == config.num_hidden_layers {
            (x, attended) = (net.first_token(x), net.first_token(attended));
        }
        let attended = net.quantize(attended);
        let change = net.linear(&name("attn.Wo"), attended)?;
        x = net.add(change, x);

        let input = net.norm(&name("mlp_norm"), x, epsilon)?;
        let input = net.quantize(input);
        let [wide, gate] = [0, 1].map(|part| net.linear_part(&name("mlp.Wi"), (part, 2), input));
        let wide = net.activation(settings.hidden_activation.as_deref(), wide?)?;
        let wide = net.graph.op("Mul", &[wide, gate?]);
        let wide = net.quantize_by_token(wide);
        let change = net.linear(&name("mlp.Wo"), wide)?;
        x = net.add(change, x);
    }
    x = net.norm("final_norm", x, epsilon)?;
    if head != Head::Score {
        return Ok(x);
    }
    let tokens_axis = net.graph.list(1);
    x = net.graph.op("ReduceMean", &[x, tokens_axis]);
    x = net.linear_exact("head.dense", x)?;
    x = net.activation(settings.classifier_activation.as_deref(), x)?;
    x = net.norm("head.norm", x, epsilon)?;
    net.linear_exact("classifier", x)
}

/// The cosines and sines by which each token's queries and keys are turned.
fn rotation(net: &mut Layers, theta: f32, head_size: usize, positions: Value) -> [Value; 2] {
    let pairs = head_size / 2;
    let angle = |at: usize| (at / pairs) as f32 * theta.powf(-((at % pairs) as f32) / pairs as f32);
    [f32::cos, f32::sin].map(|wave| {
        let values: Vec<f32> = (0..MAX_TOKENS * pairs).map(angle).map(wave).collect();
        let table = net.graph.floats(&[MAX_TOKENS, pairs], &values);
        net.graph.op("Gather", &[table, positions])
    })
}

/// Which pairs of tokens lie within one local window.
fn window(net: &mut Layers, positions: Value, width: u16) -> Value {
    let (distances, reach) = (net.distances(positions), net.graph.int(i32::from(width / 2)));
    let distances = net.graph.op("Abs", &[distances]);
    net.graph.op("LessOrEqual", &[distances, reach])
}
