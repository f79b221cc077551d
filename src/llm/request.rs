//! What is asked of a model, and what comes back.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};

/// One system message and one user message, which every chat template accepts.
#[derive(Debug, Clone)]
pub struct Request {
    pub model: String,
    pub system: String,
    pub user: String,
    pub reply: Reply,
    pub seed: u32,
    pub temperature: f64,
    pub max_tokens: u32,
}

impl Request {
    pub(super) fn estimated_tokens(&self) -> usize {
        estimate_tokens(&self.system) + estimate_tokens(&self.user)
    }

    pub(super) fn messages(&self) -> Value {
        json!([{ "role": "system", "content": self.system }, { "role": "user", "content": self.user }])
    }
}

/// The shape of the reply. A server is held to it by a schema; a guided back end walks through it.
#[derive(Debug, Clone)]
pub enum Reply {
    /// These sentences, one after another.
    Prose(Vec<Sentence>),
    /// A JSON object with these fields, in this order. Its sentences begin as these do.
    Object(Vec<(&'static str, Blank)>, Vec<Sentence>),
}

#[derive(Debug, Clone)]
pub enum Blank {
    Sentence,
    /// A guided back end makes the choice about this text, or with none, about the sentence before.
    Choice {
        ballot: Arc<Ballot>,
        about: Option<String>,
    },
}

impl Blank {
    pub fn choice(ballot: &Arc<Ballot>) -> Self {
        Self::Choice { ballot: ballot.clone(), about: None }
    }
}

/// How a guided back end starts a sentence for the model to finish.
#[derive(Debug, Clone, Default)]
pub struct Sentence {
    /// Comes first, and is left out of the reply.
    pub lead: String,
    /// Comes next, and stays in the reply.
    pub opener: String,
}

/// A choice among fixed values. A guided back end puts a sentence to the model,
/// and reads the answer from the likelihood of each option's words.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ballot {
    /// Holds `{sentence}`.
    pub question: String,
    pub options: Vec<BallotOption>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BallotOption {
    pub value: String,
    pub words: Vec<String>,
    /// Sentences for which this is the right answer. The model's bias is measured on them.
    pub examples: Vec<String>,
}

impl Reply {
    pub(super) fn schema(&self) -> Option<Value> {
        let Self::Object(fields, _) = self else { return None };
        let property = |field: &Blank| match field {
            Blank::Sentence => json!({ "type": "string" }),
            Blank::Choice { ballot, .. } => {
                json!({ "type": "string", "enum": ballot.options.iter().map(|option| &option.value).collect::<Vec<_>>() })
            }
        };
        let properties: Map<_, _> =
            fields.iter().map(|(name, field)| (name.to_string(), property(field))).collect();
        let required: Vec<_> = fields.iter().map(|(name, _)| name).collect();
        Some(
            json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false }),
        )
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Completion {
    pub text: String,
    /// The reply stopped at the token limit, not at its end.
    pub cut_off: bool,
    pub prompt_tokens: Option<u32>,
    pub reply_tokens: Option<u32>,
    /// Filled in by the pool.
    pub latency: Duration,
}

/// A guess that errs high: English runs near four characters a token, other scripts near one.
pub fn estimate_tokens(text: &str) -> usize {
    let ascii = text.bytes().filter(u8::is_ascii).count();
    ascii * 2 / 7 + (text.len() - ascii) / 2
}
