//! Tests a real Ollama and a real llama-server that the program starts itself, and the first run's choice.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::mock::{Mock, respond};
use crate::support::{World, assert_says, fails, required_env, signal, succeeds, wait_until};

fn with_servers(world: &World, args: &str) -> Command {
    let mut command = world.command(args);
    command.env_remove("OLLAMA_PROGRAM").env_remove("LLAMA_SERVER_PROGRAM");
    // Ollama keeps a key in its home folder, and the meters must stay in the real one.
    let home = std::env::home_dir().unwrap();
    let cache = std::env::var_os("XDG_CACHE_HOME").unwrap_or_else(|| home.join(".cache").into());
    command.env("HOME", world.beside("")).env("XDG_CACHE_HOME", cache);
    command.env("OLLAMA_MODELS", required_env("TEST_OLLAMA_MODELS")).env("OLLAMA_NOPRUNE", "1");
    command.env("OLLAMA_NO_CLOUD", "1").env("LLAMA_ARG_THREADS", "1");
    command
}

/// The processes that `pgrep` finds with these options, leaving out any that has ended.
fn processes(options: &str) -> Vec<u32> {
    let output =
        Command::new("pgrep").args(["--runstates", "R,S,D,T"]).args(options.split(' ')).output().unwrap();
    String::from_utf8(output.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

/// Kills the server in the middle of a year, and later the program.
fn survives_kills(options: &str, server: &str, restart_notice: &str) {
    let world = World::new();
    // One request a year, since a llama-server that is built for any processor is slow.
    let scripted = "chronicle.backend = 'scripted'\necho.backend = 'scripted'";
    world.write("one.toml", format!("[[realms]]\nname = 'A'\ncreed = 'Be kind.'\n{scripted}"));
    let mut running = world.spawn(&mut with_servers(&world, &format!("run --scenario one.toml {options}")));
    let server_of = |parent: u32| processes(&format!("--parent {parent} --exact {server}"));
    // With no pace, the next year is under way as soon as one is saved.
    wait_until("a year is ruled", || !world.years().is_empty());
    let [first] = server_of(running.0.id())[..] else { panic!("not one {server}") };
    let (saved, notices) = (world.years(), world.log().matches(restart_notice).count());
    signal(first, "KILL");
    wait_until("it goes on", || {
        world.log().matches(restart_notice).count() > notices && world.years().len() > saved.len() + 1
    });

    let tethers = processes(&format!("--parent {} --exact sh", running.0.id()));
    let [group] = tethers[..] else { panic!("{tethers:?}") };
    assert!(processes(&format!("--pgroup {group}")).contains(&server_of(running.0.id())[0]));
    running.0.kill().unwrap();
    wait_until("no orphan is left", || processes(&format!("--pgroup {group}")).is_empty());

    world.ok("verify");
    assert_eq!(world.years()[..saved.len()], saved);
    assert!(world.rows().iter().all(|row| row["provenance"] != "fallback"));
}

#[test]
fn ollama_is_started_restarted_and_never_orphaned() {
    survives_kills("--backend ollama --model smol", "ollama", "Starting Ollama");
}

#[test]
fn an_ollama_that_is_started_gets_the_slots_that_parallel_asks_for() {
    let world = World::new();
    world.write("ollama", "#!/bin/sh\necho \"error: $OLLAMA_NUM_PARALLEL slots\" >&2\n");
    succeeds(Command::new("chmod").arg("+x").arg(world.beside("ollama")));
    for (option, expected) in [("", "2 slots"), ("--parallel 1", "1 slots")] {
        let mut run = world.command(&format!("run --backend ollama --model smol {option}"));
        run.env("OLLAMA_PROGRAM", world.beside("ollama")).env_remove("OLLAMA_NUM_PARALLEL");
        assert_says(&fails(&mut run, 1), &[expected]);
    }
}

#[test]
fn llama_server_is_started_restarted_and_never_orphaned() {
    let options = format!("--backend llama --model {}", required_env("TEST_GGUF"));
    survives_kills(&options, "llama-server", "Starting it again");
}

#[test]
fn llama_server_takes_a_ruler_from_the_hub_and_a_narrator_from_a_file() {
    let (weights, world) = (std::fs::read(required_env("TEST_GGUF")).unwrap(), World::new());
    let hub = Mock::with(move |request| {
        let head =
            format!("HTTP/1.1 200 Mock\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", weights.len());
        Some(match request.path() {
            "/api/models/some/one" => {
                respond(200, json!({ "siblings": [{ "rfilename": "tiny-Q8_0.gguf" }] }))
            }
            path if !path.ends_with(".gguf") => respond(404, ""),
            _ if request.head.starts_with("HEAD") => head.into(),
            _ => [head.as_bytes(), &weights].concat(),
        })
    });
    let mut fetch = with_servers(&world, "run --until 0 --backend llama --model some/one:q8_0");
    // This hub has no meters, so the run gets no further than its servers.
    fetch.env("HF_ENDPOINT", hub.url()).env("HF_HUB_CACHE", world.beside("cache"));
    fetch.arg("--narrator-model").arg(required_env("TEST_GGUF"));
    assert_says(
        &fails(&mut fetch, 1),
        &["Downloading some/one/tiny-Q8_0.gguf", "some/one:q8_0 (llama), and narrated by"],
    );
}

#[test]
fn a_missing_program_or_a_bad_file_gets_its_remedy() {
    let world = World::new();
    world.write("bad.gguf", "not a model");
    let run = "run --backend llama --model bad.gguf";
    assert_says(&world.fails(run, 1), &["llama-server was not found", "install llama.cpp"]);
    assert_says(&fails(&mut with_servers(&world, run), 1), &["cannot run", "bad.gguf", "another --model"]);
    let doctor = format!("doctor --backend llama --model {}", required_env("TEST_GGUF"));
    assert_says(&succeeds(&mut with_servers(&world, &doctor)), &["answered in"]);
}

#[test]
fn with_no_server_the_notice_says_how_to_install_one() {
    let (hub, world) = (Mock::with(|_| Some(respond(403, ""))), World::new());
    let mut run = world.command("run");
    let stderr = fails(run.env("HF_ENDPOINT", hub.url()).env("HF_HUB_CACHE", world.beside("cache")), 1);
    assert_eq!(stderr.matches("For better rulers, install Ollama with `").count(), 1, "{stderr}");
}

#[test]
fn in_a_terminal_the_first_run_offers_what_the_machine_can_run() {
    let pulled = std::sync::Mutex::new(Vec::new());
    let ollama = Mock::with(move |request| match request.path() {
        "/api/tags" => Some(respond(200, json!({ "models": *pulled.lock().unwrap() }))),
        "/api/pull" => {
            pulled.lock().unwrap().push(json!({ "name": request.body["model"] }));
            Some(respond(200, "{\"status\":\"success\"}\n"))
        }
        _ => None,
    });
    let world = World::new();
    // `script` gives the program a terminal.
    let mut script = Command::new("script");
    script.args(["-qec", "\"$PROGRAM\" --world world.db run --seed 1 --until 1", "/dev/null"]);
    script.envs(world.command("").get_envs().filter_map(|(name, value)| Some((name, value?))));
    script.env("PROGRAM", env!("CARGO_BIN_EXE_gilded-void")).env("OLLAMA_HOST", ollama.url());
    let mut running = world.spawn(script.current_dir(world.beside("")).stdin(Stdio::piped()));
    let screen = || world.read("stdout");
    wait_until("it asks", || screen().contains("Type a number"));
    running.0.stdin.as_mut().unwrap().write_all(b"99\n1\n").unwrap();
    running.succeeds();
    assert_says(
        &screen(),
        &["1. Gemma 3 4B on Ollama", "Downloads 4.1 GB", "SmolLM2-135M in this", "A year takes"],
    );
    assert_says(&screen(), &["ruled by gemma3:4b (ollama), and narrated by gemma3:1b", "Year 1"]);
}
