//! `decree`, `repeal` and `act`: the Architect at a terminal.

use std::io::{self, Write};
use std::path::Path;

use super::BadUsage;
use crate::history::{Command, CommandId, Timeline, Will};
use crate::store::{Reader, WorldFile};
use crate::text::one_line;
use crate::world::{Act, CivId, Scenario};

pub fn decree(path: &Path, to: &str, text: String) -> anyhow::Result<()> {
    queue(path, to, Will::Decree(text))
}

pub fn repeal(path: &Path, law: u32) -> anyhow::Result<()> {
    queue(path, "all", Will::Repeal(CommandId(law)))
}

pub fn act(path: &Path, to: &str, act: Act) -> anyhow::Result<()> {
    queue(path, to, Will::Act(act))
}

fn queue(path: &Path, to: &str, will: Will) -> anyhow::Result<()> {
    let reader = Reader::open(&WorldFile::existing(path)?)?;
    let scenario = reader.founding()?.scenario;
    let queued = reader.enqueue(Command { to: audience(&scenario, to)?, will })?;
    Ok(writeln!(io::stdout(), "{}", queued.receipt(&scenario))?)
}

fn audience(scenario: &Scenario, to: &str) -> Result<Vec<CivId>, BadUsage> {
    if to.trim().eq_ignore_ascii_case("all") {
        return Ok(scenario.civs().collect());
    }
    Ok(vec![realm_named(scenario, to)?])
}

pub(super) fn realm_named(scenario: &Scenario, name: &str) -> Result<CivId, BadUsage> {
    scenario.civ_named(name).ok_or_else(|| {
        let names: Vec<&str> = scenario.civs().map(|civ| scenario.name_of(civ)).collect();
        BadUsage(format!("no realm is named {}. This world has {}", one_line(name), names.join(" and ")))
    })
}
