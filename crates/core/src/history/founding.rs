//! Defines how a world begins, and which models are assigned to it. These shapes are part of the file format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Fall;
use crate::measure::{MeterChoice, MeterVersion};
use crate::world::scenario::{BackendKind, KeyVariable, MindKind};
use crate::world::{Rules, RulesVersion, Scenario, Tick, World};

/// The first event of every world.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Founding {
    /// The rules for every year of this world and of its forks. Version 1 is left out of the log.
    #[serde(default = "RulesVersion::implied", skip_serializing_if = "RulesVersion::is_implied")]
    pub rules: RulesVersion,
    #[serde(default, skip_serializing_if = "MeterVersion::is_implied")]
    pub meters: MeterVersion,
    pub seed: u64,
    pub scenario: Scenario,
    pub world: World,
    /// Ancestors carried over from the world that this one replaced.
    pub inherited: Vec<Fall>,
}

impl Founding {
    /// A new world, which gets the results of the latest rules.
    pub fn new(seed: u64, scenario: Scenario, inherited: Vec<Fall>) -> Self {
        Self::under(RulesVersion::needed_for(&scenario), seed, scenario, inherited)
    }

    pub fn under(rules: RulesVersion, seed: u64, scenario: Scenario, inherited: Vec<Fall>) -> Self {
        Self {
            rules,
            meters: MeterVersion::LATEST,
            seed,
            world: World::found(&scenario),
            scenario,
            inherited,
        }
    }

    /// Whether the rules can run on it. Check this of any founding that was read from outside.
    pub fn is_valid(&self) -> bool {
        self.scenario.is_valid() && self.world.fits(self.scenario.realms.len())
    }

    pub fn meter_choice(&self) -> MeterChoice {
        MeterChoice { lean: self.scenario.measures.lean, version: self.meters }
    }

    pub fn rules(&self) -> Rules<'_> {
        Rules { version: self.rules, scenario: &self.scenario, seed: self.seed }
    }
}

/// The models chosen for the years after `tick`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelAssignment {
    pub tick: Tick,
    pub sovereign: ModelSpec,
    pub narrator: ModelSpec,
    #[serde(default)]
    pub mind: MindKind,
    /// A deep ruler's own model dreams for it, unless this names another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background: Option<ModelSpec>,
    /// Whether new goals wait for the Architect's approval.
    #[serde(default)]
    pub review: bool,
    /// The digest of each of these models that is on Ollama, where a name may come to mean other weights.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub digests: BTreeMap<String, String>,
}

/// A model, and where it runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelSpec {
    pub backend: BackendKind,
    pub url: Option<String>,
    pub model: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_env: Option<KeyVariable>,
}

impl std::fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.backend, &self.url) {
            (BackendKind::Scripted, _) => write!(f, "the script {} (no model)", self.model),
            (backend, None) => write!(f, "{} ({})", self.model, backend.name()),
            (backend, Some(url)) => write!(f, "{} ({} at {url})", self.model, backend.name()),
        }
    }
}
