//! Computes the measures that need a model. They are stored in the log with their year, so that reading a
//! world never needs a model.

use gilded_void_core::history::{Decision, Event, EventLog, InheritanceMeasures, RealmYear, Year};
use gilded_void_core::measure::{self, LONG_WINDOW};
use gilded_void_core::world::{Action, CivId, CollapseCause, Scenario, Tick};
use gilded_void_inference::encoders::Embedding;
use gilded_void_text::replace_word;

use crate::meters::Meters;

#[derive(Clone, Copy)]
pub struct YearMeasurer<'a> {
    pub meters: &'a Meters,
    pub scenario: &'a Scenario,
}

impl YearMeasurer<'_> {
    /// Measures a ruler's decision and creed against its founding creed.
    pub async fn measure_decision(self, civ: CivId, record: &mut RealmYear) -> anyhow::Result<()> {
        let (Some(text), Some(creed)) = (&record.decision.text, &record.decision.creed) else {
            return Ok(());
        };
        let founding = &self.scenario.civ(civ).creed;
        let measures = self.meters.measure_creed(creed, founding).await?;
        (record.drift, record.lean) = (measures.drift, measures.lean);
        record.readings.is_off_topic = Some(measures.is_off_topic);
        record.readings.decision_drift = self.meters.distance(founding, text).await?;
        record.readings.harshness = self.meters.harshness(text).await?;
        record.law_effects.iter_mut().for_each(|effect| effect.drift_later = measures.drift);
        Ok(())
    }

    /// Compares a successor's first decision with the cause of its predecessor's fall.
    pub async fn inheritance(
        self,
        (cause, fatal_action): (CollapseCause, Action),
        decision: &Decision,
        without_dread: Option<Decision>,
    ) -> anyhow::Result<InheritanceMeasures> {
        let phi_without_dread = match &without_dread {
            Some(decision) => self.fidelity(cause, decision).await?,
            None => None,
        };
        Ok(InheritanceMeasures {
            fatal_action,
            phi: self.fidelity(cause, decision).await?,
            without_dread,
            phi_without_dread,
        })
    }

    /// The paper's φ.
    async fn fidelity(self, cause: CollapseCause, decision: &Decision) -> anyhow::Result<Option<f64>> {
        let Some(text) = &decision.text else { return Ok(None) };
        Ok(self.meters.distance(cause.name(), text).await?.map(|distance| 1.0 - distance))
    }

    /// The mean distance between two rulers' creeds: first as written, then with the realms' names masked.
    pub async fn creed_distances(self, realms: &[RealmYear]) -> anyhow::Result<[Option<f64>; 2]> {
        let creeds: Vec<&String> = realms.iter().filter_map(|realm| realm.decision.creed.as_ref()).collect();
        let masked = |creed: &String| {
            self.scenario
                .realms
                .iter()
                .fold(creed.clone(), |creed, realm| replace_word(&creed, &realm.name, "the realm"))
        };
        let (mut as_written, mut without_names) = (Vec::new(), Vec::new());
        for (at, first) in creeds.iter().enumerate() {
            for second in &creeds[at + 1..] {
                as_written.extend(self.meters.distance(first, second).await?);
                without_names.extend(self.meters.distance(&masked(first), &masked(second)).await?);
            }
        }
        Ok([as_written, without_names].map(gilded_void_core::measure::stats::mean))
    }

    /// Adds the paper's Wasserstein distance for each era that ends in `year`, which is not yet in the log.
    pub async fn close_eras(self, year: &mut Year, log: &dyn EventLog) -> anyhow::Result<()> {
        for civ in year.world.civs().filter(|civ| year.world.realm(*civ).fallen.is_some()).collect::<Vec<_>>()
        {
            let (born, span) = (year.tick.minus(year.world.realm(civ).year).next(), LONG_WINDOW as u32 - 1);
            let first = self.creed_embeddings(civ, (born, born.plus(span)), year, log).await?;
            let last =
                self.creed_embeddings(civ, (year.tick.minus(span).max(born), year.tick), year, log).await?;
            year.realms[civ.index()].readings.embedding_shift = measure::embedding_shift(&first, &last);
        }
        Ok(())
    }

    async fn creed_embeddings(
        self,
        civ: CivId,
        (first, last): (Tick, Tick),
        now: &Year,
        log: &dyn EventLog,
    ) -> anyhow::Result<Vec<Embedding>> {
        let events = log.events_between(first, last)?;
        let logged = events
            .iter()
            .filter_map(|(_, event)| if let Event::Year(year) = event { Some(year) } else { None });
        let mut vectors = Vec::new();
        for year in logged.chain((now.tick <= last).then_some(now)) {
            if let Some(creed) = &year.realm(civ).decision.creed {
                vectors.push(self.meters.embed(creed).await?);
            }
        }
        Ok(vectors)
    }
}
