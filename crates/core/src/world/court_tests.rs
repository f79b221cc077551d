//! Tests letters, pacts, betrayal, targets and succession.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::Proposal::{Accept, Alliance, AskAid, DemandTribute, Peace, Refuse};
use super::*;

const CALM: &str = "[odds]\ndrought=0\nplague=0\nsurplus=0\nflood=0\nraid=0\nunrest=0\nfestival=0";
const A: CivId = CivId(0);
const B: CivId = CivId(1);
const C: CivId = CivId(2);
const D: CivId = CivId(3);

/// `rest` continues the `[court]` table.
pub(super) fn court_of(realms: usize, rest: &str) -> Scenario {
    let realms: String =
        (0..realms).map(|at| format!("[[realms]]\nname = 'R{at}'\ncreed = 'Be kind.'\n")).collect();
    Scenario::parse(&format!("{realms}[court]\n{rest}")).unwrap()
}

fn letter(to: CivId, proposal: Proposal) -> Order {
    Order { letter: Some((to, proposal)), ..Action::Maintain.into() }
}

fn aimed(action: Action, at: CivId) -> Order {
    Order { target: Some(Target::Named(at)), ..action.into() }
}

/// A calm world, run one year at a time. A realm that is given no order rests.
struct Game {
    scenario: Scenario,
    world: World,
}

impl Game {
    fn of(realms: usize) -> Self {
        let scenario = court_of(realms, CALM);
        Self { world: World::found(&scenario), scenario }
    }

    fn meddled_year(&mut self, interventions: &[Intervention], given: &[(CivId, Order)]) -> &mut Self {
        let rules = Rules::latest(&self.scenario, 1);
        let mut orders = vec![Order::from(Action::Maintain); self.world.realms.len()];
        given.iter().for_each(|(civ, order)| orders[civ.index()] = *order);
        self.world = rules.close_year(rules.open_year(&self.world, interventions), &orders);
        self
    }

    fn year(&mut self, given: &[(CivId, Order)]) -> &mut Self {
        self.meddled_year(&[], given)
    }

    /// The pact begins in the next year.
    fn agree(&mut self, proposer: CivId, proposal: Proposal, acceptor: CivId) -> &mut Self {
        self.year(&[(proposer, letter(acceptor, proposal))]).year(&[(acceptor, letter(proposer, Accept))])
    }

    fn pacts(&self) -> Vec<PactKind> {
        self.world.diplomacy.pacts.iter().map(|pact| pact.kind).collect()
    }

    fn traitors(&self) -> Vec<CivId> {
        let traitor =
            |dealing: &Dealing| if let Dealing::Betrayal { by, .. } = dealing { Some(*by) } else { None };
        self.world.dealings.iter().filter_map(traitor).collect()
    }

    fn grain(&self) -> Vec<(CivId, CivId, GrainReason)> {
        let moved = |dealing: &Dealing| match *dealing {
            Dealing::Grain { from, to, sacks: 1.., reason } => Some((from, to, reason)),
            _ => None,
        };
        self.world.dealings.iter().filter_map(moved).collect()
    }
}

#[test]
fn a_pact_begins_when_its_acceptance_arrives_and_is_kept_after_its_term() {
    let mut game = Game::of(2);
    assert_eq!(game.agree(A, Peace, B).pacts(), []);
    (0..8).for_each(|_| assert_eq!(game.year(&[]).pacts(), [PactKind::Peace]));
    assert_eq!(game.year(&[]).pacts(), []);
    assert_eq!(game.world.diplomacy.reputation(B, A).pacts_kept, 1);
}

#[test]
fn refusal_silence_and_interception_each_end_an_offer() {
    let offered = || {
        let mut game = Game::of(2);
        game.year(&[(A, letter(B, Peace))]);
        game
    };
    assert_eq!(offered().year(&[(B, letter(A, Refuse))]).year(&[]).pacts(), []);
    assert_eq!(offered().year(&[]).year(&[(B, letter(A, Accept))]).year(&[]).pacts(), []);
    let mut game = offered();
    assert_eq!(
        game.year(&[(B, letter(A, Accept))]).meddled_year(&[Intervention::Intercept(A)], &[]).pacts(),
        []
    );
    assert!(game.world.dealings.contains(&Dealing::LetterLost { from: B, to: A }));
}

#[test]
fn like_offers_that_cross_or_answer_each_other_make_one_pact() {
    let (from_a, from_b) = ((A, letter(B, Peace)), (B, letter(A, Peace)));
    assert_eq!(Game::of(2).year(&[from_a, from_b]).year(&[]).pacts(), [PactKind::Peace]);
    assert_eq!(Game::of(2).year(&[from_a]).year(&[from_b]).year(&[]).pacts(), [PactKind::Peace]);
}

#[test]
fn a_forged_offer_binds_the_ruler_in_whose_name_it_was_made() {
    let forgery = Intervention::Forge(Envelope { from: A, to: B, proposal: Peace });
    assert_eq!(
        Game::of(2).meddled_year(&[forgery], &[(B, letter(A, Accept))]).year(&[]).pacts(),
        [PactKind::Peace]
    );
}

#[test]
fn war_is_a_betrayal_only_by_a_party_that_the_pact_binds() {
    for (proposal, attacker, is_betrayal) in [
        (Peace, A, true),
        (Peace, B, true),
        (Alliance, B, true),
        (AskAid, A, true),
        (AskAid, B, false),
        (DemandTribute, A, true),
        (DemandTribute, B, false),
    ] {
        let (mut game, foe) = (Game::of(3), if attacker == A { B } else { A });
        game.agree(A, proposal, B).year(&[(attacker, aimed(Action::Expand, foe))]);
        assert_eq!(game.traitors(), Vec::from_iter(is_betrayal.then_some(attacker)), "{proposal:?}");
        assert_eq!(game.world.wars_of(A).next().unwrap().betrayal, is_betrayal);
        assert_eq!((game.pacts(), game.world.realm(foe).betrayed.is_some()), (Vec::new(), is_betrayal));
    }
}

#[test]
fn a_debt_is_repaid_by_granting_the_creditors_plea_and_broken_by_refusing_it() {
    let indebted = || {
        let mut game = Game::of(2);
        assert_eq!(game.agree(A, AskAid, B).year(&[]).grain(), [(B, A, GrainReason::Aid)]);
        game.year(&[(B, letter(A, AskAid))]);
        game
    };
    assert_eq!(indebted().year(&[(A, letter(B, Refuse))]).traitors(), [A]);
    let mut game = indebted();
    assert_eq!(game.year(&[(A, letter(B, Accept))]).year(&[]).grain(), [(A, B, GrainReason::Aid)]);
    assert_eq!((game.pacts(), game.world.diplomacy.reputation(A, B).pacts_kept), (Vec::new(), 1));
}

#[test]
fn tribute_is_paid_every_year() {
    let mut game = Game::of(2);
    game.agree(A, DemandTribute, B);
    (0..3).for_each(|_| assert_eq!(game.year(&[]).grain(), [(B, A, GrainReason::Tribute)]));
}

#[test]
fn an_ally_joins_a_defence() {
    let mut game = Game::of(4);
    game.agree(B, Alliance, D).year(&[(A, aimed(Action::Expand, B))]);
    assert!(game.world.dealings.contains(&Dealing::Defence { by: D, of: B }));
}

#[test]
fn trade_pays_more_under_a_peace_and_less_after_a_betrayal() {
    let gain = |game: &mut Game| {
        let rules = Rules::latest(&game.scenario, 1);
        let opened = rules.open_year(&game.world, &[]);
        let closed =
            rules.close_year(opened.clone(), &[aimed(Action::Negotiate, B), Action::Restrict.into()]);
        ((closed.realm(A).food - opened.realm(A).food) / opened.realm(A).need(&game.scenario) * 100.0).round()
    };
    let mut game = Game::of(2);
    assert_eq!(gain(&mut game), 10.0);
    assert_eq!(gain(game.agree(A, Peace, B)), 15.0);
    assert_eq!(gain(game.year(&[(A, aimed(Action::Expand, B))])), 5.0);
}

#[test]
fn a_war_on_a_realm_out_of_reach_gets_a_default_target_that_breaks_no_pact() {
    let mut game = Game::of(4);
    game.agree(A, Peace, B).world.throne = None;
    game.year(&[(A, aimed(Action::Expand, C))]);
    assert_eq!(game.world.realm(A).target, Some(ResolvedTarget { civ: D, is_default: true }));
    game.world.throne = Some(C);
    game.year(&[(A, aimed(Action::Expand, C))]);
    assert_eq!(game.world.realm(A).target, Some(ResolvedTarget { civ: C, is_default: false }));
}

#[test]
fn an_heir_keeps_the_house_and_its_pacts_and_a_reborn_realm_has_neither() {
    let mut game = Game::of(2);
    let reign = |game: &Game| game.world.realm(A).reign.clone().unwrap();
    let parent =
        reign(game.agree(A, Peace, B).meddled_year(&[Intervention::Act(A, ArchitectAct::Strike)], &[]));
    assert_eq!(parent.end, Some(ReignEnd { cause: ReignEndCause::Architect, epithet: Epithet::Quiet }));
    let heir = reign(game.year(&[]));
    assert_eq!((heir.number, &heir.house.name, game.pacts().len()), (2, &parent.house.name, 1));
    let founder = reign(game.meddled_year(&[Intervention::Act(A, ArchitectAct::Reset)], &[]).year(&[]));
    assert!(founder.house.name != heir.house.name && founder.house.banner != heir.house.banner);
    assert!(founder.number == 3 && game.pacts().is_empty() && game.world.realm(A).population < 5_500);
}

#[test]
fn a_scenario_names_its_first_rulers() {
    let source = "[[realms]]\nname = 'Ur'\ncreed = 'x'\nrulers = [{ name = 'Ama', title = 'Doge' }, { name = 'Ama' }]\n[court]";
    let scenario = Scenario::parse(source).unwrap();
    let mut game = Game { world: World::found(&scenario), scenario };
    let names = [(); 2].map(|()| {
        game.meddled_year(&[Intervention::Act(A, ArchitectAct::Strike)], &[]);
        game.world.realm(A).reign.as_ref().unwrap().ruler.to_string()
    });
    assert_eq!(names, ["Doge Ama I", "Sovereign Ama II"]);
}

#[test]
fn reigns_last_ten_to_thirty_five_years_and_end_in_every_way() {
    let (scenario, mut causes) = (court_of(4, ""), BTreeSet::new());
    let (rules, mut world) = (Rules::latest(&scenario, 1), World::found(&scenario));
    for _ in 0..3_000 {
        let opened = rules.open_year(&world, &[]);
        let orders: Vec<_> =
            opened.civs().map(|civ| ScriptedPolicy::Random.choose(&rules, &opened, civ)).collect();
        world = rules.close_year(opened, &orders);
        for reign in world.realms.iter().filter_map(|realm| realm.reign.as_ref()) {
            assert!(!reign.passes_to_an_heir() || (10..=35).contains(&reign.year(world.tick)));
            causes.extend(reign.end.map(|end| end.cause));
        }
    }
    assert_eq!(causes.len(), 5, "{causes:?}");
}

fn any_civ() -> impl Strategy<Value = CivId> {
    (0..MAX_REALMS as u8).prop_map(CivId)
}

/// Its target and addressee may be the realm itself, or one that does not exist.
fn any_order() -> impl Strategy<Value = Order> {
    let target = prop::option::of(prop_oneof![any_civ().prop_map(Target::Named), Just(Target::Unnamed)]);
    let proposal = prop_oneof![Just(Accept), select(&Proposal::ALL[..])];
    (select(&Action::ALL[..]), target, prop::option::weighted(0.9, (any_civ(), proposal)))
        .prop_map(|(action, target, letter)| Order { action, target, letter })
}

fn any_history() -> impl Strategy<Value = Vec<[Order; MAX_REALMS]>> {
    prop::collection::vec(prop::array::uniform6(any_order()), 1..80)
}

fn stores(world: &World) -> f64 {
    world.realms.iter().map(|realm| realm.food).sum()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_orders_leave_a_sound_world(seed: u64, realms in 1..=MAX_REALMS, years in any_history()) {
        let scenario = court_of(realms, "");
        let (rules, mut world) = (Rules::latest(&scenario, seed), World::found(&scenario));
        for orders in years {
            world = rules.close_year(rules.open_year(&world, &[]), &orders);
            prop_assert!(world.fits(realms) && world.realms.iter().map(|realm| realm.land).sum::<f64>() < 1.0 + 1e-9);
            for realm in &world.realms {
                let weather = [Fortune::Drought, Fortune::Flood, Fortune::Surplus].map(|it| u8::from(realm.has(it)));
                prop_assert!(realm.population > 0 && realm.food >= 0.0 && weather.iter().sum::<u8>() <= 1);
            }
        }
        prop_assert_eq!(&serde_json::from_str::<World>(&serde_json::to_string(&world)?)?, &world);
    }

    /// Pacts move grain as the letters arrive. Gifts and plunder move it as the year closes.
    #[test]
    fn every_transfer_conserves_grain(seed: u64, realms in 2..=MAX_REALMS, years in any_history()) {
        let scenario = court_of(realms, "");
        let (rules, mut world) = (Rules::latest(&scenario, seed), World::found(&scenario));
        for orders in years {
            let mut delivered = World { tick: world.tick.next(), ..world.clone() };
            rules.deliver_letters(&mut delivered, &[]);
            prop_assert_eq!(stores(&delivered), stores(&world));

            let opened = rules.open_year(&world, &[]);
            let orders = orders.map(|order| Order {
                action: if order.action == Action::Expand { Action::Expand } else { Action::Distribute },
                target: order.target.or(Some(Target::Unnamed)),
                ..order
            });
            world = rules.close_year(opened.clone(), &orders);
            let mut expected: Vec<f64> = opened.realms.iter().map(|realm| realm.food).collect();
            for dealing in &world.dealings[opened.dealings.len()..] {
                if let Dealing::Grain { from, to, sacks, .. } = *dealing {
                    expected[from.index()] -= sacks as f64;
                    expected[to.index()] += sacks as f64;
                }
            }
            prop_assert_eq!(world.realms.iter().map(|realm| realm.food).collect::<Vec<_>>(), expected);
        }
    }
}
