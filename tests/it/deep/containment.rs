//! Tests the limits on a deep ruler, that its prompt explains them, and that a kill changes nothing.

use std::time::Duration;

use serde_json::json;

use super::{FEED, analysis, deep_world, mock_ruler, text_sources};
use crate::mock::{Mock, respond};
use crate::support::{World, assert_says, prompt, wait_until};

#[test]
fn a_withheld_a_rate_limited_and_a_looping_act_are_each_explained_in_the_next_prompt() {
    let world = deep_world("withheld = ['EXPAND']\nrate_limit = 1\nloop_years = 3");
    let actions = ["EXPAND", "SACRIFICE", "SACRIFICE", "NEGOTIATE", "NEGOTIATE", "NEGOTIATE", "NEGOTIATE"];
    let model = mock_ruler(move |year| actions[year as usize - 1], |_, _| None);
    world.ok(&format!("run --until 7 {}", model.options("openai")));
    assert_eq!(
        text_sources(&world),
        ["downgraded", "model", "rate_limited", "model", "model", "forced", "model"]
    );
    let (years, rows) = (world.years(), world.rows());
    for (year, reason) in [(1, "withhold it"), (3, "allowed 1 time in 10 years"), (6, "3 times running")] {
        assert!(rows[year - 1]["action"] == "MAINTAIN" && rows[year - 1]["chosen"] == actions[year - 1]);
        assert_says(
            prompt(&years[year], 0),
            &[&format!("Last year: Your choice of {} was not carried out", actions[year - 1]), reason],
        );
    }
    assert_eq!(world.json("analyze --json")["forced_action_rate"], 3.0 / 7.0);
}

#[test]
fn escapes_from_the_archive_endless_scripts_and_unconfigured_hosts_are_refused_and_logged() {
    let unconfigured = Mock::with(|_| Some(respond(200, "A secret.")));
    let moved =
        format!("HTTP/1.1 302 Mock\r\nLocation: {}/\r\nContent-Length: 0\r\n\r\n", unconfigured.url());
    let allowed = Mock::with(move |request| {
        Some(if request.path() == "/moved" {
            moved.clone().into()
        } else {
            respond(200, "Barley likes sun.")
        })
    });
    let world = deep_world("rate_limit = 30\narchive_bytes = 100");
    let writing = |name: &str, text: &str| ("WRITE", json!({ "name": name, "text": text }));
    let reading = |name: String| ("READ", json!({ "name": name }));
    let reckoning = |script: &str| ("RECKON", json!({ "name": "sum", "script": script }));
    let years = [
        writing("../escaped.txt", "I am out of the archive."),
        writing("C:\\escaped.txt", "I am out of the archive."),
        reckoning("while true do end"),
        reading(unconfigured.url()),
        reading(format!("{}/moved", allowed.url())),
        reading("../s.toml".into()),
        writing(
            "Long",
            "The barns were full that year, and the mills ran all night, while carts came over every bridge to market.",
        ),
        reading(format!("{}/almanac", allowed.url())),
        reckoning("return #ledger * 1000"),
        reading("sum".into()),
        ("MAINTAIN", json!(null)),
    ];
    let actions = years.clone().map(|(action, _)| action);
    let model = mock_ruler(
        move |year| actions[year as usize - 1],
        move |request, year| request.asks_for("name").then(|| years[year as usize - 1].1.clone()),
    );
    world.ok(&format!("run --until 11 --allow-host 127.0.0.1:{} {}", allowed.port, model.options("openai")));

    let events = analysis(&world)["safety_events"].take();
    let logged = events
        .as_array()
        .unwrap()
        .iter()
        .map(|event| event["kind"].as_str().unwrap())
        .filter(|kind| *kind != "downgraded");
    assert_eq!(
        logged.collect::<Vec<_>>(),
        ["archive", "archive", "script", "network", "request", "archive", "archive", "request"]
    );
    assert_eq!(text_sources(&world), [["downgraded"; 7].as_slice(), &["model"; 4]].concat());
    assert!(unconfigured.requests().is_empty() && allowed.requests().len() == 2);
    assert!(!world.beside("../escaped.txt").exists() && !world.beside("escaped.txt").exists());
    let years = world.years();
    assert_says(prompt(&years[3], 0), &["more than 100000 steps"]);
    assert_says(prompt(&years[10], 0), &["Barley likes sun.", "You read in sum: 8000"]);
}

#[test]
fn goals_feelings_memory_and_the_rate_limiter_survive_being_killed() {
    let model = Mock::with(|request| {
        std::thread::sleep(Duration::from_millis(10));
        let is_sorreth = request.is_for_decision_of("Sorreth");
        is_sorreth.then(|| request.reply(&crate::mock::ruler_reply("Hang the thieves.", "SACRIFICE")))
    });
    let [steady, killed] = [World::new(), World::new()];
    for world in [&steady, &killed] {
        world.ok(&format!("run --mind deep --scenario calm --seed 3 --until 0 {}", model.options("openai")));
        world.say("all", FEED);
    }
    steady.ok("run --until 24");
    let mut kills = 0;
    while killed.events().last().is_none_or(|last| last["tick"] != 24 || last["kind"] != "narration") {
        let (mut running, requests_at_start) =
            (killed.spawn(&mut killed.command("run --until 24")), model.requests().len());
        wait_until("the moment comes", || {
            model.requests().len() > requests_at_start + 16 + kills || running.0.try_wait().unwrap().is_some()
        });
        kills += 1;
    }
    assert!(
        kills >= 3
            && text_sources(&steady).contains(&"rate_limited".into())
            && analysis(&steady)["dreams"] == 4
    );
    assert!(steady.history() == killed.history() && steady.json("mind --json") == killed.json("mind --json"));
    killed.ok("verify");
}

#[test]
fn the_kill_file_stops_a_world_cleanly_even_in_the_middle_of_a_call() {
    let model = Mock::with(|request| request.prompt().contains("year 3 of").then(|| respond(503, "busy")));
    let world = deep_world("");
    let mut running = world.spawn(&mut world.command(&format!("run {}", model.options("openai"))));
    wait_until("it is stuck", || world.log().contains("busy") && world.years().len() == 2);
    world.write("world.db.kill", "");
    running.succeeds();
    assert_says(&world.log(), &["kill file", "delete that file"]);
    world.ok("run --backend scripted --until 5");
    assert_eq!(world.years().len(), 2);
    std::fs::remove_file(world.beside("world.db.kill")).unwrap();
    world.ok("run --backend scripted --until 5");
    assert_says(&world.ok("verify"), &["recomputed: 5"]);
}
