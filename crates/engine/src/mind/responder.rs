//! Asks a model or a script one question, and retries until the reply is usable or the attempts run out.

use std::sync::Arc;

use gilded_void_core::history::{Provenance, RejectedReply, TextSource, Utterance};
use gilded_void_core::world::{Dice, Scenario, ScriptedPolicy};
use gilded_void_llm::{
    BackendError, Completion, Priority, ReplyField, ReplyFormat, Request, RequestPool, SentenceStart,
    TextListener,
};
use gilded_void_text::clip;

use super::prompts::{Prompt, SentenceStartOptions};
use super::reply::{self, ParsedReply, ReplyError};
use super::{RulerContext, RulerReply};

const MAX_ATTEMPTS: u32 = 3;
/// How much of a raw reply the provenance keeps.
const MAX_RAW_CHARS: usize = 8_000;
/// Generous for English, so that only a reply that overran its first token limit is too long.
const CHARS_PER_TOKEN: usize = 6;

#[derive(Clone)]
pub enum Responder {
    Model {
        pool: Arc<RequestPool>,
        model: String,
        temperature: f64,
        /// Whether the program begins each of its sentences.
        is_guided: bool,
        repeat_penalty: Option<f64>,
    },
    Script {
        policy: ScriptedPolicy,
        name: String,
    },
    /// A custom ruler only makes decisions. The steward script answers every other question for it.
    Custom(Arc<dyn CustomRuler>),
}

/// A ruler whose code a library user supplies. Its words are logged as scripted.
pub trait CustomRuler: Send + Sync {
    fn name(&self) -> &str;

    /// An error stops the run.
    fn decide(&self, scenario: &Scenario, ruler: RulerContext) -> anyhow::Result<RulerReply>;
}

/// The settings for one kind of request.
#[derive(Debug, Clone, Copy)]
pub(super) struct RequestSettings {
    pub priority: Priority,
    pub max_tokens: u32,
    /// Multiplies the scenario's temperature, since a factual record should vary less than a diary.
    pub temperature_scale: f64,
}

/// One question for a model.
pub(super) struct Question<'a> {
    pub prompt: Prompt,
    /// Builds the reply's format from its sentence starts, which are in the order of `prompt.starts`.
    pub reply_format: &'a (dyn Fn(Vec<SentenceStart>) -> ReplyFormat + Sync),
    pub settings: RequestSettings,
    /// Gives each attempt its seed and openers.
    pub dice: Dice,
    pub listener: Option<TextListener>,
}

impl Responder {
    pub(crate) fn is_guided(&self) -> bool {
        matches!(self, Self::Model { is_guided: true, .. })
    }

    /// Whether a field of its reply can hold something other than a sentence, such as a name or a script.
    pub(super) fn can_fill_any_field(&self) -> bool {
        matches!(self, Self::Model { .. }) && !self.is_guided()
    }

    pub(super) fn name(&self) -> &str {
        match self {
            Self::Model { model: name, .. } | Self::Script { name, .. } => name,
            Self::Custom(ruler) => ruler.name(),
        }
    }

    /// The model's name, and its digest if its back end knows one.
    pub async fn identity(&self) -> (String, Option<String>) {
        match self {
            Self::Model { pool, model, .. } => (model.clone(), pool.backend().digest(model).await),
            Self::Script { .. } | Self::Custom(_) => (format!("the script {}", self.name()), None),
        }
    }

    /// Asks for a short piece of prose.
    pub(super) async fn ask_prose(
        &self,
        prompt: Prompt,
        settings: RequestSettings,
        dice: Dice,
        script: impl FnOnce() -> String,
    ) -> anyhow::Result<Utterance> {
        let question = Question { prompt, reply_format: &ReplyFormat::Prose, settings, dice, listener: None };
        let (text, provenance) = self
            .ask(
                question,
                |raw, prompt| reply::parse_prose(raw, prompt, settings.max_tokens as usize * CHARS_PER_TOKEN),
                |_| script(),
            )
            .await?;
        Ok(Utterance { text, provenance })
    }

    /// Asks for a JSON object. `parse` is given its fields and the prompt.
    pub(super) async fn ask_object<T, const N: usize>(
        &self,
        prompt: Prompt,
        fields: [(&'static str, ReplyField); N],
        settings: RequestSettings,
        dice: Dice,
        parse: impl Fn([String; N], &str) -> Result<T, ReplyError>,
        script: impl FnOnce(ScriptedPolicy) -> T,
    ) -> anyhow::Result<(Option<T>, Provenance)> {
        let reply_format = |sentences| ReplyFormat::Object(fields.to_vec(), sentences);
        let parse = |raw: &str, prompt: &str| {
            let ParsedReply { value, as_given } =
                reply::parse_fields(raw, fields.each_ref().map(|(name, _)| *name))?;
            Ok(ParsedReply { value: parse(value, prompt)?, as_given })
        };
        self.ask(
            Question { prompt, reply_format: &reply_format, settings, dice, listener: None },
            parse,
            script,
        )
        .await
    }

    /// The answer is `None` if no attempt was usable. Only a misconfigured back end is an error.
    pub(super) async fn ask<T>(
        &self,
        mut question: Question<'_>,
        parse: impl Fn(&str, &str) -> Result<ParsedReply<T>, ReplyError>,
        script: impl FnOnce(ScriptedPolicy) -> T,
    ) -> anyhow::Result<(Option<T>, Provenance)> {
        let (pool, model, temperature, repeat_penalty) = match self {
            Self::Model { pool, model, temperature, repeat_penalty, .. } => {
                (pool, model, temperature * question.settings.temperature_scale, *repeat_penalty)
            }
            Self::Script { policy, name } => return Ok(scripted(script(*policy), name, &question.prompt)),
            Self::Custom(_) => {
                return Ok(scripted(script(ScriptedPolicy::Steward), "steward", &question.prompt));
            }
        };
        let mut provenance = Provenance::blank(TextSource::Fallback, model, question.prompt.transcript());
        for _ in 0..MAX_ATTEMPTS {
            let sentences: Vec<SentenceStart> =
                question.prompt.starts.iter().map(|starts| pick_start(starts, &mut question.dice)).collect();
            if self.is_guided() {
                provenance.leads = sentences.iter().map(|sentence| sentence.lead.clone()).collect();
                provenance.openers = sentences.iter().map(|sentence| sentence.opener.clone()).collect();
            }
            provenance.model.clone_from(model);
            provenance.seed = question.dice.request_seed();
            let request = Request {
                model: model.clone(),
                system: question.prompt.system.clone(),
                user: question.prompt.user.clone(),
                reply: (question.reply_format)(sentences),
                is_guided: self.is_guided(),
                seed: provenance.seed,
                temperature,
                repeat_penalty,
                max_tokens: question.settings.max_tokens,
                listener: question.listener.clone().filter(|_| !self.is_guided()),
            };
            let completion = match pool.complete(&request, question.settings.priority).await {
                Ok(completion) => completion,
                Err(BackendError::Unusable { raw, reason }) => {
                    provenance.rejected.push(RejectedReply { raw: clip(&raw, MAX_RAW_CHARS), reason });
                    continue;
                }
                Err(error) => return Err(error.into()),
            };
            record_usage(&mut provenance, &completion);
            let raw = clip(&completion.text, MAX_RAW_CHARS);
            let is_an_object = matches!(request.reply, ReplyFormat::Object(..));
            let parsed = if completion.cut_off && !(is_an_object && reply::reaches_letter(&completion.text)) {
                Err(ReplyError::CutOff)
            } else {
                parse(&completion.text, &provenance.prompt)
            };
            match parsed {
                Ok(ParsedReply { value, as_given }) => {
                    provenance.path = if as_given && provenance.rejected.is_empty() {
                        TextSource::Model
                    } else {
                        TextSource::Repaired
                    };
                    provenance.raw = raw;
                    return Ok((Some(value), provenance));
                }
                Err(error) => provenance.rejected.push(RejectedReply { raw, reason: error.to_string() }),
            }
            if completion.cut_off {
                question.settings.max_tokens *= 2;
            }
        }
        Ok((None, provenance))
    }
}

fn pick_start(starts: &SentenceStartOptions, dice: &mut Dice) -> SentenceStart {
    let [lead, opener] =
        [&starts.leads, &starts.openers].map(|lines| dice.pick(lines).cloned().unwrap_or_default());
    SentenceStart { lead, opener }
}

fn record_usage(provenance: &mut Provenance, completion: &Completion) {
    if let Some(model) = &completion.answered_by {
        provenance.model.clone_from(model);
    }
    provenance.adaptations = completion.adaptations.iter().map(|it| (*it).into()).collect();
    provenance.prompt_tokens = completion.prompt_tokens;
    provenance.reply_tokens = completion.reply_tokens;
    provenance.latency_ms += completion.latency.as_millis() as u64;
}

/// An answer that no model gave, with its provenance.
pub(super) fn scripted<T>(answer: T, author: &str, prompt: &Prompt) -> (Option<T>, Provenance) {
    (Some(answer), Provenance::blank(TextSource::Scripted, author, prompt.transcript()))
}
