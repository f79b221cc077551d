//! Renders prompts, asks the models and validates their replies. Every text comes with its provenance.

mod ancestors;
mod audiences;
mod bystander;
mod choices;
mod court_facts;
mod deed_check;
mod deep;
mod drafts;
mod laws;
mod letters;
mod lexicon;
mod narrators;
mod petitions;
mod prompt_facts;
mod prompt_files;
mod prompts;
mod proposal_cues;
mod reply;
mod responder;
mod scripted;
mod scripted_letters;
mod sovereign;
mod summaries;

#[cfg(test)]
mod deed_tests;
#[cfg(test)]
mod letter_tests;
#[cfg(test)]
mod petition_tests;
#[cfg(test)]
mod prompt_tests;

use std::sync::Arc;

pub use ancestors::embedding_text;
pub use deep::{AllowedHost, AllowlistClient, Containment, DeepMindTurn, DreamOutcome};
pub use prompt_facts::RulerContext;
pub use prompt_files::PromptSet;
pub use prompts::PromptTemplates;
pub use reply::{MAX_SENTENCE_CHARS, RulerReply};
pub use responder::{CustomRuler, Responder};
pub use summaries::SummaryJob;

use gilded_void_core::history::Founding;
use gilded_void_core::world::{CivId, Rules, Scenario};

use crate::Observer;

/// All the minds of one world. Its methods are spread over the submodules, one for each kind of request.
pub struct Minds {
    founding: Arc<Founding>,
    prompts: PromptTemplates,
    responders: Vec<RealmResponders>,
    containment: Containment,
    /// Is sent each ruler's reply as it is written.
    draft_observer: Option<Observer>,
}

/// The responders of one realm. The Sovereign's also writes its prayers and the narrative of its fall.
#[derive(Clone)]
pub struct RealmResponders {
    pub sovereign: Responder,
    pub chronicle: Responder,
    pub echo: Responder,
    /// Only a deep ruler has one.
    pub background: Option<Responder>,
}

impl RealmResponders {
    /// The responder for background jobs.
    fn background(&self) -> &Responder {
        self.background.as_ref().unwrap_or(&self.sovereign)
    }
}

impl Minds {
    /// `responders` has one entry for each realm.
    pub fn new(
        founding: Arc<Founding>,
        prompts: PromptTemplates,
        responders: Vec<RealmResponders>,
        containment: Containment,
    ) -> Self {
        Self { founding, prompts, responders, containment, draft_observer: None }
    }

    pub fn with_drafts(self, draft_observer: Option<Observer>) -> Self {
        Self { draft_observer, ..self }
    }

    pub fn rules(&self) -> Rules<'_> {
        self.founding.rules()
    }

    pub fn scenario(&self) -> &Scenario {
        &self.founding.scenario
    }

    pub fn is_deep(&self, civ: CivId) -> bool {
        self.responders(civ).background.is_some()
    }

    fn rival_names(&self, civ: CivId) -> Vec<&str> {
        self.founding.world.others(civ).map(|rival| self.scenario().name_of(rival)).collect()
    }

    fn responders(&self, civ: CivId) -> &RealmResponders {
        &self.responders[civ.index()]
    }
}
