//! Finding, founding or resetting the world that `watch` and `run` will live.

use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tokio::sync::watch;

use super::args::Living;
use super::note;
use crate::engine::{Ledger, Plan, Tempo, Wishes};
use crate::history::{Founding, Timeline};
use crate::mind::Prompts;
use crate::store::{Reader, WorldFile, WorldLock};
use crate::text;
use crate::world::scenario::{BUILT_IN, SeatChoice};
use crate::world::{Scenario, Tick};

const MAX_SCENARIO_BYTES: u64 = 256 << 10;

pub fn world_path(given: Option<PathBuf>) -> anyhow::Result<PathBuf> {
    let default = || Some(crate::files::own_folders()?.data_dir().join("world.db"));
    given.or_else(default).context("there is no home folder to keep the world in. Name a file with --world")
}

/// The scenario and prompts are checked before any file is touched. Servers and models are checked as the world runs.
pub fn open(
    path: &Path,
    living: Living,
    attended: bool,
    tempo: watch::Receiver<Tempo>,
) -> anyhow::Result<(Ledger, Plan)> {
    let scenario = living.scenario.as_deref().map(load_scenario).transpose()?;
    let prompts = load_prompts(living.prompts.as_deref())?;
    // Looked at before the lock, so that none is left beside a stranger's file, and again under it.
    WorldFile::find(path)?;
    let lock = WorldLock::acquire(path)?;
    let file = match WorldFile::find(path)? {
        Some(file) if !living.reset => {
            check_same_world(&Reader::open(&file)?.founding()?, living.seed, scenario.as_ref(), path)?;
            file
        }
        old => found(&lock, old.as_ref(), &living, scenario)?,
    };
    let depth = living.depth;
    let wishes = Wishes {
        mind: depth.mind,
        review: depth.review,
        background: SeatChoice {
            backend: depth.background_backend,
            url: depth.background_url,
            model: depth.background_model,
        },
        seat: SeatChoice { backend: living.backend, url: living.url, model: living.model },
        narrator_model: living.narrator_model,
        spares_narrators: false,
        parallel: living.parallel.map(usize::from),
    };
    Ok((
        Ledger::open(file, lock)?,
        Plan {
            until: living.until.map(Tick),
            hosts: depth.allow_host,
            attended,
            tempo,
            ..Plan::unattended(wishes, prompts)
        },
    ))
}

/// Founds a world. One that replaces another keeps its scenario, models and ancestors unless told otherwise.
fn found(
    lock: &WorldLock,
    old: Option<&WorldFile>,
    living: &Living,
    mut scenario: Option<Scenario>,
) -> anyhow::Result<WorldFile> {
    let (mut ancestors, mut cast, mut unapplied) = (Vec::new(), None, 0);
    if let Some(old) = old {
        let reader = Reader::open(old)?;
        scenario = scenario.or(Some(reader.founding()?.scenario));
        let present = reader.present()?;
        (unapplied, cast) = (reader.commands_after(present.last_command)?.len(), present.cast);
        if !living.wipe_memory {
            ancestors = reader.memories()?.into_iter().map(|memory| memory.fall).collect();
        }
    }
    let scenario = scenario.map_or_else(|| load_scenario("default".as_ref()), Ok)?;
    // Short enough to read out, and to pass through any JSON reader whole.
    let seed = living.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);
    let founding = Founding::new(seed, scenario, ancestors);
    let (file, archive) = lock.found(&founding, cast, old)?;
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
    if scenario.is_some_and(|scenario| *scenario != founding.scenario) {
        bail!("{} was founded with another scenario, or another version of it. {remedy}", path.display());
    }
    Ok(())
}

pub fn load_prompts(overrides: Option<&Path>) -> anyhow::Result<Prompts> {
    let prompts = Prompts::load(overrides)?;
    prompts
        .doubts()
        .iter()
        .filter(|_| overrides.is_some())
        .for_each(|doubt| note(&format!("warning: {doubt}")));
    Ok(prompts)
}

pub fn load_scenario(name: &Path) -> anyhow::Result<Scenario> {
    if let Some(source) = name.to_str().and_then(Scenario::built_in) {
        return Ok(Scenario::parse(source)?);
    }
    let (shown, mut bytes) = (name.display(), Vec::new());
    std::fs::File::open(name)
        .and_then(|file| file.take(MAX_SCENARIO_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| {
            let (names, with_txt) = (BUILT_IN.map(|(name, _)| name), format!("{shown}.txt"));
            let known = names.into_iter().chain(Path::new(&with_txt).is_file().then_some(with_txt.as_str()));
            let meant =
                text::nearest(&shown.to_string(), known).map(|meant| format!(" (did you mean `{meant}`?)"));
            format!(
                "{shown}{} is neither a built-in scenario ({}) nor a readable file",
                meant.unwrap_or_default(),
                names.join(", ")
            )
        })?;
    if bytes.len() as u64 > MAX_SCENARIO_BYTES {
        bail!("{shown} is over 256 KiB, the limit for a scenario. Check that it is the right file");
    }
    let source = text::decode(&bytes).with_context(|| format!("cannot use {shown}"))?;
    let scenario = Scenario::parse(&source).with_context(|| format!("the scenario {shown} is not valid"))?;
    Ok(scenario)
}
