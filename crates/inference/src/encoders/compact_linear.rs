//! Keeps a linear layer's weights in 16 bits if its file has them so, which halves a model's memory.

use candle_core::{DType, Device, Module, Result, Tensor};
use candle_nn::{Linear, VarBuilder, linear};
use half::f16;
use half::slice::HalfFloatSliceExt;

pub enum CompactLinear {
    Full(Linear),
    /// One row for each input. candle's own conversion takes one number at a time.
    Half {
        weights: Vec<f16>,
        bias: Tensor,
    },
}

impl CompactLinear {
    /// `stored` is the type of the weights in their file.
    pub fn new(inputs: usize, outputs: usize, at: VarBuilder, stored: DType) -> Result<Self> {
        if stored != DType::F16 {
            return linear(inputs, outputs, at).map(Self::Full);
        }
        let weights = at.to_dtype(stored).get((outputs, inputs), "weight")?.t()?.flatten_all()?.to_vec1()?;
        Ok(Self::Half { weights, bias: at.get(outputs, "bias")? })
    }
}

impl Module for CompactLinear {
    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        match self {
            Self::Full(layer) => layer.forward(input),
            Self::Half { weights, bias } => {
                let weights = Tensor::from_vec(weights.to_f32_vec(), ((), bias.dim(0)?), &Device::Cpu)?;
                input.matmul(&weights)?.broadcast_add(bias)
            }
        }
    }
}
