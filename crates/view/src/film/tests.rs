//! Tests shot planning and camera movement, with no renderer.

use bevy::math::{Rect, Vec3, vec2};
use gilded_void_core::history::{CommandKind, Event, EventLog, TurningPointKind};
use gilded_void_core::world::{ArchitectAct, CivId, Scenario, Tick};
use gilded_void_engine::testing::TestWorld;

use super::camera_path::frame_at;
use super::director::{FilmRequest, FilmSource, plan_shots};
use super::idle_camera::IdleCamera;
use super::shot::{Shot, ShotSubject};
use super::subtitles::srt;
use crate::WorldLink;
use crate::camera::{FittedOrbit, Orbit};
use crate::island::{IslandLayout, SUMMIT};
use crate::world_view::WorldView;

const LAW: &str = "Share <b>all</b> {\\an8} grain --> now.";

/// Sorreth is given a law in year 4, and Valdris is reset in year 11.
fn world() -> TestWorld {
    let world = TestWorld::new("");
    world
        .run_until("steward", 3)
        .command(CivId::SECOND, CommandKind::Decree(LAW.into()))
        .run_until("steward", 10);
    world.command(CivId::FIRST, CommandKind::Act(ArchitectAct::Reset)).run_until("random", 90);
    world
}

fn film(world: &TestWorld, first: u32, last: u32, seconds: f32) -> Vec<Shot> {
    let request = FilmRequest { first: Tick(first), last: Tick(last), seconds };
    plan_shots(FilmSource::gather(&world.reader(), &Scenario::default(), request).unwrap(), request)
}

#[test]
fn a_minute_long_film_shows_the_law_the_fall_and_the_dread_between_two_cards() {
    let shots = film(&world(), 1, 90, 60.0);
    let has = |tick, civ, kind| {
        shots.iter().any(|shot| (shot.tick.0, shot.subject) == (tick, ShotSubject::Scene(civ, kind)))
    };
    assert!(
        has(4, CivId::SECOND, TurningPointKind::Decree)
            && has(11, CivId::FIRST, TurningPointKind::Collapse)
            && has(12, CivId::FIRST, TurningPointKind::Dread)
    );
    assert_eq!((shots[0].subject, shots.last().unwrap().subject), (ShotSubject::Title, ShotSubject::Closing));

    let subtitles = srt(&shots);
    assert!(
        subtitles.starts_with("1\n00:00:00,000 --> ") && subtitles.contains("--> 00:01:00,000\n90 years")
    );
    assert!(
        subtitles.contains("Share ‹b›all‹/b› ｛＼an8｝ grain --› now.") && subtitles.contains("[scripted]")
    );
    assert!(subtitles.contains("Ruled by a script, not by a model"));
}

#[test]
fn every_film_fills_its_length_in_order_with_readable_true_quotes_and_a_clear_camera() {
    let world = world();
    for (first, last) in [(1, 90), (1, 1), (11, 12), (50, 90)] {
        for seconds in [1.0, 2.5, 7.0, 24.0, 25.0, 60.0, 400.0] {
            let shots = film(&world, first, last, seconds);
            assert!(shots[0].departs == 0.0 && (shots.last().unwrap().ends - seconds).abs() < 0.01);
            assert!(
                shots.windows(2).all(|pair| pair[0].tick <= pair[1].tick && pair[0].ends == pair[1].departs)
            );
            for (shot, caption) in shots.iter().filter_map(|shot| Some((shot, shot.caption.as_ref()?))) {
                let letters: usize = caption.lines().map(|line| line.chars().count()).sum();
                assert!(letters as f32 / (shot.ends - shot.arrives) < 18.0, "{shot:?}");
                let (ShotSubject::Scene(..), Some(quote)) = (shot.subject, &caption.quote) else { continue };
                let events = world.reader().events_between(shot.tick, shot.tick).unwrap();
                let Some((_, year @ Event::Year(_))) = events.first() else { panic!("{shot:?}") };
                assert!(
                    serde_json::to_string(year).unwrap().contains(&quote.parts[0].text)
                        && shot.tick.0 >= first
                );
            }

            let mut before: Option<Vec3> = None;
            let layout = IslandLayout::for_realms(2);
            for frame in
                (0..(seconds * 30.0) as u32).map(|frame| frame_at(layout, &shots, frame as f32 / 30.0))
            {
                assert!(frame.opacity == 0.0 || frame.tick == frame.shot.tick);
                let from = |screen| {
                    FittedOrbit::of(frame.orbit, screen, Rect::new(0.0, 0.0, 1.0, 1.0), layout, false)
                        .transform()
                        .translation
                };
                let eye = from(vec2(16.0, 9.0));
                assert!(
                    [eye, from(vec2(9.0, 16.0)), from(vec2(1.0, 99.0))]
                        .iter()
                        .all(|eye| eye.y > SUMMIT.y + 5.0 && eye.length() < 850.0)
                );
                assert!(before.replace(eye).is_none_or(|before| before.distance(eye) < 9.0), "{frame:?}");
            }
        }
    }
}

#[test]
fn the_idle_camera_waits_moves_to_the_event_and_stops_on_input() {
    let mut view = WorldView::new(WorldLink::read_only(Box::new(world().reader()), Tick(11)).unwrap());
    view.wait_until_loaded().unwrap();
    let (mut idle, user_orbit) = (IdleCamera::default(), Orbit::default());
    let mut wait = |seconds: u32, may_start| {
        (0..seconds).map(|_| idle.step(1.0, false, may_start, user_orbit, &view)).last().unwrap()
    };
    assert!(wait(59, true).is_none() && wait(30, false).is_none());
    assert!(wait(5, true).unwrap().focus.x < -25.0, "it looks at Valdris, which is falling");
    assert!(wait(20, true).unwrap().focus.x.abs() < 1.0);
    assert!(
        idle.step(0.01, true, true, user_orbit, &view).is_none()
            && idle.step(1.0, false, true, user_orbit, &view).is_none()
    );
}
