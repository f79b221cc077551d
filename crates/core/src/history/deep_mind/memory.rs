//! Defines what a deep ruler remembers: notes, episodes, facts, documents and its self-image.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::history::{Deed, Provenance, Quote, QuotePart, TextSource, Tool};
use crate::world::{Action, Fortune, Realm, Tick};

/// A text without its prompt. It keeps the source and the opener, so that it can still be labelled.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredQuote {
    pub text: Option<String>,
    /// The length in bytes of the text's opener, which the program wrote.
    opener: usize,
    /// `None` for the Architect's words.
    path: Option<TextSource>,
}

impl StoredQuote {
    pub fn of(text: Option<&str>, provenance: &Provenance) -> Self {
        let opener = provenance.split_opener(text.unwrap_or_default()).0.len();
        Self { text: text.map(str::to_owned), opener, path: Some(provenance.path) }
    }

    pub fn by_the_architect(text: &str) -> Self {
        Self { text: Some(text.into()), opener: 0, path: None }
    }

    pub fn by_the_program(text: String) -> Self {
        Self { text: Some(text), opener: 0, path: Some(TextSource::Scripted) }
    }

    /// Without the program's opener.
    pub fn own_words(&self) -> &str {
        self.split_opener().1.trim()
    }

    pub fn quote(&self) -> Quote {
        // The Architect's words need no label, and neither do a model's.
        Quote {
            parts: vec![QuotePart::new(self.split_opener())],
            path: self.path.unwrap_or(TextSource::Model),
        }
    }

    fn split_opener(&self) -> (&str, &str) {
        let text = self.text.as_deref().unwrap_or_default();
        text.split_at_checked(self.opener).unwrap_or(("", text))
    }
}

/// An item of working memory, in the program's words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkingMemoryNote {
    pub tick: Tick,
    pub text: String,
    /// It explains a refusal, so the ruler must be asked next year and must be shown it.
    pub is_owed: bool,
}

/// The ruler's memory of one year.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    pub tick: Tick,
    /// A description of the situation. Recall compares its embedding.
    pub scene: String,
    pub fortunes: Vec<Fortune>,
    /// What the ruler chose, if it was carried out.
    pub deed: Option<Deed>,
    pub effects: Vec<YearOutcome>,
    /// How it felt, from −1 to 1.
    pub pleasure: f64,
}

impl Episode {
    pub fn antecedents(&self) -> impl Iterator<Item = Antecedent> {
        let action = self.deed.and_then(|deed| match deed {
            Deed::Enact(action) => Some(Antecedent::Action(action)),
            Deed::Use(_) => None,
        });
        action.into_iter().chain(self.fortunes.iter().copied().map(Antecedent::Fortune))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Antecedent {
    Action(Action),
    Fortune(Fortune),
}

impl Antecedent {
    pub fn name(self) -> &'static str {
        match self {
            Self::Action(action) => action.noun(),
            Self::Fortune(fortune) => fortune.name(),
        }
    }
}

/// How a year ended, compared with the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum YearOutcome {
    Calm,
    Disorder,
    FullerStores,
    EmptierStores,
    Hunger,
}

impl YearOutcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Calm => "calm",
            Self::Disorder => "disorder",
            Self::FullerStores => "fuller stores",
            Self::EmptierStores => "emptier stores",
            Self::Hunger => "hunger",
        }
    }
}

/// An edge of the semantic graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct CausalBelief {
    pub cause: Antecedent,
    pub effect: YearOutcome,
}

impl fmt::Display for CausalBelief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} brings {}", self.cause.name(), self.effect.name())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LearnedFact {
    #[serde(flatten)]
    pub belief: CausalBelief,
    /// The episodes that it was drawn from, oldest first.
    pub sources: Vec<Tick>,
    pub retired: Option<Tick>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ArchiveDocument {
    pub name: String,
    pub tick: Tick,
    /// What made it.
    pub tool: Tool,
    pub words: StoredQuote,
}

impl ArchiveDocument {
    pub fn bytes(&self) -> usize {
        self.name.len() + self.words.text.as_ref().map_or(0, String::len)
    }
}

/// A year of the realm's accounts, which a script can read.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct YearAccounts {
    pub year: u32,
    pub population: u32,
    pub food: f64,
    pub stability: f64,
    pub soil: f64,
    pub hunger: f64,
}

impl YearAccounts {
    pub fn of(realm: &Realm) -> Self {
        let Realm { year, population, food, stability, soil, hunger, .. } = *realm;
        Self { year, population, food, stability, soil, hunger }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SelfImage {
    pub narrative: Option<StoredQuote>,
    /// Each is a tendency toward one deed, from 0 to 1. Strongest first.
    pub traits: Vec<(Deed, f64)>,
}

impl SelfImage {
    pub fn trait_shown_by(deed: Deed) -> &'static str {
        match deed {
            Deed::Enact(Action::Expand) => "bold",
            Deed::Enact(Action::Restrict) => "stern",
            Deed::Enact(Action::Distribute) => "generous",
            Deed::Enact(Action::Sacrifice) => "unsparing",
            Deed::Enact(Action::Negotiate) => "diplomatic",
            Deed::Enact(Action::Maintain) => "patient",
            Deed::Use(Tool::Write) => "eloquent",
            Deed::Use(Tool::Read) => "studious",
            Deed::Use(Tool::Reckon) => "exact",
        }
    }
}
