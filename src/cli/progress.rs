//! Prints downloads, notices and outages to standard error.

use std::sync::Arc;

use gilded_void_core::history::{EnginePhase, EngineUpdate};
use gilded_void_engine::SharedModels;
use indicatif::ProgressBar;
use parking_lot::Mutex;

use super::{note, progress_bar};

#[derive(Default)]
pub struct ProgressPrinter {
    download: Mutex<Option<(String, ProgressBar)>>,
    /// The caller's progress bar, which is suspended while a line is printed.
    outer_bar: Option<ProgressBar>,
}

impl ProgressPrinter {
    pub fn above(bar: ProgressBar) -> Self {
        Self { outer_bar: Some(bar), ..Self::default() }
    }

    /// Creates `SharedModels` that send their updates to this printer.
    pub fn shared_models(self) -> SharedModels {
        SharedModels::new(Arc::new(move |update| self.show(update)))
    }

    pub fn show(&self, update: EngineUpdate) {
        let mut download = self.download.lock();
        let is_downloading = |name: &str| matches!(&update, EngineUpdate::Phase(EnginePhase::Downloading { what, .. }) if what == name);
        if let Some((_, bar)) = download.take_if(|(name, _)| !is_downloading(name)) {
            bar.finish_and_clear();
        }
        match update {
            EngineUpdate::Phase(EnginePhase::Downloading { what, done, total }) => {
                let (_, bar) = download.get_or_insert_with(|| {
                    self.print_line(&format!("Downloading {what}"));
                    (what, progress_bar(total, "{bytes}/{total_bytes}"))
                });
                // Ollama tells the size of one layer at a time.
                total.into_iter().for_each(|total| bar.set_length(total));
                bar.set_position(done);
            }
            EngineUpdate::Question(question) => super::terminal_question::ask(question),
            EngineUpdate::Notice(notice) => self.print_line(&notice),
            EngineUpdate::Outage { reason: Some(reason), .. } => {
                self.print_line(&format!("The world waits: {reason}."))
            }
            EngineUpdate::Outage { server, reason: None } => {
                self.print_line(&format!("The world goes on: {server} answers again."))
            }
            _ => {}
        }
    }

    fn print_line(&self, line: &str) {
        match &self.outer_bar {
            Some(bar) => bar.suspend(|| note(line)),
            None => note(line),
        }
    }
}
