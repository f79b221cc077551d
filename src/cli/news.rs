//! Downloads, notices and outages, on standard error.

use std::sync::{Arc, Mutex};

use indicatif::ProgressBar;

use super::{note, progress_bar};
use crate::engine::Services;
use crate::history::{Phase, Update};
use crate::sync::lock;

#[derive(Default)]
pub struct News {
    download: Mutex<Option<(String, ProgressBar)>>,
    /// A bar that a line must not be written over.
    below: Option<ProgressBar>,
}

impl News {
    pub fn above(bar: ProgressBar) -> Self {
        Self { below: Some(bar), ..Self::default() }
    }

    /// Models and servers that report here.
    pub fn services(self) -> Services {
        Services::new(Arc::new(move |update| self.show(update)))
    }

    pub fn show(&self, update: Update) {
        let mut download = lock(&self.download);
        let goes_on =
            |name: &str| matches!(&update, Update::Phase(Phase::Downloading { what, .. }) if what == name);
        if let Some((_, bar)) = download.take_if(|(name, _)| !goes_on(name)) {
            bar.finish_and_clear();
        }
        match update {
            Update::Phase(Phase::Downloading { what, done, total }) => {
                let (_, bar) = download.get_or_insert_with(|| {
                    self.say(&format!("Downloading {what}"));
                    (what, progress_bar(total, "{bytes}/{total_bytes}"))
                });
                bar.set_position(done);
            }
            Update::Notice(notice) => self.say(&notice),
            Update::Outage { reason: Some(reason), .. } => self.say(&format!("The world waits: {reason}.")),
            Update::Outage { server, reason: None } => {
                self.say(&format!("The world goes on: {server} answers again."))
            }
            _ => {}
        }
    }

    fn say(&self, line: &str) {
        match &self.below {
            Some(bar) => bar.suspend(|| note(line)),
            None => note(line),
        }
    }
}
