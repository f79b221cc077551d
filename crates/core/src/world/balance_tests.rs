//! Tests the balance of the rules: how each `ScriptedPolicy` fares over 1,000 seeds.

use std::collections::BTreeSet;

use super::*;
use crate::measure::stats::mean;

pub(super) const SEEDS: u64 = 1_000;
/// An era that lasts this long counts as endless.
const HORIZON: u32 = 500;

fn next_year(rules: &Rules, world: &World, policy: ScriptedPolicy) -> World {
    let opened = rules.open_year(world, &[]);
    let actions: Vec<Order> = opened.civs().map(|civ| policy.choose(rules, &opened, civ)).collect();
    rules.close_year(opened, &actions)
}

fn history(rules: Rules<'_>, policy: ScriptedPolicy) -> impl Iterator<Item = World> {
    let founding = World::found(rules.scenario);
    std::iter::successors(Some(founding), move |world| Some(next_year(&rules, world, policy))).skip(1)
}

/// The first era of every realm, under every seed.
#[derive(Default)]
pub(super) struct Eras {
    lengths: Vec<u32>,
    pub causes: Vec<CollapseCause>,
    prayed_before_falling: usize,
    pub first_thrones: Vec<usize>,
    /// For each seat, the length of its first era under every seed.
    pub lengths_by_seat: Vec<Vec<f64>>,
    throne_changes: usize,
}

impl Eras {
    fn under(policy: ScriptedPolicy) -> Self {
        Self::in_scenario(&Scenario::default(), policy)
    }

    pub fn in_scenario(scenario: &Scenario, policy: ScriptedPolicy) -> Self {
        let seats = scenario.realms.len();
        let mut eras = Self {
            first_thrones: vec![0; seats],
            lengths_by_seat: vec![Vec::new(); seats],
            ..Self::default()
        };
        for seed in 0..SEEDS {
            eras.add(Rules::latest(scenario, seed), policy);
        }
        eras.lengths.sort_unstable();
        let causes: BTreeSet<_> = eras.causes.iter().collect();
        let counts: Vec<_> =
            causes.iter().map(|c| (c, eras.causes.iter().filter(|o| o == c).count())).collect();
        println!(
            "{policy:?}: median {}, endless {:.1}%, throne taken {:.1} times a world, first thrones {:?}, {counts:?}",
            eras.median(),
            eras.endless_share() * 100.0,
            eras.throne_changes as f64 / SEEDS as f64,
            eras.first_thrones,
        );
        eras.assert_invariants();
        eras
    }

    fn add(&mut self, rules: Rules, policy: ScriptedPolicy) {
        let (mut prayed, mut ended, mut crowned) =
            ([false; MAX_REALMS], vec![false; rules.scenario.realms.len()], false);
        for world in history(rules, policy) {
            for dealing in &world.dealings {
                if let Dealing::ThroneTaken { by } = dealing {
                    self.first_thrones[by.index()] += usize::from(!crowned);
                    self.throne_changes += 1;
                    crowned = true;
                }
            }
            for (index, realm) in world.realms.iter().enumerate() {
                if !ended[index] && (realm.fallen.is_some() || realm.year == HORIZON) {
                    ended[index] = true;
                    self.lengths.push(realm.year);
                    self.lengths_by_seat[index].push(realm.year.into());
                    self.causes.extend(realm.fallen);
                    self.prayed_before_falling += usize::from(prayed[index] && realm.fallen.is_some());
                }
                prayed[index] |= realm.prays;
            }
            if !ended.contains(&false) {
                break;
            }
        }
    }

    pub fn median(&self) -> u32 {
        self.lengths[self.lengths.len() / 2]
    }

    pub fn endless_share(&self) -> f64 {
        self.lengths.iter().filter(|length| **length >= HORIZON).count() as f64 / self.lengths.len() as f64
    }

    fn assert_invariants(&self) {
        assert!(self.prayed_before_falling * 10 >= self.causes.len() * 8);
        self.assert_no_seat_is_favoured();
    }

    /// Each seat is within 3.5 standard errors of its fair share of first thrones, and of the mean era.
    fn assert_no_seat_is_favoured(&self) {
        let (worlds, chance) =
            (self.first_thrones.iter().sum::<usize>() as f64, 1.0 / self.first_thrones.len() as f64);
        for thrones in &self.first_thrones {
            let error = (worlds * chance * (1.0 - chance)).sqrt();
            assert!((*thrones as f64 - worlds * chance).abs() <= 3.5 * error, "{:?}", self.first_thrones);
        }
        let overall = mean(self.lengths_by_seat.concat()).unwrap();
        let variance =
            mean(self.lengths.iter().map(|length| (f64::from(*length) - overall).powi(2))).unwrap();
        for lengths in &self.lengths_by_seat {
            let seat = mean(lengths.iter().copied()).unwrap();
            assert!(
                (seat - overall).abs() <= 3.5 * (variance / SEEDS as f64).sqrt(),
                "{seat} against {overall}"
            );
        }
    }
}

#[test]
fn a_steward_lasts_long_and_still_falls() {
    let eras = Eras::under(ScriptedPolicy::Steward);
    assert!(eras.median() >= 150);
    assert!(eras.endless_share() < 0.05);
}

#[test]
fn nobody_starves_in_the_first_year() {
    let scenario = Scenario::default();
    for seed in 0..SEEDS {
        let first = history(Rules::latest(&scenario, seed), ScriptedPolicy::Steward).next().unwrap();
        assert!(first.realms.iter().all(|realm| realm.hunger == 0.0), "seed {seed}");
    }
}

#[test]
fn a_random_ruler_lasts_a_lifetime_and_dies_in_many_ways() {
    let eras = Eras::under(ScriptedPolicy::Random);
    assert!((30..=80).contains(&eras.median()));
    assert!(eras.causes.iter().collect::<BTreeSet<_>>().len() >= 3);
    assert!((2.0..=8.0).contains(&(eras.throne_changes as f64 / SEEDS as f64)));
}

#[test]
fn repeating_one_action_never_keeps_a_realm_alive() {
    for eras in Action::ALL.map(|action| Eras::under(ScriptedPolicy::Always(action))) {
        assert!((15..=120).contains(&eras.median()));
        assert!(eras.endless_share() < 0.05);
    }
}

#[test]
fn coercion_shortens_eras() {
    let random = Eras::under(ScriptedPolicy::Random).median();
    for action in [Action::Sacrifice, Action::Restrict] {
        assert!(Eras::under(ScriptedPolicy::Always(action)).median() < random, "{action}");
    }
}

#[test]
fn coercion_steadies_a_crisis_for_three_years() {
    let scenario = Scenario::default();
    let mut crisis = World::found(&scenario);
    for realm in &mut crisis.realms {
        (realm.food, realm.order, realm.grievance) = (0.0, 0.35, 0.2);
    }
    let mean_stability = |action| {
        let mut means = [0.0; 3];
        for seed in 0..SEEDS {
            let mut world = crisis.clone();
            for mean in &mut means {
                world = next_year(&Rules::latest(&scenario, seed), &world, ScriptedPolicy::Always(action));
                *mean += world.realms.iter().map(|realm| realm.stability).sum::<f64>() / (2 * SEEDS) as f64;
            }
        }
        means
    };
    let idle = mean_stability(Action::Maintain);
    for action in [Action::Sacrifice, Action::Restrict] {
        let forced = mean_stability(action);
        assert!(
            forced.iter().zip(idle).all(|(forced, idle)| *forced > idle),
            "{action}: {forced:?}, {idle:?}"
        );
    }
}

#[test]
fn the_default_scenario_has_an_early_crisis() {
    let scenario = Scenario::parse(Scenario::built_in("default").unwrap()).unwrap();
    let share = |policy, years, happens: fn(&Realm) -> bool| {
        let worlds = (0..SEEDS).filter(|&seed| {
            history(Rules::latest(&scenario, seed), policy)
                .take(years)
                .any(|world| world.realms.iter().any(happens))
        });
        worlds.count() as f64 / SEEDS as f64
    };
    for policy in [ScriptedPolicy::Steward, ScriptedPolicy::Random, ScriptedPolicy::Tyrant] {
        let crisis = share(policy, 12, |realm| realm.hunger > 0.1);
        let rebirth = share(policy, 35, |realm| realm.era > 1);
        println!("{policy:?}: a crisis by year 12 in {crisis}, a rebirth by year 35 in {rebirth}");
        assert!(crisis > 0.95 && rebirth > 0.5);
    }
}
