//! Tests what each command does, and what it refuses.

use std::process::Stdio;

use crate::support::{World, assert_says, fails, prompt, succeeds, wait_until};

#[test]
fn run_prints_a_labelled_chronicle_and_export_has_a_row_for_each_realm_and_year() {
    let world = World::new();
    assert_says(
        &world.ok("run --backend scripted --seed 18446744073709551615 --until 5"),
        &["Year 5", "Valdris believes [scripted]:", "drift"],
    );
    let csv = world.ok("export --format csv");
    assert!(csv.starts_with(
        "tick,civ,era,year,population,food,stability,action,decision,creed,chronicle,drift,lean,provenance,"
    ));
    let rows = world.rows();
    assert_eq!(rows.iter().map(|row| row["tick"].as_str()).collect::<String>(), "1122334455");
    assert!(rows.iter().all(|row| row["provenance"] == "scripted"
        && !row["chronicle"].is_empty()
        && !row["lean"].is_empty()));
    assert_eq!(world.events()[0]["seed"], u64::MAX);
    world.ok("export --format csv --out copy.csv");
    assert_eq!(world.read("copy.csv"), csv);
    assert_says(&world.fails("export --out world.db", 1), &["is a world"]);
}

#[test]
fn a_decree_reaches_one_ruler_stands_until_repealed_and_has_its_effect_recorded() {
    let world = World::scripted("steward", 1, 1);
    assert_says(&world.decree("sORRETH", "Plant\norchards."), &["Law 1 is saved", "Sorreth"]);
    world.ok("run --until 3");
    world.ok("repeal 1");
    world.ok("run --until 12");
    let years = world.years();
    let has_law = |realm| {
        years.iter().take(4).map(|year| prompt(year, realm).contains("Plant orchards.")).collect::<Vec<_>>()
    };
    assert_eq!((has_law(0), has_law(1)), (vec![false; 4], vec![false, true, true, false]));
    let effect = &years[11]["realms"][1]["law_effects"][0];
    assert!(
        effect["law"]["tick"] == 2 && effect["law"]["drift_then"].is_f64() && effect["drift_later"].is_f64(),
        "{effect}"
    );
    assert_says(&world.fails("repeal 1", 1), &["does not stand"]);
}

#[test]
fn decrees_past_the_limits_are_refused_with_the_remedy() {
    let world = World::new();
    assert_says(&world.fails("decree --to all Obey.", 1), &["there is no world", "run --until 0"]);
    world.ok("run --until 0");
    assert_says(&world.fails("decree --to Atlantis Obey.", 2), &["Valdris and Sorreth"]);
    assert_says(&fails(world.command("decree --to all").arg(" \n"), 1), &["empty"]);
    assert_says(
        &fails(world.command("decree --to all").arg("é".repeat(1_001)), 1),
        &["1001 characters", "Shorten"],
    );
    for _ in 0..5 {
        world.decree("valdris", &"é".repeat(1_000));
    }
    assert_says(&world.fails("decree --to all Obey.", 1), &["Valdris already has 5", "Repeal"]);
    assert_says(&world.decree("sorreth", "Obey."), &["Law 6"]);
}

#[test]
fn a_forced_reset_ends_the_laws_and_haunts_the_successor() {
    let world = World::scripted("restrict", 1, 2);
    world.decree("all", "Keep bees.");
    world.ok("act --to valdris reset");
    assert_says(&world.ok("run --until 4"), &["Valdris falls to the Architect's hand", "Valdris is reborn"]);
    let reborn = &world.years()[3];
    assert!(
        prompt(reborn, 0).contains("recoils from rations and guards")
            && !prompt(reborn, 0).contains("Keep bees.")
    );
    assert!(prompt(reborn, 1).contains("Keep bees.") && !prompt(reborn, 1).contains("recoils"));
}

#[test]
fn reset_archives_the_world_and_keeps_its_ancestors_unless_they_are_wiped() {
    let world = World::scripted("tyrant", 1, 40);
    let before = world.ok("export");
    assert_says(&world.fails("run --seed 2", 1), &["founded with seed 1", "--reset"]);
    assert_says(&world.fails("run --wipe-memory", 2), &["--reset"]);
    assert_says(&world.fails("run --reset --scenario nowhere", 1), &["built-in scenario"]);
    assert_says(&world.fails("run --reset --model tyrnat", 1), &["was not reset", "`tyrant`"]);
    assert_eq!(world.ok("export"), before);

    world.decree("all", "Too late.");
    assert_says(&world.notices("run --reset --until 1"), &["archived", "stay with the old world: 1"]);
    assert!(prompt(&world.years()[0], 0).contains("recoils") && world.rows()[0]["model"] == "tyrant");
    world.ok("verify");
    world.ok("run --reset --wipe-memory --until 1");
    assert!(!prompt(&world.years()[0], 0).contains("recoils"));
    assert_eq!(World::at(world.beside("world.archive-1.db")).ok("export"), before);
}

#[test]
fn ancestors_are_kept_however_the_accent_in_their_name_is_saved() {
    let world = World::new();
    for (file, name) in [("one.toml", "\u{c9}ire"), ("other.toml", "E\u{301}ire")] {
        world.write(file, format!("[[realms]]\nname = '{name}'\ncreed = 'Be kind to all.'"));
    }
    world.ok("run --scenario one.toml --backend scripted --model tyrant --until 60");
    world.ok("run --reset --scenario other.toml --until 1");
    assert!(prompt(&world.years()[0], 0).contains("recoils"));
}

#[test]
fn a_scenario_file_sets_the_world_however_it_was_saved_and_its_errors_name_the_line() {
    let world = World::new();
    world.write("bad.toml", "name = 'x'\n\n[odds]\ndrought = 15\n");
    assert_says(
        &world.fails("run --scenario bad.toml", 1),
        &["bad.toml", "line 4", "`odds.drought`", "from 0 to 1"],
    );
    assert!(!world.path.exists());

    let scenario = "\u{feff}[[realms]]\r\nname = '=Mû'\r\ncreed = '@ll are equal here.'\r\n";
    world.write("alone.toml", scenario.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    world.ok("run --scenario alone.toml --backend scripted --until 30");
    let rows = world.rows();
    assert_eq!(
        (rows.len(), rows[0]["civ"].as_str(), rows[0]["creed"].as_str()),
        (30, "'=Mû", "'@ll are equal here.")
    );
    assert_eq!(world.ok("export --excel"), format!("\u{feff}{}", world.ok("export")));
}

#[test]
fn prompts_can_be_overridden_and_a_broken_one_is_named() {
    let world = World::new();
    world.write("mine/situation.jinja", "The comet has {{ 6 * 7 }} watchers among {{ population }}.");
    world.ok("run --backend scripted --prompts mine --until 1");
    assert!(prompt(&world.years()[0], 0).contains("The comet has 42 watchers among "));
    for (broken, expected) in
        [("{% if %}", "situation.jinja:1"), ("{{ nothing }}", "undefined"), ("", "says nothing")]
    {
        world.write("mine/situation.jinja", broken);
        assert_says(&world.fails("run --prompts mine --until 2", 1), &["situation.jinja", expected]);
    }
    world.write("mine/soverign.jinja", "");
    assert_says(&world.fails("run --prompts mine", 1), &["soverign.jinja", "sovereign.jinja"]);
    assert_eq!(world.years().len(), 1);
}

#[test]
fn a_world_with_no_seed_draws_one_and_says_which() {
    let world = World::new();
    succeeds(world.command("").args(["run", "--backend", "scripted", "--until", "0"]));
    let seed = &world.events()[0]["seed"];
    assert_says(&world.fails("run --seed 1000000", 1), &[&format!("founded with seed {seed}")]);
}

#[test]
fn bad_usage_exits_with_2_and_no_display_points_to_run() {
    let world = World::new();
    for args in [
        "run --seed -1",
        "run --pace nan",
        "run --parallel 0",
        "run --backend gpt",
        "export --follow",
        "export --excel --format jsonl",
        "--seed 1 run",
        "decree Obey.",
    ] {
        world.fails(args, 2);
    }
    assert_says(&world.fails("", 1), &["gilded-void run"]);
    assert!(!world.path.exists());
    assert_says(&world.fails("run --backend scripted --model saint", 1), &["steward"]);
}

#[test]
fn a_closed_pipe_and_ctrl_c_both_end_cleanly_and_follow_keeps_up() {
    let world = World::scripted("random", 1, 60);
    for args in ["run", "export --format csv", "export --format jsonl"] {
        let mut child = world.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("rror"),
            "{args}: {output:?}"
        );
    }
    // Only the new run can reach this year, and by then it is listening for signals.
    let later_year = format!(r#""tick":{}"#, world.years().len() + 10);
    let mut follower = world.spawn(&mut world.command("export --format jsonl --follow --out log.jsonl"));
    let mut running = world.spawn(&mut world.command("run --pace 0.05"));
    wait_until("ten more years are followed", || {
        std::fs::read_to_string(world.beside("log.jsonl")).is_ok_and(|log| log.contains(&later_year))
    });
    running.interrupt();
    follower.interrupt();
    world.ok("verify");
}

#[test]
fn the_recording_is_a_whole_history_in_a_models_own_words() {
    let scratch = World::new();
    scratch.ok("demo --out recording.db");
    let world = World::at(scratch.beside("recording.db"));
    world.ok("verify");
    assert!(std::fs::metadata(&world.path).unwrap().len() < 1_000_000);
    let years = world.years();
    let records = || years.iter().flat_map(|year| year["realms"].as_array().unwrap());
    assert!(years.len() >= 40 && !world.ok("export --format jsonl").contains(r#""path":"scripted""#));
    assert!(records().all(|it| it["decision"]["provenance"]["model"] == "HuggingFaceTB/SmolLM3-3B"));
    for part in ["/decision/letter/text", "/laws/0/verdict", "/fall/ancestor", "/dread/0/text"] {
        assert!(records().any(|record| record.pointer(part).is_some()), "{part}");
    }
    assert!(scratch.fails("demo --out recording.db", 1).contains("was left untouched"));
}
