//! Estimates which of the default models this machine can run, before anything is downloaded.

use std::sync::Arc;
use std::time::{Duration, Instant};

use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{DType, Device, Result, Tensor};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::attention::KvCache;
use super::linear::Linear;
use super::llama::{Layer, Llama, LlamaShape, SequenceInput, rotary_frequencies};
use super::model_source::has_cached_weights;
use crate::compute::compute;
use crate::hub::HubClient;

/// The tokens that a typical year reads and writes, not counting cached prefixes.
const TOKENS_READ: u32 = 1_000;
const TOKENS_WRITTEN: u32 = 150;
/// How many requests share a typical pass.
const BATCH_SIZE: usize = 3;
/// Enough weights to overflow a processor's cache, as the real model would.
const TRIAL_WEIGHTS: usize = 64_000_000;

pub struct CandidateModel {
    pub repo: &'static str,
    width: usize,
    mlp_width: usize,
    layers: usize,
    kv_heads: usize,
    head_size: usize,
    vocabulary: usize,
    /// The longest year that is worth the wait. Better words are worth more.
    max_year: Duration,
    /// Weights, the kernels' copy of them, caches and the two meters.
    memory_gib: f64,
}

/// Largest first.
pub const CANDIDATES: [CandidateModel; 4] = [
    CandidateModel {
        repo: "HuggingFaceTB/SmolLM3-3B",
        width: 2048,
        mlp_width: 11_008,
        layers: 36,
        kv_heads: 4,
        head_size: 128,
        vocabulary: 128_256,
        max_year: Duration::from_secs(30),
        memory_gib: 8.0,
    },
    CandidateModel {
        repo: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        width: 2048,
        mlp_width: 8192,
        layers: 24,
        kv_heads: 32,
        head_size: 64,
        vocabulary: 49_152,
        max_year: Duration::from_secs(12),
        memory_gib: 6.5,
    },
    CandidateModel {
        repo: "HuggingFaceTB/SmolLM2-360M-Instruct",
        width: 960,
        mlp_width: 2560,
        layers: 32,
        kv_heads: 5,
        head_size: 64,
        vocabulary: 49_152,
        max_year: Duration::from_secs(12),
        memory_gib: 2.5,
    },
    CandidateModel {
        repo: "HuggingFaceTB/SmolLM2-135M-Instruct",
        width: 576,
        mlp_width: 1536,
        layers: 30,
        kv_heads: 3,
        head_size: 64,
        vocabulary: 49_152,
        max_year: Duration::from_secs(12),
        memory_gib: 0.0,
    },
];

/// In bytes.
pub fn available_memory() -> u64 {
    let only_ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    System::new_with_specifics(only_ram).available_memory()
}

/// The candidates from the largest that suits this machine down to the smallest, which always does.
pub fn suitable() -> &'static [CandidateModel] {
    let suits = |candidate: &CandidateModel| {
        candidate.fits_in_memory()
            && candidate.estimate_year_duration().is_ok_and(|year| year <= candidate.max_year)
    };
    let smallest = CANDIDATES.len() - 1;
    &CANDIDATES[CANDIDATES[..smallest].iter().position(suits).unwrap_or(smallest)..]
}

impl CandidateModel {
    pub fn parameters(&self) -> u64 {
        (self.layer_weights() * self.layers + self.vocabulary * self.width) as u64
    }

    pub fn is_cached(&self, hub: &HubClient) -> bool {
        has_cached_weights(hub, self.repo)
    }

    pub fn fits_in_memory(&self) -> bool {
        self.memory_gib * f64::from(1 << 30) <= available_memory() as f64
    }

    pub async fn time_a_year(&'static self) -> anyhow::Result<Duration> {
        compute(|| self.estimate_year_duration()).await
    }

    fn layer_weights(&self) -> usize {
        self.width * (2 * self.width + 2 * self.kv_heads * self.head_size + 3 * self.mlp_width)
    }

    /// Times a few layers of this shape with zero weights, and scales up to a year's work.
    fn estimate_year_duration(&self) -> anyhow::Result<Duration> {
        let layer_weights = self.layer_weights();
        let trial_layers = TRIAL_WEIGHTS.div_ceil(layer_weights);
        let llama = self.with_zero_weights(trial_layers)?;
        // The first pass may also repack the weights, so the best of a few is taken.
        let per_token = |count: u32| {
            let input = |()| SequenceInput {
                cache: KvCache::default(),
                tokens: vec![0; count as usize],
                wants_logits: false,
            };
            let mut inputs = [(); BATCH_SIZE].map(input);
            (0..4).try_fold(Duration::MAX, |best, _| {
                let started = Instant::now();
                llama.forward(&mut inputs)?;
                anyhow::Ok(best.min(started.elapsed() / count / BATCH_SIZE as u32))
            })
        };
        let (reading, writing) = (per_token(24)?, per_token(1)?);
        let output_layers = (self.vocabulary * self.width) as f64 / layer_weights as f64;
        let scale = |layers: f64| layers / trial_layers as f64;
        Ok((reading * TOKENS_READ).mul_f64(scale(self.layers as f64))
            + (writing * TOKENS_WRITTEN).mul_f64(scale(self.layers as f64 + output_layers)))
    }

    fn with_zero_weights(&self, layers: usize) -> Result<Llama> {
        let zeros = |rows, columns| Tensor::zeros((rows, columns), DType::F32, &Device::Cpu);
        let linear = |rows, columns| Linear::from_dense(&[zeros(rows, columns)?]);
        let norm = vec![1.0; self.width];
        let (width, kv_width) = (self.width, self.kv_heads * self.head_size);
        let layer = |_| {
            Ok(Layer {
                attention_norm: norm.clone(),
                query_key_value: linear(width + 2 * kv_width, width)?,
                attention_out: linear(width, width)?,
                mlp_norm: norm.clone(),
                gate_and_up: linear(2 * self.mlp_width, width)?,
                down: linear(width, self.mlp_width)?,
            })
        };
        Ok(Llama {
            shape: LlamaShape {
                heads: width / self.head_size,
                kv_heads: self.kv_heads,
                head_size: self.head_size,
                context: usize::MAX,
                norm_epsilon: 1e-5,
                frequencies: rotary_frequencies(1e5, self.head_size),
                interleaved: false,
                nope_interval: None,
            },
            parameters: 0,
            embeddings: Arc::new(QTensor::quantize(&zeros(1, width)?, GgmlDType::Q8_0)?),
            layers: (0..layers).map(layer).collect::<Result<_>>()?,
            output: linear(1, width)?,
            final_norm: norm,
        })
    }
}
