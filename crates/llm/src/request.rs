//! Defines a request to a model, the format of its reply, and the completion that comes back.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

/// One system message and one user message, which every chat template accepts.
#[derive(Debug, Clone)]
pub struct Request {
    pub model: String,
    pub system: String,
    pub user: String,
    pub reply: ReplyFormat,
    /// Whether each sentence must begin as its [`SentenceStart`] says. Otherwise the model writes freely.
    pub is_guided: bool,
    pub seed: u32,
    pub temperature: f64,
    /// For Ollama, the one server that has a penalty by default. `None` leaves it that.
    pub repeat_penalty: Option<f64>,
    pub max_tokens: u32,
    /// A back end that can stream its reply does so if this is set.
    pub listener: Option<TextListener>,
}

/// Is given all of a reply so far, each time that it grows.
#[derive(Clone)]
pub struct TextListener(Arc<dyn Fn(&str) + Send + Sync>);

impl TextListener {
    pub fn new(listen: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Arc::new(listen))
    }

    pub fn notify(&self, text: &str) {
        self.0(text);
    }
}

impl fmt::Debug for TextListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("TextListener")
    }
}

impl Request {
    /// The smallest request that shows whether a model answers.
    pub fn greeting(model: &str) -> Self {
        Self {
            model: model.into(),
            system: "You are a herald.".into(),
            user: "Greet the court in three words.".into(),
            reply: ReplyFormat::Prose(Vec::new()),
            is_guided: false,
            seed: 1,
            temperature: 0.8,
            repeat_penalty: None,
            max_tokens: 30,
            listener: None,
        }
    }

    pub(super) fn estimated_tokens(&self) -> usize {
        estimate_tokens(&self.system) + estimate_tokens(&self.user)
    }
}

/// The shape of the reply. A server gets it as a JSON schema; the embedded back end fills it field by field.
#[derive(Debug, Clone)]
pub enum ReplyFormat {
    /// These sentences, one after another.
    Prose(Vec<SentenceStart>),
    /// A JSON object with these fields, in this order, and a start for each of its `Sentence` fields.
    Object(Vec<(&'static str, ReplyField)>, Vec<SentenceStart>),
}

#[derive(Debug, Clone)]
pub enum ReplyField {
    Sentence,
    /// A guided model in process classifies `about` or, if that is `None`, the preceding sentence.
    Choice {
        choices: Arc<MultipleChoice>,
        about: Option<String>,
    },
    /// Only a free model can fill this or the next.
    Boolean,
    Object(Vec<(&'static str, ReplyField)>),
}

impl ReplyField {
    pub fn choice(choices: &Arc<MultipleChoice>) -> Self {
        Self::Choice { choices: choices.clone(), about: None }
    }
}

/// How the program starts a sentence for a guided model to finish.
#[derive(Debug, Clone, Default)]
pub struct SentenceStart {
    /// Comes first, and is left out of the reply.
    pub lead: String,
    /// Comes next, and stays in the reply.
    pub opener: String,
}

/// A choice among fixed values. A guided model in process is asked `question` about a sentence,
/// and its answer is read from the likelihood of each option's words.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MultipleChoice {
    /// Contains the placeholder `{sentence}`.
    pub question: String,
    pub options: Vec<ChoiceOption>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChoiceOption {
    pub value: String,
    pub words: Vec<String>,
    /// Sentences for which this is the right answer. The model's bias is measured on them.
    pub examples: Vec<String>,
}

impl MultipleChoice {
    /// A choice with no question, which only a free model can make.
    pub fn among<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        let option =
            |value: &str| ChoiceOption { value: value.into(), words: Vec::new(), examples: Vec::new() };
        Self { question: String::new(), options: values.into_iter().map(option).collect() }
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(|option| option.value.as_str())
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Completion {
    pub text: String,
    /// The reply stopped at the token limit, not at its end.
    pub cut_off: bool,
    pub prompt_tokens: Option<u32>,
    pub reply_tokens: Option<u32>,
    /// Thinking that the two counts leave out, in this try or an earlier one. A hosted server charges for it.
    pub discarded_tokens: u64,
    /// The model that the server says answered. The pool clears it if that is the one asked for.
    pub answered_by: Option<String>,
    /// How the request was changed to suit the server.
    pub adaptations: Vec<&'static str>,
    /// Filled in by the pool.
    pub latency: Duration,
}

impl Completion {
    /// An estimate where the server gave no count.
    pub(super) fn tokens_used(&self, request: &Request) -> u64 {
        let count = |counted: Option<u32>, estimate: usize| counted.map_or(estimate as u64, u64::from);
        count(self.prompt_tokens, request.estimated_tokens())
            + count(self.reply_tokens, estimate_tokens(&self.text))
            + self.discarded_tokens
    }
}

/// Overestimates on purpose. English has about four characters per token, other scripts about one.
pub fn estimate_tokens(text: &str) -> usize {
    let ascii = text.bytes().filter(u8::is_ascii).count();
    ascii * 2 / 7 + (text.len() - ascii) / 2
}
