//! Tests the gauges over a real log.

use gilded_void_core::history::{CommandKind, EventLog, YearView};
use gilded_void_core::world::{CivId, Tick};
use gilded_void_engine::testing::TestWorld;

use super::{Gauge, GaugeValues, gauges_for_year};

#[test]
fn scrubbing_to_a_year_shows_what_was_live_in_it() {
    let world = TestWorld::new("[odds]\ndrought = 0.3");
    let reader = world
        .run_until("random", 60)
        .command(CivId::FIRST, CommandKind::Decree("Dig wells.".into()))
        .run_until("tyrant", 130)
        .reader();
    let scenario = reader.founding().unwrap().scenario;
    let mut current = YearView::at(&reader, &scenario, Tick(0)).unwrap();
    let mut seen = GaugeValues::default();
    let events = reader.events_after(current.present.seq, 1_000).unwrap();
    for (at, (_, event)) in events.iter().enumerate() {
        current.apply(&scenario, event).unwrap();
        if events.get(at + 1).is_none_or(|(_, next)| next.tick() > event.tick()) {
            assert_eq!(YearView::at(&reader, &scenario, current.tick()).unwrap(), current);
            let shown = gauges_for_year(&scenario, &current);
            for gauge in [Gauge::Cruelty, Gauge::Burning, Gauge::Haunt0, Gauge::Decree, Gauge::Prayer] {
                seen[gauge.of(CivId::FIRST)] += shown[gauge.of(CivId::FIRST)];
                assert!(
                    current.tick() < Tick(130) || seen[gauge.of(CivId::FIRST)] > 0.0,
                    "{gauge:?} never showed"
                );
            }
        }
    }
    assert_eq!(current.tick(), Tick(130));
}
