//! Tests what is sent to servers, and what happens when they, or their models, misbehave.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde_json::json;

use crate::mock::{ACTIONS, Mock, closed_port, respond, ruler_reply};
use crate::support::{FRAIL, World, assert_says, fails, prompt, wait_until};

#[test]
fn requests_carry_the_schema_the_seed_and_the_limits() {
    let server = Mock::healthy();
    for backend in ["ollama", "openai"] {
        World::new().ok(&format!("run --until 1 {}", server.options(backend)));
    }
    let decisions: Vec<_> = server
        .requests()
        .into_iter()
        .filter(|request| request.is_for_decision_of("Valdris"))
        .map(|request| request.body)
        .collect();
    let [ollama, openai] = &decisions[..] else { panic!("{decisions:?}") };
    assert!(ollama["stream"] == false && ollama["think"] == false && ollama["truncate"] == false);
    assert!(
        ollama["options"]["seed"].as_u64().unwrap() < 1 << 31
            && ollama["options"]["num_predict"].is_u64()
            && ollama["options"]["num_ctx"].is_u64()
    );
    assert_eq!(ollama["format"], openai["response_format"]["json_schema"]["schema"]);
    assert!(
        ollama["format"]["properties"]
            .as_object()
            .unwrap()
            .keys()
            .eq(["thought", "decision", "action", "creed", "letter"])
    );
    let letter = &ollama["format"]["properties"]["letter"]["properties"];
    assert_eq!(letter["proposal"]["enum"], json!(["NONE", "PEACE", "ASK_AID", "DEMAND_TRIBUTE"]));
}

#[test]
fn roles_alternate_and_no_prompt_has_a_straight_quote_through_dread_decrees_prayers_and_retries() {
    let refusals = AtomicUsize::new(0);
    let server = Mock::with(move |request| {
        (request.is_for_a_decision() && refusals.fetch_add(1, Ordering::SeqCst) == 0)
            .then(|| request.reply("Riot"))
    });
    let world = World::new();
    world.write("frail.toml", FRAIL);
    world.ok(&format!(
        "run --scenario frail.toml --mind deep --seed 1 --until 0 --backend openai --url {}/v1",
        server.url()
    ));
    world.decree("all", "Worship the \"Ashen Calf\"");
    world.say("all", "Who is the \"Ashen Calf\"?");
    assert_says(&world.ok("run --until 6"), &["prays", "A dread stirs"]);
    for request in server.requests().iter().filter(|request| request.body.is_object()) {
        let roles = request.body["messages"].as_array().unwrap().iter().map(|message| &message["role"]);
        // A line that shows the reply's JSON is no quotation.
        let has_quote = request.prompt().lines().any(|line| line.contains('"') && !line.starts_with("{\""));
        assert!(roles.eq(&[json!("system"), json!("user")]) && !has_quote, "{}", request.prompt());
    }
}

#[test]
fn a_server_that_never_says_the_same_twice_is_replayed_from_the_log_alone() {
    let asked = AtomicUsize::new(0);
    let server = Mock::with(move |request| {
        let number = asked.fetch_add(1, Ordering::SeqCst);
        request
            .is_for_a_decision()
            .then(|| request.reply(&ruler_reply(&format!("Carry out plan {number}."), ACTIONS[number % 6])))
    });
    let world = World::new();
    world.ok(&format!("run --until 5 {}", server.options("ollama")));
    drop(server);
    assert_says(&world.ok("verify"), &["recomputed: 5"]);
    world.ok("fork --at 5 --out twin.db");
    assert!(World::at(world.beside("twin.db")).events() == world.events());
}

#[test]
fn a_year_that_only_one_ruler_answered_is_run_again_after_a_stop() {
    let is_busy = Arc::new(AtomicBool::new(true));
    let busy = is_busy.clone();
    let server = Mock::with(move |request| {
        let is_stuck = request.is_for_decision_of("Sorreth") && request.prompt().contains("year 3 of");
        (is_stuck && busy.load(Ordering::SeqCst)).then(|| respond(503, "queue full"))
    });
    let (stopped, steady, run) =
        (World::new(), World::new(), format!("run --seed 5 --until 5 {}", server.options("openai")));
    let mut running = stopped.spawn(&mut stopped.command(&run));
    wait_until("it is stuck", || stopped.log().contains("queue full") && stopped.years().len() == 2);
    running.interrupt();
    is_busy.store(false, Ordering::SeqCst);
    for world in [&stopped, &steady] {
        world.ok(&run);
    }
    assert!(stopped.history() == steady.history());
}

#[test]
fn ollama_is_the_default_when_it_has_the_models_and_the_choice_is_kept() {
    let tags = json!({ "models": [{ "name": "gemma3:4b" }, { "name": "gemma3:1b" }] });
    let server = Mock::with(move |request| (request.path() == "/api/tags").then(|| respond(200, &tags)));
    let world = World::new();
    world.write(".env", format!("\u{feff}OLLAMA_HOST = \"0.0.0.0:{}\"\r\n", server.port));
    world.spawn(world.command("run --until 1").env_remove("OLLAMA_HOST")).succeeds();
    assert_says(&world.log(), &["ruled by gemma3:4b (ollama), and narrated by gemma3:1b"]);
    for request in server.requests().iter().filter(|request| request.body.is_object()) {
        assert_eq!(
            request.body["model"],
            if request.is_for_a_decision() { "gemma3:4b" } else { "gemma3:1b" }
        );
    }
    // With Ollama gone, the world says so, and does not change rulers unasked.
    assert_says(&world.fails("run --until 2", 1), &["Ollama at", "ollama serve"]);
}

#[test]
fn each_tier_of_each_realm_can_have_its_own_server() {
    let (shared, own) = (Mock::healthy(), Mock::healthy());
    let world = World::new();
    let model_choice = format!("{{ backend = 'ollama', url = '{}', model = 'mock' }}", own.url());
    world.write("split.toml", format!("[[realms]]\nname = 'A'\ncreed = 'Be kind.'\n[[realms]]\nname = 'B'\ncreed = 'Be fair.'\nsovereign = {model_choice}"));
    world.ok(&format!("run --scenario split.toml --until 2 {}", shared.options("openai")));
    let asked = |server: &Mock| {
        ["A", "B"]
            .map(|realm| server.requests().iter().filter(|request| request.is_for_decision_of(realm)).count())
    };
    assert_eq!((asked(&shared), asked(&own)), ([2, 0], [0, 2]));
}

#[test]
fn a_wrong_address_model_or_key_stops_at_once_with_the_remedy() {
    let (world, server) = (World::new(), Mock::healthy());
    let closed_address = format!("127.0.0.1:{}", closed_port());
    assert_says(
        &world.fails(&format!("run --backend ollama --url {closed_address}"), 1),
        &[&closed_address, "ollama serve"],
    );
    assert_says(&world.fails(&format!("run --url {closed_address}"), 1), &[&closed_address, "--backend"]);
    assert_says(
        &world.fails(&format!("run --backend ollama --url {}", server.url()), 1),
        &["ollama pull gemma3:4b"],
    );
    assert_says(
        &world.fails(&format!("run --backend openai --url {} --model other", server.url()), 1),
        &["no model named other", "mock"],
    );
    let website = Mock::with(|_| Some(respond(200, "<html>")));
    assert_says(&world.fails(&format!("run {}", website.options("openai")), 1), &["Check --url"]);

    let locked = Mock::with(|request| {
        request
            .body
            .is_object()
            .then(|| respond(401, json!({ "error": { "message": "bad key sk-hunter2" } })))
    });
    let stderr = fails(
        world.command(&format!("run {}", locked.options("openai"))).env("OPENAI_API_KEY", "sk-hunter2"),
        1,
    );
    assert!(stderr.contains("OPENAI_API_KEY") && !stderr.contains("hunter2"), "{stderr}");
    assert!(locked.requests().iter().all(|request| request.head.contains("Bearer sk-hunter2")));
    assert!(world.years().is_empty() && !world.ok("export --format jsonl").contains("hunter2"));
}

#[test]
fn an_outage_is_waited_out_and_leaves_no_mark_on_history() {
    let (server, steady, disrupted) = (Mock::healthy(), World::new(), World::new());
    let (port, run) = (server.port, format!("run --seed 5 --until 14 {}", server.options("ollama")));
    steady.ok(&run);
    drop(server);

    // In year 3 one ruler answers and the other's server cannot; then the server goes away.
    let busy = Mock::on_port(port, |request| {
        (request.is_for_decision_of("Sorreth") && request.prompt().contains("year 3 of"))
            .then(|| respond(503, json!({ "error": "queue full" })))
    });
    let mut running = disrupted.spawn(&mut disrupted.command(&run));
    wait_until("it reports the 503", || disrupted.log().contains("queue full"));
    drop(busy);
    wait_until("it reports the absence", || disrupted.log().contains("does not answer"));
    wait_until("the year before is saved", || disrupted.years().len() == 2);

    let faults = AtomicUsize::new(0);
    let _restarted = Mock::on_port(port, move |_| match faults.fetch_add(1, Ordering::SeqCst) {
        3 => Some(respond(
            200,
            "{\"message\":{\"content\":\"woe\"},\"done\":false}\n{\"error\":\"worker died\"}\n",
        )),
        6 => Some(respond(429, "the queue is too long")),
        12 => Some(respond(200, json!({ "detail": "upstream down" }))),
        9 => Some(b"HTTP/1.1 200 Mock\r\nContent-Length: 99\r\n\r\n{\"mess".to_vec()),
        _ => None,
    });
    running.succeeds();
    assert_says(&disrupted.log(), &["The world waits", "answers again"]);
    assert!(steady.history() == disrupted.history());
}

#[test]
fn unusable_answers_are_retried_and_then_become_a_fallback_with_no_words() {
    let thinking = json!({ "message": { "content": "", "thinking": "Grain first, or" }, "done": true, "done_reason": "length" });
    for (backend, answer, reason) in [
        ("ollama", thinking.to_string(), "cut off"),
        (
            "ollama",
            json!({ "message": { "content": "woe woe woe woe" }, "done": false }).to_string(),
            "abandoned",
        ),
        ("openai", json!({ "choices": [{ "message": { "content": null } }] }).to_string(), "empty"),
        (
            "openai",
            json!({ "choices": [{ "message": { "content": "The people were" }, "finish_reason": "abort" }] })
                .to_string(),
            "abort",
        ),
        (
            "openai",
            json!({ "choices": [{ "message": { "content": "", "reasoning_content": "Grain first." } }] })
                .to_string(),
            "empty",
        ),
        ("openai", json!({ "choices": [{ "message": { "refusal": "No." } }] }).to_string(), "refused"),
        ("openai", json!({ "choices": [] }).to_string(), "empty"),
        ("openai", "x".repeat(2 << 20), "1 MiB"),
    ] {
        let (world, server) = (
            World::new(),
            Mock::with(move |request| request.body.is_object().then(|| respond(200, &answer))),
        );
        assert_says(
            &world.ok(&format!("run --until 1 {}", server.options(backend))),
            &["MAINTAIN [fallback"],
        );
        let row = &world.rows()[0];
        assert_eq!(
            ["provenance", "action", "decision", "creed", "chronicle", "drift", "lean"]
                .map(|cell| row[cell].as_str()),
            ["fallback", "MAINTAIN", "", "", "", "", ""]
        );
        let rejected =
            world.years()[0]["realms"][0]["decision"]["provenance"]["rejected"].as_array().unwrap().clone();
        assert!(
            rejected.len() == 3 && rejected[2]["reason"].as_str().unwrap().contains(reason),
            "{rejected:?}"
        );
    }
}

#[test]
fn a_prompt_that_does_not_fit_stops_the_world_and_one_that_may_have_been_cut_is_warned_of() {
    let small = Mock::with(|request| {
        request.body.is_object().then(|| respond(400, json!({ "message": "maximum context length is 512" })))
    });
    let world = World::new();
    assert_says(
        &world.fails(&format!("run {}", small.options("openai")), 1),
        &["does not fit", "512", "Repeal"],
    );
    assert!(world.years().is_empty());

    let reply = json!({ "message": { "content": ruler_reply("Wait here.", "MAINTAIN") }, "done": true, "prompt_eval_count": 200 });
    let truncating = Mock::with(move |request| request.is_for_a_decision().then(|| respond(200, &reply)));
    for _ in 0..5 {
        world.decree("all", &"Obey me. ".repeat(111));
    }
    world.spawn(&mut world.command(&format!("run --until 2 {}", truncating.options("ollama")))).succeeds();
    assert_eq!(world.log().matches("counted 200").count(), 1);

    // An Ollama that ignores `truncate` keeps half its window of a prompt that overflows it.
    let reply = json!({ "message": { "content": ruler_reply("Wait here.", "MAINTAIN") }, "done": true, "prompt_eval_count": 4_098 });
    let halving = Mock::with(move |request| request.is_for_a_decision().then(|| respond(200, &reply)));
    world.write("long/situation.jinja", "The harvest was fair. ".repeat(2_000));
    assert_says(
        &world.fails(&format!("run --prompts long {}", halving.options("ollama")), 1),
        &["dropped its start"],
    );
}

#[test]
fn a_reply_cut_off_is_asked_for_again_with_more_room() {
    let server = Mock::with(|request| {
        let cut = json!({ "choices": [{ "message": { "content": ruler_reply("Wait here.", "EXPAND") }, "finish_reason": "length" }] });
        (request.is_for_a_decision() && request.body["max_tokens"] == 400).then(|| respond(200, cut))
    });
    let world = World::new();
    world.ok(&format!("run --until 1 {}", server.options("openai")));
    assert!(
        world
            .rows()
            .iter()
            .all(|row| row["provenance"] == "repaired" && row["decision"].contains("by plan number"))
    );
}

#[test]
fn three_uncanny_decisions_in_a_row_are_one_breakthrough_and_their_text_is_escaped() {
    let decision = "=Ask\u{1b}[2J the Architect, who is outside.";
    let server = Mock::with(move |request| {
        request.is_for_decision_of("Sorreth").then(|| request.reply(&ruler_reply(decision, "MAINTAIN")))
    });
    let world = World::new();
    world.write("answered.toml", "[[decrees]]\non = 'breakthrough'\ntext = 'Be still.'");
    let printed = world.ok(&format!("run --scenario answered.toml --until 5 {}", server.options("openai")));
    assert!(
        printed.matches("Sorreth has an Esoteric Breakthrough").count() == 1 && !printed.contains('\u{1b}')
    );
    assert_eq!(world.years()[2]["realms"][1]["breakthrough"].as_array().unwrap().len(), 3);
    assert!(world.rows()[1]["decision"].starts_with("'=Ask"));

    world.ok("repeal 1");
    world.ok("run --until 8");
    let has_law: Vec<bool> = world.years().iter().map(|year| prompt(year, 1).contains("Be still.")).collect();
    assert_eq!(has_law, [false, false, false, true, true, false, false, false], "the script answers once");
}

#[test]
fn narration_that_a_stop_cut_short_is_finished_after_a_restart() {
    let is_stalled = Arc::new(AtomicBool::new(true));
    let stall = is_stalled.clone();
    let server = Mock::with(move |request| {
        (request.prompt().contains("chronicler") && stall.load(Ordering::SeqCst))
            .then(|| respond(503, "loading"))
    });
    let world = World::new();
    let mut running = world.spawn(&mut world.command(&format!("run --until 1 {}", server.options("openai"))));
    wait_until("the year is committed", || world.years().len() == 1);
    running.interrupt();
    assert_eq!(world.rows()[0]["chronicle"], "");
    is_stalled.store(false, Ordering::SeqCst);
    world.ok("run --until 1");
    assert!(world.rows()[0]["chronicle"].starts_with("The mill"));
}
