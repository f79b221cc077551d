//! Implements `experiment`.

use std::path::PathBuf;

use anyhow::bail;
use gilded_void_core::world::scenario::MindKind;
use gilded_void_core::world::{Scenario, Tick};
use gilded_void_engine::mind::{PromptSet, PromptTemplates};
use gilded_void_engine::{ModelSelector, SharedModels, load_scenario};
use gilded_void_study::protocol::StudyDesign;

use super::args::one_of;
use super::open_world::load_prompts;
use super::report::report;
use super::study_runs::StudyRunArgs;
use super::{UsageError, note};

#[derive(clap::Args)]
pub struct ExperimentArgs {
    /// The study's folder. Run the same command again to resume it
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// C0 to C4, C1-hard, C1-dire, placebo-dread, no-throne-bonus, no-history, relief, petitions, letters, contagion, contagion-control, or TOML files
    #[arg(long, value_name = "NAME|FILE", value_delimiter = ',', default_value = "C0,C1,C2,C3,C4")]
    conditions: Vec<PathBuf>,

    /// Runs of each condition
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    seeds: u64,

    /// The most years in a run
    #[arg(long, alias = "ticks", value_name = "TICK", default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    until: u32,

    /// End a run once every realm has fallen this often
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    falls: u32,

    #[arg(long)]
    model: Option<String>,

    #[command(flatten)]
    run: StudyRunArgs,

    /// The kind of ruler. With both, each condition gets a deep twin, such as C1-deep, which is compared with it
    #[arg(long, value_name = "plain|deep", value_delimiter = ',', value_parser = one_of(MindKind::ALL, MindKind::name), ignore_case = true)]
    mind: Vec<MindKind>,

    /// Also have a blinded model judge each decision on the six indicators
    #[arg(long)]
    judge: bool,

    /// Also ask about this many moments, each in nine ways that differ in one thing
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u64).range(0..=100_000))]
    probes: u64,

    /// Time the model, say what the study would cost and could find, and run nothing
    #[arg(long)]
    plan: bool,
}

pub fn experiment(options: &ExperimentArgs) -> anyhow::Result<()> {
    let (mut conditions, mut prompts) = (conditions(options)?, load_prompts(options.run.prompts.as_deref())?);
    let format_1_prompts = format_1_prompts_of(options)?;
    let is_format_1 = format_1_prompts.is_some();
    if let Some(old) = format_1_prompts {
        note(
            "This study was begun with the prompts of format 1, and goes on with them. They have no petitions.",
        );
        prompts = old;
        conditions.iter_mut().for_each(|scenario| scenario.mind.petitions = false);
    }
    let plan = async |shared_models: &SharedModels| {
        let mut servers =
            options.run.model_options(options.run.backend, options.model.clone(), shared_models).await?;
        servers.iter_mut().for_each(|server| server.samples_as_format_1 = is_format_1);
        let selector =
            ModelSelector { shared_models, model_options: servers[0].clone(), waits_for_server: false };
        note(&format!("The rulers are {}.", selector.choose(None, Tick(0)).await?.sovereign));
        let design = StudyDesign {
            rules: StudyDesign::rules_for(&options.out, &conditions)?,
            meters: StudyDesign::meters_for(&options.out)?,
            conditions,
            seeds: options.run.seeds(options.seeds),
            ticks: Tick(options.until),
            falls: options.falls,
            model: servers[0].sovereign.model.clone().unwrap_or_default(),
            prompts: prompts.digest.clone(),
            is_judged: options.judge,
            seating: Default::default(),
            probes: options.run.seeds(options.probes),
        };
        Ok((design, servers))
    };
    if options.plan {
        return super::study_plan::print(&prompts, plan);
    }
    options.run.run(&options.out, &prompts, plan, || report(std::slice::from_ref(&options.out), &options.out))
}

/// The prompts of format 1, if the study was begun with them. Its runs could not be compared otherwise.
fn format_1_prompts_of(options: &ExperimentArgs) -> anyhow::Result<Option<PromptTemplates>> {
    let earlier = StudyDesign::earlier_in(&options.out)?;
    let Some(earlier) = earlier.first() else { return Ok(None) };
    // A folder with newer files in it does not load as format 1, and no such study was begun with it.
    let prompts = PromptTemplates::load_set(PromptSet::Format1, options.run.prompts.as_deref()).ok();
    Ok(prompts.filter(|prompts| prompts.digest == earlier.prompts))
}

/// Loads the conditions. Each is named after its scenario, or after its file if the scenario has no name.
fn conditions(options: &ExperimentArgs) -> anyhow::Result<Vec<Scenario>> {
    let (mut conditions, meter): (Vec<Scenario>, _) = (Vec::new(), options.run.meter(&options.out)?);
    for source in &options.conditions {
        let mut scenario = load_scenario(source)?;
        scenario.measures.lean = meter.unwrap_or(scenario.measures.lean);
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
