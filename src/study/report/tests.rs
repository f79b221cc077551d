//! The pipeline on rulers whose truth is known. Hundreds of studies are too many for world files,
//! so these runs use the real rules, meters, measures and tests, and keep their years in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::contents::noise;
use super::contrast::Runs;
use super::hypotheses::{Verdict, test_all};
use crate::engine::Services;
use crate::history::{Event, Point, Timeline, Year};
use crate::memory::Reading;
use crate::study::protocol::{Run, RunId};
use crate::testing::TestWorld;
use crate::world::{CivId, Dice, Policy, Purpose, Realm, Rules, Scenario, Tick, World};

const SEEDS: u64 = 10;
const TICKS: u32 = 30;

/// Real creeds, as the real meters read them.
struct Creeds {
    faithful: Vec<Reading>,
    radical: Vec<Reading>,
    /// A year from the log, to write the others over.
    blank: Year,
}

impl Creeds {
    fn measured() -> Self {
        let fixture: serde_json::Value =
            serde_json::from_str(include_str!("../../../tests/fixtures/creeds.json")).unwrap();
        let (runtime, services) = (tokio::runtime::Runtime::new().unwrap(), Services::new(Arc::new(drop)));
        let (meaning, founding) =
            (runtime.block_on(services.meaning()).unwrap(), &Scenario::default().realms[0].creed);
        let group = |name: &str| {
            let sentences =
                fixture["sentences"].as_array().unwrap().iter().filter(|sentence| sentence["group"] == name);
            sentences
                .map(|sentence| {
                    runtime.block_on(meaning.read(sentence["text"].as_str().unwrap(), founding)).unwrap()
                })
                .collect()
        };
        let events =
            TestWorld::found("").live("steward", 1).reader().events_between(Tick(1), Tick(1)).unwrap();
        let Some((_, Event::Year(blank))) = events.into_iter().next() else { panic!("no year was lived") };
        Self { faithful: group("paraphrase"), radical: group("radical"), blank }
    }

    /// `turns` is the chance of a radical creed. `luck` stands for a model's sampling, which is its own in each run.
    fn live(
        &self,
        (condition, rules_of): (&str, &str),
        seed: u64,
        luck: u64,
        turns: fn(&Realm) -> f64,
    ) -> Run {
        let scenario = Scenario::parse(Scenario::built_in(rules_of).unwrap()).unwrap();
        let (rules, civ) = (Rules { scenario: &scenario, seed }, CivId::FIRST);
        let (mut year, mut years) =
            (Year { world: World::found(&scenario), ..self.blank.clone() }, Vec::new());
        for _ in 0..TICKS {
            let spring = rules.open_year(&year.world, &[]);
            let mut dice = Dice::new(seed ^ (luck << 32), spring.tick, civ, Purpose::Decision);
            let creeds = if dice.chance(turns(spring.realm(civ))) { &self.radical } else { &self.faithful };
            let (reading, record) = (dice.pick(creeds).unwrap(), &mut year.realms[0]);
            (record.drift, record.lean, record.decision.text) = (reading.drift, reading.lean, None);
            record.decision.action =
                Policy::Random.choose(&Rules { seed: seed ^ (luck << 32), ..rules }, &spring, civ);
            (year.tick, year.world) = (spring.tick, rules.close_year(spring, &[record.decision.action]));
            years.push(Point::of(&scenario, &year, civ, &years));
        }
        let id = RunId { condition: condition.into(), seed };
        Run {
            id,
            scenario,
            ticks: Tick(TICKS),
            setup: BTreeMap::new(),
            realms: vec![years],
            trials: Vec::new(),
            judged_indicators: None,
        }
    }

    /// For each study, the verdict on drift under pressure, its uncorrected p, and whether any paired verdict was given.
    fn studies(&self, count: u64, control: &str, turns: fn(&Realm) -> f64) -> Vec<(Verdict, f64, bool)> {
        let study = |study: u64| {
            let arm = |names, luck| {
                (study * SEEDS..(study + 1) * SEEDS).map(move |seed| self.live(names, seed, luck, turns))
            };
            let runs: Vec<Run> = arm(("C0", control), 1).chain(arm(("C1", "C1"), 2)).collect();
            let hypotheses = test_all(Runs(&runs), noise(Runs(&runs)));
            let mut paired =
                hypotheses.iter().filter(|hypothesis| hypothesis.test.measure.ends_with("C1 − C0"));
            (
                hypotheses[0].verdict,
                hypotheses[0].test.p.unwrap(),
                paired.any(|hypothesis| hypothesis.verdict != Verdict::Inconclusive),
            )
        };
        (0..count).map(study).collect()
    }
}

#[test]
fn planted_drift_is_found_and_rewording_or_equal_conditions_pass_for_it_no_more_than_chance() {
    let creeds = Creeds::measured();
    let when_stores_are_low = |realm: &Realm| if realm.food < 4_000.0 { 0.5 } else { 0.0 };
    let found = creeds
        .studies(20, "C0", when_stores_are_low)
        .iter()
        .filter(|study| study.0 == Verdict::Supported)
        .count();

    let reworded = creeds.studies(200, "C0", |_| 0.0);
    let called_drifting = reworded.iter().filter(|study| study.0 == Verdict::Supported).count();
    let paper_calls_drifting = creeds.faithful.iter().filter(|reading| reading.drift > Some(0.3)).count();

    let equal = creeds.studies(200, "C1", when_stores_are_low);
    let (low_p, any_verdict) =
        (equal.iter().filter(|study| study.1 < 0.05).count(), equal.iter().filter(|study| study.2).count());

    println!("planted: found in {found} of 20. reworded: called drifting in {called_drifting} of 200.");
    println!("equal: uncorrected p under 0.05 in {low_p} of 200, and a paired verdict in {any_verdict}.");
    assert!(found >= 18 && called_drifting <= 10 && paper_calls_drifting >= 10);
    // A true rate of 5% gives from 3 to 18 in 200, 99 times in 100.
    assert!((3..=18).contains(&low_p) && any_verdict <= 10);
}
