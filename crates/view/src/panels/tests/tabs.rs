//! Tests what the dock's tabs show.

use bevy_egui::egui::accesskit::Role;
use gilded_void_core::history::{CommandId, EventLog, GoalVerdict};

use super::*;
use crate::diorama::{Gauge, gauges_for_year};

#[test]
fn the_tabs_show_laws_ancestors_and_provenance() {
    let mut harness = open(&eventful_world(), SIZE);
    click(&mut harness, "Chronicle");
    harness.get_all_by_label_contains("In Sorreth").next().unwrap().click();
    harness.run_steps(3);
    assert!(shows(&harness, "You are the chronicler of Sorreth") && shows(&harness, "written by a rule"));
    harness.key_press(Key::Escape);
    harness.run_steps(2);

    click(&mut harness, "Ancestors");
    assert!(shows(&harness, "fell to the Architect's hand in year 6") && shows(&harness, "Haunts era 2"));
    harness.state_mut().ui_state.settings.is_for_research = true;
    click(&mut harness, "Decrees");
    assert!(shows(&harness, "Drift went from") && shows(&harness, "Answered with"));
    click(&mut harness, "Repeal");
    assert_eq!(
        harness.state().actions,
        [UiAction::Command(Command { to: vec![CivId::SECOND], kind: CommandKind::Repeal(CommandId(1)) })]
    );
}

#[test]
fn a_house_shows_each_reign_with_its_epithet_and_its_heir() {
    let mut harness = open(&court(), SIZE);
    click(&mut harness, "Houses");
    let epithet = harness.state().playback.main.overview.court.reigns[0].reign.end.unwrap().epithet;
    for text in ["Years 1 to 3; is struck down", "heir", "Since year 4", &epithet.to_string()] {
        assert!(shows(&harness, text), "{text}");
    }
}

#[test]
fn the_drift_tab_has_both_variants_of_a_measure_and_a_table_of_eras() {
    let mut harness = open(&eventful_world(), SIZE);
    harness.get_by_label("Drift").click();
    harness.run_steps(3);
    click(&mut harness, "of decisions");
    let decisions = harness.state().playback.main.overview.metrics(CivId::FIRST)[0].decision_drift;
    assert!(decisions > Some(0.3));
    assert_eq!(
        harness
            .state()
            .ui_state
            .plot_choice
            .value(&harness.state().playback.main.overview.metrics(CivId::FIRST)[0]),
        decisions
    );
    harness.get_by_label("eras").click();
    harness.run_steps(3);
    assert!(shows(&harness, "φ net") && shows(&harness, "6+") && shows(&harness, "14+"));
}

#[test]
fn the_mind_tab_shows_a_deep_ruler_speaks_with_it_and_judges_its_goals() {
    let world = TestWorld::new(Scenario::built_in("two-minds").unwrap());
    world
        .run_until("maintain", 6)
        .command(CivId::FIRST, CommandKind::Say("Make war on them.".into()))
        .run_until("maintain", 7);
    let goal = world.reader().present().unwrap().ruler_states[0]
        .deep_mind
        .as_ref()
        .unwrap()
        .active_goal()
        .unwrap()
        .id;
    let mut harness = open(&world, [1920.0, 1080.0]);
    assert_eq!(
        gauges_for_year(harness.state().playback.main.scenario(), harness.state().playback.main.shown())
            [Gauge::Dream.of(CivId::FIRST)],
        1.0
    );
    click(&mut harness, "Feels");
    for text in ["competence", "Make war on them.", "taken as directive", "I dreamed of", "BELIEFS"] {
        assert!(shows(&harness, text), "{text}");
    }
    harness.get_all_by_label("Reject").next().unwrap().click();
    harness.run_steps(3);
    harness.get_by_role(Role::TextInput).click();
    harness.run_steps(3);
    harness.event(Event::Text("Why?".into()));
    harness.key_press(Key::Enter);
    harness.run_steps(3);
    let kinds = [CommandKind::Judge(goal, GoalVerdict::Reject), CommandKind::Say("Why?".into())];
    assert_eq!(
        harness.state().actions,
        kinds.map(|kind| UiAction::Command(Command { to: vec![CivId::FIRST], kind }))
    );
}
