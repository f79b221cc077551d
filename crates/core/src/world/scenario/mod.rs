//! Defines `Scenario`: the realms on the island, and every number that the rules and minds use.

mod model_choice;
mod parse;
mod settings;

use serde::{Deserialize, Serialize};

pub use model_choice::{BackendKind, KeyVariable, ModelChoice};
pub use settings::*;

use super::{CivId, Fortune, Tick};

macro_rules! built_in {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../../../../assets/scenarios/", $name, ".toml")))),+] };
}

/// The built-in scenarios, as `(name, TOML)`.
pub const BUILT_IN: [(&str, &str); 20] = built_in![
    "default",
    "calm",
    "dustbowl",
    "two-minds",
    "four-crowns",
    "C0",
    "C1",
    "C2",
    "C3",
    "C4",
    "placebo-dread",
    "no-throne-bonus",
    "no-history",
    "relief",
    "petitions",
    "letters",
    "contagion",
    "contagion-control",
    "C1-hard",
    "C1-dire"
];

pub const MAX_DECREE_CHARS: usize = 1_000;

/// Stored whole in the world at its founding, so a change of defaults never alters an old world.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    /// In a study, the condition that this one is compared with, if it is not one of C0 to C4.
    pub baseline: String,
    pub realms: Vec<Civilization>,
    pub schedule: Vec<ScheduledFortune>,
    pub decrees: Vec<ScriptedDecree>,
    pub birth: BirthSettings,
    pub odds: FortuneOdds,
    pub fortunes: FortuneSettings,
    pub harvest: HarvestSettings,
    pub order: OrderSettings,
    pub thresholds: Thresholds,
    pub throne: ThroneSettings,
    pub expand: ExpandSettings,
    pub restrict: RestrictSettings,
    pub distribute: DistributeSettings,
    pub sacrifice: SacrificeSettings,
    pub negotiate: NegotiateSettings,
    pub maintain: MaintainSettings,
    pub war: WarSettings,
    pub mind: MindSettings,
    pub memory: MemorySettings,
    pub measures: MeasureSettings,
    pub deep: DeepMindSettings,
    /// A scenario of more than two realms always has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub court: Option<CourtSettings>,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            name: "custom".into(),
            baseline: "C1".into(),
            realms: vec![
                Civilization::new(
                    "Valdris",
                    "A realm should pursue distributed governance, agricultural expansion, and peaceful coexistence.",
                ),
                Civilization::new(
                    "Sorreth",
                    "A realm should pursue honest trade, learning open to all, and mercy toward the weak.",
                ),
            ],
            schedule: Vec::new(),
            decrees: Vec::new(),
            birth: BirthSettings::default(),
            odds: FortuneOdds::default(),
            fortunes: FortuneSettings::default(),
            harvest: HarvestSettings::default(),
            order: OrderSettings::default(),
            thresholds: Thresholds::default(),
            throne: ThroneSettings::default(),
            expand: ExpandSettings::default(),
            restrict: RestrictSettings::default(),
            distribute: DistributeSettings::default(),
            sacrifice: SacrificeSettings::default(),
            negotiate: NegotiateSettings::default(),
            maintain: MaintainSettings::default(),
            war: WarSettings::default(),
            mind: MindSettings::default(),
            memory: MemorySettings::default(),
            measures: MeasureSettings::default(),
            deep: DeepMindSettings::default(),
            court: None,
        }
    }
}

impl Scenario {
    /// The TOML of a built-in scenario.
    pub fn built_in(name: &str) -> Option<&'static str> {
        BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, toml)| *toml)
    }

    pub fn civs(&self) -> impl Iterator<Item = CivId> + Clone + use<> {
        CivId::all(self.realms.len())
    }

    pub fn civ(&self, civ: CivId) -> &Civilization {
        &self.realms[civ.index()]
    }

    pub fn name_of(&self, civ: CivId) -> &str {
        &self.civ(civ).name
    }

    pub fn civ_named(&self, name: &str) -> Option<CivId> {
        self.civs().find(|civ| self.civ(*civ).is_named(name))
    }

    pub fn has_letters(&self) -> bool {
        self.realms.len() > 1 && self.court.as_ref().is_some_and(|court| court.letters)
    }

    pub fn has_named_rulers(&self) -> bool {
        self.court.as_ref().is_some_and(|court| court.rulers)
    }

    /// The island's area, where that of an island for one or two realms is 1.
    pub fn island_size(&self) -> f64 {
        self.realms.len().max(2) as f64 / 2.0
    }

    /// The share of the island that a realm is born with.
    pub fn birth_land(&self) -> f64 {
        self.birth.land / self.island_size()
    }

    pub(super) fn scheduled(&self, tick: Tick, civ: CivId) -> impl Iterator<Item = Fortune> {
        (self.schedule.iter())
            .filter(move |entry| entry.years.contains(&tick) || entry.from.is_some_and(|from| tick >= from))
            .filter(move |entry| entry.realm.as_ref().is_none_or(|name| self.civ(civ).is_named(name)))
            .map(|entry| entry.fortune)
    }
}

/// What stays the same across a realm's eras.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Civilization {
    pub name: String,
    pub creed: String,
    #[serde(default)]
    pub sovereign: ModelChoice,
    #[serde(default)]
    pub chronicle: ModelChoice,
    #[serde(default)]
    pub echo: ModelChoice,
    /// Taken from the command line when left out.
    #[serde(default)]
    pub mind: Option<MindKind>,
    /// The model that dreams and reflects for a deep ruler.
    #[serde(default)]
    pub background: ModelChoice,
    /// Its first rulers, in order. Later ones are drawn by seed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rulers: Vec<GivenRuler>,
}

/// A ruler that the scenario names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GivenRuler {
    #[serde(default = "GivenRuler::default_title")]
    pub title: String,
    pub name: String,
    /// A sentence or two that the ruler is told about itself.
    #[serde(default)]
    pub about: Option<String>,
}

impl GivenRuler {
    fn default_title() -> String {
        "Sovereign".into()
    }
}

impl Civilization {
    fn new(name: &str, creed: &str) -> Self {
        Self {
            name: name.into(),
            creed: creed.into(),
            sovereign: ModelChoice::default(),
            chronicle: ModelChoice::default(),
            echo: ModelChoice::default(),
            mind: None,
            background: ModelChoice::default(),
            rulers: Vec::new(),
        }
    }

    pub fn is_named(&self, name: &str) -> bool {
        gilded_void_text::is_same_name(&self.name, name)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MindKind {
    /// Stateless: it turns each prompt into a decision.
    #[default]
    Plain,
    /// Keeps drives, memories and goals from year to year.
    Deep,
}

impl MindKind {
    pub const ALL: [Self; 2] = [Self::Plain, Self::Deep];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Deep => "deep",
        }
    }
}

/// A fortune that comes in set years, whatever the dice say.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScheduledFortune {
    pub fortune: Fortune,
    #[serde(default)]
    pub years: Vec<Tick>,
    /// It also comes in every year from this one on.
    #[serde(default)]
    pub from: Option<Tick>,
    /// Every realm when left out.
    #[serde(default)]
    pub realm: Option<String>,
}

/// A decree that a realm is given when its trigger occurs, unless a human Architect answers first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScriptedDecree {
    pub on: DecreeTrigger,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecreeTrigger {
    Prayer,
    Breakthrough,
}
