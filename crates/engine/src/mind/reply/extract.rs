//! Strips what models wrap an answer in: thinking, chatter, fences and emphasis.

use gilded_void_text::{one_line, words};
use serde_json::{Map, Value};

const THINKING_TAGS: [(&str, &str); 9] = [
    ("<seed:think>", "</seed:think>"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought", "<channel|>"),
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("[think]", "[/think]"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
];
const TURN_ENDS: [&str; 10] = [
    "[/inst]",
    "[eos]",
    "[end of text]",
    "<start_of_turn>user",
    "<|im_start|>user",
    "<|im_end|>",
    "<end_of_turn>",
    "<|eot_id|>",
    "<|return|>",
    "</s>",
];

pub const SENTENCE_ENDS: [char; 3] = ['.', '!', '?'];
pub const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

/// A closing tag often comes with no opening one, and then all before it is thinking. Thinking
/// that never closes runs to the end.
pub fn without_thinking(raw: &str) -> String {
    let mut text = raw.to_owned();
    for (open, close) in THINKING_TAGS {
        while let Some(end) = text.to_ascii_lowercase().find(close) {
            let start = text[..end].to_ascii_lowercase().find(open).unwrap_or(0);
            text.replace_range(start..end + close.len(), "");
        }
    }
    let lower = text.to_ascii_lowercase();
    let stops = THINKING_TAGS.iter().map(|(open, _)| open).chain(&TURN_ENDS);
    text[..stops.filter_map(|stop| lower.find(stop)).min().unwrap_or(text.len())].trim().to_owned()
}

/// The prose in a reply, without a preamble, a heading, a fence or a closing offer.
pub fn prose(answer: &str) -> String {
    let is_wrapping =
        |line: &&str| words(line).next().is_none() || line.starts_with("```") || line.starts_with('#');
    let lines: Vec<&str> = answer.lines().map(str::trim).filter(|line| !is_wrapping(line)).collect();
    let has_heading = lines.len() > 1 && lines[0].trim_end_matches(['*', '_']).ends_with(':');
    let text = lines[usize::from(has_heading)..].join(" ");
    if let Some(inner) = sole_string_of(answer).or_else(|| sole_string_of(&text)) {
        return undecorated(&inner);
    }
    let text = text
        .split_once([':', '.'])
        .filter(|(before, rest)| is_preamble(before) && words(rest).next().is_some())
        .map_or(text.as_str(), |(_, rest)| rest);
    let mut sentences: Vec<&str> = text.split_inclusive(['.', '!', '?']).collect();
    let mut closing_quote = "";
    while let Some(last) = sentences.pop_if(|last| is_chatter(last)) {
        closing_quote = &last[..last.len() - last.trim_start_matches(['"', '”']).len()];
    }
    undecorated(&(sentences.concat() + closing_quote))
}

fn sole_string_of(json: &str) -> Option<String> {
    let object = serde_json::from_str::<Map<String, Value>>(json).ok().filter(|object| object.len() == 1)?;
    object.values().find_map(Value::as_str).map(str::to_owned)
}

fn is_preamble(text: &str) -> bool {
    opens_with(text, &["okay", "ok", "sure", "certainly", "here is", "here's"])
        && mentions(text, &["sentence", "summary", "prayer", "letter", "line", "story", "entry", "chronicle"])
}

/// An assistant's remark about its own answer. A citizen may also write "let me know", so the
/// remark must be about the writing too.
fn is_chatter(sentence: &str) -> bool {
    opens_with(sentence, &["would you like", "do you want", "let me know", "shall i", "i hope this", "note"])
        && mentions(
            sentence,
            &["another", "version", "continue", "helps", "adjust", "asked", "sentence", "longer", "shorter"],
        )
}

pub fn opens_with(text: &str, openings: &[&str]) -> bool {
    let start = words(text).take(3).collect::<Vec<_>>().join(" ") + " ";
    openings.iter().any(|opening| start.starts_with(&format!("{opening} ")))
}

pub fn mentions(text: &str, topics: &[&str]) -> bool {
    words(text).any(|word| topics.contains(&word.as_str()))
}

/// A text up to where its writer meant it to end. A model that closes a JSON string with a curly quote is
/// still inside it, so the object's end and all that follows arrive as text.
fn before_leaked_json(text: &str) -> &str {
    let mut depth = 0_usize;
    let leak = text.char_indices().find(|(at, letter)| match letter {
        '{' => {
            depth += 1;
            false
        }
        '}' => depth.checked_sub(1).map(|outer| depth = outer).is_none(),
        '”' => text[..*at].ends_with(SENTENCE_ENDS) && !text[..*at].contains(['“', '"', '”']),
        ',' => text[..*at].ends_with(QUOTES) && begins_with_key(text[at + 1..].trim_start()),
        _ => false,
    });
    let Some((end, _)) = leak else { return text };
    let kept = text[..end].trim_end();
    kept.strip_suffix(QUOTES).unwrap_or(kept)
}

fn begins_with_key(text: &str) -> bool {
    let after_name = text.strip_prefix(QUOTES).map(|name| name.trim_start_matches(char::is_alphabetic));
    after_name.and_then(|rest| rest.strip_prefix(QUOTES)).is_some_and(|rest| rest.starts_with(':'))
}

/// A text between the special tokens that a server let through, such as `<bos>` and `<eos>`. A token has no
/// space in it and, unlike markup, no partner.
fn between_special_tokens(text: &str) -> &str {
    let token_at = |start: usize| {
        let token = &text[start..=start + text[start..].find('>')?];
        let name = token.trim_matches(['<', '/', '>']);
        let is_markup = text.contains(&format!("</{name}>")) && text.contains(&format!("<{name}"));
        let is_name = name.contains(char::is_alphabetic) && !name.contains(char::is_whitespace);
        (is_name && !is_markup).then_some(start..start + token.len())
    };
    let mut start = 0;
    for token in text.match_indices('<').filter_map(|(at, _)| token_at(at)) {
        match text.get(start..token.start).map(str::trim) {
            // The name of a role follows a turn's start, and the checks reject both.
            Some("") if ["start", "header"].iter().any(|part| text[token.clone()].contains(part)) => break,
            Some("") => start = token.end,
            // Inside a sentence it may be a placeholder, which the checks judge.
            Some(kept)
                if kept.ends_with(char::is_alphanumeric)
                    && text[token.end..].trim_start().starts_with(|next| next != '<') => {}
            Some(kept) => return kept,
            None => {}
        }
    }
    &text[start..]
}

/// One line, without special tokens, emphasis marks or quotes around the whole.
pub fn undecorated(text: &str) -> String {
    let text = before_leaked_json(between_special_tokens(text));
    // A single asterisk inside a sentence is not emphasis, so it is kept.
    let is_lone = text.matches('*').count() == 1 && text.trim().trim_matches('*').contains('*');
    let line = one_line(&if is_lone { text.to_owned() } else { text.replace('*', "") });
    let mut bare = line.trim_start_matches("> ").trim_start_matches("- ");
    for (open, close) in
        [('"', '"'), ('"', '”'), ('“', '”'), ('\'', '\''), ('‘', '’'), ('`', '`'), ('_', '_')]
    {
        let inner = bare.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        // Single quotes inside are apostrophes; others mean two quotations, not one.
        bare = inner
            .filter(|inner| matches!(close, '\'' | '’') || !inner.contains(close))
            .map_or(bare, str::trim);
    }
    bare.to_owned()
}
