//! A running world on a terminal: the chronicle on standard output, all else on standard error.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use super::news::News;
use crate::history::{Event, Founding, Phase, Update, Year, tidings};
use crate::sync::lock;

pub struct Printer {
    founding: Arc<Founding>,
    stop: Arc<Notify>,
    news: News,
    failure: Mutex<Option<io::Error>>,
}

impl Printer {
    /// `stop` is notified if standard output can no longer be written.
    pub fn new(founding: Arc<Founding>, stop: Arc<Notify>) -> Self {
        Self { founding, stop, news: News::default(), failure: Mutex::default() }
    }

    pub fn show(&self, update: Update) {
        self.news.show(update.clone());
        if let Update::Event(event) = update
            && let Err(error) = self.print(&event)
        {
            *lock(&self.failure) = Some(error);
            self.stop.notify_one();
        }
    }

    pub fn finish(&self) -> io::Result<()> {
        self.news.show(Update::Phase(Phase::Finished));
        lock(&self.failure).take().map_or(Ok(()), Err)
    }

    fn print(&self, event: &Event) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        if let Event::Year(year) = event {
            writeln!(out, "\nYear {}", year.tick)?;
        }
        for tiding in tidings(&self.founding.scenario, event) {
            writeln!(out, "  {tiding}")?;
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
            write!(out, "  {name}: {}", realm.gauges())?;
            if let (Some(drift), Some(lean)) = (record.drift, record.lean) {
                write!(out, ", drift {drift:.2}, lean {lean:+.2}")?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
