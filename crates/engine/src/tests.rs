//! Checks that a history replays, whatever the commands are and wherever the run is stopped.

use gilded_void_core::history::{Command, CommandKind, Event, EventLog, PresentState};
use gilded_void_core::world::{ArchitectAct, CivId, Proposal, Tick};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::testing::TestWorld;

fn any_command_kind() -> impl Strategy<Value = CommandKind> {
    let words = || {
        select(&["Feed the people.", "Count the grain.", "How are you?", "Make war."][..])
            .prop_map(String::from)
    };
    prop_oneof![
        words().prop_map(CommandKind::Decree),
        words().prop_map(CommandKind::Say),
        select(&ArchitectAct::ALL[..]).prop_map(CommandKind::Act),
        (words(), select(&Proposal::ALL[..])).prop_map(|(text, proposal)| CommandKind::Forge {
            from: CivId::FIRST,
            proposal,
            text
        }),
        Just(CommandKind::Intercept),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// One world decides years early wherever it can. The other is restarted every year, so it never can.
    #[test]
    fn history_does_not_depend_on_restarts_and_snapshots_match_replay(
        script in select(&["steward", "tyrant", "random", "scribe"][..]),
        spans in prop::collection::vec((5..25_u32, 0..2_u8, any_command_kind()), 4),
    ) {
        let scenario = gilded_void_core::world::Scenario::built_in("two-minds").unwrap();
        let (steady, restarted, mut now) = (TestWorld::new(scenario), TestWorld::new(scenario), 0);
        for (years, civ, kind) in spans {
            let command = Command { to: vec![CivId(civ)], kind };
            prop_assert_eq!(steady.reader().enqueue(command.clone()).ok(), restarted.reader().enqueue(command).ok());
            steady.run_until(script, now + years);
            (now + 1..=now + years).for_each(|year| _ = restarted.run_until(script, year));
            now += years;
        }
        let reader = steady.reader();
        let events = reader.events_between(Tick(0), Tick::LAST).unwrap();
        prop_assert!(events == restarted.reader().events_between(Tick(0), Tick::LAST).unwrap());
        gilded_void_store::verify(&reader).unwrap();

        let founding = reader.founding().unwrap();
        let mut present = PresentState::at_founding(&founding);
        for (_, event) in &events[1..] {
            present.apply(&founding.scenario, event).unwrap();
            prop_assert!(!matches!(event, Event::Narration(_)) || present == reader.present_at(event.tick()).unwrap());
        }
    }
}
