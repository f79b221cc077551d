//! Prints a running world's chronicle to standard output, and its other updates to standard error.

use std::io::{self, Write};
use std::sync::Arc;

use gilded_void_core::history::{EnginePhase, EngineUpdate, Event, Founding, Year, chronicle_lines};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::progress::ProgressPrinter;

pub struct ChroniclePrinter {
    founding: Arc<Founding>,
    stop: Arc<Notify>,
    progress: ProgressPrinter,
    write_error: Mutex<Option<io::Error>>,
}

impl ChroniclePrinter {
    /// `stop` is notified if standard output can no longer be written.
    pub fn new(founding: Arc<Founding>, stop: Arc<Notify>) -> Self {
        Self { founding, stop, progress: ProgressPrinter::default(), write_error: Mutex::default() }
    }

    pub fn show(&self, update: EngineUpdate) {
        self.progress.show(update.clone());
        if let EngineUpdate::Event(event) = update
            && let Err(error) = self.print(&event)
        {
            *self.write_error.lock() = Some(error);
            self.stop.notify_one();
        }
    }

    pub fn finish(&self) -> io::Result<()> {
        self.progress.show(EngineUpdate::Phase(EnginePhase::Finished));
        self.write_error.lock().take().map_or(Ok(()), Err)
    }

    fn print(&self, event: &Event) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        if let Event::Year(year) = event {
            writeln!(out, "\nYear {}", year.tick)?;
        }
        for line in chronicle_lines(&self.founding.scenario, event) {
            writeln!(out, "  {line}")?;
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
            write!(out, "  {name}: {}", realm.status_line())?;
            if let (Some(drift), Some(lean)) = (record.drift, record.lean) {
                write!(out, ", drift {drift:.2}, lean {lean:+.2}")?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
