//! Loads a model from one GGUF file.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use candle_core::Device;
use candle_core::quantized::gguf_file::{Content, Value};
use candle_core::quantized::tokenizer::TokenizerFromGguf;
use tokenizers::Tokenizer;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::pre_tokenizers::digits::Digits;
use tokenizers::pre_tokenizers::sequence::Sequence;

use super::chat::ChatTokenizer;
use super::linear::Linear;
use super::llama::{Architecture, Layer, Llama, LlamaShape, rotary_frequencies};
use super::safetensors::read_tokenizer;

pub const ARCHITECTURE: &str = "general.architecture";
pub const VOCABULARY: &str = "tokenizer.ggml.model";
/// The one kind of vocabulary that can be read from the file itself.
pub const BYTE_LEVEL: &str = "gpt2";
/// Those two keys come well within this, before the megabytes of the vocabulary.
pub const HEADER_BYTES: usize = 32_768;

/// Finds a text value in the start of a file, which is too little of it for a parser.
pub fn text_in_header<'a>(header: &'a [u8], key: &str) -> Option<&'a str> {
    const STRING_TYPE: [u8; 4] = 8_u32.to_le_bytes();
    let entry = [key.as_bytes(), &STRING_TYPE].concat();
    let value = &header[header.windows(entry.len()).position(|bytes| bytes == entry)? + entry.len()..];
    let (length, text) = value.split_first_chunk()?;
    str::from_utf8(text.get(..u64::from_le_bytes(*length).try_into().ok()?)?).ok()
}

pub fn load(path: &Path) -> anyhow::Result<(Llama, ChatTokenizer)> {
    let file = File::open(path)?;
    let mut content = Content::read(&mut BufReader::new(&file)).context("it is not a GGUF file")?;
    let name = text(&content, ARCHITECTURE).unwrap_or("unknown").to_owned();
    let architecture = Architecture::named(&name)?;
    let chat = load_chat(&mut content, path, architecture)?;

    let quantized =
        |name: &str| content.tensor(&mut &file, &format!("{name}.weight"), &Device::Cpu).map(Arc::new);
    let vector = |name: &str| quantized(name)?.dequantize(&Device::Cpu)?.to_vec1::<f32>();
    let has = |name: &str| content.tensor_infos.contains_key(&format!("{name}.weight"));
    let layers = (0..number(&content, &format!("{name}.block_count"))?).map(|index| {
        let linear = |names: &[&str]| {
            let stack = names.iter().map(|name| quantized(&format!("blk.{index}.{name}")));
            Linear::from_quantized(stack.collect::<candle_core::Result<_>>()?)
        };
        Ok(Layer {
            attention_norm: vector(&format!("blk.{index}.attn_norm"))?,
            query_key_value: linear(&["attn_q", "attn_k", "attn_v"])?,
            attention_out: linear(&["attn_output"])?,
            mlp_norm: vector(&format!("blk.{index}.ffn_norm"))?,
            gate_and_up: linear(&["ffn_gate", "ffn_up"])?,
            down: linear(&["ffn_down"])?,
        })
    });
    let mut shape = shape(&content, &name)?;
    if has("rope_freqs") {
        for (frequency, factor) in shape.frequencies.iter_mut().zip(vector("rope_freqs")?) {
            *frequency /= factor;
        }
    }
    let embeddings = quantized("token_embd")?;
    let llama = Llama {
        shape,
        parameters: content.tensor_infos.values().map(|tensor| tensor.shape.elem_count() as u64).sum(),
        layers: layers.collect::<candle_core::Result<_>>()?,
        final_norm: vector("output_norm")?,
        output: Linear::from_quantized(vec![if has("output") {
            quantized("output")?
        } else {
            embeddings.clone()
        }])?,
        embeddings,
    };
    Ok((llama, chat))
}

/// Each key begins with the architecture's name.
fn shape(content: &Content, architecture: &str) -> anyhow::Result<LlamaShape> {
    let whole = |key: &str| number(content, &format!("{architecture}.{key}"));
    let float = |key: &str| content.metadata.get(&format!("{architecture}.{key}"))?.to_f32().ok();
    let heads = whole("attention.head_count")?;
    let even_split = whole("embedding_length")?.checked_div(heads).context("it has no attention heads")?;
    let head_size = whole("attention.key_length").unwrap_or(even_split);
    Ok(LlamaShape {
        heads,
        kv_heads: whole("attention.head_count_kv").unwrap_or(heads),
        head_size,
        context: whole("context_length")?,
        norm_epsilon: float("attention.layer_norm_rms_epsilon").unwrap_or(1e-5),
        frequencies: rotary_frequencies(float("rope.freq_base").unwrap_or(10_000.0), head_size),
        interleaved: true,
        nope_interval: Architecture::named(architecture)?.nope_interval(),
    })
}

fn load_chat(
    content: &mut Content,
    path: &Path,
    architecture: Architecture,
) -> anyhow::Result<ChatTokenizer> {
    let tokenizer = if text(content, VOCABULARY) == Some(BYTE_LEVEL) {
        byte_level_tokenizer(content)?
    } else {
        read_tokenizer(&path.with_file_name("tokenizer.json"))
            .context("its kind of vocabulary needs the model's tokenizer.json beside it")?
    };
    let token = |key: &str| {
        number(content, key).ok().and_then(|id| tokenizer.id_to_token(id as u32)).unwrap_or_default()
    };
    let (bos, eos) = (token("tokenizer.ggml.bos_token_id"), token("tokenizer.ggml.eos_token_id"));
    let template =
        architecture.chat_template().or(text(content, "tokenizer.chat_template").map(str::to_owned));
    ChatTokenizer::new(tokenizer, template, bos, eos)
}

/// candle knows few of GGUF's pre-tokenizer names. For the rest it adds a space after every special
/// token, which no chat model was trained on.
fn byte_level_tokenizer(content: &mut Content) -> anyhow::Result<Tokenizer> {
    const PRE_TOKENIZER: &str = "tokenizer.ggml.pre";
    if text(content, PRE_TOKENIZER) == Some("llama-bpe") {
        content.metadata.insert(PRE_TOKENIZER.into(), Value::String("llama3".into()));
    }
    let mut tokenizer = Tokenizer::from_gguf(content)?;
    if !matches!(text(content, PRE_TOKENIZER), Some("llama3" | "qwen2" | "smaug-bpe")) {
        let steps = vec![Digits::new(true).into(), ByteLevel::new(false, true, true).into()];
        tokenizer.with_pre_tokenizer(Some(Sequence::new(steps)));
    }
    Ok(tokenizer)
}

fn text<'a>(content: &'a Content, key: &str) -> Option<&'a str> {
    Some(content.metadata.get(key)?.to_string().ok()?)
}

fn number(content: &Content, key: &str) -> anyhow::Result<usize> {
    let value = content.metadata.get(key).with_context(|| format!("it lacks {key}"))?;
    Ok(value.to_u64()?.try_into()?)
}
