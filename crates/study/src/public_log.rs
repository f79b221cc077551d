//! Reads a log without what should stay on the user's machine: server addresses, the names of keys, the folders
//! of models, and prompts unless they are wanted.

use std::sync::LazyLock;

use gilded_void_core::history::{Event, EventLog, Founding, PresentState, Seq};
use gilded_void_core::world::Tick;
use gilded_void_text::short_model_name;
use regex::Regex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

const HIDDEN_ADDRESS: &str = "(an address)";

#[expect(clippy::unwrap_used, reason = "the pattern is fixed")]
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"[A-Za-z]+://[^\s"\\]*"#).unwrap());

pub struct PublicLog<'a> {
    pub event_log: &'a dyn EventLog,
    pub has_prompts: bool,
}

impl PublicLog<'_> {
    /// It goes by the fields' names, so that it also covers each place where one is added later.
    fn public<T: Serialize + DeserializeOwned>(&self, private: T) -> anyhow::Result<T> {
        let mut value = serde_json::to_value(private)?;
        self.redact(&mut value);
        Ok(serde_json::from_value(value)?)
    }

    fn redact(&self, value: &mut Value) {
        match value {
            Value::String(text) if text.contains("://") => {
                *text = ADDRESS.replace_all(text, HIDDEN_ADDRESS).into_owned()
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact(item)),
            Value::Object(fields) => {
                // Ollama's digests are keyed by the names of models.
                fields.retain(|name, value| name != "key_env" && !(name == "digests" && value.is_object()));
                for (name, value) in fields {
                    match (name.as_str(), value) {
                        ("url", Value::String(url)) => *url = HIDDEN_ADDRESS.into(),
                        // The rest is a server's own message.
                        ("reason", Value::String(reason)) if reason.starts_with("HTTP ") => {
                            reason.truncate(reason.find(':').unwrap_or(reason.len()))
                        }
                        ("model", Value::String(model)) => *model = short_model_name(model),
                        ("prompt", Value::String(prompt)) if !self.has_prompts => prompt.clear(),
                        (_, value) => self.redact(value),
                    }
                }
            }
            _ => {}
        }
    }
}

impl EventLog for PublicLog<'_> {
    fn founding(&self) -> anyhow::Result<Founding> {
        self.public(self.event_log.founding()?)
    }

    fn present_at(&self, tick: Tick) -> anyhow::Result<PresentState> {
        self.public(self.event_log.present_at(tick)?)
    }

    fn events_after(&self, seq: Seq, limit: usize) -> anyhow::Result<Vec<(Seq, Event)>> {
        self.public(self.event_log.events_after(seq, limit)?)
    }

    fn events_between(&self, first: Tick, last: Tick) -> anyhow::Result<Vec<(Seq, Event)>> {
        self.public(self.event_log.events_between(first, last)?)
    }
}
