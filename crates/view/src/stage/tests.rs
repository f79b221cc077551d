//! Tests how years are staged, over a real log.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, unbounded};
use gilded_void_core::history::{CommandKind, EngineControl, EngineUpdate, EventLog};
use gilded_void_core::world::{ArchitectAct, Scenario};
use gilded_void_engine::testing::TestWorld;

use super::*;
use crate::WorldLink;
use crate::world_view::{Playback, Speed};

const FRAME: Duration = Duration::from_millis(100);

/// Valdris is given a law in year 2, and its ruler is struck down in year 3.
fn court() -> TestWorld {
    let world = TestWorld::new(Scenario::built_in("default").unwrap());
    world
        .run_until("faithful", 1)
        .command(CivId::FIRST, CommandKind::Decree("Make war.".into()))
        .run_until("faithful", 2);
    world.command(CivId::FIRST, CommandKind::Act(ArchitectAct::Strike)).run_until("faithful", 4);
    world
}

/// A window at the founding, whose engine has already sent every year.
fn flooded(world: &TestWorld, pace: Option<Duration>) -> (Playback, Receiver<EngineControl>) {
    let ((sender, updates), (controls, sent)) = (unbounded(), unbounded());
    let link = WorldLink::for_test(world, Tick(0));
    let events = world.reader().events_after(link.opening.present.seq, 1_000).unwrap();
    let mut playback = Playback::new(WorldLink { updates, controls, pace, ..link });
    playback.advance(FRAME, false, false);
    events.into_iter().for_each(|(_, event)| sender.send(EngineUpdate::Event(Arc::new(event))).unwrap());
    (playback, sent)
}

/// Each beat that is played, with its year and the share of its time that it was given.
fn watch(playback: &mut Playback) -> Vec<(u32, BeatKind, f32)> {
    let (mut seen, mut last_id) = (Vec::<(u32, BeatKind, f32)>::new(), None);
    for _ in 0..4_000 {
        playback.advance(FRAME, false, false);
        let Some((beat, _)) = playback.stage.current() else { continue };
        if std::mem::replace(&mut last_id, playback.stage.current_id()) != last_id {
            seen.push((playback.main.shown().tick().0, beat.kind, 0.0));
        }
        seen.last_mut().unwrap().2 += FRAME.as_secs_f32() / beat.seconds();
    }
    seen
}

#[test]
fn a_fast_model_never_outruns_its_captions() {
    let world = court();
    let (mut playback, sent) = flooded(&world, None);
    let seen = watch(&mut playback);
    assert!(seen.iter().all(|(.., share)| *share >= 0.999), "{seen:?}");
    let of_year =
        |year| seen.iter().filter(move |beat| beat.0 == year).map(|beat| beat.1).collect::<Vec<_>>();
    let law = [BeatKind::Order, BeatKind::Deed, BeatKind::Verdict { is_kept: false }];
    assert!(of_year(2)[0] == BeatKind::Decree && of_year(2).windows(3).any(|beats| beats == law), "{seen:?}");
    assert_eq!((of_year(3).last(), of_year(4).first()), (Some(&BeatKind::Death), Some(&BeatKind::Accession)));
    let holds: Vec<_> = sent.try_iter().filter(|it| matches!(it, EngineControl::Hold(_))).collect();
    assert!(holds.contains(&EngineControl::Hold(true)) && holds.last() == Some(&EngineControl::Hold(false)));
}

#[test]
fn a_short_year_tells_one_thing_whole_and_the_top_speed_tells_none() {
    let world = court();
    let seen = watch(&mut flooded(&world, Some(Duration::from_secs(3))).0);
    assert_eq!(seen.iter().map(|beat| beat.0).collect::<Vec<_>>(), [1, 2, 3, 4]);
    assert!(seen.iter().all(|(.., share)| *share >= 0.999));

    let (mut playback, _sent) = flooded(&world, None);
    playback.speed = Speed::Max;
    assert!(watch(&mut playback).is_empty() && playback.main.shown().tick() == Tick(4));
}

#[test]
fn a_recording_plays_from_its_first_year_to_its_last() {
    let world = court();
    let link = WorldLink::for_test(&world, Tick::LAST);
    let mut playback = Playback::new(WorldLink { is_recording: true, ..link });
    let mut years = Vec::new();
    for _ in 0..4_000 {
        playback.main.wait_until_loaded().unwrap();
        playback.advance(FRAME, false, false);
        years.extend(playback.stage.current_id().map(|(year, _)| year.0));
    }
    years.dedup();
    assert_eq!(years, [1, 2, 3, 4]);
}

#[test]
fn neither_an_open_box_nor_the_live_button_stops_or_skips_the_years() {
    let (world, mut years) = (court(), Vec::new());
    let (mut playback, _sent) = flooded(&world, None);
    for _ in 0..4_000 {
        playback.seek(Tick::LAST);
        playback.advance(FRAME, false, true);
        years.extend(playback.stage.current_id().map(|(year, _)| year.0));
    }
    years.dedup();
    assert_eq!(years, [1, 2, 3, 4]);
}

#[test]
fn a_replay_begins_with_the_year_that_was_sought() {
    let world = court();
    let mut playback = Playback::new(WorldLink::for_test(&world, Tick::LAST));
    playback.seek(Tick(2));
    playback.main.wait_until_loaded().unwrap();
    playback.advance(FRAME, false, false);
    playback.toggle_play();
    playback.advance(FRAME, false, false);
    assert_eq!(playback.stage.current_id(), Some((Tick(2), 0)));
}

#[test]
fn a_broken_law_stays_broken_until_a_new_verdict_is_told() {
    let world = TestWorld::new(Scenario::built_in("default").unwrap());
    world
        .command(CivId::FIRST, CommandKind::Decree("Let the fields rest.".into()))
        .run_until("expand", 1)
        .run_until("maintain", 2);
    let (mut playback, _sent) = flooded(&world, None);
    let mut told = Vec::new();
    for _ in 0..2_000 {
        playback.main.wait_until_loaded().unwrap();
        playback.advance(FRAME, false, false);
        let (view, civ) = (&playback.main, CivId::FIRST);
        told.extend(
            view.shown()
                .present
                .ruler_state(civ)
                .laws
                .iter()
                .map(|law| playback.stage.verdict(&view.overview, civ, law)),
        );
    }
    told.dedup();
    assert_eq!(
        told,
        [None, Some(LawVerdict::Broken { year: Tick(1) }), Some(LawVerdict::Kept { since: Tick(2) })]
    );
}
