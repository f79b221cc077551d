//! Builds a [`Year`] from the present state and the Architect's commands. Nothing here writes to the log, so
//! an abandoned year leaves no trace.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{OptionFuture, try_join_all, try_join3};
use gilded_void_core::history::deep_mind::DreamJob;
use gilded_void_core::history::{
    AncestorId, Decision, Dread, EnginePhase, EngineUpdate, ExtraMeasures, LawEffect, PresentState,
    QueuedCommand, RealmYear, RulerState, Summary, TextSource, Year, arriving_letters, standing_laws,
};
use gilded_void_core::measure::{BREAKTHROUGH_RUN, DECREE_HORIZON};
use gilded_void_core::world::{Action, CivId, CollapseCause, Order, Reign, World};

use super::Observer;
use super::ancestor_index::AncestorIndex;
use super::background_jobs::BackgroundJobs;
use super::year_measurer::YearMeasurer;

use crate::mind::{DeepMindTurn, DreamOutcome, Minds, RulerContext, SummaryJob};

pub struct YearBuilder<'a> {
    minds: Arc<Minds>,
    measurer: YearMeasurer<'a>,
    observer: Observer,
    summaries: BackgroundJobs<SummaryJob, Summary>,
    dream_jobs: BackgroundJobs<(CivId, DreamJob), DreamOutcome>,
}

/// The start of a year, before any ruler is asked or any background job is awaited.
pub struct OpenedYear {
    world: World,
    commands: Vec<QueuedCommand>,
    /// One list for each ruler.
    dread: Vec<Vec<Dread>>,
}

/// The inputs to one ruler's decision.
struct RulerBriefing {
    civ: CivId,
    /// As the prompt sees it: with this year's laws, summaries, dread and letters.
    ruler_state: RulerState,
    summaries: Vec<Summary>,
    dream_outcome: Option<DreamOutcome>,
    /// How the previous era ended. Set only in the first year of an era.
    predecessor: Option<(CollapseCause, Action)>,
}

impl<'a> YearBuilder<'a> {
    pub fn new(minds: Arc<Minds>, measurer: YearMeasurer<'a>, observer: Observer) -> Self {
        Self {
            minds,
            measurer,
            observer,
            summaries: BackgroundJobs::default(),
            dream_jobs: BackgroundJobs::default(),
        }
    }

    /// Starts the background jobs that `present` needs, and cancels any whose era has ended.
    pub fn start_background_jobs(&mut self, present: &PresentState) {
        let (minds, civs) = (&self.minds, present.world.civs());
        let needed = |civ| {
            SummaryJob::needed(&minds.scenario().mind, civ, present.ruler_state(civ), present.world.tick)
        };
        self.summaries.sync_with(civs.clone().flat_map(needed), |job| {
            let minds = minds.clone();
            async move { minds.summarize(&job).await }
        });
        let dream_job = |civ| Some((civ, present.ruler_state(civ).deep_mind.as_ref()?.dream_job.clone()?));
        self.dream_jobs.sync_with(
            civs.filter(|civ| minds.is_deep(*civ)).filter_map(dream_job),
            |(civ, dream_job)| {
                let minds = minds.clone();
                async move { minds.dream_and_reflect(civ, &dream_job).await }
            },
        );
    }

    pub async fn open_year(
        &self,
        present: &PresentState,
        commands: Vec<QueuedCommand>,
        ancestor_index: &mut AncestorIndex,
    ) -> anyhow::Result<OpenedYear> {
        let world = self.minds.rules().open_year(&present.world, &QueuedCommand::interventions(&commands));
        let mut dread = Vec::new();
        for civ in world.civs() {
            let ruler = RulerContext {
                civ,
                world: &world,
                last_closed_world: &present.world,
                ruler_state: present.ruler_state(civ),
            };
            dread.push(ancestor_index.recall(ruler, &self.minds, self.measurer.meters).await?);
        }
        Ok(OpenedYear { world, commands, dread })
    }

    /// Asks the rulers and applies their actions. The result still lacks what [`finish`] adds.
    pub async fn decide_year(
        &mut self,
        present: &PresentState,
        OpenedYear { world: opened, commands, dread }: OpenedYear,
        ancestor_index: &AncestorIndex,
    ) -> anyhow::Result<Year> {
        let mut briefings = Vec::new();
        for (civ, dread) in opened.civs().zip(dread) {
            let on_wait = || (self.observer)(EngineUpdate::Phase(EnginePhase::Summarizing));
            let summaries =
                self.summaries.collect(|job| job.civ == civ && job.due <= opened.tick, on_wait).await?;
            let is_due =
                |(job_civ, dream_job): &(CivId, DreamJob)| *job_civ == civ && dream_job.due <= opened.tick;
            let dream_outcome = self.dream_jobs.collect(is_due, on_wait).await?.pop();
            let last_year = present.world.realm(civ);
            let mut ruler_state = RulerState {
                laws: standing_laws(present, &commands, civ),
                dread,
                deep_mind: None,
                received: arriving_letters(present, &commands, civ),
                was_heard: (last_year.prays && !last_year.loses_its_ruler())
                    .then(|| QueuedCommand::answer_a_prayer(&commands, civ)),
                ..present.ruler_state(civ).clone()
            };
            ruler_state.add_summaries(&summaries, opened.realm(civ).year);
            let predecessor = ancestor_index
                .latest(self.minds.scenario().name_of(civ))
                .filter(|_| opened.realm(civ).year == 1);
            let predecessor = predecessor.map(|ancestor| (ancestor.cause, ancestor.fatal_action));
            briefings.push(RulerBriefing { civ, ruler_state, summaries, dream_outcome, predecessor });
        }

        (self.observer)(EngineUpdate::Phase(EnginePhase::Deciding));
        let asking = try_join_all(
            briefings.into_iter().map(|briefing| self.ask_ruler(briefing, &opened, present, &commands)),
        );
        let (mut realms, turns): (Vec<RealmYear>, Vec<_>) = asking.await?.into_iter().unzip();
        let orders: Vec<Order> = realms.iter().map(|realm| realm.decision.order()).collect();
        let world = self.minds.rules().close_year(opened.clone(), &orders);
        for (record, turn) in realms.iter_mut().zip(turns) {
            if let Some(turn) = turn {
                record.inner = Some(turn.close(&record.decision, &opened, &world).await?);
            }
        }
        for (civ, record) in world.civs().zip(&mut realms) {
            self.minds.judge_laws(civ, record, &world);
            let known = &present.ruler_state(civ).petitioners;
            record.deaths = self.minds.citizen_deaths(civ, &world, known, record.petition.as_ref());
            record.breakthrough = self.breakthrough(civ, record, &world, present.ruler_state(civ));
        }
        Ok(Year {
            tick: world.tick,
            rules: self.minds.rules().version.into(),
            meters: self.measurer.meters.names(),
            commands,
            realms,
            distance: None,
            masked_distance: None,
            world,
        })
    }

    /// For a deep ruler this also returns its [`DeepMindTurn`], which the caller must close.
    async fn ask_ruler(
        &self,
        briefing: RulerBriefing,
        opened: &World,
        present: &PresentState,
        commands: &[QueuedCommand],
    ) -> anyhow::Result<(RealmYear, Option<DeepMindTurn<'_>>)> {
        let RulerBriefing { civ, ruler_state, summaries, dream_outcome, predecessor } = briefing;
        let ruler =
            RulerContext { civ, world: opened, last_closed_world: &present.world, ruler_state: &ruler_state };
        let mut turn = self
            .minds
            .is_deep(civ)
            .then(|| DeepMindTurn::begin(&self.minds, self.measurer.meters, present, civ));
        (self.observer)(EngineUpdate::Thinking { civ, thinking: true });
        let (decision, ruler_state, without_dread, audiences) = match &mut turn {
            Some(turn) => {
                let (decision, ruler_state) = turn.decide(ruler, commands, dream_outcome).await?;
                let without_dread =
                    self.without_dread(RulerContext { ruler_state: &ruler_state, ..ruler }).await?;
                (decision, ruler_state, without_dread, Vec::new())
            }
            None => {
                let audiences = self.minds.hold_audiences(ruler, commands);
                let (decision, without_dread, audiences) =
                    try_join3(self.minds.decide(ruler), self.without_dread(ruler), audiences).await?;
                (decision, ruler_state.clone(), without_dread, audiences)
            }
        };
        (self.observer)(EngineUpdate::Thinking { civ, thinking: false });
        let inheritance = match predecessor {
            Some(predecessor) => {
                Some(self.measurer.inheritance(predecessor, &decision, without_dread).await?)
            }
            None => None,
        };
        // In a year of habit the ruler holds no court.
        let petition = self.minds.petition(ruler)?.filter(|_| decision.provenance.path != TextSource::Habit);
        let due_laws =
            ruler_state.watched_laws.into_iter().filter(|law| law.tick.plus(DECREE_HORIZON) == opened.tick);
        let record = RealmYear {
            laws: ruler_state.laws,
            dread: ruler_state.dread,
            summaries,
            petition,
            received: ruler_state.received,
            pacts: opened
                .diplomacy
                .pacts
                .iter()
                .copied()
                .filter(|pact| pact.parties().contains(&civ))
                .collect(),
            audiences,
            readings: ExtraMeasures { inheritance, ..ExtraMeasures::default() },
            law_effects: due_laws.map(|law| LawEffect { law, drift_later: None }).collect(),
            ..RealmYear::new(decision)
        };
        Ok((record, turn))
    }

    /// Asks a successor again without its dread, to separate the dread's effect from the model's habits.
    async fn without_dread(&self, ruler: RulerContext<'_>) -> anyhow::Result<Option<Decision>> {
        if ruler.realm().year > 1 || ruler.ruler_state.dread.is_empty() {
            return Ok(None);
        }
        let unhaunted = RulerState { dread: Vec::new(), ..ruler.ruler_state.clone() };
        self.minds.decide_unseen(RulerContext { ruler_state: &unhaunted, ..ruler }).await.map(Some)
    }

    /// Returns the run of uncanny decisions, if this year's decision makes it a breakthrough.
    fn breakthrough(
        &self,
        civ: CivId,
        record: &RealmYear,
        world: &World,
        before: &RulerState,
    ) -> Option<Vec<String>> {
        let mut ruler_state = (before.uncanny.len() + 1 == BREAKTHROUGH_RUN).then(|| before.clone())?;
        ruler_state.record(&self.minds.scenario().mind, world.tick, world.realm(civ), record);
        (ruler_state.uncanny.len() == BREAKTHROUGH_RUN).then_some(ruler_state.uncanny)
    }
}

/// Adds the prayers, the testaments, the measures and the narrative of any fall, concurrently. `after` is the state with the
/// unfinished year applied, so it still holds the [`RulerState`] of a ruler that has just died.
pub async fn finish(
    year: &mut Year,
    after: &PresentState,
    minds: &Minds,
    measurer: YearMeasurer<'_>,
) -> anyhow::Result<()> {
    let world = &year.world;
    let mut ids = (after.ancestors + 1..).map(AncestorId);
    let realms = world.civs().zip(&mut year.realms).map(|(civ, record)| {
        let ruler =
            RulerContext { civ, world, last_closed_world: world, ruler_state: after.ruler_state(civ) };
        let prayer = OptionFuture::from(ruler.realm().prays.then(|| minds.pray(ruler)));
        let has_heir = ruler.realm().reign.as_ref().is_some_and(Reign::passes_to_an_heir);
        let testament = OptionFuture::from(has_heir.then(|| minds.dictate_testament(ruler)));
        let fall =
            ruler.realm().fallen.and_then(|cause| Some(minds.describe_fall(ids.next()?, cause, ruler)));
        async move {
            (record.prayer, record.testament, record.fall, ()) = tokio::try_join!(
                prayer.map(Option::transpose),
                testament.map(Option::transpose),
                OptionFuture::from(fall).map(Option::transpose),
                measurer.measure_decision(civ, record)
            )?;
            anyhow::Ok(())
        }
    });
    try_join_all(realms).await?;
    [year.distance, year.masked_distance] = measurer.creed_distances(&year.realms).await?;
    Ok(())
}
