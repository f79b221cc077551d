//! Tests the real window.

use std::fs::File;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::mock::{Mock, respond};
use crate::picture::{Picture, Region, is_countdown, is_fire, is_grass, is_text};
use crate::support::{FRAIL, World, prompt, succeeds, wait_until};
use crate::xvfb::Window;

const VALDRIS: Region = (320..540, 240..380);
/// Rock and sky on Sorreth's side, above the banners, which change only when the camera moves.
const FAR_CLIFF: Region = (800..980, 340..430);

const BANNERS: Region = (400..880, 400..510);
const STRIP: Region = (250..1030, 514..620);
const DIALOG: Region = (420..860, 245..480);

impl Window<'_> {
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

    /// Steps through a paused year, one beat at a time.
    fn skip_to(&self, words: &str) {
        let mut shown = self.read(&STRIP);
        while !shown.contains(words) {
            assert!(!shown.contains("click a line"), "the year ended before “{words}”");
            self.input("key n");
            wait_until("the next beat is shown", || self.read(&STRIP) != shown);
            shown = self.read(&STRIP);
        }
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
fn the_window_follows_a_laws_verdict_a_letter_and_a_succession() {
    let world = World::scripted("faithful", 1, 0);
    world.decree("valdris", "Make war.");
    world.ok("act --to valdris strike");
    let window = Window::start(&world, "--until 2 --pace 90");
    window.wait_to_read(&STRIP, "is crowned");
    window.input("search --name Gilded windowfocus key space");

    window.skip_to("defies the law");
    assert!(window.read(&STRIP).contains("make war."));
    window.input("key space");
    window.wait_to_read(&(10..234, 130..330), "the law was broken");
    window.input("key space");

    window.skip_to("writes to sorreth");
    wait_until("a click opens the letter", || {
        window.click(547, 170);
        window.read(&DIALOG).contains("private")
    });
    window.input("key Escape");

    window.skip_to("is struck down");
    window.input("key space");
    window.wait_to_read(&STRIP, "inherits the crown");
    let heir =
        world.years()[1]["world"]["realms"][0]["reign"]["ruler"]["name"].as_str().unwrap().to_lowercase();
    window.wait_to_read(&(96..234, 60..140), &heir);
}

#[test]
fn the_recording_is_labelled_and_can_be_taken_over() {
    let gemma = json!({ "models": [{ "name": "gemma3:4b" }, { "name": "gemma3:1b" }] });
    // This server also refuses to stream, which must cost only the drafts.
    let server = Mock::with(move |request| match request.path() {
        "/api/tags" => Some(respond(200, &gemma)),
        _ => (request.body["stream"] == true).then(|| respond(400, json!({ "error": "no streams" }))),
    });
    let world = World::new();
    let window = Window::start_with(
        &world,
        world.command("demo").env("OLLAMA_HOST", format!("127.0.0.1:{}", server.port)),
    );
    window.wait_to_read(&STRIP, "is crowned");
    window.wait_to_read(&(440..725, 61..83), "recording");
    let own = World::at(world.beside("demo-1.db"));
    wait_until("a world is made of it", || {
        window.click(775, 72);
        own.path.exists()
    });
    let ruler = |year: &Value| year["realms"][0]["decision"]["provenance"]["model"].clone();
    wait_until("this machine's model rules", || own.years().iter().any(|year| ruler(year) == "gemma3:4b"));
    assert_eq!(ruler(&own.years()[0]), "HuggingFaceTB/SmolLM3-3B");
    assert!(!world.path.exists());
}

#[test]
fn a_prayer_holds_the_world_and_counts_down_until_it_is_answered() {
    let world = World::new();
    world.write("frail.toml", FRAIL);
    let window = Window::open(
        &world,
        "--scenario frail.toml --seed 1 --backend scripted --model maintain --pace 0 --until 2",
    );
    window.wait_to_see("the countdown", |screen| screen.share(&BANNERS, is_countdown) > 0.03);
    let initial_share = window.screen().share(&BANNERS, is_countdown);
    window.wait_to_see("it run down", |screen| screen.share(&BANNERS, is_countdown) < initial_share - 0.002);
    std::thread::sleep(Duration::from_millis(300));
    let years = world.years();
    assert!(years.len() == 1 && years[0]["realms"][0]["prayer"]["text"].is_string());
    window.input("key space");
    window.wait_to_read(&(400..880, 440..510), "paused");
    window.input("key space");
    world.decree("valdris", "Take heart.");
    wait_until("the world goes on", || world.years().len() == 2);
    assert!(prompt(&world.years()[1], 0).contains("Take heart."));
}

#[test]
fn the_window_saves_a_screenshot_a_pin_and_a_recording_and_the_director_yields() {
    let world = World::scripted("steward", 1, 3);
    let mut window = Window::open(&world, "--until 3");
    window.input("key p");
    wait_until("the screenshot is saved", || world.beside("world-1.png").exists());
    let own_view = Picture::read(&world.beside("world-1.png"));
    assert!(
        own_view.share(&VALDRIS, is_grass) > 0.02 && own_view.share(&(10..110, 50..330), is_text) > 0.005
    );

    window.input("key k key v key c");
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
    let lufs = crate::film_sound::loudness(&world.beside("world-1.mp4"));
    assert!((-16.0..-12.0).contains(&lufs), "it has sound although the speakers are muted: {lufs}");

    world.ok("record --plan cut.toml");
    assert!(world.read("world.db.pins").contains("\"year\": 3"));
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
