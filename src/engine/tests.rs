//! Replay, whatever is commanded and wherever the world is stopped.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::history::{Command, Event, Present, Timeline, Will};
use crate::testing::TestWorld;
use crate::world::{Act, CivId, Tick};

fn any_will() -> impl Strategy<Value = Will> {
    let words = || {
        select(&["Feed the people.", "Count the grain.", "How are you?", "Make war."][..])
            .prop_map(String::from)
    };
    prop_oneof![
        words().prop_map(Will::Decree),
        words().prop_map(Will::Say),
        select(&Act::ALL[..]).prop_map(Will::Act)
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// One world runs ahead of its commits wherever it can. The other is restarted every year, and never can.
    #[test]
    fn a_history_does_not_depend_on_restarts_and_its_snapshots_are_its_fold(
        script in select(&["steward", "tyrant", "random", "scribe"][..]),
        spans in prop::collection::vec((5..25_u32, 0..2_u8, any_will()), 4),
    ) {
        let scenario = crate::world::Scenario::built_in("two-minds").unwrap();
        let (steady, restarted, mut now) = (TestWorld::found(scenario), TestWorld::found(scenario), 0);
        for (years, civ, will) in spans {
            let command = Command { to: vec![CivId(civ)], will };
            prop_assert_eq!(steady.reader().enqueue(command.clone()).ok(), restarted.reader().enqueue(command).ok());
            steady.live(script, now + years);
            (now + 1..=now + years).for_each(|year| _ = restarted.live(script, year));
            now += years;
        }
        let reader = steady.reader();
        let events = reader.events_between(Tick(0), Tick::LAST).unwrap();
        prop_assert!(events == restarted.reader().events_between(Tick(0), Tick::LAST).unwrap());
        crate::study::verify(&reader).unwrap();

        let founding = reader.founding().unwrap();
        let mut present = Present::at_founding(&founding);
        for (_, event) in &events[1..] {
            present.apply(&founding.scenario, event).unwrap();
            prop_assert!(!matches!(event, Event::Narration(_)) || present == reader.present_at(event.tick()).unwrap());
        }
    }
}
