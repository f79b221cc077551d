//! Defines a study's runs, splits them into shards, and saves the design in the study's folder.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, ensure};
use gilded_void_core::measure::{MeterChoice, MeterVersion};
use gilded_void_core::world::scenario::LeanMeter;
use gilded_void_core::world::{RulesVersion, Scenario, Tick, World};
use gilded_void_platform::files::{create_folder, read_json, write_bytes};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::RUNS_DIR;
use crate::arena::Seating;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StudyDesign {
    /// Each condition is identified by its scenario's name.
    pub conditions: Vec<Scenario>,
    pub seeds: Vec<u64>,
    pub ticks: Tick,
    /// A run ends early once every realm has fallen this often.
    pub falls: u32,
    pub model: String,
    pub prompts: String,
    pub is_judged: bool,
    /// Every run is founded under these rules. Version 1 is left out of the file.
    #[serde(default = "RulesVersion::implied", skip_serializing_if = "RulesVersion::is_implied")]
    pub rules: RulesVersion,
    #[serde(default, skip_serializing_if = "MeterVersion::is_implied")]
    pub meters: MeterVersion,
    /// Empty unless this is an arena.
    #[serde(default, skip_serializing_if = "Seating::is_empty")]
    pub seating: Seating,
    /// The seeds of the moments that are probed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probes: Vec<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunId {
    pub condition: String,
    pub seed: u64,
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-seed-{}", self.condition, self.seed)
    }
}

impl RunId {
    pub fn folder(&self, study: &Path) -> PathBuf {
        study.join(RUNS_DIR).join(self.to_string())
    }
}

/// One of several equal shares. Job arrays count from 0 or from 1, so 0 and the count are the same share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let parts =
            typed.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let (index, count) = parts
            .filter(|(index, count)| *count > 0 && index <= count)
            .ok_or("give I/N with I at most N, such as 2/8")?;
        Ok(Self { index: if index == 0 { count } else { index }, count })
    }
}

impl Shard {
    pub fn is_whole(self) -> bool {
        self.count == 1
    }
}

impl StudyDesign {
    pub fn is_arena(&self) -> bool {
        !self.seating.is_empty()
    }

    pub fn ends_early(&self, world: &World) -> bool {
        world.realms.iter().all(|realm| realm.era - u32::from(realm.fallen.is_none()) >= self.falls)
    }

    pub fn probe_seeds(&self, shard: Shard) -> Vec<u64> {
        self.probes.iter().copied().skip(shard.index - 1).step_by(shard.count).collect()
    }

    /// A shard's runs, ordered by seed, so that a study that is cut short is still paired.
    pub fn runs(&self, shard: Shard) -> Vec<(RunId, &Scenario)> {
        let mut conditions: Vec<&Scenario> = self.conditions.iter().collect();
        conditions.sort_by_key(|scenario| &scenario.name);
        // Assigned round-robin within each condition, so that no shard gets all of a slow one.
        let all = conditions.into_iter().flat_map(|scenario| {
            self.seeds
                .iter()
                .map(move |seed| (RunId { condition: scenario.name.clone(), seed: *seed }, scenario))
        });
        let mut runs: Vec<_> = all.skip(shard.index - 1).step_by(shard.count).collect();
        runs.sort_by_key(|(id, _)| id.seed);
        runs
    }

    pub fn all_runs(&self) -> impl Iterator<Item = RunId> {
        self.runs(Shard { index: 1, count: 1 }).into_iter().map(|(id, _)| id)
    }

    /// Reads every design saved in a study's folder.
    pub fn saved_in(study: &Path) -> anyhow::Result<Vec<Self>> {
        let files =
            study.read_dir().with_context(|| format!("cannot read the folder {}", study.display()))?;
        let is_plan = |name: &str| name.starts_with("plan-") && name.ends_with(".json");
        files
            .flatten()
            .filter(|file| file.file_name().to_str().is_some_and(is_plan))
            .map(|file| read_json(&file.path()))
            .collect()
    }

    /// The designs of a study that may not have begun.
    pub fn earlier_in(study: &Path) -> anyhow::Result<Vec<Self>> {
        if study.is_dir() { Self::saved_in(study) } else { Ok(Vec::new()) }
    }

    /// The meter that a study was begun with, if all of its conditions have the same one.
    pub fn meter_of(study: &Path) -> anyhow::Result<Option<LeanMeter>> {
        let earlier = Self::earlier_in(study)?;
        let mut meters = earlier.iter().flat_map(Self::lean_meters);
        Ok(meters.next().filter(|first| meters.all(|meter| meter == *first)))
    }

    fn lean_meters(&self) -> impl Iterator<Item = LeanMeter> {
        self.conditions.iter().map(|scenario| scenario.measures.lean)
    }

    /// The version of the meters that a study was begun with, or the latest for a new one.
    pub fn meters_for(study: &Path) -> anyhow::Result<MeterVersion> {
        Ok(Self::earlier_in(study)?.first().map_or(MeterVersion::LATEST, |design| design.meters))
    }

    pub fn meter_choice(&self, scenario: &Scenario) -> MeterChoice {
        MeterChoice { lean: scenario.measures.lean, version: self.meters }
    }

    /// The rules that a study was begun under, or those that a new one needs.
    pub fn rules_for(study: &Path, conditions: &[Scenario]) -> anyhow::Result<RulesVersion> {
        let earlier = Self::earlier_in(study)?;
        let needed = conditions.iter().map(RulesVersion::needed_for).max().unwrap_or(RulesVersion::LATEST);
        Ok(earlier.first().map_or(needed, |design| design.rules))
    }

    /// A study may gain seeds, conditions and probes. Any other change is an error, because it would mix runs that
    /// cannot be compared.
    pub fn save_in(&self, study: &Path, shard: Shard) -> anyhow::Result<()> {
        create_folder(study)?;
        let meter = Self::meter_of(study)?;
        for earlier in Self::saved_in(study)? {
            let is_changed =
                |old: &Scenario| self.conditions.iter().any(|new| new.name == old.name && new != old);
            for (differs, what) in [
                (
                    earlier.is_arena() != self.is_arena(),
                    if earlier.is_arena() { "`arena`" } else { "`experiment`" }.into(),
                ),
                (earlier.ticks != self.ticks, format!("--until {}", earlier.ticks)),
                (earlier.falls != self.falls, format!("--falls {}", earlier.falls)),
                (earlier.model != self.model, format!("the model {}", earlier.model)),
                (earlier.rules != self.rules, format!("rules version {}", earlier.rules)),
                (earlier.prompts != self.prompts, "other prompts".into()),
                (
                    earlier.is_judged != self.is_judged,
                    format!("--judge {}", if earlier.is_judged { "on" } else { "off" }),
                ),
                (
                    meter.is_some_and(|meter| self.lean_meters().any(|new| new != meter)),
                    format!("--lean {}", meter.map_or("", LeanMeter::name)),
                ),
                (earlier.conditions.iter().any(is_changed), "another version of a condition".into()),
            ] {
                ensure!(
                    !differs,
                    "{} was begun with {what}. Give the same to resume it, or choose another --out",
                    study.display()
                );
            }
        }
        // The name includes a hash of the contents, so that a later, smaller plan overwrites nothing.
        let plan = serde_json::to_vec(self)?;
        write_bytes(
            &study.join(format!(
                "plan-{}-of-{}-{:.8x}.json",
                shard.index,
                shard.count,
                Sha256::digest(&plan)
            )),
            plan,
        )
    }
}
