//! `decree`, `repeal` and `act`: the Architect at a terminal.

use std::io::{self, Write};
use std::path::Path;

use super::BadUsage;
use crate::history::{Command, CommandId, Timeline, Will};
use crate::store::{Reader, WorldFile};
use crate::world::Act;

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
    let queued = reader.enqueue(Command::addressed(&scenario, to, will).map_err(BadUsage::from)?)?;
    Ok(writeln!(io::stdout(), "{}", queued.receipt(&scenario))?)
}
