//! The steps that work on one token's row at a time.

use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::{ApproxGelu, Gelu, Normalize, NormalizeOptions, Silu, Sum, SumSquareSub, Tanh};

use crate::weights::Weights;
use crate::{Error, Result};

/// Runs plain loops compiled for the widest vectors that this processor has. Mark the closure
/// `#[inline(always)]`, or it is compiled apart, for the narrowest.
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    struct Loops<F>(F);
    impl<T, F: FnOnce() -> T> SimdOp for Loops<F> {
        type Output = T;
        #[inline(always)]
        #[allow(
            clippy::inline_always,
            reason = "inlining is what gives the loops the wider instructions"
        )]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }
    Loops(work).dispatch()
}

pub(crate) fn add(to: &mut [f32], change: &[f32]) {
    vectorized(
        #[inline(always)]
        || to.iter_mut().zip(change).for_each(|(value, change)| *value += change),
    );
}

/// Layer normalisation.
pub(crate) struct Norm {
    gain: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub(crate) fn load(weights: &Weights, layer: &str, width: usize, epsilon: f32) -> Result<Self> {
        Ok(Self {
            gain: weights.of(layer)?.with_width(width)?.read(0..1)?,
            bias: weights.bias_of(layer, width)?,
            epsilon,
        })
    }

    pub(crate) fn apply(&self, rows: &mut [f32]) {
        let width = self.gain.len();
        for row in rows.chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.gain),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }

    /// Leaves `rows` as they are, and their normalised copy in `copy`.
    pub(crate) fn apply_to_copy<'a>(&self, rows: &[f32], copy: &'a mut Vec<f32>) -> &'a [f32] {
        rows.clone_into(copy);
        self.apply(copy);
        copy
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Activation {
    Gelu,
    GeluByTanh,
    Relu,
    Silu,
    Tanh,
}

impl Activation {
    pub(crate) fn named(name: Option<&str>) -> Result<Self> {
        match name.unwrap_or("gelu") {
            "gelu" => Ok(Self::Gelu),
            "gelu_new" | "gelu_fast" | "gelu_pytorch_tanh" => Ok(Self::GeluByTanh),
            "relu" => Ok(Self::Relu),
            "silu" | "swish" => Ok(Self::Silu),
            other => Err(Error::Unsupported(format!("its activation is `{other}`"))),
        }
    }

    pub(crate) fn apply(self, values: &mut [f32]) {
        match self {
            Self::Gelu => Gelu {}.map_mut(values),
            Self::GeluByTanh => ApproxGelu {}.map_mut(values),
            Self::Relu => values.iter_mut().for_each(|value| *value = value.max(0.0)),
            Self::Silu => Silu {}.map_mut(values),
            Self::Tanh => Tanh {}.map_mut(values),
        }
    }
}
