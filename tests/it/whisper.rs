//! Transcribes English speech with Whisper, to check what a film's voices say.

use std::sync::Arc;

use candle_core::{DType, Device, IndexOp, Tensor};
use candle_transformers::models::whisper::{self, Config, audio, model};
use gilded_void_inference::hub::HubClient;
use gilded_void_platform::files::read_json;
use serde_json::Value;
use tokenizers::Tokenizer;

const REPOSITORY: &str = "openai/whisper-base";
const MAX_TOKENS: usize = 200;
pub const SAMPLE_RATE: usize = whisper::SAMPLE_RATE;

pub struct Whisper {
    model: model::Whisper,
    tokenizer: Tokenizer,
    mel_filters: Vec<f32>,
}

impl Whisper {
    pub fn load() -> Self {
        let (hub, runtime) = (HubClient::from_env(Arc::new(drop)), tokio::runtime::Runtime::new().unwrap());
        let file = |name| runtime.block_on(hub.fetch(REPOSITORY, name)).unwrap();
        let config: Config = read_json(&file("config.json")).unwrap();
        let tensors = candle_core::safetensors::load(file("model.safetensors"), &Device::Cpu).unwrap();
        let weights = candle_nn::VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
        let mut preprocessor: Value = read_json(&file("preprocessor_config.json")).unwrap();
        Self {
            model: model::Whisper::load(&weights, config).unwrap(),
            tokenizer: Tokenizer::from_file(file("tokenizer.json")).unwrap(),
            mel_filters: serde_json::from_value::<Vec<Vec<f32>>>(preprocessor["mel_filters"].take())
                .unwrap()
                .concat(),
        }
    }

    /// Takes up to 30 seconds of mono samples. It decodes greedily, and gets no hint of what is said.
    pub fn transcribe(&mut self, samples: &[f32]) -> candle_core::Result<String> {
        let mut samples = samples.to_vec();
        samples.resize(whisper::N_SAMPLES, 0.0);
        let (mel, bins) = (
            audio::pcm_to_mel(&self.model.config, &samples, &self.mel_filters),
            self.model.config.num_mel_bins,
        );
        let mel = Tensor::from_slice(&mel, (1, bins, mel.len() / bins), &Device::Cpu)?.narrow(
            2,
            0,
            whisper::N_FRAMES,
        )?;
        let heard = self.model.encoder.forward(&mel, true)?;
        let id = |token| self.tokenizer.token_to_id(token).unwrap();
        let mut tokens =
            [whisper::SOT_TOKEN, "<|en|>", whisper::TRANSCRIBE_TOKEN, whisper::NO_TIMESTAMPS_TOKEN]
                .map(id)
                .to_vec();
        for step in 0..MAX_TOKENS {
            let states = self.model.decoder.forward(
                &Tensor::new(&tokens[..], &Device::Cpu)?.unsqueeze(0)?,
                &heard,
                step == 0,
            )?;
            let logits = self.model.decoder.final_linear(&states.i((.., tokens.len() - 1..))?)?;
            match logits.flatten_all()?.argmax(0)?.to_scalar::<u32>()? {
                end if end == id(whisper::EOT_TOKEN) => break,
                token => tokens.push(token),
            }
        }
        Ok(self.tokenizer.decode(&tokens, true).unwrap())
    }
}
