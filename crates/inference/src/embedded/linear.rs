//! Stores a weight matrix in whichever form this processor multiplies fastest.

use std::sync::Arc;

use anyhow::ensure;
use candle_core::quantized::{GgmlDType, QMatMul, QTensor};
use candle_core::{Device, Module, Result, Tensor};

#[cfg(target_arch = "x86_64")]
use super::q8_matmul::TiledMatrix;
use super::row_ops::TokenRows;

/// Matrices that share an input are stacked, so that the input is quantized and sent to the threads once.
pub struct Linear {
    weights: Weights,
    /// Zero columns added to suit the kernel.
    padding: usize,
}

enum Weights {
    #[cfg(target_arch = "x86_64")]
    Tiled(TiledMatrix),
    /// One matrix, unless the parts of a stack keep their own quantizations.
    Candle(Vec<QMatMul>),
}

impl Linear {
    pub fn from_dense(stack: &[Tensor]) -> Result<Self> {
        let weights = Tensor::cat(stack, 0)?;
        let columns = weights.dim(1)?;
        let padding = columns.next_multiple_of(fast_row_multiple(GgmlDType::Q8_0)) - columns;
        let quantized = QTensor::quantize(&weights.pad_with_zeros(1, 0, padding)?, GgmlDType::Q8_0)?;
        Ok(Self { weights: Weights::of(vec![Arc::new(quantized)])?, padding })
    }

    pub fn from_quantized(stack: Vec<Arc<QTensor>>) -> Result<Self> {
        let is_slow = |part: &Arc<QTensor>| {
            let (is_float, columns) = (part.dtype().block_size() == 1, part.shape().dims().last().copied());
            is_float
                || columns.is_some_and(|columns| !columns.is_multiple_of(fast_row_multiple(part.dtype())))
        };
        if stack.iter().any(is_slow) {
            return Self::from_dense(
                &stack.iter().map(|part| part.dequantize(&Device::Cpu)).collect::<Result<Vec<_>>>()?,
            );
        }
        Ok(Self { weights: Weights::of(stack)?, padding: 0 })
    }

    /// Whether a row's result is the same, bit for bit, whatever rows are multiplied with it.
    /// For other kinds of weights and processors, candle changes kernels with the number of rows.
    pub fn is_batch_invariant(&self) -> bool {
        let is_eight_bit =
            |part: &QMatMul| matches!(part, QMatMul::QTensor(weights) if weights.dtype() == GgmlDType::Q8_0);
        match &self.weights {
            #[cfg(target_arch = "x86_64")]
            Weights::Tiled(_) => true,
            Weights::Candle(parts) => cfg!(target_arch = "x86_64") && parts.iter().all(is_eight_bit),
        }
    }

    /// The outputs of stacked matrices are concatenated in each row.
    pub fn forward(&self, mut input: TokenRows) -> anyhow::Result<TokenRows> {
        if self.padding > 0 {
            let pad = |token, padded: &mut [f32]| padded[..input.width].copy_from_slice(input.row(token));
            input = TokenRows::build(input.count(), input.width + self.padding, pad);
        }
        match &self.weights {
            #[cfg(target_arch = "x86_64")]
            Weights::Tiled(tiles) => tiles.multiply(&input),
            Weights::Candle(parts) => {
                let input = Tensor::from_vec(input.values, ((), input.width), &Device::Cpu)?;
                let outputs = parts.iter().map(|part| part.forward(&input)).collect::<Result<Vec<_>>>()?;
                rows_of(&Tensor::cat(&outputs, 1)?)
            }
        }
    }
}

impl Weights {
    fn of(stack: Vec<Arc<QTensor>>) -> Result<Self> {
        #[cfg(target_arch = "x86_64")]
        if let Some((_, columns)) = stack.first().and_then(|first| first.shape().dims2().ok())
            && stack
                .iter()
                .all(|part| part.dtype() == GgmlDType::Q8_0 && part.shape().dim(1).ok() == Some(columns))
            && let Some(tiles) = TiledMatrix::new(
                &stack.iter().map(|part| part.data()).collect::<Result<Vec<_>>>()?.concat(),
                columns,
            )
        {
            return Ok(Self::Tiled(tiles));
        }
        Ok(Self::Candle(stack.into_iter().map(QMatMul::from_arc).collect::<Result<_>>()?))
    }
}

pub fn rows_of(matrix: &Tensor) -> anyhow::Result<TokenRows> {
    let (_, width) = matrix.dims2()?;
    ensure!(width > 0, "one of its matrices is empty");
    Ok(TokenRows { values: matrix.flatten_all()?.to_vec1()?, width })
}

/// The fastest kernel for these weights takes only rows of a multiple of this length.
fn fast_row_multiple(kind: GgmlDType) -> usize {
    #[cfg(target_arch = "x86_64")]
    {
        let vnni = [is_x86_feature_detected!("avx512vnni"), is_x86_feature_detected!("avxvnni")];
        if kind != GgmlDType::Q8_0 && vnni.contains(&true) {
            return 256;
        }
    }
    kind.block_size()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waves(rows: usize, columns: usize) -> Tensor {
        let values = (0..rows * columns).map(|at| ((at * at + rows) as f32).sin());
        Tensor::from_iter(values, &Device::Cpu).unwrap().reshape((rows, columns)).unwrap()
    }

    /// The size of the error, as a share of the size of the product.
    fn error(linear: &Linear, stack: &[Tensor]) -> f32 {
        let weights = Tensor::cat(stack, 0).unwrap();
        let input = waves(5, weights.dim(1).unwrap());
        let exact = rows_of(&input.matmul(&weights.t().unwrap()).unwrap()).unwrap();
        let product = linear.forward(rows_of(&input).unwrap()).unwrap();
        assert_eq!((product.count(), product.width), (5, exact.width));
        let misses = product.values.iter().zip(&exact.values).map(|(product, exact)| (product - exact).abs());
        misses.sum::<f32>() / exact.values.iter().map(|exact| exact.abs()).sum::<f32>()
    }

    #[test]
    fn a_stack_of_any_size_matches_the_exact_product_and_rejects_another_width() {
        for (rows, columns) in [(16, 256), (21, 70), (1, 1)] {
            let stack = [waves(rows, columns), waves(3, columns)];
            let linear = Linear::from_dense(&stack).unwrap();
            assert!(error(&linear, &stack) < 0.02, "{rows} by {columns}");
            assert!(linear.forward(rows_of(&waves(1, columns + 1)).unwrap()).is_err());
        }
    }

    #[test]
    fn a_stack_of_smaller_quantizations_multiplies_but_is_not_batch_invariant() {
        let parts = [(16, GgmlDType::Q4K), (32, GgmlDType::Q6K)]
            .map(|(rows, kind)| Arc::new(QTensor::quantize(&waves(rows, 256), kind).unwrap()));
        let linear = Linear::from_quantized(parts.to_vec()).unwrap();
        assert!(error(&linear, &parts.map(|part| part.dequantize(&Device::Cpu).unwrap())) < 0.02);
        assert!(!linear.is_batch_invariant());
    }
}
