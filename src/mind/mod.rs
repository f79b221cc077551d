//! The minds: prompts in, validated replies out, with provenance on every text.

mod ancestors;
mod citizens;
mod facts;
mod narrators;
mod prompts;
mod reply;
mod scripted;
mod sovereign;
mod summaries;
mod voice;

#[cfg(test)]
mod prompt_tests;

use std::sync::Arc;

pub use ancestors::remembered_as;
pub use facts::Standing;
pub use prompts::Prompts;
pub use summaries::SummaryJob;
pub use voice::Voice;

use crate::history::Founding;
use crate::world::{CivId, Rules, Scenario};

/// Every mind of one world. Its methods are spread over this module, one file for each tier.
pub struct Minds {
    founding: Arc<Founding>,
    prompts: Prompts,
    voices: Vec<Voices>,
}

/// Who speaks for one realm. The Sovereign also prays, and tells its own history.
#[derive(Clone)]
pub struct Voices {
    pub sovereign: Voice,
    pub chronicle: Voice,
    pub echo: Voice,
}

impl Minds {
    /// `voices` has one entry for each realm.
    pub fn new(founding: Arc<Founding>, prompts: Prompts, voices: Vec<Voices>) -> Self {
        Self { founding, prompts, voices }
    }

    pub fn rules(&self) -> Rules<'_> {
        Rules { scenario: self.scenario(), seed: self.founding.seed }
    }

    pub fn scenario(&self) -> &Scenario {
        &self.founding.scenario
    }

    fn voices(&self, civ: CivId) -> &Voices {
        &self.voices[civ.index()]
    }
}
