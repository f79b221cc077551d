//! A weight matrix, held in whichever form this processor multiplies fastest.

use std::sync::Arc;

use candle_core::quantized::{GgmlDType, QMatMul, QTensor};
use candle_core::{D, Device, Module, Result, Tensor};

/// candle's VNNI kernels take only rows of a multiple of this length.
const FAST_ROW: usize = 256;

pub struct Linear {
    weights: QMatMul,
    /// Zero columns added to reach the fast kernels.
    padding: usize,
}

impl Linear {
    pub fn from_dense(weights: &Tensor) -> Result<Self> {
        let columns = weights.dim(1)?;
        let block = if has_vnni() { FAST_ROW } else { GgmlDType::Q8_0.block_size() };
        let padding = columns.next_multiple_of(block) - columns;
        let quantized = QTensor::quantize(&weights.pad_with_zeros(1, 0, padding)?, GgmlDType::Q8_0)?;
        Ok(Self { weights: QMatMul::from_qtensor(quantized)?, padding })
    }

    pub fn from_quantized(weights: Arc<QTensor>) -> Result<Self> {
        let (_, columns) = weights.shape().dims2()?;
        let is_float = weights.dtype().block_size() == 1;
        if is_float || (has_vnni() && !columns.is_multiple_of(FAST_ROW)) {
            return Self::from_dense(&weights.dequantize(&Device::Cpu)?);
        }
        Ok(Self { weights: QMatMul::from_arc(weights)?, padding: 0 })
    }

    pub fn forward(&self, input: &Tensor) -> Result<Tensor> {
        self.weights.forward(&input.pad_with_zeros(D::Minus1, 0, self.padding)?)
    }
}

fn has_vnni() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512vnni") || is_x86_feature_detected!("avxvnni");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
