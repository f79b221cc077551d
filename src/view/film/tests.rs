//! The director, with no renderer.

use bevy::math::{Rect, Vec3, vec2};

use super::director::{Brief, Material, cut};
use super::idle::Idle;
use super::motion::frame_at;
use super::shot::{Shot, Subject};
use super::subtitles::srt;
use crate::history::{Event, Timeline, Turn, Will};
use crate::testing::TestWorld;
use crate::view::Link;
use crate::view::camera::{Orbit, Stance};
use crate::view::island::SUMMIT;
use crate::view::story::Story;
use crate::world::{Act, CivId, Scenario, Tick};

const LAW: &str = "Share <b>all</b> {\\an8} grain --> now.";

/// Sorreth is given a law in year 4, and Valdris is reset in year 11.
fn world() -> TestWorld {
    let world = TestWorld::found("");
    world.live("steward", 3).command(CivId::SECOND, Will::Decree(LAW.into())).live("steward", 10);
    world.command(CivId::FIRST, Will::Act(Act::Reset)).live("random", 90);
    world
}

fn film(world: &TestWorld, first: u32, last: u32, seconds: f32) -> Vec<Shot> {
    let brief = Brief { first: Tick(first), last: Tick(last), seconds };
    cut(Material::gather(&world.reader(), &Scenario::default(), brief).unwrap(), brief)
}

#[test]
fn a_minute_tells_the_law_the_fall_and_the_dread_between_two_cards() {
    let shots = film(&world(), 1, 90, 60.0);
    let has = |tick, civ, turn| {
        shots.iter().any(|shot| (shot.tick.0, shot.subject) == (tick, Subject::Scene(civ, turn)))
    };
    assert!(
        has(4, CivId::SECOND, Turn::Decree)
            && has(11, CivId::FIRST, Turn::Collapse)
            && has(12, CivId::FIRST, Turn::Dread)
    );
    assert_eq!((shots[0].subject, shots.last().unwrap().subject), (Subject::Title, Subject::Closing));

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
fn every_film_is_full_in_order_readable_true_and_shot_from_the_open_air() {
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
                let (Subject::Scene(..), Some(quote)) = (shot.subject, &caption.quote) else { continue };
                let events = world.reader().events_between(shot.tick, shot.tick).unwrap();
                let Some((_, year @ Event::Year(_))) = events.first() else { panic!("{shot:?}") };
                assert!(
                    serde_json::to_string(year).unwrap().contains(&quote.parts[0].text)
                        && shot.tick.0 >= first
                );
            }

            let mut before: Option<Vec3> = None;
            for frame in (0..(seconds * 30.0) as u32).map(|frame| frame_at(&shots, frame as f32 / 30.0)) {
                assert!(frame.opacity == 0.0 || frame.tick == frame.shot.tick);
                let from = |screen| {
                    Stance::of(frame.orbit, screen, Rect::new(0.0, 0.0, 1.0, 1.0), Vec3::ZERO)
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
fn the_idle_camera_waits_goes_to_the_event_and_yields_at_once() {
    let mut story = Story::new(Link::to_record(Box::new(world().reader()), Tick(11)).unwrap());
    story.settle().unwrap();
    let (mut idle, own) = (Idle::default(), Orbit::default());
    let mut wait = |seconds: u32, may_start| {
        (0..seconds).map(|_| idle.step(1.0, false, may_start, own, &story)).last().unwrap()
    };
    assert!(wait(59, true).is_none() && wait(30, false).is_none());
    assert!(wait(5, true).unwrap().focus.x < -25.0, "it looks at Valdris, which is falling");
    assert!(wait(20, true).unwrap().focus.x.abs() < 1.0);
    assert!(
        idle.step(0.01, true, true, own, &story).is_none()
            && idle.step(1.0, false, true, own, &story).is_none()
    );
}
