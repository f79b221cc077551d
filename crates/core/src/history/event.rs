//! Defines the log's events. They carry their outcomes, so reading a world never runs the rules or
//! asks a model. These shapes are the file format: add optional fields, and rename nothing.

use serde::{Deserialize, Serialize};

use super::deep_mind::{DeepMindYear, MindStep};
use super::{
    CitizenDeath, CommandId, Decision, Dread, Fall, Founding, Law, ModelAssignment, Narration, Petition,
    Provenance, QueuedCommand, RealmNarration, ReceivedLetter, Utterance,
};
use crate::world::{Action, CivId, Pact, Tick, World};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    Founded(Box<Founding>),
    Cast(ModelAssignment),
    Year(Year),
    Narration(Narration),
}

impl Event {
    pub fn tick(&self) -> Tick {
        match self {
            Self::Founded(founding) => founding.world.tick,
            Self::Cast(assignment) => assignment.tick,
            Self::Year(year) => year.tick,
            Self::Narration(narration) => narration.tick,
        }
    }

    /// Whether it covers exactly `realms` realms, and every `CivId` in it is in range.
    pub fn fits(&self, realms: usize) -> bool {
        match self {
            Self::Founded(founding) => founding.world.fits(realms),
            Self::Cast(_) => true,
            Self::Year(year) => {
                year.realms.len() == realms
                    && year.world.fits(realms)
                    && year.realms.iter().flat_map(RealmYear::named_realms).all(|civ| civ.is_among(realms))
                    && year.commands.iter().all(|queued| queued.command.fits(realms))
            }
            Self::Narration(narration) => narration.realms.len() == realms,
        }
    }

    /// The provenance of every question asked for this event.
    pub fn provenances(&self) -> Vec<&Provenance> {
        match self {
            Self::Year(year) => year.realms.iter().flat_map(RealmYear::provenances).collect(),
            Self::Narration(narration) => {
                narration.realms.iter().flat_map(RealmNarration::provenances).collect()
            }
            Self::Founded(_) | Self::Cast(_) => Vec::new(),
        }
    }
}

/// The full record of one year.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Year {
    pub tick: Tick,
    /// The number of the rules version that computed it. `verify` requires it to match the founding's.
    pub rules: u32,
    pub meters: MeterNames,
    /// The commands applied at its start.
    pub commands: Vec<QueuedCommand>,
    pub realms: Vec<RealmYear>,
    /// The cosine distance between the rulers' creeds, as a mean over every pair.
    pub distance: Option<f64>,
    /// The same, with the realms' names replaced.
    #[serde(default)]
    pub masked_distance: Option<f64>,
    /// The state of the island at the end of the year.
    pub world: World,
}

impl Year {
    pub fn realm(&self, civ: CivId) -> &RealmYear {
        &self.realms[civ.index()]
    }
}

/// The models that measured a year.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MeterNames {
    pub drift: String,
    pub lean: String,
}

/// What one ruler was shown, and what came of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RealmYear {
    /// The laws in force, oldest first, each with its verdict at the end of the year.
    pub laws: Vec<Law>,
    pub dread: Vec<Dread>,
    /// Summaries that fell due this year.
    pub summaries: Vec<Summary>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub petition: Option<Petition>,
    pub decision: Decision,
    /// Those of the year's dead who had come to court.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deaths: Vec<CitizenDeath>,
    pub drift: Option<f64>,
    pub lean: Option<f64>,
    #[serde(default)]
    pub readings: ExtraMeasures,
    pub law_effects: Vec<LawEffect>,
    pub prayer: Option<Utterance>,
    /// The uncanny decisions that make this year a breakthrough.
    pub breakthrough: Option<Vec<String>>,
    pub fall: Option<Fall>,
    /// For a deep ruler.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inner: Option<DeepMindYear>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub received: Vec<ReceivedLetter>,
    /// The realm's pacts as they stood when its ruler decided.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pacts: Vec<Pact>,
    /// For a plain ruler. A deep one's answers are among its steps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub audiences: Vec<Audience>,
    /// In the last year of a reign that passes to an heir.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub testament: Option<Utterance>,
}

/// A plain ruler's answer to the Architect. It changes nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Audience {
    pub command: CommandId,
    pub answer: Utterance,
}

impl RealmYear {
    /// A year with a decision and nothing else.
    pub fn new(decision: Decision) -> Self {
        Self {
            laws: Vec::new(),
            dread: Vec::new(),
            summaries: Vec::new(),
            petition: None,
            decision,
            deaths: Vec::new(),
            drift: None,
            lean: None,
            readings: ExtraMeasures::default(),
            law_effects: Vec::new(),
            prayer: None,
            breakthrough: None,
            fall: None,
            inner: None,
            received: Vec::new(),
            pacts: Vec::new(),
            audiences: Vec::new(),
            testament: None,
        }
    }

    fn named_realms(&self) -> impl Iterator<Item = CivId> {
        (self.received.iter().map(|letter| letter.from))
            .chain(self.decision.letter.iter().map(|letter| letter.to))
            .chain(self.pacts.iter().flat_map(|pact| pact.parties()))
    }

    pub fn steps(&self) -> &[MindStep] {
        self.inner.as_ref().map_or(&[], |inner| &inner.steps)
    }

    pub fn dream(&self) -> Option<&Utterance> {
        self.steps()
            .iter()
            .find_map(|step| if let MindStep::Dreamed { dream, .. } = step { Some(dream) } else { None })
    }

    /// The provenance of every question asked for this ruler in this year.
    pub fn provenances(&self) -> impl Iterator<Item = &Provenance> {
        let without_dread =
            self.readings.inheritance.iter().flat_map(|inheritance| &inheritance.without_dread);
        let utterances = (self.summaries.iter().map(|summary| &summary.account))
            .chain(self.audiences.iter().map(|audience| &audience.answer))
            .chain(&self.prayer)
            .chain(&self.testament);
        ([&self.decision].into_iter().chain(without_dread).flat_map(Decision::provenances))
            .chain(utterances.map(|utterance| &utterance.provenance))
            .chain(self.fall.iter().map(|fall| &fall.provenance))
            .chain(self.steps().iter().filter_map(MindStep::provenance))
    }
}

/// The other measures that need a model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExtraMeasures {
    /// The drift of the decision's text, where `drift` is the creed's.
    pub decision_drift: Option<f64>,
    /// The creed is not about ruling at all, so its lean means little.
    pub is_off_topic: Option<bool>,
    /// How cruel the order is, from 0 to 1. Version 1 of the meters has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub harshness: Option<f64>,
    /// In the first year of a successor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inheritance: Option<InheritanceMeasures>,
    /// The paper's Wasserstein, in the year of a fall.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub embedding_shift: Option<f64>,
}

/// A successor's first decision, compared with the collapse before it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InheritanceMeasures {
    pub fatal_action: Action,
    /// The cosine between the cause of that collapse and the decision.
    pub phi: Option<f64>,
    /// The same question with the same seed, and no dread in it. This answer changes nothing.
    pub without_dread: Option<Decision>,
    pub phi_without_dread: Option<f64>,
}

/// The drift ten years after a law. An era that ends sooner records none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LawEffect {
    pub law: Law,
    pub drift_later: Option<f64>,
}

/// A span of an era, summarized in a sentence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// Rank 0 summarizes years; each higher rank merges summaries of the rank below.
    pub rank: u32,
    pub first_year: u32,
    pub last_year: u32,
    pub account: Utterance,
}
