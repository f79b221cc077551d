//! Implements the KV cache and attention over it.

use pulp::{Arch, Simd, WithSimd};

use super::llama::LlamaShape;
use super::row_ops::{DotProduct, TokenRows, exp};

/// The keys and values of consecutive tokens.
#[derive(Default)]
pub struct KvCache {
    /// For each layer and key head: each token's key, and then its value.
    heads: Vec<Vec<f32>>,
    len: usize,
}

impl KvCache {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        self.heads.iter().map(|head| size_of_val(&head[..])).sum()
    }

    pub fn copy_from(&self, start: usize) -> Self {
        let heads = self.heads.iter().map(|head| head[head.len() / self.len * start..].to_vec());
        Self { heads: heads.collect(), len: self.len - start }
    }

    pub fn extend(&mut self, more: &Self) {
        self.heads.resize(more.heads.len(), Vec::new());
        self.heads.iter_mut().zip(&more.heads).for_each(|(own, more)| own.extend_from_slice(more));
        self.len += more.len;
    }

    /// Allocates the next token's position. Each layer must then [`store`](Self::store) its keys and values.
    pub fn next_position(&mut self, sequence: usize, shape: &LlamaShape, layers: usize) -> TokenPosition {
        self.heads.resize(layers * shape.kv_heads, Vec::new());
        let rotations =
            shape.frequencies.iter().map(|frequency| (self.len as f32 * frequency).sin_cos()).collect();
        self.len += 1;
        TokenPosition { sequence, seen: self.len, rotations }
    }

    /// `projected` is a token's queries, keys and values.
    fn store(&mut self, layer: usize, projected: &[f32], shape: &LlamaShape) {
        let (keys, values) =
            projected[shape.heads * shape.head_size..].split_at(shape.kv_heads * shape.head_size);
        let pairs = keys.chunks_exact(shape.head_size).zip(values.chunks_exact(shape.head_size));
        for (head, (key, value)) in self.heads[layer * shape.kv_heads..].iter_mut().zip(pairs) {
            head.extend_from_slice(key);
            head.extend_from_slice(value);
        }
    }
}

/// A token's position in its sequence.
pub struct TokenPosition {
    sequence: usize,
    /// How many tokens it attends to, including itself.
    seen: usize,
    /// The sine and cosine of the angle by which each pair of a head's values is rotated.
    rotations: Vec<(f32, f32)>,
}

impl TokenPosition {
    fn rotate(&self, head: &mut [f32], interleaved: bool) {
        for (pair, (sin, cos)) in self.rotations.iter().enumerate() {
            let (a, b) =
                if interleaved { (2 * pair, 2 * pair + 1) } else { (pair, pair + self.rotations.len()) };
            (head[a], head[b]) = (head[a] * cos - head[b] * sin, head[a] * sin + head[b] * cos);
        }
    }
}

/// Computes one layer's attention. `projected` has a row of queries, keys and values for each position.
pub fn attend(
    shape: &LlamaShape,
    layer: usize,
    mut projected: TokenRows,
    positions: &[TokenPosition],
    caches: &mut [&mut KvCache],
) -> anyhow::Result<TokenRows> {
    let LlamaShape { heads, kv_heads, head_size, interleaved, .. } = *shape;
    anyhow::ensure!(projected.width == (heads + 2 * kv_heads) * head_size, "its heads and weights disagree");
    let has_positions = shape.nope_interval.is_none_or(|interval| !(layer + 1).is_multiple_of(interval));
    let rotated_heads = if has_positions { heads + kv_heads } else { 0 };
    for (row, position) in projected.values.chunks_exact_mut(projected.width).zip(positions) {
        row.chunks_exact_mut(head_size)
            .take(rotated_heads)
            .for_each(|head| position.rotate(head, interleaved));
        caches[position.sequence].store(layer, row, shape);
    }
    let group = heads / kv_heads * head_size;
    let output = TokenRows::build(positions.len() * kv_heads, group, |index, output| {
        let (token, head) = (index / kv_heads, index % kv_heads);
        let TokenPosition { sequence, seen, .. } = positions[token];
        let past = &caches[sequence].heads[layer * kv_heads + head][..seen * 2 * head_size];
        let queries = &projected.row(token)[head * group..][..group];
        Arch::new().dispatch(AttentionKernel { head_size, queries, past, output });
    });
    Ok(TokenRows { width: heads * head_size, ..output })
}

/// For each query, sums the values in `past`, weighted by the softmax of their keys' dot products with it.
/// Queries that share keys are computed together, because fetching the keys is most of the work.
struct AttentionKernel<'a> {
    head_size: usize,
    queries: &'a [f32],
    past: &'a [f32],
    output: &'a mut [f32],
}

impl WithSimd for AttentionKernel<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { head_size, queries, past, output } = self;
        let (tokens, heads) = (past.chunks_exact(2 * head_size), queries.len() / head_size);
        let seen = tokens.len();
        let mut weights = vec![0.0; heads * seen];
        for (at, token) in tokens.clone().enumerate() {
            for head in 0..heads {
                let query = &queries[head * head_size..][..head_size];
                weights[head * seen + at] = DotProduct(query, &token[..head_size]).with_simd(simd);
            }
        }
        for scores in weights.chunks_exact_mut(seen) {
            softmax(scores, (head_size as f32).sqrt().recip());
        }
        for (at, token) in tokens.enumerate() {
            let (values, rest) = S::as_simd_f32s(&token[head_size..]);
            for head in 0..heads {
                let weight = weights[head * seen + at];
                let (sums, rest_of_sums) = S::as_mut_simd_f32s(&mut output[head * head_size..][..head_size]);
                for (sum, value) in sums.iter_mut().zip(values) {
                    *sum = simd.mul_add_e_f32s(simd.splat_f32s(weight), *value, *sum);
                }
                rest_of_sums.iter_mut().zip(rest).for_each(|(sum, value)| *sum += weight * value);
            }
        }
    }
}

#[inline(always)]
fn softmax(scores: &mut [f32], scale: f32) {
    let top = scores.iter().copied().fold(f32::MIN, f32::max);
    for score in scores.iter_mut() {
        *score = exp((*score - top) * scale);
    }
    let share = scores.iter().sum::<f32>().recip();
    scores.iter_mut().for_each(|score| *score *= share);
}
