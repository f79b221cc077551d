//! Tests model downloads against a loopback hub.

use std::sync::atomic::{AtomicUsize, Ordering};

use sha2::{Digest, Sha256};

use crate::mock::{Mock, Request, closed_port, respond};
use crate::support::{SMALL_MODEL, World, assert_says, fails, succeeds};

const COMMIT: &str = "0123456789012345678901234567890123456789";

/// Runs a command that must fail, against `hub` and with a cache of its own. Returns standard error.
fn run_against(world: &World, hub: &str, args: &str) -> String {
    fails(
        world
            .command(args)
            .env("HF_ENDPOINT", hub)
            .env("HF_HOME", world.beside("cache"))
            .env_remove("HF_HUB_CACHE")
            .env_remove("HF_TOKEN"),
        1,
    )
}

fn head_response(request: &Request, file: &str) -> Option<Vec<u8>> {
    let head = format!(
        "HTTP/1.1 200 Mock\r\nX-Repo-Commit: {COMMIT}\r\nX-Linked-Size: {}\r\nX-Linked-Etag: \"{:x}\"\r\nConnection: close\r\n\r\n",
        file.len(),
        Sha256::digest(file)
    );
    request.head.starts_with("HEAD").then(|| head.into_bytes())
}

#[test]
fn an_interrupted_download_resumes_is_cached_and_then_needs_no_network() {
    let (file, transfers) = ("0123456789", AtomicUsize::new(0));
    let hub = Mock::with(move |request| {
        head_response(request, file).or_else(|| match transfers.fetch_add(1, Ordering::SeqCst) {
            0 => Some(b"HTTP/1.1 200 Mock\r\nContent-Length: 10\r\n\r\n0123".to_vec()),
            _ => Some(respond(206, &file[4..])),
        })
    });
    let (world, run) = (World::new(), "run --backend embedded --model some/one/tiny.gguf");
    assert_says(
        &run_against(&world, &hub.url(), run),
        &["Downloading some/one/tiny.gguf", "not a GGUF file"],
    );
    assert!(hub.requests().last().unwrap().head.contains("range: bytes=4-"));
    assert_eq!(
        std::fs::read_to_string(
            world.beside(&format!("cache/hub/models--some--one/snapshots/{COMMIT}/tiny.gguf"))
        )
        .unwrap(),
        file
    );
    assert_says(
        &run_against(&world, &format!("http://127.0.0.1:{}", closed_port()), run),
        &["not a GGUF file"],
    );
}

#[test]
fn a_damaged_download_is_never_kept() {
    let hub = Mock::with(|request| head_response(request, "right").or_else(|| Some(respond(200, "wrong"))));
    let world = World::new();
    assert_says(
        &run_against(&world, &hub.url(), "run --backend embedded --model some/one/tiny.gguf"),
        &["arrived damaged"],
    );
    assert!(!world.beside(&format!("cache/hub/models--some--one/snapshots/{COMMIT}/tiny.gguf")).exists());
}

#[test]
fn with_no_options_it_says_how_to_get_ollamas_models_and_steps_down_through_its_own() {
    let (hub, ollama, world) = (Mock::with(|_| Some(respond(403, ""))), Mock::healthy(), World::new());
    let mut run = world.command("run");
    let stderr = fails(
        run.env("HF_ENDPOINT", hub.url())
            .env("HF_HUB_CACHE", world.beside("cache"))
            .env("OLLAMA_HOST", ollama.url()),
        1,
    );
    assert_says(
        &stderr,
        &[
            "`ollama pull gemma3:4b` and `ollama pull gemma3:1b`",
            &format!("error: the hub refuses {SMALL_MODEL}"),
            "HF_TOKEN",
        ],
    );
    // How many sizes are tried depends on the machine, and each but the last is announced.
    assert_eq!(stderr.matches("Stepping down").count() + 1, hub.requests().len());
}

#[test]
fn a_model_that_cannot_run_in_process_is_refused_before_its_weights_are_fetched() {
    let config = r#"{"model_type": "gemma3"}"#;
    let hub =
        Mock::with(move |request| head_response(request, config).or_else(|| Some(respond(200, config))));
    let world = World::new();
    assert_says(
        &run_against(&world, &hub.url(), "run --backend embedded --model some/one"),
        &["gemma3", "serve it with Ollama"],
    );
    assert!(hub.requests().iter().all(|request| request.path().ends_with("config.json")));
    assert_says(
        &run_against(&world, &hub.url(), "run --backend embedded --model ../missing.gguf"),
        &["not a folder, a GGUF file or a hub name"],
    );
    world.write("tuned.safetensors", "");
    assert_says(
        &run_against(&world, &hub.url(), "run --backend embedded --model tuned.safetensors"),
        &["must be named model.safetensors"],
    );
}

#[test]
fn a_file_that_a_model_lacks_is_asked_for_once() {
    let config = r#"{"model_type": "llama"}"#;
    let hub = Mock::with(move |request| match request.path().ends_with("chat_template.jinja") {
        true => Some(respond(404, "")),
        false => head_response(request, config).or_else(|| Some(respond(200, config))),
    });
    let (world, run) = (World::new(), "run --backend embedded --model some/one");
    for _ in 0..2 {
        run_against(&world, &hub.url(), run);
    }
    assert_eq!(hub.requests().iter().filter(|request| request.path().ends_with(".jinja")).count(), 1);
}

#[test]
fn cached_models_work_offline() {
    let world = World::new();
    world.ok(&format!("run --backend embedded --model {SMALL_MODEL} --until 0"));
    succeeds(
        world.command("run --until 1").env("HF_ENDPOINT", format!("http://127.0.0.1:{}", closed_port())),
    );
    assert!(["model", "repaired"].contains(&world.rows()[0]["provenance"].as_str()));
}

#[test]
fn a_download_follows_a_redirect_and_starts_over_if_its_range_is_ignored() {
    let (file, transfers) = ("0123456789", AtomicUsize::new(0));
    let cdn = Mock::with(move |_| match transfers.fetch_add(1, Ordering::SeqCst) {
        0 => Some(b"HTTP/1.1 200 Mock\r\nContent-Length: 10\r\n\r\n0123".to_vec()),
        _ => Some(respond(200, file)),
    });
    let moved = format!(
        "HTTP/1.1 302 Mock\r\nLocation: {}/blob\r\nContent-Length: 0\r\nConnection: close\r\n\r\n",
        cdn.url()
    );
    let hub = Mock::with(move |request| head_response(request, file).or_else(|| Some(moved.clone().into())));
    let world = World::new();
    world.write(".env", "HF_TOKEN=hunter2");
    assert!(
        !run_against(&world, &hub.url(), "run --backend embedded --model some/one/tiny.gguf")
            .contains("hunter2")
    );
    let kept = world.beside(&format!("cache/hub/models--some--one/snapshots/{COMMIT}/tiny.gguf"));
    assert_eq!(std::fs::read_to_string(kept).unwrap(), file);
    let has_token = |request: &Request| request.head.contains("hunter2");
    assert!(hub.requests().iter().all(has_token) && !cdn.requests().iter().any(has_token));
}

#[test]
fn a_download_goes_on_for_as_long_as_it_gets_further() {
    let (file, transfers) = ("0123456789", AtomicUsize::new(0));
    let hub = Mock::with(move |request| {
        head_response(request, file).or_else(|| {
            let done = 2 * transfers.fetch_add(1, Ordering::SeqCst);
            let (status, left, piece) = (if done == 0 { 200 } else { 206 }, 10 - done, &file[done..done + 2]);
            Some(format!("HTTP/1.1 {status} Mock\r\nContent-Length: {left}\r\n\r\n{piece}").into())
        })
    });
    let error = run_against(&World::new(), &hub.url(), "run --backend embedded --model some/one/tiny.gguf");
    assert_says(&error, &["not a GGUF file"]);
}

#[test]
fn a_gguf_that_cannot_run_in_process_is_refused_from_its_first_bytes() {
    let entry =
        |key: &str, value: &str| format!("{key}\x08\0\0\0{}\0\0\0\0\0\0\0{value}", value.len() as u8 as char);
    for (architecture, vocabulary, reason) in
        [("gemma3", "gpt2", "gemma3"), ("llama", "llama", "tokenizer.json")]
    {
        let header = entry("general.architecture", architecture) + &entry("tokenizer.ggml.model", vocabulary);
        let file = format!("GGUF{header}{}", " ".repeat(100_000));
        let hub = Mock::with(move |request| match request.path().ends_with(".gguf") {
            true => head_response(request, &file).or_else(|| Some(respond(206, &file[..32_768]))),
            false => Some(respond(404, "")),
        });
        let error =
            run_against(&World::new(), &hub.url(), "run --backend embedded --model some/one/big.gguf");
        assert!(error.contains(reason) && !error.contains("Downloading"), "{error}");
    }
}

#[test]
fn a_tilde_in_dot_env_is_the_home_folder() {
    let world = World::new();
    world.write(".env", "HF_HOME=~/hf");
    let mut doctor = world.command("doctor");
    let (variable, home) = (if cfg!(windows) { "USERPROFILE" } else { "HOME" }, world.beside("me"));
    let report = succeeds(doctor.env_remove("HF_HOME").env_remove("HF_HUB_CACHE").env(variable, &home));
    assert_says(&report, &[home.join("hf").join("hub").to_str().unwrap()]);
}

#[test]
fn a_cached_model_is_kept_until_a_newer_one_is_pulled() {
    let hub = Mock::with(|request| head_response(request, "newer").or_else(|| Some(respond(200, "newer"))));
    let (world, run) = (World::new(), "run --backend embedded --model some/one/tiny.gguf");
    world.write("cache/hub/models--some--one/refs/main", "older");
    world.write("cache/hub/models--some--one/snapshots/older/tiny.gguf", "older");
    run_against(&world, &hub.url(), run);
    assert!(hub.requests().is_empty());
    assert_says(
        &run_against(&world, &hub.url(), &format!("{run} --pull")),
        &["newer version", "Downloading"],
    );
    assert_eq!(world.read("cache/hub/models--some--one/refs/main"), COMMIT);
}
