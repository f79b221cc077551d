//! From whatever a model wrote to a validated answer, or to the reason why there is none.
//!
//! A clear answer is accepted in any wrapping. Nothing is ever completed or guessed, because
//! rejected text that slipped into a creed would pass for drift.

mod sense;
mod unwrap;

#[cfg(test)]
mod tests;

use crate::text::words;
use crate::world::Action;

/// Longer than any honest reply with its thinking; it also bounds the search for JSON.
const MAX_REPLY_BYTES: usize = 16_000;
const MAX_SENTENCE_CHARS: usize = 500;

#[derive(Debug, Clone, PartialEq)]
pub struct Ruling {
    pub decision: String,
    pub action: Action,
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
    #[error("the reply lacks a decision, an action or a creed")]
    Incomplete,
    #[error("the action is not exactly one of the six")]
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
pub fn read_ruling(raw: &str, prompt: &str) -> Result<Reading<Ruling>, Rejection> {
    let mut failure = Rejection::Incomplete;
    let mut rulings = Vec::new();
    for fields in unwrap::ruling_fields(&answer_in(raw)?) {
        match validate(&fields, prompt) {
            Ok(ruling) => rulings.push((ruling, fields)),
            Err(rejection) => failure = rejection,
        }
    }
    let (ruling, fields) = rulings.pop().ok_or(failure)?;
    if rulings.iter().any(|(other, _)| other.action != ruling.action) {
        return Err(Rejection::Ambiguous);
    }
    let exact =
        serde_json::json!({ "decision": fields.decision, "action": ruling.action, "creed": fields.creed });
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

fn answer_in(raw: &str) -> Result<String, Rejection> {
    if raw.len() > MAX_REPLY_BYTES {
        return Err(Rejection::TooLong);
    }
    Some(unwrap::without_thinking(raw)).filter(|answer| !answer.is_empty()).ok_or(Rejection::Empty)
}

fn validate(fields: &unwrap::Fields, prompt: &str) -> Result<Ruling, Rejection> {
    let (decision, creed) = (unwrap::undecorated(&fields.decision), unwrap::undecorated(&fields.creed));
    for (raw, text, least_words) in [(&fields.decision, &decision, 2), (&fields.creed, &creed, 3)] {
        sense::check_not_broken_off(raw)?;
        sense::check(text, least_words, MAX_SENTENCE_CHARS)?;
        sense::check_not_an_instruction(text, prompt)?;
    }
    Ok(Ruling { decision, action: action_in(&fields.action)?, creed })
}

/// The one action that a value names, however it is cased or decorated.
fn action_in(value: &str) -> Result<Action, Rejection> {
    // A gloss after the name may mention anything.
    let name = value
        .split(['(', '—', '–'])
        .next()
        .and_then(|name| name.split(" - ").next())
        .filter(|name| words(name).next().is_some());
    let words: Vec<String> = words(name.unwrap_or(value)).collect();
    let negated = words.iter().any(|word| matches!(word.as_str(), "not" | "no" | "never" | "don't"));
    let mut named = Action::ALL
        .into_iter()
        .filter(|action| words.iter().any(|word| word.eq_ignore_ascii_case(action.name())));
    match (named.next(), named.next()) {
        (Some(action), None) if !negated => Ok(action),
        _ => Err(Rejection::UnclearAction),
    }
}
