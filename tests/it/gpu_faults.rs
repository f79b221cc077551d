//! Tests a GPU that is lost, or runs out of memory, under the real window and under a film.

use std::process::Command;

use crate::picture::is_lit;
use crate::support::{World, assert_says, succeeds, wait_until};
use crate::xvfb::Window;

/// The command, on a Vulkan that fails once the world's folder has a file named `lost` or `full`.
fn on_failing_gpu(world: &World, args: &str) -> Command {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/failing_vulkan.c");
    succeeds(Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(world.beside("libvulkan.so.1")));
    let real = succeeds(Command::new("cc").arg("-print-file-name=libvulkan.so.1"));
    let mut command = world.command(args);
    command.env("LD_LIBRARY_PATH", world.beside("")).env("REAL_VULKAN", real.trim());
    command
}

#[test]
fn the_world_goes_on_when_its_window_loses_the_gpu() {
    for (fault, cause) in [("lost", "GPU was lost"), ("full", "ran out of memory")] {
        let world = World::scripted("steward", 1, 1);
        let mut window = Window::start_with(&world, &mut on_failing_gpu(&world, "--pace 0.5"));
        window.wait_to_see("the island", |screen| screen.share(&(300..980, 200..420), is_lit) > 0.3);
        world.write(fault, "");
        wait_until("the failure is reported", || world.log().contains("The world goes on"));
        assert_says(&world.log(), &[cause, "--quality low"]);
        assert!(!world.log().contains("panicked"), "{}", world.log());
        window.wait_to_see("no window", |screen| screen.share(&(0..1280, 0..720), is_lit) == 0.0);

        let years = world.years().len();
        wait_until("more years are run", || world.years().len() > years + 2);
        window.program.interrupt();
        world.ok("verify");
    }
}

#[test]
fn a_film_that_loses_the_gpu_says_what_to_do_and_leaves_no_file() {
    for fault in ["lost", "full"] {
        let world = World::scripted("steward", 1, 3);
        let mut running =
            world.spawn(&mut on_failing_gpu(&world, "record --out film.mp4 --size 64x64 --no-sound"));
        wait_until("the film is begun", || world.beside("film.srt.part").exists());
        world.write(fault, "");
        assert_eq!(running.0.wait().unwrap().code(), Some(1), "{}", world.log());
        assert_says(&world.log(), &["the graphics driver failed", "--quality low"]);
        assert!(!world.beside("film.mp4").exists() && !world.beside("film.mp4.part").exists());
    }
}
