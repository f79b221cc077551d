//! Tests the ways in which servers differ: what they refuse, how their models think, and where their API is.
//! Each mock follows its server's documentation or a public bug report.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::mock::{Mock, Request, respond, ruler_reply};
use crate::support::{World, assert_says};

fn provenance(world: &World, year: usize) -> Value {
    world.years()[year]["realms"][0]["decision"]["provenance"].clone()
}

fn assert_all_words_are_the_models(world: &World) {
    let rows = world.rows();
    assert!(!rows.is_empty());
    for row in rows {
        assert_eq!([&row["provenance"], &row["chronicle_provenance"]], ["model", "model"]);
    }
}

fn cut_off(request: &Request, message: Value) -> Vec<u8> {
    respond(
        200,
        match request.path() {
            "/api/chat" => json!({ "message": message, "done": true, "done_reason": "length" }),
            _ => json!({ "choices": [{ "message": message, "finish_reason": "length" }] }),
        },
    )
}

#[test]
fn a_refused_parameter_is_changed_once_and_the_change_is_logged() {
    let error = |message: &str| json!({ "error": { "message": message } });
    let refusals = [
        (
            "/max_tokens",
            400,
            error("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ),
        (
            "/temperature",
            400,
            error("Unsupported value: 'temperature' does not support 0.8 with this model."),
        ),
        (
            "/seed",
            422,
            json!({ "message": { "detail": [{ "type": "extra_forbidden", "loc": ["body", "seed"] }] } }),
        ),
        ("/messages/1", 400, json!([error("Developer instruction is not enabled for models/gemma-3-4b-it")])),
        ("/response_format/json_schema", 400, error("'json_schema' is not supported with this model.")),
        ("/response_format", 400, error("JSON mode is not enabled for this model")),
    ];
    let server = Mock::with(move |request| {
        let refusal = refusals.iter().find(|(field, ..)| request.body.pointer(field).is_some());
        let is_ruler = request.prompt().starts_with("You are the ruler");
        request.body.is_object().then(|| match refusal {
            Some((_, status, body)) => respond(*status, body),
            None if is_ruler => request.reply(&ruler_reply("Mend the roof.", "MAINTAIN")),
            None => request.reply("The mill stood silent."),
        })
    });
    let world = World::new();
    let notices = world.notices(&format!("run --until 3 --parallel 1 {}", server.options("openai")));
    assert_says(&notices, &["max_completion_tokens", "no temperature", "no seed", "no system message"]);
    assert_all_words_are_the_models(&world);
    assert_eq!(provenance(&world, 2)["adaptations"].as_array().unwrap().len(), 6);
    let posts: Vec<_> = server.requests().into_iter().filter(|request| request.body.is_object()).collect();
    assert!(posts.len() == 12 + 6 && posts.iter().all(|request| request.body["stream"] == false));
}

#[test]
fn thinking_is_switched_off_where_it_can_be_and_given_room_where_it_cannot() {
    let cases: [(&str, fn(&Request) -> Option<Vec<u8>>, &str); 4] = [
        (
            "openai",
            |request| {
                let thinks = request.body["chat_template_kwargs"]["enable_thinking"] != false;
                thinks.then(|| {
                    cut_off(request, json!({ "content": "", "reasoning_content": "Grain first, or" }))
                })
            },
            "thinking switched off",
        ),
        (
            "openai",
            |request| match &request.body {
                body if body["chat_template_kwargs"].is_object() => {
                    Some(respond(400, "Unknown parameter: 'chat_template_kwargs'."))
                }
                body if body["reasoning_effort"] == "none" => {
                    Some(respond(400, "'reasoning_effort' does not support 'none'."))
                }
                body => (body["max_tokens"].as_u64() < Some(1_000))
                    .then(|| cut_off(request, json!({ "content": null }))),
            },
            "extra tokens",
        ),
        (
            "ollama",
            |request| {
                let is_short = request.body["options"]["num_predict"].as_u64() < Some(1_000);
                is_short.then(|| cut_off(request, json!({ "content": "", "thinking": "Grain first, or" })))
            },
            "extra tokens",
        ),
        (
            "ollama",
            |request| match &request.body["think"] {
                Value::Bool(false) => Some(cut_off(request, json!({ "content": "Okay, the user wants" }))),
                Value::String(_) => {
                    Some(respond(400, r#"think value "low" is not supported for this model"#))
                }
                _ => None,
            },
            "extra tokens",
        ),
    ];
    for (backend, fault, notice) in cases {
        let (world, server) = (World::new(), Mock::with(move |it| it.body.is_object().then(|| fault(it))?));
        assert_says(&world.notices(&format!("run --until 2 {}", server.options(backend))), &[notice]);
        assert_all_words_are_the_models(&world);
    }
}

#[test]
fn a_ruling_is_found_in_the_reasoning_or_among_parts() {
    let ruling = ruler_reply("Mend the roof.", "MAINTAIN");
    for message in [
        json!({ "content": "\n", "reasoning_content": ruling }),
        json!({ "content": [{ "type": "thinking", "thinking": [{ "text": "Hm." }] }, { "type": "text", "text": ruling }] }),
    ] {
        let reply = json!({ "choices": [{ "message": message, "finish_reason": "stop" }] });
        let (world, server) =
            (World::new(), Mock::with(move |it| it.is_for_a_decision().then(|| respond(200, &reply))));
        world.ok(&format!("run --until 1 {}", server.options("openai")));
        assert_eq!(world.rows()[0]["decision"], "Mend the roof.");
    }
}

#[test]
fn another_model_or_other_weights_are_noticed_and_logged() {
    let digest = Arc::new(Mutex::new("aaa"));
    let listed = digest.clone();
    let server = Mock::with(move |request| match request.path() {
        "/api/tags" => Some(respond(
            200,
            json!({ "models": [{ "name": "mock:latest", "digest": *listed.lock().unwrap() }] }),
        )),
        _ => request.is_for_a_decision().then(|| {
            let model = if request.prompt().contains("year 1 of") { "mock:latest" } else { "usurper" };
            let message = json!({ "content": ruler_reply("Mend the roof.", "MAINTAIN") });
            respond(200, json!({ "model": model, "message": message, "done": true }))
        }),
    });
    let world = World::new();
    let notices = world.notices(&format!("run --until 3 {}", server.options("ollama")));
    assert!(notices.matches("answers with").count() == 1 && !notices.contains("other weights"), "{notices}");
    assert_eq!([0, 1].map(|year| provenance(&world, year)["model"].clone()), ["mock", "usurper"]);

    *digest.lock().unwrap() = "bbb";
    assert_says(&world.notices("run --until 4"), &["mock has other weights"]);
    let casts = world.events().into_iter().filter(|event| event["kind"] == "cast");
    assert_eq!(casts.map(|cast| cast["digests"]["mock"].clone()).collect::<Vec<_>>(), ["aaa", "bbb"]);
}

#[test]
fn a_failure_that_passes_is_waited_out_for_as_long_as_the_server_asks() {
    let times = Arc::new(Mutex::new(Vec::new()));
    let (seen, asked) = (times.clone(), AtomicUsize::new(0));
    let server = Mock::with(move |request| {
        request.is_for_decision_of("Valdris").then_some(())?;
        seen.lock().unwrap().push(Instant::now());
        match asked.fetch_add(1, Ordering::SeqCst) {
            0 => Some(
                b"HTTP/1.1 429 Mock\r\nRetry-After: 2\r\nContent-Length: 5\r\nConnection: close\r\n\r\nquota"
                    .to_vec(),
            ),
            1 => Some(respond(400, json!({ "error": "Model unloaded." }))),
            2 => Some(respond(500, "out of memory")),
            _ => None,
        }
    });
    let world = World::new();
    world.ok(&format!("run --until 1 {}", server.options("openai")));
    assert_all_words_are_the_models(&world);
    let times = times.lock().unwrap();
    assert!(times[1] - times[0] >= Duration::from_secs(2));
}

#[test]
fn a_failure_that_lasts_stops_the_world_and_fails_the_doctor() {
    for (status, body, remedy) in [
        (500, "Context size has been exceeded.", "for each slot"),
        (429, "You exceeded your current quota", "Add credit"),
        (200, "data: {}\n\ndata: [DONE]\n", "Turn streaming off"),
    ] {
        let (world, server) =
            (World::new(), Mock::with(move |it| it.body.is_object().then(|| respond(status, body))));
        assert_says(&world.fails(&format!("run {}", server.options("openai")), 1), &[remedy]);
        let doctor = world.command("doctor").output().unwrap();
        assert_says(&String::from_utf8(doctor.stdout).unwrap(), &["FAULT", remedy]);
        assert!(world.years().is_empty());
    }
}

#[test]
fn an_api_is_found_from_the_addresses_that_people_paste() {
    let ollama = Mock::healthy();
    for ending in ["/v1", "/api/", "/api/chat"] {
        World::new()
            .ok(&format!("run --until 0 --backend ollama --model mock --url {}{ending}", ollama.url()));
    }
    for (status, listing) in
        [(200, r#"{"data":[{"id":"models/mock"}]}"#), (404, ""), (401, "x-api-key is required")]
    {
        let server = Mock::with(move |request| match request.path() {
            "/v1beta/openai/chat/completions" => None,
            "/v1beta/openai/models" => Some(respond(status, listing)),
            _ => Some(respond(404, "")),
        });
        let world = World::new();
        world.ok(&format!("run --until 1 --model mock --url {}/v1beta/openai/", server.url()));
        assert_all_words_are_the_models(&world);
    }
}

#[test]
fn a_token_limit_stops_a_run_between_years_and_it_goes_on_as_if_unstopped() {
    let (server, stopped, steady) = (Mock::healthy(), World::new(), World::new());
    let run = format!("run --until 8 {}", server.options("openai"));
    assert_says(
        &stopped.notices(&format!("{run} --max-tokens 2000")),
        &["--max-tokens is spent", "Tokens used: "],
    );
    assert!((1..4).contains(&stopped.years().len()));
    assert_all_words_are_the_models(&stopped);
    for world in [&stopped, &steady] {
        world.ok(&run);
    }
    assert!(stopped.history() == steady.history());

    let study = format!(
        "experiment --out study --conditions C0 --seeds 1 --max-tokens 1 {}",
        server.options("openai")
    );
    assert_says(&stopped.fails(&study, 1), &["--max-tokens is spent"]);
}

#[test]
fn a_missing_model_is_pulled_only_on_request() {
    let pulls = AtomicUsize::new(0);
    let server = Mock::with(move |request| match request.path() {
        "/api/tags" if pulls.load(Ordering::SeqCst) < 2 => Some(respond(200, json!({ "models": [] }))),
        "/api/pull" => {
            let layer = json!({ "status": "pulling", "digest": "sha256:a", "total": 900, "completed": 300 });
            let end = match pulls.fetch_add(1, Ordering::SeqCst) {
                0 => json!({ "error": "max retries exceeded" }),
                _ => json!({ "status": "success" }),
            };
            Some(respond(200, format!("{layer}\n{end}\n")))
        }
        _ => None,
    });
    let (world, run) = (World::new(), format!("run --until 1 {}", server.options("ollama")));
    assert_says(&world.fails(&run, 1), &["--pull"]);
    assert_says(&world.fails(&format!("{run} --pull"), 1), &["max retries exceeded", "will resume"]);
    assert_says(&world.notices(&format!("{run} --pull")), &["Downloading mock"]);
    assert_all_words_are_the_models(&world);
}
