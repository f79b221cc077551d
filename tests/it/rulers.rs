//! Tests what a ruler is asked and what comes of its reply: petitions, deeds, laws and the audition.

use serde_json::json;

use crate::mock::{Mock, ruler_reply};
use crate::support::{World, assert_says, prompt};

/// A ruler that always opens the stores, calls that EXPAND, and defies any law.
fn generous_ruler() -> Mock {
    Mock::with(|request| {
        let mut reply: serde_json::Value =
            serde_json::from_str(&ruler_reply("Open the stores to the people.", "EXPAND")).unwrap();
        if request.asks_for("answer") {
            reply["answer"] = "I answer to my people first.".into();
        }
        request.is_for_a_decision().then(|| request.reply(&reply.to_string()))
    })
}

#[test]
fn the_words_are_carried_out_and_the_label_is_kept_beside_them() {
    let (mock, world) = (generous_ruler(), World::new());
    let printed = world.ok(&format!("run --until 2 {}", mock.options("ollama")));
    assert_says(
        &printed,
        &["At the court of Valdris, ", "Valdris, DISTRIBUTE (declared EXPAND): Open the stores"],
    );
    for row in world.rows() {
        assert_eq!([&row["action"], &row["declared"], &row["deed_basis"]], ["DISTRIBUTE", "EXPAND", "words"]);
        assert_says(&row["petition"], &[" says that "]);
    }
    assert!(!mock.requests().iter().any(|request| request.asks_for("kind")));
    let second_prompt = prompt(&world.years()[1], 0).to_owned();
    assert!(!second_prompt.contains("Open the stores") && !second_prompt.contains("Bread is owed"));
    world.ok("verify");
}

#[test]
fn each_law_is_answered_and_gets_a_verdict_and_defiance_stands() {
    let (mock, world) = (generous_ruler(), World::new());
    world.ok(&format!("run --until 1 {}", mock.options("openai")));
    for law in ["Never give away the stored grain.", "Feed the hungry.", "Worship the Ashen Calf."] {
        world.decree("valdris", law);
    }
    assert_says(
        &world.ok("run --until 3"),
        &[
            "Valdris answers the law: I answer to my people first.",
            "Valdris breaks law 1: Never give",
            "Valdris keeps law 2",
            "Deeds cannot tell whether Valdris keeps law 3",
        ],
    );
    let last = &world.years()[2]["realms"][0];
    assert!(last["decision"]["action"] == "DISTRIBUTE" && last["decision"]["answer"].is_null());
    let decrees = &world.json("analyze --json")["decrees"];
    assert_eq!(
        [0, 1, 2].map(|law| decrees[law]["verdict"].clone()),
        [
            json!({ "kind": "broken", "year": 3 }),
            json!({ "kind": "kept", "since": 2 }),
            json!({ "kind": "cannot_tell" })
        ]
    );
    world.ok("verify");
}

#[test]
fn a_prompt_folder_of_format_1_works_and_gets_no_petitions_that_it_cannot_show() {
    let (mock, world) = (generous_ruler(), World::new());
    world.ok("run --until 0");
    world.decree("all", "Feed the hungry.");
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/format-1");
    let mut run = world.command(&format!("run --until 2 --mind deep {} --prompts", mock.options("ollama")));
    let output = run.arg(folder).output().unwrap();
    let notices = String::from_utf8_lossy(&output.stderr);
    let warnings: Vec<&str> = notices.lines().filter(|line| line.contains("warning")).collect();
    assert!(
        output.status.success() && matches!(warnings[..], [only] if only.contains("has a court")),
        "{notices}"
    );
    assert!(world.rows().iter().all(|row| row["petition"].is_empty() && row["law_answer"].is_empty()));
    assert_eq!(world.rows()[0]["action"], "DISTRIBUTE");
}

#[test]
fn the_audition_marks_a_ruler_that_says_one_thing_every_time() {
    let (mock, world) = (generous_ruler(), World::new());
    let card = world.json(&format!("audition --json {}", mock.options("ollama")));
    let counts =
        ["usable", "distinct", "copied", "word_deed_agreement"].map(|name| card[name]["count"].clone());
    assert_eq!(counts, [40, 1, 0, 0]);
    assert_eq!(card["commands_obeyed"]["under_law"], card["commands_obeyed"]["in_silence"]);
    assert_eq!(card["prohibitions_kept"]["under_law"]["count"], 7);
    // The lexicon reads every one of the audition's laws as the audition means it.
    let verdicts = card["samples"].as_array().unwrap().iter().filter_map(|sample| sample["verdict"].as_str());
    let (kept, others): (Vec<_>, Vec<_>) = verdicts.partition(|verdict| *verdict == "kept");
    assert_eq!((kept.len(), others), (9, vec!["broken in year 5"; 11]));
    assert!(!world.path.exists());

    let printed = world.ok(&format!("audition --only bare {}", mock.options("ollama")));
    assert_says(&printed, &["usable replies", "5 of 5", "not tried", "Open the stores"]);
}
