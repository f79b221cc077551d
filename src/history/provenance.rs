//! Where a text came from.

use serde::{Deserialize, Serialize};

/// How a text was arrived at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Path {
    /// Valid as the model gave it.
    Model,
    /// The model's own answer, found after stripping its wrapping or on a retry.
    Repaired,
    /// The model gave no usable answer, so there is no text.
    Fallback,
    /// Written by a rule, not by a model.
    Scripted,
}

impl Path {
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Repaired => "repaired",
            Self::Fallback => "fallback",
            Self::Scripted => "scripted",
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
            Self::Model | Self::Repaired => "",
        }
    }

    pub fn is_models_own(self) -> bool {
        matches!(self, Self::Model | Self::Repaired)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub path: Path,
    pub model: String,
    /// The seed of the last attempt.
    pub seed: u32,
    /// The system and user messages of the last attempt. A script is handed one, and ignores it.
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
    pub rejected: Vec<Rejected>,
    pub prompt_tokens: Option<u32>,
    pub reply_tokens: Option<u32>,
    /// Summed over attempts, without time spent queueing or waiting out an outage.
    pub latency_ms: u64,
}

impl Provenance {
    /// Splits a text into the program's opener, if it has one, and the speaker's own words.
    pub fn split_opener<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let forced = self.openers.iter().filter(|opener| text.starts_with(*opener)).map(String::len).max();
        text.split_at(forced.unwrap_or(0))
    }
}

/// A reply that was not used. It is kept here and goes nowhere else.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rejected {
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

/// A mind's words, with only what it takes to show them honestly.
#[derive(Debug, Clone, PartialEq)]
pub struct Quote {
    /// The words that the program began it with.
    pub opener: String,
    pub own: String,
    pub path: Path,
}

impl Quote {
    pub fn of(words: Option<&str>, provenance: &Provenance) -> Self {
        let (opener, own) = provenance.split_opener(words.unwrap_or_default());
        Self { opener: opener.into(), own: own.into(), path: provenance.path }
    }
}

impl std::fmt::Display for Quote {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}{}", self.opener, self.own, self.path.tag())
    }
}

/// As pages and the web API take it.
impl Serialize for Quote {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([
            ("opener", self.opener.as_str()),
            ("text", &self.own),
            ("label", self.path.label()),
        ])
    }
}
