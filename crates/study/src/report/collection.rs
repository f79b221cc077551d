//! Collects the runs from study folders, and lists those that are missing or duplicated.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::ensure;
use serde::Serialize;

use crate::protocol::{ProbeResult, RUNS_DIR, RunId, RunResult, StudyDesign};

pub struct RunCollection {
    /// Sorted by condition, and then by seed.
    pub runs: Vec<RunResult>,
    /// The folder of each run, in the same order.
    pub folders: Vec<PathBuf>,
    /// Sorted by seed.
    pub probes: Vec<ProbeResult>,
    pub problems: CollectionProblems,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct CollectionProblems {
    /// Planned, and not finished or not readable.
    pub missing: Vec<String>,
    /// Found more than once, and counted once.
    pub duplicated: Vec<String>,
}

impl RunCollection {
    pub fn gather(studies: &[PathBuf]) -> anyhow::Result<Self> {
        let (mut planned, mut duplicated) = (BTreeSet::new(), BTreeSet::new());
        let mut found: BTreeMap<RunId, (RunResult, PathBuf)> = BTreeMap::new();
        let mut probes: BTreeMap<u64, Option<ProbeResult>> = BTreeMap::new();
        for study in studies {
            let designs = StudyDesign::saved_in(study)?;
            ensure!(
                !designs.is_empty(),
                "{} holds no study. Name a folder that `experiment --out` made",
                study.display()
            );
            planned.extend(designs.iter().flat_map(StudyDesign::all_runs));
            for seed in designs.iter().flat_map(|design| &design.probes).collect::<BTreeSet<_>>() {
                let (kept, moment) = (probes.entry(*seed).or_default(), ProbeResult::finished(study, *seed));
                duplicated.extend((kept.is_some() && moment.is_some()).then(|| ProbeResult::name(*seed)));
                *kept = kept.take().or(moment);
            }
            let folders =
                study.join(RUNS_DIR).read_dir().into_iter().flatten().flatten().map(|folder| folder.path());
            for folder in folders.collect::<BTreeSet<_>>() {
                let Ok(run) = RunResult::read(&folder) else { continue };
                match found.get(&run.id) {
                    Some((first, _)) if *first == run => duplicated.extend([run.id.to_string()]),
                    Some(_) => {
                        duplicated.extend([format!("{} (the copies differ; the first is used)", run.id)])
                    }
                    None => drop(found.insert(run.id.clone(), (run, folder))),
                }
            }
        }
        ensure!(!found.is_empty(), "no run has finished yet, so there is nothing to report");
        let unprobed =
            probes.iter().filter(|(_, moment)| moment.is_none()).map(|(seed, _)| ProbeResult::name(*seed));
        let missing = planned
            .iter()
            .filter(|id| !found.contains_key(id))
            .map(RunId::to_string)
            .chain(unprobed)
            .collect();
        let (runs, folders) = found.into_values().unzip();
        Ok(Self {
            runs,
            folders,
            probes: probes.into_values().flatten().collect(),
            problems: CollectionProblems { missing, duplicated: duplicated.into_iter().collect() },
        })
    }
}
