//! Answers a [`MultipleChoice`] from a model's likelihoods. A small model cannot name an action, but it
//! can pick the word that best sums up the order that it has just written.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use gilded_void_llm::MultipleChoice;
use gilded_void_platform::files::{project_dirs, write_bytes};
use sha2::{Digest, Sha256};

use super::session::LoadedModel;

const FITTING_STEPS: usize = 400;
const STEP_SIZE: f32 = 0.5;
/// How strongly each word's bias is pulled toward its mean logit, because there are few examples.
const REGULARIZATION: f32 = 0.01;
/// A small model's probabilities are flat, so the fit sharpens them.
const SHARPNESS: f32 = 2.0;

/// A [`MultipleChoice`], with one model's bias toward each of its words.
pub struct ChoiceScorer {
    pub choices: Arc<MultipleChoice>,
    /// Each word's first token, and the option that it counts for.
    words: Vec<(u32, usize)>,
    bias: Vec<f32>,
}

impl ChoiceScorer {
    pub async fn calibrate(choices: Arc<MultipleChoice>, model: &LoadedModel) -> anyhow::Result<Self> {
        let mut words = Vec::new();
        for (index, option) in choices.options.iter().enumerate() {
            for word in &option.words {
                let tokens = model.chat.encode(&format!(" {word}"))?;
                let first = tokens.into_iter().find(|token| !model.chat.piece(*token).trim().is_empty());
                words.push((first.with_context(|| format!("it has no token for `{word}`"))?, index));
            }
        }
        let mut scorer = Self { bias: vec![0.0; words.len()], choices: choices.clone(), words };
        let cache_file = scorer.cache_file(model).await?;
        let bytes = cache_file.as_ref().and_then(|file| std::fs::read(file).ok());
        if let Some(bytes) = bytes.filter(|bytes| bytes.len() == size_of_val(&scorer.bias[..])) {
            scorer.bias = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
            return Ok(scorer);
        }
        let mut examples = Vec::new();
        for (index, option) in choices.options.iter().enumerate() {
            for sentence in &option.examples {
                examples.push((scorer.logits(sentence, model).await?, index));
            }
        }
        scorer.fit(&examples);
        if let Some(file) = cache_file {
            // If the cache cannot be written, the only cost is fitting again next time.
            let _ = file.parent().map(std::fs::create_dir_all);
            let _ = write_bytes(
                &file,
                scorer.bias.iter().flat_map(|bias| bias.to_le_bytes()).collect::<Vec<_>>(),
            );
        }
        Ok(scorer)
    }

    /// Where the fitted bias is cached. The name hashes the model's own logits, so other weights, or
    /// another processor's rounding, get their own file.
    async fn cache_file(&self, model: &LoadedModel) -> anyhow::Result<Option<PathBuf>> {
        let key = (
            &self.choices,
            self.logits("", model).await?,
            FITTING_STEPS,
            STEP_SIZE,
            REGULARIZATION,
            SHARPNESS,
        );
        let name = format!("{:.32x}", Sha256::digest(format!("{key:?}")));
        Ok(project_dirs().map(|folders| folders.cache_dir().join("ballots").join(name)))
    }

    pub async fn choose(&self, sentence: &str, model: &LoadedModel) -> anyhow::Result<&str> {
        let (_, options) = self.probabilities(&self.logits(sentence, model).await?);
        let best = self.choices.options.iter().zip(options).max_by(|a, b| a.1.total_cmp(&b.1));
        Ok(&best.context("the ballot has no options")?.0.value)
    }

    async fn logits(&self, sentence: &str, model: &LoadedModel) -> anyhow::Result<Vec<f32>> {
        let question = model.chat.encode_with_special_tokens(
            &self.choices.question.replace("{sentence}", &model.chat.strip_special_tokens(sentence)),
        )?;
        let logits = model.begin(&question).await?.logits;
        self.words
            .iter()
            .map(|(token, _)| {
                logits.get(*token as usize).copied().context("its vocabulary and weights disagree")
            })
            .collect()
    }

    /// The probability of each word and of each option, with the bias subtracted.
    fn probabilities(&self, logits: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let unbiased: Vec<f32> = logits.iter().zip(&self.bias).map(|(logit, bias)| logit - bias).collect();
        let top = unbiased.iter().copied().fold(f32::MIN, f32::max);
        let words = normalized(unbiased.iter().map(|logit| (logit - top).exp().max(1e-12)).collect());
        let mut options = vec![0.0; self.choices.options.len()];
        for ((_, option), probability) in self.words.iter().zip(&words) {
            options[*option] += probability;
        }
        (words, options)
    }

    /// Fits the bias by gradient descent on the examples' cross-entropy, from each word's mean logit.
    fn fit(&mut self, examples: &[(Vec<f32>, usize)]) {
        let count = examples.len().max(1) as f32;
        let mean: Vec<f32> = (0..self.words.len())
            .map(|word| examples.iter().map(|(logits, _)| logits[word]).sum::<f32>() / count)
            .collect();
        self.bias.clone_from(&mean);
        for _ in 0..FITTING_STEPS {
            let mut gradient: Vec<f32> =
                self.bias.iter().zip(&mean).map(|(bias, mean)| REGULARIZATION * (bias - mean)).collect();
            for (logits, correct) in examples {
                let (words, options) = self.probabilities(logits);
                let predicted =
                    normalized(options.iter().map(|probability| probability.powf(SHARPNESS)).collect());
                for (word, (_, option)) in self.words.iter().enumerate() {
                    let error = f32::from(option == correct) - predicted[*option];
                    gradient[word] += SHARPNESS * error * words[word] / options[*option] / count;
                }
            }
            self.bias.iter_mut().zip(gradient).for_each(|(bias, slope)| *bias -= STEP_SIZE * slope);
        }
    }
}

fn normalized(weights: Vec<f32>) -> Vec<f32> {
    let total: f32 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}
