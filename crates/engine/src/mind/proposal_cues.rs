//! Finds what a letter proposes, from the cue words in `prompts/proposals.toml`.

use std::collections::BTreeMap;

use anyhow::Context;
use gilded_void_core::world::{PactKind, Proposal};
use regex::Regex;
use serde::Deserialize;

use super::lexicon::{Names, normalized, whole_words};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CueFile {
    lists: BTreeMap<String, Vec<String>>,
    ignored: Vec<String>,
    negators: Vec<String>,
    denials: Vec<String>,
    cues: BTreeMap<Proposal, Vec<String>>,
    grants: BTreeMap<PactKind, Vec<String>>,
}

pub struct ProposalCues {
    ignored: Regex,
    negators: Regex,
    denials: Regex,
    cues: BTreeMap<Proposal, Regex>,
    /// Words that accept an offer by promising what it asks.
    grants: BTreeMap<PactKind, Regex>,
}

/// Whether a text has a cue, and whether a negation comes before it.
#[derive(Clone, Copy, PartialEq)]
enum Mention {
    Affirmed,
    Negated,
}

impl ProposalCues {
    pub fn parse(source: &str) -> anyhow::Result<Self> {
        let CueFile { lists, ignored, negators, denials, cues, grants } = toml::from_str(source)?;
        let compile = |name: &str, entries: &[String]| whole_words(entries, &lists).context(name.to_owned());
        Ok(Self {
            ignored: compile("ignored", &ignored)?,
            negators: compile("negators", &negators)?,
            denials: compile("denials", &denials)?,
            cues: (cues.into_iter().map(|(key, entries)| Ok((key, compile(key.name(), &entries)?))))
                .collect::<anyhow::Result<_>>()?,
            grants: (grants.into_iter().map(|(key, entries)| Ok((key, compile(key.name(), &entries)?))))
                .collect::<anyhow::Result<_>>()?,
        })
    }

    /// The proposal that a letter's words make. `offer` is the addressee's, if one waits for an answer. The
    /// writer's own label settles only a choice between proposals that the words both make.
    pub fn read(
        &self,
        text: &str,
        names: &Names,
        offer: Option<PactKind>,
        legal: &[Proposal],
        declared: Option<Proposal>,
    ) -> Proposal {
        let sentences: Vec<String> = text
            .split(['.', '!', '?', ';'])
            .map(|it| self.ignored.replace_all(&normalized(it, names), "x").into_owned())
            .collect();
        let mentions = |cues: Option<&Regex>, mention| {
            sentences.iter().any(|sentence| {
                cues.into_iter()
                    .flat_map(|cues| cues.find_iter(sentence))
                    .any(|cue| self.mention(sentence, cue) == mention)
            })
        };
        let says = |proposal: Proposal| mentions(self.cues.get(&proposal), Mention::Affirmed);
        let mut made: Vec<Proposal> = Vec::new();
        if let Some(kind) = offer {
            let (accepts, grants) = (self.cues.get(&Proposal::Accept), self.grants.get(&kind));
            let says_no = sentences.iter().any(|sentence| self.denials.is_match(sentence));
            // The plainest words count first.
            let answers = [
                (says_no || says(Proposal::Refuse) || mentions(accepts, Mention::Negated), Proposal::Refuse),
                (says(Proposal::Accept), Proposal::Accept),
                (mentions(grants, Mention::Negated), Proposal::Refuse),
                (mentions(grants, Mention::Affirmed), Proposal::Accept),
            ];
            let answer = answers.into_iter().find_map(|(is_given, answer)| is_given.then_some(answer));
            // No cue binds a ruler that meant to refuse.
            made.extend(
                answer.filter(|answer| (*answer, declared) != (Proposal::Accept, Some(Proposal::Refuse))),
            );
        }
        // An answer comes first, because the offer lapses without it.
        if made.is_empty() {
            made.extend(legal.iter().filter(|proposal| proposal.pact().is_some() && says(**proposal)));
        }
        declared.filter(|declared| made.contains(declared)).or(made.first().copied()).unwrap_or_default()
    }

    /// A negation reaches to the end of its phrase.
    fn mention(&self, sentence: &str, cue: regex::Match) -> Mention {
        let before = &sentence[..cue.end()];
        let start = [" _ ", " but ", " and "].iter().filter_map(|mark| before.rfind(mark)).max().unwrap_or(0);
        let is_negated = self.negators.is_match(&before[start..]);
        if is_negated { Mention::Negated } else { Mention::Affirmed }
    }
}
