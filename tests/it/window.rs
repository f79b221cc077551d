//! Tests the real window under Xvfb, with a real pointer and keyboard.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::mock::Mock;
use crate::pictures::{Picture, is_fire, is_grass, is_text};
use crate::support::{FRAIL, Running, World, prompt, succeeds, wait_until};

type Region = (Range<usize>, Range<usize>);

const VALDRIS: Region = (320..540, 240..380);
/// Rock and sky on Sorreth's side, above the banners, which change only when the camera moves.
const FAR_CLIFF: Region = (800..980, 340..430);
const VOID: Region = (20..160, 560..660);
const BANNERS: Region = (400..880, 400..510);
const DIALOG: Region = (420..860, 245..480);

struct Window<'a> {
    world: &'a World,
    display: String,
    program: Running,
    _server: Running,
}

impl<'a> Window<'a> {
    fn open(world: &'a World, args: &str) -> Self {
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
        let program = world.spawn(world.command(args).env("DISPLAY", &display));
        let window = Self { world, display, program, _server: server };
        window.wait_to_see("the island", |screen| {
            let is_lit = |[red, green, _]: [u8; 3]| red > 90 || green > 90;
            screen.share(&(300..980, 200..420), is_lit) > 0.3 && screen.share(&VOID, is_lit) < 0.1
        });
        window.input("search --name Gilded windowfocus");
        window
    }

    fn input(&self, args: &str) {
        succeeds(Command::new("xdotool").env("DISPLAY", &self.display).args(args.split(' ')));
    }

    fn click(&self, x: usize, y: usize) {
        self.input(&format!("mousemove {x} {y} sleep 0.4 click 1 sleep 0.4"));
    }

    /// Opens the decree box on Valdris, and types into it.
    fn type_decree(&self, text: &str) {
        let before = self.screen();
        self.click(440, 310);
        self.wait_to_see("the decree box", |screen| screen.change(&before, &VALDRIS) > 0.5);
        succeeds(
            Command::new("xdotool")
                .env("DISPLAY", &self.display)
                .args(["sleep", "0.6", "type", "--delay", "40", text]),
        );
    }

    fn screen(&self) -> Picture {
        let path = self.world.beside("screen.png");
        succeeds(
            Command::new("import")
                .env("DISPLAY", &self.display)
                .args(["-silent", "-window", "root"])
                .arg(&path),
        );
        Picture::read(&path)
    }

    fn wait_to_see(&self, what: &str, shows: impl Fn(&Picture) -> bool) {
        wait_until(&format!("the window shows {what}"), || shows(&self.screen()));
    }
}

#[test]
fn a_click_and_a_decree_reach_one_ruler_even_while_the_model_is_silent() {
    let is_silent = Arc::new(AtomicBool::new(true));
    let silence = is_silent.clone();
    let server = Mock::with(move |request| {
        wait_until("the model may speak", || {
            !(request.is_for_a_decision() && silence.load(Ordering::SeqCst))
        });
        None
    });
    let world = World::new();
    let mut window =
        Window::open(&world, &format!("--seed 1 --pace 1 --until 2 {}", server.options("openai")));
    wait_until("the rulers are asked", || {
        server.requests().iter().any(|request| request.is_for_a_decision())
    });

    // This law contains every camera key, and the keys for hiding, pausing and seeking.
    let (law, before) = ("Share what we reap, and quarrel less.", window.screen());
    window.type_decree(law);
    window.input("keydown a sleep 0.4 keyup a key BackSpace keydown Left sleep 0.4 keyup Left");
    assert!(window.screen().change(&before, &FAR_CLIFF) < 0.03);
    window.input("key Return");
    window.wait_to_see("the box gone, and a receipt", |screen| {
        screen.share(&VALDRIS, is_grass) > 0.02 && screen.share(&BANNERS, is_text) > 0.004
    });
    assert!(world.years().is_empty());
    window.input("keydown a");
    window.wait_to_see("the camera moved", |screen| screen.change(&before, &FAR_CLIFF) > 0.1);
    window.input("keyup a");

    is_silent.store(false, Ordering::SeqCst);
    wait_until("year 2 is run", || world.years().len() == 2);
    let next = &world.years()[1];
    assert!(prompt(next, 0).contains(law) && !prompt(next, 1).contains("quarrel"), "{}", prompt(next, 0));
    assert!(
        server
            .requests()
            .iter()
            .any(|request| request.is_for_decision_of("Valdris") && request.prompt().contains(law))
    );
    window.program.interrupt();

    // Reopening the window resumes the world.
    let _again = Window::open(&world, "--until 3");
    wait_until("year 3 is run", || world.years().len() == 3);
    world.ok("verify");
}

#[test]
fn scrubbing_shows_the_past_and_a_decree_there_forks_the_world() {
    let world = World::new();
    world.ok("run --backend scripted --scenario C3 --seed 1 --until 4");
    world.ok("act --to valdris reset");
    world.ok("run --until 10");
    let window = Window::open(&world, "--until 10");
    assert!(window.screen().share(&VALDRIS, is_fire) < 0.001);
    window.input(
        "mousemove 1000 700 sleep 0.4 mousedown 1 sleep 0.4 mousemove 800 700 sleep 0.4 mousemove 565 700",
    );
    window.wait_to_see("Valdris burning in year 5", |screen| screen.share(&VALDRIS, is_fire) > 0.005);
    // Releasing the button seeks once more, so it must not share a frame with the step back.
    window.input("mouseup 1 key p");
    wait_until("a later frame is drawn", || world.beside("world-1.png").exists());
    window.input("key comma");
    window.wait_to_see("Valdris whole in year 4", |screen| {
        screen.share(&VALDRIS, is_fire) < 0.001 && screen.share(&VALDRIS, is_grass) > 0.1
    });

    window.type_decree("Repent.");
    window.input("key Return");
    let twin = World::at(world.beside("world.fork-1.db"));
    wait_until("the twin catches up", || twin.years().len() >= 10);
    assert!(twin.rows()[..8] == world.rows()[..8] && prompt(&twin.years()[4], 0).contains("Repent."));
    assert!(!world.ok("export --format jsonl").contains("Repent."));
}

#[test]
fn a_prayer_holds_the_world_and_counts_down_until_it_is_answered() {
    let world = World::new();
    world.write("frail.toml", FRAIL);
    let window = Window::open(
        &world,
        "--scenario frail.toml --seed 1 --backend scripted --model maintain --pace 0 --until 2",
    );
    let is_countdown =
        |[red, green, blue]: [u8; 3]| (170..190).contains(&red) && (205..225).contains(&green) && blue > 245;
    window.wait_to_see("the countdown", |screen| screen.share(&BANNERS, is_countdown) > 0.03);
    let initial_share = window.screen().share(&BANNERS, is_countdown);
    window.wait_to_see("it run down", |screen| screen.share(&BANNERS, is_countdown) < initial_share - 0.002);
    std::thread::sleep(Duration::from_millis(300));
    let years = world.years();
    assert!(years.len() == 1 && years[0]["realms"][0]["prayer"]["text"].is_string());
    world.decree("valdris", "Take heart.");
    wait_until("the world goes on", || world.years().len() == 2);
    assert!(prompt(&world.years()[1], 0).contains("Take heart."));
}

#[test]
fn the_window_saves_a_screenshot_and_a_recording_and_the_director_yields() {
    let world = World::scripted("steward", 1, 3);
    let mut window = Window::open(&world, "--until 3");
    window.input("key p");
    wait_until("the screenshot is saved", || world.beside("world-1.png").exists());
    let own_view = Picture::read(&world.beside("world-1.png"));
    assert!(
        own_view.share(&VALDRIS, is_grass) > 0.02 && own_view.share(&(10..110, 50..330), is_text) > 0.005
    );

    window.input("key v key c");
    window.wait_to_see("the director at work", |screen| screen.change(&own_view, &FAR_CLIFF) > 0.15);
    // The director ignores input for a short time, so keep moving the pointer.
    window.wait_to_see("the user's own view", |screen| {
        window.input("mousemove 600 30 mousemove 640 30");
        screen.change(&own_view, &FAR_CLIFF) < 0.05
    });
    // Quitting keeps the recording.
    window.program.interrupt();
    assert!(!world.log().to_lowercase().contains("error"), "{}", world.log());
    let video = crate::films::probe(&world.beside("world-1.mp4"));
    assert!(video.starts_with("h264,1280,720,yuv420p,") && !video.ends_with(",1"), "{video}");
}

#[test]
fn ctrl_c_closes_a_window_whose_world_could_not_be_opened_again() {
    let world = World::scripted("steward", 1, 3);
    let mut window = Window::open(&world, "--until 3");
    let lock_file = File::open(world.beside("world.db.lock")).unwrap();
    wait_until("the finished world is let go", || lock_file.try_lock().is_ok());
    window.click(1016, 27);
    window.wait_to_see("the list of worlds", |screen| screen.share(&DIALOG, is_grass) < 0.001);
    let is_refusal = |[red, green, blue]: [u8; 3]| red > 200 && green < 130 && green.abs_diff(blue) < 20;
    window.wait_to_see("the refusal", |screen| {
        window.click(472, 465);
        screen.share(&DIALOG, is_refusal) > 0.002
    });
    window.program.interrupt();
}
