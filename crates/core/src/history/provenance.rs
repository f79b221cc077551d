//! Records where each text came from, and quotes it with the right label.

use serde::{Deserialize, Serialize};

use super::deep_mind::StoredQuote;

/// How a text was arrived at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextSource {
    /// Valid as the model gave it.
    Model,
    /// The model's own answer, found after stripping its wrapping or on a retry.
    Repaired,
    /// The model gave no usable answer, so there is no text.
    Fallback,
    /// Written by a rule, not by a model.
    Scripted,
    /// A deep ruler let a quiet year go by without thought, so there is no text.
    Habit,
}

impl TextSource {
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Repaired => "repaired",
            Self::Fallback => "fallback",
            Self::Scripted => "scripted",
            Self::Habit => "habit",
        }
    }

    /// What must be shown beside a text, so that it is not taken for a model's words.
    pub fn label(self) -> &'static str {
        self.tag().trim_matches([' ', '[', ']'])
    }

    /// The label, ready to follow a text.
    pub fn tag(self) -> &'static str {
        match self {
            Self::Scripted => " [scripted]",
            Self::Fallback => " [fallback: the model gave no usable answer]",
            Self::Habit => " [habit: the model was not asked]",
            Self::Model | Self::Repaired => "",
        }
    }

    pub fn is_models_own(self) -> bool {
        matches!(self, Self::Model | Self::Repaired)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub path: TextSource,
    pub model: String,
    /// The seed of the last attempt.
    pub seed: u32,
    /// The system and user messages of the last attempt. A script gets a prompt too, but ignores it.
    pub prompt: String,
    /// The accepted reply as it came; empty for a fallback.
    pub raw: String,
    /// For each sentence of a guided reply, the words put before it and left out of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub leads: Vec<String>,
    /// For each sentence of a guided reply, the words that the program began it with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub openers: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rejected: Vec<RejectedReply>,
    /// How the request was changed to suit the server, such as "no seed".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adaptations: Vec<String>,
    pub prompt_tokens: Option<u32>,
    pub reply_tokens: Option<u32>,
    /// Summed over attempts, without time spent queueing or waiting out an outage.
    pub latency_ms: u64,
}

impl Provenance {
    /// For a question that no model has answered.
    pub fn blank(path: TextSource, model: &str, prompt: String) -> Self {
        Self {
            path,
            model: model.into(),
            seed: 0,
            prompt,
            raw: String::new(),
            leads: Vec::new(),
            openers: Vec::new(),
            rejected: Vec::new(),
            adaptations: Vec::new(),
            prompt_tokens: None,
            reply_tokens: None,
            latency_ms: 0,
        }
    }

    /// How many requests a model was sent.
    pub fn calls(&self) -> usize {
        self.rejected.len() + usize::from(self.path.is_models_own())
    }

    /// Splits a text into the program's opener, if it has one, and the speaker's own words.
    pub fn split_opener<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let forced = self.openers.iter().filter(|opener| text.starts_with(*opener)).map(String::len).max();
        text.split_at(forced.unwrap_or(0))
    }
}

/// A reply that was not used. It is kept here and goes nowhere else.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RejectedReply {
    pub raw: String,
    pub reason: String,
}

/// A sentence or two from a mind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Utterance {
    /// `None` for a fallback.
    pub text: Option<String>,
    pub provenance: Provenance,
}

impl Utterance {
    pub fn quote(&self) -> Quote {
        Quote::of(self.text.as_deref(), &self.provenance)
    }

    pub fn stored_quote(&self) -> StoredQuote {
        StoredQuote::of(self.text.as_deref(), &self.provenance)
    }
}

/// A mind's words for display, with their source and with the program's openers marked.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Quote {
    pub parts: Vec<QuotePart>,
    #[serde(rename = "label", serialize_with = "as_label")]
    pub path: TextSource,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct QuotePart {
    /// The opening words, which the program wrote.
    pub opener: String,
    /// The mind's own words.
    pub text: String,
}

impl QuotePart {
    pub fn new((opener, text): (&str, &str)) -> Self {
        Self { opener: opener.into(), text: text.into() }
    }
}

impl Quote {
    pub fn of(words: Option<&str>, provenance: &Provenance) -> Self {
        let (mut parts, mut rest) = (Vec::new(), words.unwrap_or_default());
        // In a text of several sentences, each has its opener.
        for opener in provenance.openers.iter().skip(1).filter(|opener| !opener.is_empty()) {
            if let Some(space) = rest.find(&format!(" {opener}")) {
                parts.push(QuotePart::new(provenance.split_opener(&rest[..=space])));
                rest = &rest[space + 1..];
            }
        }
        parts.push(QuotePart::new(provenance.split_opener(rest)));
        Self { parts, path: provenance.path }
    }

    /// With each part cut to about `limit` characters.
    pub fn excerpt(&self, limit: usize) -> Self {
        let cut = |part: &QuotePart| QuotePart {
            opener: part.opener.clone(),
            text: gilded_void_text::excerpt(&part.text, limit),
        };
        Self { parts: self.parts.iter().map(cut).collect(), path: self.path }
    }
}

impl std::fmt::Display for Quote {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.parts.iter().try_for_each(|part| write!(f, "{}{}", part.opener, part.text))?;
        f.write_str(self.path.tag())
    }
}

fn as_label<S: serde::Serializer>(path: &TextSource, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(path.label())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_opener_is_split_from_the_models_own_words() {
        let guided = r#"{"path":"model","model":"m","seed":0,"prompt":"","raw":"","latency_ms":0,"openers":["At last","It fell when"]}"#;
        let quote = Quote::of(
            Some("At last it rained. It fell when the dam broke."),
            &serde_json::from_str(guided).unwrap(),
        );
        assert_eq!(
            quote.parts,
            [("At last", " it rained. "), ("It fell when", " the dam broke.")].map(QuotePart::new)
        );
    }
}
