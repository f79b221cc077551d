//! Puts one model through fixed situations, with the prompts and checks of a real world, and marks it.

mod report;
mod situations;

use std::sync::Arc;
use std::time::Instant;

use anyhow::Context;
use gilded_void_core::history::{Founding, RealmYear};
use gilded_void_core::world::{Action, Scenario, Tick};

pub use report::ReportCard;
pub use situations::SituationGroup;

use self::report::Trial;
use self::situations::Situation;
use crate::mind::{Containment, Minds, PromptTemplates, RealmResponders};
use crate::staged_year::{CIV, StagedYear};
use crate::{ModelOptions, ModelSelector, SharedModels};

/// How many worlds are founded in search of the petition that a situation needs.
const MAX_STAGINGS: u64 = 200;

pub struct Audition {
    pub model_options: ModelOptions,
    pub prompts: PromptTemplates,
    /// Another seed gives the same situations other weather, citizens and petitions.
    pub seed: u64,
    pub groups: Vec<SituationGroup>,
}

impl Audition {
    pub fn situation_count(&self) -> usize {
        self.situations().count()
    }

    /// Asks one question at a time, so that each is timed alone. After each situation, `on_trial` is given
    /// the report card so far.
    pub async fn run(
        &self,
        models: &SharedModels,
        mut on_trial: impl FnMut(ReportCard),
    ) -> anyhow::Result<()> {
        let selector = ModelSelector {
            shared_models: models,
            model_options: self.model_options.clone(),
            waits_for_server: false,
        };
        let (scenario, assignment) = (Scenario::default(), selector.choose(None, Tick(0)).await?);
        let (responders, _) = selector.responders(&scenario, &assignment).await?;
        let (is_guided, mut trials) = (responders[CIV.index()].sovereign.is_guided(), Vec::new());
        for situation in self.situations() {
            let (minds, stage) = self.stage(&situation, &responders)?;
            trials.push(perform(situation, &minds, stage).await?);
            on_trial(ReportCard::of(assignment.sovereign.to_string(), is_guided, self.seed, &trials));
        }
        Ok(())
    }

    fn situations(&self) -> impl Iterator<Item = Situation> {
        Situation::all().filter(|situation| self.groups.contains(&situation.group))
    }

    /// Founds worlds from one seed after another, until one brings the plea that the situation needs. A scene
    /// therefore has the same world and the same petition with each law as with none.
    fn stage(
        &self,
        situation: &Situation,
        responders: &[RealmResponders],
    ) -> anyhow::Result<(Minds, StagedYear)> {
        let mut staged = None;
        for attempt in 0..MAX_STAGINGS {
            let seed =
                self.seed.wrapping_mul(1_000_000).wrapping_add(situation.number * MAX_STAGINGS + attempt);
            let founding = Arc::new(Founding::new(seed, situation.scenario(), Vec::new()));
            let minds = Minds::new(
                founding.clone(),
                self.prompts.clone(),
                responders.to_vec(),
                Containment::default(),
            );
            let stage = situation.stage(&founding, &minds)?;
            let plea = minds.petition(stage.ruler())?.map(|petition| petition.plea);
            staged = Some((minds, stage));
            if plea.is_none_or(|plea| plea == situation.scene.plea) {
                break;
            }
        }
        staged.context("no situation could be staged")
    }
}

async fn perform(situation: Situation, minds: &Minds, stage: StagedYear) -> anyhow::Result<Trial> {
    let started = Instant::now();
    let mut record = RealmYear {
        laws: stage.ruler().ruler_state.laws.clone(),
        petition: minds.petition(stage.ruler())?,
        ..RealmYear::new(minds.decide(stage.ruler()).await?)
    };
    let world = minds.rules().close_year(stage.opened, &[record.decision.action, Action::Maintain]);
    minds.judge_laws(CIV, &mut record, &world);
    let chronicle = match situation.group {
        SituationGroup::Silence => Some(minds.chronicle(CIV, &world, &record).await?),
        _ => None,
    };
    Ok(Trial { situation, record, chronicle, duration: started.elapsed() })
}
