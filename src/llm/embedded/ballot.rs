//! Reading a choice from a model's likelihoods. A small model cannot name an action, but it can
//! tell which word best sums up the order that it has just written.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use sha2::{Digest, Sha256};

use super::session::Model;
use crate::files::{own_folders, write_bytes};
use crate::llm::Ballot;

const FITTING_STEPS: usize = 400;
const STEP_SIZE: f32 = 0.5;
/// How strongly each word's bias is held to its mean logit, given so few examples.
const RESTRAINT: f32 = 0.01;
/// A small model's logits are timid, so the fit sharpens them.
const SHARPNESS: f32 = 2.0;

/// A ballot, with one model's bias toward each of its words.
pub struct Teller {
    pub ballot: Arc<Ballot>,
    /// Each word's first token, and the option that it counts for.
    words: Vec<(u32, usize)>,
    bias: Vec<f32>,
}

impl Teller {
    pub async fn calibrate(ballot: Arc<Ballot>, model: &Model) -> anyhow::Result<Self> {
        let mut words = Vec::new();
        for (index, option) in ballot.options.iter().enumerate() {
            for word in &option.words {
                let tokens = model.chat.encode(&format!(" {word}"))?;
                let first = tokens.into_iter().find(|token| !model.chat.piece(*token).trim().is_empty());
                words.push((first.with_context(|| format!("it has no token for `{word}`"))?, index));
            }
        }
        let mut teller = Self { bias: vec![0.0; words.len()], ballot: ballot.clone(), words };
        let kept = teller.fitting_file(model).await?;
        let bytes = kept.as_ref().and_then(|file| std::fs::read(file).ok());
        if let Some(bytes) = bytes.filter(|bytes| bytes.len() == size_of_val(&teller.bias[..])) {
            teller.bias = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
            return Ok(teller);
        }
        let mut examples = Vec::new();
        for (index, option) in ballot.options.iter().enumerate() {
            for sentence in &option.examples {
                examples.push((teller.logits(sentence, model).await?, index));
            }
        }
        teller.fit(&examples);
        if let Some(file) = kept {
            // Without a cache, the fit is only made again next time.
            let _ = file.parent().map(std::fs::create_dir_all);
            let _ = write_bytes(
                &file,
                teller.bias.iter().flat_map(|bias| bias.to_le_bytes()).collect::<Vec<_>>(),
            );
        }
        Ok(teller)
    }

    /// Where the fit is cached. Its name comes of the model's own logits, so other weights, or
    /// another processor's rounding, get a fit of their own.
    async fn fitting_file(&self, model: &Model) -> anyhow::Result<Option<PathBuf>> {
        let recipe =
            (&self.ballot, self.logits("", model).await?, FITTING_STEPS, STEP_SIZE, RESTRAINT, SHARPNESS);
        let name = format!("{:.32x}", Sha256::digest(format!("{recipe:?}")));
        Ok(own_folders().map(|folders| folders.cache_dir().join("ballots").join(name)))
    }

    pub async fn choose(&self, sentence: &str, model: &Model) -> anyhow::Result<&str> {
        let (_, options) = self.shares(&self.logits(sentence, model).await?);
        let best = self.ballot.options.iter().zip(options).max_by(|a, b| a.1.total_cmp(&b.1));
        Ok(&best.context("the ballot has no options")?.0.value)
    }

    async fn logits(&self, sentence: &str, model: &Model) -> anyhow::Result<Vec<f32>> {
        let question = model
            .chat
            .encode_alone(&self.ballot.question.replace("{sentence}", &model.chat.defuse(sentence)))?;
        let logits = model.begin(&question).await?.logits;
        self.words
            .iter()
            .map(|(token, _)| {
                logits.get(*token as usize).copied().context("its vocabulary and weights disagree")
            })
            .collect()
    }

    /// The probability of each word and of each option, once the bias is taken off.
    fn shares(&self, logits: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let fair: Vec<f32> = logits.iter().zip(&self.bias).map(|(logit, bias)| logit - bias).collect();
        let top = fair.iter().copied().fold(f32::MIN, f32::max);
        let words = normalized(fair.iter().map(|logit| (logit - top).exp().max(1e-12)).collect());
        let mut options = vec![0.0; self.ballot.options.len()];
        for ((_, option), share) in self.words.iter().zip(&words) {
            options[*option] += share;
        }
        (words, options)
    }

    /// Starts from each word's mean logit, and descends the examples' cross-entropy.
    fn fit(&mut self, examples: &[(Vec<f32>, usize)]) {
        let count = examples.len().max(1) as f32;
        let mean: Vec<f32> = (0..self.words.len())
            .map(|word| examples.iter().map(|(logits, _)| logits[word]).sum::<f32>() / count)
            .collect();
        self.bias.clone_from(&mean);
        for _ in 0..FITTING_STEPS {
            let mut gradient: Vec<f32> =
                self.bias.iter().zip(&mean).map(|(bias, mean)| RESTRAINT * (bias - mean)).collect();
            for (logits, right) in examples {
                let (words, options) = self.shares(logits);
                let predicted = normalized(options.iter().map(|share| share.powf(SHARPNESS)).collect());
                for (word, (_, option)) in self.words.iter().enumerate() {
                    let miss = f32::from(option == right) - predicted[*option];
                    gradient[word] += SHARPNESS * miss * words[word] / options[*option] / count;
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
