//! Reads English text aloud with Piper voices, in this process. The same text and voice always give the same
//! samples. Nothing here knows about the world.

mod phonemes;
mod piper;
mod voice;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters};

pub use voice::{VOICE_REPOSITORY, Voice, VoiceModel};

use self::phonemes::Phonemizer;
use self::piper::PiperModel;

/// Every line is brought to this root-mean-square level, so that no voice is louder than another.
const LEVEL: f32 = 0.12;
/// A sample under this share of a line's peak counts as silence.
const SILENCE: f32 = 0.06;
/// What is kept at each end, because soft consonants lie under that threshold.
const MARGIN_SECONDS: f32 = 0.04;
const RESAMPLER_CHUNK: usize = 1_024;

/// Takes a file's name in [`VOICE_REPOSITORY`], and returns where it is on disk.
pub type FetchFile = Box<dyn Fn(&str) -> anyhow::Result<PathBuf>>;

/// Loads each voice when it first speaks, and remembers every line.
pub struct Synthesizer {
    fetch: FetchFile,
    sample_rate: u32,
    phonemizer: Phonemizer,
    models: HashMap<VoiceModel, PiperModel>,
    lines: HashMap<(Voice, String), Arc<[f32]>>,
}

impl Synthesizer {
    pub fn new(fetch: FetchFile, sample_rate: u32) -> anyhow::Result<Self> {
        let (models, lines) = Default::default();
        Ok(Self { fetch, sample_rate, phonemizer: Phonemizer::new()?, models, lines })
    }

    /// Mono samples with no silence around them. Text that cannot be pronounced gives none.
    pub fn speak(&mut self, voice: Voice, text: &str) -> anyhow::Result<Arc<[f32]>> {
        let key = (voice, text.to_owned());
        if let Some(line) = self.lines.get(&key) {
            return Ok(line.clone());
        }
        let line: Arc<[f32]> = match self.phonemizer.phonemes(text) {
            Some(phonemes) => self.synthesize(voice, &phonemes)?.into(),
            None => Arc::default(),
        };
        self.lines.insert(key, line.clone());
        Ok(line)
    }

    fn synthesize(&mut self, voice: Voice, phonemes: &str) -> anyhow::Result<Vec<f32>> {
        let model = match self.models.entry(voice.model) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(place) => place.insert(PiperModel::load(voice.model, &self.fetch)?),
        };
        // It speaks slower by the ratio and is played faster by it, which moves the pitch and keeps the pace.
        let ratio = voice.pitch_ratio();
        let samples = model.run(phonemes, voice.model.length_scale() * ratio)?;
        let spoken = trimmed(&samples, (MARGIN_SECONDS * model.sample_rate() as f32) as usize);
        let mut line = resampled(spoken, self.sample_rate as f32 / (model.sample_rate() as f32 * ratio))?;
        let level = (line.iter().map(|sample| sample * sample).sum::<f32>() / line.len() as f32).sqrt();
        line.iter_mut().for_each(|sample| *sample *= LEVEL / level.max(f32::EPSILON));
        Ok(line)
    }
}

fn trimmed(samples: &[f32], margin: usize) -> &[f32] {
    let threshold = SILENCE * samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
    let is_heard = |sample: &f32| sample.abs() > threshold;
    match (samples.iter().position(is_heard), samples.iter().rposition(is_heard)) {
        (Some(first), Some(last)) => &samples[first.saturating_sub(margin)..samples.len().min(last + margin)],
        _ => &[],
    }
}

fn resampled(samples: &[f32], ratio: f32) -> anyhow::Result<Vec<f32>> {
    let parameters = SincInterpolationParameters::default();
    let mut resampler =
        Async::new_sinc(ratio.into(), 1.0, &parameters, RESAMPLER_CHUNK, 1, FixedAsync::Input)?;
    let input = InterleavedSlice::new(samples, 1, samples.len())?;
    Ok(resampler.process_all(&input, samples.len(), None)?.take_data())
}
