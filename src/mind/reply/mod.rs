//! From whatever a model wrote to a validated answer, or to the reason why there is none.
//!
//! A clear answer is accepted in any wrapping. Nothing is ever completed or guessed, because
//! rejected text that slipped into a creed would pass for drift.

mod sense;
mod unwrap;

#[cfg(test)]
mod tests;

use crate::history::Deed;
use crate::text::words;

/// Longer than any honest reply with its thinking; it also bounds the search for JSON.
const MAX_REPLY_BYTES: usize = 16_000;
const MAX_SENTENCE_CHARS: usize = 500;
const MAX_PASSAGE_CHARS: usize = 2_000;

#[derive(Debug, Clone, PartialEq)]
pub struct Ruling {
    pub decision: String,
    pub deed: Deed,
    pub creed: String,
}

#[derive(Debug, PartialEq)]
pub struct Reading<T> {
    pub value: T,
    /// Nothing had to be stripped.
    pub as_given: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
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

/// Reads a Sovereign's reply to `prompt`.
pub fn read_ruling(raw: &str, prompt: &str, offered: &[Deed]) -> Result<Reading<Ruling>, Rejection> {
    let mut failure = Rejection::Incomplete;
    let mut rulings = Vec::new();
    for fields in unwrap::ruling_fields(&answer_in(raw)?) {
        match validate(&fields, prompt, offered) {
            Ok(ruling) => rulings.push((ruling, fields)),
            Err(rejection) => failure = rejection,
        }
    }
    let (ruling, fields) = rulings.pop().ok_or(failure)?;
    if rulings.iter().any(|(other, _)| other.deed != ruling.deed) {
        return Err(Rejection::Ambiguous);
    }
    let exact =
        serde_json::json!({ "decision": fields.decision, "action": ruling.deed, "creed": fields.creed });
    let as_given = serde_json::from_str::<serde_json::Value>(raw).is_ok_and(|given| given == exact)
        && (fields.decision.trim(), fields.creed.trim()) == (&ruling.decision, &ruling.creed);
    Ok(Reading { value: ruling, as_given })
}

/// Reads a narrator's, a prayer's or a summary's reply to `prompt`.
pub fn read_prose(raw: &str, prompt: &str, max_chars: usize) -> Result<Reading<String>, Rejection> {
    let text = unwrap::prose(&answer_in(raw)?);
    sense::check(&text, 3, max_chars)?;
    sense::check_not_an_instruction(&text, prompt)?;
    Ok(Reading { as_given: text == crate::text::one_line(raw), value: text })
}

/// Reads the last JSON object that has all these fields as text. Nothing is checked but their presence.
pub fn read_fields<const N: usize>(raw: &str, names: [&str; N]) -> Result<Reading<[String; N]>, Rejection> {
    let value = unwrap::named_fields(&answer_in(raw)?, names).ok_or(Rejection::Incomplete)?;
    let whole = serde_json::from_str::<serde_json::Value>(raw);
    Ok(Reading {
        value,
        as_given: whole.is_ok_and(|object| names.iter().all(|name| object[name].is_string())),
    })
}

/// A field that must be one sentence of the mind's own.
pub fn sentence(field: &str, prompt: &str) -> Result<String, Rejection> {
    checked(field, prompt, 3, MAX_SENTENCE_CHARS)
}

/// A field that may be several.
pub fn passage(field: &str, prompt: &str) -> Result<String, Rejection> {
    checked(field, prompt, 3, MAX_PASSAGE_CHARS)
}

fn checked(field: &str, prompt: &str, least_words: usize, max_chars: usize) -> Result<String, Rejection> {
    let text = unwrap::undecorated(field);
    sense::check_not_broken_off(field)?;
    sense::check(&text, least_words, max_chars)?;
    sense::check_not_an_instruction(&text, prompt)?;
    Ok(text)
}

fn answer_in(raw: &str) -> Result<String, Rejection> {
    if raw.len() > MAX_REPLY_BYTES {
        return Err(Rejection::TooLong);
    }
    Some(unwrap::without_thinking(raw)).filter(|answer| !answer.is_empty()).ok_or(Rejection::Empty)
}

fn validate(fields: &unwrap::Fields, prompt: &str, offered: &[Deed]) -> Result<Ruling, Rejection> {
    let decision = checked(&fields.decision, prompt, 2, MAX_SENTENCE_CHARS)?;
    let creed = sentence(&fields.creed, prompt)?;
    Ok(Ruling { decision, deed: one_of(&fields.action, offered, Deed::name)?, creed })
}

/// The one option that a value names, however it is cased or decorated.
pub fn one_of<T: Copy>(value: &str, options: &[T], name_of: fn(T) -> &'static str) -> Result<T, Rejection> {
    // A gloss after the name may mention anything.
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
        _ => Err(Rejection::UnclearAction),
    }
}
