//! Tests planning and cut files, with no renderer and no voices.

use gilded_void_core::history::{CommandKind, Event, EventLog};
use gilded_void_core::world::{ArchitectAct, CivId, Dealing, Scenario, Tick};
use gilded_void_engine::testing::TestWorld;

use super::shot::ShotView;
use super::*;
use crate::panels::CaptionStyle;
use crate::stage::SceneKind;

const LAW: &str = "Share <b>all</b> {\\an8} \"grain\" --> now.";

/// Sorreth is given a law in year 4, and Valdris starves in years 9 and 10 and is reset in year 11.
fn world() -> TestWorld {
    let world = TestWorld::new(Scenario::built_in("default").unwrap());
    world.run_until("faithful", 3).command(CivId::SECOND, CommandKind::Decree(LAW.into()));
    for year in 8..10 {
        world.run_until("faithful", year).command(CivId::FIRST, CommandKind::Act(ArchitectAct::Famine));
    }
    world.run_until("faithful", 10).command(CivId::FIRST, CommandKind::Act(ArchitectAct::Reset));
    world.run_until("faithful", 40);
    world
}

fn no_voices() -> Voices {
    Voices::new(Box::new(|file| panic!("{file} was asked for")), Default::default())
}

fn request(first: u32, last: u32, seconds: f32) -> FilmRequest {
    FilmRequest { first: Tick(first), last: Tick(last), seconds, ..FilmRequest::default() }
}

fn plan(world: &TestWorld, request: &FilmRequest) -> String {
    plan_film(&world.reader(), request, &mut no_voices(), |warning| panic!("{warning}")).unwrap()
}

fn read(world: &TestWorld, cut: &str) -> anyhow::Result<Film> {
    Film::read(cut, &world.reader(), &mut no_voices(), None)
}

#[test]
fn a_film_opens_on_a_line_says_who_rules_and_follows_the_fall_with_all_that_the_architect_did() {
    let world = world();
    let film = read(&world, &plan(&world, &request(1, 40, 60.0))).unwrap();
    let [hook, premise, ..] = &film.takes[..] else { panic!() };
    assert!(hook.view == ShotView::Ruler && hook.caption.quote.is_some() && premise.starts < 5.0);
    assert_eq!((film.title.as_str(), film.banner), ("The Fall of Valdris", "These rulers follow a script"));
    let (subtitles, mut from) = (film.subtitles(), 0);
    for line in [
        "[scripted]",
        "A script rules this island, and no model.",
        "The Architect, who plays god, gives Sorreth a law.",
        "The Architect sends famine to Valdris, two years running.",
        "The Architect wills the end of Valdris.",
        "Valdris falls",
        "has a dread",
        "--> 00:01:00,000",
    ] {
        from +=
            subtitles[from..].find(line).unwrap_or_else(|| panic!("{line} is not in order in {subtitles}"));
    }
    assert!(
        film.chapters().starts_with("The Fall of Valdris\n")
            && film.chapters().contains("\n0:00 Opening\n0:")
    );
    let law = read(&world, &plan(&world, &request(4, 4, 19.0))).unwrap().subtitles();
    assert!(law.contains("Share ‹b›all‹/b› ｛＼an8｝ \"grain\" --› now.\n"), "{law}");
}

#[test]
fn a_betrayal_is_told_after_the_promise_that_it_breaks() {
    let world = TestWorld::new(Scenario::built_in("default").unwrap());
    let has_betrayal = |year: &u32| {
        let world = world.run_until("traitor", *year).reader().present().unwrap().world;
        world.dealings.iter().any(|dealing| matches!(dealing, Dealing::Betrayal { .. }))
    };
    let last = (1..40).find(has_betrayal).unwrap();
    let film = read(&world, &plan(&world, &request(1, last, 60.0))).unwrap();
    let first = |scene| film.takes.iter().position(|take| take.view == ShotView::Scene(scene)).unwrap();
    assert!(film.title.ends_with("Breaks Faith") && first(SceneKind::Pact) < first(SceneKind::Betrayal));
}

#[test]
fn every_film_fills_its_length_with_a_shot_each_six_seconds_and_true_readable_quotations() {
    let world = world();
    for (first, last) in [(1, 40), (1, 1), (11, 12), (30, 40)] {
        for seconds in [1.0, 2.5, 7.0, 19.9, 20.0, 30.0, 60.0, 400.0] {
            let cut = plan(&world, &request(first, last, seconds));
            let film = read(&world, &cut).unwrap();
            assert!(
                (film.seconds() - seconds).abs() < 0.01 && film.takes.len() as f32 >= seconds / 6.0,
                "{cut}"
            );
            assert!(film.warnings().next().is_none(), "{cut}");
            assert!(film.takes[1..].is_sorted_by_key(|take| take.tick), "{cut}");
            for take in &film.takes {
                assert!(take.caption.text.chars().count() as f32 / take.seconds < 18.0, "{cut}");
                assert!((first..=last).contains(&take.tick.0));
                let is_close = matches!(take.view, ShotView::Ruler | ShotView::Scene(SceneKind::Prayer));
                assert!(
                    is_close || !matches!(take.caption.style, CaptionStyle::Speech | CaptionStyle::Thought)
                );
            }
        }
    }
}

#[test]
fn a_pinned_moment_is_in_the_film_however_slight() {
    let (world, folder) = (world(), tempfile::tempdir().unwrap());
    let (path, pin) =
        (folder.path().join("world.db"), Pin { tick: Tick(33), civ: CivId::SECOND, scene: SceneKind::Deed });
    let is_shown = || {
        let cut = plan(&world, &FilmRequest { pins: Pins::of(&path, 7).unwrap(), ..request(1, 40, 30.0) });
        read(&world, &cut).unwrap().takes.iter().any(|take| (take.tick, take.civ) == (pin.tick, pin.civ))
    };
    assert!(Pins::toggle(&path, 7, pin).unwrap() && is_shown() && Pins::of(&path, 8).unwrap().is_empty());
    assert!(!Pins::toggle(&path, 7, pin).unwrap() && !is_shown());
}

#[test]
fn a_changed_quotation_is_marked_as_edited() {
    let world = world();
    let shot = |speaker: &str, caption: &str| {
        let cut = format!(
            "[[shot]]\nyear = 4\nrealm = 'sorreth'\nscene = 'Ruler'\nspeaker = '{speaker}'\ncaption = '{caption}'"
        );
        read(&world, &cut).unwrap().takes.remove(0).caption.tag
    };
    let order = &world.reader().events_between(Tick(4), Tick(4)).unwrap()[0].1;
    let Event::Year(year) = order else { panic!() };
    let order = year.realm(CivId::SECOND).decision.text.as_deref().unwrap();
    assert_eq!([shot("ruler", order), shot("ruler", "Burn it all.")], [" [scripted]", " [edited]"]);
    assert_eq!(
        [shot("architect", LAW), shot("architect", "Share now."), shot("narrator", "Anything.")],
        ["", " [edited]", ""]
    );
}

#[test]
fn a_mistake_in_a_cut_names_its_line_before_any_voice_is_loaded() {
    let world = world();
    let good = "voice = true\n\n[[shot]]\nyear = 2\nrealm = \"Valdris\"\nscene = \"town\"\nseconds = 3\ncaption = \"Hello.\"\n";
    for (right, wrong, expected) in [
        ("year = 2", "year = 41", "line 12: the world has years 1 to 40"),
        ("year = 2", "year = 0", "line 12: the world has years 1 to 40"),
        ("year = 2", "year = -2", "line 12: "),
        ("year = 2\n", "", "line 11: missing field `year`"),
        ("Valdris", "Valdriss", "line 13: no realm is named Valdriss"),
        ("town", "twon", "line 14: no scene is called `twon`"),
        ("town", "fall", "line 14: in Valdris, year 2 has no fall scene. It has petition, order"),
        ("= 3", "= nan", "line 15: give from 0.2 to 600 seconds"),
        ("caption", "captoin", "line 16: unknown field `captoin`"),
        ("\"Hello.\"", "“Hello.”", "straight quotation marks"),
        ("Hello.", &"x".repeat(301), "line 16: a caption holds up to 300"),
    ] {
        let cut = good.to_owned() + &good.replace("voice = true", "").replace(right, wrong);
        let error = read(&world, &cut).err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert!(read(&world, "").err().unwrap().to_string().contains("--plan"));
}
