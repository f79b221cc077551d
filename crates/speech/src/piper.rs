//! Runs one Piper voice, which is an ONNX model from phonemes to samples.

use std::collections::HashMap;

use anyhow::Context;
use rten::{Model, Value};
use serde::Deserialize;

use super::{FetchFile, VoiceModel};

const START: char = '^';
const END: char = '$';
const PAD: char = '_';
/// Under Piper's own defaults, which vary the delivery more and slur more words.
const NOISE_SCALE: f32 = 0.5;
const DURATION_NOISE_SCALE: f32 = 0.33;

#[derive(Deserialize)]
struct PiperConfig {
    audio: AudioConfig,
    phoneme_id_map: HashMap<char, Vec<i32>>,
}

#[derive(Deserialize)]
struct AudioConfig {
    sample_rate: u32,
}

pub struct PiperModel {
    model: Model,
    config: PiperConfig,
}

impl PiperModel {
    pub fn load(voice: VoiceModel, fetch: &FetchFile) -> anyhow::Result<Self> {
        let (config, weights) = (fetch(&format!("{}.json", voice.file()))?, fetch(voice.file())?);
        let damaged = |file: &std::path::Path| {
            format!("the voice in {} is damaged. Delete the file, and it is downloaded again", file.display())
        };
        Ok(Self {
            config: serde_json::from_slice(&std::fs::read(&config)?).with_context(|| damaged(&config))?,
            model: Model::load_file(&weights).with_context(|| damaged(&weights))?,
        })
    }

    pub fn sample_rate(&self) -> u32 {
        self.config.audio.sample_rate
    }

    /// A phoneme that the voice does not know is left out.
    pub fn run(&self, phonemes: &str, length_scale: f32) -> anyhow::Result<Vec<f32>> {
        let known = phonemes.chars().filter(|phoneme| self.config.phoneme_id_map.contains_key(phoneme));
        let padded = [START].into_iter().chain(known).flat_map(|phoneme| [phoneme, PAD]).chain([END]);
        let ids: Vec<i32> =
            padded.filter_map(|it| self.config.phoneme_id_map.get(&it)).flatten().copied().collect();
        let inputs = [
            ("input_lengths", Value::from_shape([1], vec![ids.len() as i32])?),
            ("input", Value::from_shape([1, ids.len()], ids)?),
            ("scales", Value::from_shape([3], vec![NOISE_SCALE, length_scale, DURATION_NOISE_SCALE])?),
        ];
        rten::thread_pool().run(|| {
            // The model draws its noise from this thread's generator.
            fastrand::seed(0);
            let inputs =
                inputs.into_iter().map(|(name, value)| Ok((self.model.node_id(name)?, value.into())));
            let inputs = inputs.collect::<anyhow::Result<_>>()?;
            let [samples] = self.model.run_n(inputs, [self.model.node_id("output")?], None)?;
            Ok(samples.into_shape_vec::<f32, 4>()?.1)
        })
    }
}
