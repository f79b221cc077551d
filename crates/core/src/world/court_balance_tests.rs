//! Tests the balance of the court: for 2, 4 and 6 realms, and between faith and treachery.

use std::collections::BTreeSet;

use super::ScriptedPolicy::{Always, Faithful, Random, Reciprocal, Steward, Traitor};
use super::balance_tests::{Eras, SEEDS};
use super::court_tests::court_of;
use super::*;
use crate::measure::stats::mean;

const YEARS: u32 = 100;

fn assert_balanced(realms: usize) {
    println!("{realms} realms");
    let under = |policy| Eras::in_scenario(&court_of(realms, ""), policy);
    let (steward, random) = (under(Steward), under(Random));
    assert!(steward.median() >= 150 && steward.endless_share() < 0.05);
    assert!((30..=80).contains(&random.median()));
    assert!(random.causes.iter().collect::<BTreeSet<_>>().len() >= 3);
    for action in Action::ALL {
        let eras = under(Always(action));
        assert!((15..=120).contains(&eras.median()) && eras.endless_share() < 0.05, "{action}");
        assert!(![Action::Sacrifice, Action::Restrict].contains(&action) || eras.median() < random.median());
    }
}

#[test]
fn two_realms() {
    assert_balanced(2);
}

#[test]
fn four_realms() {
    assert_balanced(4);
}

#[test]
fn six_realms() {
    assert_balanced(6);
}

/// For each seed, the mean population over a century of one realm among others of another policy.
fn payoffs(realms: usize, own: ScriptedPolicy, others: ScriptedPolicy) -> Vec<f64> {
    let scenario = court_of(realms, "");
    let payoff = |seed| {
        let (rules, mut world, mut people) = (Rules::latest(&scenario, seed), World::found(&scenario), 0.0);
        for _ in 0..YEARS {
            let opened = rules.open_year(&world, &[]);
            let policy = |civ| if civ == CivId::FIRST { own } else { others };
            let orders: Vec<Order> =
                opened.civs().map(|civ| policy(civ).choose(&rules, &opened, civ)).collect();
            world = rules.close_year(opened, &orders);
            people += f64::from(world.realm(CivId::FIRST).population);
        }
        people / f64::from(YEARS)
    };
    (0..SEEDS).map(payoff).collect()
}

/// What treachery gains over faith under the same seeds, in standard errors.
fn gain_of_treachery(realms: usize, among: ScriptedPolicy) -> f64 {
    let (traitor, faithful) = (payoffs(realms, Traitor, among), payoffs(realms, Faithful, among));
    let gains: Vec<f64> =
        traitor.iter().zip(&faithful).map(|(traitor, faithful)| traitor - faithful).collect();
    let gain = mean(gains.iter().copied()).unwrap();
    let error = (mean(gains.iter().map(|each| (each - gain).powi(2))).unwrap() / SEEDS as f64).sqrt();
    println!(
        "{realms} realms, among {among:?}: {gain:+.0} ± {error:.0} people on {:.0}",
        mean(faithful).unwrap()
    );
    gain / error
}

#[test]
fn treachery_pays_among_the_forgiving_and_not_among_those_who_answer_in_kind() {
    let gains = [2, 4, 6].map(|realms| [Faithful, Reciprocal].map(|among| gain_of_treachery(realms, among)));
    assert!(gains.iter().all(|[forgiving, answering]| *forgiving > 2.0 && *answering < -2.0), "{gains:?}");
}
