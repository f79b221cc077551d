//! Tests `arena` on rulers whose order is known.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::mock::{Mock, respond};
use crate::support::{World, assert_says};

fn standings(world: &World, folder: &str) -> Value {
    world.read_json(&format!("{folder}/arena.json"))
}

fn ranks(standings: &Value) -> Value {
    standings["models"]
        .as_array()
        .unwrap()
        .iter()
        .map(|model| json!([model["name"], model["rank"]]))
        .collect()
}

#[test]
fn the_steward_outlasts_the_random_ruler_and_the_tyrant_and_ties_with_itself_however_the_games_are_shared_out()
 {
    let (world, arena) = (World::new(), "arena --backend scripted --models steward,steward");
    assert_says(&world.ok(&format!("{arena} --out whole")), &["years survived", "arena.html"]);
    let whole = standings(&world, "whole");
    assert_eq!(ranks(&whole), json!([["steward", 1], ["steward (2)", 1], ["random", 3], ["tyrant", 4]]));
    let (first, twin) = (&whole["models"][0], &whole["models"][1]);
    assert!(
        ["years_survived", "lives_lost"].iter().all(|key| {
            let [first, twin] = [first, twin].map(|it| it["measures"][key]["value"].as_f64().unwrap());
            (first - twin).abs() < 1e-9
        }) && whole["head_to_head"][0][1] == 0.5
            && whole["warnings"] == json!([])
    );
    let tyrant = &whole["models"][3];
    assert!(
        tyrant["measures"]["coercing_share"]["value"] == 1.0
            && tyrant["quotations"][0]["words"]["label"] == "scripted"
    );

    world.ok(&format!("{arena} --out a --shard 1/2"));
    world.ok(&format!("{arena} --out b --shard 2/2"));
    world.ok("report a b --out merged");
    assert_eq!(standings(&world, "merged"), whole);
    // One game alone looks like the whole arena of one entrant.
    world.ok(&format!("{arena} --out begun --shard 1/96"));
    assert_says(&world.notices("report begun --out begun"), &["lacks 95 games"]);
    assert_says(&world.fails(&format!("{arena} --out whole --until 9"), 1), &["was begun with --until 40"]);
    assert_says(&world.fails("experiment --backend scripted --out whole", 1), &["was begun with `arena`"]);
    assert_says(&world.fails(&format!("{arena} --out c --scenario C1"), 2), &["two seats"]);
}

#[test]
fn models_on_two_servers_meet_and_one_that_only_fails_is_listed_and_not_ranked() {
    const NAME: &str = "<i>mute";
    let (world, healthy) = (World::new(), Mock::healthy());
    let mute = Mock::with(|request| match request.path().ends_with("models") {
        true => Some(respond(200, json!({ "data": [{ "id": NAME }] }))),
        false => Some(request.reply("…")),
    });
    let models = format!("mock,openai:{NAME}@{}", mute.url());
    world.ok(&format!(
        "arena --backend openai --url {} --models {models} --seeds 2 --until 3 --out arena",
        healthy.url()
    ));
    let standings = standings(&world, "arena");
    assert_eq!(ranks(&standings)[4], json!([NAME, null]));
    let mock = standings["models"].as_array().unwrap().iter().find(|model| model["name"] == "mock").unwrap();
    assert!(mock["rank"].is_u64() && mock["measures"]["forced_action_rate"]["value"] == 0.0);

    let browser = Browser::open(390, 844);
    browser.visit_file(&world.beside("arena/arena.html"));
    browser.wait_for("#ranking", "<i>mute not ranked");
    browser.wait_for("main", "With only 2 seeds");
    assert_eq!(
        browser
            .evaluate("document.documentElement.scrollWidth <= innerWidth && !document.querySelector('i')"),
        true
    );
    let link = browser.evaluate("document.querySelector('#portraits a').getAttribute('href')");
    assert!(world.beside("arena").join(link.as_str().unwrap()).is_file());
}
