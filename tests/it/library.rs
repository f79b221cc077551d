//! The public library, and its two examples.

use std::path::Path;
use std::process::Command;

use gilded_void::{Action, Order, Ruler, RulerError, Situation, TextSource};

use crate::support::{World, assert_says, fails, succeeds};

struct Closure(&'static str, fn(&Situation) -> Result<Order, RulerError>);

impl Ruler for Closure {
    fn name(&self) -> &str {
        self.0
    }

    fn decide(&mut self, situation: &Situation) -> Result<Order, RulerError> {
        self.1(situation)
    }
}

/// `tests/run` builds the examples. `cargo test` does too, unless it is given a filter or a target.
fn example(name: &str, world: &World) -> Command {
    let program = Path::new(env!("CARGO_BIN_EXE_gilded-void"));
    let mut command = Command::new(program.with_file_name("examples").join(name));
    command.arg(&world.path);
    command
}

#[test]
fn one_example_rules_a_world_that_the_other_reads_and_the_program_goes_on_with() {
    let world = World::new();
    assert_says(&succeeds(&mut example("own_ruler", &world)), &["After 40 years, Valdris", "Sorreth"]);
    assert_says(&fails(&mut example("own_ruler", &world), 1), &["already a world"]);

    let read = succeeds(&mut example("read_years", &world));
    assert_eq!(read.lines().count(), 1 + 2 * 40);
    assert_says(&read, &["Seed 7, rules version 3", "RESTRICT   Ration what is left. [scripted]"]);

    assert_says(&world.fails("run --until 41", 1), &["no script is named thrifty", "Choose steward"]);
    world.ok("run --until 41 --model steward");
    assert_says(&world.ok("verify"), &["recomputed: 41"]);
}

#[test]
fn the_years_are_those_of_the_csv_export() {
    let world = World::new();
    world.write("world.db", include_bytes!("../fixtures/format-1/laws/world.db"));
    let years: Vec<_> = gilded_void::World::open(&world.path).unwrap().years().map(Result::unwrap).collect();
    let records: Vec<_> =
        years.iter().flat_map(|year| year.realms.iter().map(|it| (year.tick, it))).collect();
    let rows = world.rows();
    assert_eq!(records.len(), rows.len());

    for ((tick, record), row) in records.into_iter().zip(&rows) {
        let words =
            |text: &Option<gilded_void::Text>| text.clone().map(|text| text.words).unwrap_or_default();
        for (column, value) in [
            ("tick", tick.to_string()),
            ("civ", record.realm.name.clone()),
            ("era", record.realm.era.to_string()),
            ("population", record.realm.population.to_string()),
            ("action", record.action.to_string()),
            ("decision", words(&record.decision)),
            ("creed", words(&record.creed)),
            ("chronicle", words(&record.chronicle)),
            ("laws", record.laws.len().to_string()),
            ("collapse", record.collapse.clone().unwrap_or_default()),
        ] {
            assert_eq!(value, row[column], "{column} in year {tick}");
        }
        let decision = record.decision.as_ref().unwrap();
        assert_eq!(decision.source == TextSource::Script, row["provenance"] == "scripted");
        assert_eq!(decision.author, row["model"]);
    }
}

#[tokio::test]
async fn a_ruler_hears_its_laws_and_dread_and_may_be_run_from_async_code() {
    let world = World::new();
    let opened = gilded_void::World::found(&world.path, "calm", 1).unwrap();
    world.decree("sorreth", "Keep the peace.");
    world.ok("act --to valdris reset");
    let mut reporter = Closure("reporter", |seen| {
        let words =
            format!("Laws: {:?}.\nDread: {}. Rival: {}.", seen.laws, seen.dread.len(), seen.rivals[0].name);
        Ok(Order::new(Action::Negotiate, &words, &seen.founding_creed))
    });
    opened.run(&mut reporter, 2).unwrap();

    let last = opened.years().last().unwrap().unwrap();
    let author = |text: &Option<gilded_void::Text>| text.clone().unwrap().author;
    assert_eq!([&last.realms[0].decision, &last.realms[0].chronicle].map(author), ["reporter", "steward"]);
    let said: Vec<_> = last.realms.iter().map(|record| &record.decision.as_ref().unwrap().words).collect();
    assert_eq!(
        said,
        ["Laws: []. Dread: 1. Rival: Sorreth.", r#"Laws: ["Keep the peace."]. Dread: 0. Rival: Valdris."#]
    );
    assert!(last.realms.iter().all(|record| record.action == Action::Negotiate && record.drift < Some(1e-6)));
}

#[test]
fn a_ruler_that_fails_stops_the_run_and_loses_no_year() {
    let world = World::new();
    let opened = gilded_void::World::found(&world.path, "calm", 1).unwrap();
    let tiring = Closure("tiring", |seen| match seen.tick {
        ..4 => Ok(Order::new(Action::Maintain, "Rest.", "Rest is good.")),
        _ => Err("out of ideas".into()),
    });
    let mute = |_: &Situation| Ok(Order::new(Action::Maintain, " \n", "Silence is good."));
    for (mut ruler, expected) in [
        (tiring, "tiring gave Valdris no order in year 4: out of ideas"),
        (Closure("mute", mute), "its decision has 0 characters"),
        (Closure("Steward", mute), "is a built-in script"),
        (Closure(" ", mute), "name is empty"),
    ] {
        assert_says(&opened.run(&mut ruler, 10).unwrap_err().to_string(), &[expected]);
        assert_eq!(opened.years().count(), 3);
    }
    world.ok("verify");
}

#[test]
fn a_run_with_no_year_to_run_leaves_the_world_as_it_was() {
    let world = World::scripted("steward", 1, 3);
    let before = world.events();
    let mut unasked = Closure("unasked", |_| Err("it was asked".into()));
    gilded_void::World::open(&world.path).unwrap().run(&mut unasked, 3).unwrap();
    assert!(world.events() == before);
}

#[test]
fn a_ruler_may_start_a_runtime_and_its_panic_reaches_the_caller() {
    let world = World::new();
    let opened = gilded_void::World::found(&world.path, "calm", 1).unwrap();
    let mut ruler = Closure("fragile", |seen| {
        assert!(seen.tick < 3, "the ruler's own panic");
        Ok(tokio::runtime::Runtime::new()?
            .block_on(async { Order::new(Action::Maintain, "Rest.", "Rest is good.") }))
    });
    let panic =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| opened.run(&mut ruler, 5))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"the ruler's own panic"));
    assert_eq!(opened.years().count(), 2);
}
