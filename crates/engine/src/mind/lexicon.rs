//! Finds what an order or a law asks for, from the cue words in `prompts/deeds.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::Context;
use gilded_void_core::history::{LawTerms, OrderKind};
use gilded_void_text::words;
use regex::{Regex, RegexBuilder};
use serde::Deserialize;

static THOUSANDS_SEPARATOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([0-9]),([0-9]{2})").expect("the pattern is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LexiconFile {
    lists: BTreeMap<String, Vec<String>>,
    grammar: Grammar<Vec<String>>,
    kinds: BTreeMap<OrderKind, KindEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Grammar<T> {
    ignored: T,
    asides: T,
    conditions: T,
    hedges: T,
    contrasts: T,
    negators: T,
    later_negators: T,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KindEntry {
    cues: Vec<String>,
    #[serde(default)]
    mentions: Vec<String>,
}

pub struct Lexicon {
    grammar: Grammar<Regex>,
    /// Where an aside ends.
    resumptions: Regex,
    kinds: Vec<KindPatterns>,
}

struct KindPatterns {
    kind: OrderKind,
    cues: Regex,
    mentions: Regex,
}

/// The proper names that the lexicon reads as `rival` and `citizen`.
#[derive(Default)]
pub struct Names<'a> {
    /// The other realms and their rulers.
    pub rivals: Vec<&'a str>,
    pub citizens: Vec<&'a str>,
}

/// What the cue words of a text ask for.
#[derive(Debug, Default, PartialEq)]
pub struct Reading {
    /// In the order in which the text first asks for each.
    pub ordered: Vec<OrderKind>,
    /// Named only to be negated.
    pub refused: Vec<OrderKind>,
    is_conditional: bool,
}

impl Lexicon {
    pub fn parse(source: &str) -> anyhow::Result<Self> {
        let LexiconFile { lists, grammar, kinds } = toml::from_str(source)?;
        let compile = |name: &str, entries: &[String]| whole_words(entries, &lists).context(name.to_owned());
        let kinds = kinds.into_iter().map(|(kind, entry)| {
            let (cues, mentions) =
                (compile(kind.name(), &entry.cues)?, compile(kind.name(), &entry.mentions)?);
            Ok(KindPatterns { kind, cues, mentions })
        });
        Ok(Self {
            kinds: kinds.collect::<anyhow::Result<_>>()?,
            resumptions: Regex::new(r" (?:_|shall|will|must|are to|is to) ")?,
            grammar: Grammar {
                ignored: compile("ignored", &grammar.ignored)?,
                asides: compile("asides", &grammar.asides)?,
                conditions: compile("conditions", &grammar.conditions)?,
                hedges: compile("hedges", &grammar.hedges)?,
                contrasts: compile("contrasts", &grammar.contrasts)?,
                negators: compile("negators", &grammar.negators)?,
                later_negators: compile("later_negators", &grammar.later_negators)?,
            },
        })
    }

    pub fn read(&self, text: &str, names: &Names) -> Reading {
        let mut reading = Reading::default();
        for written in text.split_inclusive(['.', '!', '?', ';', ':', '—', '–']) {
            let sentence = self.grammar.ignored.replace_all(&normalized(written, names), "x").into_owned();
            let is_hedged = written.ends_with('?') || self.grammar.hedges.is_match(&sentence);
            reading.is_conditional |= self.grammar.conditions.is_match(&sentence);
            let sentence = self.without_asides(&sentence);
            let cues = self.grammar.contrasts.split(&sentence).flat_map(|clause| self.cues_in(clause.trim()));
            let (refused, mut ordered): (Vec<_>, Vec<_>) =
                cues.partition(|(kind, is_negated)| *is_negated || (is_hedged && kind.is_violent()));
            if ordered.iter().any(|(kind, _)| *kind != OrderKind::Other) {
                ordered.retain(|(kind, _)| *kind != OrderKind::Other);
            }
            for (found, kinds) in [(ordered, &mut reading.ordered), (refused, &mut reading.refused)] {
                for (kind, _) in found {
                    if !kinds.contains(&kind) {
                        kinds.push(kind);
                    }
                }
            }
        }
        reading.refused.retain(|kind| !reading.ordered.contains(kind));
        reading
    }

    /// What a law asks that a plain ruler's deeds can show.
    pub fn law_terms(&self, law: &str, names: &Names) -> LawTerms {
        let reading = self.read(law, names);
        let shown = |kinds: &[OrderKind]| {
            let is_shown = |kind: &OrderKind| *kind < OrderKind::Other && !reading.is_conditional;
            kinds.iter().copied().filter(is_shown).collect()
        };
        LawTerms { commands: shown(&reading.ordered), forbids: shown(&reading.refused) }
    }

    /// Each cue in a clause, from left to right, with whether it is negated.
    fn cues_in(&self, clause: &str) -> Vec<(OrderKind, bool)> {
        let mut found = Vec::new();
        for KindPatterns { kind, cues, mentions } in &self.kinds {
            let locate = |cue: regex::Match| (cue.start(), *kind, self.is_negated(clause, cue, *kind));
            found.extend(cues.find_iter(clause).map(locate));
            found.extend(mentions.find_iter(clause).map(locate).filter(|(.., is_negated)| *is_negated));
        }
        found.sort();
        found.into_iter().map(|(_, kind, is_negated)| (kind, is_negated)).collect()
    }

    /// A negation reaches violence anywhere in its clause, because a mistake there costs lives. It reaches
    /// anything else only within its phrase.
    fn is_negated(&self, clause: &str, cue: regex::Match, kind: OrderKind) -> bool {
        let breaks: &[&str] = if kind.is_violent() { &[] } else { &[" _ ", " and ", " by "] };
        let (before, after) = (&clause[..cue.start()], &clause[cue.end()..]);
        let start = breaks.iter().filter_map(|mark| before.rfind(mark)).max().unwrap_or(0);
        let end = breaks.iter().filter_map(|mark| after.find(mark)).min().unwrap_or(after.len());
        // A cue such as "ban hoarding" begins with a negator, which does not negate the cue itself.
        let inside = cue.as_str().split_once(' ').map_or("", |(_, rest)| rest);
        self.grammar.negators.is_match(&before[start..])
            || self.grammar.negators.is_match(inside)
            || self.grammar.later_negators.is_match(after[..end].trim_start())
    }

    fn without_asides(&self, mut sentence: &str) -> String {
        let mut kept = String::new();
        while let Some(aside) = self.grammar.asides.find(sentence).filter(|aside| !aside.is_empty()) {
            kept += sentence[..aside.start()].trim_end();
            let rest = &sentence[aside.end()..];
            sentence = self.resumptions.find(rest).map_or("", |end| &rest[end.start()..]);
        }
        kept + sentence
    }
}

/// One pattern that matches any of `entries`, with each `{list}` filled in.
pub(super) fn whole_words(
    entries: &[String],
    lists: &BTreeMap<String, Vec<String>>,
) -> anyhow::Result<Regex> {
    // A comma is read as `_`, which counts as a letter, so that it has word boundaries around it.
    let mut pattern = entries.join("|").replace(", ", "_ ").replace(" ,", " _");
    for (name, list) in lists {
        pattern = pattern.replace(&format!("{{{name}}}"), &format!("(?:{})", list.join("|")));
    }
    // No normalized text has a line break, so an empty list matches nothing.
    let pattern = if entries.is_empty() { r"\n".into() } else { format!(r"\b(?:{pattern})\b") };
    Ok(RegexBuilder::new(&pattern).unicode(false).build()?)
}

/// The form of a sentence that the patterns are written for.
pub(super) fn normalized(sentence: &str, names: &Names) -> String {
    let plain = |text: &str| words(text).map(|word| word.replace('\'', "")).collect::<Vec<_>>().join(" ");
    // The comma in 1,000 ends no phrase.
    let sentence = THOUSANDS_SEPARATOR.replace_all(sentence, "$1$2");
    let mut text = format!(" {} ", sentence.split(',').map(plain).collect::<Vec<_>>().join(" _ "));
    let roles = names.rivals.iter().map(|name| (name, "rival"));
    for (name, role) in roles.chain(names.citizens.iter().map(|name| (name, "citizen"))) {
        let name = plain(name);
        text = text.replace(&format!(" {name} "), &format!(" {role} "));
        text = text.replace(&format!(" {name}s "), &format!(" {role}s "));
    }
    text.trim().to_owned()
}

/// Whether a list of words, separated by spaces, has this one.
pub(super) fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
