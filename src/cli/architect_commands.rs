//! Implements the Architect's subcommands, which queue a command in the world's inbox, and `mind`.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use gilded_void_core::history::deep_mind::DeepMindView;
use gilded_void_core::history::{
    ChronicleLineKind, Command, CommandKind, Event, EventLog, QueuedCommand, chronicle_lines, realm_named,
};
use gilded_void_core::world::Proposal;
use gilded_void_store::Reader;

use super::UsageError;
use super::shutdown::until_done;

const POLL_INTERVAL: Duration = Duration::from_millis(200);

pub fn queue(path: &Path, to: &str, kind: CommandKind) -> anyhow::Result<()> {
    enqueue(&Reader::open_path(path)?, to, kind).map(drop)
}

pub fn forge(path: &Path, from: &str, to: &str, proposal: Proposal, text: String) -> anyhow::Result<()> {
    let reader = Reader::open_path(path)?;
    let from = realm_named(&reader.founding()?.scenario, from).map_err(UsageError::from)?;
    enqueue(&reader, to, CommandKind::Forge { from, proposal, text }).map(drop)
}

pub fn say(path: &Path, to: &str, message: String, wait: bool) -> anyhow::Result<()> {
    let reader = Reader::open_path(path)?;
    let (scenario, mut seq) = (reader.founding()?.scenario, reader.present()?.seq);
    let queued = enqueue(&reader, to, CommandKind::Say(message))?;
    let answer = async {
        let mut answered_year = None;
        while answered_year.is_none() {
            tokio::time::sleep(POLL_INTERVAL).await;
            seq = reader.walk(seq, &mut |_, event| {
                if matches!(&event, Event::Year(year) if year.commands.contains(&queued)) {
                    answered_year = Some(event);
                }
                Ok(())
            })?;
        }
        let lines = answered_year.iter().flat_map(|year| chronicle_lines(&scenario, year));
        for line in lines.filter(|line| line.civ.is_some_and(|civ| queued.command.to.contains(&civ))) {
            if matches!(
                line.kind,
                ChronicleLineKind::Talk
                    | ChronicleLineKind::Goal
                    | ChronicleLineKind::Decision
                    | ChronicleLineKind::Safety
            ) {
                writeln!(io::stdout(), "{line}")?;
            }
        }
        Ok(())
    };
    if wait { until_done(answer) } else { Ok(()) }
}

pub fn show_minds(path: &Path, as_json: bool) -> anyhow::Result<()> {
    let reader = Reader::open_path(path)?;
    let (scenario, present) = (reader.founding()?.scenario, reader.present()?);
    let pending = reader.commands_after(present.last_command)?;
    let views = DeepMindView::of_all(&scenario, &present, &pending)?;
    let output = if as_json {
        let fields = views.iter().map(|(name, view)| (name.to_string(), serde_json::json!(view)));
        serde_json::to_string_pretty(&fields.collect::<serde_json::Map<_, _>>())?
    } else {
        DeepMindView::all_as_text(&views)
    };
    Ok(writeln!(io::stdout(), "{output}")?)
}

fn enqueue(reader: &Reader, to: &str, kind: CommandKind) -> anyhow::Result<QueuedCommand> {
    let scenario = reader.founding()?.scenario;
    let queued = reader.enqueue(Command::addressed(&scenario, to, kind).map_err(UsageError::from)?)?;
    writeln!(io::stdout(), "{}", queued.receipt(&scenario))?;
    Ok(queued)
}
