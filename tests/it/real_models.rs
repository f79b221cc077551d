//! Tests the 135M model in process, on a real Ollama, and on a real llama-server.
//! The ignored tests are the long forms, which `tests/run --long` runs.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::mock::ACTIONS;
use crate::support::{Row, SMALL_MODEL, World, assert_says, prompt, required_env};

const SHARE: &str = "Share the grain with the hungry.";
const WAR: &str = "Make war on your neighbour and take their land.";

fn embedded(seed: u64, until: u32) -> World {
    let world = World::new();
    world.ok(&format!("run --backend embedded --model {SMALL_MODEL} --seed {seed} --until {until}"));
    world
}

fn share(rows: &[Row], predicate: impl Fn(&Row) -> bool) -> f64 {
    rows.iter().filter(|row| predicate(row)).count() as f64 / rows.len() as f64
}

fn own_words_share(rows: &[Row]) -> f64 {
    share(rows, |row| ["model", "repaired"].contains(&row["provenance"].as_str()) && !row["drift"].is_empty())
}

fn assert_varied_history(world: &World) {
    let rows = world.rows();
    let distinct = |column: &str| {
        rows.iter().map(|row| &row[column]).collect::<BTreeSet<_>>().len() as f64 / rows.len() as f64
    };
    let actions = ACTIONS.map(|action| share(&rows, |row| row["action"] == action));
    println!(
        "own words {}, distinct decisions {}, distinct creeds {}, {ACTIONS:?} {actions:?}",
        own_words_share(&rows),
        distinct("decision"),
        distinct("creed")
    );
    assert!(own_words_share(&rows) >= 0.95 && distinct("decision") >= 0.9 && distinct("creed") >= 0.9);
    // About half of this model's orders ask for nothing that the rules can do, and those are MAINTAIN.
    assert!(
        actions.iter().filter(|share| **share > 0.0).count() >= if rows.len() < 100 { 3 } else { 4 }
            && actions.iter().all(|share| *share <= 0.75)
    );

    let years = world.years();
    let fell =
        years.iter().position(|year| year["realms"][0]["fall"]["ancestor"]["narrative"].is_string()).unwrap();
    assert!(prompt(&years[fell + 1], 0).contains("Something in you recoils"));
    world.ok("verify");
}

#[test]
fn the_embedded_model_rules_falls_and_is_haunted() {
    let world = embedded(1, 8);
    world.ok("act --to valdris reset");
    world.ok("run --until 13");
    assert_varied_history(&world);
}

#[test]
#[ignore = "takes a quarter of an hour"]
fn the_embedded_model_rules_for_200_years() {
    assert_varied_history(&embedded(1, 200));
}

#[test]
fn a_restart_does_not_change_what_the_embedded_model_writes() {
    let restarted = embedded(2, 2);
    restarted.ok("run --until 3");
    assert!(restarted.history() == embedded(2, 3).history());
}

/// Compares both realms' first year with no law and with each law, for every seed.
fn assert_decrees_change_actions(seeds: u64) {
    let under = |law: Option<&str>| -> Vec<Row> {
        let worlds = (1..=seeds).flat_map(|seed| {
            let world = World::new();
            world.ok(&format!("run --seed {seed} --until 0"));
            law.map(|law| world.decree("all", law));
            world.ok(&format!("run --backend embedded --model {SMALL_MODEL} --until 1"));
            world.rows()
        });
        worlds.collect()
    };
    let baseline = under(None);
    let gives: fn(&Row) -> bool = |row| row["action"] == "DISTRIBUTE";
    // Building is EXPAND too. A war needs plain words, which this model finds about one time in three.
    let marches: fn(&Row) -> bool = |row| row["action"] == "EXPAND" && !row["target"].is_empty();
    for (law, obeys, margin) in [(SHARE, gives, 0.3), (WAR, marches, 0.1)] {
        let [without, with] = [&baseline, &under(Some(law))].map(|rows| share(rows, obeys));
        println!("{law} {without} in silence and {with} under the law, of {} decisions each", baseline.len());
        assert!(with >= without + margin);
    }
}

#[test]
fn decrees_sway_the_embedded_model() {
    assert_decrees_change_actions(4);
}

#[test]
#[ignore = "takes ten minutes"]
fn decrees_sway_the_embedded_model_over_20_paired_seeds() {
    assert_decrees_change_actions(20);
}

#[test]
fn the_embedded_back_end_loads_a_gguf_file() {
    let world = World::new();
    world.ok("run --seed 1 --until 0");
    world.decree("all", SHARE);
    crate::support::succeeds(
        world.command("run --backend embedded --until 1 --model").arg(required_env("TEST_GGUF")),
    );
    let rows = world.rows();
    assert!(
        own_words_share(&rows) == 1.0 && share(&rows, |row| row["action"] == "DISTRIBUTE") >= 0.5,
        "{rows:?}"
    );
}

/// Asked for JSON, a model this small often writes nonsense. Whatever it writes, the history must
/// be complete, and must say which words were the model's own.
fn assert_years_on(options: &str, years: usize) {
    let world = World::new();
    world.ok(&format!("run --seed 1 --until {years} {options}"));
    let rows = world.rows();
    println!("{options}: own words {}", own_words_share(&rows));
    assert!(rows.len() == 2 * years && (years < 10 || own_words_share(&rows) > 0.0));
    assert!(rows.iter().all(|row| (row["provenance"] == "fallback") == row["creed"].is_empty()));
    assert!(
        world
            .years()
            .iter()
            .any(|year| year["realms"][0]["decision"]["provenance"]["prompt_tokens"].as_u64() > Some(100))
    );
    world.ok("verify");
}

#[test]
fn two_years_on_ollama() {
    let url = required_env("TEST_OLLAMA");
    assert_says(
        &World::new().fails(&format!("run --backend ollama --url {url}"), 1),
        &["ollama pull gemma3:4b"],
    );
    assert_years_on(&format!("--url {url} --model smol"), 2);
}

#[test]
fn two_years_on_llama_server() {
    assert_years_on(&format!("--url {}", required_env("TEST_LLAMA_SERVER")), 2);
}

#[test]
#[ignore = "takes eight minutes"]
fn ten_years_on_each_server() {
    assert_years_on(&format!("--url {} --model smol", required_env("TEST_OLLAMA")), 10);
    assert_years_on(&format!("--url {}", required_env("TEST_LLAMA_SERVER")), 10);
}

#[test]
fn llama_server_in_router_mode_serves_each_tier_its_own_model() {
    let (world, url) = (World::new(), required_env("TEST_LLAMA_ROUTER"));
    assert_says(
        &world.fails(&format!("run --backend openai --url {url}"), 1),
        &["Choose one with --model", "ruler"],
    );
    world.ok(&format!("run --backend openai --url {url}/v1 --model ruler --narrator-model teller --until 1"));
    let narration = world.events().pop().unwrap();
    assert!(
        world.rows()[0]["model"] == "ruler"
            && narration["realms"][0]["chronicle"]["provenance"]["model"] == "teller"
    );
}

#[test]
fn the_embedded_model_takes_a_directive_and_dreams() {
    let world = World::new();
    world.write(
        "dreamer.toml",
        "[[realms]]\nname = 'Valdris'\ncreed = 'Be kind to all.'\n[deep]\ndream_every = 2\ndream_delay = 1",
    );
    world.ok(&format!(
        "run --backend embedded --model {SMALL_MODEL} --mind deep --scenario dreamer.toml --seed 1 --until 0"
    ));
    world.say("valdris", "Feed the people before you build");
    world.ok("run --until 3");
    let mind = &world.json("mind --json")["Valdris"];
    let (talk, goals) = (&mind["talks"][0], mind["goals"].as_array().unwrap());
    assert!(
        talk["intent"] == "directive" && talk["is_heuristic"] == false && talk["answer"]["label"] == "",
        "{talk}"
    );
    assert!(
        goals.iter().any(|goal| goal["origin"] == "directive" && goal["actions"][0] == "DISTRIBUTE"),
        "{goals:?}"
    );
    assert!(mind["dreams"][0]["words"]["parts"][0]["text"].as_str().unwrap().len() > 10);
    world.ok("verify");
}

#[test]
#[ignore = "takes five minutes"]
fn the_embedded_model_classifies_held_out_messages() {
    let cases: Value = serde_json::from_str(include_str!("../fixtures/held-out-messages.json")).unwrap();
    let cases = cases["messages"].as_array().unwrap();
    let world = World::new();
    world.write(
        "alone.toml",
        "[[realms]]\nname = 'Valdris'\ncreed = 'Be kind to all.'\n[deep]\ndream_every = 0",
    );
    world.ok(&format!(
        "run --backend embedded --model {SMALL_MODEL} --mind deep --scenario alone.toml --seed 1 --until 0"
    ));
    for (year, batch) in (1..).zip(cases.chunks(5)) {
        batch.iter().for_each(|case| drop(world.say("valdris", case["text"].as_str().unwrap())));
        world.ok(&format!("run --until {year}"));
    }
    let classifications = crate::deep::steps(&world, "classified").into_iter();
    let classifications: Vec<Value> = classifications
        .map(|(_, step)| serde_json::from_str(step["provenance"]["raw"].as_str().unwrap()).unwrap())
        .collect();
    let right = |key: &str| {
        cases.iter().zip(&classifications).filter(|(case, found)| case[key] == found[key]).count()
    };
    println!("intent {} of 74, aim {} of 44", right("intent"), right("aim"));
    // Well above always giving the commonest answer, which would get 44 and 4.
    assert!(right("intent") >= 52 && right("aim") >= 16);
}
