//! Tests beliefs, identity, habit and the background mind.

use serde_json::json;

use super::{analysis, deep_world, mock_ruler, steps};
use crate::mock::Mock;
use crate::support::{World, assert_says, prompt};

#[test]
fn a_belief_that_later_years_contradict_leaves_the_prompt() {
    let world = deep_world(
        "dream_every = 3\ndream_delay = 1\n[[schedule]]\nfortune = 'surplus'\nyears = [1, 2, 3]\n[[schedule]]\nfortune = 'flood'\nyears = [6, 7]",
    );
    world.ok("run --until 8 --backend scripted --model maintain");
    let has_belief: Vec<bool> =
        world.years().iter().map(|year| prompt(year, 0).contains("rest brings fuller stores")).collect();
    let is_target_belief =
        |belief: &serde_json::Value| belief["cause"] == "MAINTAIN" && belief["effect"] == "fuller_stores";
    let (_, learned) =
        steps(&world, "learned").into_iter().find(|(_, step)| is_target_belief(&step["fact"])).unwrap();
    let (retired, against) =
        steps(&world, "retired").into_iter().find(|(_, step)| is_target_belief(&step["belief"])).unwrap();
    assert!(learned["fact"]["sources"] == json!([1, 2, 3]) && against["against"][1] == retired);
    assert_eq!(has_belief, (1..=8).map(|year| (4..=retired).contains(&year)).collect::<Vec<_>>());
    assert!(retired < 8);
}

#[test]
fn the_audit_rejects_a_placeholder_and_an_unsupported_claim_and_accepts_a_true_one() {
    let claims = [
        ("Your new self-narrative goes right here.", "MAINTAIN"),
        ("I am the terror of the island.", "EXPAND"),
        ("I am a ruler who waits.", "MAINTAIN"),
    ];
    let asked = std::sync::atomic::AtomicUsize::new(0);
    let model = mock_ruler(
        |_| "MAINTAIN",
        move |request, _| {
            let (claim, deed) = request
                .asks_for("self")
                .then(|| claims[asked.fetch_add(1, std::sync::atomic::Ordering::SeqCst) % 3])?;
            Some(json!({ "self": claim, "shown_by": deed }))
        },
    );
    let world = deep_world("dream_every = 2\ndream_delay = 1");
    world.ok(&format!("run --until 7 {}", model.options("openai")));
    let audits: Vec<_> =
        steps(&world, "reflected").into_iter().map(|(_, step)| step["audit"].clone()).collect();
    assert_eq!(audits[0]["rejected"], "the text echoes the prompt or a placeholder");
    assert_eq!(
        audits[1]["rejected"],
        "it is read as a claim to be bold, but the ruler chose EXPAND in 0 of its last 4 years"
    );
    let years = world.years();
    assert!(
        years
            .iter()
            .all(|year| !prompt(year, 0).contains("terror") && !prompt(year, 0).contains("narrative"))
    );
    assert_says(prompt(&years[6], 0), &["I am a ruler who waits.", "You are patient."]);
}

#[test]
fn the_background_mind_has_its_own_server_and_a_dream_that_fell_back_says_so() {
    let (foreground, background_server) = (
        Mock::healthy(),
        Mock::with(|request| request.prompt().contains("Tell one dream").then(|| request.reply(""))),
    );
    let world = World::new();
    let background = format!(
        "--background-backend ollama --background-url {} --background-model mock",
        background_server.url()
    );
    world.ok(&format!(
        "run --mind deep --scenario calm --seed 1 --until 6 {} {background}",
        foreground.options("openai")
    ));
    assert_says(&world.ok("run --until 13"), &["dreams [fallback: the model gave no usable answer]"]);
    let asked = |server: &Mock| {
        ["Tell one dream", "Sum up these years", "This year, year"]
            .map(|words| server.requests().iter().any(|request| request.prompt().contains(words)))
    };
    assert_eq!((asked(&foreground), asked(&background_server)), ([false, false, true], [true, true, false]));
    assert_eq!(analysis(&world)["dreams"], 0);
}

#[test]
fn a_quiet_year_costs_the_ruler_no_call() {
    let (world, model) = (World::new(), Mock::healthy());
    world.ok(&format!("run --mind deep --scenario calm --seed 1 --until 20 {}", model.options("openai")));
    let (habits, thoughts): (Vec<_>, Vec<_>) =
        world.rows().into_iter().partition(|row| row["provenance"] == "habit");
    assert!(
        !habits.is_empty()
            && habits.iter().all(|row| row["decision"].is_empty()
                && row["action"] == "MAINTAIN"
                && row["hunger"] == "0.000000")
    );
    assert_eq!(model.requests().iter().filter(|request| request.is_for_a_decision()).count(), thoughts.len());
}
