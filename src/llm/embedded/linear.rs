//! A weight matrix, held in whichever form this processor multiplies fastest.

use std::sync::Arc;

use candle_core::quantized::{GgmlDType, QMatMul, QTensor};
use candle_core::{D, Device, Module, Result, Tensor};

/// candle's VNNI kernels take only rows of a multiple of this length.
const FAST_ROW: usize = 256;

/// Matrices that take one input are stacked, so that it is quantized and handed to the threads once.
pub struct Linear {
    /// One, unless the parts of a stack are kept in their own quantizations.
    parts: Vec<QMatMul>,
    /// Zero columns added to reach the fast kernels.
    padding: usize,
}

impl Linear {
    pub fn from_dense(stack: &[Tensor]) -> Result<Self> {
        let weights = Tensor::cat(stack, 0)?;
        let columns = weights.dim(1)?;
        let block = if has_vnni() { FAST_ROW } else { GgmlDType::Q8_0.block_size() };
        let padding = columns.next_multiple_of(block) - columns;
        let quantized = QTensor::quantize(&weights.pad_with_zeros(1, 0, padding)?, GgmlDType::Q8_0)?;
        Ok(Self { parts: vec![QMatMul::from_qtensor(quantized)?], padding })
    }

    pub fn from_quantized(stack: Vec<Arc<QTensor>>) -> Result<Self> {
        let is_slow = |part: &Arc<QTensor>| {
            let (is_float, columns) = (part.dtype().block_size() == 1, part.shape().dims().last().copied());
            is_float || (has_vnni() && columns.is_some_and(|columns| !columns.is_multiple_of(FAST_ROW)))
        };
        if stack.iter().any(is_slow) {
            return Self::from_dense(
                &stack.iter().map(|part| part.dequantize(&Device::Cpu)).collect::<Result<Vec<_>>>()?,
            );
        }
        Ok(Self { parts: stack.into_iter().map(QMatMul::from_arc).collect::<Result<_>>()?, padding: 0 })
    }

    /// The outputs of a stack come side by side.
    pub fn forward(&self, input: &Tensor) -> Result<Tensor> {
        let input = input.pad_with_zeros(D::Minus1, 0, self.padding)?;
        Tensor::cat(
            &self.parts.iter().map(|part| part.forward(&input)).collect::<Result<Vec<_>>>()?,
            D::Minus1,
        )
    }
}

fn has_vnni() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512vnni") || is_x86_feature_detected!("avxvnni");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
