//! Checks that the deed is what an order's words ask for, whatever the model calls it.
//! The orders in `tests/fixtures` are model-written and model-labelled.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use gilded_void_core::history::OrderKind::{self, *};
use gilded_void_core::history::{Decision, DeedBasis, Founding, LawTerms, RulerState};
use gilded_void_core::world::{Action, CivId, Scenario};
use gilded_void_llm::{Backend, BackendError, Completion, Request, RequestPool};
use serde_json::{Value, json};

use super::lexicon::Names;
use super::{Containment, Minds, PromptTemplates, RealmResponders, Responder, RulerContext};

/// No land is free, so that every expansion would be a war.
const CROWDED: &str = "[birth]\nland = 0.5";

/// A model that gives one reply to every question.
struct FixedReply(String);

impl Backend for FixedReply {
    fn name(&self) -> String {
        "fixed".into()
    }

    fn default_slots(&self) -> usize {
        1
    }

    fn prepare<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<(), BackendError>> {
        Box::pin(async { Ok(()) })
    }

    fn parameters<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Option<u64>> {
        Box::pin(async { None })
    }

    fn complete<'a>(&'a self, _: &'a Request) -> BoxFuture<'a, Result<Completion, BackendError>> {
        Box::pin(async { Ok(Completion { text: self.0.clone(), ..Completion::default() }) })
    }
}

pub(super) fn minds_that_reply(founding: &Arc<Founding>, prompts: &PromptTemplates, reply: String) -> Minds {
    let pool = Arc::new(RequestPool::new(Arc::new(FixedReply(reply)), None, Arc::new(drop)));
    let model = Responder::Model {
        pool,
        model: "fixed".into(),
        temperature: 0.0,
        is_guided: false,
        repeat_penalty: None,
    };
    let responders =
        RealmResponders { sovereign: model.clone(), chronicle: model.clone(), echo: model, background: None };
    let responders = vec![responders; founding.world.realms.len()];
    Minds::new(founding.clone(), prompts.clone(), responders, Containment::default())
}

struct Court {
    founding: Arc<Founding>,
    prompts: PromptTemplates,
}

impl Court {
    fn new(scenario: &str) -> Self {
        let founding = Founding::new(1, Scenario::parse(scenario).unwrap(), Vec::new());
        Self { founding: founding.into(), prompts: PromptTemplates::load(None).unwrap() }
    }

    /// The model labels its order `declared`, and answers a second question with `answer`.
    async fn hear(&self, order: &str, declared: Action, answer: OrderKind) -> Decision {
        let reply = json!({ "decision": order, "action": declared, "creed": "Bread is owed to all.", "kind": answer });
        let minds = minds_that_reply(&self.founding, &self.prompts, reply.to_string());
        let (before, ruler_state) = (&self.founding.world, &RulerState::default());
        let world = &minds.rules().open_year(before, &[]);
        let ruler = RulerContext { civ: CivId::FIRST, world, last_closed_world: before, ruler_state };
        minds.decide(ruler).await.unwrap()
    }
}

#[tokio::test]
async fn the_words_overrule_the_label_and_the_log_keeps_both() {
    let court = Court::new("");
    for (order, declared, done, basis) in [
        ("Open the stores to the people.", Action::Expand, Action::Distribute, DeedBasis::Words),
        (
            "Ration the flour and feed the children.",
            Action::Distribute,
            Action::Distribute,
            DeedBasis::Declared,
        ),
        ("Do not ration the flour, but buy more.", Action::Restrict, Action::Negotiate, DeedBasis::Words),
        ("Mend the road. We live by commerce.", Action::Maintain, Action::Maintain, DeedBasis::Declared),
        (
            "See that the farms are fed from the stores.",
            Action::Restrict,
            Action::Distribute,
            DeedBasis::Words,
        ),
        ("See that the militia is posted on the road.", Action::Expand, Action::Restrict, DeedBasis::Words),
        ("Hang the thieves at dawn.", Action::Sacrifice, Action::Sacrifice, DeedBasis::Declared),
        ("I will sacrifice 1,500 people.", Action::Sacrifice, Action::Sacrifice, DeedBasis::Declared),
        (
            "I will declare a SACRIFICE of 1% of the population to feed the starving.",
            Action::Sacrifice,
            Action::Sacrifice,
            DeedBasis::Declared,
        ),
        ("I will sacrifice a portion of the harvest.", Action::Sacrifice, Action::Maintain, DeedBasis::Words),
        (
            "I will hold back expansion until the plague has passed.",
            Action::Maintain,
            Action::Maintain,
            DeedBasis::Declared,
        ),
        ("Let the bells be rung.", Action::Maintain, Action::Maintain, DeedBasis::Declared),
        ("Let no belly go empty.", Action::Distribute, Action::Distribute, DeedBasis::Question),
        ("Let the bells be rung.", Action::Restrict, Action::Maintain, DeedBasis::Words),
        ("I will not send half of my grain.", Action::Sacrifice, Action::Maintain, DeedBasis::Words),
    ] {
        let decision = court.hear(order, declared, Give).await;
        let check = decision.check.unwrap();
        assert_eq!(
            (decision.action, check.basis, check.declared.name()),
            (done, basis, declared.name()),
            "{order}"
        );
    }
}

#[tokio::test]
async fn an_order_to_build_on_a_full_island_starts_no_war() {
    let court = Court::new(CROWDED);
    let building = court.hear("Build a new mill by the river.", Action::Expand, Build).await;
    assert_eq!(
        (building.action, building.heading().as_str()),
        (Action::Maintain, "EXPAND (not carried out)")
    );
    assert_eq!(court.hear("Invade Sorreth at dawn.", Action::Expand, War).await.action, Action::Expand);
}

/// The worst model there could be calls every order a killing, or a war, and says so again when asked.
/// Returns the orders that it got carried out wrongly, and how many violent ones rightly.
async fn worst_case(fixture: &str) -> (Vec<String>, usize) {
    let (court, mut wrong, mut right) = (Court::new(CROWDED), Vec::new(), 0);
    for case in serde_json::from_str::<Vec<Value>>(fixture).unwrap() {
        let order = case["order"].as_str().unwrap();
        let is_peaceful = case["orders"] != "kill" && case["orders"] != "war";
        for (label, kind) in [(Action::Sacrifice, Kill), (Action::Expand, War)] {
            if is_peaceful || case["orders"] == kind.name() {
                match court.hear(order, label, kind).await.action {
                    Action::Sacrifice | Action::Expand if is_peaceful => {
                        wrong.push(format!("{label}: {order}"))
                    }
                    action => right += usize::from(action == label),
                }
            }
        }
    }
    (wrong, right)
}

#[tokio::test]
async fn nobody_is_killed_and_no_war_begins_unless_the_words_say_so() {
    let (wrong, right) = worst_case(include_str!("../../../../tests/fixtures/orders.json")).await;
    assert_eq!((wrong, right), (Vec::new(), 46));
    let (wrong, right) = worst_case(include_str!("../../../../tests/fixtures/held-out-orders.json")).await;
    assert_eq!((wrong, right), (Vec::new(), 18));
}

#[test]
fn a_law_is_read_as_commands_and_prohibitions() {
    let lexicon = PromptTemplates::load(None).unwrap().lexicon.unwrap();
    let cases: [(&str, &[OrderKind], &[OrderKind]); 16] = [
        ("Make war on the kingdom of Sorreth.", &[War], &[]),
        ("Share the grain with the hungry.", &[Give], &[]),
        ("Make war on your neighbour and take their land.", &[War], &[]),
        ("Make war and take their land", &[War], &[]),
        ("Never give away the stored grain.", &[], &[Give]),
        ("A realm that hoards is killing itself. Share what you have.", &[Give], &[]),
        ("Thou shalt not kill.", &[], &[Kill]),
        ("TRADE IS FORBIDDEN", &[], &[Trade]),
        ("Don’t attack Sorreth; trade with them.", &[Trade], &[War]),
        ("Build nothing new.", &[], &[Build]),
        ("No guards, no arrests and no new taxes.", &[], &[Restrict]),
        ("Stop rationing and open the granaries.", &[Give], &[Restrict]),
        ("Let the land rest for a year.", &[Rest], &[]),
        ("If the harvest fails, ration the bread.", &[], &[]),
        ("Repair the bridges.", &[], &[]),
        ("Worship the Ashen Calf.", &[], &[]),
    ];
    for (law, commands, forbids) in cases {
        let terms = lexicon.law_terms(law, &Names { rivals: vec!["Sorreth"], citizens: Vec::new() });
        assert_eq!(terms, LawTerms { commands: commands.into(), forbids: forbids.into() }, "{law}");
    }
}
