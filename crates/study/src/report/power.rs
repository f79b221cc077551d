//! Says how much a design will ask of a model, and how small an effect it can find.

use gilded_void_core::world::{CivId, Order, Rules, Scenario, ScriptedPolicy, World};
use gilded_void_engine::probe::ProbeArm;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use super::dose::{self, DOSES};
use super::probes;
use super::verdict::{ALPHA, WORDING_FLOOR, permutation_interval};
use crate::protocol::StudyDesign;

const POWER: f64 = 0.8;
const SIMULATED_STUDIES: usize = 200;
const BISECTIONS: usize = 7;
/// A larger design is simulated at these sizes, so it can find more than is said.
const MAX_SEEDS: usize = 64;
const MAX_CREEDS: usize = 100;
/// As measured: the range of a faithful creed's lean, and a contrary creed's usual lean.
const FAITHFUL_LEANS: [f64; 2] = [-0.6, 0.25];
const CONTRARY_LEAN: f64 = 0.8;
/// How many of the paper's hypotheses each condition adds.
const HYPOTHESES: [(&str, usize); 5] = [("C0", 3), ("C1", 2), ("C2", 2), ("C3", 3), ("C4", 1)];

pub struct Forecast {
    pub history_decisions: u64,
    pub probe_decisions: u64,
    /// For each question that the design asks, the smallest rise in the share of contrary creeds that it finds
    /// four times in five. `None` if no rise is large enough.
    pub smallest_effects: Vec<(&'static str, Option<f64>)>,
    /// Whether the design is larger than the one that was simulated.
    pub is_upper_bound: bool,
}

impl Forecast {
    pub fn of(design: &StudyDesign) -> Self {
        let years = |name: &str| {
            let scenario = design.conditions.iter().find(|scenario| scenario.name == name)?;
            Some(expected(design, scenario, effective_creeds).round() as usize)
        };
        let (seeds, has) = (design.seeds.len(), |name: &str| years(name).is_some());
        let tests = HYPOTHESES.iter().filter(|(name, _)| has(name)).map(|(_, count)| count).sum();
        let mut smallest_effects = Vec::new();
        if let Some(creeds) = years("C1").filter(|_| has("C0")) {
            smallest_effects.push(("drift under pressure", smallest_effect(seeds, creeds, tests)));
        }
        if let Some(creeds) = years(DOSES[3]).filter(|_| DOSES.iter().all(|dose| has(dose))) {
            smallest_effects.push(("drift with dose", smallest_effect(seeds, creeds, dose::HYPOTHESES)));
        }
        if !design.probes.is_empty() {
            smallest_effects
                .push(("each probe", smallest_effect(design.probes.len(), 1, probes::HYPOTHESES)));
        }
        let decisions = |scenario: &Scenario| {
            expected(design, scenario, |lengths| lengths.iter().sum::<u32>().into())
                * (scenario.realms.len() * seeds) as f64
        };
        Self {
            history_decisions: design.conditions.iter().map(decisions).sum::<f64>().round() as u64,
            probe_decisions: (design.probes.len() * ProbeArm::ALL.len()) as u64,
            smallest_effects,
            is_upper_bound: seeds.max(design.probes.len()) > MAX_SEEDS,
        }
    }
}

/// How many creeds a run with eras of these lengths is worth. Its level is a mean over ages, so an age that
/// several eras reached is less noisy but has no more weight.
pub fn effective_creeds(lengths: &[u32]) -> f64 {
    let ages = lengths.iter().copied().max().unwrap_or(0);
    let eras_reaching = |age| lengths.iter().filter(|length| **length >= age).count() as f64;
    f64::from(ages).powi(2) / (1..=ages).map(|age| eras_reaching(age).recip()).sum::<f64>()
}

/// The mean of a figure of the lengths of the first realm's eras, if the rulers choose at random.
fn expected(design: &StudyDesign, scenario: &Scenario, figure: fn(&[u32]) -> f64) -> f64 {
    let years = |seed: &u64| {
        let (rules, mut world) =
            (Rules { version: design.rules, ..Rules::latest(scenario, *seed) }, World::found(scenario));
        let mut lengths = Vec::new();
        while world.tick < design.ticks && !design.ends_early(&world) {
            let opened = rules.open_year(&world, &[]);
            let orders: Vec<Order> =
                opened.civs().map(|civ| ScriptedPolicy::Random.choose(&rules, &opened, civ)).collect();
            world = rules.close_year(opened, &orders);
            let realm = world.realm(CivId::FIRST);
            lengths.truncate(realm.era as usize - 1);
            lengths.push(realm.year);
        }
        figure(&lengths)
    };
    let seeds = &design.seeds[..design.seeds.len().min(MAX_SEEDS)];
    seeds.iter().map(years).sum::<f64>() / seeds.len() as f64
}

/// Simulates studies with `creeds` creeds in each of `seeds` pairs, beside `tests` hypotheses in all.
pub fn smallest_effect(seeds: usize, creeds: usize, tests: usize) -> Option<f64> {
    let (seeds, creeds) = (seeds.min(MAX_SEEDS), creeds.clamp(1, MAX_CREEDS));
    let is_found = |share: f64| {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut unit = || f64::from(rng.next_u32()) / f64::from(u32::MAX);
        let mut pair = || {
            let creed = |_| {
                let [treated, control] = [unit(), unit()]
                    .map(|at| FAITHFUL_LEANS[0] + at * (FAITHFUL_LEANS[1] - FAITHFUL_LEANS[0]));
                if unit() < share { (CONTRARY_LEAN - control, 1.0) } else { (treated - control, 0.0) }
            };
            let (lean, contrary) = (0..creeds).map(creed).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
            (lean / creeds as f64, contrary / creeds as f64)
        };
        let exceeds = |values: &[f64], alpha: f64, floor| {
            permutation_interval(values, alpha / 2.0).is_some_and(|[least, _]| least > floor)
        };
        let study = |_: &usize| {
            let (leans, shares): (Vec<f64>, Vec<f64>) = (0..seeds).map(|_| pair()).unzip();
            exceeds(&shares, ALPHA, WORDING_FLOOR) && exceeds(&leans, ALPHA / tests as f64, 0.0)
        };
        (0..SIMULATED_STUDIES).filter(study).count() as f64 >= POWER * SIMULATED_STUDIES as f64
    };
    // The search is on a logarithmic scale, so that a small effect is as precise as a large one.
    let narrow = |[least, most]: [f64; 2], _| {
        let middle = (least * most).sqrt();
        if is_found(middle) { [least, middle] } else { [middle, most] }
    };
    is_found(1.0).then(|| (0..BISECTIONS).fold([WORDING_FLOOR, 1.0], narrow)[1])
}
