//! BERT and the encoders that differ from it only in names and positions.

use super::layers::Layers;
use super::onnx::{Attribute, Value};
use super::{Architecture, Family, Head, MAX_TOKENS};
use crate::{Error, Result};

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

pub(super) fn build(
    net: &mut Layers,
    config: &Architecture,
    family: Family,
    head: Head,
) -> Result<Value> {
    let (names, first_position) = match family {
        Family::Roberta => (BERT, config.pad_token_id.unwrap_or(1).saturating_add(1)),
        Family::MpNet => (MPNET, 2),
        Family::DistilBert => (DISTILBERT, 0),
        _ => (BERT, 0),
    };
    let epsilon = config.layer_norm_eps.unwrap_or(1e-12);
    let positions = net.graph.input("position_ids");
    let mut x = embeddings(net, positions, first_position)?;
    x = net.norm("embeddings.LayerNorm", x, epsilon)?;
    let bias = (family == Family::MpNet).then(|| distance_bias(net, positions)).transpose()?;

    for layer in 0..config.num_hidden_layers {
        let name = |part: &str| format!("{}.{layer}.{part}", names.layer);
        let input = net.quantize(x);
        let [query, key, value] = names.query_key_value.map(|part| net.linear(&name(part), input));
        let mut attended = net.attention([query?, key?, value?], bias);
        if head != Head::AllTokens && layer + 1 == config.num_hidden_layers {
            (x, attended) = (net.first_token(x), net.first_token(attended));
        }
        let attended = net.quantize(attended);
        let change = net.linear(&name(names.attention_out), attended)?;
        x = net.add(change, x);
        x = net.norm(&name(names.attention_norm), x, epsilon)?;

        let input = net.quantize(x);
        let wide = net.linear(&name(names.up), input)?;
        let wide = net.activation(config.hidden_act.as_deref(), wide)?;
        let wide = net.quantize_by_token(wide);
        let change = net.linear(&name(names.down), wide)?;
        x = net.add(change, x);
        x = net.norm(&name(names.output_norm), x, epsilon)?;
    }
    if head == Head::Score { classify(net, x) } else { Ok(x) }
}

fn embeddings(net: &mut Layers, positions: Value, first_position: usize) -> Result<Value> {
    let ids = net.graph.input("input_ids");
    let words = net.lookup("embeddings.word_embeddings", ids)?;
    let used = first_position..first_position.saturating_add(MAX_TOKENS);
    let places = net.lookup_exact("embeddings.position_embeddings", used, positions)?;
    let sum = net.add(words, places);
    let Ok(kinds) =
        net.weights.rows("embeddings.token_type_embeddings.weight").map(|rows| rows.count())
    else {
        return Ok(sum);
    };
    // With one kind of segment, both texts of a pair are of that kind, whatever the tokenizer says.
    let segments = if kinds == 1 { net.graph.int(0) } else { net.graph.input("token_type_ids") };
    let segments = net.lookup_exact("embeddings.token_type_embeddings", 0..kinds, segments)?;
    Ok(net.add(sum, segments))
}

/// What `mpnet` adds to each head's attention scores, by the distance between the two tokens.
fn distance_bias(net: &mut Layers, positions: Value) -> Result<Value> {
    let (heads, reach) = (net.heads, MAX_TOKENS as i32 - 1);
    let by_bucket = net.weights.rows("encoder.relative_attention_bias.weight")?.to_vec()?;
    if by_bucket.len() != heads.saturating_mul(32) {
        return Err(Error::Unsupported("its attention bias does not have 32 buckets".to_owned()));
    }
    let by_distance: Vec<f32> = (0..heads)
        .flat_map(|head| (-reach..=reach).map(move |distance| bucket(distance) * heads + head))
        .map(|at| by_bucket[at])
        .collect();
    let table = net.graph.floats(&[heads, by_distance.len() / heads], &by_distance);
    let (distances, reach) = (net.distances(positions), net.graph.int(reach));
    let columns = net.add(distances, reach);
    Ok(net.graph.op_with("Gather", &[table, columns], &[Attribute::Int("axis", 1)]))
}

/// Sixteen buckets each way: one for each distance under 8, then two for each doubling.
fn bucket(distance: i32) -> usize {
    let far = distance.unsigned_abs();
    let bucket = if far < 8 { far } else { (2 + (far * far).ilog2()).min(15) };
    bucket as usize + if distance > 0 { 16 } else { 0 }
}

fn classify(net: &mut Layers, first_token: Value) -> Result<Value> {
    let (dense, activation, out) = if net.weights.has("classifier.out_proj.weight") {
        ("classifier.dense", "Tanh", "classifier.out_proj")
    } else if net.weights.has("pre_classifier.weight") {
        ("pre_classifier", "Relu", "classifier")
    } else {
        ("pooler.dense", "Tanh", "classifier")
    };
    let hidden = net.linear_exact(dense, first_token)?;
    let hidden = net.graph.op(activation, &[hidden]);
    net.linear_exact(out, hidden)
}
