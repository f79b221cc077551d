//! The minds: prompts in, validated replies out, with provenance on every text.

mod ancestors;
mod ballots;
mod citizens;
mod deep;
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
pub use deep::{AllowedHost, Containment, Envoy, InnerLife, Reverie};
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
    containment: Containment,
}

/// Who speaks for one realm. The Sovereign also prays, and tells the story of its fall.
#[derive(Clone)]
pub struct Voices {
    pub sovereign: Voice,
    pub chronicle: Voice,
    pub echo: Voice,
    /// Only a deep ruler has one.
    pub background: Option<Voice>,
}

impl Voices {
    /// Who does the work that is not waited for.
    fn background(&self) -> &Voice {
        self.background.as_ref().unwrap_or(&self.sovereign)
    }
}

impl Minds {
    /// `voices` has one entry for each realm.
    pub fn new(
        founding: Arc<Founding>,
        prompts: Prompts,
        voices: Vec<Voices>,
        containment: Containment,
    ) -> Self {
        Self { founding, prompts, voices, containment }
    }

    pub fn rules(&self) -> Rules<'_> {
        Rules { scenario: self.scenario(), seed: self.founding.seed }
    }

    pub fn scenario(&self) -> &Scenario {
        &self.founding.scenario
    }

    pub fn is_deep(&self, civ: CivId) -> bool {
        self.voices(civ).background.is_some()
    }

    fn voices(&self, civ: CivId) -> &Voices {
        &self.voices[civ.index()]
    }
}
