//! Tests a disk that fills, a folder that cannot be written, and a file that was cut short.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::{World, assert_says, fails, is_root, succeeds, wait_until};

/// The same command, started through another program.
fn wrapped(wrapper: &[&str], inner: &Command) -> Command {
    let mut command = Command::new(wrapper[0]);
    command
        .args(&wrapper[1..])
        .arg(inner.get_program())
        .args(inner.get_args())
        .current_dir(inner.get_current_dir().unwrap());
    command
}

#[test]
fn a_disk_that_fills_loses_no_committed_year() {
    let world = World::scripted("steward", 1, 3);
    // A limit on the size of files makes writes fail as a full disk does, and needs no mount.
    let size_limited = |blocks: u32, args| {
        wrapped(
            &["sh", "-c", &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\""), "sh"],
            &world.command(args),
        )
    };
    let output = size_limited(2_000, "run").output().unwrap();
    assert_says(&String::from_utf8_lossy(&output.stderr), &["is intact", "disk has room"]);
    let printed = String::from_utf8_lossy(&output.stdout).matches("\nYear ").count();
    assert!(output.status.code() == Some(1) && printed > 0 && world.years().len() == 3 + printed);

    for args in ["run", "decree --to all Obey.", "fork --at 3 --out twin.db"] {
        assert_says(&fails(&mut size_limited(1, args), 1), &["disk has room"]);
    }
    assert!(!world.beside("twin.db").exists());
    world.ok(&format!("run --until {}", printed + 10));
    assert_says(&world.ok("verify"), &["once each: 0"]);
}

#[test]
fn a_world_in_a_read_only_folder_can_be_read_and_says_why_it_cannot_be_run() {
    let world = World::scripted("steward", 1, 3);
    let expected = world.ok("export");
    let wrapper = if is_root() { &["setpriv", "--bounding-set=-dac_override"][..] } else { &["env"] };
    let unprivileged = |args| wrapped(wrapper, &world.command(args));
    for (path, [read_only, writable]) in
        [(world.beside(""), [0o555, 0o755]), (world.path.clone(), [0o444, 0o644])]
    {
        std::fs::set_permissions(&path, Permissions::from_mode(read_only)).unwrap();
        assert_eq!(succeeds(&mut unprivileged("export")), expected);
        succeeds(&mut unprivileged("verify"));
        for args in ["run --until 4", "decree --to all Obey."] {
            assert_says(&fails(&mut unprivileged(args), 1), &["writable"]);
        }
        std::fs::set_permissions(&path, Permissions::from_mode(writable)).unwrap();
    }
    succeeds(&mut unprivileged("run --until 4"));
}

#[test]
fn a_read_only_world_behind_a_link_shows_the_years_that_a_killed_run_left_in_its_log() {
    let world = World::new();
    let running = world.spawn(&mut world.command("run --backend scripted --pace 0.1"));
    wait_until("some years are run", || world.years().len() >= 3);
    drop(running);
    std::fs::set_permissions(&world.path, Permissions::from_mode(0o444)).unwrap();
    let link = World::at(world.beside("link.db"));
    std::os::unix::fs::symlink(&world.path, &link.path).unwrap();
    assert!(link.years().len() >= 3);
}

#[test]
fn a_truncated_world_is_refused_with_the_remedy_and_left_as_it_is() {
    let world = World::scripted("tyrant", 1, 60);
    let whole = std::fs::read(&world.path).unwrap();
    for length in [10, 100, 5_000, whole.len() / 2, whole.len() - 20_000] {
        world.write("world.db", &whole[..length]);
        for args in ["run", "run --reset", "verify", "export", "doctor"] {
            let output = world.command(args).output().unwrap();
            let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert_eq!(output.status.code(), Some(1), "{length} {args}: {printed}");
            assert_says(&printed, &[if length < 100 { "left untouched" } else { "restore a copy" }]);
        }
        assert!(std::fs::read(&world.path).unwrap() == whole[..length]);
    }
}
