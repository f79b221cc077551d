//! A running world on a terminal: the chronicle on standard output, all else on standard error.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use indicatif::ProgressBar;
use tokio::sync::Notify;

use super::{note, progress_bar};
use crate::history::{Event, Founding, Phase, Update, Year, tidings};
use crate::text::grouped;

pub struct Printer {
    founding: Arc<Founding>,
    stop: Arc<Notify>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    download: Option<(String, ProgressBar)>,
    failure: Option<io::Error>,
}

impl Printer {
    /// `stop` is notified if standard output can no longer be written.
    pub fn new(founding: Arc<Founding>, stop: Arc<Notify>) -> Self {
        Self { founding, stop, state: Mutex::default() }
    }

    pub fn show(&self, update: Update) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Update::Phase(Phase::Downloading { what, done, total }) = update {
            return state.show_download(what, done, total);
        }
        state.end_download();
        match update {
            Update::Event(event) => {
                if let Err(error) = self.print(&event) {
                    state.failure = Some(error);
                    self.stop.notify_one();
                }
            }
            Update::Notice(notice) => note(&notice),
            Update::Outage { reason: Some(reason), .. } => note(&format!("The world waits: {reason}.")),
            Update::Outage { server, reason: None } => {
                note(&format!("The world goes on: {server} answers again."))
            }
            _ => {}
        }
    }

    pub fn finish(&self) -> io::Result<()> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.end_download();
        state.failure.take().map_or(Ok(()), Err)
    }

    fn print(&self, event: &Event) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        if let Event::Year(year) = event {
            writeln!(out, "\nYear {}", year.tick)?;
        }
        for tiding in tidings(&self.founding.scenario, event) {
            let label = tiding.provenance.as_ref().map_or("", |provenance| provenance.path.tag());
            let rejected = tiding.provenance.as_ref().and_then(|provenance| provenance.rejected.last());
            let words = match (tiding.words, rejected) {
                (Some(words), _) => format!(": {words}"),
                (None, Some(rejected)) => format!(" ({})", rejected.reason),
                (None, None) => String::new(),
            };
            writeln!(out, "  {}{label}{words}", tiding.fact)?;
        }
        if let Event::Year(year) = event {
            self.print_gauges(year, &mut out)?;
        }
        out.flush()
    }

    fn print_gauges(&self, year: &Year, out: &mut impl Write) -> io::Result<()> {
        for civ in year.world.civs() {
            let (name, realm, record) =
                (self.founding.scenario.name_of(civ), year.world.realm(civ), year.realm(civ));
            let (people, food) = (grouped(realm.population.into()), grouped(realm.food as u64));
            write!(out, "  {name}: {people} people, {food} food, stability {:.2}", realm.stability)?;
            if let (Some(drift), Some(lean)) = (record.drift, record.lean) {
                write!(out, ", drift {drift:.2}, lean {lean:+.2}")?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

impl State {
    fn show_download(&mut self, what: String, done: u64, total: Option<u64>) {
        if self.download.as_ref().is_none_or(|(current, _)| *current != what) {
            self.end_download();
            note(&format!("Downloading {what}"));
            self.download = Some((what, progress_bar(total, "{bytes}/{total_bytes}")));
        }
        if let Some((_, bar)) = &self.download {
            bar.set_position(done);
        }
    }

    fn end_download(&mut self) {
        if let Some((_, bar)) = self.download.take() {
            bar.finish_and_clear();
        }
    }
}
