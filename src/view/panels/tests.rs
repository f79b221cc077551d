//! The panels, drawn by egui alone over a real log.

use std::time::{Duration, Instant};

use bevy_egui::egui::accesskit::Role;
use bevy_egui::egui::{Event, Key, Modifiers, vec2};
use crossbeam_channel::{Receiver, Sender, unbounded};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::*;
use crate::history::{CommandId, Control, Moment, PRAYER_WAIT, Phase, Timeline, Update, Will};
use crate::testing::TestWorld;
use crate::view::Link;
use crate::view::stage::{Gauge, dials};
use crate::world::{Act, CivId};

struct Rig {
    stories: Stories,
    desk: Desk,
    keep: Option<Pos2>,
    intents: Vec<Intent>,
    updates: Sender<Update>,
    controls: Receiver<Control>,
}

/// Valdris is given a law in year 3 and is reset in year 6, and the world runs to year 14.
fn eventful_world() -> TestWorld {
    let world = TestWorld::found("");
    world
        .live("steward", 2)
        .command(CivId::SECOND, Will::Decree("Plant orchards.".into()))
        .live("steward", 5);
    world.command(CivId::FIRST, Will::Act(Act::Reset)).live("steward", 14);
    world
}

fn open(world: &TestWorld, size: [f32; 2]) -> Harness<'static, Rig> {
    let ((updates, update_receiver), (control_sender, controls)) = (unbounded(), unbounded());
    let read_only = Link::to_record(Box::new(world.reader()), Tick::LAST).unwrap();
    let link = Link {
        updates: update_receiver,
        controls: control_sender,
        pace: Duration::from_secs(8),
        ..read_only
    };
    let rig = Rig {
        stories: Stories::new(link),
        desk: Desk::default(),
        keep: None,
        intents: Vec::new(),
        updates,
        controls,
    };
    let frame = |ui: &mut egui::Ui, rig: &mut Rig| {
        rig.stories.advance(Duration::from_millis(250), rig.desk.is_drafting());
        while !rig.stories.main.is_settled() {
            rig.stories.main.listen();
        }
        rig.desk.take_news(&mut rig.stories.main);
        let board = Board {
            stories: &rig.stories,
            desk: &mut rig.desk,
            quality: Quality::Low,
            landmarks: Landmarks { keeps: [rig.keep, None], ..Landmarks::default() },
            intents: Vec::new(),
        };
        rig.intents.extend(draw(ui.ctx(), board));
    };
    let mut harness = Harness::builder().with_size(vec2(size[0], size[1])).build_ui_state(frame, rig);
    harness.run_steps(4);
    harness
}

fn click(harness: &mut Harness<Rig>, label: &str) {
    harness.get_by_label_contains(label).click();
    harness.run_steps(4);
}

fn hear(harness: &mut Harness<Rig>, update: Update) {
    harness.state().updates.send(update).unwrap();
    harness.run_steps(3);
}

fn shows(harness: &Harness<Rig>, text: &str) -> bool {
    harness.query_all_by_label_contains(text).next().is_some()
}

fn write_decree(harness: &mut Harness<Rig>, text: &str) {
    harness.state_mut().desk.open_draft(CivId::FIRST);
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
        "FOUNDED ON",
        "peaceful coexistence. [scripted]",
        "scripted (steward): no model",
        "recoils from",
        "Plant orchards.",
    ] {
        assert!(shows(&harness, text), "{text}");
    }
}

#[test]
fn an_order_stands_over_its_keep_unless_the_dock_leaves_the_island_too_small() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
    harness.state_mut().keep = Some(pos2(500.0, 200.0));
    for dock_is_tall in [false, true] {
        harness.state_mut().desk.dock_is_tall = dock_is_tall;
        harness.run_steps(3);
        assert_eq!(shows(&harness, "Year 14 · "), !dock_is_tall);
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
    let rig = harness.state();
    assert_eq!(
        rig.intents,
        [Intent::Command(Command { to: vec![CivId::FIRST], will: Will::Decree("Hold fast".into()) })]
    );
    assert!(!rig.desk.hidden);
    assert_eq!(rig.controls.try_iter().last(), Some(Control::Pace(Duration::from_secs(45))));

    hear(&mut harness, Update::Receipt(Err("Repeal one first.".into())));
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
    assert_eq!(harness.state().intents, [Intent::TogglePlay, Intent::Seek(Tick(13)), Intent::Seek(Tick(13))]);
}

#[test]
fn a_twin_takes_no_unsent_words_and_is_listed_among_the_worlds() {
    let world = eventful_world();
    let mut harness = open(&world, [1280.0, 720.0]);
    write_decree(&mut harness, "Hold fast");
    let twin = Link::to_record(Box::new(world.reader()), Tick::LAST).unwrap();
    harness.state_mut().desk.twin_arrived("twin.db");
    harness.state_mut().stories.add_twin(Link { neighbours: vec!["twin.db".into()], ..twin });
    harness.run_steps(3);
    assert_eq!(harness.get_by_role(Role::MultilineTextInput).value().as_deref(), Some("Hold fast"));
    assert_eq!(harness.state().stories.main.neighbours, ["twin.db"]);
}

#[test]
fn a_past_that_cannot_be_read_is_not_called_a_stop() {
    let world = TestWorld::found("");
    world.live("steward", 250).damage_year(2);
    let mut harness = open(&world, [1280.0, 720.0]);
    assert!(shows(&harness, "has a past that cannot be read") && !shows(&harness, "has stopped"));
    for tab in Tab::ALL {
        harness.state_mut().desk.tab = Some(tab);
        harness.run_steps(2);
        assert!(shows(&harness, "Year 250"));
    }
}

#[test]
fn ending_an_era_takes_two_clicks() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
    click(&mut harness, "Decree to Sorreth");
    click(&mut harness, "Great Reset");
    assert_eq!(harness.state().intents, []);
    click(&mut harness, "End the era?");
    assert_eq!(
        harness.state().intents,
        [Intent::Command(Command { to: vec![CivId::SECOND], will: Will::Act(Act::Reset) })]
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
        world.command(CivId::FIRST, Will::Decree(law.clone()));
    }
    world.live("steward", 15);
    for size in [[1280.0, 720.0], [1920.0, 1080.0], [3840.0, 2160.0]] {
        let mut harness = open(&world, size);
        write_decree(&mut harness, &laws.concat());
        for tab in Tab::ALL {
            harness.state_mut().desk.tab = Some(tab);
            harness.run_steps(3);
            let screen = harness.ctx.viewport_rect();
            let layout = Layout::of(screen, 0.3 * screen.height());
            let places = [
                ("first card", layout.cards[0]),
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
    hear(
        &mut harness,
        Update::Phase(Phase::Downloading {
            what: "a/model".into(),
            done: 5_000_000,
            total: Some(20_000_000),
        }),
    );
    assert!(shows(&harness, "Downloading a/model") && shows(&harness, "5 of 20 MB"));
    for update in [
        Update::Phase(Phase::Narrating),
        Update::Phase(Phase::Deciding),
        Update::Thinking { civ: CivId::SECOND, thinking: true },
    ] {
        hear(&mut harness, update);
    }
    assert!(shows(&harness, "Waiting for Sorreth to decide") && shows(&harness, "limited by the model"));
    hear(&mut harness, Update::Outage { server: "box".into(), reason: Some("box does not answer".into()) });
    assert!(shows(&harness, "Box does not answer."));
    hear(&mut harness, Update::Outage { server: "box".into(), reason: None });
    assert!(!shows(&harness, "Box does not answer."));

    hear(&mut harness, Update::Failed("no such model".into()));
    click(&mut harness, "Choose a model");
    click(&mut harness, "embedded");
    click(&mut harness, "this world");
    assert!(matches!(&harness.state().intents[..], [Intent::Open(choice)] if choice.seat.backend.is_some()));
}

#[test]
fn a_prayer_counts_down_and_can_be_left_unanswered() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
    hear(
        &mut harness,
        Update::Phase(Phase::Praying { realms: vec![CivId::FIRST], until: Instant::now() + PRAYER_WAIT }),
    );
    assert!(shows(&harness, "The ruler of Valdris prays") && shows(&harness, "The world waits"));
    click(&mut harness, "Stay silent");
    assert_eq!(harness.state().intents, [Intent::Silence]);
}

#[test]
fn the_tabs_tell_of_laws_ancestors_and_provenance() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
    harness.get_all_by_label_contains("In Sorreth").next().unwrap().click();
    harness.run_steps(3);
    assert!(shows(&harness, "You are the chronicler of Sorreth") && shows(&harness, "written by a rule"));
    harness.key_press(Key::Escape);
    harness.run_steps(2);

    click(&mut harness, "Ancestors");
    assert!(shows(&harness, "fell to the Architect's hand in year 6") && shows(&harness, "Haunts era 2"));
    click(&mut harness, "Decrees");
    assert!(shows(&harness, "Drift went from") && shows(&harness, "Answered with"));
    click(&mut harness, "Repeal");
    assert_eq!(
        harness.state().intents,
        [Intent::Command(Command { to: vec![CivId::SECOND], will: Will::Repeal(CommandId(1)) })]
    );
}

#[test]
fn the_timeline_seeks_replays_and_turns_a_decree_into_a_fork() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
    click(&mut harness, "Timeline");
    assert_eq!(harness.state_mut().intents.drain(..).next_back(), Some(Intent::Seek(Tick(7))));
    harness.state_mut().stories.seek(Tick(6));
    harness.run_steps(2);
    assert!(shows(&harness, "Year 6") && shows(&harness, "fallen to the Architect's hand"));

    write_decree(&mut harness, "Repent.");
    harness.key_press(Key::Enter);
    harness.run_steps(2);
    assert!(matches!(harness.state().intents[..], [Intent::Fork(Some(_))]));

    harness.state_mut().stories.toggle_play();
    harness.run_steps(8 * 16 + 2);
    assert_eq!(harness.state().stories.main.cursor(), Tick(6), "the replay waits for the box");
    harness.key_press(Key::Escape);
    harness.run_steps(8 * 16 + 2);
    assert!(harness.state().stories.main.is_live());
}

#[test]
fn scrubbing_to_a_year_shows_what_was_live_in_it() {
    let world = TestWorld::found("[odds]\ndrought = 0.3");
    let reader = world
        .live("random", 60)
        .command(CivId::FIRST, Will::Decree("Dig wells.".into()))
        .live("tyrant", 130)
        .reader();
    let scenario = reader.founding().unwrap().scenario;
    let mut live = Moment::at(&reader, &scenario, Tick(0)).unwrap();
    let mut seen = crate::view::stage::Dials::default();
    let events = reader.events_after(live.present.seq, 1_000).unwrap();
    for (at, (_, event)) in events.iter().enumerate() {
        live.apply(&scenario, event).unwrap();
        if events.get(at + 1).is_none_or(|(_, next)| next.tick() > event.tick()) {
            assert_eq!(Moment::at(&reader, &scenario, live.tick()).unwrap(), live);
            let shown = dials(&scenario, &live);
            for gauge in [Gauge::Cruelty, Gauge::Burning, Gauge::Haunt0, Gauge::Decree, Gauge::Prayer] {
                seen[gauge.of(CivId::FIRST)] += shown[gauge.of(CivId::FIRST)];
                assert!(
                    live.tick() < Tick(130) || seen[gauge.of(CivId::FIRST)] > 0.0,
                    "{gauge:?} never showed"
                );
            }
        }
    }
    assert_eq!(live.tick(), Tick(130));
}

#[test]
fn the_drift_tab_has_both_forms_of_a_measure_and_a_table_of_eras() {
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
    harness.get_by_label("Drift").click();
    harness.run_steps(3);
    click(&mut harness, "of decisions");
    let decisions = harness.state().stories.main.annals.points(CivId::FIRST)[0].decision_drift;
    assert!(decisions > Some(0.3));
    assert_eq!(
        harness.state().desk.chart.value(&harness.state().stories.main.annals.points(CivId::FIRST)[0]),
        decisions
    );
    harness.get_by_label("eras").click();
    harness.run_steps(3);
    assert!(shows(&harness, "φ net") && shows(&harness, "6+") && shows(&harness, "14+"));
}

#[test]
fn a_film_can_be_asked_for_followed_and_cancelled() {
    use crate::view::film::{Capture, Filming};
    let mut harness = open(&eventful_world(), [1280.0, 720.0]);
    click(&mut harness, "Record");
    click(&mut harness, "Film");
    click(&mut harness, "Make a film of this world");
    harness.state_mut().desk.studio.filming =
        Some(Filming { share: 0.5, left: Some(Duration::from_secs(180)) });
    harness.run_steps(3);
    assert!(shows(&harness, "About 3 minutes left"));
    click(&mut harness, "Cancel");
    let asked = [Capture::ToggleRecording, Capture::Film, Capture::CancelFilm].map(Intent::Capture);
    assert_eq!(harness.state().intents, asked);
}

#[test]
fn the_mind_tab_shows_a_deep_ruler_speaks_with_it_and_judges_its_goals() {
    let world = TestWorld::found(crate::world::Scenario::built_in("two-minds").unwrap());
    world
        .live("maintain", 6)
        .command(CivId::FIRST, Will::Say("Make war on them.".into()))
        .live("maintain", 7);
    let goal = world.reader().present().unwrap().courts[0].psyche.as_ref().unwrap().active_goal().unwrap().id;
    let mut harness = open(&world, [1920.0, 1080.0]);
    assert_eq!(
        dials(harness.state().stories.main.scenario(), harness.state().stories.main.shown())
            [Gauge::Dream.of(CivId::FIRST)],
        1.0
    );
    click(&mut harness, "feels");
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
    let wills = [Will::Judge(goal, crate::history::Verdict::Reject), Will::Say("Why?".into())];
    assert_eq!(
        harness.state().intents,
        wills.map(|will| Intent::Command(Command { to: vec![CivId::FIRST], will }))
    );
}
