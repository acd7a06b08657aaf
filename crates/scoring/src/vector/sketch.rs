//! One bit a dimension: enough to tell which few vectors deserve an exact look.
//!
//! A bit is the sign of a component after the block's mean is taken off. Many models put all their
//! vectors in a narrow cone, where the plain signs would be nearly the same for every text.

use super::kernels::{Levels, PLANES};
use super::{Probe, Rows};

/// The sketches of a block of vectors.
pub struct Sketches {
    mean: Vec<f32>,
    /// For each vector, its residual's product with the mean.
    along_mean: Vec<f32>,
    /// For each vector, what turns a product with its signs into one with its residual.
    scales: Vec<f32>,
    /// The first word of every vector, then the second of every vector, and so on.
    words: Vec<u64>,
}

impl Sketches {
    /// Sketches `rows`.
    pub fn new(rows: Rows) -> Self {
        let count = rows.iter().count();
        let mut mean = vec![0.0; rows.dimensions];
        for vector in rows.vectors() {
            for (mean, value) in mean.iter_mut().zip(vector) {
                *mean += value / count as f32;
            }
        }
        let mut words = vec![0; count * rows.dimensions.div_ceil(64)];
        let (mut along_mean, mut scales) = (Vec::new(), Vec::new());
        for (at, mut residual) in rows.vectors().enumerate() {
            for (dimension, (value, mean)) in residual.iter_mut().zip(&mean).enumerate() {
                *value -= mean;
                words[dimension / 64 * count + at] |= u64::from(*value > 0.0) << (dimension % 64);
            }
            let magnitude: f32 = residual.iter().map(|value| value.abs()).sum();
            along_mean.push(dot(&residual, &mean));
            scales.push(dot(&residual, &residual) / magnitude.max(f32::MIN_POSITIVE));
        }
        Self { mean, along_mean, scales, words }
    }

    /// Appends the sketches to `bytes`.
    pub fn write(&self, bytes: &mut Vec<u8>) {
        let floats = self.mean.iter().chain(&self.along_mean).chain(&self.scales);
        bytes.extend(floats.flat_map(|value| value.to_le_bytes()));
        bytes.extend(self.words.iter().flat_map(|word| word.to_le_bytes()));
    }

    /// Reads what [`Self::write`] wrote for `count` vectors, or `None` if the size is wrong.
    pub fn read(bytes: &[u8], count: usize, dimensions: usize) -> Option<Self> {
        let floats = |bytes: &[u8]| {
            bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect()
        };
        let (mean, bytes) = bytes.split_at_checked(dimensions.checked_mul(4)?)?;
        let (along_mean, bytes) = bytes.split_at_checked(count.checked_mul(4)?)?;
        let (scales, words) = bytes.split_at_checked(count * 4)?;
        (words.len() == count.checked_mul(dimensions.div_ceil(64) * 8)?).then(|| Self {
            mean: floats(mean),
            along_mean: floats(along_mean),
            scales: floats(scales),
            words: words.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect(),
        })
    }

    /// Appends an estimate of the probe's cosine with each vector.
    pub fn estimate(&self, probe: &Probe, cosines: &mut Vec<f32>) {
        let with_mean = dot(&probe.vector, &self.mean);
        let share = with_mean / dot(&self.mean, &self.mean).max(1e-6);
        let across: Vec<f32> =
            probe.vector.iter().zip(&self.mean).map(|(value, mean)| value - share * mean).collect();
        let peak = across.iter().fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs()));
        let step = peak / ((1 << PLANES) - 1) as f32;
        let count = self.scales.len();
        let (mut disagreement, mut total) = (vec![0_u32; count], 0);
        for (values, words) in across.chunks(64).zip(self.words.chunks(count.max(1))) {
            let mut levels = Levels::default();
            for (dimension, value) in values.iter().enumerate() {
                let level = (value.abs() / step + 0.5) as u64;
                total += level;
                levels.signs |= u64::from(*value > 0.0) << dimension;
                for (bit, plane) in levels.planes.iter_mut().enumerate() {
                    *plane |= (level >> bit & 1) << dimension;
                }
            }
            probe.kernel.add_levels(&levels, words, &mut disagreement);
        }
        let vectors = disagreement.iter().zip(&self.scales).zip(&self.along_mean);
        cosines.extend(vectors.map(|((&against, scale), along_mean)| {
            with_mean + share * along_mean + scale * step * (total as f32 - 2.0 * against as f32)
        }));
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
