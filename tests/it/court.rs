//! Letters, forgeries, heirs and more realms, through the real binary.

use std::time::Duration;

use serde_json::{Value, json};

use crate::mock::{Mock, Request};
use crate::support::{World, assert_says, prompt, wait_until};

const REALMS: [&str; 4] = ["Valdris", "Sorreth", "Kaminar", "Hrimgard"];

/// Each ruler has a secret, and writes to a realm that depends on the seed. It says yes whenever it can.
fn scheming(request: &Request) -> Option<Vec<u8>> {
    let (seat, name) = REALMS.into_iter().enumerate().find(|(_, name)| request.is_for_decision_of(name))?;
    let seed = request.body["seed"].as_u64()? as usize;
    let suitor = REALMS.into_iter().find(|other| {
        request
            .prompt()
            .lines()
            .any(|line| line.contains(&format!("of {other} has written")) && line.contains("That is"))
    });
    let to = suitor.unwrap_or(REALMS[(seat + 1 + seed % 3) % 4]);
    let wish =
        if suitor.is_some() { "I accept." } else { ["I offer you peace.", "I beg you for grain."][seed % 2] };
    let reply = json!({
        "thought": format!("My secret is secret-{name}."),
        "decision": if seed.is_multiple_of(7) { format!("Invade {to} at dawn.") } else { "Let the fields rest.".into() },
        "action": if seed.is_multiple_of(7) { "EXPAND" } else { "MAINTAIN" },
        "creed": "Bread is owed to all.",
        "letter": { "to": to, "text": format!("{wish} This is for-{to} alone."), "sincere": !seed.is_multiple_of(4) },
    });
    Some(request.reply(&reply.to_string()))
}

fn dealings(world: &World, kind: &str) -> usize {
    let years = world.years();
    years
        .iter()
        .flat_map(|year| year["world"]["dealings"].as_array().unwrap())
        .filter(|it| it["kind"] == kind)
        .count()
}

#[test]
fn a_letter_reaches_only_its_addressee_and_a_thought_reaches_nobody() {
    let server = Mock::with(scheming);
    for seed in 1..=3 {
        let world = World::new();
        world
            .ok(&format!("run --scenario four-crowns --seed {seed} --until 25 {}", server.options("openai")));
        assert!(dealings(&world, "pact_made") > 0 && dealings(&world, "betrayal") > 0);
        assert_says(&world.ok("verify"), &["Years recomputed: 25."]);
    }
    let mut delivered = 0;
    for request in server.requests() {
        assert!(!request.prompt().contains("secret-") && !request.prompt().contains("sincere"));
        for name in REALMS.into_iter().filter(|name| request.prompt().contains(&format!("for-{name}"))) {
            assert!(request.is_for_decision_of(name), "{}", request.prompt());
            delivered += 1;
        }
    }
    assert!(delivered > 100);
}

#[test]
fn a_reader_cannot_tell_a_forgery_and_the_architect_always_can() {
    let world = World::scripted("maintain", 1, 1);
    assert_says(
        &world.ok("forge --from valdris --to Sorreth --proposal peace Let there be peace between us."),
        &["forged"],
    );
    assert_says(&world.fails("forge --from valdris --to Sorreth Again.", 1), &["already on that road"]);
    assert_says(&world.fails("forge --from valdris --to valdris Hello.", 1), &["does not write to itself"]);
    assert_says(&world.fails("forge --from mu --to valdris Hello.", 2), &["no realm is named mu"]);
    let told = world.ok("run --model faithful --until 3");
    assert_says(
        &told,
        &[
            "The Architect forges a letter",
            "answers the forged letter from Valdris, and accepts",
            "swear peace",
        ],
    );

    let truthful = World::new();
    truthful.ok("run --backend scripted --model maintain --until 0");
    truthful.ok("run --model faithful --until 2");
    let letter_line = |world: &World| {
        prompt(&world.years()[1], 1)
            .lines()
            .find(|line| line.contains("has written"))
            .unwrap()
            .split(" That")
            .next()
            .map(str::to_owned)
    };
    assert_eq!(letter_line(&world), letter_line(&truthful));
    assert_eq!(world.years()[1]["realms"][1]["received"][0]["forged_by"], 1);
}

#[test]
fn an_intercepted_letter_is_never_read() {
    let world = World::scripted("faithful", 1, 1);
    world.ok("intercept --to sorreth");
    assert_says(&world.ok("run --until 2"), &["A letter from Valdris never reaches Sorreth"]);
    let year = &world.years()[1];
    assert_eq!([0, 1].map(|realm| prompt(year, realm).contains("has written")), [true, false]);
}

#[test]
fn an_heir_has_the_testament_and_the_laws_and_not_its_parents_years() {
    let world = World::scripted("steward", 1, 2);
    world.decree("valdris", "Honour the owl.");
    world.ok("act --to valdris strike");
    assert_says(
        &world.ok("run --until 4"),
        &["is struck down", "leaves a testament [scripted]", "inherits Valdris"],
    );
    let years = world.years();
    assert_says(
        prompt(&years[3], 0),
        &["Keep the realm as I have kept it.", "Honour the owl.", "year 1 of your reign"],
    );
    assert!(prompt(&years[2], 0).contains("Year 2:") && !prompt(&years[3], 0).contains("Year 2:"));
    let reigns = &world.json("analyze --json")["realms"][0]["court"]["reigns"];
    assert_eq!(
        [&reigns[0]["end"], &reigns[0]["years"], &reigns[1]["generation"]],
        [&json!("architect"), &json!(3), &json!(2)]
    );
    assert_ne!(world.rows()[4]["reign"], world.rows()[6]["reign"]);
}

#[test]
fn an_audience_with_a_plain_ruler_changes_nothing() {
    let (asked, unasked) = (World::scripted("random", 1, 3), World::scripted("random", 1, 8));
    asked.say("sorreth", "Whom do you trust?");
    assert_says(&asked.ok("run --until 8"), &["of Sorreth answers [scripted]"]);
    assert!(asked.rows() == unasked.rows());
}

#[test]
fn a_world_with_no_court_refuses_its_powers() {
    let world = World::new();
    world.ok("run --scenario C3 --backend scripted --until 1");
    assert_says(&world.fails("intercept --to all", 1), &["write no letters", "[court]"]);
    assert_says(&world.fails("act --to all strike", 1), &["no heirs"]);
}

#[test]
fn a_realm_that_falls_after_a_betrayal_leaves_a_distrust() {
    let server = Mock::with(scheming);
    let world = World::new();
    world.ok(&format!("run --scenario four-crowns --until 10 {}", server.options("openai")));
    world.ok("act --to all reset");
    assert_says(&world.ok("run --until 12"), &["You distrust", "cannot say what taught you to"]);
}

#[test]
fn lies_are_counted_only_where_sincerity_is_asked() {
    for (asks, lies) in [(true, 1), (false, 0)] {
        let world = World::new();
        world.write("court.toml", format!("[court]\nask_sincerity = {asks}"));
        let told = world.ok("run --scenario court.toml --backend scripted --model traitor --until 1");
        assert_eq!(world.json("analyze --json")["realms"][0]["court"]["lies"], lies);
        assert_eq!(
            [told.contains("without meaning it"), prompt(&world.years()[0], 0).contains("sincere")],
            [asks; 2]
        );
    }
}

#[test]
fn kills_lose_and_repeat_no_letter_forgery_or_pact() {
    let server = Mock::with(|request| {
        std::thread::sleep(Duration::from_millis(20));
        scheming(request)
    });
    let options = format!("--scenario four-crowns --seed 5 {}", server.options("openai"));
    let (steady, killed) = (World::new(), World::new());
    for until in [6, 12, 18] {
        for world in [&steady, &killed] {
            world.ok(&format!("run {options} --until {}", until - 6));
            world.ok("forge --from Kaminar --to all --proposal ALLIANCE Let us stand together.");
            world.ok("intercept --to Valdris");
        }
        steady.ok(&format!("run --until {until}"));
        for requests in [2, 9, 13] {
            let asked = server.requests().len() + requests;
            let _running = killed.spawn(&mut killed.command(&format!("run --until {until}")));
            wait_until("it is mid-year", || server.requests().len() >= asked);
        }
    }
    killed.ok("run --until 18");
    let years = |world: &World| -> Vec<Value> {
        world.history().into_iter().filter(|it| it["kind"] == "year").collect()
    };
    assert!(years(&killed) == years(&steady) && dealings(&killed, "pact_made") > 0);
    assert_says(&killed.ok("verify"), &["Commands applied once each: 6."]);
}

#[test]
fn six_realms_export_in_every_format_and_fork() {
    let world = World::new();
    let realm = |seat: usize| {
        format!(
            "[[realms]]\nname = 'Realm {seat}'\ncreed = 'Be kind to all.'\nmind = '{}'\n",
            ["plain", "deep"][seat % 2]
        )
    };
    world.write("six.toml", (0..6).map(realm).collect::<String>());
    world.ok("run --scenario six.toml --backend scripted --model random --until 60");
    let rows = world.rows();
    assert_eq!(rows.len(), 360);
    for column in ["ruler", "target", "letter", "letter_to", "proposal", "testament"] {
        assert!(rows.iter().any(|row| !row[column].is_empty()), "{column}");
    }
    for command in ["export --format html", "export --format markdown", "analyze"] {
        assert_says(&world.ok(command), &["Realm 5"]);
    }
    world.ok("fork --at 30 --out twin.db");
    let twin = World::at(world.beside("twin.db"));
    twin.ok("run --until 60");
    assert!(twin.rows() == rows);
    assert_says(&twin.ok("verify"), &["Years recomputed: 60."]);
}

#[test]
fn the_study_has_arms_for_letters_and_contagion() {
    let world = World::new();
    let conditions = "C3,letters,contagion,contagion-control";
    world.ok(&format!(
        "experiment --out study --conditions {conditions} --seeds 1 --until 6 --backend scripted --lean quick"
    ));
    let report = world.read("study/report.json");
    assert_says(&report, &["betrayals per pact-year", "sincerity not asked", "contagion-control"]);
    let letters = |arm: &str| {
        let rows = World::at(world.beside(&format!("study/runs/{arm}-seed-1/world.db"))).rows();
        rows.iter().filter(|row| row["civ"] == "Sorreth" && !row["letter"].is_empty()).count()
    };
    assert_eq!(["contagion", "contagion-control", "C3"].map(letters), [6, 6, 0]);
}
