//! Tests the window on a Wayland compositor, with no X server.

use std::process::Command;

use crate::picture::{Picture, is_grass};
use crate::support::{Running, World, succeeds, wait_until};

#[test]
fn the_window_opens_on_wayland_and_the_world_runs() {
    let world = World::scripted("steward", 1, 1);
    world.write("gilded-void/settings.toml", "follows_scenes = false\nis_muted = true");
    let on_compositor = |mut command: Command| {
        command
            .current_dir(world.beside(""))
            .env("XDG_RUNTIME_DIR", world.beside(""))
            .env("WAYLAND_DISPLAY", "wayland");
        command
    };
    let mut weston = on_compositor(Command::new("weston"));
    // `--debug` allows screenshots.
    let options = "--backend=headless-backend.so --use-pixman --width=1280 --height=720 --socket=wayland --no-config --debug";
    weston.args(options.split(' ')).arg("--log=weston.log").env_remove("WAYLAND_DISPLAY");
    let _compositor = Running(weston.spawn().expect("weston is missing; tests/run installs it"));
    wait_until("the compositor listens", || world.beside("wayland").exists());

    let mut program = world.spawn(&mut on_compositor(world.command("--pace 0.5 --until 3")));
    wait_until("the island is on the screen", || {
        succeeds(&mut on_compositor(Command::new("weston-screenshooter")));
        let files = world.beside("").read_dir().unwrap().map(|file| file.unwrap().path());
        let latest = files.filter(|file| file.extension().is_some_and(|it| it == "png")).max().unwrap();
        Picture::read(&latest).share(&(300..980, 200..480), is_grass) > 0.02
    });
    wait_until("year 3 is run", || world.years().len() == 3);
    program.interrupt();
}
