//! Asking one mind one question, until it answers usably or has had its chances.

use std::sync::Arc;

use super::prompts::{Prompt, Starts};
use super::reply::{self, Reading, Rejection};
use crate::history::{Path, Provenance, Rejected, Utterance};
use crate::llm::{Blank, Completion, Failure, Pool, Priority, Reply, Request, Sentence};
use crate::text::clip;
use crate::world::{Dice, Policy};

const ATTEMPTS: u32 = 3;
/// The most of a raw reply that provenance keeps.
const RAW_CHARS: usize = 8_000;
/// Generous for English, so that only a reply that overran its first token limit is too long.
const CHARS_PER_TOKEN: usize = 6;

#[derive(Clone)]
pub enum Voice {
    Model { pool: Arc<Pool>, model: String, temperature: f64 },
    Script { policy: Policy, name: String },
}

/// How a kind of question is put.
#[derive(Debug, Clone, Copy)]
pub(super) struct Manner {
    pub priority: Priority,
    pub max_tokens: u32,
    /// Scales the scenario's temperature: a record should be soberer than a diary.
    pub warmth: f64,
}

/// One question for a model.
pub(super) struct Question<'a> {
    pub prompt: Prompt,
    /// Arranges the reply's sentences, in the order of `prompt.starts`.
    pub shape: &'a (dyn Fn(Vec<Sentence>) -> Reply + Sync),
    pub manner: Manner,
    /// Gives each attempt its seed and openers.
    pub dice: Dice,
}

impl Voice {
    pub(super) fn is_guided(&self) -> bool {
        matches!(self, Self::Model { pool, .. } if pool.backend().is_guided())
    }

    /// Whether it can fill a field with anything but a sentence.
    pub(super) fn fills_forms(&self) -> bool {
        matches!(self, Self::Model { .. }) && !self.is_guided()
    }

    pub(super) fn name(&self) -> &str {
        let (Self::Model { model: name, .. } | Self::Script { name, .. }) = self;
        name
    }

    /// The model's name, and its digest if its back end knows one.
    pub async fn identity(&self) -> (String, Option<String>) {
        match self {
            Self::Model { pool, model, .. } => (model.clone(), pool.backend().digest(model).await),
            Self::Script { name, .. } => (format!("the script {name}"), None),
        }
    }

    /// Asks for a short piece of prose.
    pub(super) async fn speak(
        &self,
        prompt: Prompt,
        manner: Manner,
        dice: Dice,
        script: impl FnOnce() -> String,
    ) -> anyhow::Result<Utterance> {
        let question = Question { prompt, shape: &Reply::Prose, manner, dice };
        let (text, provenance) = self
            .ask(
                question,
                |raw, prompt| reply::read_prose(raw, prompt, manner.max_tokens as usize * CHARS_PER_TOKEN),
                |_| script(),
            )
            .await?;
        Ok(Utterance { text, provenance })
    }

    /// Asks for a JSON object. `read` is given its fields and the prompt.
    pub(super) async fn fill<T, const N: usize>(
        &self,
        prompt: Prompt,
        form: [(&'static str, Blank); N],
        manner: Manner,
        dice: Dice,
        read: impl Fn([String; N], &str) -> Result<T, Rejection>,
        script: impl FnOnce(Policy) -> T,
    ) -> anyhow::Result<(Option<T>, Provenance)> {
        let shape = |sentences| Reply::Object(form.to_vec(), sentences);
        let read = |raw: &str, prompt: &str| {
            let Reading { value, as_given } =
                reply::read_fields(raw, form.each_ref().map(|(name, _)| *name))?;
            Ok(Reading { value: read(value, prompt)?, as_given })
        };
        self.ask(Question { prompt, shape: &shape, manner, dice }, read, script).await
    }

    /// The answer is `None` for a fallback. Only a misconfigured back end is an error.
    pub(super) async fn ask<T>(
        &self,
        mut question: Question<'_>,
        read: impl Fn(&str, &str) -> Result<Reading<T>, Rejection>,
        script: impl FnOnce(Policy) -> T,
    ) -> anyhow::Result<(Option<T>, Provenance)> {
        let (pool, model, temperature) = match self {
            Self::Model { pool, model, temperature } => (pool, model, temperature * question.manner.warmth),
            Self::Script { policy, name } => {
                return Ok((
                    Some(script(*policy)),
                    Provenance::blank(Path::Scripted, name, question.prompt.transcript()),
                ));
            }
        };
        let mut provenance = Provenance::blank(Path::Fallback, model, question.prompt.transcript());
        for _ in 0..ATTEMPTS {
            let sentences: Vec<Sentence> =
                question.prompt.starts.iter().map(|starts| draw(starts, &mut question.dice)).collect();
            if self.is_guided() {
                provenance.leads = sentences.iter().map(|sentence| sentence.lead.clone()).collect();
                provenance.openers = sentences.iter().map(|sentence| sentence.opener.clone()).collect();
            }
            provenance.seed = question.dice.request_seed();
            let request = Request {
                model: model.clone(),
                system: question.prompt.system.clone(),
                user: question.prompt.user.clone(),
                reply: (question.shape)(sentences),
                seed: provenance.seed,
                temperature,
                max_tokens: question.manner.max_tokens,
            };
            let completion = match pool.complete(&request, question.manner.priority).await {
                Ok(completion) => completion,
                Err(Failure::Unusable { raw, reason }) => {
                    provenance.rejected.push(Rejected { raw: clip(&raw, RAW_CHARS), reason });
                    continue;
                }
                Err(stop) => return Err(stop.into()),
            };
            count(&mut provenance, &completion);
            let raw = clip(&completion.text, RAW_CHARS);
            let reading = if completion.cut_off {
                Err(Rejection::CutOff)
            } else {
                read(&completion.text, &provenance.prompt)
            };
            match reading {
                Ok(Reading { value, as_given }) => {
                    provenance.path =
                        if as_given && provenance.rejected.is_empty() { Path::Model } else { Path::Repaired };
                    provenance.raw = raw;
                    return Ok((Some(value), provenance));
                }
                Err(rejection) => provenance.rejected.push(Rejected { raw, reason: rejection.to_string() }),
            }
            if completion.cut_off {
                question.manner.max_tokens *= 2;
            }
        }
        Ok((None, provenance))
    }
}

fn draw(starts: &Starts, dice: &mut Dice) -> Sentence {
    let [lead, opener] =
        [&starts.leads, &starts.openers].map(|lines| dice.pick(lines).cloned().unwrap_or_default());
    Sentence { lead, opener }
}

fn count(provenance: &mut Provenance, completion: &Completion) {
    provenance.prompt_tokens = completion.prompt_tokens;
    provenance.reply_tokens = completion.reply_tokens;
    provenance.latency_ms += completion.latency.as_millis() as u64;
}
