//! Tests that a key goes only to a host that the user named.

use crate::mock::{Mock, respond};
use crate::support::{World, assert_says, fails, succeeds};

const KEYS: &str = "OPENAI_API_KEY=sk-usual\nSECOND_KEY=sk-second\n";

fn server_that_wants(key: &'static str) -> Mock {
    Mock::with(move |request| (!request.head.contains(key)).then(|| respond(401, "no key")))
}

fn has_seen(server: &Mock, key: &str) -> bool {
    server.requests().iter().any(|request| request.head.contains(key))
}

#[test]
fn a_scenario_gives_a_realm_its_own_key_once_the_user_allows_it() {
    let (named, other, world) = (server_that_wants("sk-usual"), server_that_wants("sk-second"), World::new());
    world.write(".env", KEYS);
    let own = format!("{{ url = '{}', key_env = 'SECOND_KEY' }}", other.url());
    world.write("two.toml", format!("[[realms]]\nname = 'A'\ncreed = 'Be kind.'\nsovereign = {own}"));
    let allow = format!("--allow-key SECOND_KEY={}", other.url());
    assert_says(
        &world.fails(&format!("run --scenario two.toml --until 1 {}", named.options("openai")), 1),
        &[&allow],
    );
    assert!(!has_seen(&other, "sk-"));

    world.ok(&format!("run --until 1 {allow} {}", named.options("openai")));
    world.ok("run --until 2");
    assert!(!has_seen(&other, "sk-usual") && !has_seen(&named, "sk-second"));
    assert!(!world.ok("export --format jsonl").contains("sk-"));
}

#[test]
fn somebody_elses_world_gets_no_key() {
    let (server, theirs) = (Mock::healthy(), World::new());
    theirs.ok(&format!("run --until 1 --key-env SECOND_KEY {}", server.options("openai")));
    let ours = World::at(theirs.path.clone());
    ours.write(".env", KEYS);
    for command in ["run --until 2", "doctor", "run --reset --until 1"] {
        ours.ok(command);
    }
    assert!(!has_seen(&server, "sk-"));
    succeeds(&mut ours.command(&format!("run --until 2 --key-env SECOND_KEY --url {}", server.url())));
    assert!(has_seen(&server, "sk-second"));
}

#[test]
fn a_key_pasted_in_place_of_its_variable_is_refused_and_not_shown() {
    let world = World::new();
    world.write("key.toml", "[[realms]]\nname = 'A'\ncreed = 'Be kind.'\nsovereign.key_env = 'sk-hunter2'");
    let error = fails(&mut world.command("run --scenario key.toml"), 1);
    assert!(error.contains("not the key") && !error.contains("hunter2") && !world.path.exists(), "{error}");
}
