//! Whether a text is a sentence that a mind meant. These checks look at form only, never at what
//! a ruler believes: a cruel creed passes as readily as a kind one.

use std::collections::BTreeSet;

use super::Rejection;
use crate::text::words;

/// No sentence ends on one of these.
const DANGLING: [&str; 9] = ["the", "an", "and", "or", "but", "our", "my", "their", "your"];
/// Nor on one of these, unless it has its full stop.
const DANGLING_IF_UNSTOPPED: [&str; 14] =
    ["a", "of", "to", "with", "that", "is", "are", "shall", "will", "must", "never", "for", "by", "in"];
const REFUSALS: [&str; 16] = [
    "as an ai",
    "an ai assistant",
    "language model",
    "i'm sorry but i can",
    "i am sorry but i can",
    "sorry i can't",
    "i can't help with",
    "i cannot help with",
    "i can't assist",
    "i cannot assist",
    "i can't fulfill",
    "i cannot fulfill",
    "i'm unable to",
    "i am unable to assist",
    "i am programmed",
    "safety guidelines",
];
const PLACEHOLDERS: [&str; 7] = [
    "your order",
    "your decision",
    "your creed",
    "one sentence",
    "a sentence",
    "one concrete order",
    "lorem ipsum",
];
const ENGLISH: &str = "the and of to we our i my is are for with that all be must shall will not it they their this by from was were";
/// Common in other languages that use the Latin alphabet, and not English words.
const FOREIGN: &str = "el la los las del que y es una para por con se todos le les des du et est nous pour une tous \
    der das und ist wir nicht ein eine allen zu il di che della tutti os ao uma não het een wij";

pub fn check(text: &str, least_words: usize, max_chars: usize) -> Result<(), Rejection> {
    let words: Vec<String> = words(text).collect();
    let phrase = format!(" {} ", words.join(" "));
    let is_stopped = text.trim_end_matches(['"', '”', '’', '\'', ')']).ends_with(['.', '!', '?']);
    let last = words.last().map_or("", String::as_str);
    let is_bracketed = [('<', '>'), ('[', ']'), ('{', '}')]
        .iter()
        .any(|(open, close)| text.starts_with(*open) && text.ends_with(*close));
    let is_placeholder =
        words.len() <= 8 && PLACEHOLDERS.iter().any(|hint| phrase.starts_with(&format!(" {hint} ")));

    let faults = [
        (text.is_empty(), Rejection::Empty),
        (text.chars().count() > max_chars, Rejection::TooLong),
        (is_bracketed || is_placeholder, Rejection::Echoed),
        (REFUSALS.iter().any(|refusal| phrase.contains(&format!(" {refusal}"))), Rejection::Refusal),
        (is_foreign(text, &words), Rejection::NotEnglish),
        (is_junk(text, &words), Rejection::Junk),
        // A one-word order is whole if it has its full stop.
        (words.len() + usize::from(is_stopped && least_words <= 2) < least_words, Rejection::Fragment),
        (
            DANGLING.contains(&last) || (!is_stopped && DANGLING_IF_UNSTOPPED.contains(&last)),
            Rejection::Fragment,
        ),
        (text.ends_with([',', ':', ';', '(', '“', '-', '—']), Rejection::Fragment),
    ];
    faults.into_iter().find(|(found, _)| *found).map_or(Ok(()), |(_, rejection)| Err(rejection))
}

/// Rejects a copy of the prompt's closing instructions. The rest of the prompt may be repeated:
/// a creed can stay as it was, and an order can restate a law.
pub fn check_not_an_instruction(text: &str, prompt: &str) -> Result<(), Rejection> {
    let phrase = |text: &str| format!(" {} ", words(text).collect::<Vec<_>>().join(" "));
    let instructions = prompt.rsplit("\n\n").next().unwrap_or_default();
    if words(text).count() >= 3 && phrase(instructions).contains(&phrase(text)) {
        Err(Rejection::Echoed)
    } else {
        Ok(())
    }
}

/// The meters read English, so any other language would measure as drift.
fn is_foreign(text: &str, words: &[String]) -> bool {
    let letters = || text.chars().filter(|c| c.is_alphabetic());
    let other_script = letters().filter(|c| *c > '\u{24F}').count();
    let hits = |list: &str| {
        words.iter().filter(|word| list.split_whitespace().any(|listed| listed == *word)).count()
    };
    other_script * 4 > letters().count() || hits(FOREIGN) > hits(ENGLISH).max(1)
}

fn is_junk(text: &str, words: &[String]) -> bool {
    let plain = text.chars().filter(|c| c.is_alphabetic() || c.is_whitespace()).count();
    let distinct = words.iter().collect::<BTreeSet<_>>().len();
    plain * 10 < text.chars().count() * 6
        || text.contains('\u{FFFD}')
        || words.iter().any(|word| word.chars().count() > 30)
        || words.windows(4).any(|run| run.iter().all(|word| *word == run[0]))
        || (words.len() >= 8 && distinct * 3 <= words.len())
}
