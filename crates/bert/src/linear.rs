//! A linear layer in integers, which is where most of the time goes.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::MinMax;

use crate::ops::vectorized;
use crate::weights::Weights;
use crate::{Error, Result};

/// Seven bits: with eight, the products overflow on x86 processors that lack VNNI.
const WEIGHT_LIMIT: f32 = 63.0;
/// Rows read from the file together: few enough to stay in cache until they are rounded.
const ROWS_AT_ONCE: usize = 16;

thread_local! {
    // Choosing a kernel asks the processor what it has, which is slow in a virtual machine.
    static KERNEL: GemmExecutor<u8, i8, i32> = GemmExecutor::default();
}

pub(crate) struct Linear {
    matrix: PackedBMatrix<i8>,
    /// What one step of each output's weights is worth.
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// The `layers` as one, with their outputs side by side.
    pub(crate) fn load(weights: &Weights, layers: &[String], inputs: usize) -> Result<Self> {
        let (mut rounded, mut scales, mut bias) = (Vec::new(), Vec::new(), Vec::new());
        for layer in layers {
            let tensor = weights.of(layer)?.with_width(inputs)?;
            bias.extend(weights.bias_of(layer, tensor.rows)?);
            rounded.reserve(tensor.rows * inputs);
            for first in (0..tensor.rows).step_by(ROWS_AT_ONCE) {
                for row in
                    tensor.read(first..tensor.rows.min(first + ROWS_AT_ONCE))?.chunks_exact(inputs)
                {
                    scales.push(round_weights(row, &mut rounded));
                }
            }
        }
        let by_output = NdTensorView::from_data(
            [scales.len(), inputs],
            bytemuck::cast_slice::<u8, i8>(&rounded),
        );
        let matrix = KERNEL.with(|kernel| kernel.prepack_b(by_output.transposed()));
        Ok(Self { matrix, scales, bias })
    }

    /// Itself, if it has as many outputs as the next step takes.
    pub(crate) fn with_outputs(self, outputs: usize) -> Result<Self> {
        if self.outputs() == outputs {
            return Ok(self);
        }
        Err(Error::Unsupported(format!(
            "one of its layers has {} outputs instead of {outputs}",
            self.outputs()
        )))
    }

    pub(crate) fn outputs(&self) -> usize {
        self.scales.len()
    }

    /// Replaces `out` with a row of outputs for each of `rows`.
    pub(crate) fn apply(&self, rows: &[f32], out: &mut Vec<f32>) -> Result<()> {
        let inputs = self.matrix.rows();
        let count = rows.len() / inputs;
        let mut rounded = Vec::with_capacity(rows.len());
        let (steps, zeros): (Vec<f32>, Vec<u8>) =
            rows.chunks_exact(inputs).map(|row| round_activations(row, &mut rounded)).unzip();

        out.resize(count * self.outputs(), 0.0);
        let rounded = GemmInputA::Unpacked(NdTensorView::from_data([count, inputs], &rounded[..]));
        let options = GemmOptions {
            a_quant: Some(QuantParams { zero_point: &zeros }),
            ..GemmOptions::default()
        };
        KERNEL.with(|kernel| {
            kernel.gemm(
                bytemuck::cast_slice_mut(out),
                rounded,
                GemmInputB::Packed(&self.matrix),
                options,
            )
        })?;

        // The integer sums lie where their results go.
        vectorized(
            #[inline(always)]
            || {
                for (row, step) in out.chunks_exact_mut(self.outputs()).zip(steps) {
                    for ((value, scale), bias) in row.iter_mut().zip(&self.scales).zip(&self.bias) {
                        *value = value.to_bits() as i32 as f32 * scale * step + bias;
                    }
                }
            },
        );
        Ok(())
    }
}

/// Appends `row` as signed steps, and gives the size of a step.
fn round_weights(row: &[f32], rounded: &mut Vec<u8>) -> f32 {
    let (lowest, highest) = MinMax::new(row).dispatch();
    let step = (highest.max(-lowest) / WEIGHT_LIMIT).max(f32::MIN_POSITIVE);
    round(row, step, 0, rounded);
    step
}

/// Appends `row` as unsigned steps, and gives the size of a step and the number that stands for 0.
/// Each token has its own, because a few have values a hundred times the others'.
fn round_activations(row: &[f32], rounded: &mut Vec<u8>) -> (f32, u8) {
    let (lowest, highest) = MinMax::new(row).dispatch();
    let (lowest, highest) = (lowest.min(0.0), highest.max(0.0));
    // A step to spare, so that rounding both the zero and a value upwards stays within a byte.
    let step = ((highest - lowest) / 254.0).max(f32::MIN_POSITIVE);
    let zero = (-lowest / step).ceil() as u8;
    round(row, step, zero, rounded);
    (step, zero)
}

/// Appends the lowest byte of each `value / step + zero`, rounded.
fn round(row: &[f32], step: f32, zero: u8, rounded: &mut Vec<u8>) {
    // Floats this large are whole numbers, so adding one leaves the result in the lowest bits.
    let (per_step, shift) = (step.recip(), 12_582_912.0 + f32::from(zero));
    let start = rounded.len();
    rounded.resize(start + row.len(), 0);
    vectorized(
        #[inline(always)]
        || {
            for (byte, value) in rounded[start..].iter_mut().zip(row) {
                *byte = (value * per_step + shift).to_bits() as u8;
            }
        },
    );
}
