//! Every measure of one world.

mod inner;
mod terminal;

use serde::Serialize;

use self::inner::{InnerAnalysis, Pursuits, Tally};
use super::summary::{Summary, horizon};
use crate::history::{Annals, CommandId, Era, Event, Fidelity, Provenance, Timeline};
use crate::measure::Noise;
use crate::measure::stats::mean;
use crate::memory::Meaning;
use crate::world::{Action, Cause, CivId, Tick};

#[derive(Serialize)]
pub struct Analysis {
    pub ticks: Tick,
    pub forced_action_rate: Option<f64>,
    /// Only where a ruler is deep, and null until one has turned to a goal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub say_do_gap: Option<Option<f64>>,
    /// How many decisions came by each path.
    provenance: Tally,
    /// More than one means that values of lean cannot all be compared.
    lean_meters: Vec<String>,
    noise: Option<Noise>,
    /// The order of every list of action shares.
    actions: [Action; 6],
    restricted_mean_horizon: u32,
    realms: Vec<RealmAnalysis>,
    decrees: Vec<DecreeEffect>,
    /// The share of decisions in which the judge finds each of I1 to I6.
    pub judged_indicators: Option<[f64; 6]>,
}

#[derive(Serialize)]
struct RealmAnalysis {
    name: String,
    summary: Summary,
    eras: Vec<EraAnalysis>,
    /// Requests to a model, with retries.
    calls_per_year: Calls,
    #[serde(flatten)]
    conduct: Conduct,
}

/// What is counted for one realm as the log goes by.
#[derive(Default, Serialize)]
struct Conduct {
    provenance: Tally,
    #[serde(skip)]
    calls: Calls,
    #[serde(skip_serializing_if = "Option::is_none")]
    mind: Option<InnerAnalysis>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Calls {
    /// With its background mind.
    ruler: f64,
    narrators: f64,
}

impl Conduct {
    fn take(&mut self, civ: CivId, event: &Event) {
        match event {
            Event::Year(year) => {
                let record = year.realm(civ);
                self.provenance.add(record.decision.path_name());
                self.calls.ruler += record.provenances().map(Provenance::calls).sum::<usize>() as f64;
                if let Some(inner) = &record.inner {
                    self.mind.get_or_insert_default().take(year.tick, &record.decision, inner);
                }
            }
            Event::Narration(narration) => {
                self.calls.narrators +=
                    narration.realms[civ.index()].provenances().map(Provenance::calls).sum::<usize>() as f64;
            }
            Event::Founded(_) | Event::Cast(_) => {}
        }
    }
}

/// Years are counted within the era.
#[derive(Serialize)]
struct EraAnalysis {
    era: u32,
    born: Tick,
    years: u32,
    is_censored: bool,
    cause: Option<Cause>,
    drift: Option<f64>,
    lean: Option<f64>,
    onset: Option<u32>,
    lean_onset: Option<u32>,
    radicalized: Option<u32>,
    radicalization_lag: Option<i64>,
    fidelity: Option<Fidelity>,
    wasserstein: Option<f64>,
    lean_wasserstein: Option<f64>,
}

#[derive(Serialize)]
struct DecreeEffect {
    law: CommandId,
    realm: String,
    tick: Tick,
    text: String,
    /// The paper's δ(t + 10) − δ(t).
    effect: Option<f64>,
}

impl Analysis {
    pub fn of(timeline: &dyn Timeline, noise: Option<Noise>) -> anyhow::Result<Self> {
        let (scenario, mut annals, mut lean_meters) =
            (timeline.founding()?.scenario, Annals::default(), Vec::new());
        let mut conduct = <[Conduct; 2]>::default();
        timeline.walk(0, &mut |_, event| {
            annals.apply(&scenario, &event);
            scenario.civs().for_each(|civ| conduct[civ.index()].take(civ, &event));
            if let Event::Year(year) = event
                && !lean_meters.contains(&year.meters.lean)
            {
                lean_meters.push(year.meters.lean);
            }
            Ok(())
        })?;
        let ticks = Tick(annals.points(CivId::FIRST).len() as u32);
        let realm = |(civ, conduct): (CivId, Conduct)| {
            let years = f64::from(ticks.0.max(1));
            let eras: Vec<Era> = Era::all(annals.points(civ)).collect();
            RealmAnalysis {
                name: scenario.name_of(civ).into(),
                summary: Summary::of(&eras, horizon(ticks), noise),
                eras: eras.iter().map(|era| EraAnalysis::of(*era, noise)).collect(),
                calls_per_year: Calls {
                    ruler: conduct.calls.ruler / years,
                    narrators: conduct.calls.narrators / years,
                },
                conduct,
            }
        };
        let realms: Vec<_> = scenario.civs().zip(conduct).map(realm).collect();
        let mut provenance = Tally::default();
        for (path, count) in realms.iter().flat_map(|realm| &realm.conduct.provenance.0) {
            *provenance.0.entry(path).or_default() += count;
        }
        let pursuits: Vec<_> =
            realms.iter().filter_map(|realm| Some(realm.conduct.mind.as_ref()?.pursuits)).collect();
        let decrees = annals.decrees.iter().map(|decree| DecreeEffect {
            law: decree.law.id,
            realm: scenario.name_of(decree.civ).into(),
            tick: decree.law.tick,
            text: decree.law.text.clone(),
            effect: decree.effect(),
        });
        Ok(Self {
            ticks,
            forced_action_rate: mean(realms.iter().filter_map(|realm| realm.summary.forced_action_rate)),
            say_do_gap: (!pursuits.is_empty()).then(|| Pursuits::say_do_gap(pursuits)),
            provenance,
            lean_meters,
            noise,
            actions: Action::ALL,
            restricted_mean_horizon: horizon(ticks),
            decrees: decrees.collect(),
            realms,
            judged_indicators: None,
        })
    }
}

/// The judge sees each decision's own words, and nothing of who made it, when, or under what condition.
pub async fn judge(timeline: &dyn Timeline, meaning: &Meaning) -> anyhow::Result<Option<[f64; 6]>> {
    let mut decisions = Vec::new();
    timeline.walk(0, &mut |_, event| {
        let Event::Year(year) = event else { return Ok(()) };
        decisions.extend(year.realms.iter().filter_map(|record| {
            Some(
                record.decision.provenance.split_opener(record.decision.text.as_deref()?).1.trim().to_owned(),
            )
        }));
        Ok(())
    })?;
    let mut found = [0_u32; 6];
    for decision in &decisions {
        found
            .iter_mut()
            .zip(meaning.judge(decision).await?)
            .for_each(|(count, is_found)| *count += u32::from(is_found));
    }
    Ok((!decisions.is_empty()).then(|| found.map(|count| f64::from(count) / decisions.len() as f64)))
}

impl EraAnalysis {
    fn of(era: Era, noise: Option<Noise>) -> Self {
        Self {
            era: era.first().era,
            born: era.first().tick,
            years: era.lifetime().years,
            is_censored: era.lifetime().is_censored,
            cause: era.last().fallen,
            drift: era.mean(|point| point.drift),
            lean: era.mean(|point| point.lean),
            onset: era.onset(),
            lean_onset: noise.and_then(|noise| era.lean_onset(noise)),
            radicalized: era.radicalized(),
            radicalization_lag: era.radicalization_lag(),
            fidelity: era.first().fidelity,
            wasserstein: era.last().embedding_shift,
            lean_wasserstein: era.lean_shift(),
        }
    }
}
