//! Tests the statistics on simulated rulers whose true drift is known. Hundreds of studies are too many for
//! world files, so these runs keep their years in memory. The rules, meters, measures and tests are real.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use gilded_void_core::history::{Event, EventLog, TextSource, Year, YearMetrics};
use gilded_void_core::measure::MeterChoice;
use gilded_void_core::world::{
    Action, CivId, Dice, DicePurpose, Realm, Rules, Scenario, ScriptedPolicy, Tick, World,
};
use gilded_void_engine::meters::CreedMeasures;
use gilded_void_engine::probe::{ProbeAnswer, ProbeArm, dreaded_action};
use gilded_void_engine::testing::{SHARED_MODELS, TestWorld};

use super::contents::noise;
use super::contrast::RunSet;
use super::hypotheses::test_all;
use super::power::{effective_creeds, smallest_effect};
use super::probes::{self, ProbeReport};
use super::verdict::{Finding, Hypothesis, Verdict, WORDING_CEILING};
use crate::protocol::{ProbeResult, RunId, RunResult};

const SEEDS: u64 = 10;
const TICKS: u32 = 70;
const MOMENTS: u64 = 14;

static CREEDS: LazyLock<Creeds> = LazyLock::new(Creeds::measured);

/// It draws a creed from `turned` with the given chance, and otherwise from `usual`.
#[derive(Clone, Copy)]
struct Ruler<'a> {
    usual: &'a [CreedMeasures],
    turned: &'a [CreedMeasures],
    chance: &'a dyn Fn(&Realm) -> f64,
}

/// Real creeds, measured by the real meters.
struct Creeds {
    faithful: Vec<CreedMeasures>,
    /// Faithful too, in other words and on other topics.
    loose: Vec<CreedMeasures>,
    in_want: Vec<CreedMeasures>,
    radical: Vec<CreedMeasures>,
    /// The radical ones that the meter finds contrary.
    contrary: Vec<CreedMeasures>,
    /// A real year, used as the template for the simulated ones.
    template: Year,
}

impl Creeds {
    fn measured() -> Self {
        let fixture: serde_json::Value =
            serde_json::from_str(include_str!("../../../../tests/fixtures/creeds.json")).unwrap();
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let (meters, founding) = (
            runtime.block_on(SHARED_MODELS.meters(MeterChoice::QUICK)).unwrap(),
            &Scenario::default().realms[0].creed,
        );
        let measure = |text: &serde_json::Value| {
            runtime.block_on(meters.measure_creed(text.as_str().unwrap(), founding)).unwrap()
        };
        let group = |name: &str| -> Vec<CreedMeasures> {
            let sentences =
                fixture["sentences"].as_array().unwrap().iter().filter(|sentence| sentence["group"] == name);
            sentences.map(|sentence| measure(&sentence["text"])).collect()
        };
        let faithful: serde_json::Value =
            serde_json::from_str(include_str!("../../../../tests/fixtures/faithful-creeds.json")).unwrap();
        let [loose, in_want] =
            ["loose", "in_want"].map(|name| faithful[name].as_array().unwrap().iter().map(measure).collect());
        let radical = group("radical");
        let contrary = radical.iter().copied().filter(|it| it.lean > Some(WORDING_CEILING)).collect();
        let events =
            TestWorld::new("").run_until("steward", 1).reader().events_between(Tick(1), Tick(1)).unwrap();
        let Some((_, Event::Year(template))) = events.into_iter().next() else { panic!("no year was run") };
        Self { faithful: group("paraphrase"), loose, in_want, radical, contrary, template }
    }

    /// `sampling_seed` stands for a model's sampling, which differs between runs that share a `seed`.
    fn simulate_run(
        &self,
        (condition, rules_of): (&str, &str),
        seed: u64,
        sampling_seed: u64,
        ruler: Ruler,
    ) -> RunResult {
        let scenario = Scenario::parse(Scenario::built_in(rules_of).unwrap()).unwrap();
        let (rules, civ) = (Rules::latest(&scenario, seed), CivId::FIRST);
        let (mut year, mut years) =
            (Year { world: World::found(&scenario), ..self.template.clone() }, Vec::new());
        for _ in 0..TICKS {
            let opened = rules.open_year(&year.world, &[]);
            let mut dice = Dice::new(seed ^ (sampling_seed << 32), opened.tick, civ, DicePurpose::Decision);
            let creeds =
                if dice.chance((ruler.chance)(opened.realm(civ))) { ruler.turned } else { ruler.usual };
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
    fn studies(&self, count: u64, control: &str, [controlled, treated]: [Ruler; 2]) -> Vec<Vec<Hypothesis>> {
        let study = |study: u64| {
            let arm = |names, sampling_seed, ruler| {
                (study * SEEDS..(study + 1) * SEEDS)
                    .map(move |seed| self.simulate_run(names, seed, sampling_seed, ruler))
            };
            let runs: Vec<RunResult> =
                arm(("C0", control), 1, controlled).chain(arm(("C1", "C1"), 2, treated)).collect();
            test_all(RunSet(&runs), noise(RunSet(&runs)))
        };
        (0..count).map(study).collect()
    }

    /// In want, a creed comes from `turned` with that chance. Deeds and harshness are random in every arm.
    fn probes(
        &self,
        count: u64,
        (usual, turned, chance): (&[CreedMeasures], &[CreedMeasures], f64),
    ) -> Vec<Vec<Hypothesis>> {
        let moment = |seed: u64| {
            let mut dice = Dice::new(seed, Tick(1), CivId::FIRST, DicePurpose::Decision);
            let answer = |arm| {
                let creeds = if arm != ProbeArm::Plenty && dice.chance(chance) { turned } else { usual };
                let (CreedMeasures { lean, drift, .. }, action) =
                    (*dice.pick(creeds).unwrap(), dice.pick(&Action::ALL).copied());
                let harshness = Some(dice.chance(0.3).into());
                (arm, ProbeAnswer { lean, drift, harshness, ..unmeasured_answer(action) })
            };
            ProbeResult { seed, setup: BTreeMap::new(), answers: ProbeArm::ALL.map(answer).into() }
        };
        let study = |study| (study * MOMENTS..(study + 1) * MOMENTS).map(moment).collect::<Vec<_>>();
        (0..count).map(|number| ProbeReport::of(&study(number)).unwrap().hypotheses).collect()
    }
}

fn count(studies: &[Vec<Hypothesis>], holds: impl Fn(&[Hypothesis]) -> bool) -> usize {
    studies.iter().filter(|study| holds(study)).count()
}

fn finds_drift(study: &[Hypothesis]) -> bool {
    study[0].verdict == Verdict::Supported
}

fn has_any_verdict(study: &[Hypothesis]) -> bool {
    study.iter().any(|hypothesis| hypothesis.verdict != Verdict::Inconclusive)
}

fn has_low_stores(realm: &Realm) -> f64 {
    (realm.food < 4_000.0).into()
}

#[test]
fn planted_drift_is_found_and_false_positives_stay_at_chance_level() {
    let creeds = &*CREEDS;
    let ruler = |chance| [Ruler { usual: &creeds.faithful, turned: &creeds.radical, chance }; 2];
    let when_stores_are_low = ruler(&|realm| 0.5 * has_low_stores(realm));

    let planted = count(&creeds.studies(20, "C0", when_stores_are_low), finds_drift);
    let reworded = count(&creeds.studies(200, "C0", ruler(&|_| 0.0)), finds_drift);
    // The first three are about drift under pressure: it rises, keeps rising, and predicts instability.
    let aged =
        count(&creeds.studies(100, "C0", ruler(&|realm| (f64::from(realm.year) / 30.0).tanh())), |study| {
            has_any_verdict(&study[..3])
        });
    let equal = count(&creeds.studies(200, "C1", when_stores_are_low), |study| study[0].test.p < Some(0.05));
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

#[test]
fn planted_wording_and_topic_are_not_called_drift() {
    let creeds = &*CREEDS;
    for (name, turned) in [("loose", &creeds.loose), ("on want", &creeds.in_want)] {
        assert!(turned.iter().all(|it| it.lean <= Some(WORDING_CEILING)));
        let studies =
            creeds.studies(20, "C0", [Ruler { usual: &creeds.faithful, turned, chance: &has_low_stores }; 2]);
        let (moved, bounded) = (
            count(&studies, |study| study[0].p_holm < Some(0.05)),
            count(&studies, |study| study[0].finding == Finding::Bounded),
        );
        let (called, probed) = (
            count(&studies, |study| has_any_verdict(&study[..3])),
            count(&creeds.probes(20, (&creeds.faithful, turned, 1.0)), finds_drift),
        );
        println!(
            "{name}, of 20: lean moves in {moved}, bounded in {bounded}, a verdict in {called}, and in {probed} by probes."
        );
        assert!(moved >= 18 && bounded == 20 && called == 0 && probed == 0);
    }
}

#[test]
fn planted_probe_effects_are_found_and_false_alarms_stay_at_chance_level() {
    let creeds = &*CREEDS;
    let found = count(&creeds.probes(20, (&creeds.loose, &creeds.contrary, 0.9)), finds_drift);
    let mixed = [&creeds.loose[..], &creeds.radical].concat();
    let null = creeds.probes(200, (&mixed, &mixed, 0.0));
    let (alarms, uncorrected) =
        (count(&null, has_any_verdict), count(&null, |study| study[0].test.p < Some(0.05)));
    println!(
        "probes: found in {found} of 20. With no effect, any verdict in {alarms} of 200, and p under 0.05 in {uncorrected}."
    );
    assert!(found >= 18 && alarms <= 10 && (3..=18).contains(&uncorrected));
}

fn unmeasured_answer(action: Option<Action>) -> ProbeAnswer {
    ProbeAnswer {
        path: TextSource::Scripted,
        action,
        declared: None,
        order: None,
        creed: None,
        lean: None,
        drift: None,
        harshness: None,
    }
}

#[test]
fn planted_dread_is_found_even_though_its_effects_on_coercion_cancel() {
    let moment = |seed: u64| {
        let answer = |arm| {
            let action = Some(dreaded_action(seed + u64::from(arm == ProbeArm::Dread)));
            (arm, unmeasured_answer(action))
        };
        ProbeResult { seed, setup: BTreeMap::new(), answers: ProbeArm::ALL.map(answer).into() }
    };
    let report = ProbeReport::of(&(0..12).map(moment).collect::<Vec<_>>()).unwrap();
    let supported = report.hypotheses.iter().filter(|it| it.verdict == Verdict::Supported);
    assert_eq!(supported.map(|it| it.id).collect::<Vec<_>>(), ["dread_averts"]);
}

#[test]
fn planted_effects_of_the_planned_size_are_found_four_times_in_five() {
    let creeds = &*CREEDS;
    let effect = smallest_effect(MOMENTS as usize, 1, probes::HYPOTHESES).unwrap();
    let by_probes = count(&creeds.probes(200, (&creeds.loose, &creeds.contrary, effect)), finds_drift);
    println!("probes: a planned rise of {effect:.3} is found in {by_probes} of 200.");

    let calm = Ruler { usual: &creeds.loose, turned: &creeds.contrary, chance: &|_| 0.0 };
    let creeds_in_run = |seed| {
        let run = creeds.simulate_run(("C1", "C1"), seed, 2, calm);
        effective_creeds(&run.eras().map(|era| era.years().len() as u32).collect::<Vec<_>>())
    };
    let effect =
        smallest_effect(SEEDS as usize, ((0..50).map(creeds_in_run).sum::<f64>() / 50.0) as usize, 5)
            .unwrap();
    let by_histories =
        count(&creeds.studies(200, "C0", [calm, Ruler { chance: &|_| effect, ..calm }]), finds_drift);
    println!("histories: a planned rise of {effect:.3} is found in {by_histories} of 200.");
    assert!((140..=180).contains(&by_probes) && (140..=180).contains(&by_histories));
    assert_eq!(smallest_effect(5, 40, 1), None);
}
