//! The Architect at a terminal: commands for the inbox, and a look into a deep ruler's mind.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use super::BadUsage;
use super::stopping::until_done;
use crate::history::psyche::Portrait;
use crate::history::{Command, Event, Queued, TidingKind, Timeline, Will, tidings};
use crate::store::Reader;

const POLL: Duration = Duration::from_millis(200);

pub fn queue(path: &Path, to: &str, will: Will) -> anyhow::Result<()> {
    enqueue(&Reader::at(path)?, to, will).map(drop)
}

pub fn say(path: &Path, to: &str, message: String, waits: bool) -> anyhow::Result<()> {
    let reader = Reader::at(path)?;
    let (scenario, mut seq) = (reader.founding()?.scenario, reader.present()?.seq);
    let queued = enqueue(&reader, to, Will::Say(message))?;
    let answer = async {
        let mut heard = None;
        while heard.is_none() {
            tokio::time::sleep(POLL).await;
            seq = reader.walk(seq, &mut |_, event| {
                if matches!(&event, Event::Year(year) if year.commands.contains(&queued)) {
                    heard = Some(event);
                }
                Ok(())
            })?;
        }
        let told = heard.iter().flat_map(|year| tidings(&scenario, year));
        for tiding in told.filter(|tiding| tiding.civ.is_some_and(|civ| queued.command.to.contains(&civ))) {
            if matches!(
                tiding.kind,
                TidingKind::Talk | TidingKind::Goal | TidingKind::Decision | TidingKind::Safety
            ) {
                writeln!(io::stdout(), "{tiding}")?;
            }
        }
        Ok(())
    };
    if waits { until_done(answer) } else { Ok(()) }
}

pub fn show_minds(path: &Path, as_json: bool) -> anyhow::Result<()> {
    let reader = Reader::at(path)?;
    let (scenario, present) = (reader.founding()?.scenario, reader.present()?);
    let pending = reader.commands_after(present.last_command)?;
    let portraits = Portrait::of_all(&scenario, &present, &pending)?;
    let shown = if as_json {
        let fields = portraits.iter().map(|(name, portrait)| (name.to_string(), serde_json::json!(portrait)));
        serde_json::to_string_pretty(&fields.collect::<serde_json::Map<_, _>>())?
    } else {
        Portrait::all_as_text(&portraits)
    };
    Ok(writeln!(io::stdout(), "{shown}")?)
}

fn enqueue(reader: &Reader, to: &str, will: Will) -> anyhow::Result<Queued> {
    let scenario = reader.founding()?.scenario;
    let queued = reader.enqueue(Command::addressed(&scenario, to, will).map_err(BadUsage::from)?)?;
    writeln!(io::stdout(), "{}", queued.receipt(&scenario))?;
    Ok(queued)
}
