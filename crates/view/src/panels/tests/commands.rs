//! Tests what the user can ask for: decrees, forgeries, forks, films and shortcuts.

use bevy_egui::egui::Modifiers;
use bevy_egui::egui::accesskit::Role;

use super::*;

#[test]
fn typing_a_decree_presses_no_shortcut_slows_time_and_survives_a_refusal() {
    let mut harness = open(&eventful_world(), SIZE);
    write_decree(&mut harness, "Hold fast");
    for key in [Key::H, Key::Space, Key::Comma, Key::Enter] {
        harness.key_press(key);
    }
    harness.run_steps(2);
    let fixture = harness.state();
    assert_eq!(
        fixture.actions,
        [UiAction::Command(Command {
            to: vec![CivId::FIRST],
            kind: CommandKind::Decree("Hold fast".into())
        })]
    );
    assert!(!fixture.ui_state.hidden);
    assert_eq!(fixture.controls.try_iter().last(), Some(EngineControl::Pace(Duration::from_secs(45))));

    send_update(&mut harness, EngineUpdate::Receipt(Err("Repeal one first.".into())));
    assert!(shows(&harness, "Repeal one first."));
    assert_eq!(harness.get_by_role(Role::MultilineTextInput).value().as_deref(), Some("Hold fast"));
}

#[test]
fn ending_an_era_takes_two_clicks() {
    let mut harness = open(&eventful_world(), SIZE);
    click(&mut harness, "Decree to Sorreth");
    click(&mut harness, "Great Reset");
    assert_eq!(harness.state().actions, []);
    click(&mut harness, "End the era?");
    assert_eq!(
        harness.state().actions,
        [UiAction::Command(Command { to: vec![CivId::SECOND], kind: CommandKind::Act(ArchitectAct::Reset) })]
    );
}

#[test]
fn letters_can_be_read_and_forged_among_four_realms() {
    let world = TestWorld::new(Scenario::built_in("four-crowns").unwrap());
    let mut harness = open(world.run_until("faithful", 3), SIZE);
    for realm in ["Valdris", "Sorreth", "Kaminar", "Hrimgard"] {
        assert!(shows(&harness, &format!("Decree to {realm}")));
    }
    click(&mut harness, "Letters");
    assert!(shows(&harness, "I accept."));
    harness.state_mut().ui_state.forgery.text = "Beware.".into();
    click(&mut harness, "Forge");
    click(&mut harness, "Intercept letters to Sorreth");
    let forgery =
        CommandKind::Forge { from: CivId::FIRST, proposal: Default::default(), text: "Beware.".into() };
    let commands = [forgery, CommandKind::Intercept]
        .map(|kind| UiAction::Command(Command { to: vec![CivId::SECOND], kind }));
    assert_eq!(harness.state().actions, commands);
}

#[test]
fn the_timeline_seeks_replays_and_turns_a_decree_into_a_fork() {
    let mut harness = open(&eventful_world(), SIZE);
    click(&mut harness, "Timeline");
    assert_eq!(harness.state_mut().actions.drain(..).next_back(), Some(UiAction::Seek(Tick(7))));
    harness.state_mut().playback.seek(Tick(6));
    harness.run_steps(2);
    assert!(shows(&harness, "Year 6") && shows(&harness, "Has fallen to the Architect's hand"));

    write_decree(&mut harness, "Repent.");
    harness.key_press(Key::Enter);
    harness.run_steps(2);
    assert!(matches!(harness.state().actions[..], [UiAction::Fork(Some(_))]));

    harness.state_mut().playback.toggle_play();
    harness.run_steps(8 * 16 + 2);
    assert_eq!(harness.state().playback.main.cursor(), Tick(6), "the replay waits for the box");
    harness.key_press(Key::Escape);
    harness.state_mut().playback.speed = Speed::Max;
    harness.run_steps(40);
    assert!(harness.state().playback.main.is_live());
}

#[test]
fn opening_a_twin_keeps_an_unsent_draft_and_lists_the_twin() {
    let world = eventful_world();
    let mut harness = open(&world, SIZE);
    write_decree(&mut harness, "Hold fast");
    let twin = WorldLink::for_test(&world, Tick::LAST);
    harness.state_mut().ui_state.on_twin_opened("twin.db");
    harness.state_mut().playback.add_twin(WorldLink { neighbours: vec!["twin.db".into()], ..twin });
    harness.run_steps(3);
    assert_eq!(harness.get_by_role(Role::MultilineTextInput).value().as_deref(), Some("Hold fast"));
    assert_eq!(harness.state().playback.main.neighbours, ["twin.db"]);
}

#[test]
fn a_film_can_be_asked_for_followed_and_cancelled() {
    let mut harness = open(&eventful_world(), SIZE);
    click(&mut harness, "Record");
    click(&mut harness, "Film");
    click(&mut harness, "Make a film of this world");
    harness.state_mut().ui_state.capture.film_progress =
        Some(FilmProgress { share: 0.5, left: Some(Duration::from_secs(180)) });
    harness.run_steps(3);
    assert!(shows(&harness, "About 3 minutes left"));
    click(&mut harness, "Cancel");
    let asked = [CaptureAction::ToggleRecording, CaptureAction::Film, CaptureAction::CancelFilm]
        .map(UiAction::Capture);
    assert_eq!(harness.state().actions, asked);
}

#[test]
fn a_shortcut_fires_once_while_held_and_never_with_ctrl() {
    let mut harness = open(&eventful_world(), SIZE);
    harness.key_press_modifiers(Modifiers::COMMAND, Key::V);
    for key in [Key::Space, Key::Space, Key::Comma, Key::Comma] {
        harness.key_down(key);
    }
    harness.run_steps(2);
    assert_eq!(
        harness.state().actions,
        [UiAction::TogglePlay, UiAction::Seek(Tick(13)), UiAction::Seek(Tick(13))]
    );
}
