//! Multiplies by 8-bit weight matrices on processors that have AVX2 or AVX-512 VNNI.
//!
//! candle has kernels for both, but they read a prompt at a fraction of this speed. Its VNNI kernel
//! also pads each row to a multiple of 256, and keeps the weights twice.

mod kernels;

use self::kernels::SimdKernel;
use super::row_ops::{TokenRows, fill_in_parallel};

/// How many outputs are computed together.
const TILE: usize = 32;
/// How many inputs share a scale.
const BLOCK: usize = 32;
/// In GGUF's Q8_0, a block is a 16-bit scale and then its weights.
const STORED_BLOCK: usize = 2 + BLOCK;

/// A Q8_0 matrix, rearranged into tiles for the SIMD kernels.
pub struct TiledMatrix {
    /// For each tile of outputs, and each block of inputs.
    weights: Vec<TileWeights>,
    /// In the same order, as 16-bit floats.
    scales: Vec<[u16; TILE]>,
    blocks: usize,
    outputs: usize,
    kernel: SimdKernel,
}

/// For each group of four inputs, each output's four weights, plus 128 because one side must be unsigned.
#[derive(Clone)]
#[repr(align(64))]
struct TileWeights([[[u8; 4]; TILE]; BLOCK / 4]);

/// One token's outputs.
#[derive(Clone)]
#[repr(align(64))]
struct TileSums([f32; TILE]);

impl TiledMatrix {
    /// Rearranges rows of Q8_0 blocks. Returns `None` if this processor has no kernel.
    pub fn new(stored: &[u8], columns: usize) -> Option<Self> {
        let kernel = SimdKernel::supported().next()?;
        let blocks = Some(columns / BLOCK).filter(|blocks| *blocks > 0)?;
        let outputs = Some(stored.len() / STORED_BLOCK / blocks).filter(|outputs| *outputs > 0)?;
        let count = outputs.div_ceil(TILE) * blocks;
        let (mut weights, mut scales) =
            (vec![TileWeights(Default::default()); count], vec![[0; TILE]; count]);
        for (index, [low, high, block @ ..]) in stored.as_chunks::<STORED_BLOCK>().0.iter().enumerate() {
            let output = index / blocks;
            let at = output / TILE * blocks + index % blocks;
            scales[at][output % TILE] = u16::from_le_bytes([*low, *high]);
            for (tile, four) in weights[at].0.iter_mut().zip(block.as_chunks::<4>().0) {
                tile[output % TILE] = four.map(|weight| weight ^ 128);
            }
        }
        Some(Self { weights, scales, blocks, outputs, kernel })
    }

    pub fn multiply(&self, input: &TokenRows) -> anyhow::Result<TokenRows> {
        anyhow::ensure!(input.width == self.blocks * BLOCK, "its layers differ in width");
        let inputs = self.kernel.quantize(input);
        let tokens = input.count();
        let mut by_tile = vec![TileSums([0.0; TILE]); self.outputs.div_ceil(TILE) * tokens];
        fill_in_parallel(&mut by_tile, tokens, |tile, sums| {
            let (weights, scales) = (&self.weights[tile * self.blocks..], &self.scales[tile * self.blocks..]);
            self.kernel.add_products(weights, scales, &inputs, sums);
        });
        Ok(TokenRows::build(tokens, self.outputs, |token, outputs| {
            for (tile, outputs) in outputs.chunks_mut(TILE).enumerate() {
                outputs.copy_from_slice(&by_tile[tile * tokens + token].0[..outputs.len()]);
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The scales are powers of two, so nothing is rounded but 63.5, which makes a pair's sum 128.
    #[test]
    fn every_kernel_gives_the_exact_product_even_of_the_largest_bytes() {
        const A_HALF: [u8; 2] = 0x3800_u16.to_le_bytes();
        let (tokens, outputs, columns) = (7, TILE + 5, 3 * BLOCK);
        let weight = |output: usize, column: usize| match output {
            0 => i8::MIN,
            1 => i8::MAX,
            _ => (output * 89 + column * column * 7) as i8,
        };
        // Token 0 has the largest pairs, and the scale 2. The others have the scale 1, by a pair or by one 127.
        let value = |token: usize, column: usize| match (token, column % BLOCK) {
            (0, at) => [-254.0, 0.0, -126.0, -128.0][at % 4],
            (1, _) => 63.5,
            (_, 8) => -127.0,
            (_, 9) => 127.0,
            _ => ((token * 53 + column * 31) % 127) as f32 - 63.0,
        };
        let mut stored = Vec::new();
        for at in 0..outputs * columns {
            stored.extend(A_HALF.iter().filter(|_| at % BLOCK == 0));
            stored.push(weight(at / columns, at % columns) as u8);
        }
        let fill = |width, of: &dyn Fn(usize, usize) -> f32| TokenRows {
            values: (0..tokens * width).map(|at| of(at / width, at % width)).collect(),
            width,
        };
        let exact = fill(outputs, &|token, output| {
            let product = |column| value(token, column).round() * f32::from(weight(output, column)) / 2.0;
            (0..columns).map(product).sum()
        });

        let mut tiles = TiledMatrix::new(&stored, columns).expect("the tests need a processor with AVX2");
        for kernel in SimdKernel::supported() {
            tiles.kernel = kernel;
            assert_eq!(tiles.multiply(&fill(columns, &value)).unwrap().values, exact.values, "{kernel:?}");
        }
    }
}
