//! Implements the operations between a model's matrix products, on one row for each token.
//!
//! candle's own operations use a second thread pool, which competes with the one that multiplies, and
//! call `exp` on one number at a time. Together that costs as much as the products.

use anyhow::ensure;
use candle_core::utils::barrier_pool;
use parking_lot::Mutex;
use pulp::{Arch, Simd, WithSimd};

pub struct TokenRows {
    pub values: Vec<f32>,
    /// Never 0.
    pub width: usize,
}

impl TokenRows {
    /// Fills the rows in parallel.
    pub fn build(count: usize, width: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let mut values = vec![0.0; count * width];
        fill_in_parallel(&mut values, width, fill);
        Self { values, width }
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    pub fn add(&mut self, other: &Self) -> anyhow::Result<()> {
        ensure!(self.width == other.width, "its layers differ in width");
        self.values.iter_mut().zip(&other.values).for_each(|(own, other)| *own += other);
        Ok(())
    }

    /// RMS normalization.
    pub fn normed(&self, weights: &[f32], epsilon: f32) -> anyhow::Result<Self> {
        ensure!(self.width == weights.len(), "its layers differ in width");
        let mut values = Vec::with_capacity(self.values.len());
        for row in self.values.chunks_exact(self.width) {
            let scale = (dot(row, row) / self.width as f32 + epsilon).sqrt().recip();
            values.extend(row.iter().zip(weights).map(|(value, weight)| value * scale * weight));
        }
        Ok(Self { values, width: self.width })
    }

    /// The SiLU of each row's first half, times its second.
    pub fn gated(&self) -> Self {
        Self::build(self.count(), self.width.div_ceil(2), |index, gated| {
            let (gates, values) = self.row(index).split_at(gated.len());
            Arch::new().dispatch(
                #[inline(always)]
                || {
                    for ((gated, gate), value) in gated.iter_mut().zip(gates).zip(values) {
                        *gated = gate / (1.0 + exp(-gate)) * value;
                    }
                },
            )
        })
    }
}

/// Calls `fill` with the index and the values of each row, on the model's threads.
pub fn fill_in_parallel<T: Send>(values: &mut [T], width: usize, fill: impl Fn(usize, &mut [T]) + Sync) {
    let rows: Vec<_> = values.chunks_exact_mut(width).map(Mutex::new).collect();
    barrier_pool()
        .execute_chunked(rows.len(), |share| share.for_each(|index| fill(index, &mut rows[index].lock())));
}

/// The dot product, using the widest SIMD instructions that the processor has.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    Arch::new().dispatch(DotProduct(a, b))
}

pub struct DotProduct<'a>(pub &'a [f32], pub &'a [f32]);

impl WithSimd for DotProduct<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let ((a, a_rest), (b, b_rest)) = (S::as_simd_f32s(self.0), S::as_simd_f32s(self.1));
        let mut sums = simd.splat_f32s(0.0);
        for (a, b) in a.iter().zip(b) {
            sums = simd.mul_add_e_f32s(*a, *b, sums);
        }
        a_rest.iter().zip(b_rest).fold(simd.reduce_sum_f32s(sums), |sum, (a, b)| sum + a * b)
    }
}

/// Approximates `f32::exp` with no call or branch, so that a loop over it is vectorized.
#[inline(always)]
pub fn exp(power: f32) -> f32 {
    /// Adding it leaves no bits for a fraction, so the sum's last bits are the nearest integer.
    const ROUNDER: f32 = 12_582_912.0;
    let binary = power.clamp(-87.0, 88.0) * std::f32::consts::LOG2_E;
    let rounded = binary + ROUNDER;
    let rest = (binary - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let mut series = 1.0;
    for term in [1.0 / 6.0, 1.0 / 5.0, 1.0 / 4.0, 1.0 / 3.0, 1.0 / 2.0, 1.0] {
        series = 1.0 + series * rest * term;
    }
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each width is a feature of `pulp`, which is silently scalar without it.
    #[test]
    #[cfg(target_arch = "x86_64")]
    fn a_processor_with_avx2_or_avx_512_gets_its_own_vectors() {
        let arch = Arch::new();
        assert_eq!(matches!(arch, Arch::V4(_)), pulp::x86::V4::is_available());
        assert_eq!(matches!(arch, Arch::V3(_) | Arch::V4(_)), pulp::x86::V3::is_available());
    }

    #[test]
    fn exp_is_right_to_five_figures_and_never_overflows() {
        for power in (-8_000..8_000).map(|hundredths| hundredths as f32 / 100.0) {
            assert!((exp(power) / power.exp() - 1.0).abs() < 1e-5, "{power}");
        }
        assert!(exp(-1e9) < 1e-37 && exp(1e9).is_finite() && exp(f32::NAN).is_nan());
    }
}
