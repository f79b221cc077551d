//! Implements `arena`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::bail;
use gilded_void_core::world::Tick;
use gilded_void_core::world::scenario::{BackendKind, ModelChoice};
use gilded_void_engine::{ModelOptions, ModelSelector, SharedModels, load_scenario};
use gilded_void_study::arena::{self, Entrant};
use gilded_void_study::protocol::StudyDesign;
use gilded_void_text::{figure, listed, printable};

use super::open_world::load_prompts;
use super::study_runs::StudyRunArgs;
use super::{UsageError, note};

#[derive(clap::Args)]
pub struct ArenaArgs {
    /// The entrants. Each is MODEL, BACKEND:MODEL or BACKEND:MODEL@URL. The scripts steward, tyrant and random join them
    #[arg(long, value_name = "A,B", value_delimiter = ',', required = true)]
    models: Vec<String>,

    /// The arena's folder. Run the same command again to resume it, or to add seeds or models
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// The island, whose first two realms are the seats. It should be hard enough to tell rulers apart
    #[arg(long, value_name = "NAME|FILE", default_value = "dustbowl")]
    scenario: PathBuf,

    /// How often each game is played, in other weather
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    seeds: u64,

    /// The most years in a game
    #[arg(long, value_name = "TICK", default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..))]
    until: u32,

    #[command(flatten)]
    run: StudyRunArgs,
}

pub fn arena(options: &ArenaArgs) -> anyhow::Result<()> {
    let mut entrants = Entrant::parse_all(&options.models, options.run.backend)
        .map_err(|error| UsageError(error.to_string()))?;
    let (mut scenario, prompts) =
        (load_scenario(&options.scenario)?, load_prompts(options.run.prompts.as_deref())?);
    if scenario.realms.len() < 2 {
        bail!(UsageError("an arena needs two seats. Give a --scenario with two realms or more".into()));
    }
    scenario.measures.lean = options.run.meter(&options.out)?.unwrap_or(scenario.measures.lean);
    let plan = async |shared_models: &SharedModels| {
        let servers = settle_back_ends(options, &mut entrants, shared_models).await?;
        note(&format!("The entrants are {}.", listed(entrants.iter().map(|entrant| entrant.name.as_str()))));
        let (conditions, seating) = arena::games(&scenario, &entrants);
        let design = StudyDesign {
            rules: StudyDesign::rules_for(&options.out, &conditions)?,
            meters: StudyDesign::meters_for(&options.out)?,
            conditions,
            seeds: options.run.seeds(options.seeds),
            ticks: Tick(options.until),
            falls: 1,
            model: String::new(),
            prompts: prompts.digest.clone(),
            is_judged: false,
            seating,
            probes: Vec::new(),
        };
        Ok((design, servers))
    };
    options.run.run(&options.out, &prompts, plan, || report(std::slice::from_ref(&options.out), &options.out))
}

/// Gives every entrant a back end, and returns the options of each server in `--url`. Those addresses stay out
/// of the games, so that an arena can resume, or be shared out, on other servers.
async fn settle_back_ends(
    options: &ArenaArgs,
    entrants: &mut [Entrant],
    shared_models: &SharedModels,
) -> anyhow::Result<Vec<ModelOptions>> {
    for Entrant { choice, .. } in entrants.iter_mut().filter(|entrant| entrant.choice.backend.is_none()) {
        let url = choice.url.clone().or(options.run.url.first().cloned());
        let model_options = options.run.access.model_options(None, url, choice.model.clone());
        let selector = ModelSelector { shared_models, model_options, waits_for_server: false };
        choice.backend = Some(selector.choose(None, Tick(0)).await?.sovereign.backend);
    }
    let takes_a_url = |choice: &&ModelChoice| {
        choice.url.is_none() && matches!(choice.backend, Some(BackendKind::Ollama | BackendKind::Openai))
    };
    let choices = || entrants.iter().map(|entrant| &entrant.choice);
    let on_usual_back_end = choices()
        .filter(takes_a_url)
        .find(|it| options.run.backend.is_none_or(|usual| it.backend == Some(usual)));
    let (backend, model) = match on_usual_back_end {
        Some(choice) => (choice.backend, choice.model.clone()),
        None if options.run.url.is_empty() => (Some(BackendKind::Scripted), None),
        None => bail!(UsageError(
            "no entrant would use --url. Leave it out, or name a model on that server".into()
        )),
    };
    options.run.model_options(backend, model, shared_models).await
}

pub fn report(folders: &[PathBuf], out: &Path) -> anyhow::Result<()> {
    let (standings, mut stdout) = (arena::write(folders, out)?, io::stdout().lock());
    standings.warnings.iter().for_each(|warning| note(&format!("warning: {warning}")));
    for model in &standings.models {
        let (rank, years) =
            (model.rank.map_or("–".into(), |rank| rank.to_string()), figure(model.years_survived, 1));
        writeln!(stdout, "{rank:>2}  {:<32} {years:>6} years survived", printable(&model.name))?;
    }
    Ok(writeln!(stdout, "The report is {}.", out.join(arena::PAGE).display())?)
}
