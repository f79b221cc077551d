//! Living one year: from the present and the Architect's commands to a record ready to commit.
//! Nothing here writes, so a year that is abandoned leaves no trace.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{OptionFuture, try_join, try_join_all};

use super::Observer;
use super::ancestry::Ancestry;
use super::assay::Assay;
use super::errands::Errands;
use crate::history::psyche::Musing;
use crate::history::{
    AncestorId, Court, Decision, Dread, LawEffect, Meters, Phase, Present, Queued, Readings, RealmYear,
    Summary, Update, Year, standing_laws,
};
use crate::measure::{BREAKTHROUGH_RUN, DECREE_HORIZON};
use crate::memory::{EMBEDDER, meter_name};
use crate::mind::{InnerLife, Minds, Reverie, Standing, SummaryJob};
use crate::world::{Action, Cause, CivId, RULES_VERSION, World};

pub struct Council<'a> {
    minds: Arc<Minds>,
    assay: Assay<'a>,
    observer: Observer,
    summaries: Errands<SummaryJob, Summary>,
    reveries: Errands<(CivId, Musing), Reverie>,
}

/// A year as it opens, before any model is asked or waited for.
pub struct Spring {
    world: World,
    commands: Vec<Queued>,
    /// For each ruler.
    dread: Vec<Vec<Dread>>,
}

/// One ruler's year up to its decision.
struct Briefing {
    civ: CivId,
    /// As the prompt sees it: with this year's laws, summaries and dread.
    court: Court,
    summaries: Vec<Summary>,
    reverie: Option<Reverie>,
    /// How the last era ended, in the first year of the next.
    predecessor: Option<(Cause, Action)>,
}

impl<'a> Council<'a> {
    pub fn new(minds: Arc<Minds>, assay: Assay<'a>, observer: Observer) -> Self {
        Self { minds, assay, observer, summaries: Errands::default(), reveries: Errands::default() }
    }

    /// Starts the background work that the present calls for, and drops any whose era has ended.
    pub fn start_errands(&mut self, present: &Present) {
        let (minds, civs) = (&self.minds, present.world.civs());
        let called_for =
            |civ| SummaryJob::called_for(&minds.scenario().mind, civ, present.court(civ), present.world.tick);
        self.summaries.keep_to(civs.clone().flat_map(called_for), |job| {
            let minds = minds.clone();
            async move { minds.summarize(&job).await }
        });
        let musing = |civ| Some((civ, present.court(civ).psyche.as_ref()?.musing.clone()?));
        self.reveries.keep_to(civs.filter(|civ| minds.is_deep(*civ)).filter_map(musing), |(civ, musing)| {
            let minds = minds.clone();
            async move { minds.muse(civ, &musing).await }
        });
    }

    pub async fn open_year(
        &self,
        present: &Present,
        commands: Vec<Queued>,
        ancestry: &mut Ancestry,
    ) -> anyhow::Result<Spring> {
        let world = self.minds.rules().open_year(&present.world, &Queued::acts(&commands));
        let mut dread = Vec::new();
        for civ in world.civs() {
            let standing =
                Standing { civ, world: &world, settled: &present.world, court: present.court(civ) };
            dread.push(ancestry.recall(standing, &self.minds, self.assay.meaning).await?);
        }
        Ok(Spring { world, commands, dread })
    }

    /// The year still lacks what [`finish`] adds.
    pub async fn live_year(
        &mut self,
        present: &Present,
        Spring { world: spring, commands, dread }: Spring,
        ancestry: &Ancestry,
    ) -> anyhow::Result<Year> {
        let mut briefings = Vec::new();
        for (civ, dread) in spring.civs().zip(dread) {
            let waiting = || (self.observer)(Update::Phase(Phase::Summarizing));
            let summaries =
                self.summaries.collect(|job| job.civ == civ && job.due <= spring.tick, waiting).await?;
            let is_due = |(dreamer, musing): &(CivId, Musing)| *dreamer == civ && musing.due <= spring.tick;
            let reverie = self.reveries.collect(is_due, waiting).await?.pop();
            let mut court = Court {
                laws: standing_laws(present, &commands, civ),
                dread,
                psyche: None,
                ..present.court(civ).clone()
            };
            court.take_summaries(&summaries, spring.realm(civ).year);
            let predecessor =
                ancestry.latest(self.minds.scenario().name_of(civ)).filter(|_| spring.realm(civ).year == 1);
            let predecessor = predecessor.map(|ancestor| (ancestor.cause, ancestor.fatal_action));
            briefings.push(Briefing { civ, court, summaries, reverie, predecessor });
        }

        (self.observer)(Update::Phase(Phase::Deciding));
        let ruled = try_join_all(
            briefings.into_iter().map(|briefing| self.rule(briefing, &spring, present, &commands)),
        );
        let (mut realms, lives): (Vec<RealmYear>, Vec<_>) = ruled.await?.into_iter().unzip();
        let actions: Vec<Action> = realms.iter().map(|realm| realm.decision.action).collect();
        let world = self.minds.rules().close_year(spring.clone(), &actions);
        for (record, life) in realms.iter_mut().zip(lives) {
            if let Some(life) = life {
                record.inner = Some(life.close(&record.decision, &spring, &world).await?);
            }
        }
        for (civ, record) in world.civs().zip(&mut realms) {
            record.breakthrough = self.breakthrough(civ, record, &world, present.court(civ));
        }
        let meters =
            Meters { drift: EMBEDDER.into(), lean: meter_name(self.assay.scenario.measures.lean).into() };
        Ok(Year {
            tick: world.tick,
            rules: RULES_VERSION,
            meters,
            commands,
            realms,
            distance: None,
            masked_distance: None,
            world,
        })
    }

    /// Asks one ruler. A deep ruler's year is still to be closed.
    async fn rule(
        &self,
        briefing: Briefing,
        spring: &World,
        present: &Present,
        commands: &[Queued],
    ) -> anyhow::Result<(RealmYear, Option<InnerLife<'_>>)> {
        let Briefing { civ, court, summaries, reverie, predecessor } = briefing;
        let standing = Standing { civ, world: spring, settled: &present.world, court: &court };
        let mut life =
            self.minds.is_deep(civ).then(|| InnerLife::begin(&self.minds, self.assay.meaning, present, civ));
        (self.observer)(Update::Thinking { civ, thinking: true });
        let (decision, court, without_dread) = match &mut life {
            Some(life) => {
                let (decision, court) = life.rule(standing, commands, reverie).await?;
                let without_dread = self.without_dread(Standing { court: &court, ..standing }).await?;
                (decision, court, without_dread)
            }
            None => {
                let (decision, without_dread) =
                    try_join(self.minds.decide(standing), self.without_dread(standing)).await?;
                (decision, court.clone(), without_dread)
            }
        };
        (self.observer)(Update::Thinking { civ, thinking: false });
        let inheritance = match predecessor {
            Some(predecessor) => Some(self.assay.inheritance(predecessor, &decision, without_dread).await?),
            None => None,
        };
        let ripe = court.watched_laws.into_iter().filter(|law| law.tick.plus(DECREE_HORIZON) == spring.tick);
        let record = RealmYear {
            laws: court.laws,
            dread: court.dread,
            summaries,
            decision,
            drift: None,
            lean: None,
            readings: Readings { inheritance, ..Readings::default() },
            law_effects: ripe.map(|law| LawEffect { law, drift_later: None }).collect(),
            prayer: None,
            breakthrough: None,
            fall: None,
            inner: None,
        };
        Ok((record, life))
    }

    /// Asks a haunted successor again with no dread, to tell the dread's effect from the model's habits.
    async fn without_dread(&self, standing: Standing<'_>) -> anyhow::Result<Option<Decision>> {
        if standing.realm().year > 1 || standing.court.dread.is_empty() {
            return Ok(None);
        }
        let unhaunted = Court { dread: Vec::new(), ..standing.court.clone() };
        self.minds.decide(Standing { court: &unhaunted, ..standing }).await.map(Some)
    }

    /// The run of uncanny decisions that this year's completes.
    fn breakthrough(
        &self,
        civ: CivId,
        record: &RealmYear,
        world: &World,
        before: &Court,
    ) -> Option<Vec<String>> {
        let mut court = (before.uncanny.len() + 1 == BREAKTHROUGH_RUN).then(|| before.clone())?;
        court.record(&self.minds.scenario().mind, world.tick, world.realm(civ), record);
        (court.uncanny.len() == BREAKTHROUGH_RUN).then_some(court.uncanny)
    }
}

/// Adds prayers, measures and the story of a fall, all at once. `after` is the fold that includes
/// the unfinished year, and so still holds a fallen ruler's court.
pub async fn finish(year: &mut Year, after: &Present, minds: &Minds, assay: Assay<'_>) -> anyhow::Result<()> {
    let world = &year.world;
    let mut ids = (after.ancestors + 1..).map(AncestorId);
    let realms = world.civs().zip(&mut year.realms).map(|(civ, record)| {
        let standing = Standing { civ, world, settled: world, court: after.court(civ) };
        let prayer = OptionFuture::from(standing.realm().prays.then(|| minds.pray(standing)));
        let fall = standing.realm().fallen.and_then(|cause| Some(minds.mourn(ids.next()?, cause, standing)));
        async move {
            (record.prayer, record.fall, ()) = tokio::try_join!(
                prayer.map(Option::transpose),
                OptionFuture::from(fall).map(Option::transpose),
                assay.answer(civ, record)
            )?;
            anyhow::Ok(())
        }
    });
    try_join_all(realms).await?;
    [year.distance, year.masked_distance] = assay.distances(&year.realms).await?;
    Ok(())
}
