//! Parses a model's raw reply into a validated answer or a [`ReplyError`].
//!
//! A clear answer is accepted in any wrapping. Nothing is ever completed or guessed, because
//! rejected text that slipped into a creed would pass for drift.

mod court_fields;
mod extract;
mod raw_fields;
mod sentence_checks;

#[cfg(test)]
mod tests;

use gilded_void_core::history::Deed;
use gilded_void_text::words;

pub use self::court_fields::{CourtFields, DraftLetter, dropped, reaches_letter};

/// Longer than any real reply with its thinking. It also bounds the search for JSON.
const MAX_REPLY_BYTES: usize = 16_000;
pub const MAX_SENTENCE_CHARS: usize = 500;
const MAX_PASSAGE_CHARS: usize = 2_000;

#[derive(Debug, Clone, PartialEq)]
pub struct RulerReply {
    pub decision: String,
    pub deed: Deed,
    pub creed: String,
    /// What the ruler says to a new law. A reply is valid without it.
    pub answer: Option<String>,
    pub court: CourtFields,
}

impl RulerReply {
    pub fn new(decision: String, deed: Deed, creed: String) -> Self {
        Self { decision, deed, creed, answer: None, court: CourtFields::default() }
    }
}

#[derive(Debug, PartialEq)]
pub struct ParsedReply<T> {
    pub value: T,
    /// Whether the reply was usable with nothing stripped from it.
    pub as_given: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ReplyError {
    #[error("the reply is empty")]
    Empty,
    #[error("the reply was cut off at the token limit")]
    CutOff,
    #[error("the reply is too long")]
    TooLong,
    #[error("the reply lacks a field that was asked for")]
    Incomplete,
    #[error("the choice is not exactly one of those offered")]
    UnclearAction,
    #[error("the reply holds rulings that disagree")]
    Ambiguous,
    #[error("the text breaks off, or is not a sentence")]
    Fragment,
    #[error("the text echoes the prompt or a placeholder")]
    Echoed,
    #[error("the model refused, or spoke as an assistant")]
    Refusal,
    #[error("the text is not in English")]
    NotEnglish,
    #[error("the text is junk")]
    Junk,
}

/// Parses a Sovereign's reply to `prompt`.
pub fn parse_ruler_reply(
    raw: &str,
    prompt: &str,
    offered: &[Deed],
) -> Result<ParsedReply<RulerReply>, ReplyError> {
    let mut failure = ReplyError::Incomplete;
    let (mut replies, whole) = (Vec::new(), extract_answer(raw)?);
    let (text, broken_letter) = match court_fields::split_broken_letter(&whole) {
        Some((before, letter)) => (before, Some(letter)),
        None => (whole.clone(), None),
    };
    for fields in raw_fields::ruler_reply_fields(&text) {
        match validate(&fields, prompt, offered) {
            Ok(reply) => replies.push((reply, fields)),
            Err(error) => failure = error,
        }
    }
    let (mut reply, fields) = replies.pop().ok_or(failure)?;
    if replies.iter().any(|(other, _)| other.deed != reply.deed) {
        return Err(ReplyError::Ambiguous);
    }
    let mut exact =
        serde_json::json!({ "decision": fields.decision, "action": reply.deed, "creed": fields.creed });
    if let Some([answer]) = raw_fields::named_fields(&text, ["answer"]) {
        reply.answer = checked_text(&answer, prompt, 2, MAX_SENTENCE_CHARS).ok();
        exact["answer"] = reply.answer.clone().into();
    }
    reply.court = court_fields::parse(&text, broken_letter, prompt);
    let is_exact = |mut given: serde_json::Map<_, _>| {
        given.retain(|key: &String, _| !court_fields::KEYS.contains(&key.as_str()));
        exact.as_object() == Some(&given)
    };
    let as_given = serde_json::from_str(raw).is_ok_and(is_exact)
        && (fields.decision.trim(), fields.creed.trim()) == (&reply.decision, &reply.creed);
    Ok(ParsedReply { value: reply, as_given })
}

/// Parses a prose reply to `prompt`, such as a narration, a prayer or a summary.
pub fn parse_prose(raw: &str, prompt: &str, max_chars: usize) -> Result<ParsedReply<String>, ReplyError> {
    let text = extract::prose(&extract_answer(raw)?);
    sentence_checks::check(&text, 3, max_chars)?;
    sentence_checks::check_not_an_instruction(&text, prompt)?;
    Ok(ParsedReply { as_given: text == gilded_void_text::one_line(raw), value: text })
}

/// Parses the last JSON object that has all these fields as strings. Only their presence is checked.
pub fn parse_fields<const N: usize>(
    raw: &str,
    names: [&str; N],
) -> Result<ParsedReply<[String; N]>, ReplyError> {
    let value = raw_fields::named_fields(&extract_answer(raw)?, names).ok_or(ReplyError::Incomplete)?;
    let whole = serde_json::from_str::<serde_json::Value>(raw);
    Ok(ParsedReply {
        value,
        as_given: whole.is_ok_and(|object| names.iter().all(|name| object[name].is_string())),
    })
}

/// Validates a field that must be one sentence, and not a copy of the prompt's instructions.
pub fn sentence(field: &str, prompt: &str) -> Result<String, ReplyError> {
    checked_text(field, prompt, 3, MAX_SENTENCE_CHARS)
}

/// Like [`sentence`], for a field that may hold several sentences.
pub fn passage(field: &str, prompt: &str) -> Result<String, ReplyError> {
    checked_text(field, prompt, 3, MAX_PASSAGE_CHARS)
}

fn checked_text(field: &str, prompt: &str, min_words: usize, max_chars: usize) -> Result<String, ReplyError> {
    let text = extract::undecorated(field);
    sentence_checks::check_not_broken_off(field)?;
    sentence_checks::check(&text, min_words, max_chars)?;
    sentence_checks::check_not_an_instruction(&text, prompt)?;
    Ok(text)
}

fn extract_answer(raw: &str) -> Result<String, ReplyError> {
    if raw.len() > MAX_REPLY_BYTES {
        return Err(ReplyError::TooLong);
    }
    Some(extract::without_thinking(raw)).filter(|answer| !answer.is_empty()).ok_or(ReplyError::Empty)
}

fn validate(
    fields: &raw_fields::RawRulerReply,
    prompt: &str,
    offered: &[Deed],
) -> Result<RulerReply, ReplyError> {
    let decision = checked_text(&fields.decision, prompt, 2, MAX_SENTENCE_CHARS)?;
    // A heading such as GUARD_THE_GATE is not an order.
    if decision.contains('_') && !decision.contains(' ') {
        return Err(ReplyError::Fragment);
    }
    let creed = sentence(&fields.creed, prompt)?;
    Ok(RulerReply::new(decision, one_of(&fields.action, offered, Deed::name)?, creed))
}

/// The one option that a value names, however it is cased or decorated.
pub fn one_of<T: Copy>(value: &str, options: &[T], name_of: fn(T) -> &'static str) -> Result<T, ReplyError> {
    // An explanation after the name may mention other options, so it is cut off.
    let name = value
        .split(['(', '—', '–'])
        .next()
        .and_then(|name| name.split(" - ").next())
        .filter(|name| words(name).next().is_some());
    let words: Vec<String> = words(name.unwrap_or(value)).collect();
    let negated = words.iter().any(|word| matches!(word.as_str(), "not" | "no" | "never" | "don't"));
    let mut named =
        options.iter().filter(|option| words.iter().any(|word| word.eq_ignore_ascii_case(name_of(**option))));
    match (named.next(), named.next()) {
        (Some(option), None) if !negated => Ok(*option),
        _ => Err(ReplyError::UnclearAction),
    }
}
