//! Defines the state that the rules read and write.

use gilded_void_text::grouped;
use serde::{Deserialize, Serialize};

use super::{Action, CivId, Scenario, Tick};

/// The state of the island, including what happened in its latest year.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct World {
    pub tick: Tick,
    pub realms: Vec<Realm>,
    pub throne: Option<CivId>,
    /// Years the present treaty has left to run.
    pub treaty_years: u32,
    pub dealings: Vec<Dealing>,
}

impl World {
    pub fn found(scenario: &Scenario) -> Self {
        Self {
            tick: Tick(0),
            realms: scenario.civs().map(|_| Realm::born(scenario, 1)).collect(),
            throne: None,
            treaty_years: 0,
            dealings: Vec::new(),
        }
    }

    pub fn civs(&self) -> impl Iterator<Item = CivId> + Clone + use<> {
        CivId::all(self.realms.len())
    }

    /// Whether it has exactly `realms` realms, and every `CivId` in it is in range.
    pub fn fits(&self, realms: usize) -> bool {
        let dealings_fit = self.dealings.iter().all(|dealing| match dealing {
            Dealing::Treaty | Dealing::War { .. } => realms > 1,
            Dealing::ThroneTaken { by } | Dealing::ThroneVacated { by } => by.is_among(realms),
        });
        self.realms.len() == realms
            && self.throne.is_none_or(|holder| holder.is_among(realms))
            && dealings_fit
    }

    pub fn realm(&self, civ: CivId) -> &Realm {
        &self.realms[civ.index()]
    }

    pub(super) fn realm_mut(&mut self, civ: CivId) -> &mut Realm {
        &mut self.realms[civ.index()]
    }

    pub fn rival_of(&self, civ: CivId) -> Option<&Realm> {
        self.realms.get(civ.rival().index())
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
            land: birth.land,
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

/// A treaty or war between the realms, or a change in who holds the throne.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Dealing {
    Treaty,
    War {
        /// `None` when both marched.
        attacker: Option<CivId>,
        victor: CivId,
        betrayal: bool,
    },
    ThroneTaken {
        by: CivId,
    },
    ThroneVacated {
        by: CivId,
    },
}

impl Dealing {
    /// A war is the attacker's, or the victor's when both marched.
    pub fn is_war_of(self, civ: CivId) -> bool {
        matches!(self, Self::War { attacker, victor, .. } if attacker.unwrap_or(victor) == civ)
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
