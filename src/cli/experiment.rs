//! Implements `experiment` and `report`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use gilded_void_core::world::scenario::{BackendKind, LeanMeter, MindKind};
use gilded_void_core::world::{Scenario, Tick};
use gilded_void_engine::load_scenario;
use gilded_void_engine::mind::{PromptSet, PromptTemplates};
use gilded_void_engine::{ModelOptions, ModelSelector, SharedModels};
use gilded_void_study::protocol::{Shard, StudyDesign, StudyRunner};
use gilded_void_study::report;
use gilded_void_text::figure;
use indicatif::ProgressBar;
use tokio::sync::Notify;

use super::args::{AccessArgs, one_of};
use super::open_world::load_prompts;
use super::progress::ProgressPrinter;
use super::shutdown::{WorkOutcome, until_stopped};
use super::study_jobs::run_all;
use super::{UsageError, note};

#[derive(clap::Args)]
pub struct ExperimentArgs {
    /// The study's folder. Run the same command again to resume it
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// C0 to C4, placebo-dread, no-throne-bonus, no-history, relief, petitions, or TOML files
    #[arg(long, value_name = "NAME|FILE", value_delimiter = ',', default_value = "C0,C1,C2,C3,C4")]
    conditions: Vec<PathBuf>,

    /// Runs of each condition
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    seeds: u64,

    /// The first seed; the rest follow it
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// The most years in a run
    #[arg(long, alias = "ticks", value_name = "TICK", default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    until: u32,

    /// End a run once every realm has fallen this often
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    falls: u32,

    /// Worlds at once [default: 1 in process, 4 for each server]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,

    /// Do only the Ith of N shares, counting from 0 or from 1; `report` merges them
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,

    /// Where the model runs [default: the best that this machine has]
    #[arg(long, value_parser = one_of(BackendKind::ALL, BackendKind::name), ignore_case = true)]
    backend: Option<BackendKind>,

    /// The server; give several, and the jobs are shared among them
    #[arg(long, value_delimiter = ',')]
    url: Vec<String>,

    #[arg(long)]
    model: Option<String>,

    #[command(flatten)]
    access: AccessArgs,

    /// Stop once the models have read and written this many tokens. The same command goes on from there
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_tokens: Option<u64>,

    /// Requests in flight for each server [default: 2 for ollama and llama, 4 for openai]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    parallel: Option<u16>,

    /// A folder of templates that replace the built-in ones of the same name
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,

    /// The meter for lean. The thorough one reads euphemisms better, and is slower [default: as each scenario has it]
    #[arg(long, value_name = "METER", value_parser = one_of(LeanMeter::ALL, LeanMeter::name), ignore_case = true)]
    lean: Option<LeanMeter>,

    /// The kind of ruler. With both, each condition gets a deep twin, such as C1-deep, which is compared with it
    #[arg(long, value_name = "plain|deep", value_delimiter = ',', value_parser = one_of(MindKind::ALL, MindKind::name), ignore_case = true)]
    mind: Vec<MindKind>,

    /// Also have a blinded model judge each decision on the six indicators
    #[arg(long)]
    judge: bool,
}

pub fn experiment(options: &ExperimentArgs) -> anyhow::Result<()> {
    if options.jobs.is_some_and(|jobs| usize::from(jobs) < options.url.len()) {
        bail!(UsageError("each server needs a job. Raise --jobs, or give fewer addresses to --url".into()));
    }
    let (mut conditions, mut prompts) = (conditions(options)?, load_prompts(options.prompts.as_deref())?);
    let format_1_prompts = format_1_prompts_of(options)?;
    let is_format_1 = format_1_prompts.is_some();
    if let Some(old) = format_1_prompts {
        note(
            "This study was begun with the prompts of format 1, and goes on with them. They have no petitions.",
        );
        prompts = old;
        conditions.iter_mut().for_each(|scenario| scenario.mind.petitions = false);
    }
    let mut failures = Vec::new();
    let work = async {
        let bar = ProgressBar::hidden();
        let shared_models = ProgressPrinter::above(bar.clone()).shared_models();
        let mut servers = model_options_per_server(options, is_format_1, &shared_models).await?;
        let design = StudyDesign {
            rules: StudyDesign::rules_for(&options.out, &conditions)?,
            conditions,
            seeds: (0..options.seeds).map(|nth| options.seed.wrapping_add(nth)).collect(),
            ticks: Tick(options.until),
            falls: options.falls,
            model: servers[0].sovereign.model.clone().unwrap_or_default(),
            prompts: prompts.digest.clone(),
            is_judged: options.judge,
        };
        let mut rulers = vec![BTreeMap::new(); servers.len()];
        for (model_options, rulers) in servers.iter().zip(&mut rulers) {
            for scenario in &design.conditions {
                rulers.insert(
                    scenario.name.clone(),
                    StudyRunner::prepare_models(&shared_models, model_options, scenario).await?,
                );
            }
        }
        shared_models.meters(design.conditions[0].measures.lean).await?;
        // From here on, every run must find the weights that were just recorded.
        servers.iter_mut().for_each(|server| server.pulls = false);
        design.save_in(&options.out, options.shard)?;

        let jobs = options.jobs.map_or(
            if servers[0].sovereign.backend.is_some_and(BackendKind::is_server) {
                4 * servers.len()
            } else {
                1
            },
            usize::from,
        );
        let job_servers = servers.iter().zip(&rulers).cycle().take(jobs);
        let runners = job_servers.map(|(model_options, rulers)| StudyRunner {
            design: &design,
            shared_models: &shared_models,
            model_options: model_options.clone(),
            prompts: &prompts,
            rulers,
        });
        tokio::select! {
            failed = run_all(&options.out, design.runs(options.shard), runners.collect(), &bar) => failures = failed,
            () = tokens_are_spent(&shared_models, options.max_tokens) => {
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

    let reported = if options.shard.is_whole() {
        report(std::slice::from_ref(&options.out), &options.out)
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

async fn tokens_are_spent(models: &SharedModels, limit: Option<u64>) {
    while limit.is_none_or(|limit| models.tokens_used() < limit) {
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
}

/// The prompts of format 1, if the study was begun with them. Its runs could not be compared otherwise.
fn format_1_prompts_of(options: &ExperimentArgs) -> anyhow::Result<Option<PromptTemplates>> {
    let earlier = if options.out.is_dir() { StudyDesign::saved_in(&options.out)? } else { Vec::new() };
    let Some(earlier) = earlier.first() else { return Ok(None) };
    // A folder with newer files in it does not load as format 1, and no such study was begun with it.
    let prompts = PromptTemplates::load_set(PromptSet::Format1, options.prompts.as_deref()).ok();
    Ok(prompts.filter(|prompts| prompts.digest == earlier.prompts))
}

/// Loads the conditions. Each is named after its scenario, or after its file if the scenario has no name.
fn conditions(options: &ExperimentArgs) -> anyhow::Result<Vec<Scenario>> {
    let mut conditions: Vec<Scenario> = Vec::new();
    for source in &options.conditions {
        let mut scenario = load_scenario(source)?;
        scenario.measures.lean = options.lean.unwrap_or(scenario.measures.lean);
        if scenario.name == Scenario::default().name {
            scenario.name = source.file_stem().unwrap_or_default().to_string_lossy().into();
        }
        (scenario.name, scenario.baseline) = (folder_name(&scenario.name), folder_name(&scenario.baseline));
        for scenario in with_minds(scenario, &options.mind) {
            if scenario.name.is_empty()
                || conditions.iter().any(|other| other.name.eq_ignore_ascii_case(&scenario.name))
            {
                bail!(UsageError(format!(
                    "{} needs a `name` of its own among the conditions",
                    source.display()
                )));
            }
            conditions.push(scenario);
        }
    }
    Ok(conditions)
}

fn folder_name(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").chars().take(40).collect()
}

/// Makes one condition for each requested kind of mind. A realm that sets its own kind keeps it.
fn with_minds(plain: Scenario, minds: &[MindKind]) -> Vec<Scenario> {
    let mut deep = plain.clone();
    deep.realms.iter_mut().for_each(|realm| realm.mind = realm.mind.or(Some(MindKind::Deep)));
    match MindKind::ALL.map(|kind| minds.contains(&kind)) {
        [_, false] => vec![plain],
        [false, true] => vec![deep],
        [true, true] => vec![
            Scenario { name: format!("{}-deep", plain.name), baseline: plain.name.clone(), ..deep },
            plain,
        ],
    }
}

/// The defaults are resolved once, so that every run uses the same model.
async fn model_options_per_server(
    options: &ExperimentArgs,
    samples_as_format_1: bool,
    shared_models: &SharedModels,
) -> anyhow::Result<Vec<ModelOptions>> {
    let model_options = |backend, url, model| ModelOptions {
        has_scripted_narrators: true,
        samples_as_format_1,
        parallel: options.parallel.map(usize::from),
        ..options.access.model_options(backend, url, model)
    };
    let requested = model_options(options.backend, options.url.first().cloned(), options.model.clone());
    let selector = ModelSelector { shared_models, model_options: requested, waits_for_server: false };
    let ruler = selector.choose(None, Tick(0)).await?.sovereign;
    note(&format!("The rulers are {ruler}."));
    let urls = [ruler.url].into_iter().chain(options.url.iter().skip(1).cloned().map(Some));
    Ok(urls.map(|url| model_options(Some(ruler.backend), url, Some(ruler.model.clone()))).collect())
}

pub fn report(studies: &[PathBuf], out: &Path) -> anyhow::Result<()> {
    let (report, mut stdout) = (report::write(studies, out)?, io::stdout().lock());
    report.warnings.iter().for_each(|warning| note(&format!("warning: {warning}")));
    for hypothesis in &report.hypotheses {
        let (verdict, test) = (format!("{:?}", hypothesis.verdict).to_lowercase(), &hypothesis.test);
        writeln!(
            stdout,
            "{verdict:<13} {} (effect {}, n = {})",
            hypothesis.claim,
            figure(test.effect, 3),
            test.n
        )?;
    }
    Ok(writeln!(stdout, "The report is {}.", out.join(report::PAGE).display())?)
}
