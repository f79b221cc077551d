//! Tests how the panels show what the engine waits for, and what has gone wrong.

use std::time::Instant;

use gilded_void_core::history::{Countdown, EnginePhase, PRAYER_WAIT, SetupOption, SetupQuestion};

use super::*;

#[test]
fn the_bar_says_what_the_world_is_waiting_for() {
    let mut harness = open(&eventful_world(), SIZE);
    send_update(
        &mut harness,
        EngineUpdate::Phase(EnginePhase::Downloading {
            what: "a/model".into(),
            done: 5_000_000,
            total: Some(20_000_000),
        }),
    );
    assert!(shows(&harness, "Downloading a/model") && shows(&harness, "5 of 20 MB"));
    for update in [
        EngineUpdate::Phase(EnginePhase::Narrating),
        EngineUpdate::Phase(EnginePhase::Deciding),
        EngineUpdate::Thinking { civ: CivId::SECOND, thinking: true },
    ] {
        send_update(&mut harness, update);
    }
    assert!(shows(&harness, "Waiting for Sorreth to decide") && shows(&harness, "limited by the model"));
    send_update(
        &mut harness,
        EngineUpdate::Outage { server: "box".into(), reason: Some("box does not answer".into()) },
    );
    assert!(shows(&harness, "Box does not answer."));
    send_update(&mut harness, EngineUpdate::Outage { server: "box".into(), reason: None });
    assert!(!shows(&harness, "Box does not answer."));

    send_update(&mut harness, EngineUpdate::Failed("no such model".into()));
    click(&mut harness, "Choose a model");
    click(&mut harness, "embedded");
    click(&mut harness, "this world");
    assert!(
        matches!(&harness.state().actions[..], [UiAction::Open(request)] if request.model.backend.is_some())
    );
}

#[test]
fn a_prayer_counts_down_and_can_be_left_unanswered() {
    let mut harness = open(&eventful_world(), SIZE);
    send_update(
        &mut harness,
        EngineUpdate::Phase(EnginePhase::Praying {
            realms: vec![CivId::FIRST],
            countdown: Countdown::Running { until: Instant::now() + PRAYER_WAIT },
        }),
    );
    assert!(shows(&harness, "The ruler of Valdris prays") && shows(&harness, "The world waits"));
    click(&mut harness, "Stay silent");
    assert_eq!(harness.state_mut().actions.pop(), Some(UiAction::Silence));
    click(&mut harness, "Answer in my own words");
    harness.key_press(Key::Escape);
    harness.run_steps(2);
    (0..2).for_each(|_| click(&mut harness, "Open the stores, and win back the people."));
    let answer = Command {
        to: vec![CivId::FIRST],
        kind: CommandKind::Decree("Open the stores, and win back the people.".into()),
    };
    assert_eq!(harness.state().actions, [UiAction::Command(answer)]);
}

#[test]
fn a_setup_question_is_answered_with_one_click_and_goes_when_the_engine_moves_on() {
    let (mut harness, (answer, answers)) =
        (open(&TestWorld::new(""), [1024.0, 640.0]), std::sync::mpsc::channel());
    let options = ["Large", "Small"]
        .map(|label| SetupOption { label: label.into(), detail: format!("{label} is 3 GB.") });
    let question = SetupQuestion {
        text: "Who shall rule?".into(),
        options: options.into(),
        until: Instant::now() + PRAYER_WAIT,
        answer,
    };
    harness.state().updates.send(EngineUpdate::Question(question)).unwrap();
    harness.run_steps(4);
    assert!(shows(&harness, "Large is 3 GB."));
    harness.get_by_label("Small").click();
    harness.run_steps(3);
    assert_eq!(answers.try_recv(), Ok(1));

    for update in [EngineUpdate::Phase(EnginePhase::Deciding), EngineUpdate::TokensUsed(12_345)] {
        harness.state().updates.send(update).unwrap();
    }
    harness.run_steps(4);
    assert!(!shows(&harness, "Who shall rule?") && shows(&harness, "12,345 tokens"));
}

#[test]
fn an_unreadable_past_is_not_reported_as_a_stopped_world() {
    let world = TestWorld::new("");
    let damage = "DROP TRIGGER events_are_never_changed; UPDATE events SET body = x'00' WHERE tick = 2";
    rusqlite::Connection::open(world.run_until("steward", 250).path())
        .unwrap()
        .execute_batch(damage)
        .unwrap();
    let mut harness = open(&world, SIZE);
    assert!(shows(&harness, "has a past that cannot be read") && !shows(&harness, "has stopped"));
    for tab in Tab::ALL {
        harness.state_mut().ui_state.tab = Some(tab);
        harness.run_steps(2);
        assert!(shows(&harness, "Year 250"));
    }
}
