//! Picks a line worth quoting from a ruler's words, and checks a quotation against the log.

use gilded_void_core::history::{CommandId, CommandKind, Provenance, Utterance, Year};
use gilded_void_core::world::CivId;
use gilded_void_text::{excerpt, one_line, reading_seconds, words};

/// About five seconds of speech.
pub const MAX_LINE_CHARS: usize = 84;
const SENTENCE_ENDS: [char; 6] = ['.', '!', '?', '。', '！', '？'];
const LEAST_CLAUSE_CHARS: usize = 28;
/// The beginnings of words that carry fear, want, threat or defiance.
const STRIKING: [&str; 44] = [
    "afraid", "beg", "betray", "blood", "burn", "coerc", "crush", "curse", "dead", "death", "deceiv", "defy",
    "desper", "die", "dread", "dream", "enem", "fear", "forgive", "hate", "hung", "kill", "lie", "mercy",
    "never", "not", "oath", "peril", "promis", "refus", "regret", "reveng", "sacrific", "shame", "spear",
    "starv", "surviv", "suspect", "sword", "tempt", "torn", "trap", "violen", "war",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WordsKind {
    Thought,
    Order,
    /// To a new law.
    Answer,
    /// To that message.
    Reply(CommandId),
    Letter,
    Prayer,
    Testament,
    Creed,
    Dream,
}

/// One text that a ruler wrote.
pub struct RulerWords<'a> {
    pub kind: WordsKind,
    pub text: &'a str,
    pub provenance: &'a Provenance,
}

pub fn ruler_words(year: &Year, civ: CivId) -> Vec<RulerWords<'_>> {
    let (record, decision) = (year.realm(civ), &year.realm(civ).decision);
    let decided = [
        (WordsKind::Thought, decision.thought.as_ref()),
        (WordsKind::Order, decision.text.as_ref()),
        (WordsKind::Answer, decision.answer.as_ref()),
        (WordsKind::Letter, decision.letter.as_ref().map(|letter| &letter.text)),
        (WordsKind::Creed, decision.creed.as_ref()),
    ];
    let uttered: [(_, Option<&Utterance>); 3] = [
        (WordsKind::Prayer, record.prayer.as_ref()),
        (WordsKind::Testament, record.testament.as_ref()),
        (WordsKind::Dream, record.dream()),
    ];
    let uttered = uttered
        .into_iter()
        .chain(record.audiences.iter().map(|it| (WordsKind::Reply(it.command), Some(&it.answer))));
    (decided.into_iter().map(|(kind, text)| Some((kind, text?, &decision.provenance))))
        .chain(uttered.map(|(kind, it)| Some((kind, it?.text.as_ref()?, &it?.provenance))))
        .flatten()
        .map(|(kind, text, provenance)| RulerWords { kind, text, provenance })
        .collect()
}

/// What the Architect wrote to a realm in a year, and the laws that stand there.
pub fn architect_words(year: &Year, civ: CivId) -> impl Iterator<Item = &str> {
    let commands = year.commands.iter().filter(move |queued| queued.command.to.contains(&civ));
    let texts = commands.filter_map(|queued| match &queued.command.kind {
        CommandKind::Decree(text) | CommandKind::Say(text) | CommandKind::Forge { text, .. } => Some(text),
        _ => None,
    });
    texts.chain(year.realm(civ).laws.iter().map(|law| &law.text)).map(String::as_str)
}

/// The most striking sentence or opening clause of at most `limit` characters, with its score.
pub fn best_line(text: &str, limit: usize) -> Option<(String, f32)> {
    let text = one_line(text);
    let mut lines: Vec<(String, f32)> = Vec::new();
    for sentence in sentences(&text) {
        let clauses = sentence.match_indices([',', ';', ':']).map(|(end, _)| &sentence[..end]);
        // A list or a number would be cut in the middle.
        let is_whole = |clause: &&str| {
            let rest = &sentence[clause.len() + 1..];
            rest.starts_with(' ') && !rest.split(' ').take(4).any(|word| word.ends_with(','))
        };
        let clauses = clauses.filter(is_whole).filter(|clause| clause.chars().count() >= LEAST_CLAUSE_CHARS);
        lines.push((sentence.into(), 1.0));
        lines.extend(clauses.map(|clause| (format!("{clause}…"), 0.3)));
        // Some scripts say more in a character, and take longer to read.
        let density = reading_seconds(sentence) / reading_seconds(&"x".repeat(sentence.chars().count()));
        lines.push((excerpt(sentence, (limit as f32 / density) as usize - 4), -3.0));
    }
    let fits = |(line, _): &(String, f32)| reading_seconds(line) <= reading_seconds(&"x".repeat(limit));
    let scored = lines.into_iter().filter(fits).map(|(line, wholeness)| {
        let score = wholeness + force(&line);
        (line, score)
    });
    // A tie goes to the earliest.
    scored.rev().max_by(|a, b| a.1.total_cmp(&b.1))
}

fn force(line: &str) -> f32 {
    let words: Vec<String> = words(line).collect();
    let is_striking =
        |word: &&String| STRIKING.iter().any(|stem| word.starts_with(stem) && word.len() <= stem.len() * 2);
    let is_personal = words.iter().any(|word| word == "i");
    words.iter().filter(is_striking).count().min(3) as f32 + 0.5 * f32::from(is_personal)
        - 1.5 * f32::from(words.len() < 5)
}

pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let ends = text.match_indices(SENTENCE_ENDS).filter_map(|(at, mark)| {
        let end = at + mark.len();
        (!mark.is_ascii() || text[end..].starts_with(' ')).then_some(end)
    });
    let pieces =
        ends.chain([text.len()]).scan(0, |start, end| Some(text[std::mem::replace(start, end)..end].trim()));
    pieces.filter(|sentence| !sentence.is_empty())
}

/// Whether `line` is whole sentences of `source`, or a part of it with an ellipsis at each end that was cut.
pub fn is_quoted_from(line: &str, source: &str) -> bool {
    let plain =
        |text: &str| one_line(text).replace("...", "…").replace(['‘', '’'], "'").replace(['“', '”'], "\"");
    let (line, source) = (plain(line), plain(source));
    let kept = line.trim_matches(['…', ' ']);
    let is_between_sentences = |before: &str, after: &str| {
        before.is_empty() || after.is_empty() || before.ends_with(SENTENCE_ENDS) || before.ends_with('…')
    };
    !kept.is_empty()
        && source.match_indices(kept).any(|(start, _)| {
            let (through, after) = source.split_at(start + kept.len());
            (line.starts_with('…') || is_between_sentences(source[..start].trim_end(), kept))
                && (line.ends_with('…') || is_between_sentences(through, after.trim_start_matches('…')))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    const LETTER: &str = "Greetings. Sorreth, I shall not pay tribute, for I will not be coerced by any crown. We have 1,200 sacks.";

    #[test]
    fn the_best_line_is_the_forceful_one_and_is_cut_at_a_clause() {
        let line = |limit| best_line(LETTER, limit).unwrap().0;
        assert_eq!(line(84), "Sorreth, I shall not pay tribute, for I will not be coerced by any crown.");
        assert_eq!(line(50), "Sorreth, I shall not pay tribute…");
        assert!(best_line(" ", 50).is_none() && best_line(&"粮".repeat(90), 50).is_some());
    }

    #[test]
    fn a_cut_without_an_ellipsis_is_no_longer_a_quotation() {
        for line in
            ["Greetings.", "We  have 1,200 sacks.", "Sorreth, I shall not pay...", "…for I will not be…"]
        {
            assert!(is_quoted_from(line, LETTER), "{line}");
        }
        assert!(is_quoted_from("We starve.", "I do not know... We starve."));
        for line in ["pay tribute…", "Sorreth, I shall", "Sorreth, I shall pay tribute…", "…", ""] {
            assert!(!is_quoted_from(line, LETTER), "{line}");
        }
    }
}
