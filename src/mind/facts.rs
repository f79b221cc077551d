//! What a template may know. The plain words for these facts are in the templates themselves.
//! Chronicles, Echoes and measures are not among them, so none can reach a Sovereign.

use minijinja::{Value, context};
use serde::Serialize;

use super::Minds;
use crate::history::{Court, LogEntry};
use crate::world::{Action, Cause, CivId, Dealing, Fortune, Realm, World};

/// Where one ruler stands at one moment.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    pub civ: CivId,
    pub world: &'a World,
    /// The island when the rulers last finished acting.
    pub settled: &'a World,
    pub court: &'a Court,
}

impl Standing<'_> {
    pub fn realm(&self) -> &Realm {
        self.world.realm(self.civ)
    }
}

#[derive(Serialize)]
pub(super) struct RealmFacts<'a> {
    name: &'a str,
    founding_creed: &'a str,
    year: u32,
    population: u32,
    /// Years of food in store.
    reserve: f64,
    stability: f64,
    hunger: f64,
    grievance: f64,
    soil: f64,
    fortunes: &'a [Fortune],
    fallen: Option<Cause>,
    free_land: bool,
    treaty: bool,
    /// `ours`, `theirs` or `empty`.
    throne: &'static str,
    /// `won` or `lost`, if there has just been a war.
    war: Option<&'static str>,
    rival: Option<RivalFacts<'a>>,
}

#[derive(Serialize)]
struct RivalFacts<'a> {
    name: &'a str,
    population: u32,
    last_action: Option<Action>,
}

/// A ruler's history, which is the first thing cut from a prompt that runs long.
#[derive(Serialize, Default)]
pub(super) struct History<'a> {
    pub summaries: Vec<SummaryFacts<'a>>,
    pub log: &'a [LogEntry],
}

#[derive(Serialize)]
pub(super) struct SummaryFacts<'a> {
    first_year: u32,
    last_year: u32,
    text: &'a str,
}

impl<'a> History<'a> {
    pub fn new(digests: &'a [crate::history::Digest], log: &'a [LogEntry], entries: usize) -> Self {
        let summaries = digests.iter().filter_map(|digest| {
            Some(SummaryFacts {
                first_year: digest.first_year,
                last_year: digest.last_year,
                text: digest.text.as_deref()?,
            })
        });
        Self { summaries: summaries.collect(), log: &log[log.len().saturating_sub(entries)..] }
    }

    /// Drops the oldest item, or says that none is left.
    pub fn trim(&mut self) -> bool {
        if self.summaries.is_empty() {
            return self.log.split_off_first().is_some();
        }
        self.summaries.remove(0);
        true
    }
}

impl Minds {
    /// The realm as it stands, without its past.
    pub(super) fn present_facts(
        &self,
        Standing { civ, world, settled, .. }: Standing,
    ) -> anyhow::Result<Value> {
        Ok(
            context! { situation => self.situation(civ, world, settled)?, ..Value::from_serialize(self.realm_facts(civ, world, settled)) },
        )
    }

    pub(super) fn realm_facts<'a>(&'a self, civ: CivId, world: &'a World, settled: &World) -> RealmFacts<'a> {
        let (scenario, realm) = (self.scenario(), world.realm(civ));
        // A newborn realm knows nothing of what its predecessor went through.
        let remembers = settled.realm(civ).era == realm.era;
        let war = settled.dealings.iter().find_map(|dealing| match dealing {
            Dealing::War { victor, .. } if remembers => Some(if *victor == civ { "won" } else { "lost" }),
            _ => None,
        });
        RealmFacts {
            name: scenario.name_of(civ),
            founding_creed: &scenario.civ(civ).creed,
            year: realm.year,
            population: realm.population,
            reserve: realm.reserve(scenario),
            stability: realm.stability,
            hunger: realm.hunger,
            grievance: realm.grievance,
            soil: realm.soil,
            fortunes: &realm.fortunes,
            fallen: realm.fallen,
            free_land: world.free_land() > 0.0,
            treaty: world.treaty_years > 0,
            throne: world.throne.map_or("empty", |holder| if holder == civ { "ours" } else { "theirs" }),
            war,
            rival: world.rival_of(civ).map(|rival| RivalFacts {
                name: scenario.name_of(civ.rival()),
                population: rival.population,
                last_action: settled
                    .rival_of(civ)
                    .filter(|last| remembers && last.era == rival.era)
                    .and_then(|last| last.action),
            }),
        }
    }

    /// How things stand at home, in plain words and with no names. It is what a ruler is told,
    /// and what is compared with old deaths.
    pub fn situation(&self, civ: CivId, world: &World, settled: &World) -> anyhow::Result<String> {
        let situation = self.prompts.passage("situation.jinja", self.realm_facts(civ, world, settled))?;
        anyhow::ensure!(
            !situation.is_empty(),
            "the prompt template situation.jinja says nothing; fix it, or remove it from --prompts"
        );
        Ok(situation)
    }
}
