//! Checks that a deep mind stays bounded over a very long reign.

use gilded_void_core::history::{CommandKind, Event, EventLog, PresentState};
use gilded_void_core::world::CivId;
use gilded_void_llm::estimate_tokens;

use crate::testing::TestWorld;

/// A scenario with weather to remember, and nothing that could end the first era.
const ETERNAL: &str = "[[realms]]\nname = 'Valdris'\ncreed = 'Be kind to all.'\nmind = 'deep'\n\
    [fortunes]\nplague_order = 0\nplague_deaths = 0\nunrest_order = 0\n\
    [order]\nbrittleness = 0\nhunger_toll = 0\ngrievance_toll = 0\n[mind]\nprompt_tokens = 1100";

#[test]
fn over_ten_thousand_years_the_prompt_keeps_its_budget_and_the_mind_its_size() {
    let world = TestWorld::new(ETERNAL);
    for century in 0..10 {
        for order in ["Feed", "Build for", "Count", "Write about", "Calm"] {
            world.command(
                CivId::FIRST,
                CommandKind::Say(format!(
                    "{order} the people, {century} times. {}",
                    "Do it well. ".repeat(80)
                )),
            );
        }
        world.run_until("steward", century * 100 + 100);
    }
    let reader = world.run_until("steward", 10_000).reader();
    let founding = reader.founding().unwrap();
    let (mut present, mut sizes) = (PresentState::at_founding(&founding), Vec::new());
    let mut visit = |_, event: Event| {
        present.apply(&founding.scenario, &event)?;
        let Event::Year(year) = event else { return Ok(()) };
        let decision = &year.realms[0].decision;
        assert!(estimate_tokens(&decision.provenance.prompt) <= 1_100, "{}", decision.provenance.prompt);
        if year.tick.0.is_multiple_of(100) {
            sizes.push(serde_json::to_vec(&present)?.len());
        }
        Ok(())
    };
    reader.walk(1, &mut visit).unwrap();
    let [early, late] = [&sizes[..10], &sizes[10..]].map(|sizes| *sizes.iter().max().unwrap());
    assert!(present.world.realms[0].year == 10_000 && present.goals[0] > 500);
    assert!(late <= early * 11 / 10 && late < 64 << 10, "{early} then {late} bytes");
}
