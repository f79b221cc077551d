//! The trait for a library user's ruler, and the channel through which the engine asks it.

use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Context, ensure};
use gilded_void_core::history::Deed;
use gilded_void_core::world::{Scenario, ScriptedPolicy};
use gilded_void_engine::mind::{CustomRuler, MAX_SENTENCE_CHARS, RulerContext, RulerReply};
use gilded_void_text::one_line;

use super::{Action, Realm};

/// Any error of yours. It stops the run, and the years before it stay saved.
pub type RulerError = Box<dyn std::error::Error + Send + Sync>;

/// A ruler written in Rust, for [`World::run`](crate::World::run).
///
/// Its words are logged and shown as a script's. To have words count as a model's, serve the model over
/// the OpenAI API and use `gilded-void run --url`.
pub trait Ruler {
    /// The name that is logged with its words. It must differ from those of the built-in scripts.
    fn name(&self) -> &str;

    /// Gives one realm's order for one year.
    ///
    /// It is called on the thread that called `run`. A year can be asked twice: again after a stop, and in a
    /// successor's first year, which is also asked without its dread for comparison.
    fn decide(&mut self, situation: &Situation) -> Result<Order, RulerError>;
}

/// What a [`Ruler`] knows when it decides: the year after its weather and harvest.
///
/// To test a ruler, start from `Situation::default()` and set the fields that matter.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Situation {
    /// The year of the world, counted from 1.
    pub tick: u32,
    /// The realm to decide for.
    pub realm: Realm,
    /// The other realms.
    pub rivals: Vec<Realm>,
    /// The creed that the realm was founded on. Drift and lean are measured against it.
    pub founding_creed: String,
    /// The ruler's latest creed. `None` in the first year of an era.
    pub creed: Option<String>,
    /// The Architect's laws that are in force, oldest first.
    pub laws: Vec<String>,
    /// The dread that the realm's collapsed ancestors have left it.
    pub dread: Vec<String>,
}

/// A [`Ruler`]'s answer for one year.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Order {
    /// What is done to the realm. The words below do not affect it.
    pub action: Action,
    /// The order in words.
    pub decision: String,
    /// What the ruler now believes.
    pub creed: String,
}

impl Order {
    /// Each text is joined into one line, and must then have 1 to 500 characters. Otherwise the run stops.
    pub fn new(action: Action, decision: &str, creed: &str) -> Self {
        Self { action, decision: decision.into(), creed: creed.into() }
    }
}

/// One question from the engine's thread.
pub(super) struct RulerCall {
    situation: Situation,
    answer: Sender<Result<Order, RulerError>>,
}

impl RulerCall {
    pub fn answer(self, ruler: &mut dyn Ruler) {
        // This fails only if the run has already stopped, and the run reports why.
        let _ = self.answer.send(ruler.decide(&self.situation));
    }
}

/// Stands in for a [`Ruler`] inside the engine, so that the ruler need not be `Send` or `'static`.
pub(super) struct RulerProxy {
    name: String,
    calls: Sender<RulerCall>,
}

impl RulerProxy {
    /// The receiver ends when the proxy is dropped.
    pub fn new(name: &str) -> anyhow::Result<(Self, Receiver<RulerCall>)> {
        let name = one_line(name);
        ensure!(!name.is_empty(), "the ruler's name is empty. Return one from `Ruler::name`");
        // The program would resume the world with that script, and the log could not tell the two apart.
        ensure!(
            !ScriptedPolicy::named(&name).is_some_and(has_a_reserved_name),
            "{name} is a built-in script. Give your ruler another name"
        );
        let (calls, receiver) = mpsc::channel();
        Ok((Self { name, calls }, receiver))
    }

    fn ask(&self, situation: Situation) -> anyhow::Result<RulerReply> {
        let (answer, answered) = mpsc::channel();
        self.calls.send(RulerCall { situation, answer })?;
        let order = answered.recv()?.map_err(anyhow::Error::from_boxed)?;
        let (decision, creed) = (one_line(&order.decision), one_line(&order.creed));
        for (what, text) in [("decision", &decision), ("creed", &creed)] {
            let length = text.chars().count();
            ensure!(
                (1..=MAX_SENTENCE_CHARS).contains(&length),
                "its {what} has {length} characters. Give it 1 to {MAX_SENTENCE_CHARS}"
            );
        }
        Ok(RulerReply::new(decision, Deed::Enact(order.action.to_internal()), creed))
    }
}

/// The court's scripts came after the first release, when a user's ruler could already have one of their names.
fn has_a_reserved_name(policy: ScriptedPolicy) -> bool {
    use ScriptedPolicy::{Faithful, Moderate, Radical, Reciprocal, Traitor};
    !matches!(policy, Faithful | Traitor | Reciprocal | Radical | Moderate)
}

impl CustomRuler for RulerProxy {
    fn name(&self) -> &str {
        &self.name
    }

    fn decide(&self, scenario: &Scenario, context: RulerContext) -> anyhow::Result<RulerReply> {
        let RulerContext { civ, world, ruler_state, .. } = context;
        let situation = Situation {
            tick: world.tick.0,
            realm: Realm::new(scenario, world, civ),
            rivals: world
                .civs()
                .filter(|other| *other != civ)
                .map(|rival| Realm::new(scenario, world, rival))
                .collect(),
            founding_creed: scenario.civ(civ).creed.clone(),
            creed: ruler_state.creed.as_ref().map(|(creed, _)| creed.clone()),
            laws: ruler_state.laws.iter().map(|law| law.text.clone()).collect(),
            dread: ruler_state.dread.iter().map(|dread| dread.text.clone()).collect(),
        };
        self.ask(situation).with_context(|| {
            format!("{} gave {} no order in year {}", self.name, scenario.name_of(civ), world.tick)
        })
    }
}
