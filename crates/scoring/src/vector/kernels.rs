//! The inner loops, once for each instruction set, chosen at run time.

/// The bits to which a query's magnitudes are rounded when it is compared with sketches.
pub(super) const PLANES: usize = 4;

/// 64 dimensions of a query: their signs, and each bit of their magnitudes.
#[derive(Default)]
pub(super) struct Levels {
    pub(super) signs: u64,
    pub(super) planes: [u64; PLANES],
}

/// An instruction set that this processor has. It cannot be made for one that it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Kernel {
    /// Every kernel that runs here, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let sets = [
            (Set::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx2, is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt")),
            #[cfg(target_arch = "x86_64")]
            (
                Set::Avx512Vnni,
                is_x86_feature_detected!("avx512bw")
                    && is_x86_feature_detected!("avx512vnni")
                    && is_x86_feature_detected!("avx512vpopcntdq"),
            ),
            #[cfg(target_arch = "aarch64")]
            (Set::Neon, std::arch::is_aarch64_feature_detected!("neon")),
        ];
        sets.into_iter().filter_map(|(set, present)| present.then_some(Self(set)))
    }

    pub(super) fn fastest() -> Self {
        Self::available().last().unwrap_or(Self(Set::Portable))
    }

    #[inline]
    pub(super) fn dot(self, probe: &[i16], row: &[i8]) -> i32 {
        match self.0 {
            Set::Portable => dot(probe, row),
            // SAFETY: `available` saw the features that each of these functions enables.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { x86::dot_avx2(probe, row) },
            #[cfg(target_arch = "x86_64")]
            Set::Avx512Vnni => unsafe { x86::dot_vnni(probe, row) },
            #[cfg(target_arch = "aarch64")]
            Set::Neon => unsafe { arm::dot_neon(probe, row) },
        }
    }

    /// Adds to each sum the query's magnitudes where its sign differs from that sketch's.
    pub(super) fn add_levels(self, levels: &Levels, words: &[u64], sums: &mut [u32]) {
        match self.0 {
            // SAFETY: `available` saw the features that each of these functions enables.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { x86::add_levels_avx2(levels, words, sums) },
            #[cfg(target_arch = "x86_64")]
            Set::Avx512Vnni => unsafe { x86::add_levels_avx512(levels, words, sums) },
            #[cfg(target_arch = "aarch64")]
            Set::Neon => add_levels(levels, words, sums),
            Set::Portable => add_levels(levels, words, sums),
        }
    }
}

#[inline]
fn dot(probe: &[i16], row: &[i8]) -> i32 {
    let products = probe.iter().zip(row).map(|(&a, &b)| i32::from(a) * i32::from(b));
    products.fold(0, i32::wrapping_add)
}

#[allow(clippy::inline_always, reason = "it must be compiled with its caller's instruction set")]
#[inline(always)]
fn add_levels(levels: &Levels, words: &[u64], sums: &mut [u32]) {
    for (sum, word) in sums.iter_mut().zip(words) {
        let mut total = 0_u64;
        for (bit, plane) in levels.planes.iter().enumerate() {
            total += u64::from(((word ^ levels.signs) & plane).count_ones()) << bit;
        }
        *sum += total as u32;
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{
        _mm_loadu_si128, _mm256_add_epi32, _mm256_cvtepi8_epi16, _mm256_loadu_si256,
        _mm256_madd_epi16, _mm256_setzero_si256, _mm512_cvtepi8_epi16, _mm512_dpwssd_epi32,
        _mm512_loadu_si512, _mm512_reduce_add_epi32, _mm512_setzero_si512,
    };

    use super::{Levels, add_levels, dot};

    #[target_feature(enable = "avx2")]
    pub(super) fn dot_avx2(probe: &[i16], row: &[i8]) -> i32 {
        let ((probe, probe_tail), (row, row_tail)) =
            (probe.as_chunks::<16>(), row.as_chunks::<16>());
        let mut sums = _mm256_setzero_si256();
        for (a, b) in probe.iter().zip(row) {
            // SAFETY: each unaligned load reads exactly one array.
            let (a, b) = unsafe {
                (_mm256_loadu_si256(a.as_ptr().cast()), _mm_loadu_si128(b.as_ptr().cast()))
            };
            sums = _mm256_add_epi32(sums, _mm256_madd_epi16(a, _mm256_cvtepi8_epi16(b)));
        }
        let lanes: [i32; 8] = bytemuck::cast(sums);
        lanes.into_iter().fold(dot(probe_tail, row_tail), i32::wrapping_add)
    }

    #[target_feature(enable = "avx512bw,avx512vnni")]
    pub(super) fn dot_vnni(probe: &[i16], row: &[i8]) -> i32 {
        let ((probe, probe_tail), (row, row_tail)) =
            (probe.as_chunks::<32>(), row.as_chunks::<32>());
        let mut sums = _mm512_setzero_si512();
        for (a, b) in probe.iter().zip(row) {
            // SAFETY: each unaligned load reads exactly one array.
            let (a, b) = unsafe {
                (_mm512_loadu_si512(a.as_ptr().cast()), _mm256_loadu_si256(b.as_ptr().cast()))
            };
            sums = _mm512_dpwssd_epi32(sums, a, _mm512_cvtepi8_epi16(b));
        }
        _mm512_reduce_add_epi32(sums).wrapping_add(dot(probe_tail, row_tail))
    }

    #[target_feature(enable = "avx2,popcnt")]
    pub(super) fn add_levels_avx2(levels: &Levels, words: &[u64], sums: &mut [u32]) {
        add_levels(levels, words, sums);
    }

    #[target_feature(enable = "avx512bw,avx512vpopcntdq")]
    pub(super) fn add_levels_avx512(levels: &Levels, words: &[u64], sums: &mut [u32]) {
        add_levels(levels, words, sums);
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::{
        vaddq_s32, vaddvq_s32, vdupq_n_s32, vget_low_s16, vld1_s8, vld1q_s16, vmlal_high_s16,
        vmlal_s16, vmovl_s8,
    };

    #[target_feature(enable = "neon")]
    pub(super) fn dot_neon(probe: &[i16], row: &[i8]) -> i32 {
        let ((probe, probe_tail), (row, row_tail)) = (probe.as_chunks::<8>(), row.as_chunks::<8>());
        let (mut low, mut high) = (vdupq_n_s32(0), vdupq_n_s32(0));
        for (a, b) in probe.iter().zip(row) {
            // SAFETY: each load reads exactly one array.
            let (a, b) = unsafe { (vld1q_s16(a.as_ptr()), vmovl_s8(vld1_s8(b.as_ptr()))) };
            low = vmlal_s16(low, vget_low_s16(a), vget_low_s16(b));
            high = vmlal_high_s16(high, a, b);
        }
        vaddvq_s32(vaddq_s32(low, high)).wrapping_add(super::dot(probe_tail, row_tail))
    }
}
