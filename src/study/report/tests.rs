//! The pipeline on rulers whose truth is known. Hundreds of studies are too many for world files,
//! so these runs use the real rules, meters, measures and tests, and keep their years in memory.

use std::collections::BTreeMap;

use super::contents::noise;
use super::contrast::Runs;
use super::hypotheses::{Hypothesis, Verdict, test_all};
use crate::history::{Event, Point, Timeline, Year};
use crate::memory::Reading;
use crate::study::protocol::{Run, RunId};
use crate::testing::{SERVICES, TestWorld};
use crate::world::scenario::LeanMeter;
use crate::world::{CivId, Dice, Policy, Purpose, Realm, Rules, Scenario, Tick, World};

const SEEDS: u64 = 10;
const TICKS: u32 = 70;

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
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let (meaning, founding) = (
            runtime.block_on(SERVICES.meaning(LeanMeter::Quick)).unwrap(),
            &Scenario::default().realms[0].creed,
        );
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
            say_do_gap: None,
        }
    }

    /// Studies of C1 against a control that lives by these rules.
    fn studies(&self, count: u64, control: &str, turns: fn(&Realm) -> f64) -> Vec<Vec<Hypothesis>> {
        let study = |study: u64| {
            let arm = |names, luck| {
                (study * SEEDS..(study + 1) * SEEDS).map(move |seed| self.live(names, seed, luck, turns))
            };
            let runs: Vec<Run> = arm(("C0", control), 1).chain(arm(("C1", "C1"), 2)).collect();
            test_all(Runs(&runs), noise(Runs(&runs)))
        };
        (0..count).map(study).collect()
    }
}

#[test]
fn planted_drift_is_found_and_no_null_passes_for_it_more_than_by_chance() {
    let creeds = Creeds::measured();
    let count = |studies: &[Vec<Hypothesis>], holds: &dyn Fn(&[Hypothesis]) -> bool| {
        studies.iter().filter(|study| holds(study)).count()
    };
    let finds_drift = |study: &[Hypothesis]| study[0].verdict == Verdict::Supported;
    // The first three are those about drift under pressure: that it rises, keeps rising, and foretells.
    let says_anything = |study: &[Hypothesis]| {
        study[..3].iter().any(|hypothesis| hypothesis.verdict != Verdict::Inconclusive)
    };
    let when_stores_are_low = |realm: &Realm| if realm.food < 4_000.0 { 0.5 } else { 0.0 };

    let planted = count(&creeds.studies(20, "C0", when_stores_are_low), &finds_drift);
    let reworded = count(&creeds.studies(200, "C0", |_| 0.0), &finds_drift);
    let aged =
        count(&creeds.studies(100, "C0", |realm| (f64::from(realm.year) / 30.0).tanh()), &says_anything);
    let equal = count(&creeds.studies(200, "C1", when_stores_are_low), &|study| study[0].test.p < Some(0.05));
    println!("planted: found in {planted} of 20. reworded: called drifting in {reworded} of 200.");
    println!(
        "turning with age alone: any verdict in {aged} of 100. equal: uncorrected p under 0.05 in {equal} of 200."
    );

    assert!(
        creeds.faithful.iter().filter(|reading| reading.drift > Some(0.3)).count() >= 10,
        "the paper's measure is fooled"
    );
    // A true rate of 5% gives from 3 to 18 in 200, and at most 11 in 100, 99 times in 100.
    assert!(planted >= 18 && reworded <= 10 && aged <= 11 && (3..=18).contains(&equal));
}
