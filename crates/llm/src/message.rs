//! Reads a chat message from either API, and tells its answer from its thinking.

use serde_json::Value;

use super::{ReplyFormat, Request};

pub(super) struct Message {
    content: String,
    thinking: String,
}

impl Message {
    pub fn read(message: &Value) -> Self {
        let content = match &message["content"] {
            // Mistral sends a list of parts, of which only the answer has `text`.
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().unwrap_or_default().to_owned(),
        };
        let thinking = ["thinking", "reasoning_content", "reasoning"].map(|key| message[key].as_str());
        Self {
            content,
            thinking: thinking.into_iter().flatten().find(|it| !it.is_empty()).unwrap_or_default().into(),
        }
    }

    /// Whether a reply that was cut off went on thinking. Some servers hide the thinking, and some leave it
    /// in the content with no tag.
    pub fn shows_thinking(&self) -> bool {
        let content = self.content.trim().to_lowercase();
        !self.thinking.trim().is_empty()
            || content.is_empty()
            || ["think>", "<|channel", "[think]", "the user"].iter().any(|sign| content.contains(sign))
    }

    /// The answer or, if there is none, the tagged thinking, so that the record shows where the tokens went.
    pub fn into_text(self, request: &Request, is_cut_off: bool) -> String {
        let wants_json = request.is_guided || matches!(request.reply, ReplyFormat::Object(..));
        request.without_guidance(match self {
            Self { content, thinking } if !content.trim().is_empty() || thinking.is_empty() => content,
            // LM Studio applies the schema to the thinking, so the whole answer ends up there.
            Self { thinking, .. } if wants_json && !is_cut_off && thinking.trim_end().ends_with('}') => {
                thinking
            }
            Self { thinking, .. } => format!("<think>{thinking}"),
        })
    }
}

pub(super) fn token_count(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}
