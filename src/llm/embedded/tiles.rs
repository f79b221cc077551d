//! Products with 8-bit weights, on processors that have AVX-512 VNNI.
//!
//! candle has such a kernel, but it pads each row to a multiple of 256, keeps the weights twice,
//! and reads a prompt at a fraction of this speed.

#![expect(unsafe_code, reason = "vector instructions that not every processor has")]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::rows::Rows;

/// The outputs that one instruction works on.
const TILE: usize = 16;
/// The inputs that share a scale.
const BLOCK: usize = 32;
/// In GGUF's Q8_0, a block is a 16-bit scale and then its weights.
const STORED_BLOCK: usize = 2 + BLOCK;
/// In blocks. The processor's own prefetching stops at the end of each page.
const FETCH_AHEAD: usize = 16;

/// A matrix. One exists only where the processor has the instructions.
pub struct Tiles {
    /// For each tile of outputs, and each block of inputs.
    weights: Vec<Weights>,
    /// Likewise, as 16-bit floats.
    scales: Vec<[u16; TILE]>,
    blocks: usize,
    outputs: usize,
}

/// For each four inputs, each output's four weights, plus 128: the instruction wants one side unsigned.
#[derive(Clone)]
#[repr(align(64))]
struct Weights([[[u8; 4]; TILE]; BLOCK / 4]);

/// One token's block of inputs, as signed bytes.
struct Inputs {
    fours: [i32; BLOCK / 4],
    scale: f32,
    /// Takes back what the weights' 128 adds.
    correction: i32,
}

pub fn are_supported() -> bool {
    is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni")
}

impl Tiles {
    /// From rows of Q8_0 blocks.
    pub fn new(stored: &[u8], columns: usize) -> Option<Self> {
        let blocks = Some(columns / BLOCK).filter(|blocks| *blocks > 0 && are_supported())?;
        let outputs = Some(stored.len() / STORED_BLOCK / blocks).filter(|outputs| *outputs > 0)?;
        let count = outputs.div_ceil(TILE) * blocks;
        let (mut weights, mut scales) = (vec![Weights(Default::default()); count], vec![[0; TILE]; count]);
        for (index, [low, high, block @ ..]) in stored.as_chunks::<STORED_BLOCK>().0.iter().enumerate() {
            let output = index / blocks;
            let at = output / TILE * blocks + index % blocks;
            scales[at][output % TILE] = u16::from_le_bytes([*low, *high]);
            for (tile, four) in weights[at].0.iter_mut().zip(block.as_chunks::<4>().0) {
                tile[output % TILE] = four.map(|weight| weight ^ 128);
            }
        }
        Some(Self { weights, scales, blocks, outputs })
    }

    pub fn multiply(&self, input: &Rows) -> anyhow::Result<Rows> {
        anyhow::ensure!(input.width == self.blocks * BLOCK, "its layers differ in width");
        // SAFETY, here and below: `new` found the instructions.
        let inputs = unsafe { quantize(input) };
        let by_tile = Rows::build(self.outputs.div_ceil(TILE), input.count() * TILE, |tile, sums| unsafe {
            self.add_products(tile, &inputs, sums.as_chunks_mut().0)
        });
        Ok(Rows::build(input.count(), self.outputs, |token, outputs| {
            for (tile, outputs) in outputs.chunks_mut(TILE).enumerate() {
                outputs.copy_from_slice(&by_tile.row(tile)[token * TILE..][..outputs.len()]);
            }
        }))
    }

    /// A block's weights stay in registers while every token passes.
    #[target_feature(enable = "avx512f,avx512vnni")]
    fn add_products(&self, tile: usize, inputs: &[Inputs], sums: &mut [[f32; TILE]]) {
        for (at, inputs) in (tile * self.blocks..).zip(inputs.chunks_exact(sums.len())) {
            // SAFETY, for every `transmute`: both sides are plain numbers, of one size.
            let weights = unsafe { transmute::<[[[u8; 4]; TILE]; 8], [__m512i; 8]>(self.weights[at].0) };
            let scales = _mm512_cvtph_ps(unsafe { transmute::<[u16; TILE], __m256i>(self.scales[at]) });
            for line in self.weights.get(at + FETCH_AHEAD).iter().flat_map(|ahead| &ahead.0) {
                _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast());
            }
            for (sum, inputs) in sums.iter_mut().zip(inputs) {
                let mut products = _mm512_set1_epi32(inputs.correction);
                for (weights, four) in weights.iter().zip(&inputs.fours) {
                    products = _mm512_dpbusd_epi32(products, *weights, _mm512_set1_epi32(*four));
                }
                let scales = _mm512_mul_ps(scales, _mm512_set1_ps(inputs.scale));
                let total = _mm512_fmadd_ps(_mm512_cvtepi32_ps(products), scales, vector(*sum));
                *sum = unsafe { transmute::<__m512, [f32; TILE]>(total) };
            }
        }
    }
}

/// For each block, and each token.
#[target_feature(enable = "avx512f")]
fn quantize(input: &Rows) -> Vec<Inputs> {
    let mut inputs = Vec::with_capacity(input.values.len() / BLOCK);
    for block in 0..input.width / BLOCK {
        for row in input.values.chunks_exact(input.width) {
            let halves = &row.as_chunks().0[2 * block..];
            let (first, second) = (vector(halves[0]), vector(halves[1]));
            let scale =
                _mm512_reduce_max_ps(_mm512_max_ps(_mm512_abs_ps(first), _mm512_abs_ps(second))) / 127.0;
            let steps = _mm512_set1_ps(scale.max(f32::MIN_POSITIVE).recip());
            let (first, second) = (
                _mm512_cvtps_epi32(_mm512_mul_ps(first, steps)),
                _mm512_cvtps_epi32(_mm512_mul_ps(second, steps)),
            );
            let bytes = [_mm512_cvtsepi32_epi8(first), _mm512_cvtsepi32_epi8(second)];
            inputs.push(Inputs {
                fours: unsafe { transmute::<[__m128i; 2], [i32; 8]>(bytes) },
                scale,
                correction: _mm512_reduce_add_epi32(_mm512_add_epi32(first, second)).wrapping_mul(-128),
            });
        }
    }
    inputs
}

#[inline(always)]
fn vector(values: [f32; TILE]) -> __m512 {
    unsafe { transmute(values) }
}
