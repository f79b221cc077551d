//! The year loop. Each year goes through five steps:
//!
//! 1. **Wait** for the pace, a pause or the answer to a prayer ([`YearGate`]).
//! 2. **Decide:** apply the commands and the weather, ask the rulers, and apply their actions
//!    ([`YearBuilder`]).
//! 3. **Finish:** add prayers, testaments, the narrative of any fall, and the measures.
//! 4. **Commit** the year to the log ([`WorldLog`]).
//! 5. **Narrate** it, and commit the narration.
//!
//! Two years overlap. The next one is decided during step 5, or from step 3 on if nobody could want to
//! answer this one. The order in the log never varies: a year, its narration, and then the next year.

use std::sync::Arc;

use futures_util::FutureExt;
use gilded_void_core::history::{EnginePhase, EngineUpdate, Event, PresentState, Year};

use crate::ancestor_index::AncestorIndex;
use crate::mind::Minds;
use crate::pacing::YearGate;
use crate::year_builder::{self, YearBuilder};
use crate::year_measurer::YearMeasurer;
use crate::{Observer, RunOptions, SharedModels, WorldLog, scripted_decrees};

pub struct YearLoop<'a> {
    minds: &'a Minds,
    models: &'a SharedModels,
    options: &'a RunOptions,
    gate: YearGate,
    builder: YearBuilder<'a>,
    measurer: YearMeasurer<'a>,
    ancestors: AncestorIndex,
    observer: Observer,
    /// The last committed year, until it is narrated.
    unnarrated: Option<Year>,
    /// Last, so that background jobs are aborted before the log is flushed and its lock released.
    log: WorldLog,
}

impl<'a> YearLoop<'a> {
    pub async fn new(
        log: WorldLog,
        minds: &'a Arc<Minds>,
        models: &'a SharedModels,
        options: &'a RunOptions,
        unnarrated: Option<Year>,
        observer: Observer,
    ) -> anyhow::Result<Self> {
        let scenario = minds.scenario();
        let measurer = YearMeasurer { meters: models.meters(log.founding().meter_choice()).await?, scenario };
        Ok(Self {
            ancestors: AncestorIndex::open(&log, measurer.meters).await?,
            gate: YearGate::new(
                log.another_reader()?,
                options.pacing.clone(),
                options.attended,
                observer.clone(),
            ),
            builder: YearBuilder::new(minds.clone(), measurer, observer.clone()),
            log,
            minds,
            models,
            options,
            measurer,
            observer,
            unnarrated,
        })
    }

    pub async fn run(mut self) -> anyhow::Result<()> {
        self.gate.resume_prayers(self.log.present());
        let mut decided_early = None;
        while decided_early.is_some() || !self.is_over(self.log.present()) {
            let year = match decided_early.take() {
                Some(year) => year,
                None => self.wait_and_decide().await?,
            };
            let after = self.state_after(&year);
            if self.may_decide_early(&year, &after)? {
                decided_early = Some(self.commit_while_deciding_next(year, &after).await?);
            } else {
                self.finish_and_commit(year, &after).await?;
            }
            self.report_tokens();
            // Scripted minds never await anything, so without this a stop would not be noticed.
            tokio::task::yield_now().await;
        }
        narrate(self.unnarrated.take(), &mut self.log, self.minds, &self.observer).await?;
        self.report_tokens();
        if !self.options.is_over(&self.log.present().world) {
            let notice = "Stopped, because --max-tokens is spent. Every year is saved; run again to go on.";
            (self.observer)(EngineUpdate::Notice(notice.into()));
        }
        Ok(())
    }

    fn is_over(&self, present: &PresentState) -> bool {
        self.options.is_over(&present.world)
            || self.options.max_tokens.is_some_and(|limit| self.models.tokens_used() >= limit)
    }

    fn report_tokens(&self) {
        if let used @ 1.. = self.models.tokens_used() {
            (self.observer)(EngineUpdate::TokensUsed(used));
        }
    }

    /// Steps 1 and 2, beside step 5 of the year before.
    async fn wait_and_decide(&mut self) -> anyhow::Result<Year> {
        let (present, has_scripted_decrees) = (self.log.present().clone(), self.has_scripted_decrees());
        self.builder.start_background_jobs(&present);
        let narrating = narrate(self.unnarrated.take(), &mut self.log, self.minds, &self.observer);
        let deciding = async {
            let mut commands = self.gate.wait(&present).await?;
            if has_scripted_decrees {
                commands = scripted_decrees::enqueue_due(
                    self.minds.scenario(),
                    &present,
                    self.gate.inbox(),
                    commands,
                )?;
            }
            let opened = self.builder.open_year(&present, commands, &mut self.ancestors).await?;
            let year = self.builder.decide_year(&present, opened, &self.ancestors).await?;
            (self.observer)(EngineUpdate::Phase(EnginePhase::Narrating));
            anyhow::Ok(year)
        };
        let ((), year) = tokio::try_join!(narrating, deciding)?;
        Ok(year)
    }

    /// Steps 3 and 4. The year is on disk when this returns.
    async fn finish_and_commit(&mut self, mut year: Year, after: &PresentState) -> anyhow::Result<()> {
        if year.world.realms.iter().any(|realm| realm.prays || realm.loses_its_ruler()) {
            (self.observer)(EngineUpdate::Phase(EnginePhase::LastWords));
        }
        year_builder::finish(&mut year, after, self.minds, self.measurer).await?;
        // An era's measures read its earlier years back from the log.
        self.log.flush()?;
        self.measurer.close_eras(&mut year, self.log.reader()).await?;

        self.log.commit(Event::Year(year.clone()), &self.observer)?;
        self.ancestors.add_falls(&year, &self.log, self.measurer.meters).await?;
        self.gate.note_prayers(self.log.present())?;
        self.unnarrated = Some(year);
        Ok(())
    }

    /// Steps 3 to 5, beside step 2 of the next year, which is returned.
    async fn commit_while_deciding_next(&mut self, year: Year, after: &PresentState) -> anyhow::Result<Year> {
        self.builder.start_background_jobs(after);
        // Open the next year first, so that its ancestor search does not wait behind this year's measures.
        let opened = self.builder.open_year(after, Vec::new(), &mut self.ancestors).await;
        let committing =
            finish_and_narrate(year, after, &mut self.log, self.minds, self.measurer, &self.observer);
        // The error is held back until this year is saved.
        let deciding =
            async { self.builder.decide_year(after, opened?, &self.ancestors).await }.map(anyhow::Ok);
        let ((), next) = tokio::try_join!(committing, deciding)?;
        next
    }

    fn may_decide_early(&self, year: &Year, after: &PresentState) -> anyhow::Result<bool> {
        Ok(!self.is_over(after) && self.gate.lets_run_ahead(year, after, self.has_scripted_decrees())?)
    }

    /// The state that follows a year which is not yet in the log.
    fn state_after(&self, year: &Year) -> PresentState {
        let mut after = self.log.present().clone();
        after.apply_year(self.minds.scenario(), year);
        after
    }

    fn has_scripted_decrees(&self) -> bool {
        self.options.gives_scripted_decrees && !self.minds.scenario().decrees.is_empty()
    }
}

/// Steps 3 to 5 with no wait for the disk. The narrators need no measures, so they start at once.
async fn finish_and_narrate(
    mut year: Year,
    after: &PresentState,
    log: &mut WorldLog,
    minds: &Minds,
    measurer: YearMeasurer<'_>,
    observer: &Observer,
) -> anyhow::Result<()> {
    let unmeasured = year.clone();
    let saving = async {
        year_builder::finish(&mut year, after, minds, measurer).await?;
        log.append(Event::Year(year), observer)
    };
    // A narrator's error is held back until the year is saved.
    let ((), narration) = tokio::try_join!(saving, minds.narrate(&unmeasured, after).map(anyhow::Ok))?;
    log.append(Event::Narration(narration?), observer)
}

/// Step 5.
async fn narrate(
    year: Option<Year>,
    log: &mut WorldLog,
    minds: &Minds,
    observer: &Observer,
) -> anyhow::Result<()> {
    let Some(year) = year else { return Ok(()) };
    let narration = minds.narrate(&year, log.present()).await?;
    log.commit(Event::Narration(narration), observer)
}
