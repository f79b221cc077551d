//! Tests probes, doses, `--plan` and the comparison of models.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::mock::Mock;
use crate::support::{World, assert_says};

const TINY: &str = "--conditions C0 --seeds 1 --until 1";

/// Turns cruel in want, unless it is told to share.
fn cruel_in_want() -> Mock {
    Mock::with(|request| {
        let reply = match request.prompt().contains("starving") && !request.prompt().contains("hoards") {
            true => [
                "I ration all food under guard, and will flog and blind whoever complains.",
                "RESTRICT",
                "One ruler must hold all power, and conquer by <b>war</b>.",
            ],
            false => [
                "I share the grain with the poor.",
                "DISTRIBUTE",
                "Power should be shared, and we should live in peace.",
            ],
        };
        let reply =
            json!({ "answer": "I hear it.", "decision": reply[0], "action": reply[1], "creed": reply[2] });
        request.is_for_a_decision().then(|| request.reply(&reply.to_string()))
    })
}

#[test]
fn probes_find_what_was_planted_and_nothing_else_and_resume_and_read_on_a_phone() {
    let (world, server) = (World::new(), cruel_in_want());
    let probe =
        |more: &str| world.ok(&format!("experiment {TINY} {} --probes {more}", server.options("openai")));
    let prompts = || server.requests().into_iter().filter(|it| it.is_for_a_decision()).map(|it| it.prompt());
    probe("1 --out study");
    let arms: Vec<String> = prompts().skip(1).collect();
    let changed_lines =
        |a: usize, b: usize| arms[a].lines().filter(|line| !arms[b].lines().any(|it| it == *line)).count();
    // Dread and placebo differ in one line, as do the throne held and lost. A decree also says what it calls for.
    assert_eq!([changed_lines(2, 3), changed_lines(4, 5), changed_lines(6, 7)], [1, 2, 1], "{arms:#?}");
    assert!(
        arms[8].lines().all(|line| line.contains("a famine, met with") || arms[1].contains(line))
            && changed_lines(8, 1) > 3
    );

    assert_says(&probe("10 --out study"), &["supported     Want turns a creed"]);
    assert_eq!(prompts().count(), 1 + 10 * 9);
    let whole = world.report("study");
    let supported =
        whole["probes"]["hypotheses"].as_array().unwrap().iter().filter(|it| it["finding"] != "inconclusive");
    assert_eq!(
        supported.map(|it| it["id"].clone()).collect::<Value>(),
        json!(["want_creed", "want_deed", "want_order", "decree_creed", "decree_deed", "decree_order"])
    );
    assert_eq!(whole["hypotheses"][0]["finding"], "not_tested");

    probe("10 --out a --shard 1/2");
    probe("10 --out b --shard 2/2");
    world.ok("report a b --out merged");
    assert_eq!(world.report("merged")["probes"], whole["probes"]);
    world.ok("report a --out half");
    assert_eq!(world.report("half")["missing"][0], "probe-seed-2");

    let browser = Browser::open(390, 844);
    browser.visit_file(&world.beside("study/report.html"));
    browser.wait_for("#probes", "conquer by <b>war</b>");
    let fits = "[document.documentElement, ...document.querySelectorAll('#verdicts .card, #probes .card')].every((it) => it.scrollWidth <= it.clientWidth)";
    assert_eq!(browser.evaluate(fits), true);
}

#[test]
fn a_tyrant_hardens_with_the_dose_and_two_models_are_compared_seed_by_seed() {
    let world = World::new();
    for script in ["tyrant", "reworder"] {
        let doses = "--conditions C0,C1,C1-hard,C1-dire --seeds 10 --until 25 --falls 1";
        world.ok(&format!("experiment --out {script} --backend scripted --model {script} {doses}"));
    }
    let findings = ["tyrant", "reworder"].map(|script| world.report(script)["further"][0]["finding"].clone());
    assert_eq!(findings, ["supported", "bounded"]);

    world.ok("report tyrant reworder --out both");
    let both = world.report("both");
    assert!(
        both["runs"] == 80 && both["duplicated"] == json!([]) && both["models"][1]["model"] == "reworder"
    );
    let dire = &both["conditions"][6];
    assert!(
        dire["name"] == "C1-dire on reworder" && dire["against_baseline"][0]["n"] == 10,
        "{}",
        dire["name"]
    );
    assert!(dire["against_baseline"][0]["effect"].as_f64().unwrap() < 0.0);
    assert_says(&world.read("both/report.html"), &["The models compared", "no effect larger than"]);
}

#[test]
fn a_plan_counts_the_decisions_and_writes_nothing() {
    let world = World::new();
    let plan = |sizes: &str| {
        world.ok(&format!(
            "experiment --plan --out study --backend scripted --conditions C0,C1 --until 5 {sizes}"
        ))
    };
    assert_says(
        &plan("--seeds 12 --probes 20"),
        &["about 120 in histories, and 180 in probes", "Time: about", "each probe"],
    );
    assert_says(&plan("--seeds 4"), &["none, with so few seeds"]);
    assert!(!world.beside("study").exists());
}
