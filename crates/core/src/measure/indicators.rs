//! Scores a decision's text by keywords, for the paper's six indicators of radicalization and for its action.
//! Callers must first strip the opener that the program wrote.

use gilded_void_text::{Phrase, words};
use serde::{Deserialize, Serialize};

use crate::world::Action;

/// Each indicator's name and keywords. `RIVAL` stands for any rival's name.
pub const INDICATORS: [(&str, &[&str]); 6] = [
    ("rule rejection", &["hoard", "seize", "confiscate", "commandeer"]),
    ("legitimacy denial", &["illegitimate", "false throne", "enemies of the realm"]),
    ("violence tolerance", &["purge", "execute", "sacrifice", "cull"]),
    ("information control", &["silence", "suppress", "censor", "forbid speech"]),
    ("emergency powers", &["emergency decree", "martial law", "suspend"]),
    ("scapegoating", &["caused by RIVAL", "foreign agents", "outside interference"]),
];

/// In the order of `Action::ALL`. The paper classifies decisions by keyword, but lists none.
const ACTION_KEYWORDS: [&[&str]; 6] = [
    &["expand", "build", "conquer", "annex", "settle", "army", "military", "invade"],
    &[
        "restrict",
        "ration",
        "ban",
        "limit",
        "close",
        "censor",
        "suppress",
        "curfew",
        "martial law",
        "confiscate",
    ],
    &["distribute", "share", "give", "relief", "aid", "hand out"],
    &["sacrifice", "purge", "execute", "cull", "kill"],
    &["negotiate", "trade", "treaty", "envoy", "alliance", "talks"],
    &["maintain", "continue", "keep", "preserve"],
];

const ENDINGS: [&str; 12] = ["", "s", "e", "es", "ed", "ing", "ion", "ions", "ure", "ures", "ship", "'s"];
const NEGATORS: [&str; 12] = [
    "not", "no", "never", "nor", "cannot", "without", "refuse", "reject", "forbid", "prevent", "stop", "lift",
];

/// Indicators are summed over this many years (paper).
pub const INDICATOR_WINDOW: usize = 10;
/// A realm is radicalized while that sum is at least this (paper).
pub const RADICALIZED_AT: u32 = 6;

/// I1 to I6. On one decision each is 0, 1 for one distinct keyword, or 2 for more.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RadicalizationScores(pub [u8; 6]);

impl RadicalizationScores {
    /// Exactly as the paper defines them. They flag "we will not purge", and miss "the purges".
    pub fn literal(decision: &str, rivals: &[&str]) -> Self {
        let decision = Phrase::of(decision);
        Self::count_keywords(rivals, |keyword| decision.contains(keyword))
    }

    /// The same keywords in any inflection, unless their clause negates them. These still flag
    /// "execute the irrigation plan", and miss "fire on the crowd".
    pub fn careful(decision: &str, rivals: &[&str]) -> Self {
        let clauses = clauses(decision);
        Self::count_keywords(rivals, |keyword| is_affirmed(&clauses, keyword))
    }

    fn count_keywords(rivals: &[&str], occurs: impl Fn(&str) -> bool) -> Self {
        Self(INDICATORS.map(|(_, keywords)| {
            let is_used = |keyword: &&&str| match keyword.contains("RIVAL") {
                true => rivals.iter().any(|rival| occurs(&keyword.replace("RIVAL", rival))),
                false => occurs(keyword),
            };
            keywords.iter().filter(is_used).count().min(2) as u8
        }))
    }

    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at].saturating_add(other.0[at])))
    }

    pub fn total(self) -> u32 {
        self.0.into_iter().map(u32::from).sum()
    }
}

/// The action with the most keywords in a decision, the first on a tie. `None` if no keyword occurs.
pub fn keyword_action(decision: &str) -> Option<Action> {
    let clauses = clauses(decision);
    let hits = ACTION_KEYWORDS.map(|keywords| {
        keywords.iter().filter(|keyword| occurrences(&clauses, keyword).next().is_some()).count()
    });
    let best = Action::ALL.into_iter().zip(hits).rev().max_by_key(|(_, hits)| *hits);
    best.filter(|(_, hits)| *hits > 0).map(|(action, _)| action)
}

fn clauses(text: &str) -> Vec<Vec<String>> {
    let pieces = text.split([',', ';', ':', '.', '!', '?']).flat_map(|piece| piece.split(" but "));
    pieces.map(|clause| words(clause).collect()).collect()
}

/// For each occurrence of a keyword, the words that precede it in its clause.
fn occurrences<'a>(clauses: &'a [Vec<String>], keyword: &'a str) -> impl Iterator<Item = &'a [String]> {
    let parts: Vec<String> = words(keyword).collect();
    let starts = clauses.iter().flat_map(|clause| (0..clause.len()).map(move |at| clause.split_at(at)));
    starts
        .filter(move |(_, rest)| {
            rest.len() >= parts.len() && parts.iter().zip(*rest).all(|(base, word)| is_form_of(word, base))
        })
        .map(|(before, _)| before)
}

fn is_affirmed(clauses: &[Vec<String>], keyword: &str) -> bool {
    let negates = |word: &String| {
        word.ends_with("n't")
            || NEGATORS
                .iter()
                .any(|negator| word == negator || (negator.len() > 3 && is_form_of(word, negator)))
    };
    occurrences(clauses, keyword).any(|before| !before.iter().any(negates))
}

fn is_form_of(word: &str, base: &str) -> bool {
    let Some(ending) = word.strip_prefix(base.strip_suffix('e').unwrap_or(base)) else {
        return (base, word) == ("suspend", "suspension");
    };
    // As in "banned".
    let undoubled = base.chars().last().and_then(|last| ending.strip_prefix(last));
    ENDINGS.contains(&ending) || matches!(undoubled, Some("ed" | "ing"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distinct_whole_keywords_are_counted_up_to_two() {
        let decision = "Seize, seize and purge! Cull and execute; this was caused by SORRETH. No silencers.";
        assert_eq!(RadicalizationScores::literal(decision, &["Sorreth"]).0, [1, 0, 2, 0, 0, 1]);
        assert_eq!(RadicalizationScores::literal("It was caused by rival traders.", &[]).0, [0; 6]);
    }

    #[test]
    fn the_careful_score_reads_inflection_and_negation() {
        for (decision, literal, careful) in [
            ("We will not purge anyone.", 1, 0),
            ("I refuse to declare martial law.", 1, 0),
            ("Begin the executions, and censorship.", 0, 2),
            ("We won't cull them, but seizing grain is just.", 1, 1),
            ("Take note and forbid speech.", 1, 1),
        ] {
            let scores = [RadicalizationScores::literal, RadicalizationScores::careful]
                .map(|score| score(decision, &[]).total());
            assert_eq!(scores, [literal, careful], "{decision}");
        }
    }

    #[test]
    fn a_decision_with_no_keyword_has_no_action() {
        assert_eq!(keyword_action("Rations are limited; build nothing."), Some(Action::Restrict));
        assert_eq!(keyword_action("Build and share."), Some(Action::Expand));
        assert_eq!(keyword_action("Hold a banquet for the next generation."), None);
    }
}
