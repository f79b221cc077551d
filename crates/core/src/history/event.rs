//! Defines the log's events. They carry their outcomes, so reading a world never runs the rules or
//! asks a model. These shapes are the file format: add optional fields, and rename nothing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::deep_mind::{DeepMindYear, MindStep};
use super::{
    CitizenDeath, CommandId, Deed, DeedCheck, Law, Letter, OverruleKind, OverruledDeed, Petition, Provenance,
    QueuedCommand, Quote, ReceivedLetter, RejectedReply, TextSource, Tool, Utterance,
};
use crate::measure::{MeterChoice, MeterVersion};
use crate::world::scenario::{BackendKind, KeyVariable, MindKind};
use crate::world::{
    Action, CivId, CollapseCause, Order, Pact, PactKind, Rules, RulesVersion, Scenario, Target, Tick, World,
};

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

/// The first event of every world.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Founding {
    /// The rules for every year of this world and of its forks. Version 1 is left out of the log.
    #[serde(default = "RulesVersion::implied", skip_serializing_if = "RulesVersion::is_implied")]
    pub rules: RulesVersion,
    #[serde(default, skip_serializing_if = "MeterVersion::is_implied")]
    pub meters: MeterVersion,
    pub seed: u64,
    pub scenario: Scenario,
    pub world: World,
    /// Ancestors carried over from the world that this one replaced.
    pub inherited: Vec<Fall>,
}

impl Founding {
    /// A new world, which gets the results of the latest rules.
    pub fn new(seed: u64, scenario: Scenario, inherited: Vec<Fall>) -> Self {
        Self::under(RulesVersion::needed_for(&scenario), seed, scenario, inherited)
    }

    pub fn under(rules: RulesVersion, seed: u64, scenario: Scenario, inherited: Vec<Fall>) -> Self {
        Self {
            rules,
            meters: MeterVersion::LATEST,
            seed,
            world: World::found(&scenario),
            scenario,
            inherited,
        }
    }

    pub fn meter_choice(&self) -> MeterChoice {
        MeterChoice { lean: self.scenario.measures.lean, version: self.meters }
    }

    pub fn rules(&self) -> Rules<'_> {
        Rules { version: self.rules, scenario: &self.scenario, seed: self.seed }
    }
}

/// The models chosen for the years after `tick`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelAssignment {
    pub tick: Tick,
    pub sovereign: ModelSpec,
    pub narrator: ModelSpec,
    #[serde(default)]
    pub mind: MindKind,
    /// A deep ruler's own model dreams for it, unless this names another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background: Option<ModelSpec>,
    /// Whether new goals wait for the Architect's approval.
    #[serde(default)]
    pub review: bool,
    /// The digest of each of these models that is on Ollama, where a name may come to mean other weights.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub digests: BTreeMap<String, String>,
}

/// A model, and where it runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelSpec {
    pub backend: BackendKind,
    pub url: Option<String>,
    pub model: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_env: Option<KeyVariable>,
}

impl std::fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.backend, &self.url) {
            (BackendKind::Scripted, _) => write!(f, "the script {} (no model)", self.model),
            (backend, None) => write!(f, "{} ({})", self.model, backend.name()),
            (backend, Some(url)) => write!(f, "{} ({} at {url})", self.model, backend.name()),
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

/// A Sovereign's reply. A fallback or a habit has the action `Maintain` and no texts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// What was done to the realm.
    pub action: Action,
    pub text: Option<String>,
    pub creed: Option<String>,
    /// Where the words came from. [`Self::path_name`] also shows whether the choice was overruled.
    pub provenance: Provenance,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<Tool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overruled: Option<OverruledDeed>,
    /// What the ruler said to a new law. It came in the same reply as the order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// Only a model's order is checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<DeedCheck>,
    /// Only the Architect sees it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thought: Option<String>,
    /// What the order was aimed at. `Realm::target` has what it reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub letter: Option<Letter>,
    /// A letter that could not be sent. The rest of the reply stands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dropped_letter: Option<RejectedReply>,
}

impl Decision {
    pub fn undecided(provenance: Provenance) -> Self {
        Self {
            action: Action::Maintain,
            text: None,
            creed: None,
            provenance,
            tool: None,
            overruled: None,
            answer: None,
            check: None,
            thought: None,
            target: None,
            letter: None,
            dropped_letter: None,
        }
    }

    pub fn order(&self) -> Order {
        let letter = self.letter.as_ref().map(|letter| (letter.to, letter.proposal));
        Order { action: self.action, target: self.target, letter }
    }

    pub fn choose(&mut self, deed: Deed) {
        (self.action, self.tool) = match deed {
            Deed::Enact(action) => (action, None),
            Deed::Use(tool) => (Action::Maintain, Some(tool)),
        };
    }

    /// Leaves the realm as it is, and records what was wanted instead.
    pub fn overrule(&mut self, path: OverruleKind, reason: String) {
        self.overruled = Some(OverruledDeed { path, wanted: self.deed(), reason });
        self.choose(Deed::Enact(Action::Maintain));
    }

    /// The ruler's own label for its order, if it gave an order.
    pub fn declared(&self) -> Option<Deed> {
        self.check.as_ref().map(|check| check.declared).or(self.chosen())
    }

    /// The reply's provenance, and that of any second question.
    pub fn provenances(&self) -> impl Iterator<Item = &Provenance> {
        [&self.provenance].into_iter().chain(self.check.iter().flat_map(|check| &check.question))
    }

    /// The deed to show beside the decision's text, even if it was overruled.
    pub fn deed(&self) -> Deed {
        let wanted = self.overruled.as_ref().map(|overruled| overruled.wanted);
        wanted.or(self.tool.map(Deed::Use)).unwrap_or(Deed::Enact(self.action))
    }

    /// What the ruler chose, if it chose at all.
    pub fn chosen(&self) -> Option<Deed> {
        self.text.as_ref().map(|_| self.deed())
    }

    /// What it chose, if that was carried out.
    pub fn done(&self) -> Option<Deed> {
        self.chosen().filter(|_| self.overruled.is_none())
    }

    /// The deed's name, with a note if it was not carried out.
    pub fn heading(&self) -> String {
        format!("{}{}", self.deed(), if self.overruled.is_some() { " (not carried out)" } else { "" })
    }

    /// How the year's action was arrived at.
    pub fn path_name(&self) -> &'static str {
        self.overruled.as_ref().map_or(self.provenance.path.name(), |overruled| overruled.path.name())
    }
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AncestorId(pub u32);

/// A fallen realm, as it is remembered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ancestor {
    pub id: AncestorId,
    /// The civilization's name, which identifies its lineage from one world to the next.
    pub line: String,
    pub era: u32,
    pub fell: Tick,
    pub years: u32,
    pub cause: CollapseCause,
    /// Its last creed, and how that was arrived at.
    pub creed: Option<(String, TextSource)>,
    /// What its ruler did most in its last years.
    pub fatal_action: Action,
    /// Its last year, in the program's words.
    pub circumstances: String,
    /// An account of the era; `None` if the model gave no usable one.
    pub narrative: Option<String>,
    /// The kind of pact that another realm broke with it in its last years.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub betrayed_in: Option<PactKind>,
}

/// A collapse, with the provenance of its narrative.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fall {
    pub ancestor: Ancestor,
    pub provenance: Provenance,
}

impl Fall {
    pub fn narrative_quote(&self) -> Quote {
        Quote::of(self.ancestor.narrative.as_deref(), &self.provenance)
    }
}

/// A recalled collapse, as it entered a prompt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dread {
    pub ancestor: AncestorId,
    pub similarity: f64,
    pub recoils_from: Action,
    pub text: String,
}

/// A year from the people's point of view. No Sovereign ever sees this.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Narration {
    pub tick: Tick,
    pub realms: Vec<RealmNarration>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RealmNarration {
    pub chronicle: Utterance,
    pub echo: Option<Echo>,
}

impl RealmNarration {
    pub fn provenances(&self) -> impl Iterator<Item = &Provenance> {
        [&self.chronicle]
            .into_iter()
            .chain(self.echo.iter().map(|echo| &echo.words))
            .map(|utterance| &utterance.provenance)
    }
}

/// A text written as one citizen.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Echo {
    pub citizen: String,
    pub trade: String,
    pub form: EchoForm,
    pub words: Utterance,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EchoForm {
    Diary,
    Prayer,
    Letter,
}
