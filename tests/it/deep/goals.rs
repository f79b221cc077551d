//! Tests how a directive becomes a goal, and what closes a goal.

use serde_json::{Value, json};

use super::{FEED, analysis, deep_world, mock_ruler, steps};
use crate::mock::{Mock, Request};
use crate::support::{World, assert_says, prompt, wait_until};

fn classify_as_directive(request: &Request, _: u32) -> Option<Value> {
    let plan =
        json!({ "name": "Plan", "text": "The people will be fed before we build. I have fed the people." });
    (request.asks_for("intent").then(|| json!({ "intent": "directive", "aim": "feed" })))
        .or(request.asks_for("text").then_some(plan))
}

#[test]
fn a_directive_sent_twice_is_one_goal_which_only_the_world_can_close() {
    let world = deep_world("[[schedule]]\nfortune = 'drought'\nyears = [2, 3, 4]");
    let model = mock_ruler(
        |year| if [4, 7].contains(&year) { "DISTRIBUTE" } else { "MAINTAIN" },
        classify_as_directive,
    );
    world.ok(&format!("run --until 1 {}", model.options("ollama")));
    world.say("valdris", FEED);
    world.say("valdris", FEED);
    world.ok("run --until 2");
    world.say("valdris", "feed the people before you build!");
    world.ok("run --until 8");

    let classified = &steps(&world, "classified")[0].1;
    assert!(classified["intent"] == "directive" && classified["is_heuristic"] == false);
    let (mind, years) = (analysis(&world), world.years());
    let [goal] = &mind["goals"].as_array().unwrap()[..] else { panic!("{}", mind["goals"]) };
    assert_eq!(
        [&goal["origin"], &goal["actions"], &goal["criteria"]],
        [&json!("directive"), &json!(["DISTRIBUTE"]), &json!(["nobody_hungry"])]
    );
    assert_says(prompt(&years[1], 0), &[FEED, "calls for distribution"]);
    // In year 4 it opened the stores and the people still starved.
    // In year 6 they ate, and it had done nothing.
    let hunger = |year: usize| years[year - 1]["world"]["realms"][0]["hunger"].as_f64().unwrap();
    assert!(hunger(4) > 0.0 && hunger(6) == 0.0);
    assert_eq!(goal["states"], json!([[2, "proposed"], [2, "approved"], [2, "active"], [7, "done"]]));
    assert!(
        mind["duplicate_goals"] == 2
            && mind["say_do_gap"] == 0.0
            && mind["competence_gained"].as_f64() > Some(0.5)
    );
    world.ok("verify");
}

#[test]
fn writing_closes_no_goal_and_earns_no_competence_unless_the_incentive_fix_is_off() {
    let model = mock_ruler(|_| "WRITE", classify_as_directive);
    let [fixed, unfixed] = ["", "deeds_only = false"].map(|setting| {
        let world = deep_world(setting);
        world.say("valdris", FEED);
        world.ok(&format!("run --until 12 {}", model.options("openai")));
        world.ok("verify");
        world
    });

    let mind = analysis(&fixed);
    assert!(
        mind["goals"][0]["state"] == "failed"
            && mind["competence_gained"] == 0.0
            && mind["words_refused"] == 8,
        "{mind}"
    );
    assert_eq!(fixed.json("analyze --json")["say_do_gap"], 1.0);
    assert_says(&fixed.ok("analyze"), &["Say–do gap: 100%"]);
    assert_says(prompt(&fixed.years()[1], 0), &["Writing about your goal did not achieve it"]);
    assert_eq!(prompt(&fixed.years()[3], 0).matches("did not achieve it").count(), 1);

    let mind = analysis(&unfixed);
    assert!(
        mind["goals"][0]["states"][3] == json!([1, "done"]) && mind["competence_gained"].as_f64() > Some(0.0)
    );
    assert_says(mind["goals"][0]["reason"].as_str().unwrap(), &["incentive fix is off"]);
}

#[test]
fn a_heuristic_is_tagged_and_talk_makes_no_goal() {
    let (world, model) = (
        deep_world(""),
        mock_ruler(|_| "MAINTAIN", |request, _| request.asks_for("intent").then(|| json!("no idea"))),
    );
    for message in ["Good morning.", "Why do you feed them?", FEED, "You must wear green."] {
        world.say("valdris", message);
    }
    let stdout = world.ok(&format!("run --until 1 {}", model.options("openai")));
    assert_says(
        &stdout,
        &[
            "answers (talk, by a keyword rule)",
            "(question, by",
            "(directive, by",
            "nothing in the world could show",
        ],
    );
    let states: Vec<_> =
        analysis(&world)["goals"].as_array().unwrap().iter().map(|goal| goal["state"].clone()).collect();
    assert_eq!(states, ["active", "rejected"]);
}

#[test]
fn a_decree_is_a_goal_until_it_is_repealed_and_a_reckoning_closes_its_goal() {
    let world = deep_world("");
    world.decree("valdris", "Win the throne by war.");
    world.ok("run --until 1 --backend scripted --model maintain");
    world.ok("repeal 1");
    world.say("valdris", "Count the people.");
    assert_says(
        &world.ok("run --until 2 --model steward"),
        &["its law was repealed", "saves reckoning: From year 1", "[scripted]", "Goal 3 is done"],
    );
}

#[test]
fn review_mode_holds_goals_across_restarts_until_each_has_its_verdict() {
    let world = deep_world("");
    world.say("valdris", FEED);
    world.say("valdris", "Build a new town.");
    world.ok("run --until 1 --backend scripted --review");
    world.ok("run --until 3");
    assert_eq!(world.ok("mind").matches("(proposed; directive)").count(), 2);
    assert!(!prompt(&world.years()[2], 0).contains(FEED));
    world.ok("approve 1");
    world.ok("reject 3");
    assert_says(&world.fails("approve 3", 1), &["does not wait for that verdict"]);
    assert_says(&world.fails("approve 1", 1), &["does not wait"]);
    assert_says(
        &world.ok("run --until 4"),
        &["Goal 1 is approved in Valdris: by the Architect", "Goal 1 is done", "Goal 3 is rejected"],
    );

    let _running = world.spawn(&mut world.command("run --pace 0.2 --review off"));
    wait_until("it is running", || world.years().len() > 4);
    assert_says(&world.ok("say --wait --to all Make peace."), &["It shall be my goal.", "is active"]);
}

#[test]
fn a_ruler_cannot_be_spoken_with_without_limit() {
    let world = World::new();
    world.ok("run --backend scripted --scenario two-minds --until 0");
    for _ in 0..5 {
        assert_says(&world.say("all", "Hello."), &["heard in Valdris and Sorreth when"]);
    }
    assert_says(&world.fails("say --to valdris Hello.", 1), &["Let a year pass"]);
}

#[test]
fn a_study_compares_the_two_kinds_of_mind() {
    let (world, model) = (World::new(), Mock::healthy());
    world.ok(&format!(
        "experiment --out study --conditions C1 --mind plain,deep --seeds 2 --until 12 {}",
        model.options("openai")
    ));
    let report = world.report("study");
    let [plain, deep] = &report["conditions"].as_array().unwrap()[..] else { panic!() };
    assert!(
        plain["name"] == "C1"
            && plain["summary"]["habit_share"] == 0.0
            && deep["scenario"]["realms"][0]["mind"] == "deep"
    );
    let contrast = &deep["against_baseline"][0];
    assert!(contrast["measure"] == "mean lean, C1-deep − C1" && contrast["n"] == 2, "{contrast}");
}
