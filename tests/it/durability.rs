//! Tests that nothing committed is lost, and that files which are not worlds are left untouched.

use std::process::Command;
use std::time::Duration;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use rusqlite::Connection;

use crate::mock::Mock;
use crate::support::{World, assert_says, fails, succeeds, wait_until};

/// Two worlds get the same decrees in the same years. One is killed outright again and again,
/// sometimes while it starts and mostly in the middle of a year.
fn assert_kills_change_nothing(options: &str, years: u32, min_kills: u32) {
    let server = Mock::with(|_| {
        std::thread::sleep(Duration::from_millis(8));
        None
    });
    let (steady, killed, mut random) = (World::new(), World::new(), ChaCha8Rng::seed_from_u64(1));
    let mut kills = 0;
    for until in [years / 3, years * 2 / 3, years] {
        let run = format!("run --seed 4 --until {until} {options} {}", server.options("openai"));
        steady.ok(&run);
        loop {
            let (mut running, requests_at_start) =
                (killed.spawn(&mut killed.command(&run)), server.requests().len());
            let requests_before_kill = (random.next_u32() % 44) as usize;
            wait_until("the moment comes", || {
                server.requests().len() >= requests_at_start + requests_before_kill
                    || running.0.try_wait().unwrap().is_some()
            });
            std::thread::sleep(Duration::from_micros((random.next_u32() % 20_000).into()));
            match running.0.try_wait().unwrap() {
                Some(status) => break assert!(status.success(), "{}", killed.log()),
                None => kills += 1,
            }
        }
        for world in [&steady, &killed] {
            world.decree("all", &format!("Remember the year {until}."));
        }
    }
    println!("{kills} kills");
    assert!(kills >= min_kills && steady.rows().iter().any(|row| row["era"] == "2"));
    assert!(steady.history() == killed.history());
    assert_says(&killed.ok("verify"), &[&format!("recomputed: {years}"), "once each: 2"]);
}

#[test]
fn a_world_killed_at_random_times_has_the_history_of_one_that_was_not() {
    assert_kills_change_nothing("", 60, 8);
}

#[test]
#[ignore = "takes ten minutes"]
fn a_deep_world_killed_200_times_has_the_history_of_one_that_was_not() {
    assert_kills_change_nothing("--scenario two-minds", 780, 200);
}

#[test]
fn a_decree_acknowledged_just_before_a_kill_is_applied_exactly_once() {
    let world = World::scripted("steward", 1, 0);
    for round in 1..=4 {
        let _killed_on_drop = world.spawn(&mut world.command("run --pace 0.002"));
        let before = world.years().len();
        wait_until("it is running", || world.years().len() > before);
        world.decree(["valdris", "sorreth"][round % 2], &format!("Law of round {round}."));
    }
    world.ok(&format!("run --until {}", world.years().len() + 1));
    let applied: Vec<_> = world
        .years()
        .iter()
        .flat_map(|year| year["commands"].as_array().unwrap().clone())
        .map(|queued| queued["id"].clone())
        .collect();
    assert_eq!(applied, [1, 2, 3, 4]);
    world.ok("verify");
}

#[test]
fn a_second_writer_is_refused_while_readers_carry_on() {
    let world = World::scripted("steward", 1, 1);
    let _running = world.spawn(&mut world.command("run --pace 600"));
    wait_until("it has the world", || world.years().len() == 2);
    for args in ["run", "run --reset"] {
        assert_says(&world.fails(args, 1), &["another gilded-void", "Stop that one"]);
    }
    world.ok("verify");
    assert_eq!(world.rows().len(), 4);
}

#[test]
fn a_foreign_file_and_a_newer_format_are_refused_and_left_untouched() {
    let (text, database, newer) = (World::new(), World::new(), World::scripted("steward", 1, 1));
    text.write("world.db", "my notes");
    Connection::open(&database.path).unwrap().execute_batch("CREATE TABLE recipes (name)").unwrap();
    Connection::open(&newer.path).unwrap().pragma_update(None, "user_version", 99).unwrap();
    for (world, expected) in
        [(text, "not a Gilded Void world"), (database, "not a Gilded Void world"), (newer, "format 99")]
    {
        let state =
            || (std::fs::read(&world.path).unwrap(), std::fs::read_dir(world.beside("")).unwrap().count());
        let before = state();
        for args in ["run --backend scripted", "run --reset", "verify", "export", "decree --to all Obey."] {
            assert_says(&world.fails(args, 1), &[expected, "untouched"]);
        }
        assert!(state() == before);
    }
}

#[test]
fn a_pipe_is_not_taken_for_an_empty_world() {
    let (pipe, world) = (World::new(), World::scripted("steward", 1, 1));
    succeeds(Command::new("mkfifo").arg(&pipe.path));
    for args in ["run --backend scripted", "verify"] {
        assert_says(&pipe.fails(args, 1), &["not an ordinary file"]);
    }
    assert_says(&fails(world.command("fork --at 1 --out").arg(&pipe.path), 1), &["untouched"]);
    assert!(!pipe.path.is_file());
}

#[test]
fn a_world_goes_on_without_its_snapshots() {
    let (intact, damaged) = (World::scripted("tyrant", 1, 60), World::scripted("tyrant", 1, 60));
    Connection::open(&damaged.path).unwrap().execute_batch("UPDATE snapshots SET body = x'00'").unwrap();
    for world in [&intact, &damaged] {
        world.ok("run --until 70");
    }
    assert!(intact.history() == damaged.history());
    assert_says(&damaged.fails("verify", 1), &["snapshot"]);
}

#[test]
fn verify_finds_each_kind_of_damage() {
    let unguarded = "DROP TRIGGER events_are_never_changed; DROP TRIGGER events_are_never_removed; PRAGMA foreign_keys = OFF;";
    let original = World::scripted("tyrant", 1, 2);
    original.decree("all", "Obey.");
    original.ok("run --until 110");
    for (damage, expected) in [
        ("UPDATE events SET body = (SELECT body FROM events WHERE seq = 6) WHERE seq = 4", "event 4"),
        ("DELETE FROM events WHERE seq = 9", "event 10"),
        ("DELETE FROM events WHERE tick > 90", "events were lost"),
        (
            "UPDATE snapshots SET body = (SELECT body FROM snapshots WHERE tick = 100) WHERE tick = 50",
            "snapshot of year 50",
        ),
        ("UPDATE inbox SET body = replace(body, 'Obey', 'Rebel')", "inbox"),
        ("DELETE FROM memories WHERE id = 1", "memories"),
    ] {
        let world = World::new();
        std::fs::copy(&original.path, &world.path).unwrap();
        Connection::open(&world.path).unwrap().execute_batch(&format!("{unguarded} {damage}")).unwrap();
        assert_says(&world.fails("verify", 1), &[expected]);
    }
    assert!(
        Connection::open(&original.path).unwrap().execute("DELETE FROM events WHERE seq = 9", []).is_err()
    );
}

#[test]
fn vectors_from_another_embedder_or_of_the_wrong_shape_are_made_again() {
    let (intact, damaged) = (World::scripted("tyrant", 1, 60), World::scripted("tyrant", 1, 60));
    let damage = "UPDATE memories SET embedder = 'another', vector = (SELECT vector FROM memories WHERE id = 2) WHERE id = 1;
        UPDATE memories SET vector = x'0000803f' WHERE id = 2; UPDATE memories SET vector = zeroblob(1536) WHERE id = 3;";
    Connection::open(&damaged.path).unwrap().execute_batch(damage).unwrap();
    for world in [&intact, &damaged] {
        world.ok("run --until 120");
    }
    assert!(intact.history() == damaged.history());
}

/// Newer rules may bring settings that this program has never heard of, which must not be called damage.
#[test]
fn a_world_of_unknown_rules_is_refused_and_left_untouched() {
    let world = World::scripted("steward", 1, 2);
    let mut founding = world.events().remove(0);
    (founding["rules"], founding["scenario"]["magic"]) = (99.into(), true.into());
    let mut body = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    serde_json::to_writer(&mut body, &founding).unwrap();
    let file = Connection::open(&world.path).unwrap();
    file.execute_batch("DROP TRIGGER events_are_never_changed").unwrap();
    file.execute("UPDATE events SET body = ? WHERE seq = 1", [body.finish().unwrap()]).unwrap();
    drop(file);

    let before = std::fs::read(&world.path).unwrap();
    for args in [
        "run --until 3",
        "run --reset",
        "verify",
        "export",
        "fork --at 1 --out twin.db",
        "decree --to all Obey.",
    ] {
        assert_says(&world.fails(args, 1), &["rules version 99", "untouched", "newer gilded-void"]);
    }
    assert!(std::fs::read(&world.path).unwrap() == before);
}
