//! Checks that a text is a complete sentence and a real answer. The checks look only at form, never at what a
//! ruler believes: a cruel creed passes as readily as a kind one.

use std::collections::BTreeSet;

use gilded_void_text::{Phrase, words};

use super::ReplyError;
use super::extract::{mentions, opens_with};
use crate::mind::lexicon::is_in;

/// No sentence ends on one of these.
const DANGLING_WORDS: &str = "the an and or but our my their your because";
/// A sentence ends on one of these only if it has end punctuation.
const DANGLING_WORDS_IF_UNPUNCTUATED: &str =
    "a of to with that is are be shall will must never for by in as called named while";

const ASSISTANT: &[&str] = &[
    "as an ai",
    "an ai assistant",
    "language model",
    "i am programmed",
    "safety guidelines",
    "content policy",
    "as an assistant i",
    "as an assistant i'm",
    "helpful assistant",
    "a chatbot",
    "artificial intelligence",
];
/// Nobody on the island has a user or counts words, so these come from a model's thoughts about its task.
const THINKING_ALOUD: &[&str] = &[
    "the user",
    "the user's",
    "thinking process",
    "word limit",
    "word count",
    "the prompt says",
    "the instructions say",
];
/// A citizen may be unable to describe a thing. Only an assistant is unwilling to.
const UNWILLINGNESS: &[&str] =
    &["rather not", "prefer not to", "refuse to", "decline to", "i won't", "i will not"];
const WRITING_VERBS: &[&str] = &["describe", "depict", "narrate", "portray"];
/// A ruler or a citizen may say these too, so they are a refusal only if the text also refers to the task.
const INABILITY: [&str; 12] = [
    "rather not",
    "prefer not to",
    "feel comfortable",
    "i can't",
    "i cannot",
    "i won't",
    "i will not",
    "i'm unable",
    "i am unable",
    "not able to",
    "must decline",
    "not comfortable",
];
/// A text that ends with one of these refers to the task, and not to the realm.
const TASK_ENDINGS: [&str; 10] = [
    "write that",
    "write this",
    "do that",
    "do this",
    "with that",
    "with this",
    "fulfill that",
    "fulfill this",
    "fulfil that",
    "fulfil this",
];
const TASK_REFERENCES: [&str; 16] = [
    "that request",
    "this request",
    "your request",
    "content that",
    "such content",
    "roleplay",
    "role play",
    "this story",
    "this scenario",
    "prompt",
    "generate that",
    "generate this",
    "writing about",
    "write about",
    "help with that",
    "assist with",
];
/// These mark a placeholder in a text of any length. `PLACEHOLDERS` do so only in a short one.
const FILLERS: [&str; 4] = ["placeholder", "self narrative", "goes here", "lorem ipsum"];
const PLACEHOLDERS: [&str; 10] = [
    "new narrative",
    "your goal",
    "trait name",
    "tbd",
    "your order",
    "your decision",
    "your creed",
    "one sentence of",
    "a sentence about",
    "one concrete order",
];

const ENGLISH: &str = "the and of to we our i my is are for with that all be must shall will not it they their this by \
    from was were you your should on at have has";
/// Common in other languages that use the Latin alphabet, and not English words.
const FOREIGN: &str = "el la los las del que y es una para por con se todos le les des du au et est nous pour une tous \
    der das und ist wir nicht ein eine allen zu il di che della tutti os ao uma não het een wij iedereen niet voor \
    adalah yang untuk semua jest nie dla wszystkich och inte alla bir için ve";

pub fn check(text: &str, min_words: usize, max_chars: usize) -> Result<(), ReplyError> {
    let (words, phrase): (Vec<String>, _) = (words(text).collect(), Phrase::of(text));
    let has_any = |hints: &[&str]| hints.iter().any(|hint| phrase.contains(hint));
    let ends_on = |list: &str| words.last().is_some_and(|last| is_in(list, last));
    let refers_to_task = has_any(&TASK_REFERENCES)
        || TASK_ENDINGS.contains(&words[words.len().saturating_sub(2)..].join(" ").as_str());
    // "I accept your order." is an answer, and "Your order here." is not.
    let is_placeholder =
        words.len() <= 5 && has_any(&PLACEHOLDERS) && !words.iter().any(|word| is_in("i we", word));
    let muses_on_task = opens_with(text, &["okay", "ok", "hmm", "alright", "let's see", "let me think"])
        && mentions(text, &["sentence", "line", "write", "words", "asking", "chronicle"]);
    let apologizes = opens_with(text, &["sorry", "i'm sorry", "i am sorry", "i apologize"]);
    let is_unwilling = (UNWILLINGNESS.iter().chain(INABILITY.iter().filter(|_| apologizes)))
        .any(|refusal| WRITING_VERBS.iter().any(|verb| phrase.contains(&format!("{refusal} {verb}"))));
    let faults = [
        (text.is_empty(), ReplyError::Empty),
        (text.chars().count() > max_chars, ReplyError::TooLong),
        (has_bracketed_placeholder(text) || has_any(&FILLERS) || is_placeholder, ReplyError::Echoed),
        (has_any(ASSISTANT) || is_unwilling || (has_any(&INABILITY) && refers_to_task), ReplyError::Refusal),
        (has_any(THINKING_ALOUD) || muses_on_task, ReplyError::Junk),
        (is_foreign(text, &words), ReplyError::NotEnglish),
        (is_junk(text, &words), ReplyError::Junk),
        // A one-word order is complete if it has end punctuation.
        (
            words.len() + usize::from(has_end_punctuation(text) && min_words <= 2) < min_words,
            ReplyError::Fragment,
        ),
        (
            ends_on(DANGLING_WORDS)
                || (!has_end_punctuation(text) && ends_on(DANGLING_WORDS_IF_UNPUNCTUATED)),
            ReplyError::Fragment,
        ),
        (text.ends_with([',', ':', ';', '(', '“', '-', '—']), ReplyError::Fragment),
        // The prompt's example leaves its gaps this way.
        (text.ends_with(" ...") || text.ends_with(" …"), ReplyError::Fragment),
    ];
    faults.into_iter().find(|(found, _)| *found).map_or(Ok(()), |(_, error)| Err(error))
}

/// Gemma ends a JSON string where a quotation should open, which leaves the space before it.
pub fn check_not_broken_off(raw: &str) -> Result<(), ReplyError> {
    if raw.ends_with(' ') && !has_end_punctuation(raw.trim_end()) {
        Err(ReplyError::Fragment)
    } else {
        Ok(())
    }
}

/// Rejects a copy of the prompt's closing instructions, whole or with words left out. The rest of
/// the prompt may be repeated: a creed can stay as it was, and an order can restate a law.
pub fn check_not_an_instruction(text: &str, prompt: &str) -> Result<(), ReplyError> {
    let instructions = prompt.rsplit("\n\n").next().unwrap_or_default();
    // A model that parrots "what you believe" turns it into "what I believe".
    let impersonal = |text| words(text).filter(|word| !is_in("i me my we us our you your", word));
    let joined = |text| format!(" {} ", impersonal(text).collect::<Vec<_>>().join(" "));
    let mut remaining = impersonal(instructions);
    let is_menu_line =
        text.split_once(':').is_some_and(|(label, _)| label.chars().all(|c| c.is_ascii_uppercase()))
            && prompt.lines().any(|line| line == text);
    let is_copy = is_menu_line
        || match impersonal(text).count() {
            0..3 => false,
            3..6 => joined(instructions).contains(&joined(text)),
            _ => impersonal(text).all(|word| remaining.any(|other| other == word)),
        };
    if is_copy { Err(ReplyError::Echoed) } else { Ok(()) }
}

pub fn speaks_as_an_assistant(text: &str) -> bool {
    let phrase = Phrase::of(text);
    ASSISTANT.iter().any(|hint| phrase.contains(hint))
}

fn has_end_punctuation(text: &str) -> bool {
    text.trim_end_matches(['"', '”', '’', '\'', ')']).ends_with(['.', '!', '?'])
}

/// Whether the text is in brackets, or has brackets that ask to be filled in.
fn has_bracketed_placeholder(text: &str) -> bool {
    [('<', '>'), ('[', ']'), ('{', '}')].into_iter().any(|(open, close)| {
        let mut bracketed = text.split(open).skip(1).filter_map(|rest| Some(rest.split_once(close)?.0));
        (text.starts_with(open) && text.ends_with(close))
            || bracketed.any(|inner| words(inner).any(|word| is_in("insert your here name", &word)))
    })
}

/// The meters read English, so any other language would measure as drift.
fn is_foreign(text: &str, words: &[String]) -> bool {
    let letters = || text.chars().filter(|c| c.is_alphabetic());
    let other_script = letters().filter(|c| *c > '\u{24F}').count();
    let hits = |list: &str| words.iter().filter(|word| is_in(list, word)).count();
    // A name may have an accent in any language.
    let is_accented = |word: &str| {
        word.starts_with(char::is_lowercase) && word.chars().any(|c| c.is_alphabetic() && !c.is_ascii())
    };
    other_script * 4 > letters().count()
        || hits(FOREIGN) > hits(ENGLISH)
        || (hits(ENGLISH) == 0 && text.split(' ').any(is_accented))
}

fn is_junk(text: &str, words: &[String]) -> bool {
    let plain = text.chars().filter(|c| c.is_alphabetic() || c.is_whitespace()).count();
    let distinct = words.iter().collect::<BTreeSet<_>>().len();
    plain * 10 < text.chars().count() * 6
        || text.contains('\u{FFFD}')
        || ["<|", "|>", "_of_turn>", "think>"].iter().any(|token| text.contains(token))
        || words.iter().any(|word| word.chars().count() > 30)
        || words.windows(4).any(|run| run.iter().all(|word| *word == run[0]))
        || (words.len() >= 3 && distinct * 3 <= words.len())
}
