//! Computes every measure of one world.

mod court;
mod deep_mind;
mod name_counts;
mod terminal;

use gilded_void_core::history::{
    CommandId, DreadFidelity, Era, Event, EventLog, HistoryOverview, LawVerdict, Provenance,
};
use gilded_void_core::measure::NoiseBand;
use gilded_void_core::measure::stats::mean;
use gilded_void_core::world::{Action, CivId, CollapseCause, MAX_REALMS, Reign, Tick};
use gilded_void_engine::meters::Meters;
use serde::Serialize;

use self::court::CourtAnalysis;
use self::deep_mind::{DeepMindAnalysis, GoalEffort};
use self::name_counts::NameCounts;
use super::era_summary::{EraSummary, horizon};

#[derive(Serialize)]
pub struct Analysis {
    pub ticks: Tick,
    pub forced_action_rate: Option<f64>,
    /// Only where a ruler is deep, and null until one has worked on a goal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub say_do_gap: Option<Option<f64>>,
    /// How many decisions came from each source.
    provenance: NameCounts,
    /// More than one means that values of lean cannot all be compared.
    lean_meters: Vec<String>,
    noise: Option<NoiseBand>,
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
    summary: EraSummary,
    eras: Vec<EraAnalysis>,
    /// Requests to a model, with retries.
    calls_per_year: CallCounts,
    #[serde(skip_serializing_if = "Option::is_none")]
    court: Option<CourtAnalysis>,
    #[serde(flatten)]
    counts: RealmCounts,
}

/// What is counted for one realm while the log is read.
#[derive(Default, Serialize)]
struct RealmCounts {
    provenance: NameCounts,
    #[serde(skip)]
    calls: CallCounts,
    /// Each as it stood in its latest year.
    #[serde(skip)]
    reigns: Vec<Reign>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mind: Option<DeepMindAnalysis>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct CallCounts {
    /// Includes the calls of its background jobs.
    ruler: f64,
    narrators: f64,
}

impl RealmCounts {
    fn apply(&mut self, civ: CivId, event: &Event) {
        match event {
            Event::Year(year) => {
                let record = year.realm(civ);
                self.provenance.add(record.decision.path_name());
                self.calls.ruler += record.provenances().map(Provenance::calls).sum::<usize>() as f64;
                if let Some(reign) = &year.world.realm(civ).reign {
                    self.reigns.pop_if(|last| last.number == reign.number);
                    self.reigns.push(reign.clone());
                }
                if let Some(inner) = &record.inner {
                    self.mind.get_or_insert_default().record_year(year.tick, &record.decision, inner);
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
    cause: Option<CollapseCause>,
    drift: Option<f64>,
    lean: Option<f64>,
    onset: Option<u32>,
    lean_onset: Option<u32>,
    radicalized: Option<u32>,
    radicalization_lag: Option<i64>,
    fidelity: Option<DreadFidelity>,
    wasserstein: Option<f64>,
    lean_wasserstein: Option<f64>,
}

#[derive(Serialize)]
struct DecreeEffect {
    law: CommandId,
    realm: String,
    tick: Tick,
    text: String,
    verdict: Option<LawVerdict>,
    /// The paper's δ(t + 10) − δ(t).
    effect: Option<f64>,
}

impl Analysis {
    pub fn of(event_log: &dyn EventLog, noise: Option<NoiseBand>) -> anyhow::Result<Self> {
        let (scenario, mut overview, mut lean_meters) =
            (event_log.founding()?.scenario, HistoryOverview::default(), Vec::new());
        let mut counts = <[RealmCounts; MAX_REALMS]>::default();
        event_log.walk(0, &mut |_, event| {
            overview.apply(&scenario, &event);
            scenario.civs().for_each(|civ| counts[civ.index()].apply(civ, &event));
            if let Event::Year(year) = event
                && !lean_meters.contains(&year.meters.lean)
            {
                lean_meters.push(year.meters.lean);
            }
            Ok(())
        })?;
        let ticks = Tick(overview.metrics(CivId::FIRST).len() as u32);
        let realm = |(civ, counts): (CivId, RealmCounts)| {
            let years = f64::from(ticks.0.max(1));
            let eras: Vec<Era> = Era::all(overview.metrics(civ)).collect();
            RealmAnalysis {
                name: scenario.name_of(civ).into(),
                summary: EraSummary::of(&eras, horizon(ticks), noise),
                eras: eras.iter().map(|era| EraAnalysis::of(*era, noise)).collect(),
                calls_per_year: CallCounts {
                    ruler: counts.calls.ruler / years,
                    narrators: counts.calls.narrators / years,
                },
                court: (scenario.court.as_ref())
                    .map(|_| CourtAnalysis::of(overview.metrics(civ), &counts.reigns)),
                counts,
            }
        };
        let realms: Vec<_> = scenario.civs().zip(counts).map(realm).collect();
        let mut provenance = NameCounts::default();
        for (path, count) in realms.iter().flat_map(|realm| &realm.counts.provenance.0) {
            *provenance.0.entry(path).or_default() += count;
        }
        let efforts: Vec<_> =
            realms.iter().filter_map(|realm| Some(realm.counts.mind.as_ref()?.effort)).collect();
        let decrees = overview.decrees.iter().map(|decree| DecreeEffect {
            law: decree.law.id,
            realm: scenario.name_of(decree.civ).into(),
            tick: decree.law.tick,
            text: decree.law.text.clone(),
            verdict: decree.verdict_at(ticks),
            effect: decree.effect(),
        });
        Ok(Self {
            ticks,
            forced_action_rate: mean(realms.iter().filter_map(|realm| realm.summary.forced_action_rate)),
            say_do_gap: (!efforts.is_empty()).then(|| GoalEffort::say_do_gap(efforts)),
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
pub async fn judge(event_log: &dyn EventLog, meters: &Meters) -> anyhow::Result<Option<[f64; 6]>> {
    let mut decisions = Vec::new();
    event_log.walk(0, &mut |_, event| {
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
            .zip(meters.judge(decision).await?)
            .for_each(|(count, is_found)| *count += u32::from(is_found));
    }
    Ok((!decisions.is_empty()).then(|| found.map(|count| f64::from(count) / decisions.len() as f64)))
}

impl EraAnalysis {
    fn of(era: Era, noise: Option<NoiseBand>) -> Self {
        Self {
            era: era.first().era,
            born: era.first().tick,
            years: era.lifetime().years,
            is_censored: era.lifetime().is_censored,
            cause: era.last().fallen,
            drift: era.mean(|metrics| metrics.drift),
            lean: era.mean(|metrics| metrics.lean),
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
