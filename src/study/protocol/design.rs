//! What a study sets out to do, and how that is shared among machines.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::RUNS;
use crate::files::{read_json, write_bytes};
use crate::world::{Scenario, Tick};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Design {
    /// Each is known by its scenario's name.
    pub conditions: Vec<Scenario>,
    pub seeds: Vec<u64>,
    pub ticks: Tick,
    /// A run ends early once every realm has fallen this often.
    pub falls: u32,
    pub model: String,
    pub prompts: String,
    pub is_judged: bool,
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
        study.join(RUNS).join(self.to_string())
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

impl Design {
    /// A shard's runs, seed by seed, so that a study that is cut short is still paired.
    pub fn runs(&self, shard: Shard) -> Vec<(RunId, &Scenario)> {
        let mut conditions: Vec<&Scenario> = self.conditions.iter().collect();
        conditions.sort_by_key(|scenario| &scenario.name);
        // Dealt out condition by condition, so that no shard gets all of a slow one.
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

    /// Every design that has been filed in a study's folder.
    pub fn filed_in(study: &Path) -> anyhow::Result<Vec<Self>> {
        let files =
            study.read_dir().with_context(|| format!("cannot read the folder {}", study.display()))?;
        let is_plan = |name: &str| name.starts_with("plan-") && name.ends_with(".json");
        files
            .flatten()
            .filter(|file| file.file_name().to_str().is_some_and(is_plan))
            .map(|file| read_json(&file.path()))
            .collect()
    }

    /// A study may gain seeds and conditions. Anything else would mix unlike runs under one name.
    pub fn file_in(&self, study: &Path, shard: Shard) -> anyhow::Result<()> {
        std::fs::create_dir_all(study)
            .with_context(|| format!("cannot make the folder {}", study.display()))?;
        for earlier in Self::filed_in(study)? {
            let is_changed =
                |old: &Scenario| self.conditions.iter().any(|new| new.name == old.name && new != old);
            for (differs, what) in [
                (earlier.ticks != self.ticks, format!("--until {}", earlier.ticks)),
                (earlier.falls != self.falls, format!("--falls {}", earlier.falls)),
                (earlier.model != self.model, format!("the model {}", earlier.model)),
                (earlier.prompts != self.prompts, "other prompts".into()),
                (
                    earlier.is_judged != self.is_judged,
                    format!("--judge {}", if earlier.is_judged { "on" } else { "off" }),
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
        // Named by its contents too, so that a later and smaller plan erases nothing.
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
