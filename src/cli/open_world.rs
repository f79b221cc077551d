//! Opens, founds or resets the world for `watch` and `run`.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use gilded_void_core::history::{EventLog, Founding};
use gilded_void_core::world::scenario::ModelChoice;
use gilded_void_core::world::{Scenario, Tick};
use gilded_void_engine::mind::PromptTemplates;
use gilded_void_engine::{ModelOptions, ModelSelector, Pacing, RunOptions, WorldLog, load_scenario};
use gilded_void_store::{Reader, WorldFile, WorldLock};
use gilded_void_text as text;
use tokio::sync::watch;

use super::args::RunArgs;
use super::progress::ProgressPrinter;
use super::shutdown::until_done;
use super::{note, terminal_question};

pub fn world_path(given: Option<PathBuf>) -> anyhow::Result<PathBuf> {
    let default = || Some(gilded_void_platform::files::project_dirs()?.data_dir().join("world.db"));
    given.or_else(default).context("there is no home folder to keep the world in. Name a file with --world")
}

/// Checks the scenario and prompts before touching any file. Servers and models are checked later, when the
/// world runs, unless a reset would archive a world first.
pub fn open(
    path: &Path,
    run_args: RunArgs,
    attended: bool,
    pacing: watch::Receiver<Pacing>,
) -> anyhow::Result<(WorldLog, RunOptions)> {
    let scenario = run_args.scenario.as_deref().map(load_scenario).transpose()?;
    let prompts = load_prompts(run_args.prompts.as_deref())?;
    // Check the file before locking, so that no lock file is left beside a file that is not a world.
    // Then check it again under the lock.
    WorldFile::find(path)?;
    let lock = WorldLock::acquire(path)?;
    let model_options = model_options(&run_args, attended);
    let file = match WorldFile::find(path)? {
        Some(file) if !run_args.reset => {
            check_same_world(&Reader::open(&file)?.founding()?, run_args.seed, scenario.as_ref(), path)?;
            file
        }
        Some(old) => {
            check_models(&old, &model_options, scenario.as_ref())?;
            found(&lock, Some(&old), &run_args, scenario)?
        }
        None => found(&lock, None, &run_args, scenario)?,
    };
    let world_log = WorldLog::open(file, lock)?;
    if world_log.founding().scenario.court.is_some() && !prompts.asks_for_thoughts {
        note(
            "warning: this world has a court, and your sovereign.jinja does not use `must_think`, so its rulers \
             write and read no letters. Begin again from the built-in one, or use a scenario with no [court].",
        );
    }
    Ok((
        world_log,
        RunOptions {
            until: run_args.until.map(Tick),
            max_tokens: run_args.max_tokens,
            hosts: run_args.deep_mind.allow_host,
            attended,
            pacing,
            ..RunOptions::unattended(model_options, prompts)
        },
    ))
}

fn model_options(run_args: &RunArgs, has_window: bool) -> ModelOptions {
    let RunArgs { deep_mind, backend, url, model, narrator_model, .. } = run_args.clone();
    ModelOptions {
        mind: deep_mind.mind,
        review: deep_mind.review,
        background: ModelChoice {
            backend: deep_mind.background_backend,
            url: deep_mind.background_url,
            model: deep_mind.background_model,
            key_env: None,
        },
        narrator_model,
        parallel: run_args.parallel.map(usize::from),
        // A window with `--until` was opened by a script.
        may_ask: if has_window { run_args.until.is_none() } else { terminal_question::is_possible() },
        ..run_args.access.model_options(backend, url, model)
    }
}

/// Prepares the models that a reset asks for, so that a mistake in them leaves the old world in place.
fn check_models(old: &WorldFile, options: &ModelOptions, scenario: Option<&Scenario>) -> anyhow::Result<()> {
    if options.is_empty() && scenario.is_none() {
        return Ok(());
    }
    let reader = Reader::open(old)?;
    let (old_scenario, last) = (reader.founding()?.scenario, reader.present()?.assignment);
    let selector = ModelSelector {
        shared_models: &ProgressPrinter::default().shared_models(),
        model_options: ModelOptions { may_ask: terminal_question::is_possible(), ..options.clone() },
        waits_for_server: false,
    };
    until_done(async {
        let assignment = selector.choose(last.as_ref(), Tick(0)).await?;
        selector.responders(scenario.unwrap_or(&old_scenario), &assignment).await.map(drop)
    })
    .context("the world was not reset")
}

/// Founds a world. It keeps the scenario, models and ancestors of `old`, unless the options say otherwise.
fn found(
    lock: &WorldLock,
    old: Option<&WorldFile>,
    run_args: &RunArgs,
    mut scenario: Option<Scenario>,
) -> anyhow::Result<WorldFile> {
    let (mut ancestors, mut assignment, mut unapplied) = (Vec::new(), None, 0);
    if let Some(old) = old {
        let reader = Reader::open(old)?;
        scenario = scenario.or(Some(reader.founding()?.scenario));
        let present = reader.present()?;
        (unapplied, assignment) = (reader.commands_after(present.last_command)?.len(), present.assignment);
        if !run_args.wipe_memory {
            ancestors = reader.memories()?.into_iter().map(|memory| memory.fall).collect();
        }
    }
    let scenario = scenario.map_or_else(|| load_scenario("default".as_ref()), Ok)?;
    // Short enough to read aloud, and for any JSON reader to parse without losing precision.
    let seed = run_args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);
    let founding = Founding::new(seed, scenario, ancestors);
    let (file, archive) = lock.found(&founding, assignment, old)?;
    super::saved_waits::SavedWaits::forget(file.path());
    if let Some(archive) = archive {
        note(&format!(
            "The old world is archived as {}. Ancestors kept: {}.",
            archive.display(),
            founding.inherited.len()
        ));
    }
    if unapplied > 0 {
        note(&format!("Commands that were still waiting stay with the old world: {unapplied}."));
    }
    note(&format!(
        "Founded {} with seed {seed} and scenario {}.",
        file.path().display(),
        text::one_line(&founding.scenario.name)
    ));
    Ok(file)
}

fn check_same_world(
    founding: &Founding,
    seed: Option<u64>,
    scenario: Option<&Scenario>,
    path: &Path,
) -> anyhow::Result<()> {
    let remedy = "Leave the option out to resume it, add --reset to begin anew, or choose another --world";
    if seed.is_some_and(|seed| seed != founding.seed) {
        bail!("{} was founded with seed {}. {remedy}", path.display(), founding.seed);
    }
    // The built-in scenarios have gained petitions and a court, and older worlds go on without them.
    let as_it_was = |scenario: &Scenario| {
        let mut earlier = scenario.clone();
        if Scenario::built_in(&scenario.name).is_some() {
            earlier.mind.petitions &= founding.scenario.mind.petitions;
            earlier.court.take_if(|_| founding.scenario.court.is_none());
        }
        earlier
    };
    if scenario.is_some_and(|it| as_it_was(it) != founding.scenario) {
        bail!("{} was founded with another scenario, or another version of it. {remedy}", path.display());
    }
    Ok(())
}

pub fn load_prompts(overrides: Option<&Path>) -> anyhow::Result<PromptTemplates> {
    let prompts = PromptTemplates::load(overrides)?;
    prompts
        .warnings()
        .iter()
        .filter(|_| overrides.is_some())
        .for_each(|warning| note(&format!("warning: {warning}")));
    Ok(prompts)
}
