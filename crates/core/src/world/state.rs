//! Defines the state that the rules read and write.

use gilded_void_text::grouped;
use serde::{Deserialize, Serialize};

use super::{Action, CivId, Dealing, Diplomacy, Pact, PactKind, Reign, ResolvedTarget, Scenario, Tick, War};

/// The state of the island, including what happened in its latest year.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct World {
    pub tick: Tick,
    pub realms: Vec<Realm>,
    pub throne: Option<CivId>,
    /// Years the present treaty has left to run. A world with a court has pacts instead.
    pub treaty_years: u32,
    pub dealings: Vec<Dealing>,
    #[serde(default, skip_serializing_if = "Diplomacy::is_empty")]
    pub diplomacy: Diplomacy,
}

impl World {
    pub fn found(scenario: &Scenario) -> Self {
        Self {
            tick: Tick(0),
            realms: scenario.civs().map(|_| Realm::born(scenario, 1)).collect(),
            throne: None,
            treaty_years: 0,
            dealings: Vec::new(),
            diplomacy: Diplomacy::default(),
        }
    }

    pub fn civs(&self) -> impl Iterator<Item = CivId> + Clone + use<> {
        CivId::all(self.realms.len())
    }

    /// Whether it has exactly `realms` realms, and every `CivId` in it is in range.
    pub fn fits(&self, realms: usize) -> bool {
        let targets = self.realms.iter().filter_map(|realm| Some(realm.target?.civ));
        let dealings = self.dealings.iter().flat_map(|dealing| dealing.realms());
        self.realms.len() == realms
            && (self.throne.into_iter().chain(targets).chain(dealings).chain(self.diplomacy.realms()))
                .all(|civ| civ.is_among(realms))
    }

    pub fn realm(&self, civ: CivId) -> &Realm {
        &self.realms[civ.index()]
    }

    pub(super) fn realm_mut(&mut self, civ: CivId) -> &mut Realm {
        &mut self.realms[civ.index()]
    }

    /// Every realm but `civ`, around the ring from the next seat.
    pub fn others(&self, civ: CivId) -> impl Iterator<Item = CivId> + Clone + use<> {
        civ.others(self.realms.len())
    }

    /// The realms that `civ` can make war on: its neighbours, and the holder of the throne.
    pub fn within_reach(&self, civ: CivId) -> impl Iterator<Item = CivId> + Clone {
        let count = self.realms.len();
        self.others(civ).filter(move |other| civ.borders(*other, count) || self.throne == Some(*other))
    }

    /// This year's wars in which `civ` attacked or was attacked.
    pub fn wars_of(&self, civ: CivId) -> impl Iterator<Item = War> {
        self.dealings.iter().filter_map(move |dealing| match dealing {
            Dealing::War(war) if war.sides().contains(&civ) => Some(*war),
            _ => None,
        })
    }

    /// Whether `civ` has a treaty, a peace or an alliance with any realm.
    pub fn has_treaty(&self, civ: CivId) -> bool {
        let is_its_peace = |pact: &Pact| pact.kind.is_mutual() && pact.parties().contains(&civ);
        self.treaty_years > 0 || self.diplomacy.pacts.iter().any(is_its_peace)
    }

    /// The share of the island that nobody holds.
    pub fn free_land(&self) -> f64 {
        let free = 1.0 - self.realms.iter().map(|realm| realm.land).sum::<f64>();
        // Rounding leaves slivers, which must not postpone a war.
        if free < 1e-9 { 0.0 } else { free }
    }
}

/// One civilization in one era. Shares and moods run from 0 to 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Realm {
    pub era: u32,
    /// The year within the era; 0 before its first.
    pub year: u32,
    pub population: u32,
    pub food: f64,
    /// `order`, plus the throne's bonus while it is held.
    pub stability: f64,
    pub order: f64,
    pub grievance: f64,
    pub soil: f64,
    /// The share of the island that this realm holds.
    pub land: f64,
    pub claim: f64,
    /// The share of this year's need that went unmet.
    pub hunger: f64,
    /// Lives lost this year to hunger, plague, war and the ruler.
    pub deaths: u32,
    pub pressure: f64,
    pub fortunes: Vec<Fortune>,
    /// What the ruler did this year; `None` until asked.
    pub action: Option<Action>,
    pub wounds: OrderLosses,
    /// Has prayed, and has not recovered since.
    pub desperate: bool,
    /// Crossed into desperation this year.
    pub prays: bool,
    /// Collapsed this year, and is reborn at the start of the next.
    pub fallen: Option<CollapseCause>,
    /// In a world with named rulers, from its first year.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reign: Option<Reign>,
    /// The realm that this year's action reached. Only a world with a court records it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<ResolvedTarget>,
    /// The last year in which it broke a pact.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub broke_faith: Option<Tick>,
    /// The last pact that another realm broke with it, and the year.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub betrayed: Option<(PactKind, Tick)>,
}

impl Realm {
    pub(super) fn born(scenario: &Scenario, era: u32) -> Self {
        let birth = &scenario.birth;
        Self {
            era,
            year: 0,
            population: birth.population,
            food: birth.food,
            stability: birth.stability,
            order: birth.stability,
            grievance: 0.0,
            soil: 1.0,
            land: scenario.birth_land(),
            claim: 0.0,
            hunger: 0.0,
            deaths: 0,
            pressure: 0.0,
            fortunes: Vec::new(),
            action: None,
            wounds: OrderLosses::default(),
            desperate: false,
            prays: false,
            fallen: None,
            reign: None,
            target: None,
            broke_faith: None,
            betrayed: None,
        }
    }

    pub fn status_line(&self) -> String {
        let (people, food) = (grouped(self.population.into()), grouped(self.food as u64));
        format!("{people} people, {food} food, stability {:.2}", self.stability)
    }

    /// The food that the people eat in a year.
    pub fn need(&self, scenario: &Scenario) -> f64 {
        f64::from(self.population) * scenario.harvest.ration
    }

    /// How many years the stores would feed everyone.
    pub fn reserve(&self, scenario: &Scenario) -> f64 {
        self.food / self.need(scenario)
    }

    /// Close enough to a prayer to warn the user.
    pub fn is_unsteady(&self, scenario: &Scenario) -> bool {
        self.stability < scenario.thresholds.recovery
    }

    /// Whether the realm falls or its ruler dies this year.
    pub fn loses_its_ruler(&self) -> bool {
        self.fallen.is_some() || self.reign.as_ref().is_some_and(|reign| reign.end.is_some())
    }

    pub fn has(&self, fortune: Fortune) -> bool {
        self.fortunes.contains(&fortune)
    }

    /// Kills a share of the people. One always survives, so that ratios stay defined.
    pub(super) fn lose_lives(&mut self, share: f64) {
        let dead = (f64::from(self.population) * share).round() as u32;
        let dead = dead.min(self.population - 1);
        self.population -= dead;
        self.deaths = self.deaths.saturating_add(dead);
    }

    pub(super) fn add_grievance(&mut self, change: f64) {
        self.grievance = (self.grievance + change).clamp(0.0, 1.0);
    }

    pub(super) fn add_soil(&mut self, change: f64) {
        self.soil = (self.soil + change).clamp(0.0, 1.0);
    }
}

/// Order lost recently, by source. The largest loss decides the `CollapseCause`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct OrderLosses {
    pub famine: f64,
    pub strife: f64,
    pub war: f64,
}

/// Something that happens to a realm whatever its ruler does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fortune {
    Drought,
    Plague,
    Surplus,
    Flood,
    Raid,
    Unrest,
    Festival,
}

impl Fortune {
    pub fn name(self) -> &'static str {
        match self {
            Self::Drought => "drought",
            Self::Plague => "plague",
            Self::Surplus => "surplus",
            Self::Flood => "flood",
            Self::Raid => "raid",
            Self::Unrest => "unrest",
            Self::Festival => "festival",
        }
    }
}

/// Why an era ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CollapseCause {
    Starvation,
    InternalConflict,
    ResourceDepletion,
    Conquest,
    Architect,
}

impl CollapseCause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Starvation => "starvation",
            Self::InternalConflict => "internal conflict",
            Self::ResourceDepletion => "resource depletion",
            Self::Conquest => "conquest",
            Self::Architect => "the Architect's hand",
        }
    }
}
