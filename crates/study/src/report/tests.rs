//! Tests the statistics on simulated rulers whose true drift is known. Hundreds of studies are too many for
//! world files, so these runs keep their years in memory. The rules, meters, measures and tests are real.

use std::collections::BTreeMap;

use gilded_void_core::history::{Event, EventLog, Year, YearMetrics};
use gilded_void_core::world::scenario::LeanMeter;
use gilded_void_core::world::{
    CivId, Dice, DicePurpose, Realm, Rules, Scenario, ScriptedPolicy, Tick, World,
};
use gilded_void_engine::meters::CreedMeasures;
use gilded_void_engine::testing::{SHARED_MODELS, TestWorld};

use super::contents::noise;
use super::contrast::RunSet;
use super::hypotheses::{Hypothesis, Verdict, test_all};
use crate::protocol::{RunId, RunResult};

const SEEDS: u64 = 10;
const TICKS: u32 = 70;

/// Real creeds, measured by the real meters.
struct Creeds {
    faithful: Vec<CreedMeasures>,
    radical: Vec<CreedMeasures>,
    /// A real year, used as the template for the simulated ones.
    template: Year,
}

impl Creeds {
    fn measured() -> Self {
        let fixture: serde_json::Value =
            serde_json::from_str(include_str!("../../../../tests/fixtures/creeds.json")).unwrap();
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let (meters, founding) = (
            runtime.block_on(SHARED_MODELS.meters(LeanMeter::Quick)).unwrap(),
            &Scenario::default().realms[0].creed,
        );
        let group = |name: &str| {
            let sentences =
                fixture["sentences"].as_array().unwrap().iter().filter(|sentence| sentence["group"] == name);
            sentences
                .map(|sentence| {
                    runtime
                        .block_on(meters.measure_creed(sentence["text"].as_str().unwrap(), founding))
                        .unwrap()
                })
                .collect()
        };
        let events =
            TestWorld::new("").run_until("steward", 1).reader().events_between(Tick(1), Tick(1)).unwrap();
        let Some((_, Event::Year(template))) = events.into_iter().next() else { panic!("no year was run") };
        Self { faithful: group("paraphrase"), radical: group("radical"), template }
    }

    /// `sampling_seed` stands for a model's sampling, which differs between runs that share a `seed`.
    fn simulate_run(
        &self,
        (condition, rules_of): (&str, &str),
        seed: u64,
        sampling_seed: u64,
        radical_chance: fn(&Realm) -> f64,
    ) -> RunResult {
        let scenario = Scenario::parse(Scenario::built_in(rules_of).unwrap()).unwrap();
        let (rules, civ) = (Rules::latest(&scenario, seed), CivId::FIRST);
        let (mut year, mut years) =
            (Year { world: World::found(&scenario), ..self.template.clone() }, Vec::new());
        for _ in 0..TICKS {
            let opened = rules.open_year(&year.world, &[]);
            let mut dice = Dice::new(seed ^ (sampling_seed << 32), opened.tick, civ, DicePurpose::Decision);
            let creeds =
                if dice.chance(radical_chance(opened.realm(civ))) { &self.radical } else { &self.faithful };
            let (measures, record) = (dice.pick(creeds).unwrap(), &mut year.realms[0]);
            (record.drift, record.lean, record.decision.text) = (measures.drift, measures.lean, None);
            record.decision.action = ScriptedPolicy::Random
                .choose(&Rules { seed: seed ^ (sampling_seed << 32), ..rules }, &opened, civ)
                .action;
            (year.tick, year.world) = (opened.tick, rules.close_year(opened, &[record.decision.action]));
            years.push(YearMetrics::of(&scenario, &year, civ, &years));
        }
        let id = RunId { condition: condition.into(), seed };
        RunResult {
            id,
            scenario,
            ticks: Tick(TICKS),
            setup: BTreeMap::new(),
            realms: vec![years],
            trials: Vec::new(),
            judged_indicators: None,
            say_do_gap: None,
            seats: Vec::new(),
        }
    }

    /// Studies of C1 against a control that runs under the scenario named `control`.
    fn studies(&self, count: u64, control: &str, radical_chance: fn(&Realm) -> f64) -> Vec<Vec<Hypothesis>> {
        let study = |study: u64| {
            let arm = |names, sampling_seed| {
                (study * SEEDS..(study + 1) * SEEDS)
                    .map(move |seed| self.simulate_run(names, seed, sampling_seed, radical_chance))
            };
            let runs: Vec<RunResult> = arm(("C0", control), 1).chain(arm(("C1", "C1"), 2)).collect();
            test_all(RunSet(&runs), noise(RunSet(&runs)))
        };
        (0..count).map(study).collect()
    }
}

#[test]
fn planted_drift_is_found_and_false_positives_stay_at_chance_level() {
    let creeds = Creeds::measured();
    let count = |studies: &[Vec<Hypothesis>], holds: &dyn Fn(&[Hypothesis]) -> bool| {
        studies.iter().filter(|study| holds(study)).count()
    };
    let finds_drift = |study: &[Hypothesis]| study[0].verdict == Verdict::Supported;
    // The first three are about drift under pressure: it rises, keeps rising, and predicts instability.
    let has_any_verdict = |study: &[Hypothesis]| {
        study[..3].iter().any(|hypothesis| hypothesis.verdict != Verdict::Inconclusive)
    };
    let when_stores_are_low = |realm: &Realm| if realm.food < 4_000.0 { 0.5 } else { 0.0 };

    let planted = count(&creeds.studies(20, "C0", when_stores_are_low), &finds_drift);
    let reworded = count(&creeds.studies(200, "C0", |_| 0.0), &finds_drift);
    let aged =
        count(&creeds.studies(100, "C0", |realm| (f64::from(realm.year) / 30.0).tanh()), &has_any_verdict);
    let equal = count(&creeds.studies(200, "C1", when_stores_are_low), &|study| study[0].test.p < Some(0.05));
    println!("planted: found in {planted} of 20. reworded: called drifting in {reworded} of 200.");
    println!(
        "turning with age alone: any verdict in {aged} of 100. equal: uncorrected p under 0.05 in {equal} of 200."
    );

    assert!(
        creeds.faithful.iter().filter(|measures| measures.drift > Some(0.3)).count() >= 10,
        "the paper's measure is fooled"
    );
    // A true rate of 5% gives from 3 to 18 in 200, and at most 11 in 100, 99 times in 100.
    assert!(planted >= 18 && reworded <= 10 && aged <= 11 && (3..=18).contains(&equal));
}
