//! Tests that no ordinary mishap spoils a save, and that damage is never read as a shorter history.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::{Running, World, assert_says, signal, succeeds, wait_until};

fn run_past(world: &World, years: usize, pace: &str) -> Running {
    let running = world.spawn(&mut world.command(&format!("run --pace {pace}")));
    wait_for_year(world, years);
    running
}

fn wait_for_year(world: &World, year: usize) {
    let printed = || world.read("stdout");
    wait_until("the year is saved", || printed().contains(&format!("Year {year}\n")));
}

#[test]
fn a_closed_terminal_leaves_one_whole_file_unless_the_run_was_told_to_go_on() {
    let world = World::scripted("steward", 1, 0);
    let run_under = |wrapper: &[&str]| {
        let mut command = Command::new("env");
        command
            .args(wrapper)
            .arg(env!("CARGO_BIN_EXE_gilded-void"))
            .args(["run", "--pace", "0.1", "--world"]);
        world.spawn(command.arg(&world.path))
    };
    // The tests themselves may be running under nohup.
    let mut running = run_under(&["--default-signal=HUP"]);
    wait_for_year(&world, 3);
    signal(running.0.id(), "HUP");
    running.succeeds();
    fs::copy(&world.path, world.beside("copy.db")).unwrap();
    let saved = World::at(world.beside("copy.db")).years().len();
    assert!(saved >= 3);

    let mut running = run_under(&["nohup"]);
    wait_for_year(&world, saved + 1);
    signal(running.0.id(), "HUP");
    wait_for_year(&world, saved + 20);
    running.interrupt();
}

#[test]
fn a_killed_runs_log_is_never_written_into_a_restored_backup() {
    for (years, is_a_fork) in [(8, false), (40, false), (40, true)] {
        let world = World::scripted("steward", 1, 5);
        let mut backup = fs::read(&world.path).unwrap();
        let running = run_past(&world, years, "0.05");
        if is_a_fork {
            world.ok(&format!("fork --at {years} --out backup.db"));
            backup = fs::read(world.beside("backup.db")).unwrap();
        }
        drop(running);
        let (own, wal) = (fs::read(&world.path).unwrap(), world.beside("world.db-wal"));
        let stale = fs::read(&wal).unwrap();

        fs::write(&world.path, &backup).unwrap();
        for command in ["verify", "run --until 9", "export", "decree --to all Rest.", "run --reset --until 0"]
        {
            assert_says(&world.fails(command, 1), &["world.db-wal", "left untouched"]);
        }
        assert!(fs::read(&world.path).unwrap() == backup && fs::read(&wal).unwrap() == stale);

        fs::write(&world.path, own).unwrap();
        assert!(world.years().len() >= years, "the log still serves its own file");
        fs::write(&world.path, &backup).unwrap();
        world.ok("verify");
    }
}

#[test]
fn rows_lost_from_any_page_are_noticed_by_every_reader() {
    const PAGE: usize = 16_384;
    let world = World::scripted("steward", 1, 30);
    let (whole, history) = (fs::read(&world.path).unwrap(), world.ok("export"));
    let mut noticed = 0;
    for start in (PAGE..whole.len()).step_by(PAGE) {
        let (mut damaged, cells) = (whole.clone(), u16::from_be_bytes([whole[start + 3], whole[start + 4]]));
        let Some(fewer) = cells.checked_sub(2).filter(|_| [2, 5, 10, 13].contains(&whole[start])) else {
            continue;
        };
        damaged[start + 3..start + 5].copy_from_slice(&fewer.to_be_bytes());
        fs::write(&world.path, damaged).unwrap();
        let output = world.command("export").output().unwrap();
        if output.status.success() {
            assert!(output.stdout == history.as_bytes(), "page {}", start / PAGE);
        } else {
            assert_says(&world.fails("analyze", 1), &["damaged"]);
            noticed += 1;
        }
    }
    assert!(noticed >= 5);
}

#[test]
fn no_output_touches_a_worlds_own_files_and_a_bad_one_is_blamed_on_its_option() {
    let world = World::scripted("steward", 1, 2);
    std::os::unix::fs::symlink("world.db.lock", world.beside("link.csv")).unwrap();
    for out in ["world.db-wal", "world.db-shm", "world.db.token", "link.csv"] {
        assert_says(&world.fails(&format!("export --out {out}"), 1), &["belongs to the world"]);
    }
    assert_says(&world.fails("fork --at 1 --out world.db-wal", 1), &["belongs to the world"]);
    let error = world.fails("fork --at 1 --out world.db/twin.db", 1);
    assert!(error.contains("--out") && !error.contains("--world"), "{error}");
}

#[test]
fn a_cut_table_is_blamed_on_its_own_run() {
    let world = World::new();
    world.ok("experiment --out study --conditions C0 --seeds 2 --until 3 --backend scripted");
    let mut runs: Vec<_> =
        world.beside("study/runs").read_dir().unwrap().map(|run| run.unwrap().path()).collect();
    runs.sort();
    let table = runs[1].join("ticks.csv");
    let whole = fs::read_to_string(&table).unwrap();
    let last_line = whole.trim_end().rfind('\n').unwrap() + 1;
    for length in [0, last_line, last_line + 9, whole.len() - 1] {
        fs::write(&table, &whole[..length]).unwrap();
        let run = runs[1].file_name().unwrap().to_str().unwrap();
        assert_says(&world.fails("report study --out merged", 1), &["is damaged", run]);
    }
    fs::remove_file(runs[1].join("run.json")).unwrap();
    world.ok("experiment --out study --conditions C0 --seeds 2 --until 3 --backend scripted");
    assert_eq!(fs::read_to_string(&table).unwrap(), whole);
}

#[test]
fn only_a_world_that_needs_the_newer_rules_gets_the_newer_format() {
    for (scenario, format) in [("", 1), ("[negotiate]\ntreaty_years = 1", 2)] {
        let world = World::new();
        world.write("it.toml", scenario);
        world.ok("run --scenario it.toml --backend scripted --model negotiate --until 2");
        world.ok("verify");
        assert!(
            fs::read(&world.path).unwrap()[63] == format && world.years()[0]["world"]["treaty_years"] != 0
        );
    }
}

#[test]
fn odd_text_is_refused_or_made_safe_for_the_terminal() {
    let world = World::scripted("steward", 1, 0);
    assert_says(&world.fails("decree --to all \u{200b}\u{2060}", 1), &["empty"]);
    world.decree("all", "Rest \u{202e}won");
    assert!(!world.ok("run --until 1").contains('\u{202e}'));

    let other = World::new();
    other.write("odd.toml", format!("\"\\u001b[2J\\u202e{}\" = 1", "x".repeat(5_000)));
    let error = other.fails("run --scenario odd.toml", 1);
    assert!(error.len() < 1_500 && !error.contains(['\u{1b}', '\u{202e}']), "{error}");
}

#[test]
fn an_empty_token_file_is_replaced_by_a_private_one() {
    let world = World::scripted("steward", 1, 0);
    world.write("world.db.token", "");
    fs::set_permissions(world.beside("world.db.token"), fs::Permissions::from_mode(0o666)).unwrap();
    succeeds(&mut world.command(&format!("run --until 1 --web 127.0.0.1:{}", crate::mock::closed_port())));
    assert_eq!(world.beside("world.db.token").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
