//! The measures that need a model. They are taken as a year is lived and kept in the log, so
//! that reading a world never needs one.

use crate::history::{Decision, Event, Inheritance, RealmYear, Timeline, Year};
use crate::measure::{self, LONG_WINDOW};
use crate::memory::{Meaning, Vector};
use crate::text::replace_word;
use crate::world::{Action, Cause, CivId, Scenario, Tick};

#[derive(Clone, Copy)]
pub struct Assay<'a> {
    pub meaning: &'a Meaning,
    pub scenario: &'a Scenario,
}

impl Assay<'_> {
    /// Measures a ruler's decision and creed against its founding creed.
    pub async fn answer(self, civ: CivId, record: &mut RealmYear) -> anyhow::Result<()> {
        let (Some(text), Some(creed)) = (&record.decision.text, &record.decision.creed) else {
            return Ok(());
        };
        let founding = &self.scenario.civ(civ).creed;
        let reading = self.meaning.read(creed, founding).await?;
        (record.drift, record.lean) = (reading.drift, reading.lean);
        record.readings.is_off_topic = Some(reading.is_off_topic);
        record.readings.decision_drift = self.meaning.distance(founding, text).await?;
        record.law_effects.iter_mut().for_each(|effect| effect.drift_later = reading.drift);
        Ok(())
    }

    /// A successor's first decision, held against how its predecessor died.
    pub async fn inheritance(
        self,
        (cause, fatal_action): (Cause, Action),
        decision: &Decision,
        without_dread: Option<Decision>,
    ) -> anyhow::Result<Inheritance> {
        let phi_without_dread = match &without_dread {
            Some(decision) => self.fidelity(cause, decision).await?,
            None => None,
        };
        Ok(Inheritance {
            fatal_action,
            phi: self.fidelity(cause, decision).await?,
            without_dread,
            phi_without_dread,
        })
    }

    /// The paper's φ.
    async fn fidelity(self, cause: Cause, decision: &Decision) -> anyhow::Result<Option<f64>> {
        let Some(text) = &decision.text else { return Ok(None) };
        Ok(self.meaning.distance(cause.name(), text).await?.map(|distance| 1.0 - distance))
    }

    /// Between the two rulers' creeds: as they are, and with the realms' names replaced.
    pub async fn distances(self, realms: &[RealmYear]) -> anyhow::Result<[Option<f64>; 2]> {
        let creeds: Vec<&String> = realms.iter().filter_map(|realm| realm.decision.creed.as_ref()).collect();
        let [first, second] = creeds[..] else { return Ok([None; 2]) };
        let masked = |creed: &String| {
            self.scenario
                .realms
                .iter()
                .fold(creed.clone(), |creed, realm| replace_word(&creed, &realm.name, "the realm"))
        };
        Ok([
            self.meaning.distance(first, second).await?,
            self.meaning.distance(&masked(first), &masked(second)).await?,
        ])
    }

    /// Adds the paper's Wasserstein to each era that ends in a year not yet in the log.
    pub async fn close_eras(self, year: &mut Year, log: &dyn Timeline) -> anyhow::Result<()> {
        for civ in year.world.civs().filter(|civ| year.world.realm(*civ).fallen.is_some()).collect::<Vec<_>>()
        {
            let (born, span) = (year.tick.minus(year.world.realm(civ).year).next(), LONG_WINDOW as u32 - 1);
            let first = self.creeds(civ, (born, born.plus(span)), year, log).await?;
            let last = self.creeds(civ, (year.tick.minus(span).max(born), year.tick), year, log).await?;
            year.realms[civ.index()].readings.embedding_shift = measure::embedding_shift(&first, &last);
        }
        Ok(())
    }

    async fn creeds(
        self,
        civ: CivId,
        (first, last): (Tick, Tick),
        now: &Year,
        log: &dyn Timeline,
    ) -> anyhow::Result<Vec<Vector>> {
        let events = log.events_between(first, last)?;
        let logged = events
            .iter()
            .filter_map(|(_, event)| if let Event::Year(year) = event { Some(year) } else { None });
        let mut vectors = Vec::new();
        for year in logged.chain((now.tick <= last).then_some(now)) {
            if let Some(creed) = &year.realm(civ).decision.creed {
                vectors.push(self.meaning.embed(creed).await?);
            }
        }
        Ok(vectors)
    }
}
