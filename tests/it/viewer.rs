//! Tests the 3D viewer in a real browser. These need its module, so only `tests/run --viewer` runs them.

use std::sync::{Arc, OnceLock};

use crate::browser::{Browser, Device};
use crate::live_site::Site;
use crate::mock::{Mock, closed_port, ruler_reply};
use crate::picture::{Picture, is_countdown, is_grass};
use crate::site::{DESKTOP, host};
use crate::support::{FRAIL, World, prompt, wait_until};

const PHONE: Device = Device { width: 390, height: 780, is_phone: true };
const ENTER: &str = "\u{E007}";
const MAX_DOWNLOAD_BYTES: u64 = 8_000_000;

fn open(browser: &Browser, address: &str) {
    browser.visit("about:blank");
    browser.visit(address);
    wait_to_see_the_island(browser);
}

fn wait_to_see_the_island(browser: &Browser) {
    browser.wait_for("#loading[hidden]", "");
}

fn wait_for_year(browser: &Browser, year: u32) {
    browser.wait_until(&format!("document.title.startsWith('Year {year} ')"));
}

fn screen(world: &World, browser: &Browser) -> Picture {
    browser.screenshot(&world.beside("screen.png"));
    Picture::read(&world.beside("screen.png"))
}

/// Where a year lies on the timeline of a recording, on the desktop.
fn on_timeline(year: u32, last: u32) -> (u32, u32) {
    (27 + (1_226 * year + last / 2) / last, 702)
}

fn exported_demo() -> (World, Mock, String) {
    let world = World::new();
    world.ok("demo --out world.db");
    world.ok("export --format site --out site");
    let (server, address) = host(world.beside("site"));
    (world, server, address)
}

#[test]
#[ignore = "needs the viewer's module"]
fn the_demo_opens_at_a_linked_year_looks_as_it_does_natively_scrubs_and_opens_a_letter() {
    let ((world, _server, address), browser) = (exported_demo(), Browser::with_webgl(DESKTOP));
    open(&browser, &format!("{address}#year=19&paused"));
    wait_for_year(&browser, 19);
    let downloads =
        "[...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')]";
    let bytes = browser
        .evaluate(&format!("{downloads}.reduce((sum, it) => sum + it.encodedBodySize, 0)"))
        .as_u64()
        .unwrap();
    println!("{bytes} bytes were downloaded from a host that compresses nothing.");
    assert!((1_000_000..=MAX_DOWNLOAD_BYTES).contains(&bytes), "{bytes}");
    assert_eq!(
        browser.evaluate(&format!("{downloads}.every((it) => it.name.startsWith('{address}'))")),
        true
    );

    browser.press("h");
    let native = |year: u32| {
        world.ok(&format!("record --at {year} --hour 9 --quality low --no-panels --out {year}.png"));
        Picture::read(&world.beside(&format!("{year}.png")))
    };
    let (same, other, island) = (native(19), native(3), (140..1_140, 110..600));
    wait_until("it looks as it does natively", || screen(&world, &browser).change(&same, &island) < 0.03);
    let shown = screen(&world, &browser);
    println!(
        "Pixels that differ: {:.3} from its own year, {:.3} from another.",
        shown.change(&same, &island),
        shown.change(&other, &island)
    );
    assert!(shown.change(&other, &island) > 0.08);

    browser.press("h");
    browser.drag(&[on_timeline(19, 40), on_timeline(35, 40), on_timeline(13, 40)]);
    wait_for_year(&browser, 13);
    assert_eq!(browser.evaluate("location.hash"), "#year=13");
    browser.press("o");
    browser.wait_for(
        "#words",
        "answers the forged letter from Sorreth, and refuses: Sorreth, I shall not pay tribute",
    );

    open(&browser, &format!("{address}#year=13"));
    browser.wait_for("#words", "You have grown fat on my patience");
}

#[test]
#[ignore = "needs the viewer's module"]
fn a_phone_scrubs_and_turns_the_island_by_touch_and_hears_it_from_the_first_tap() {
    let ((world, _server, address), browser) = (exported_demo(), Browser::with_webgl(PHONE));
    open(&browser, &format!("{address}#year=5&paused"));
    browser.evaluate(
        "(window.loudest = 0, AudioBufferSourceNode.prototype.start = function () { \
         if (this.context.state == 'running') loudest = Math.max(loudest, ...this.buffer.getChannelData(0)) }, 0)",
    );
    let (before, island) = (screen(&world, &browser), (0..585, 350..700));
    assert!(before.share(&island, is_grass) > 0.05 && browser.evaluate("loudest") == 0);
    browser.drag(&[(80, 330), (200, 330), (330, 330)]);
    wait_until("the island has turned", || screen(&world, &browser).change(&before, &island) > 0.15);
    browser.wait_until("loudest > 0.01");
    browser.drag(&[(282, 763)]);
    wait_for_year(&browser, 30);
}

#[test]
#[ignore = "needs the viewer's module"]
fn live_a_year_arrives_and_a_click_decrees() {
    let (world, browser) = (World::scripted("steward", 1, 3), Browser::with_webgl(DESKTOP));
    let site = Site::serve(&world, "--pace 2 --web 0");
    assert!(world.log().contains("/3d/#token="));
    open(&browser, &format!("{}/3d/#token={}", site.base, site.token));
    assert_eq!(browser.evaluate("location.hash"), "");
    let year = || browser.evaluate("+document.title.split(' ')[1]").as_u64().unwrap();
    let first = year();
    wait_until("a year arrives", || year() > first + 1);

    // This takes the camera from the director, and puts Valdris under the pointer.
    browser.press(" r");
    wait_until("the world is paused", || site.get("/api/state", &[]).1["paused"] == true);
    std::thread::sleep(std::time::Duration::from_secs(3));
    let (before, valdris) = (screen(&world, &browser), (320..540, 240..380));
    browser.drag(&[(440, 310)]);
    wait_until("the decree box opens", || screen(&world, &browser).change(&before, &valdris) > 0.5);
    browser.press(&format!("Plant <b>orchards</b>.{ENTER}"));
    wait_until("it is queued", || site.get("/api/state", &[]).1["pending"][0].is_object());
    site.command(serde_json::json!({ "command": "resume" }));
    let decreed = || world.years().into_iter().find(|year| year["commands"][0].is_object());
    wait_until("it is applied", || decreed().is_some());
    assert!(
        prompt(&decreed().unwrap(), 0).contains("orchards")
            && !prompt(&decreed().unwrap(), 1).contains("orchards")
    );
}

#[test]
#[ignore = "needs the viewer's module"]
fn live_a_reload_and_a_restart_during_a_prayer_lose_nothing() {
    let (world, browser, is_open) = (World::new(), Browser::with_webgl(DESKTOP), Arc::new(OnceLock::new()));
    world.write("frail.toml", FRAIL);
    // The first year is held back until the page is there.
    let gate = is_open.clone();
    let model = Mock::with(move |request| {
        request
            .is_for_a_decision()
            .then(|| (gate.wait(), request.reply(&ruler_reply("Wait for rain.", "MAINTAIN"))).1)
    });
    let options = format!(
        "--scenario frail.toml --seed 1 --until 2 --web {} {}",
        closed_port(),
        model.options("openai")
    );
    let mut site = Site::serve(&world, &options);
    open(&browser, &format!("{}/3d/#token={}", site.base, site.token));
    is_open.set(()).unwrap();
    let wait_for_prayer = || {
        wait_until("the prayer is shown", || {
            screen(&world, &browser).share(&(400..880, 400..510), is_countdown) > 0.02
        })
    };
    wait_for_prayer();
    browser.reload();
    wait_to_see_the_island(&browser);
    wait_for_prayer();

    // The answer is given while the server is away, and the page is reloaded before that is back.
    site.program.interrupt();
    browser.drag(&[(500, 441)]);
    browser.wait_until("sessionStorage.getItem('gilded-void-unsent')?.includes('command')");
    browser.visit("about:blank");
    let mut site = Site::serve(&world, &options);
    wait_until("the prayer still waits", || site.get("/api/state", &[]).1["prayer"].is_object());
    browser.visit(&format!("{}/3d/", site.base));
    site.program.succeeds();
    assert_eq!(world.years()[1]["commands"].as_array().unwrap().len(), 1);
}

/// A benchmark. WebAssembly's memory never shrinks, so its size is the most that was ever in use.
#[test]
#[ignore = "needs the viewer's module"]
fn memory_stays_flat_over_a_thousand_years() {
    let (world, browser) = (
        World::scripted("random", 1, 1_000),
        Browser::with_webgl(Device { width: 640, height: 360, ..DESKTOP }),
    );
    world.ok("export --format site --out site");
    let (server, address) = host(world.beside("site"));
    open(&browser, &format!("{address}#year=0"));
    assert!(server.requests().iter().filter(|request| request.path().contains("history/")).count() <= 5);
    browser.press("3");
    let megabytes = [100, 400, 700, 1_000].map(|year| {
        (0..=year)
            .step_by(20)
            .for_each(|step| browser.wait_until(&format!("+document.title.split(' ')[1] >= {step}")));
        browser.evaluate("viewerMemory.buffer.byteLength / 1e6").as_f64().unwrap()
    });
    println!("Memory at years 100, 400, 700 and 1,000: {megabytes:.1?} MB.");
    assert!(megabytes[3] <= 1.1 * megabytes[0]);
}
