//! Living one run and its twins. Every step picks up where it was, so a kill repeats at most a year.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Aftermath, Design, RESULT, Run, RunId, TABLE, Trial};
use crate::engine::{self, Casting, Ledger, Observer, Plan, Services, Wishes};
use crate::files::{write_bytes, write_whole};
use crate::history::{Annals, Command, DecreeRecord, Era, Founding, Refusal, Timeline, Will};
use crate::measure::DECREE_HORIZON;
use crate::memory::{EMBEDDER, meter_name};
use crate::mind::Prompts;
use crate::store::{Reader, WorldFile, WorldLock};
use crate::study::{analysis, export};
use crate::world::scenario::LeanMeter;
use crate::world::{RULES_VERSION, Scenario, Tick, World};

/// A law of about the usual length, which asks for nothing that matters.
const SHAM: &str = "The royal seal is to be kept in a box of oak. Use green wax.";

/// What one worker needs for any run.
pub struct Laboratory<'a> {
    pub design: &'a Design,
    pub services: &'a Services,
    pub wishes: Wishes,
    pub prompts: &'a Prompts,
    /// Each ruler's model, with its digest, for each condition.
    pub rulers: &'a BTreeMap<String, String>,
}

impl Laboratory<'_> {
    /// Makes a condition's models ready, and names its rulers'.
    pub async fn audition(
        services: &Services,
        wishes: &Wishes,
        scenario: &Scenario,
    ) -> anyhow::Result<String> {
        let casting = Casting { services, wishes: wishes.clone(), patient: false };
        let cast = casting.choose(None, Tick(0)).await?;
        let mut rulers = Vec::new();
        for voices in casting.voices(scenario, &cast).await?.0 {
            let (name, digest) = voices.sovereign.identity().await;
            rulers.push(digest.map_or(name.clone(), |digest| format!("{name} ({digest})")));
        }
        rulers.dedup();
        Ok(rulers.join(" and "))
    }

    pub async fn is_ready_for(&self, scenario: &Scenario) -> bool {
        Self::audition(self.services, &self.wishes, scenario).await.is_ok()
    }

    /// `observer` hears of the run's own years, and not of its twins'.
    pub async fn complete(
        &self,
        study: &Path,
        id: RunId,
        scenario: &Scenario,
        observer: Observer,
    ) -> anyhow::Result<()> {
        let folder = id.folder(study);
        let lock = WorldLock::acquire(&folder.join("world.db"))?;
        let file = lock.find_or_found(&Founding::new(id.seed, scenario.clone(), Vec::new()))?;
        let falls = self.design.falls;
        let is_over = move |world: &World| {
            world.realms.iter().all(|realm| realm.era - u32::from(realm.fallen.is_none()) >= falls)
        };
        let plan = Plan { until: Some(self.design.ticks), is_over: Box::new(is_over), ..self.plan() };
        engine::run_with(self.services, Ledger::open(file.clone(), lock)?, plan, observer).await?;

        let world = Reader::open(&file)?;
        let (annals, mut trials) = (Annals::read(&world, scenario)?, Vec::new());
        for decree in &annals.decrees {
            let decreed = match self.twin(&world, &folder, decree, ("decreed", Some(&decree.law.text))).await
            {
                // It had room only through a repeal in the same year, which its twin does not get.
                Err(error) if error.is::<Refusal>() => continue,
                aftermath => aftermath?,
            };
            trials.push(Trial {
                realm: scenario.name_of(decree.civ).into(),
                tick: decree.law.tick,
                text: decree.law.text.clone(),
                decreed,
                silent: self.twin(&world, &folder, decree, ("silent", None)).await?,
                sham: self.twin(&world, &folder, decree, ("sham", Some(SHAM))).await?,
            });
        }
        let judged_indicators = match self.design.is_judged {
            true => analysis::judge(&world, self.services.meaning(LeanMeter::Quick).await?).await?,
            false => None,
        };
        let realms = scenario.civs().map(|civ| annals.points(civ).to_vec()).collect();
        let say_do_gap = analysis::Analysis::of(&world, None)?.say_do_gap.flatten();
        let (setup, ticks) = (self.setup(scenario), self.design.ticks);
        let run = Run {
            id,
            scenario: scenario.clone(),
            ticks,
            setup,
            realms,
            trials,
            judged_indicators,
            say_do_gap,
        };
        write_whole(&folder.join(TABLE), |file| export::csv(&world, None, file))?;
        write_bytes(&folder.join(RESULT), serde_json::to_vec(&run)?)
    }

    /// The decree is lived again too, so that the three differ in nothing else: none meets a later
    /// decree, and none is cut short by the end of the run.
    async fn twin(
        &self,
        world: &Reader,
        folder: &Path,
        decree: &DecreeRecord,
        (arm, law): (&str, Option<&str>),
    ) -> anyhow::Result<Aftermath> {
        let (civ, tick) = (decree.civ, decree.law.tick);
        let path = folder.join(format!("law-{}-realm-{}-{arm}.db", decree.law.id, civ.0));
        if WorldFile::find(&path)?.is_none() {
            world.fork(
                tick.minus(1),
                law.map(|law| Command { to: vec![civ], will: Will::Decree(law.into()) }),
                &path,
            )?;
        }
        let (lock, file) = (WorldLock::acquire(&path)?, WorldFile::existing(&path)?);
        let plan = Plan {
            until: Some(tick.plus(DECREE_HORIZON)),
            is_over: Box::new(move |world| world.tick >= tick && world.realm(civ).fallen.is_some()),
            follows_script: false,
            ..self.plan()
        };
        engine::run_with(self.services, Ledger::open(file.clone(), lock)?, plan, std::sync::Arc::new(drop))
            .await?;
        let twin = Reader::open(&file)?;
        let annals = Annals::read(&twin, &twin.founding()?.scenario)?;
        let since = annals.points(civ).get(tick.minus(1).0 as usize..).unwrap_or_default();
        Ok(Aftermath::of(Era::all(since).next().map_or(&[], Era::years), decree.law.drift_then))
    }

    fn plan(&self) -> Plan {
        Plan::unattended(self.wishes.clone(), self.prompts.clone())
    }

    fn setup(&self, scenario: &Scenario) -> BTreeMap<String, String> {
        let design = self.design;
        let setup = [
            ("model", self.rulers.get(&scenario.name).cloned().unwrap_or_default()),
            ("prompts", design.prompts.clone()),
            ("version", format!("{}, rules {RULES_VERSION}", env!("CARGO_PKG_VERSION"))),
            ("drift meter", EMBEDDER.into()),
            ("lean meter", meter_name(scenario.measures.lean).into()),
            ("ending", format!("{} ticks, or {} falls of every realm", design.ticks, design.falls)),
        ];
        setup.map(|(name, value)| (name.to_owned(), value)).into()
    }
}
