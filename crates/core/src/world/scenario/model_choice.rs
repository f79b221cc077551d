//! Defines how a scenario names a model, its back end and its key.

use serde::{Deserialize, Serialize};

/// A model for one tier of one realm. What is left out comes from the command line.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelChoice {
    pub backend: Option<BackendKind>,
    pub url: Option<String>,
    pub model: Option<String>,
    /// The variable that holds the key for an `openai` server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_env: Option<KeyVariable>,
}

/// The name of an environment variable. Its form is checked, so that a key pasted in its place is never stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct KeyVariable(String);

impl KeyVariable {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for KeyVariable {
    fn default() -> Self {
        Self("OPENAI_API_KEY".into())
    }
}

impl TryFrom<String> for KeyVariable {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_allowed = |letter: char| matches!(letter, 'A'..='Z' | '0'..='9' | '_');
        let is_name = (1..=64).contains(&name.len()) && name.chars().all(is_allowed);
        is_name
            .then_some(Self(name))
            .ok_or("give a variable's name in capitals, such as MISTRAL_API_KEY, and not the key")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BackendKind {
    Embedded,
    Ollama,
    /// A llama-server that the program starts.
    Llama,
    Openai,
    Scripted,
}

impl BackendKind {
    pub const ALL: [Self; 5] = [Self::Embedded, Self::Ollama, Self::Llama, Self::Openai, Self::Scripted];

    /// Whether it is reached at an address that the user may give.
    pub fn is_server(self) -> bool {
        match self {
            Self::Ollama | Self::Openai => true,
            Self::Embedded | Self::Llama | Self::Scripted => false,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Embedded => "embedded",
            Self::Ollama => "ollama",
            Self::Llama => "llama",
            Self::Openai => "openai",
            Self::Scripted => "scripted",
        }
    }
}
