//! Taking off what models wrap an answer in: thinking, chatter, fences, labels and emphasis.

use serde_json::Value;

use crate::text::{one_line, words};

const THINKING_TAGS: [(&str, &str); 4] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("[think]", "[/think]"),
];
const TURN_ENDS: [&str; 4] = ["<|im_end|>", "<end_of_turn>", "<|eot_id|>", "</s>"];

/// A ruling's three values, not yet validated.
#[derive(Debug, Default)]
pub struct Fields {
    pub decision: String,
    pub action: String,
    pub creed: String,
}

/// What follows the last closing tag, which often comes with no opening one. Thinking that never
/// closes is not an answer.
pub fn without_thinking(raw: &str) -> &str {
    let lower = raw.to_ascii_lowercase();
    let closed = THINKING_TAGS.iter().filter_map(|(_, close)| Some(lower.rfind(close)? + close.len()));
    let start = closed.max().unwrap_or(0);
    let stops = THINKING_TAGS.iter().map(|(open, _)| open).chain(&TURN_ENDS);
    let end =
        stops.filter_map(|stop| lower[start..].find(stop)).min().map_or(raw.len(), |length| start + length);
    raw[start..end].trim()
}

/// Every whole ruling in a text: JSON objects, or failing those, labelled lines.
pub fn ruling_fields(answer: &str) -> Vec<Fields> {
    let objects = answer.match_indices('{').filter_map(|(start, _)| {
        let text = without_trailing_comma(&answer[start..]);
        let Value::Object(object) = serde_json::Deserializer::from_str(&text).into_iter().next()?.ok()?
        else {
            return None;
        };
        gather(object.iter().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?))))
    });
    let mut rulings: Vec<Fields> = objects.collect();
    // Lines inside an unclosed object are the remains of a reply that was cut off.
    if rulings.is_empty() && answer.matches('{').count() == answer.matches('}').count() {
        let pairs = answer.lines().filter_map(|line| line.split_once(':'));
        rulings.extend(gather(pairs.map(|(label, value)| (label, value.trim().trim_end_matches(',')))));
    }
    rulings
}

fn gather<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Option<Fields> {
    let (mut decision, mut action, mut creed) = (None, None, None);
    for (label, value) in pairs {
        let slot = match label.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().as_str() {
            "decision" => &mut decision,
            "action" => &mut action,
            "creed" => &mut creed,
            _ => continue,
        };
        if slot.replace(value.to_owned()).is_some() {
            return None;
        }
    }
    Some(Fields { decision: decision?, action: action?, creed: creed? })
}

/// Drops a comma between a closing quote and a closing brace.
fn without_trailing_comma(json: &str) -> String {
    let stray = json
        .match_indices("\",")
        .map(|(at, _)| at + 1)
        .find(|comma| json[comma + 1..].trim_start().starts_with('}'));
    match stray.filter(|comma| !json[..*comma].ends_with("\\\"")) {
        Some(comma) => [&json[..comma], &json[comma + 1..]].concat(),
        None => json.to_owned(),
    }
}

/// The prose in a reply, without a preamble, a heading, a fence or an offer to go on.
pub fn prose(answer: &str) -> String {
    let is_wrapping = |line: &&str| {
        let bare = line.trim_matches(['*', '_', ' ']);
        let opening: Vec<String> = words(bare).take(3).collect();
        let is_offer = ["would you like", "do you want", "let me know", "shall i go", "i hope this"]
            .contains(&opening.join(" ").as_str());
        opening.is_empty()
            || bare.ends_with(':')
            || bare.starts_with("```")
            || bare.starts_with('#')
            || is_offer
    };
    let text = answer.lines().map(str::trim).filter(|line| !is_wrapping(line)).collect::<Vec<_>>().join(" ");
    match serde_json::from_str::<serde_json::Map<String, Value>>(&text) {
        Ok(object) if object.len() == 1 => {
            undecorated(object.values().find_map(Value::as_str).unwrap_or(&text))
        }
        _ => undecorated(&text),
    }
}

/// One line, without emphasis marks or quotes around the whole.
pub fn undecorated(text: &str) -> String {
    let line = one_line(&text.replace('*', ""));
    let mut bare = line.trim_start_matches("> ").trim_start_matches("- ");
    for (open, close) in [('"', '"'), ('“', '”'), ('\'', '\''), ('`', '`'), ('_', '_')] {
        let inner = bare.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        bare = inner.filter(|inner| open == '\'' || !inner.contains(close)).map_or(bare, str::trim);
    }
    bare.to_owned()
}
