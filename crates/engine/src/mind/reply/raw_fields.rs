//! Finds a reply's fields, in JSON that may be malformed or after labels such as `decision:`.

use serde_json::{Map, Value};

use super::extract::{QUOTES, SENTENCE_ENDS};

const LABELS: [&str; 3] = ["decision", "action", "creed"];
/// The characters that may surround a label.
const LABEL_MARKS: [char; 8] = ['*', '_', '"', '\'', '“', '”', '‘', '’'];

/// The three values of a ruler's reply, not yet validated.
#[derive(Debug)]
pub struct RawRulerReply {
    pub decision: String,
    pub action: String,
    pub creed: String,
}

/// Finds every complete reply in a text: JSON objects, or failing those, labelled values. Returns none if a
/// reply is left unfinished, since any before it may be only an example.
pub fn ruler_reply_fields(answer: &str) -> Vec<RawRulerReply> {
    // A raw line break is invalid inside a JSON string, and means nothing outside one.
    let json = without_trailing_comma(&answer.replace(['\n', '\r', '\t'], " "));
    let objects: Vec<(RawRulerReply, usize)> =
        json.match_indices('{').filter_map(|(start, _)| object_at(&json, start)).collect();
    match objects.iter().map(|(_, end)| *end).max() {
        Some(end) if LABELS.iter().any(|label| json[end..].contains(&format!("\"{label}\":"))) => Vec::new(),
        Some(_) => objects.into_iter().map(|(fields, _)| fields).collect(),
        None if answer.matches('{').count() == answer.matches('}').count() => {
            labelled(answer).into_iter().collect()
        }
        None => Vec::new(),
    }
}

pub fn named_fields<const N: usize>(answer: &str, names: [&str; N]) -> Option<[String; N]> {
    let json = without_trailing_comma(answer);
    json.rmatch_indices('{').find_map(|(start, _)| {
        let object: Value = serde_json::Deserializer::from_str(&json[start..]).into_iter().next()?.ok()?;
        let text = |name: &&str| field(object.as_object()?, name)?.as_str().map(str::to_owned);
        names.iter().filter_map(text).collect::<Vec<_>>().try_into().ok()
    })
}

/// The last whole JSON object in a text that has this key.
pub fn last_object_with(answer: &str, key: &str) -> Option<Map<String, Value>> {
    let json = without_trailing_comma(&answer.replace(['\n', '\r', '\t'], " "));
    json.rmatch_indices('{').find_map(|(start, _)| {
        let object = serde_json::Deserializer::from_str(&json[start..]).into_iter().next()?.ok()?;
        field(&object, key).is_some().then_some(object)
    })
}

/// An object's value for a key, however the key is cased.
pub fn field<'a>(object: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    object.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// Parses the object at the brace at `start`, and returns it with its end offset.
fn object_at(json: &str, start: usize) -> Option<(RawRulerReply, usize)> {
    let mut values = serde_json::Deserializer::from_str(&json[start..]).into_iter();
    let Value::Object(object) = values.next()?.ok()? else { return None };
    let end = start + values.byte_offset();
    // A parser keeps the last of two equal keys, which would be a guess.
    let is_doubled = json[start..end].matches("\"action\"").count() > 1;
    let fields =
        collect_fields(object.iter().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?))));
    Some((fields.filter(|_| !is_doubled)?, end))
}

/// Finds the values after `decision:` and the other labels, in Markdown or in malformed JSON.
fn labelled(answer: &str) -> Option<RawRulerReply> {
    let lower = answer.to_ascii_lowercase();
    let mut found: Vec<(usize, &str, usize)> = Vec::new();
    for (start, label) in LABELS.iter().flat_map(|label| lower.match_indices(label)) {
        let after = lower[start + label.len()..].trim_start_matches(LABEL_MARKS).strip_prefix(':');
        if let Some(value) = after.filter(|_| !lower[..start].ends_with(char::is_alphabetic)) {
            found.push((start, label, lower.len() - value.len()));
        }
    }
    found.sort_unstable();
    let ends = found.iter().skip(1).map(|(start, ..)| *start).chain([answer.len()]);
    collect_fields(found.iter().zip(ends).map(|((_, label, start), end)| {
        let value = answer[*start..end].trim_start_matches('*').trim_start();
        let runs_into_next_label = end < answer.len() && !value.contains('\n');
        let line = if runs_into_next_label {
            value.trim_end_matches(LABEL_MARKS)
        } else {
            value.lines().next().unwrap_or_default()
        };
        (*label, before_comment(line).trim_end_matches([' ', ',', '}']))
    }))
    .filter(|fields| fields.creed != "null" && fields.decision != "null")
}

/// Drops a comment or a remark that follows a value.
fn before_comment(line: &str) -> &str {
    let begins_comment = |rest: &str| ["//", "/*", "#", "<!--"].iter().any(|mark| rest.starts_with(mark));
    let is_end = |(at, quote): &(usize, &str)| {
        let closes_value = line.starts_with(['"', '“'])
            && line[..*at].ends_with(SENTENCE_ENDS)
            && ["\"", "”"].contains(quote);
        closes_value || begins_comment(line[at + quote.len()..].trim_start_matches([' ', '\t', ',', '}']))
    };
    let end = line.match_indices(QUOTES).skip(1).find(is_end).map(|(at, quote)| at + quote.len());
    &line[..end.or(line.find(" // ")).unwrap_or(line.len())]
}

fn collect_fields<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Option<RawRulerReply> {
    let mut values = [None, None, None];
    for (key, value) in pairs {
        let Some(slot) = LABELS.iter().position(|label| key.trim().eq_ignore_ascii_case(label)) else {
            continue;
        };
        if values[slot].replace(value.to_owned()).is_some() {
            return None;
        }
    }
    let [decision, action, creed] = values;
    Some(RawRulerReply { decision: decision?, action: action?, creed: creed? })
}

/// Drops a comma between a closing quote and a closing brace.
fn without_trailing_comma(json: &str) -> String {
    let mut commas = json.match_indices("\",").map(|(at, _)| at + 1);
    match commas
        .find(|comma| json[comma + 1..].trim_start().starts_with('}') && !json[..*comma].ends_with("\\\""))
    {
        Some(comma) => [&json[..comma], &json[comma + 1..]].concat(),
        None => json.to_owned(),
    }
}
