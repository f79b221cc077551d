//! Tests the live page and the exported page in a real browser, and the API's access control.

use std::io::Read;
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;

use crate::browser::Browser;
use crate::http::call;
use crate::live_site::Site;
use crate::mock::{Mock, closed_port};
use crate::support::{FRAIL, PATIENT, World, assert_says, prompt, wait_until};

const MARKUP: &str = "<img src=x onerror=\"document.title='owned'\"> & </script><b>Share</b> *it* [now](x).";
const MODEL_MARKUP: &str = "Build a <marquee>great</marquee> granary for the people.";
const IS_INERT: &str = "!document.querySelector('img[src=x], marquee') && document.title != 'owned'";

/// A model that writes markup wherever it can.
fn markup_model() -> Mock {
    Mock::with(|request| {
        let reply =
            json!({ "decision": MODEL_MARKUP, "action": "EXPAND", "creed": MODEL_MARKUP }).to_string();
        request
            .path()
            .ends_with("completions")
            .then(|| request.reply(if request.is_for_a_decision() { &reply } else { MODEL_MARKUP }))
    })
}

#[test]
fn the_page_sees_years_sends_a_decree_survives_a_restart_and_shows_markup_as_text() {
    let (world, model, browser) = (World::new(), markup_model(), Browser::open(1440, 900));
    let options =
        format!("--scenario calm --seed 1 --pace 1 --web {} {}", closed_port(), model.options("openai"));
    let mut site = Site::serve(&world, &options);
    browser.visit(&site.link());
    let year = || {
        browser
            .evaluate("Number(document.querySelector('#year').textContent.replace(/\\D/g, ''))")
            .as_u64()
            .unwrap()
    };
    browser.wait_for("#chronicle", MODEL_MARKUP);
    let first_seen = year();
    wait_until("a year arrives", || year() > first_seen);

    browser.click("#decree-to option[value=Sorreth]");
    browser.type_into("#decree-text", MARKUP);
    browser.click("#decree-send");
    browser.wait_for("#receipt", "Law 1 is saved");
    browser.wait_for("#chronicle", MARKUP);
    let obeyed = world.years().into_iter().find(|year| year["commands"][0]["id"] == 1).unwrap();
    assert!(prompt(&obeyed, 1).contains("*it* [now](x).") && !prompt(&obeyed, 0).contains("[now]"));
    assert_eq!(browser.evaluate(IS_INERT), true);

    site.program.interrupt();
    browser.wait_for("#connection[data-state=reconnecting]", "");
    let missed = world.years().len() + 3;
    world.ok(&format!("run --until {missed}"));
    let mut site = Site::serve(&world, &options);
    wait_until("the page catches up", || year() >= missed as u64);
    browser.click("#pause");
    wait_until("the old token still commands", || site.get("/api/state", &[]).1["activity"] == "Paused");
    site.program.interrupt();

    world.ok("repeal 1");
    world.ok(&format!("run --until {}", world.years().len() + 10));
    world.ok("act --to sorreth reset");
    world.ok(&format!("run --until {}", world.years().len() + 2));
    world.ok("export --format html --out history.html");
    browser.visit_file(&world.beside("history.html"));
    browser.wait_for("#decrees", MARKUP);
    browser.wait_for("#decrees", "and repealed in year");
    browser.wait_for("#realm-1-era-1", "The Architect repeals a law in Sorreth");
    browser.wait_for("#realm-1-era-1", MODEL_MARKUP);
    browser.wait_for("#realm-1-era-1", "From its ruins rose Sorreth, era 2");
    browser.wait_for("#hauntings", "Sorreth, era 2 was haunted by Sorreth, era 1");
    browser.wait_for("header [data-island] svg", "");
    let links_resolve = "[...document.links].every((link) => document.getElementById(link.hash.slice(1)))";
    assert!(browser.evaluate(IS_INERT) == true && browser.evaluate(links_resolve) == true);

    let text = world.ok("export --format markdown");
    assert_says(
        &text,
        &[
            "## Sorreth, era 2",
            "Haunted by Sorreth, era 1.",
            "&lt;b&gt;Share&lt;/b&gt; \\*it\\* \\[now\\](x)",
        ],
    );
    assert!(!text.contains('<') && !world.ok("export --format jsonl").contains(&site.token));
}

#[test]
fn a_prayer_waits_for_an_architect_on_a_phone() {
    let (world, browser) = (World::new(), Browser::open(390, 844));
    world.write("frail.toml", FRAIL);
    // The first year is held back until the page is there.
    let is_open = std::sync::Arc::new(std::sync::OnceLock::new());
    let gate = is_open.clone();
    let model = Mock::with(move |request| {
        request
            .is_for_a_decision()
            .then(|| (gate.wait(), request.reply(&crate::mock::ruler_reply("Wait for rain.", "MAINTAIN"))).1)
    });
    let options = format!(
        "--scenario frail.toml --seed 1 --until 2 --web {} {}",
        closed_port(),
        model.options("openai")
    );
    let mut site = Site::serve(&world, &options);
    browser.visit(&site.link());
    browser.wait_for("#connection[data-state=live]", "");
    is_open.set(()).unwrap();
    browser.wait_for("#prayer:not([hidden])", "The mill wheel turned");
    assert!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth") == true);
    assert!(browser.evaluate("throne.scrollWidth <= throne.clientWidth") == true);

    browser.visit("about:blank");
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(world.years().len(), 1, "the prayer outlasts the page");
    site.program.interrupt();
    let mut site = Site::serve(&world, &options);
    wait_until("the prayer outlasts a restart", || site.get("/api/state", &[]).1["prayer"].is_object());
    browser.visit(&site.link());
    browser.wait_for("#prayer:not([hidden])", "The mill wheel turned");
    browser.evaluate(
        "[0, 1].forEach((at) => document.querySelectorAll('#prayer-suggestions button')[at].click())",
    );
    site.program.succeeds();
    let year = &world.years()[1];
    assert!(
        year["commands"].as_array().unwrap().len() == 1
            && world.ok("decree --to all Next").contains("Law 2 ")
    );
    assert!(prompt(year, 0).contains(year["commands"][0]["command"]["will"]["decree"].as_str().unwrap()));
}

#[test]
fn the_page_repeals_one_law_in_one_realm_reaches_the_past_and_tells_a_wrong_token() {
    let (world, browser) = (World::scripted("steward", 1, 1), Browser::open(1440, 900));
    for year in 1..=12 {
        world.ok("act --to all reset");
        world.ok(&format!("run --until {}", 2 * year + 1));
    }
    world.decree("all", "First.");
    world.decree("all", "Second.");
    let options = format!("--pace 1000 --web {}", closed_port());
    let mut site = Site::serve(&world, &options);
    browser.visit(&format!("{}/#token=wrong", site.base));
    browser.wait_for("#wrong-token:not([hidden])", "token is wrong");
    assert_eq!(browser.evaluate("document.getElementById('decree-send').disabled"), true);

    browser.visit(&site.link());
    browser.wait_for("#wrong-token[hidden]", "");
    let laws =
        |realm: usize| site.get("/api/state", &[]).1["realms"][realm]["laws"].as_array().unwrap().len();
    browser.wait_for(".realm-1 [data-repeal]", "");
    // The second tap comes as soon as the next law has taken the first one's place.
    browser.evaluate(
        "((card) => { const tap = () => card.querySelector('[data-repeal]').click(); tap(); \
         new MutationObserver(() => card.querySelectorAll('[data-repeal]').length == 1 && (tap(), document.title = 'twice'))\
         .observe(card, { subtree: true, childList: true }) })(document.querySelector('.realm.realm-1'))",
    );
    browser.wait_until("document.title == 'twice'");
    std::thread::sleep(Duration::from_millis(300));
    assert_eq!([laws(0), laws(1)], [2, 1]);

    wait_until("year 1 is reached", || {
        browser.evaluate("(document.getElementById('earlier-years')?.click(), !!document.querySelector('#chronicle [data-key=\"1\"]'))") == true
    });
    browser.wait_until("document.querySelectorAll('.ancestor').length == 20");
    browser.click("#older-ancestors");
    browser.wait_until("document.querySelectorAll('.ancestor').length == 24 && document.getElementById('older-ancestors').hidden");

    assert_eq!(site.command(json!({ "command": "pause" })).0, 200);
    site.program.interrupt();
    // A command that is given while the server is away arrives once it is back.
    browser.type_into("#decree-text", "Third.");
    browser.click("#decree-send");
    let site = Site::serve(&world, &options);
    browser.wait_for("#receipt", "is saved");
    assert_eq!(site.get("/api/state", &[]).1["paused"], true);
}

#[test]
fn the_api_gives_state_and_events_and_guards_its_commands() {
    let world = World::scripted("steward", 1, 3);
    let site = Site::serve(&world, "--web 0 --pace 1000 --web-host home.example");
    wait_until("a year is run", || site.get("/api/state", &[]).1["seq"] == 10);
    let (_, page) = site.get("/api/events?since=2&limit=3", &[]);
    assert!(page["events"].as_array().unwrap()[..] == world.events()[2..5] && page["next"] == 5);
    assert_eq!(site.get("/api/events?since=18446744073709551615", &[]).1["events"], json!([]));

    let (decree, token) = (
        json!({ "command": "decree", "to": "valdris", "text": "Be kind." }),
        format!("Bearer {}", site.token),
    );
    let post = |headers: &[(&str, &str)]| {
        call("POST", &format!("{}/api/commands", site.base), headers, &decree.to_string())
    };
    for ((status, reply), expected, remedy) in [
        (post(&[]), 401, "needs the token"),
        (post(&[("authorization", "Bearer 0123")]), 401, "needs the token"),
        (post(&[("authorization", &token), ("origin", "http://elsewhere.example")]), 403, "other sites"),
        (site.get("/api/live", &[("origin", "null")]), 403, "other sites"),
        (site.get("/api/state", &[("host", "elsewhere.example")]), 403, "--web-host"),
        (site.get("/api/state", &[("host", "home.example")]), 401, "needs the token"),
        (site.get("/api/events?since=-1", &[]), 400, "whole numbers"),
        (site.command("{"), 400, "not a command"),
        (
            site.command(json!({ "command": "act", "to": "Atlantis", "act": "famine" })),
            400,
            "Valdris and Sorreth",
        ),
        (
            site.command(json!({ "command": "decree", "to": "all", "text": "é".repeat(1_001) })),
            400,
            "Shorten it",
        ),
        (site.command(" ".repeat(20_000)), 413, "16 KiB"),
    ] {
        assert!(status == expected && reply["error"].as_str().unwrap().contains(remedy), "{status} {reply}");
    }
    assert_eq!(site.command(&decree).1["id"], 1, "nothing that was refused was queued");
    assert_eq!(
        site.get("/api/state", &[]).1["realms"][0]["laws"],
        json!([{ "id": 1, "text": "Be kind.", "pending": true }])
    );
    let keyed = json!({ "command": "act", "to": "valdris", "act": "famine", "key": "tap-1" });
    assert!(site.command(&keyed).1["id"] == 2 && site.command(&keyed).1["repeat"] == true);
    assert_eq!(site.get("/api/state", &[]).1["pending"].as_array().unwrap().len(), 2);
    for path in ["/api/history/1", "/api/history/4294967295", "/api/history/x"] {
        assert_eq!(site.get(path, &[]).0, 404);
    }
    assert!((0..400).any(|_| site.command(json!({ "command": "resume" })).0 == 429));

    let address = site.base.trim_start_matches("http://");
    let mut connections: Vec<TcpStream> = (0..520).map(|_| TcpStream::connect(address).unwrap()).collect();
    assert_eq!(
        connections.last_mut().unwrap().read(&mut [0]).unwrap(),
        0,
        "past the cap, a connection is closed"
    );
    drop(connections);
    assert_says(&World::new().fails(&format!("run --web {address}"), 1), &["cannot listen", "another port"]);
}

#[test]
fn off_loopback_reading_needs_the_token_and_a_client_that_never_reads_holds_nothing_up() {
    let world = World::new();
    let site = Site::serve(&world, "--backend scripted --model random --seed 1 --pace 0.01 --web 0.0.0.0:0");
    assert!(
        site.get("/", &[]).0 == 200
            && site.get("/api/state", &[]).0 == 401
            && ["events", "history", "history/0", "chronicle?before=9"]
                .iter()
                .all(|path| site.get(&format!("/api/{path}"), &[]).0 == 401)
    );
    let socket = site.base.replace("http://localhost", "ws://127.0.0.1") + "/api/live";
    assert!(tungstenite::connect(&socket).is_err());

    let state = || site.get(&format!("/api/state?token={}", site.token), &[]).1;
    let _never_reads = tungstenite::connect(format!("{socket}?token={}", site.token)).unwrap();
    // That client connected with the token, so prayers wait for an answer.
    wait_until("the world goes on", || {
        let state = state();
        if state["prayer"].is_object() {
            site.command(json!({ "command": "silence" }));
        }
        state["tick"].as_u64() > Some(150)
    });
}

#[test]
fn the_page_speaks_with_a_deep_ruler_and_approves_its_goal() {
    let (world, browser) = (World::new(), Browser::open(1440, 900));
    world.write("patient.toml", PATIENT);
    let site =
        Site::serve(&world, "--backend scripted --scenario patient.toml --review --seed 1 --pace 1 --web 0");
    browser.visit(&site.link());
    browser.wait_for("#view-mind", "survival");
    browser.type_into("#say-text", &format!("Feed the people {MARKUP}"));
    browser.click("#say");
    browser.wait_for("#talks", "It shall be my goal.");
    browser.wait_for("#goals", MARKUP);
    // The ruler may have proposed goals of its own by now, which take the first numbers.
    let goal = browser.evaluate(
        "+[...document.querySelectorAll('.goal')].find(goal => goal.textContent.includes('onerror')).dataset.key",
    );
    browser.click(&format!("[data-approve='{goal}']"));
    browser.wait_for("#chronicle", &format!("Goal {goal} is done in Valdris"));
    browser.wait_for("#view-mind", "I dreamed of");
    assert_eq!(browser.evaluate(IS_INERT), true);
    for (command, expected) in [
        (
            json!({ "command": "forge", "from": "Valdris", "to": "Sorreth", "text": "Hello." }),
            "write no letters",
        ),
        (json!({ "command": "approve", "goal": goal }), "does not wait"),
    ] {
        let (status, reply) = site.command(command);
        assert!(status == 400 && reply["error"].as_str().unwrap().contains(expected), "{reply}");
    }
}
