//! Tests the panels that tell the story: the cards, the strip, the close looks, the hints and the recap.

use gilded_void_core::history::{Draft, DraftPart};

use super::*;

#[test]
fn cards_show_both_creeds_and_label_what_is_scripted() {
    let harness = open(&eventful_world(), SIZE);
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
fn the_rules_own_names_and_the_laws_numbers_are_only_in_the_researchers_view() {
    let mut harness = open(&court(), SIZE);
    click(&mut harness, "Chronicle");
    for is_for_research in [false, true] {
        harness.state_mut().ui_state.settings.is_for_research = is_for_research;
        harness.run_steps(3);
        for text in ["breaks law 2", "lean ", "I1, rule rejection"] {
            assert_eq!(shows(&harness, text), is_for_research, "{text}");
        }
        assert_eq!(shows(&harness, "breaks the law “Make war.”"), !is_for_research);
    }
}

#[test]
fn a_click_on_a_number_gives_its_causes() {
    let mut harness = open(&court(), SIZE);
    harness.get_all_by_label_contains(" food").next().unwrap().click();
    harness.run_steps(4);
    assert!(
        shows(&harness, "In year 5, Valdris's food went from") && shows(&harness, "a harvest cut by drought")
    );
}

#[test]
fn a_rider_opens_its_letter_beside_the_thought_and_a_citizen_has_a_past() {
    let world = TestWorld::new(Scenario::built_in("default").unwrap());
    let mut harness = open(world.run_until("faithful", 1), SIZE);
    let shown = harness.state().playback.main.shown().clone();
    let record = shown.year.as_ref().unwrap().realm(CivId::FIRST);
    harness.state_mut().hotspots = vec![
        (Hotspot::Rider(CivId::FIRST), pos2(500.0, 300.0), 5.0),
        (Hotspot::Citizen(CivId::FIRST, 0), pos2(700.0, 300.0), 30.0),
    ];
    harness.run_steps(3);
    harness.get_by_label(egui_phosphor::regular::ENVELOPE_SIMPLE).click();
    harness.run_steps(4);
    assert!(
        shows(&harness, "THINKS, IN PRIVATE")
            && shows(&harness, &record.decision.letter.as_ref().unwrap().text)
    );

    harness.key_press(Key::Escape);
    harness.run_steps(3);
    let petition = record.petition.as_ref().unwrap();
    harness.get_by_label(&petition.citizen.name).click();
    harness.run_steps(4);
    assert!(
        shows(&harness, &petition.matter)
            && shows(&harness, &format!("of {}, in Valdris", petition.citizen.village))
    );
}

#[test]
fn words_that_are_still_being_written_are_marked_as_a_draft() {
    let mut harness = open(&court(), SIZE);
    let draft = Draft { civ: CivId::SECOND, part: DraftPart::Letter, text: "I will not".into() };
    send_update(&mut harness, EngineUpdate::Draft(draft));
    assert!(
        ["is writing a letter", "DRAFT for year 6", "I will not"].iter().all(|text| shows(&harness, text))
    );
}

#[test]
fn each_hint_is_shown_once() {
    let mut harness = open(&court(), SIZE);
    assert!(shows(&harness, "You are the Architect"));
    click(&mut harness, "Got it");
    for _ in 0..8 {
        harness.run_steps(60);
        assert!(!shows(&harness, "You are the Architect"));
    }
    assert!(harness.state().ui_state.settings.hints_seen.contains("causes"));
}

#[test]
fn coming_back_after_an_hour_gives_five_lines() {
    let world = TestWorld::new(Scenario::built_in("default").unwrap());
    let link = WorldLink::for_test(world.run_until("random", 80), Tick::LAST);
    let (mut view, mut attention) = (WorldView::new(link), recap::Attention::default());
    view.seek(Tick(10));
    attention.note(0.0, true, &view);
    view.seek(Tick(20));
    attention.note(60.0, true, &view);
    view.seek(Tick::LAST);
    view.wait_until_loaded().unwrap();
    attention.note(3_600.0, false, &view);
    assert!(attention.recap.is_none());
    attention.note(3_660.0, true, &view);
    let lines = attention.recap.unwrap();
    assert!(lines.len() == 5 && lines.is_sorted_by_key(|line| line.0) && lines[0].0 > Tick(20), "{lines:?}");
}

#[test]
fn a_what_if_says_what_differs_and_since_when() {
    let (world, twin) = (eventful_world(), eventful_world());
    world.run_until("maintain", 18);
    twin.run_until("maintain", 16).run_until("tyrant", 18);
    let [mut view, mut twin_view] =
        [&world, &twin].map(|world| WorldView::new(WorldLink::for_test(world, Tick::LAST)));
    [&mut view, &mut twin_view].into_iter().for_each(|view| view.wait_until_loaded().unwrap());
    twin_view.opened_at = Tick(14);
    let sentence = what_if::difference(&view, &twin_view);
    assert!(
        sentence.starts_with("The worlds part in year 17. As it was, Valdris changes nothing;"),
        "{sentence}"
    );
}
