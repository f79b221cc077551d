//! Implements the SIMD kernels of [`TiledMatrix`](super::TiledMatrix). All give bit-identical results.

#![expect(unsafe_code, reason = "vector instructions that not every processor has")]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{BLOCK, TILE, TileSums, TileWeights, TokenRows};

/// In blocks. The processor's own prefetching stops at the end of each page.
const PREFETCH_DISTANCE: usize = 8;

/// Can be constructed only if the processor has the kernel's instructions.
#[derive(Debug, Clone, Copy)]
pub struct SimdKernel {
    has_vnni: bool,
}

/// One token's share of a block.
pub struct InputBlock {
    /// Four signed bytes in each word.
    words: [i32; BLOCK / 4],
    scale: f32,
    /// Cancels the offset of 128 that is added to each weight.
    correction: i32,
}

impl SimdKernel {
    /// The fastest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        let avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c");
        let vnni = avx2 && is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
        [vnni.then_some(Self { has_vnni: true }), avx2.then_some(Self { has_vnni: false })]
            .into_iter()
            .flatten()
    }

    /// Every token's blocks, ordered by block and then by token.
    pub fn quantize(self, input: &TokenRows) -> Vec<InputBlock> {
        // SAFETY: `supported` found the instructions.
        unsafe { quantize(input) }
    }

    /// Adds one tile's products to each token's sums. `weights` may run on into the next tiles.
    pub fn add_products(
        self,
        weights: &[TileWeights],
        scales: &[[u16; TILE]],
        inputs: &[InputBlock],
        sums: &mut [TileSums],
    ) {
        // SAFETY: `supported` found the instructions.
        match self.has_vnni {
            true => unsafe { add_with_vnni(weights, scales, inputs, sums) },
            false => unsafe { add_with_avx2(weights, scales, inputs, sums) },
        }
    }
}

/// Calls a kernel on each block, four tokens at a time, so that they share each load of the weights.
macro_rules! for_each_block {
    ($kernel:ident, $weights:ident, $scales:ident, $inputs:ident, $sums:ident) => {
        for (at, inputs) in $inputs.chunks_exact($sums.len()).enumerate() {
            prefetch($weights.get(at + PREFETCH_DISTANCE));
            let (weights, scales) = (&$weights[at], &$scales[at]);
            let ((groups, rest), (group_sums, rest_sums)) =
                (inputs.as_chunks::<4>(), $sums.as_chunks_mut::<4>());
            for (inputs, sums) in groups.iter().zip(group_sums) {
                $kernel::<4>(weights, scales, inputs, sums);
            }
            match rest.len() {
                0 => {}
                1 => $kernel::<1>(weights, scales, rest, rest_sums),
                2 => $kernel::<2>(weights, scales, rest, rest_sums),
                _ => $kernel::<3>(weights, scales, rest, rest_sums),
            }
        }
    };
}

#[target_feature(enable = "avx512f,avx512vnni")]
fn add_with_vnni(
    weights: &[TileWeights],
    scales: &[[u16; TILE]],
    inputs: &[InputBlock],
    sums: &mut [TileSums],
) {
    for_each_block!(vnni_block, weights, scales, inputs, sums);
}

#[target_feature(enable = "avx2,fma,f16c")]
fn add_with_avx2(
    weights: &[TileWeights],
    scales: &[[u16; TILE]],
    inputs: &[InputBlock],
    sums: &mut [TileSums],
) {
    for_each_block!(avx2_block, weights, scales, inputs, sums);
}

/// A register holds half a tile, so each load of an input serves two.
#[inline]
#[target_feature(enable = "avx512f,avx512vnni")]
fn vnni_block<const TOKENS: usize>(
    weights: &TileWeights,
    scales: &[u16; TILE],
    inputs: &[InputBlock],
    sums: &mut [TileSums],
) {
    let (inputs, sums) = (&inputs[..TOKENS], &mut sums[..TOKENS]);
    // SAFETY, for every `transmute`: both sides are plain numbers of one size, and tiles are aligned for them.
    let lines = unsafe { transmute::<&TileWeights, &[[__m512i; 2]; 8]>(weights) };
    let mut products = [[_mm512_setzero_si512(); 2]; TOKENS];
    for token in 0..TOKENS {
        products[token] = [_mm512_set1_epi32(inputs[token].correction); 2];
    }
    for (four, line) in lines.iter().enumerate() {
        for token in 0..TOKENS {
            let inputs = _mm512_set1_epi32(inputs[token].words[four]);
            for half in 0..2 {
                products[token][half] = _mm512_dpbusd_epi32(products[token][half], line[half], inputs);
            }
        }
    }
    let scales = unsafe { transmute::<[u16; TILE], [__m256i; 2]>(*scales) };
    for token in 0..TOKENS {
        let sums = unsafe { transmute::<&mut TileSums, &mut [__m512; 2]>(&mut sums[token]) };
        for (half, sum) in sums.iter_mut().enumerate() {
            let scale = _mm512_mul_ps(_mm512_cvtph_ps(scales[half]), _mm512_set1_ps(inputs[token].scale));
            *sum = _mm512_fmadd_ps(_mm512_cvtepi32_ps(products[token][half]), scale, *sum);
        }
    }
}

/// A register holds a quarter of a tile, and there are registers for only two quarters at once.
#[inline]
#[target_feature(enable = "avx2,fma,f16c")]
fn avx2_block<const TOKENS: usize>(
    weights: &TileWeights,
    scales: &[u16; TILE],
    inputs: &[InputBlock],
    sums: &mut [TileSums],
) {
    let (inputs, sums) = (&inputs[..TOKENS], &mut sums[..TOKENS]);
    let lines = unsafe { transmute::<&TileWeights, &[[[__m256i; 2]; 2]; 8]>(weights) };
    let scales = unsafe { transmute::<[u16; TILE], [[__m128i; 2]; 2]>(*scales) };
    for (half, scales) in scales.iter().enumerate() {
        let mut products = [[_mm256_setzero_si256(); 2]; TOKENS];
        for token in 0..TOKENS {
            products[token] = [_mm256_set1_epi32(inputs[token].correction); 2];
        }
        for (four, line) in lines.iter().enumerate() {
            for token in 0..TOKENS {
                let inputs = _mm256_set1_epi32(inputs[token].words[four]);
                for (products, weights) in products[token].iter_mut().zip(line[half]) {
                    let fours =
                        _mm256_madd_epi16(_mm256_maddubs_epi16(weights, inputs), _mm256_set1_epi16(1));
                    *products = _mm256_add_epi32(*products, fours);
                }
            }
        }
        for token in 0..TOKENS {
            let sums = unsafe { transmute::<&mut TileSums, &mut [[__m256; 2]; 2]>(&mut sums[token]) };
            for (quarter, sum) in sums[half].iter_mut().enumerate() {
                let scale =
                    _mm256_mul_ps(_mm256_cvtph_ps(scales[quarter]), _mm256_set1_ps(inputs[token].scale));
                *sum = _mm256_fmadd_ps(_mm256_cvtepi32_ps(products[token][quarter]), scale, *sum);
            }
        }
    }
}

/// AVX2 adds each two neighbouring products in 16 bits. So the scale fits each pair's sum into a byte, as well as
/// each input, and 255 times that sum cannot overflow.
#[target_feature(enable = "avx2")]
fn quantize(input: &TokenRows) -> Vec<InputBlock> {
    let mut inputs = Vec::with_capacity(input.values.len() / BLOCK);
    for block in 0..input.width / BLOCK {
        for row in input.values.chunks_exact(input.width) {
            let eights = &row.as_chunks().0[4 * block..][..4];
            let mut sizes = _mm256_setzero_ps();
            for eight in eights.iter().copied().map(vector) {
                let pair_sums = _mm256_add_ps(eight, _mm256_permute_ps::<0b10_11_00_01>(eight));
                for values in [eight, pair_sums] {
                    sizes = _mm256_max_ps(sizes, _mm256_andnot_ps(_mm256_set1_ps(-0.0), values));
                }
            }
            let scale = floats(sizes).into_iter().fold(0.0, f32::max) / 127.0;
            let steps = _mm256_set1_ps(scale.max(f32::MIN_POSITIVE).recip());
            let rounded = |eight: usize| _mm256_cvtps_epi32(_mm256_mul_ps(vector(eights[eight]), steps));
            let (a, b, c, d) = (rounded(0), rounded(1), rounded(2), rounded(3));
            // Packing works within each half of a register, which shuffles the groups of four.
            let shuffled = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
            let bytes = _mm256_permutevar8x32_epi32(shuffled, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
            let sums = integers(_mm256_add_epi32(_mm256_add_epi32(a, b), _mm256_add_epi32(c, d)));
            let correction = sums.into_iter().fold(0, i32::wrapping_add).wrapping_mul(-128);
            inputs.push(InputBlock { words: integers(bytes), scale, correction });
        }
    }
    inputs
}

#[inline]
#[target_feature(enable = "sse")]
fn prefetch(weights: Option<&TileWeights>) {
    let Some(TileWeights(lines)) = weights else { return };
    for cache_line in lines.as_flattened().as_flattened().as_chunks::<64>().0 {
        _mm_prefetch::<_MM_HINT_T1>(cache_line.as_ptr().cast());
    }
}

#[inline(always)]
fn vector(values: [f32; 8]) -> __m256 {
    unsafe { transmute(values) }
}

#[inline(always)]
fn floats(vector: __m256) -> [f32; 8] {
    unsafe { transmute(vector) }
}

#[inline(always)]
fn integers(vector: __m256i) -> [i32; 8] {
    unsafe { transmute(vector) }
}
