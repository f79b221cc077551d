//! Drives the real window under Xvfb, with a real pointer and keyboard.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::picture::{Picture, Region, is_lit};
use crate::support::{Running, World, succeeds, wait_until};

const VOID: Region = (20..160, 560..660);

pub struct Window<'a> {
    world: &'a World,
    pub display: String,
    pub program: Running,
    _server: Running,
}

impl<'a> Window<'a> {
    pub fn start(world: &'a World, args: &str) -> Self {
        Self::start_with(world, &mut world.command(args))
    }

    pub fn start_with(world: &'a World, command: &mut Command) -> Self {
        let xvfb = Command::new("Xvfb")
            // Otherwise it resets whenever `import` leaves, and drops a program that is still connecting.
            .arg("-noreset")
            .args(["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server = Running(xvfb.expect("Xvfb is missing; tests/run installs it"));
        let display =
            format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let program = world.spawn(command.env("DISPLAY", &display));
        Self { world, display, program, _server: server }
    }

    /// With a camera that stays where it is put.
    pub fn open(world: &'a World, args: &str) -> Self {
        world.write("gilded-void/settings.toml", "follows_scenes = false\nis_muted = true");
        let window = Self::start(world, args);
        window.wait_to_see("the island", |screen| {
            screen.share(&(300..980, 200..420), is_lit) > 0.3 && screen.share(&VOID, is_lit) < 0.1
        });
        window.input("search --name Gilded windowfocus");
        window
    }

    pub fn input(&self, args: &str) {
        succeeds(Command::new("xdotool").env("DISPLAY", &self.display).args(args.split(' ')));
    }

    pub fn click(&self, x: usize, y: usize) {
        self.input(&format!("mousemove {x} {y} sleep 0.4 click 1 sleep 0.4"));
    }

    pub fn screen(&self) -> Picture {
        let path = self.world.beside("screen.png");
        succeeds(
            Command::new("import")
                .env("DISPLAY", &self.display)
                .args(["-silent", "-window", "root"])
                .arg(&path),
        );
        Picture::read(&path)
    }

    /// The words in a part of the screen, in lower case.
    pub fn read(&self, (x, y): &Region) -> String {
        let (path, crop) =
            (self.world.beside("words.png"), format!("{}x{}+{}+{}", x.len(), y.len(), x.start, y.start));
        let dark_on_light = "-grayscale Brightness -negate -resize 250%".split(' ');
        let mut import = Command::new("import");
        import.env("DISPLAY", &self.display).args(["-silent", "-window", "root", "-crop", &crop]);
        succeeds(import.arg(&path));
        succeeds(Command::new("mogrify").args(dark_on_light).arg(&path));
        let mut tesseract = Command::new("tesseract");
        succeeds(tesseract.env("OMP_THREAD_LIMIT", "1").arg(&path).args(["-", "--psm", "6"])).to_lowercase()
    }

    pub fn wait_to_read(&self, region: &Region, words: &str) {
        wait_until(&format!("the window says “{words}”"), || self.read(region).contains(words));
    }

    pub fn wait_to_see(&self, what: &str, shows: impl Fn(&Picture) -> bool) {
        wait_until(&format!("the window shows {what}"), || shows(&self.screen()));
    }
}
