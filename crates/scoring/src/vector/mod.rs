//! Unit vectors in a byte a dimension for exact scans, and in a bit a dimension for first passes.

#[allow(unsafe_code, reason = "SIMD intrinsics, called once the processor is known to have them")]
mod kernels;
mod sketch;

pub use kernels::Kernel;
pub use sketch::Sketches;

/// A probe's components are at most this, so that no sum over a unit vector overflows 32 bits.
const PROBE_SCALE: f32 = 16384.0;

/// Some models put most of every vector's length in a dimension or two. Scaled to those, the other
/// components would keep only four bits, so the largest are stored apart.
const OUTLIERS: usize = 2;
const OUTLIER_SCALE: f32 = i16::MAX as f32;
const HEAD_BYTES: usize = 4 + 4 * OUTLIERS;

/// Vectors of one width. Each is an `f32` scale, its outliers as pairs of a `u16` dimension and an
/// `i16` value, all little-endian, and then a signed byte a dimension.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    bytes: &'a [u8],
    dimensions: usize,
}

impl<'a> Rows<'a> {
    /// The bytes that one vector takes.
    pub const fn stride(dimensions: usize) -> usize {
        dimensions + HEAD_BYTES
    }

    /// Views what [`quantize`] wrote. A partial row at the end is ignored.
    pub fn new(bytes: &'a [u8], dimensions: usize) -> Self {
        Self { bytes, dimensions }
    }

    /// Each vector in floating point.
    pub fn vectors(self) -> impl Iterator<Item = Vec<f32>> + 'a {
        self.iter().map(|row| {
            let mut vector: Vec<f32> =
                row.codes.iter().map(|&code| f32::from(code) * row.scale).collect();
            for (dimension, value) in row.outliers {
                vector.get_mut(dimension).into_iter().for_each(|component| *component += value);
            }
            vector
        })
    }

    #[inline]
    fn iter(self) -> impl Iterator<Item = Row<'a>> {
        let rows = self.bytes.chunks_exact(Self::stride(self.dimensions));
        rows.filter_map(<[u8]>::split_first_chunk::<HEAD_BYTES>).map(|(head, codes)| {
            let [scale, outliers @ ..]: [[u8; 4]; 1 + OUTLIERS] = bytemuck::cast(*head);
            Row {
                scale: f32::from_le_bytes(scale),
                outliers: outliers.map(|[a, b, c, d]| {
                    (
                        u16::from_le_bytes([a, b]).into(),
                        f32::from(i16::from_le_bytes([c, d])) / OUTLIER_SCALE,
                    )
                }),
                codes: bytemuck::cast_slice(codes),
            }
        })
    }
}

struct Row<'a> {
    scale: f32,
    outliers: [(usize, f32); OUTLIERS],
    codes: &'a [i8],
}

/// Appends the unit vector `vector` to `rows` in the layout of [`Rows`].
pub fn quantize(vector: &[f32], rows: &mut Vec<u8>) {
    let mut rest = vector.to_vec();
    let outliers = [(); OUTLIERS].map(|()| {
        let components = (0..=u16::MAX).zip(&mut rest);
        let largest = components.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
        largest.map_or((0, 0.0), |(dimension, value)| (dimension, std::mem::take(value)))
    });
    let peak = rest.iter().fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs()));
    rows.extend((peak / 127.0).to_le_bytes());
    for (dimension, value) in outliers {
        rows.extend(dimension.to_le_bytes());
        rows.extend(((value * OUTLIER_SCALE).round() as i16).to_le_bytes());
    }
    rows.extend(rest.iter().map(|value| ((value / peak * 127.0).round() as i8).cast_unsigned()));
}

/// A query's unit vector, ready to be compared with many others.
#[derive(Clone, Debug)]
pub struct Probe {
    vector: Vec<f32>,
    fixed: Vec<i16>,
    kernel: Kernel,
}

impl Probe {
    /// Uses the fastest kernel of this processor.
    pub fn new(vector: Vec<f32>) -> Self {
        Self::with_kernel(vector, Kernel::fastest())
    }

    /// Uses `kernel`. All kernels give the same results.
    pub fn with_kernel(vector: Vec<f32>, kernel: Kernel) -> Self {
        let fixed = vector.iter().map(|value| (value * PROBE_SCALE).round() as i16).collect();
        Self { vector, fixed, kernel }
    }

    /// The vector itself.
    pub fn vector(&self) -> &[f32] {
        &self.vector
    }

    /// The width of the vector.
    pub fn dimensions(&self) -> usize {
        self.vector.len()
    }

    /// The cosine with each of `rows`, which have this probe's width.
    pub fn cosines<'a>(&'a self, rows: &'a [u8]) -> impl Iterator<Item = f32> + 'a {
        let rows = Rows::new(rows, self.dimensions()).iter();
        rows.map(|row| {
            let apart = row
                .outliers
                .map(|(dimension, value)| value * self.vector.get(dimension).unwrap_or(&0.0));
            self.kernel.dot(&self.fixed, row.codes) as f32 * row.scale / PROBE_SCALE
                + apart.iter().sum::<f32>()
        })
    }
}
