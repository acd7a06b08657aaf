//! Multi-head self-attention, in full precision.

use std::ops::Range;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_tensor::prelude::*;
use rten_vecmath::Softmax;

use crate::{MAX_TOKENS, Result, ops};

/// Queries scored together. Their scores stay in cache, and a local window wastes little on them.
const QUERIES_AT_ONCE: usize = 96;

/// The length of one head's row of [`Attention::bias`].
pub(crate) const DISTANCES: usize = 2 * MAX_TOKENS - 1;

thread_local! {
    static KERNEL: GemmExecutor<f32> = GemmExecutor::default();
}

#[derive(Clone, Copy)]
pub(crate) struct Attention<'a> {
    pub width: usize,
    pub heads: usize,
    /// How many tokens to either side a token attends to.
    pub reach: usize,
    /// For each head, what is added to a score by the key's position less the query's.
    pub bias: Option<&'a [f32]>,
}

impl Attention<'_> {
    /// Replaces `out` with what the first `queries` tokens gather. A row of `projected` is a token's
    /// query, key and value, side by side.
    pub(crate) fn apply(self, projected: &[f32], queries: usize, out: &mut Vec<f32>) -> Result<()> {
        let (tokens, size) = (projected.len() / (3 * self.width), self.width / self.heads);
        let projected = NdTensorView::from_data([tokens, 3, self.heads, size], projected);
        let near = |rows: &Range<usize>| {
            rows.start.saturating_sub(self.reach)..tokens.min(rows.end + self.reach)
        };
        let (mut scores, mut gathered) = (Vec::new(), Vec::new());
        out.resize(queries * self.width, 0.0);
        for first in (0..queries).step_by(QUERIES_AT_ONCE) {
            let rows = first..queries.min(first + QUERIES_AT_ONCE);
            let keys = near(&rows);
            for head in 0..self.heads {
                let part = |rows: &Range<usize>, part: usize| {
                    projected.slice((rows.clone(), part, head, ..))
                };
                multiply(
                    part(&rows, 0),
                    part(&keys, 1).transposed(),
                    (size as f32).sqrt().recip(),
                    &mut scores,
                )?;
                for (query, row) in rows.clone().zip(scores.chunks_exact_mut(keys.len())) {
                    if let Some(bias) = self.bias {
                        ops::add(
                            row,
                            &bias[head * DISTANCES + MAX_TOKENS - 1 + keys.start - query..],
                        );
                    }
                    let seen = near(&(query..query + 1));
                    let seen = seen.start - keys.start..seen.end - keys.start;
                    row[..seen.start].fill(0.0);
                    row[seen.end..].fill(0.0);
                    Softmax::new_mut(&mut row[seen]).dispatch();
                }
                let shares = NdTensorView::from_data([rows.len(), keys.len()], &scores[..]);
                multiply(shares, part(&keys, 2), 1.0, &mut gathered)?;
                for (query, values) in rows.clone().zip(gathered.chunks_exact(size)) {
                    out[query * self.width + head * size..][..size].copy_from_slice(values);
                }
            }
        }
        Ok(())
    }
}

fn multiply(
    a: NdTensorView<f32, 2>,
    b: NdTensorView<f32, 2>,
    alpha: f32,
    out: &mut Vec<f32>,
) -> Result<()> {
    out.resize(a.size(0) * b.size(1), 0.0);
    let options = GemmOptions { alpha, ..GemmOptions::default() };
    Ok(KERNEL.with(|kernel| {
        kernel.gemm(out, GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), options)
    })?)
}
