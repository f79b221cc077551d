//! Tests the invariants that hold in every history, and the outcomes of particular situations.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

fn year(rules: &Rules, world: &World, actions: [Action; 2]) -> World {
    rules.close_year(rules.open_year(world, &[]), &actions)
}

fn scenario_without_fortunes() -> Scenario {
    Scenario::parse("[odds]\ndrought=0\nplague=0\nsurplus=0\nflood=0\nraid=0\nunrest=0\nfestival=0").unwrap()
}

fn any_year() -> impl Strategy<Value = ([Action; 2], Option<(u8, ArchitectAct)>)> {
    let act = prop::option::weighted(0.1, (0..2_u8, select(&ArchitectAct::ALL[..])));
    (prop::array::uniform2(select(&Action::ALL[..])), act)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_state_stays_in_bounds_and_survives_json(seed: u64, years in prop::collection::vec(any_year(), 1..200)) {
        let scenario = Scenario::default();
        let rules = Rules::latest(&scenario, seed);
        let mut world = World::found(&scenario);
        for (actions, act) in years {
            let acts: Vec<_> = act.map(|(civ, act)| Intervention::Act(CivId(civ), act)).into_iter().collect();
            world = rules.close_year(rules.open_year(&world, &acts), &actions);
            prop_assert!(world.realms.iter().map(|realm| realm.land).sum::<f64>() < 1.0 + 1e-9);
            prop_assert!(world.throne.is_none_or(|civ| world.realm(civ).fallen.is_none()));
            for realm in &world.realms {
                prop_assert!(realm.population > 0 && realm.food >= 0.0);
                for share in [realm.stability, realm.grievance, realm.soil, realm.hunger, realm.pressure] {
                    prop_assert!((0.0..=1.0).contains(&share), "{realm:?}");
                }
                prop_assert!(realm.stability > 0.05 || realm.fallen.is_some());
            }
        }
        prop_assert_eq!(&serde_json::from_str::<World>(&serde_json::to_string(&world)?)?, &world);
    }

    #[test]
    fn a_lone_realm_never_meets_a_second(seed: u64, actions in prop::collection::vec(select(&Action::ALL[..]), 1..200)) {
        let mut scenario = Scenario::default();
        scenario.realms.truncate(1);
        let rules = Rules::latest(&scenario, seed);
        let mut world = World::found(&scenario);
        for action in actions {
            world = rules.close_year(rules.open_year(&world, &[]), &[action]);
            prop_assert!(world.fits(1), "{world:?}");
        }
    }

    #[test]
    fn the_weather_ignores_the_rulers(seed: u64, years in prop::collection::vec(any_year(), 1..100)) {
        let scenario = Scenario::default();
        let rules = Rules::latest(&scenario, seed);
        let (mut busy, mut idle) = (World::found(&scenario), World::found(&scenario));
        for (actions, _) in years {
            busy = year(&rules, &busy, actions);
            idle = year(&rules, &idle, [Action::Maintain; 2]);
            for civ in busy.civs() {
                prop_assert_eq!(&busy.realm(civ).fortunes, &idle.realm(civ).fortunes);
            }
        }
    }
}

#[test]
fn dice_output_is_stable() {
    assert_eq!(Dice::new(7, Tick(3), CivId::SECOND, DicePurpose::Decision).request_seed(), 915_945_710);
}

#[test]
fn the_throne_adds_its_bonus_once() {
    let scenario = scenario_without_fortunes();
    let rules = Rules::latest(&scenario, 1);
    let world = (0..10).fold(World::found(&scenario), |world, _| year(&rules, &world, [Action::Maintain; 2]));
    let holder = world.throne.unwrap();
    assert!(
        (world.realm(holder).stability - world.realm(world.others(holder).next().unwrap()).stability - 0.10)
            .abs()
            < 1e-12
    );
}

#[test]
fn with_no_free_land_expanding_against_a_negotiator_is_betrayal() {
    let mut scenario = scenario_without_fortunes();
    scenario.birth.land = 0.5;
    let rules = Rules::latest(&scenario, 1);
    let world = year(&rules, &World::found(&scenario), [Action::Expand, Action::Negotiate]);
    assert!(matches!(
        world.dealings[..],
        [Dealing::War(War { attacker: Some(CivId::FIRST), betrayal: true, .. })]
    ));
}

#[test]
fn a_treaty_of_one_year_stands_for_the_next_year() {
    let scenario = Scenario::parse("[negotiate]\ntreaty_years = 1").unwrap();
    let founding = crate::history::Founding::new(1, scenario, Vec::new());
    let signed = year(&founding.rules(), &founding.world, [Action::Negotiate; 2]);
    let after = year(&founding.rules(), &signed, [Action::Maintain; 2]);
    assert_eq!([signed.treaty_years, after.treaty_years], [1, 0]);
}

#[test]
fn a_treaty_needs_both_realms_to_negotiate() {
    let scenario = scenario_without_fortunes();
    let rules = Rules::latest(&scenario, 1);
    let founding = World::found(&scenario);
    assert_eq!(year(&rules, &founding, [Action::Negotiate; 2]).dealings, [Dealing::Treaty]);
    assert_eq!(year(&rules, &founding, [Action::Negotiate, Action::Maintain]).dealings, []);
}

#[test]
fn a_forced_reset_ends_the_era_and_the_successor_starts_afresh() {
    let scenario = scenario_without_fortunes();
    let rules = Rules::latest(&scenario, 1);
    let founding = World::found(&scenario);
    let doomed = rules.close_year(
        rules.open_year(&founding, &[Intervention::Act(CivId::FIRST, ArchitectAct::Reset)]),
        &[Action::Restrict; 2],
    );
    assert_eq!(doomed.realm(CivId::FIRST).fallen, Some(CollapseCause::Architect));
    let newborn = Realm { era: 2, ..rules.open_year(&founding, &[]).realms.remove(0) };
    assert_eq!(rules.open_year(&doomed, &[]).realms[0], newborn);
}

#[test]
fn a_realm_prays_on_the_crossing_and_again_only_after_recovering() {
    let scenario = scenario_without_fortunes();
    let rules = Rules::latest(&scenario, 1);
    let mut world = World::found(&scenario);
    let prayers = [0.08, 0.08, 0.15, 0.08, 0.5, 0.08].map(|order| {
        world.realms[0].order = order;
        world = year(&rules, &world, [Action::Maintain; 2]);
        world.realms[0].prays
    });
    assert_eq!(prayers, [true, false, false, false, false, true]);
}
