//! Keeps a linear layer's weights in 16 bits if its file has them so, which halves a model's memory.

use candle_core::{DType, Device, Module, Result, Tensor};
use candle_nn::{Linear, VarBuilder, linear};
use rayon::prelude::*;
use rten_simd::{SimdOp, f16};
use rten_vecmath::{ExtendInit, F16ToF32};

/// Few enough that a panel, widened to 32 bits, is still in the core's cache when it is multiplied.
const PANEL_OUTPUTS: usize = 32;

pub enum CompactLinear {
    Full(Linear),
    Half(Vec<Panel>),
}

/// The weights for a run of outputs.
pub struct Panel {
    /// One row for each input.
    weights: Vec<f16>,
    bias: Tensor,
}

impl CompactLinear {
    /// `stored` is the type of the weights in their file.
    pub fn new(inputs: usize, outputs: usize, at: VarBuilder, stored: DType) -> Result<Self> {
        if stored != DType::F16 {
            return linear(inputs, outputs, at).map(Self::Full);
        }
        let weights = at.to_dtype(stored).get((outputs, inputs), "weight")?.t()?;
        let bias = at.get(outputs, "bias")?;
        let panel = |first: usize| {
            let width = PANEL_OUTPUTS.min(outputs - first);
            let weights = weights.narrow(1, first, width)?.flatten_all()?.to_vec1::<half::f16>()?;
            Ok(Panel {
                weights: weights.iter().map(|weight| f16::from_bits(weight.to_bits())).collect(),
                bias: bias.narrow(0, first, width)?,
            })
        };
        (0..outputs).step_by(PANEL_OUTPUTS).map(panel).collect::<Result<_>>().map(Self::Half)
    }
}

impl Module for CompactLinear {
    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        match self {
            Self::Full(layer) => layer.forward(input),
            Self::Half(panels) => {
                let outputs = panels.par_iter().map(|panel| panel.forward(input));
                Tensor::cat(&outputs.collect::<Result<Vec<_>>>()?, 1)
            }
        }
    }
}

impl Module for Panel {
    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        // candle's own conversion takes one number at a time.
        let mut weights = Vec::with_capacity(self.weights.len());
        weights.extend_init(|room| F16ToF32::new(&self.weights, &mut room[..self.weights.len()]).dispatch());
        let weights = Tensor::from_vec(weights, ((), self.bias.dim(0)?), &Device::Cpu)?;
        input.matmul(&weights)?.broadcast_add(&self.bias)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_in_16_bits_matches_one_in_32_when_its_last_panel_is_short() {
        let (inputs, outputs) = (5, 2 * PANEL_OUTPUTS + 3);
        // Small whole numbers, so that no sum is rounded.
        let numbers = |shape: &[usize]| {
            let values = (0..shape.iter().product()).map(|at: usize| (at * at % 17) as f32 - 8.0);
            Tensor::from_iter(values, &Device::Cpu).unwrap().reshape(shape).unwrap()
        };
        let [compact, full] = [DType::F16, DType::F32].map(|stored| {
            let tensors =
                [("weight".into(), numbers(&[outputs, inputs])), ("bias".into(), numbers(&[outputs]))];
            let at = VarBuilder::from_tensors(tensors.into(), DType::F32, &Device::Cpu);
            let layer = CompactLinear::new(inputs, outputs, at, stored).unwrap();
            layer.forward(&numbers(&[7, inputs])).unwrap().to_vec2::<f32>().unwrap()
        });
        assert_eq!(compact, full);
    }
}
