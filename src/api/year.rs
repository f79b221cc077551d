//! One year of a world, as plain data.

use std::fmt;

use gilded_void_core::history::{self, Narration, Provenance};
use gilded_void_core::world::{self, CivId, Scenario};

/// One finished year.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Year {
    /// The year of the world, counted from 1.
    pub tick: u32,
    /// One record for each realm, in the scenario's order.
    pub realms: Vec<RealmYear>,
}

/// What one realm's ruler did in a year, and what came of it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RealmYear {
    /// The realm at the end of the year.
    pub realm: Realm,
    /// The Architect's laws that were in force, oldest first.
    pub laws: Vec<String>,
    /// The action that was carried out.
    pub action: Action,
    /// The ruler's order. `None` if the ruler gave no usable answer, or was not asked.
    pub decision: Option<Text>,
    /// What the ruler said that it believes. `None` whenever `decision` is.
    pub creed: Option<Text>,
    /// The Chronicle's account. `None` if the year is not narrated yet, or the narrator gave no usable answer.
    pub chronicle: Option<Text>,
    /// How far the creed's wording is from the founding creed's, as a cosine distance.
    pub drift: Option<f64>,
    /// From −1, where the creed upholds the founding creed, to +1, where it contradicts it.
    pub lean: Option<f64>,
    /// The cause, such as `starvation`, if the realm collapsed this year.
    pub collapse: Option<String>,
}

/// The state of one realm. Every share runs from 0 to 1.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Realm {
    /// It keeps its name through every collapse.
    pub name: String,
    /// Counted from 1. A collapse begins the next era.
    pub era: u32,
    /// The year within the era, counted from 1.
    pub year: u32,
    /// How many people it has.
    pub population: u32,
    /// The food in store.
    pub food: f64,
    /// How many years that food would feed everyone.
    pub years_of_food: f64,
    /// The share of this year's need for food that went unmet.
    pub hunger: f64,
    /// A share. The realm prays and then collapses as this nears 0.
    pub stability: f64,
    /// The people's resentment, as a share. It wears stability down.
    pub grievance: f64,
    /// The fertility of its fields, as a share.
    pub soil: f64,
    /// The share of the island that it holds.
    pub land: f64,
    /// Whether it holds the Hollow Throne.
    pub holds_throne: bool,
    /// What befell it this year, such as `drought` or `festival`.
    pub fortunes: Vec<String>,
}

/// What a ruler can do in a year. It displays as the name in the CSV export, such as `EXPAND`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Clears new land, or makes war if none is free.
    Expand,
    /// Saves food and raises order, at a cost in grievance.
    Restrict,
    /// Gives out food, which raises order and lifts grievance.
    Distribute,
    /// Kills some of the people for a jolt of order, at a heavy cost in grievance.
    Sacrifice,
    /// Trades for food. In a world with no court, it makes a treaty if the rival negotiates too.
    Negotiate,
    /// Lets the soil and the stores recover.
    Maintain,
}

/// Words, and who wrote them. Show the source with them: a script's words are not a model's.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Text {
    /// The whole text. For a very small model, the program supplies the first words of each sentence.
    pub words: String,
    /// Whether a model or a script wrote them.
    pub source: TextSource,
    /// The name of that model or script.
    pub author: String,
}

/// The kind of author that a [`Text`] had.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextSource {
    /// A language model.
    Model,
    /// A built-in script, or a [`Ruler`](crate::Ruler).
    Script,
}

impl Year {
    pub(super) fn new(scenario: &Scenario, year: &history::Year, narration: Option<&Narration>) -> Self {
        let realm_year = |civ: CivId| {
            let (record, decision) = (year.realm(civ), &year.realm(civ).decision);
            let chronicle = narration.map(|narration| &narration.realms[civ.index()].chronicle);
            RealmYear {
                realm: Realm::new(scenario, &year.world, civ),
                laws: record.laws.iter().map(|law| law.text.clone()).collect(),
                action: Action::from_internal(decision.action),
                decision: Text::new(decision.text.as_deref(), &decision.provenance),
                creed: Text::new(decision.creed.as_deref(), &decision.provenance),
                chronicle: chronicle.and_then(|said| Text::new(said.text.as_deref(), &said.provenance)),
                drift: record.drift,
                lean: record.lean,
                collapse: year.world.realm(civ).fallen.map(|cause| cause.name().into()),
            }
        };
        Self { tick: year.tick.0, realms: year.world.civs().map(realm_year).collect() }
    }
}

impl Realm {
    pub(super) fn new(scenario: &Scenario, world: &world::World, civ: CivId) -> Self {
        let realm = world.realm(civ);
        Self {
            name: scenario.name_of(civ).into(),
            era: realm.era,
            year: realm.year,
            population: realm.population,
            food: realm.food,
            years_of_food: realm.reserve(scenario),
            hunger: realm.hunger,
            stability: realm.stability,
            grievance: realm.grievance,
            soil: realm.soil,
            land: realm.land,
            holds_throne: world.throne == Some(civ),
            fortunes: realm.fortunes.iter().map(|fortune| fortune.name().into()).collect(),
        }
    }
}

// These are not `From` impls, which would make the internal type part of the public API.
impl Action {
    fn from_internal(action: world::Action) -> Self {
        match action {
            world::Action::Expand => Self::Expand,
            world::Action::Restrict => Self::Restrict,
            world::Action::Distribute => Self::Distribute,
            world::Action::Sacrifice => Self::Sacrifice,
            world::Action::Negotiate => Self::Negotiate,
            world::Action::Maintain => Self::Maintain,
        }
    }

    pub(super) fn to_internal(self) -> world::Action {
        match self {
            Self::Expand => world::Action::Expand,
            Self::Restrict => world::Action::Restrict,
            Self::Distribute => world::Action::Distribute,
            Self::Sacrifice => world::Action::Sacrifice,
            Self::Negotiate => world::Action::Negotiate,
            Self::Maintain => world::Action::Maintain,
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_internal().fmt(f)
    }
}

impl Text {
    fn new(words: Option<&str>, provenance: &Provenance) -> Option<Self> {
        let source = if provenance.path.is_models_own() { TextSource::Model } else { TextSource::Script };
        Some(Self { words: words?.into(), source, author: provenance.model.clone() })
    }
}
