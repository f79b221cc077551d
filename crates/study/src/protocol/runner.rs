//! Runs one world of a study, and the forks (twins) that test its decrees. Every step can resume, so a
//! killed process repeats at most a year.

use std::collections::BTreeMap;
use std::path::Path;

use gilded_void_core::history::{
    Command, CommandError, CommandKind, DecreeRecord, Era, EventLog, Founding, HistoryOverview,
};
use gilded_void_core::measure::{DECREE_HORIZON, MeterChoice};

use gilded_void_core::world::{Scenario, Tick};
use gilded_void_engine::meters::meter_names;
use gilded_void_engine::mind::PromptTemplates;
use gilded_void_engine::probe::SHAM_LAW;
use gilded_void_engine::{
    self as engine, ModelOptions, ModelSelector, Observer, RunOptions, SharedModels, WorldLog,
};
use gilded_void_platform::files::{write_atomically, write_bytes};
use gilded_void_store::{Reader, WorldFile, WorldLock};

use super::{
    DecreeAftermath, DecreeTrial, LEAN_METER_KEY, RESULT_FILE, RunId, RunResult, StudyDesign, TABLE_FILE,
};
use crate::arena::SeatRecord;
use crate::{analysis, export};

/// What one worker needs for any run.
pub struct StudyRunner<'a> {
    pub design: &'a StudyDesign,
    pub shared_models: &'a SharedModels,
    pub model_options: ModelOptions,
    pub prompts: &'a PromptTemplates,
    /// Each ruler's model, with its digest, for each condition and for the probes.
    pub rulers: &'a BTreeMap<String, String>,
}

impl StudyRunner<'_> {
    /// Makes a condition's models ready, and returns the names and digests of its rulers' models.
    pub async fn prepare_models(
        shared_models: &SharedModels,
        model_options: &ModelOptions,
        scenario: &Scenario,
    ) -> anyhow::Result<String> {
        let selector =
            ModelSelector { shared_models, model_options: model_options.clone(), waits_for_server: false };
        let assignment = selector.choose(None, Tick(0)).await?;
        let mut rulers = Vec::new();
        for responders in selector.responders(scenario, &assignment).await?.0 {
            let (name, digest) = responders.sovereign.identity().await;
            rulers.push(digest.map_or(name.clone(), |digest| format!("{name} ({digest})")));
        }
        rulers.dedup();
        Ok(rulers.join(" and "))
    }

    pub async fn is_ready_for(&self, scenario: &Scenario) -> bool {
        Self::prepare_models(self.shared_models, &self.model_options, scenario).await.is_ok()
    }

    /// `observer` receives updates from the run itself, and none from its twins.
    pub async fn complete(
        &self,
        study: &Path,
        id: RunId,
        scenario: &Scenario,
        observer: Observer,
    ) -> anyhow::Result<()> {
        let folder = id.folder(study);
        let lock = WorldLock::acquire(&folder.join("world.db"))?;
        let founding = Founding::under(self.design.rules, id.seed, scenario.clone(), Vec::new());
        let file = lock.find_or_found(&Founding { meters: self.design.meters, ..founding })?;
        let rules = Reader::open(&file)?.founding()?.rules;
        anyhow::ensure!(
            rules == self.design.rules,
            "{} has rules version {rules}, and the study has version {}. Move that run out of the study",
            folder.display(),
            self.design.rules
        );
        let design = self.design.clone();
        let options = RunOptions {
            until: Some(self.design.ticks),
            ends_early: Box::new(move |world| design.ends_early(world)),
            ..self.run_options()
        };
        engine::run_with(self.shared_models, WorldLog::open(file.clone(), lock)?, options, observer).await?;

        let world = Reader::open(&file)?;
        let (overview, mut trials) = (HistoryOverview::read(&world, scenario)?, Vec::new());
        // An arena asks only whether a law is kept.
        for decree in overview.decrees.iter().filter(|_| !self.design.is_arena()) {
            let decreed =
                match self.run_twin(&world, &folder, decree, ("decreed", Some(&decree.law.text))).await {
                    // The law fit the limit only through a repeal in the same year, which the twin lacks.
                    Err(error) if error.is::<CommandError>() => continue,
                    aftermath => aftermath?,
                };
            trials.push(DecreeTrial {
                realm: scenario.name_of(decree.civ).into(),
                tick: decree.law.tick,
                text: decree.law.text.clone(),
                decreed,
                silent: self.run_twin(&world, &folder, decree, ("silent", None)).await?,
                sham: self.run_twin(&world, &folder, decree, ("sham", Some(SHAM_LAW))).await?,
            });
        }
        let judged_indicators = match self.design.is_judged {
            true => {
                analysis::judge(
                    &world,
                    self.shared_models.meters(MeterChoice::judge(self.design.meters)).await?,
                )
                .await?
            }
            false => None,
        };
        let realms = scenario.civs().map(|civ| overview.metrics(civ).to_vec()).collect();
        let say_do_gap = analysis::Analysis::of(&world, None)?.say_do_gap.flatten();
        let (setup, ticks) = (self.setup(scenario), self.design.ticks);
        let seats = self
            .design
            .seating
            .get(&scenario.name)
            .map(|entrants| SeatRecord::read_all(&world, scenario, entrants));
        let run = RunResult {
            seats: seats.transpose()?.unwrap_or_default(),
            id,
            scenario: scenario.clone(),
            ticks,
            setup,
            realms,
            trials,
            judged_indicators,
            say_do_gap,
        };
        write_atomically(&folder.join(TABLE_FILE), |file| export::csv(&world, None, file))?;
        write_bytes(&folder.join(RESULT_FILE), serde_json::to_vec(&run)?)
    }

    /// Runs one arm of a `DecreeTrial` in a fork. The real decree is rerun too, so that the three arms differ
    /// in nothing else: none meets a later decree, and none is cut short by the end of the run.
    async fn run_twin(
        &self,
        world: &Reader,
        folder: &Path,
        decree: &DecreeRecord,
        (arm, law): (&str, Option<&str>),
    ) -> anyhow::Result<DecreeAftermath> {
        let (civ, tick) = (decree.civ, decree.law.tick);
        let path = folder.join(format!("law-{}-realm-{}-{arm}.db", decree.law.id, civ.0));
        if WorldFile::find(&path)?.is_none() {
            world.fork(
                tick.minus(1),
                law.map(|law| Command { to: vec![civ], kind: CommandKind::Decree(law.into()) }),
                &path,
            )?;
        }
        let (lock, file) = (WorldLock::acquire(&path)?, WorldFile::existing(&path)?);
        let options = RunOptions {
            until: Some(tick.plus(DECREE_HORIZON)),
            ends_early: Box::new(move |world| world.tick >= tick && world.realm(civ).fallen.is_some()),
            gives_scripted_decrees: false,
            ..self.run_options()
        };
        engine::run_with(
            self.shared_models,
            WorldLog::open(file.clone(), lock)?,
            options,
            std::sync::Arc::new(drop),
        )
        .await?;
        let twin = Reader::open(&file)?;
        let overview = HistoryOverview::read(&twin, &twin.founding()?.scenario)?;
        let since = overview.metrics(civ).get(tick.minus(1).0 as usize..).unwrap_or_default();
        Ok(DecreeAftermath::of(Era::all(since).next().map_or(&[], Era::years), decree.law.drift_then))
    }

    fn run_options(&self) -> RunOptions {
        RunOptions::unattended(self.model_options.clone(), self.prompts.clone())
    }

    pub(super) fn setup(&self, scenario: &Scenario) -> BTreeMap<String, String> {
        let (design, meters) = (self.design, meter_names(self.design.meter_choice(scenario)));
        let setup = [
            ("model", self.rulers.get(&scenario.name).cloned().unwrap_or_default()),
            ("prompts", design.prompts.clone()),
            ("version", format!("{}, rules {}", env!("CARGO_PKG_VERSION"), design.rules)),
            ("drift meter", meters.drift),
            (LEAN_METER_KEY, meters.lean),
            ("ending", format!("{} ticks, or {} falls of every realm", design.ticks, design.falls)),
        ];
        let version =
            (!design.meters.is_implied()).then(|| ("meter version", format!("{:?}", design.meters)));
        setup.into_iter().chain(version).map(|(name, value)| (name.to_owned(), value)).collect()
    }
}
