//! Parses the parts of a ruler's reply that only a court asks for. A fault in one never spoils the order.

use gilded_void_core::history::{MAX_LETTER_CHARS, RejectedReply};
use gilded_void_core::world::Proposal;
use gilded_void_text::{clip, is_invisible, words};
use serde_json::{Map, Value};

use super::{MAX_SENTENCE_CHARS, ReplyError, checked_text, extract, raw_fields, sentence_checks};

pub(super) const KEYS: [&str; 3] = ["thought", "target", "letter"];
/// What a model writes as the addressee or the text when it sends no letter.
const NOTHING: [&str; 6] = ["nobody", "none", "no one", "no letter", "null", "n a"];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CourtFields {
    pub thought: Option<String>,
    /// As written, so it may name no realm.
    pub target: Option<String>,
    pub letter: Option<Result<DraftLetter, RejectedReply>>,
}

/// A letter whose addressee and proposal are not yet checked.
#[derive(Debug, Clone, PartialEq)]
pub struct DraftLetter {
    /// `None` if it names nobody, as a guided model's never does.
    pub to: Option<String>,
    pub text: String,
    pub proposal: Option<Proposal>,
    pub sincere: Option<bool>,
}

/// Whether a reply that stopped at the token limit has got as far as its letter, which comes last.
pub fn reaches_letter(reply: &str) -> bool {
    letter_key(reply).is_some()
}

fn letter_key(reply: &str) -> Option<usize> {
    let is_key = |(at, key): &(usize, &str)| reply[at + key.len()..].trim_start().starts_with(':');
    reply.match_indices("\"letter\"").find(is_key).map(|(at, _)| at)
}

/// Splits a reply whose letter is not valid JSON into the object before the letter, and the rest.
pub(super) fn split_broken_letter(reply: &str) -> Option<(String, &str)> {
    let (before, letter) = reply.split_at(letter_key(reply)?);
    let before = before.trim_end().strip_suffix(',')?;
    raw_fields::last_object_with(reply, "letter").is_none().then(|| (format!("{before}}}"), letter))
}

pub(super) fn parse(reply: &str, broken_letter: Option<&str>, prompt: &str) -> CourtFields {
    let object = raw_fields::last_object_with(reply, "decision").unwrap_or_default();
    let text = |key| raw_fields::field(&object, key)?.as_str();
    let letter = match broken_letter {
        Some(raw) => Some(Err(dropped(raw, "the letter breaks off, or is not valid JSON"))),
        None => raw_fields::field(&object, "letter").and_then(|letter| draft(letter, prompt)),
    };
    CourtFields {
        thought: text("thought")
            .and_then(|thought| checked_text(thought, prompt, 3, MAX_SENTENCE_CHARS).ok()),
        target: text("target").map(str::to_owned),
        letter,
    }
}

pub fn dropped(raw: &str, reason: impl ToString) -> RejectedReply {
    RejectedReply { raw: clip(raw, 2 * MAX_LETTER_CHARS), reason: reason.to_string() }
}

fn draft(letter: &Value, prompt: &str) -> Option<Result<DraftLetter, RejectedReply>> {
    let fields = match letter {
        Value::Object(fields) if !fields.is_empty() => fields.clone(),
        Value::String(_) => Map::from_iter([("text".to_owned(), letter.clone())]),
        Value::Object(_) | Value::Null | Value::Bool(false) => return None,
        _ => return Some(Err(dropped(&letter.to_string(), ReplyError::Junk))),
    };
    let text = |key| raw_fields::field(&fields, key)?.as_str();
    let means_nothing = |text: &str| {
        is_invisible(text) || NOTHING.contains(&words(text).collect::<Vec<_>>().join(" ").as_str())
    };
    if text("to").is_some_and(means_nothing) || text("text").is_some_and(means_nothing) {
        return None;
    }
    let sincere = raw_fields::field(&fields, "sincere")
        .and_then(|sincere| sincere.as_bool().or_else(|| sincere.as_str()?.to_lowercase().parse().ok()));
    let draft =
        text("text").ok_or(ReplyError::Incomplete).and_then(|written| checked_letter(written, prompt));
    Some(draft.map_err(|error| dropped(&letter.to_string(), error)).map(|written| DraftLetter {
        to: text("to").map(str::to_owned),
        text: written,
        proposal: text("proposal").and_then(|name| Proposal::named(&name.trim().replace([' ', '-'], "_"))),
        sincere,
    }))
}

/// A ruler may well write "I cannot help you with that" to another, so that alone is no refusal of the task.
fn checked_letter(written: &str, prompt: &str) -> Result<String, ReplyError> {
    let text = extract::undecorated(written);
    match checked_text(written, prompt, 2, MAX_LETTER_CHARS) {
        Err(ReplyError::Refusal) if !sentence_checks::speaks_as_an_assistant(&text) => Ok(text),
        checked => checked,
    }
}
