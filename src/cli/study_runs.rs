//! Runs the worlds of a study or an arena, with the options that the two share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use gilded_void_core::world::Scenario;
use gilded_void_core::world::Tick;
use gilded_void_core::world::scenario::{BackendKind, LeanMeter};
use gilded_void_engine::mind::PromptTemplates;
use gilded_void_engine::{ModelOptions, ModelSelector, SharedModels};
use gilded_void_study::protocol::{PROBES_DIR, Shard, StudyDesign, StudyRunner};
use indicatif::ProgressBar;
use tokio::sync::Notify;

use super::args::{AccessArgs, one_of};
use super::progress::ProgressPrinter;
use super::shutdown::{WorkOutcome, until_stopped};
use super::study_jobs::{probe_all, run_all};
use super::{UsageError, note};

const JOBS_PER_MODEL: usize = 4;

#[derive(clap::Args)]
pub struct StudyRunArgs {
    /// The first seed; the rest follow it
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,

    /// Worlds at once [default: 4 for each server, or for an experiment's embedded model]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,

    /// Do only the Ith of N shares, counting from 0 or from 1; `report` merges them
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    pub shard: Shard,

    /// Where the model runs [default: the best that this machine has]
    #[arg(long, value_parser = one_of(BackendKind::ALL, BackendKind::name), ignore_case = true)]
    pub backend: Option<BackendKind>,

    /// The server; give several, and the jobs are shared among them
    #[arg(long, value_delimiter = ',')]
    pub url: Vec<String>,

    #[command(flatten)]
    pub access: AccessArgs,

    /// Stop once the models have read and written this many tokens. The same command goes on from there
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub max_tokens: Option<u64>,

    /// Requests in flight for each server [default: 2 for ollama and llama, 4 for openai]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub parallel: Option<u16>,

    /// A folder of templates that replace the built-in ones of the same name
    #[arg(long, value_name = "DIR")]
    pub prompts: Option<PathBuf>,

    /// The meter for lean. The thorough one is larger and slower, and finds more radical creeds on other subjects [default: the study's, or as each scenario has it]
    #[arg(long, value_name = "METER", value_parser = one_of(LeanMeter::ALL, LeanMeter::name), ignore_case = true)]
    lean: Option<LeanMeter>,
}

impl StudyRunArgs {
    pub fn seeds(&self, count: u64) -> Vec<u64> {
        (0..count).map(|nth| self.seed.wrapping_add(nth)).collect()
    }

    /// The meter that was asked for, or else the one that the study in `out` was begun with.
    pub fn meter(&self, out: &Path) -> anyhow::Result<Option<LeanMeter>> {
        Ok(self.lean.or(StudyDesign::meter_of(out)?))
    }

    /// One for each server. The defaults are resolved once, so that every run uses the same model.
    pub async fn model_options(
        &self,
        backend: Option<BackendKind>,
        model: Option<String>,
        shared_models: &SharedModels,
    ) -> anyhow::Result<Vec<ModelOptions>> {
        let model_options = |backend, url, model| ModelOptions {
            has_scripted_narrators: true,
            parallel: self.parallel.map(usize::from),
            ..self.access.model_options(backend, url, model)
        };
        let requested = model_options(backend, self.url.first().cloned(), model);
        let selector = ModelSelector { shared_models, model_options: requested, waits_for_server: false };
        let ruler = selector.choose(None, Tick(0)).await?.sovereign;
        let urls = [ruler.url].into_iter().chain(self.url.iter().skip(1).cloned().map(Some));
        Ok(urls.map(|url| model_options(Some(ruler.backend), url, Some(ruler.model.clone()))).collect())
    }

    /// Runs this shard of what `plan` returns, and then calls `report` if that was all of it.
    pub fn run(
        &self,
        out: &Path,
        prompts: &PromptTemplates,
        plan: impl AsyncFnOnce(&SharedModels) -> anyhow::Result<(StudyDesign, Vec<ModelOptions>)>,
        report: impl FnOnce() -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        if self.jobs.is_some_and(|jobs| usize::from(jobs) < self.url.len()) {
            bail!(UsageError(
                "each server needs a job. Raise --jobs, or give fewer addresses to --url".into()
            ));
        }
        let mut failures = Vec::new();
        let work = async {
            let bar = ProgressBar::hidden();
            let shared_models = ProgressPrinter::above(bar.clone()).shared_models();
            let (design, mut servers) = plan(&shared_models).await?;
            let mut rulers = vec![BTreeMap::new(); servers.len()];
            for (model_options, rulers) in servers.iter().zip(&mut rulers) {
                for scenario in &design.conditions {
                    rulers.insert(
                        scenario.name.clone(),
                        StudyRunner::prepare_models(&shared_models, model_options, scenario).await?,
                    );
                }
                if !design.probes.is_empty() {
                    let model =
                        StudyRunner::prepare_models(&shared_models, model_options, &Scenario::default())
                            .await?;
                    rulers.insert(PROBES_DIR.into(), model);
                }
            }
            shared_models.meters(design.meter_choice(&design.conditions[0])).await?;
            // From here on, every run must find the weights that were just recorded.
            servers.iter_mut().for_each(|server| server.pulls = false);
            design.save_in(out, self.shard)?;

            let usual_jobs = match servers[0].sovereign.backend {
                Some(BackendKind::Scripted) | None => 1,
                Some(_) => JOBS_PER_MODEL * servers.len(),
            };
            let jobs = self.jobs.map_or(usual_jobs, usize::from);
            let job_servers = servers.iter().zip(&rulers).cycle().take(jobs);
            let runners = job_servers.map(|(model_options, rulers)| StudyRunner {
                design: &design,
                shared_models: &shared_models,
                model_options: model_options.clone(),
                prompts,
                rulers,
            });
            let runners: Vec<_> = runners.collect();
            let all = async {
                [
                    run_all(out, design.runs(self.shard), &runners, &bar).await,
                    probe_all(out, design.probe_seeds(self.shard), &runners).await,
                ]
                .concat()
            };
            tokio::select! {
                failed = all => failures = failed,
                () = tokens_are_spent(&shared_models, self.max_tokens) => {
                    bail!("stopped, because --max-tokens is spent. Every finished year is saved; run the same command to go on")
                }
            }
            if let used @ 1.. = shared_models.tokens_used() {
                note(&format!("Tokens used: {}.", gilded_void_text::grouped(used)));
            }
            Ok(())
        };
        ensure!(
            until_stopped(work, &Notify::new())? != WorkOutcome::Interrupted,
            "stopped. Every finished year is saved; run the same command to go on"
        );

        let reported = if self.shard.is_whole() {
            report()
        } else {
            note("This shard has ended. Once all have, merge them with `gilded-void report`.");
            Ok(())
        };
        ensure!(
            failures.is_empty(),
            "these runs failed: {}. Mend the cause, and run the same command to finish them",
            failures.join(", ")
        );
        reported
    }
}

async fn tokens_are_spent(models: &SharedModels, limit: Option<u64>) {
    while limit.is_none_or(|limit| models.tokens_used() < limit) {
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
}
