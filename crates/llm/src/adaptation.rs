//! Learns how each model on a server must be asked, from what it refuses and from where its tokens go.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::refusal::{HttpError, Refusal};
use super::{BackendError, Completion, Request};

/// The tokens that a model which must think gets on top of a request's own limit.
const THINKING_TOKENS: u32 = 3_000;

/// One change to the usual request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Adaptation {
    MaxCompletionTokens,
    NoTemperature,
    NoSeed,
    NoSystemRole,
    JsonObject,
    NoResponseFormat,
    ThinkingOff,
    NoTemplateKwargs,
    LowEffort,
    NoEffort,
    RoomToThink,
}

impl Adaptation {
    /// As the log and the notices give it.
    fn name(self) -> &'static str {
        match self {
            Self::MaxCompletionTokens => "max_completion_tokens in place of max_tokens",
            Self::NoTemperature => "no temperature",
            Self::NoSeed => "no seed",
            Self::NoSystemRole => "no system message",
            Self::JsonObject => "plain JSON in place of a schema",
            Self::NoResponseFormat => "no response format",
            Self::ThinkingOff => "thinking switched off",
            Self::NoTemplateKwargs => "no chat_template_kwargs",
            Self::LowEffort => "low reasoning effort",
            Self::NoEffort => "no setting for reasoning effort",
            Self::RoomToThink => "extra tokens for thinking",
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Adaptations(BTreeSet<Adaptation>);

impl Adaptations {
    pub fn has(&self, adaptation: Adaptation) -> bool {
        self.0.contains(&adaptation)
    }

    pub fn first_untried(&self, steps: &[Adaptation]) -> Option<Adaptation> {
        steps.iter().copied().find(|step| !self.has(*step))
    }

    pub fn max_tokens(&self, request: &Request) -> u32 {
        request.max_tokens + if self.has(Adaptation::RoomToThink) { THINKING_TOKENS } else { 0 }
    }

    pub fn messages(&self, Request { system, user, .. }: &Request) -> Value {
        match self.has(Adaptation::NoSystemRole) {
            true => json!([{ "role": "user", "content": format!("{system}\n\n{user}") }]),
            false => json!([{ "role": "system", "content": system }, { "role": "user", "content": user }]),
        }
    }

    fn answer_to(&self, refusal: &Refusal, rules: &[RefusalRule]) -> Option<Adaptation> {
        // llama-server reports what a chat template refuses as its own error.
        let is_about_form = matches!(refusal.status, 400 | 422 | 500) && !refusal.is_about_length();
        let mut named = rules.iter().filter(|(hints, _)| is_about_form && refusal.mentions(hints));
        named.find_map(|(_, steps)| self.first_untried(steps))
    }
}

/// Words in a refusal, and the changes to try for it in turn.
pub(super) type RefusalRule = (&'static [&'static str], &'static [Adaptation]);

/// One server's chat API.
pub(super) trait ChatApi {
    const REFUSAL_RULES: &[RefusalRule];
    /// What to try in turn while a model's tokens go on thinking.
    const THINKING_STEPS: &[Adaptation];

    async fn post_chat(&self, request: &Request, adaptations: &Adaptations) -> Result<ChatReply, HttpError>;

    fn explain(&self, error: HttpError, model: &str) -> BackendError;
}

pub(super) struct ChatReply {
    pub completion: Completion,
    pub shows_thinking: bool,
    /// Why the completion cannot be used, if it cannot.
    pub error: Option<BackendError>,
}

/// What has been learnt of each model on one server.
#[derive(Default)]
pub(super) struct AdaptationMemory(Mutex<BTreeMap<String, Adaptations>>);

impl AdaptationMemory {
    /// Each try adds an adaptation that the last one lacked, so the tries come to an end.
    pub async fn complete<Api: ChatApi>(
        &self,
        api: &Api,
        request: &Request,
    ) -> Result<Completion, BackendError> {
        let mut discarded_tokens = 0;
        loop {
            let used = self.0.lock().get(&request.model).cloned().unwrap_or_default();
            let reply = api.post_chat(request, &used).await;
            let next = match &reply {
                Ok(reply) if reply.completion.cut_off && reply.shows_thinking => {
                    used.first_untried(Api::THINKING_STEPS)
                }
                Err(HttpError::Refused(refusal)) => used.answer_to(refusal, Api::REFUSAL_RULES),
                _ => None,
            };
            let Some(next) = next else {
                let ChatReply { completion, error, .. } =
                    reply.map_err(|it| api.explain(it, &request.model))?;
                discarded_tokens += completion.discarded_tokens;
                let adaptations = used.0.into_iter().map(Adaptation::name).collect();
                return error.map_or(Ok(Completion { adaptations, discarded_tokens, ..completion }), Err);
            };
            discarded_tokens += reply.map_or(0, |reply| reply.completion.tokens_used(request));
            self.0.lock().entry(request.model.clone()).or_default().0.insert(next);
        }
    }
}
