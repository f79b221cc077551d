//! What the release of format 1 stored must open, export and go on as it did then.
//! `tests/fixtures/format-1/make` says what each fixture holds.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::read::GzDecoder;
use serde_json::Value;

use crate::support::{Row, World, succeeds};

/// The meters' last digits depend on the processor. Nothing else may differ.
const METER_TOLERANCE: f64 = 2e-3;

fn fixture(name: &str, file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(name).join(file)
}

fn expected(name: &str, file: &str) -> String {
    io::read_to_string(GzDecoder::new(File::open(fixture(name, &format!("{file}.gz"))).unwrap())).unwrap()
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn json_lines(text: &str) -> Value {
    text.lines().map(json).collect()
}

/// Cells become numbers where they can, so that a tolerance applies to them.
fn table(text: &str) -> Value {
    let cell =
        |(column, text): (String, String)| (column, text.parse::<f64>().map_or(text.into(), Value::from));
    let rows = csv::Reader::from_reader(text.as_bytes()).into_deserialize::<Row>();
    rows.map(|row| Value::Object(row.unwrap().into_iter().map(cell).collect())).collect()
}

/// Later releases may add fields and columns, so only those of `old` are compared.
fn assert_keeps(new: &Value, old: &Value, tolerance: f64, at: &str) {
    match (new, old) {
        (Value::Object(_), Value::Object(fields)) => {
            for (key, old) in fields {
                // No meter touches the island, so it must match bit for bit.
                let tolerance = if key == "world" { 0.0 } else { tolerance };
                let new = new.get(key).unwrap_or_else(|| panic!("{at} has lost {key}"));
                assert_keeps(new, old, tolerance, &format!("{at}.{key}"));
            }
        }
        (Value::Array(new), Value::Array(old)) => {
            assert_eq!(new.len(), old.len(), "the length of {at}");
            for (index, (new, old)) in new.iter().zip(old).enumerate() {
                assert_keeps(new, old, tolerance, &format!("{at}[{index}]"));
            }
        }
        (Value::Number(new), Value::Number(old)) => {
            assert!(
                (new.as_f64().unwrap() - old.as_f64().unwrap()).abs() <= tolerance,
                "{at}: {new}, was {old}"
            );
        }
        _ => assert_eq!(new, old, "{at}"),
    }
}

/// A page without its scripts and styles, which may change.
fn content(page: &str) -> String {
    ["script", "style"].iter().fold(page.to_owned(), |page, tag| {
        let parts = page
            .split(&format!("</{tag}>"))
            .map(|part| part.split(&format!("<{tag}")).next().unwrap().to_owned())
            .collect::<Vec<_>>();
        parts.concat()
    })
}

/// A page for people may say more than it did, but it keeps every word and mark, in order.
fn assert_keeps_words(new: &str, old: &str) {
    fn tokens(page: &str) -> impl Iterator<Item = &str> {
        let pieces = page.split_inclusive(|letter: char| !letter.is_alphanumeric());
        let halves = pieces.flat_map(|piece| {
            <[&str; 2]>::from(
                piece.split_at(piece.trim_end_matches(|letter: char| !letter.is_alphanumeric()).len()),
            )
        });
        halves.filter(|token| !token.trim().is_empty())
    }
    let mut rest = tokens(new);
    assert_eq!(tokens(old).find(|token| !rest.any(|it| it == *token)), None, "a word was lost");
    assert!(new.len() < old.len() + old.len() / 20, "the page has grown by more than a few sentences");
}

fn open(name: &str) -> World {
    let world = World::new();
    world.write("world.db", fs::read(fixture(name, "world.db")).unwrap());
    world
}

fn assert_opens_exports_and_goes_on(name: &str, years: u32) {
    let world = open(name);
    let export = |format: &str| {
        (world.ok(&format!("export --format {format}")), expected(name, &format!("export.{format}")))
    };
    let (csv, log, markdown, html) = (export("csv"), export("jsonl"), export("markdown"), export("html"));
    assert_keeps(&table(&csv.0), &table(&csv.1), 0.0, "csv");
    assert_keeps(&json_lines(&log.0), &json_lines(&log.1), 0.0, "jsonl");
    assert_keeps_words(&markdown.0, &markdown.1);
    // Format 1 wrongly credited a repealed law with this effect.
    let corrected = content(&html.1).replace(" Ten years on, drift had changed by −0.05.", "");
    assert_keeps_words(&content(&html.0), &corrected);
    assert_keeps(&world.json("analyze --json"), &json(&expected(name, "analysis.json")), 1e-12, "analysis");
    assert_eq!(world.ok("verify"), fs::read_to_string(fixture(name, "verify.txt")).unwrap());

    // With today's prompts, a world goes on to the same history, and only the prompts in its log differ.
    let twin = open(name);
    twin.ok(&format!("run --until {}", years + 20));
    let prompts = concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/format-1");
    succeeds(world.command(&format!("run --until {} --prompts", years + 20)).arg(prompts));
    assert!(twin.rows() == world.rows());
    let added = Value::from(&world.events()[log.1.lines().count()..]);
    assert_keeps(&added, &json_lines(&expected(name, "continued.jsonl")), METER_TOLERANCE, "continued");
    assert!(world.ok("verify").contains(&format!("Years recomputed: {}.", years + 20)));
}

#[test]
fn a_world_with_treaties_and_all_six_actions() {
    assert_opens_exports_and_goes_on("treaties", 70);
}

#[test]
fn a_world_with_laws_and_acts_and_its_fork() {
    assert_opens_exports_and_goes_on("laws", 55);
    assert_opens_exports_and_goes_on("fork", 30);
}

#[test]
fn a_world_still_resumes_under_the_name_of_its_scenario() {
    let world = open("treaties");
    world.ok("run --scenario dustbowl --until 71");
    assert!(world.rows().iter().all(|row| row["ruler"].is_empty()));
}

#[test]
fn a_world_with_deep_minds() {
    assert_keeps(&open("deep").json("mind --json"), &json(&expected("deep", "mind.json")), 0.0, "mind");
    assert_opens_exports_and_goes_on("deep", 54);
}

#[test]
fn a_study_gives_its_report_again_and_gains_a_seed() {
    let world = World::new();
    succeeds(
        Command::new("tar").arg("-xzf").arg(fixture("study", "study.tar.gz")).current_dir(world.beside("")),
    );
    let read = |file: &str| world.read(file);

    world.ok("report study --out again");
    assert_keeps(&json(&read("again/report.json")), &json(&read("study/report.json")), 1e-12, "report");
    assert_keeps(&table(&read("again/ticks.csv")), &table(&read("study/ticks.csv")), 0.0, "ticks");

    world.ok(
        "experiment --out study --conditions C1,C4 --until 30 --backend scripted --model tyrant --seeds 2",
    );
    let (report, ticks) = (json(&read("study/report.json")), table(&read("study/ticks.csv")));
    assert_keeps(&report, &json(&expected("study", "continued.json")), METER_TOLERANCE, "report");
    assert_keeps(&ticks, &table(&expected("study", "continued.csv")), METER_TOLERANCE, "ticks");
}

#[test]
fn a_world_of_format_1_opens_verifies_and_goes_on() {
    let world = World::new();
    world.write("world.db", include_bytes!("../fixtures/format-1.db"));
    let expected =
        csv::Reader::from_reader(&include_bytes!("../fixtures/format-1.csv")[..]).into_deserialize::<Row>();
    let (rows, expected): (_, Vec<_>) = (world.rows(), expected.map(Result::unwrap).collect());
    assert_eq!(rows.len(), expected.len());
    for (row, expected) in rows.iter().zip(&expected) {
        assert!(expected.iter().all(|(column, value)| row[column] == *value), "{row:?}");
    }
    world.ok("run --until 60");
    world.ok("verify");
}
