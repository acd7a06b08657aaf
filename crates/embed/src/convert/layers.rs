//! The parts that every encoder is made of, with their weights quantised.

use super::onnx::{Attribute, Graph, Type, Value};
use super::weights::{Rows, Weights};
use crate::{Error, Result};

/// Seven bits: with eight, the products overflow on x86 processors that lack VNNI.
const WEIGHT_LIMIT: f32 = 63.0;
/// A table is only looked up, so it can use all eight.
const TABLE_LIMIT: f32 = 127.0;

pub(super) struct Layers {
    pub graph: Graph,
    pub weights: Weights,
    pub heads: usize,
}

/// Activations in eight bits, ready for any number of linear layers.
#[derive(Clone, Copy)]
pub(super) struct Quantized {
    values: Value,
    scale: Value,
    zero: Value,
    /// What each token's row was divided by first.
    row_scale: Option<Value>,
}

impl Layers {
    pub(super) fn new(weights: Weights, heads: usize) -> Self {
        Self { graph: Graph::default(), weights, heads }
    }

    /// The rows of the large table `name` for each of `ids`.
    pub(super) fn lookup(&mut self, name: &str, ids: Value) -> Result<Value> {
        let rows = self.weights.rows(&format!("{name}.weight"))?;
        let (values, scales) = quantize(&rows, TABLE_LIMIT, (rows.width, 1))?;
        let graph = &mut self.graph;
        let table = graph.constant(Type::Int8, &[rows.count(), rows.width], &values);
        let scales = graph.floats(&[rows.count(), 1], &scales);
        let (found, scales) =
            (graph.op("Gather", &[table, ids]), graph.op("Gather", &[scales, ids]));
        let found = graph.op_with("Cast", &[found], &[Attribute::Int("to", Type::Float as i64)]);
        Ok(graph.op("Mul", &[found, scales]))
    }

    /// Like `lookup`, in full precision, in a small table of which only `rows` are used.
    pub(super) fn lookup_exact(
        &mut self,
        name: &str,
        rows: std::ops::Range<usize>,
        ids: Value,
    ) -> Result<Value> {
        let rows = self.weights.rows(&format!("{name}.weight"))?.only(rows);
        let table = self.graph.floats(&[rows.count(), rows.width], &rows.to_vec()?);
        Ok(self.graph.op("Gather", &[table, ids]))
    }

    pub(super) fn norm(&mut self, name: &str, x: Value, epsilon: f32) -> Result<Value> {
        let scale = self.weights.rows(&format!("{name}.weight"))?;
        let mut inputs = vec![x, self.graph.floats(&[scale.width], &scale.to_vec()?)];
        inputs.extend(self.bias(name, (0, 1))?);
        Ok(self.graph.op_with(
            "LayerNormalization",
            &inputs,
            &[Attribute::Float("epsilon", epsilon)],
        ))
    }

    /// Quantises with one scale for the whole text.
    pub(super) fn quantize(&mut self, x: Value) -> Quantized {
        let [values, scale, zero] = self.graph.node("DynamicQuantizeLinear", &[x], &[]);
        Quantized { values, scale, zero, row_scale: None }
    }

    /// Quantises with a scale for each token. Inside a feed-forward layer a few tokens have values a
    /// hundred times the others', and one scale would round the others away.
    pub(super) fn quantize_by_token(&mut self, x: Value) -> Quantized {
        let graph = &mut self.graph;
        let (magnitudes, last_axis) = (graph.op("Abs", &[x]), graph.list(-1));
        let largest = graph.op("ReduceMax", &[magnitudes, last_axis]);
        let tiny = graph.floats(&[], &[1e-12]);
        let row_scale = graph.op("Add", &[largest, tiny]);
        let inverse = graph.op("Reciprocal", &[row_scale]);
        let scaled = graph.op("Mul", &[x, inverse]);
        let [values, scale, zero] = self.graph.node("DynamicQuantizeLinear", &[scaled], &[]);
        Quantized { values, scale, zero, row_scale: Some(row_scale) }
    }

    pub(super) fn linear(&mut self, name: &str, x: Quantized) -> Result<Value> {
        self.linear_part(name, (0, 1), x)
    }

    /// Part `index` of a linear layer whose outputs are `parts` results side by side.
    pub(super) fn linear_part(
        &mut self,
        name: &str,
        (index, parts): (usize, usize),
        x: Quantized,
    ) -> Result<Value> {
        let rows = self.weights.rows(&format!("{name}.weight"))?;
        let outputs = rows.count() / parts;
        let rows = rows.only(index * outputs..(index + 1) * outputs);
        let (values, scales) = quantize(&rows, WEIGHT_LIMIT, (1, outputs))?;
        let graph = &mut self.graph;
        let matrix = graph.constant(Type::Int8, &[rows.width, outputs], &values);
        let (scales, zero) =
            (graph.floats(&[outputs], &scales), graph.constant(Type::Int8, &[], &[0]));
        // The runtime fuses exactly this sequence into one operator.
        let scale = graph.op("Mul", &[x.scale, scales]);
        let product = graph.op("MatMulInteger", &[x.values, matrix, x.zero, zero]);
        let product =
            graph.op_with("Cast", &[product], &[Attribute::Int("to", Type::Float as i64)]);
        let mut y = graph.op("Mul", &[product, scale]);
        if let Some(row_scale) = x.row_scale {
            y = graph.op("Mul", &[y, row_scale]);
        }
        self.add_bias(name, (index, parts), y)
    }

    /// A linear layer in full precision, for the small ones of a classifier.
    pub(super) fn linear_exact(&mut self, name: &str, x: Value) -> Result<Value> {
        let rows = self.weights.rows(&format!("{name}.weight"))?;
        let matrix = self.graph.floats(&[rows.count(), rows.width], &rows.to_vec()?);
        let transposed = self.graph.op("Transpose", &[matrix]);
        let y = self.graph.op("MatMul", &[x, transposed]);
        self.add_bias(name, (0, 1), y)
    }

    /// `mask` is either which pairs of tokens may attend, or a number to add to each pair's score.
    pub(super) fn attention(&mut self, query_key_value: [Value; 3], mask: Option<Value>) -> Value {
        let inputs: Vec<Value> = query_key_value.into_iter().chain(mask).collect();
        let heads = self.heads as i64;
        let attributes =
            [Attribute::Int("q_num_heads", heads), Attribute::Int("kv_num_heads", heads)];
        self.graph.op_with("Attention", &inputs, &attributes)
    }

    pub(super) fn activation(&mut self, name: Option<&str>, x: Value) -> Result<Value> {
        Ok(match name.unwrap_or("gelu") {
            "gelu" => self.graph.op("Gelu", &[x]),
            "gelu_new" | "gelu_fast" | "gelu_pytorch_tanh" => {
                self.graph.op_with("Gelu", &[x], &[Attribute::Text("approximate", "tanh")])
            }
            "relu" => self.graph.op("Relu", &[x]),
            "silu" | "swish" => {
                let gate = self.graph.op("Sigmoid", &[x]);
                self.graph.op("Mul", &[x, gate])
            }
            other => return Err(Error::Unsupported(format!("its activation is `{other}`"))),
        })
    }

    pub(super) fn add(&mut self, a: Value, b: Value) -> Value {
        self.graph.op("Add", &[a, b])
    }

    pub(super) fn first_token(&mut self, x: Value) -> Value {
        let [zero, one] = [0, 1].map(|value| self.graph.list(value));
        self.graph.op("Slice", &[x, zero, one, one])
    }

    /// For each query (row) and key (column), the key's position less the query's.
    pub(super) fn distances(&mut self, positions: Value) -> Value {
        let column = self.graph.op("Transpose", &[positions]);
        self.graph.op("Sub", &[positions, column])
    }

    fn add_bias(&mut self, name: &str, part: (usize, usize), y: Value) -> Result<Value> {
        Ok(self.bias(name, part)?.map_or(y, |bias| self.add(y, bias)))
    }

    fn bias(&mut self, name: &str, (index, parts): (usize, usize)) -> Result<Option<Value>> {
        let name = format!("{name}.bias");
        if !self.weights.has(&name) {
            return Ok(None);
        }
        let values = self.weights.rows(&name)?.to_vec()?;
        let length = values.len() / parts;
        Ok(Some(self.graph.floats(&[length], &values[index * length..][..length])))
    }
}

/// Rounds each row to integers within `limit`, and gives each row's scale. `strides` are the steps
/// in the result from one row, and one column, to the next.
fn quantize(rows: &Rows, limit: f32, strides: (usize, usize)) -> Result<(Vec<u8>, Vec<f32>)> {
    let mut values = vec![0; rows.count() * rows.width];
    let mut scales = Vec::with_capacity(rows.count());
    rows.for_each(|number, row| {
        let scale =
            row.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs())) / limit;
        let mut at = number * strides.0;
        for value in row {
            values[at] = (value / scale).round() as i8 as u8;
            at += strides.1;
        }
        scales.push(scale);
    })?;
    Ok((values, scales))
}
