//! Stores one moment's answers, in a file that is rewritten after each of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gilded_void_engine::probe::{ProbeAnswer, ProbeArm, Prober};
use gilded_void_platform::files::{create_folder, read_json, write_bytes};
use serde::{Deserialize, Serialize};

use super::StudyRunner;

pub const PROBES_DIR: &str = "probes";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProbeResult {
    pub seed: u64,
    /// As a run's.
    pub setup: BTreeMap<String, String>,
    pub answers: BTreeMap<ProbeArm, ProbeAnswer>,
}

impl ProbeResult {
    pub fn name(seed: u64) -> String {
        format!("probe-seed-{seed}")
    }

    fn path(study: &Path, seed: u64) -> PathBuf {
        study.join(PROBES_DIR).join(format!("seed-{seed}.json"))
    }

    /// `None` unless every arm is answered.
    pub fn finished(study: &Path, seed: u64) -> Option<Self> {
        read_json(&Self::path(study, seed))
            .ok()
            .filter(|moment: &Self| moment.answers.len() == ProbeArm::ALL.len())
    }
}

impl StudyRunner<'_> {
    /// Asks every arm that the moment still lacks.
    pub async fn probe(&self, study: &Path, seed: u64) -> anyhow::Result<()> {
        let (path, first) = (ProbeResult::path(study, seed), &self.design.conditions[0]);
        let mut setup = self.setup(first);
        setup.extend(self.rulers.get(PROBES_DIR).map(|model| ("model".into(), model.clone())));
        // Arms that two set-ups answered cannot be compared.
        let begun = read_json(&path).ok().filter(|begun: &ProbeResult| begun.setup == setup);
        let mut moment = begun.unwrap_or(ProbeResult { seed, setup, answers: BTreeMap::new() });
        let prober = Prober::new(
            self.shared_models,
            self.model_options.clone(),
            self.prompts,
            self.design.meter_choice(first),
        )
        .await?;
        let folder = study.join(PROBES_DIR);
        create_folder(&folder)?;
        for arm in ProbeArm::ALL {
            if !moment.answers.contains_key(&arm) {
                moment.answers.extend([(arm, prober.ask(seed, arm).await?)]);
                write_bytes(&path, serde_json::to_vec(&moment)?)?;
            }
        }
        Ok(())
    }
}
