//! Reads a ruler's reply while it is being written, so that a window can show it.

use std::sync::LazyLock;

use gilded_void_core::history::{Draft, DraftPart, EngineUpdate};
use gilded_void_core::world::CivId;
use gilded_void_llm::TextListener;
use gilded_void_text::{clip, one_line};
use parking_lot::Mutex;
use regex::Regex;

use super::MAX_SENTENCE_CHARS;
use crate::Observer;

/// Sends `observer` a draft whenever the reply gains a word.
pub(super) fn listener(civ: CivId, observer: Observer) -> TextListener {
    let last_sent = Mutex::new(None);
    TextListener::new(move |reply| {
        let Some((part, text)) = latest_part(reply) else { return };
        let draft = Draft { civ, part, text };
        if last_sent.lock().replace(draft.clone()).as_ref() != Some(&draft) {
            observer(EngineUpdate::Draft(draft));
        }
    })
}

/// The last field of an unfinished JSON object that holds words, up to its last whole word.
fn latest_part(reply: &str) -> Option<(DraftPart, String)> {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(answer|thought|decision|creed|text)"\s*:\s*"((?:[^"\\]|\\.)*)(")?"#)
            .expect("it is valid")
    });
    let field = FIELD.captures_iter(reply).last()?;
    let part = match &field[1] {
        "answer" => DraftPart::Answer,
        "thought" => DraftPart::Thought,
        "decision" => DraftPart::Order,
        "creed" => DraftPart::Creed,
        _ => DraftPart::Letter,
    };
    let escaped = if field.get(3).is_some() { &field[2] } else { field[2].rsplit_once(' ')?.0 };
    let text: String = serde_json::from_str(&format!("\"{escaped}\"")).ok()?;
    Some((part, clip(&one_line(&text), MAX_SENTENCE_CHARS)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_grows_by_whole_words_and_shows_no_json() {
        let reply = r#"{"thought": "I \"fear\" it.", "decision": "Dig a well.", "action": "EXPAND", "letter": {"text": "Be at peace."}}"#;
        let mut drafts: Vec<_> = (0..=reply.len()).filter_map(|end| latest_part(&reply[..end])).collect();
        drafts.dedup();
        let texts: Vec<&str> = drafts.iter().map(|(_, text)| text.as_str()).collect();
        assert_eq!(texts[..4], ["I", "I \"fear\"", "I \"fear\" it.", "Dig"]);
        assert_eq!(drafts.last(), Some(&(DraftPart::Letter, "Be at peace.".into())));
    }
}
