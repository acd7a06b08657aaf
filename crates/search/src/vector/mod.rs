//! Unit vectors in a byte a dimension for exact scans, and in a bit a dimension for first passes.

#[allow(unsafe_code, reason = "SIMD intrinsics, called once the processor is known to have them")]
mod kernels;
mod sketch;

pub use kernels::Kernel;
pub use sketch::Sketches;

/// A probe's components are at most this, so that no sum over a unit vector overflows 32 bits.
const PROBE_SCALE: f32 = 16384.0;

/// Vectors of one width, each a little-endian `f32` scale and then a signed byte a dimension.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    bytes: &'a [u8],
    dimensions: usize,
}

impl<'a> Rows<'a> {
    /// The bytes that one vector takes.
    pub const fn stride(dimensions: usize) -> usize {
        dimensions + size_of::<f32>()
    }

    /// Views what [`quantize`] wrote. A partial row at the end is ignored.
    pub fn new(bytes: &'a [u8], dimensions: usize) -> Self {
        Self { bytes, dimensions }
    }

    /// Each vector in floating point.
    pub fn vectors(self) -> impl Iterator<Item = Vec<f32>> + 'a {
        self.iter().map(|(scale, row)| row.iter().map(|&value| f32::from(value) * scale).collect())
    }

    fn iter(self) -> impl Iterator<Item = (f32, &'a [i8])> {
        let rows = self.bytes.chunks_exact(Self::stride(self.dimensions));
        rows.filter_map(<[u8]>::split_first_chunk)
            .map(|(scale, row)| (f32::from_le_bytes(*scale), bytemuck::cast_slice(row)))
    }
}

/// Appends `vector` to `rows` in the layout of [`Rows`].
pub fn quantize(vector: &[f32], rows: &mut Vec<u8>) {
    let peak = vector.iter().fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs()));
    let codes = vector.iter().map(|value| (value / peak * 127.0).round() as i8);
    // Scaling to unit length, not by the peak, takes the rounding error out of the length.
    let length = codes.clone().map(|code| f32::from(code).powi(2)).sum::<f32>().sqrt();
    rows.extend((1.0 / length.max(1.0)).to_le_bytes());
    rows.extend(codes.map(i8::cast_unsigned));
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

    /// The width of the vector.
    pub fn dimensions(&self) -> usize {
        self.vector.len()
    }

    /// The cosine with each of `rows`, which have this probe's width.
    pub fn cosines<'a>(&'a self, rows: &'a [u8]) -> impl Iterator<Item = f32> + 'a {
        let rows = Rows::new(rows, self.dimensions()).iter();
        rows.map(|(scale, row)| self.kernel.dot(&self.fixed, row) as f32 * scale / PROBE_SCALE)
    }
}
