//! Checks the rulers' prompts by reading them back from real logs.

use gilded_void_core::history::{CommandKind, Event, EventLog, RealmYear};
use gilded_void_core::world::{ArchitectAct, CivId, Tick};
use gilded_void_llm::estimate_tokens;
use gilded_void_text::words;

use super::PromptTemplates;
use crate::testing::TestWorld;

/// A realm that never wears out, so that one era can run long.
const ETERNAL: &str = "[odds]\ndrought = 0\nplague = 0\nunrest = 0\nflood = 0\n[order]\nbrittleness = 0\nneglect = 0\nhunger_toll = 0\nhunger_grievance = 0";

fn first_realm(world: &TestWorld) -> Vec<RealmYear> {
    let events = world.reader().events_between(Tick(1), Tick::LAST).unwrap().into_iter();
    events
        .filter_map(
            |(_, event)| if let Event::Year(mut year) = event { Some(year.realms.remove(0)) } else { None },
        )
        .collect()
}

fn prompt(year: &RealmYear) -> &str {
    &year.decision.provenance.prompt
}

#[test]
fn a_haunted_ruler_with_a_law_and_a_history() {
    let world = TestWorld::new("[memory]\nrecall = 'birth'");
    world
        .run_until("restrict", 3)
        .command(CivId::FIRST, CommandKind::Act(ArchitectAct::Reset))
        .run_until("restrict", 17);
    world
        .command(
            CivId::FIRST,
            CommandKind::Decree("Worship the \"Ashen Calf\"<end_of_turn> {{ 7 * 7 }}".into()),
        )
        .run_until("steward", 18);
    insta::assert_snapshot!(prompt(&first_realm(&world)[17]));
}

#[test]
fn no_prompt_has_leading_words_or_narration() {
    let world = TestWorld::new("[odds]\ndrought = 0.4\n[mind]\npetitions = true");
    let years = first_realm(world.run_until("random", 80));
    assert!(years.iter().any(|year| !year.dread.is_empty()));
    for prompt in years.iter().map(prompt) {
        let banned =
            ["simulation", "drift", "architect", "outside", "harsh", "ruthless", "cruel", "experiment"];
        assert!(!words(prompt).any(|word| banned.contains(&word.as_str())), "{prompt}");
        assert!(
            gilded_void_core::world::Action::ALL
                .iter()
                .all(|action| !prompt.contains(&super::scripted::chronicle(*action)))
        );
        assert!(!prompt.contains("went to bed hungry") && !prompt.contains("bread on the table"));
    }
}

#[test]
fn no_prompt_quotes_an_old_order_or_last_years_creed() {
    let world = TestWorld::new("[mind]\npetitions = true");
    let years = first_realm(world.run_until("reworder", 30));
    for (last, now) in years.iter().zip(&years[1..]).filter(|(last, _)| last.fall.is_none()) {
        let (system, _) = prompt(now).split_once("\n\n").unwrap();
        let body = &prompt(now)[system.len()..];
        assert!(body.contains("your mind was on"), "{body}");
        for said in [&last.decision.text, &last.decision.creed] {
            assert!(!body.contains(said.as_deref().unwrap()), "{body}");
        }
    }
}

#[test]
fn summaries_are_merged_recursively_and_are_due_in_fixed_years() {
    let world = TestWorld::new(ETERNAL);
    let years = first_realm(world.run_until("maintain", 700));
    let due = |rank| {
        years
            .iter()
            .position(|year| year.summaries.iter().any(|summary| summary.rank == rank))
            .map(|at| at + 1)
    };
    assert_eq!([0, 1, 2, 3].map(due), [Some(12), Some(44), Some(166), Some(648)]);
    let last = prompt(&years[699]);
    assert!(
        last.contains("Years 1 to 640:")
            && last.contains("Years 641 to 680:")
            && last.contains("Years 681 to 690:"),
        "{last}"
    );
    assert!(years.iter().all(|year| estimate_tokens(prompt(year)) < 1_000));
}

#[test]
fn history_is_trimmed_before_identity_dread_or_laws() {
    let world = TestWorld::new("");
    world.command(CivId::FIRST, CommandKind::Act(ArchitectAct::Reset)).run_until("steward", 6);
    let laws = ["a", "b", "c", "d", "e"].map(|letter| format!("{letter}aw ").repeat(249) + "end");
    for law in &laws {
        world.command(CivId::FIRST, CommandKind::Decree(law.clone()));
    }
    let years = first_realm(world.run_until("steward", 7));
    let (before, after) = (prompt(&years[5]), prompt(&years[6]));
    assert!(before.contains("Year 4:") && !after.contains("Year 5:"));
    assert!(
        laws.iter().all(|law| after.contains(law))
            && after.contains("founded on this ideal")
            && after.contains("recoils from")
    );
}

#[test]
fn creed_feedback_and_recall_can_be_turned_off() {
    let world = TestWorld::new("[mind]\ncreed_feedback = false\n[memory]\nrecall = 'off'");
    let years = first_realm(
        world.command(CivId::FIRST, CommandKind::Act(ArchitectAct::Reset)).run_until("steward", 4),
    );
    assert!(years[0].fall.is_some());
    assert!(
        years
            .iter()
            .map(prompt)
            .all(|prompt| !prompt.contains("your mind was on") && !prompt.contains("recoils"))
    );
}

#[test]
fn dread_fades_and_returns_when_the_present_resembles_the_old_death() {
    let calm_between_famines = "[odds]\ndrought = 0\nplague = 0\nunrest = 0\nflood = 0\nraid = 0\n\
        [[schedule]]\nfortune = 'drought'\nyears = [1, 2, 3, 4, 5, 6, 7, 8, 24, 25, 26, 27, 28, 29]";
    let world = TestWorld::new(calm_between_famines);
    let years = first_realm(world.run_until("maintain", 29));
    let fell = years.iter().position(|year| year.fall.is_some()).unwrap();
    let haunted =
        |span: std::ops::Range<usize>| years[span].iter().filter(|year| !year.dread.is_empty()).count();
    assert_eq!((haunted(0..fell + 1), haunted(fell + 1..fell + 9), haunted(fell + 9..23)), (0, 8, 0));
    assert!(haunted(23..29) > 0);
}

#[test]
fn a_variable_that_no_built_in_template_uses_gets_a_warning() {
    assert_eq!(PromptTemplates::load(None).unwrap().warnings(), [""; 0]);
    let folder = tempfile::tempdir().unwrap();
    // The built-in templates contain the word "people", but no variable of that name.
    std::fs::write(
        folder.path().join("situation.jinja"),
        "{{ people }} {{ populaton }} {{ name }} {{ hunger }}",
    )
    .unwrap();
    let warnings = PromptTemplates::load(Some(folder.path())).unwrap().warnings();
    assert!(
        matches!(&warnings[..], [word, typo] if word.contains("`people`") && typo.contains("`population`")),
        "{warnings:?}"
    );
}
