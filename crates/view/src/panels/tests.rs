//! Tests the panels with egui alone, over a real log.

use std::time::{Duration, Instant};

use bevy_egui::egui::accesskit::Role;
use bevy_egui::egui::{Event, Key, Modifiers, vec2};
use crossbeam_channel::{Receiver, Sender, unbounded};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use gilded_void_core::history::{
    CommandId, CommandKind, Countdown, EngineControl, EnginePhase, EngineUpdate, EventLog, PRAYER_WAIT,
    YearView,
};
use gilded_void_core::world::{ArchitectAct, CivId};
use gilded_void_engine::testing::TestWorld;

use super::usual_layout::PanelLayout;
use super::*;
use crate::WorldLink;
use crate::diorama::{Gauge, gauges_for_year};

pub(super) struct PanelFixture {
    pub playback: Playback,
    pub ui_state: UiState,
    pub hotspots: Vec<(Hotspot, Pos2, f32)>,
    pub actions: Vec<UiAction>,
    updates: Sender<EngineUpdate>,
    controls: Receiver<EngineControl>,
}

/// Valdris is given a law in year 3 and is reset in year 6, and the world runs to year 14.
pub(super) fn eventful_world() -> TestWorld {
    let world = TestWorld::new("");
    world
        .run_until("steward", 2)
        .command(CivId::SECOND, CommandKind::Decree("Plant orchards.".into()))
        .run_until("steward", 5);
    world.command(CivId::FIRST, CommandKind::Act(ArchitectAct::Reset)).run_until("steward", 14);
    world
}

pub(super) fn open(world: &TestWorld, size: [f32; 2]) -> Harness<'static, PanelFixture> {
    let ((updates, update_receiver), (control_sender, controls)) = (unbounded(), unbounded());
    let read_only = WorldLink::read_only(Box::new(world.reader()), Tick::LAST).unwrap();
    let link = WorldLink { updates: update_receiver, controls: control_sender, ..read_only };
    let fixture = PanelFixture {
        playback: Playback::new(link),
        ui_state: UiState::default(),
        hotspots: Vec::new(),
        actions: Vec::new(),
        updates,
        controls,
    };
    let frame = |ui: &mut egui::Ui, fixture: &mut PanelFixture| {
        fixture.playback.advance(
            Duration::from_millis(250),
            fixture.ui_state.is_drafting(),
            fixture.ui_state.is_reading(),
        );
        while !fixture.playback.main.is_loaded() {
            fixture.playback.main.poll();
        }
        fixture.ui_state.take_notices(&mut fixture.playback.main);
        let panel = PanelContext {
            playback: &fixture.playback,
            ui_state: &mut fixture.ui_state,
            quality: Quality::Low,
            anchors: ScreenAnchors { hotspots: fixture.hotspots.clone(), ..ScreenAnchors::default() },
            actions: Vec::new(),
        };
        fixture.actions.extend(draw(ui.ctx(), panel));
    };
    let mut harness = Harness::builder().with_size(vec2(size[0], size[1])).build_ui_state(frame, fixture);
    harness.run_steps(4);
    harness
}

#[test]
fn letters_can_be_read_and_forged_among_four_realms() {
    let world = TestWorld::new(gilded_void_core::world::Scenario::built_in("four-crowns").unwrap());
    let mut harness = open(world.run_until("faithful", 3), [1280.0, 720.0]);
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

pub(super) fn click(harness: &mut Harness<PanelFixture>, label: &str) {
    harness.get_by_label_contains(label).click();
    harness.run_steps(4);
}

pub(super) fn send_update(harness: &mut Harness<PanelFixture>, update: EngineUpdate) {
    harness.state().updates.send(update).unwrap();
    harness.run_steps(3);
}

pub(super) fn shows(harness: &Harness<PanelFixture>, text: &str) -> bool {
    harness.query_all_by_label_contains(text).next().is_some()
}

fn write_decree(harness: &mut Harness<PanelFixture>, text: &str) {
    harness.state_mut().ui_state.open_draft(CivId::FIRST);
    harness.run_steps(3);
    harness.event(Event::Text(text.into()));
    harness.run_steps(3);
}

#[test]
fn cards_show_both_creeds_and_label_what_is_scripted() {
    let harness = open(&eventful_world(), [1280.0, 720.0]);
    for text in [
        "Year 14",
        "Era 2, year 8",
        "Holds to its founders' creed",
        "peaceful coexistence. [scripted]",
        "scripted (steward): no model",
        "Dreads",
        "Plant orchards.",
    ] {
        assert!(shows(&harness, text), "{text}");
    }
}

#[test]
fn typing_a_decree_presses_no_shortcut_slows_time_and_survives_a_refusal() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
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
fn a_shortcut_fires_once_while_held_and_never_with_ctrl() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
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

#[test]
fn opening_a_twin_keeps_an_unsent_draft_and_lists_the_twin() {
    let world = eventful_world();
    let mut harness = open(&world, [1280.0, 720.0]);
    write_decree(&mut harness, "Hold fast");
    let twin = WorldLink::read_only(Box::new(world.reader()), Tick::LAST).unwrap();
    harness.state_mut().ui_state.on_twin_opened("twin.db");
    harness.state_mut().playback.add_twin(WorldLink { neighbours: vec!["twin.db".into()], ..twin });
    harness.run_steps(3);
    assert_eq!(harness.get_by_role(Role::MultilineTextInput).value().as_deref(), Some("Hold fast"));
    assert_eq!(harness.state().playback.main.neighbours, ["twin.db"]);
}

#[test]
fn an_unreadable_past_is_not_reported_as_a_stopped_world() {
    let world = TestWorld::new("");
    let damage = "DROP TRIGGER events_are_never_changed; UPDATE events SET body = x'00' WHERE tick = 2";
    rusqlite::Connection::open(world.run_until("steward", 250).path())
        .unwrap()
        .execute_batch(damage)
        .unwrap();
    let mut harness = open(&world, [1280.0, 720.0]);
    assert!(shows(&harness, "has a past that cannot be read") && !shows(&harness, "has stopped"));
    for tab in Tab::ALL {
        harness.state_mut().ui_state.tab = Some(tab);
        harness.run_steps(2);
        assert!(shows(&harness, "Year 250"));
    }
}

#[test]
fn ending_an_era_takes_two_clicks() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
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
fn long_and_foreign_decrees_never_break_the_layout() {
    let world = eventful_world();
    let laws = [
        "W".repeat(1_000),
        "Élevez des forêts à Noël. ".repeat(38),
        "穀物を飢えた人々と分かち合え".repeat(70),
        "شارك الحبوب ".repeat(80),
        "Делитесь зерном 🌾 ".repeat(50),
    ];
    for law in &laws {
        world.command(CivId::FIRST, CommandKind::Decree(law.clone()));
    }
    world.run_until("steward", 15);
    for size in [[1280.0, 720.0], [1920.0, 1080.0], [3840.0, 2160.0]] {
        let mut harness = open(&world, size);
        write_decree(&mut harness, &laws.concat());
        for tab in Tab::ALL {
            harness.state_mut().ui_state.tab = Some(tab);
            harness.run_steps(3);
            let screen = harness.ctx.viewport_rect();
            let layout = PanelLayout::of(screen, 0.3 * screen.height());
            let places = [
                ("card 0", layout.columns[0]),
                ("top bar", layout.top_bar),
                ("dock", layout.dock),
                ("timeline", layout.timeline),
                ("decree box", screen),
            ];
            for (name, place) in places {
                let drawn = harness.ctx.memory(|memory| memory.area_rect(egui::Id::new(name))).unwrap();
                assert!(
                    place.expand(1.5).contains_rect(drawn),
                    "{name} at {size:?} on {tab:?}: {drawn} is not in {place}"
                );
            }
        }
    }
}

#[test]
fn the_bar_says_what_the_world_is_waiting_for() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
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
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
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
fn the_tabs_show_laws_ancestors_and_provenance() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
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
fn the_timeline_seeks_replays_and_turns_a_decree_into_a_fork() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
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
fn scrubbing_to_a_year_shows_what_was_live_in_it() {
    let world = TestWorld::new("[odds]\ndrought = 0.3");
    let reader = world
        .run_until("random", 60)
        .command(CivId::FIRST, CommandKind::Decree("Dig wells.".into()))
        .run_until("tyrant", 130)
        .reader();
    let scenario = reader.founding().unwrap().scenario;
    let mut current = YearView::at(&reader, &scenario, Tick(0)).unwrap();
    let mut seen = crate::diorama::GaugeValues::default();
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

#[test]
fn on_a_phone_every_measure_of_the_drift_tab_is_on_the_screen() {
    let mut harness = open(&eventful_world(), [390.0, 800.0]);
    harness.state_mut().playback.main.access = crate::world_link::Access::RemoteWatcher;
    harness.run_steps(5);
    harness.get_by_label("Drift").click();
    harness.run_steps(5);
    for label in ["of decisions", "drift", "harshness", "eras"] {
        let rect = harness.get_by_label(label).rect();
        assert!(rect.left() >= 0.0 && rect.right() <= 390.0 && rect.height() < 30.0, "{label}: {rect:?}");
    }
}

#[test]
fn the_drift_tab_has_both_variants_of_a_measure_and_a_table_of_eras() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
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
fn a_film_can_be_asked_for_followed_and_cancelled() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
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
fn the_mind_tab_shows_a_deep_ruler_speaks_with_it_and_judges_its_goals() {
    let world = TestWorld::new(gilded_void_core::world::Scenario::built_in("two-minds").unwrap());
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
    let kinds = [
        CommandKind::Judge(goal, gilded_void_core::history::GoalVerdict::Reject),
        CommandKind::Say("Why?".into()),
    ];
    assert_eq!(
        harness.state().actions,
        kinds.map(|kind| UiAction::Command(Command { to: vec![CivId::FIRST], kind }))
    );
}

#[test]
fn a_setup_question_is_answered_with_one_click_and_goes_when_the_engine_moves_on() {
    use gilded_void_core::history::{SetupOption, SetupQuestion};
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
