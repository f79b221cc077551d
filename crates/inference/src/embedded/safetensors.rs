//! Loads a model from a Hugging Face folder, quantizing its weights to 8 bits.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::safetensors::MmapedSafetensors;
use candle_core::{DType, Device};
use gilded_void_platform::files::read_json;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use tokenizers::Tokenizer;

use super::chat::ChatTokenizer;
use super::linear::Linear;
use super::llama::{Architecture, Layer, Llama, LlamaShape, rotary_frequencies};

pub const WEIGHTS: &str = "model.safetensors";
pub const SHARD_INDEX: &str = "model.safetensors.index.json";
pub const CHAT_TEMPLATE: &str = "chat_template.jinja";

#[derive(Deserialize)]
struct Config {
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    max_position_embeddings: usize,
    rms_norm_eps: f32,
    no_rope_layer_interval: Option<usize>,
    rope_theta: Option<f32>,
    #[serde(alias = "rope_parameters")]
    rope_scaling: Option<RopeScaling>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct RopeScaling {
    rope_type: String,
    rope_theta: Option<f32>,
    factor: f32,
    low_freq_factor: f32,
    high_freq_factor: f32,
    original_max_position_embeddings: f32,
}

pub fn read_tokenizer(path: &Path) -> anyhow::Result<Tokenizer> {
    Tokenizer::from_file(path)
        .map_err(anyhow::Error::from_boxed)
        .with_context(|| format!("cannot read {}", path.display()))
}

pub fn map_weights(paths: &[PathBuf]) -> anyhow::Result<MmapedSafetensors> {
    // SAFETY: the files must not change while mapped. The cache only ever renames whole files
    // into place, and every tensor is copied out before the map is dropped.
    #[expect(unsafe_code)]
    Ok(unsafe { MmapedSafetensors::multi(paths) }?)
}

/// Cheap, so it can come before gigabytes of weights are fetched.
pub(super) fn read_architecture(config: &Path) -> anyhow::Result<Architecture> {
    let config: Value = read_json(config)?;
    Architecture::named(config["model_type"].as_str().unwrap_or("unknown"))
}

/// The weight files that an index names.
pub fn shards(index: &Path) -> anyhow::Result<Vec<String>> {
    let index: Value = read_json(index)?;
    let files = index["weight_map"].as_object().into_iter().flatten().filter_map(|(_, file)| file.as_str());
    Ok(files.map(str::to_owned).collect::<std::collections::BTreeSet<_>>().into_iter().collect())
}

pub fn load(folder: &Path) -> anyhow::Result<(Llama, ChatTokenizer)> {
    let architecture = read_architecture(&folder.join("config.json"))?;
    let config: Config = read_json(&folder.join("config.json"))?;
    let files = if folder.join(SHARD_INDEX).exists() {
        shards(&folder.join(SHARD_INDEX))?
    } else {
        vec![WEIGHTS.into()]
    };
    let weights = map_weights(&files.iter().map(|file| folder.join(file)).collect::<Vec<_>>())?;
    let tensor = |name: &str| weights.load(&format!("{name}.weight"), &Device::Cpu)?.to_dtype(DType::F32);
    let layers = (0..config.num_hidden_layers).into_par_iter().map(|index| {
        let tensor = |name: &str| tensor(&format!("model.layers.{index}.{name}"));
        let linear = |names: &[&str]| {
            Linear::from_dense(
                &names.iter().map(|name| tensor(name)).collect::<candle_core::Result<Vec<_>>>()?,
            )
        };
        Ok(Layer {
            attention_norm: tensor("input_layernorm")?.to_vec1()?,
            query_key_value: linear(&["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"])?,
            attention_out: linear(&["self_attn.o_proj"])?,
            mlp_norm: tensor("post_attention_layernorm")?.to_vec1()?,
            gate_and_up: linear(&["mlp.gate_proj", "mlp.up_proj"])?,
            down: linear(&["mlp.down_proj"])?,
        })
    });
    let layers = layers.collect::<candle_core::Result<_>>()?;
    let embeddings = tensor("model.embed_tokens")?;
    let is_tied = weights.get("lm_head.weight").is_err();
    let llama = Llama {
        shape: config.shape(architecture)?,
        parameters: weights
            .tensors()
            .iter()
            .map(|(_, view)| view.shape().iter().product::<usize>() as u64)
            .sum(),
        layers,
        final_norm: tensor("model.norm")?.to_vec1()?,
        output: Linear::from_dense(&[if is_tied { embeddings.clone() } else { tensor("lm_head")? }])?,
        embeddings: Arc::new(QTensor::quantize(&embeddings, GgmlDType::Q8_0)?),
    };
    Ok((llama, load_chat(folder, architecture)?))
}

fn load_chat(folder: &Path, architecture: Architecture) -> anyhow::Result<ChatTokenizer> {
    let settings: Value = read_json(&folder.join("tokenizer_config.json"))?;
    let token = |name: &str| {
        settings[name].as_str().or(settings[name]["content"].as_str()).unwrap_or_default().to_owned()
    };
    let template = architecture.chat_template().or(settings["chat_template"].as_str().map(str::to_owned));
    let template = template.or_else(|| std::fs::read_to_string(folder.join(CHAT_TEMPLATE)).ok());
    ChatTokenizer::new(
        read_tokenizer(&folder.join("tokenizer.json"))?,
        template,
        token("bos_token"),
        token("eos_token"),
    )
}

impl Config {
    fn shape(&self, architecture: Architecture) -> anyhow::Result<LlamaShape> {
        let heads = self.num_attention_heads;
        let head_size =
            self.head_dim.or(self.hidden_size.checked_div(heads)).context("it has no attention heads")?;
        let scaling = self.rope_scaling.as_ref();
        let base = self.rope_theta.or(scaling.and_then(|scaling| scaling.rope_theta)).unwrap_or(10_000.0);
        let mut frequencies = rotary_frequencies(base, head_size);
        match scaling {
            Some(scaling) if scaling.rope_type == "llama3" => {
                frequencies.iter_mut().for_each(|frequency| *frequency = scaling.scale(*frequency))
            }
            Some(scaling) if scaling.rope_type != "default" => {
                bail!("its rope scaling is unknown; serve it with Ollama or llama-server")
            }
            _ => {}
        }
        Ok(LlamaShape {
            heads,
            kv_heads: self.num_key_value_heads.unwrap_or(heads),
            head_size,
            context: self.max_position_embeddings,
            norm_epsilon: self.rms_norm_eps,
            frequencies,
            interleaved: false,
            nope_interval: self.no_rope_layer_interval.or(architecture.nope_interval()),
        })
    }
}

impl RopeScaling {
    /// Llama 3 divides low frequencies by `factor`, keeps high ones, and blends those between.
    fn scale(&self, frequency: f32) -> f32 {
        let turns = self.original_max_position_embeddings * frequency / TAU;
        let kept =
            ((turns - self.low_freq_factor) / (self.high_freq_factor - self.low_freq_factor)).clamp(0.0, 1.0);
        frequency * (kept + (1.0 - kept) / self.factor)
    }
}
