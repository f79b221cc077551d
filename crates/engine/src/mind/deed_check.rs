//! Checks a model's label for its order against the order's words, so that the deed is what was said.
//!
//! Violence needs both a cue word and the model's own agreement, by its label or by a second answer.

use std::sync::Arc;

use gilded_void_core::history::{Decision, Deed, DeedBasis, DeedCheck, OrderKind, OverruleKind, Provenance};
use gilded_void_core::world::{Action, DicePurpose, Target};
use gilded_void_llm::{MultipleChoice, Priority, ReplyField};
use gilded_void_text::words;
use minijinja::context;

use super::lexicon::{Names, Reading, is_in};
use super::responder::RequestSettings;
use super::{Minds, RulerContext, reply};

const QUESTION: RequestSettings =
    RequestSettings { priority: Priority::Sovereign, max_tokens: 30, temperature_scale: 0.0 };
/// As in "to the people of Sorreth".
const OBJECT_WORDS: usize = 4;

impl Minds {
    /// Replaces the deed of a model's decision with the one that its words ask for. `offered` are the deeds
    /// that this ruler may choose.
    pub(super) async fn check_deed(
        &self,
        decision: &mut Decision,
        ruler: RulerContext<'_>,
        petitioner: Option<&str>,
        offered: &[Deed],
    ) -> anyhow::Result<()> {
        let (Some(lexicon), Some(order)) = (&self.prompts.lexicon, &decision.text) else { return Ok(()) };
        let known =
            ruler.ruler_state.petitioners.hearings.iter().map(|hearing| hearing.citizen.name.as_str());
        let rivals = ruler.world.others(ruler.civ).flat_map(|rival| self.names_for(ruler.world, rival));
        let names = Names { rivals: rivals.collect(), citizens: known.chain(petitioner).collect() };
        let (declared, mut reading) = (decision.deed(), lexicon.read(order, &names));
        reading.ordered.retain(|kind| offered.contains(&kind.deed()));

        // A guided model's label is already its answer to a question about the order alone.
        let can_be_asked = !self.responders(ruler.civ).sovereign.is_guided();
        let (answer, question) = match can_be_asked && is_in_doubt(&reading, declared) {
            true => {
                self.ask_kind(order, ruler, offered).await.map(|(answer, asked)| (answer, Some(asked)))?
            }
            false => (None, None),
        };
        let (kind, basis) = settle(&reading, declared, answer);
        let target = self.target_in_words(order, kind, ruler, decision.target);
        decision.target = target.filter(|_| self.scenario().court.is_some());
        decision.choose(kind.deed());
        decision.check = Some(DeedCheck { declared, kind, basis, question });

        // The rules turn an expansion into a war once the island is full.
        if kind == OrderKind::Build && ruler.world.free_land() == 0.0 && !names.rivals.is_empty() {
            decision
                .overrule(OverruleKind::Downgraded, "no free land is left, and no war was ordered".into());
        }
        Ok(())
    }

    /// A war or a gift goes only to a realm that the words name, unless they name none and mean a war.
    fn target_in_words(
        &self,
        order: &str,
        kind: OrderKind,
        ruler: RulerContext,
        declared: Option<Target>,
    ) -> Option<Target> {
        let named: Vec<Target> = self.realms_named_in(order, ruler).map(Target::Named).collect();
        let order_words: Vec<String> = words(order).collect();
        // The first realm that is named as the object of one of these words.
        let object_of = |markers: &str| {
            let starts = (1..order_words.len()).filter(|at| is_in(markers, &order_words[at - 1]));
            let mut objects = starts.flat_map(|at| {
                let phrase =
                    order_words[at..].iter().take(OBJECT_WORDS).take_while(|word| !ends_object(word));
                (at + 1..=at + phrase.count()).map(move |end| at..end)
            });
            objects
                .find_map(|span| self.realms_named_in(&order_words[span].join(" "), ruler).next())
                .map(Target::Named)
        };
        let agreed = declared.filter(|declared| named.contains(declared));
        let is_for_a_neighbour =
            named.is_empty() && order_words.iter().any(|word| word.starts_with("neighbo"));
        match kind {
            OrderKind::War => {
                let foe = object_of("on upon against into attack invade raid conquer besiege storm plunder");
                foe.or(declared).or(named.first().copied()).or(Some(Target::Unnamed))
            }
            OrderKind::Trade => agreed.or(named.first().copied()).or(declared),
            // An order to share out grain may name a realm only to say where the grain came from.
            OrderKind::Give => object_of("to for with").or(declared.filter(|_| is_for_a_neighbour)),
            _ => None,
        }
    }

    async fn ask_kind(
        &self,
        order: &str,
        RulerContext { civ, world, .. }: RulerContext<'_>,
        offered: &[Deed],
    ) -> anyhow::Result<(Option<OrderKind>, Provenance)> {
        let is_offered = |kind: &OrderKind| *kind != OrderKind::Rest && offered.contains(&kind.deed());
        let kinds: Vec<OrderKind> = OrderKind::ALL.into_iter().filter(is_offered).collect();
        let prompt = self.prompts.prompt("deed.jinja", &[], context! { order, kinds })?;
        let field =
            ReplyField::choice(&Arc::new(MultipleChoice::among(kinds.iter().map(|kind| kind.name()))));
        let dice = self.rules().dice(world.tick, civ, DicePurpose::DeedQuestion);
        let parse = |[kind]: [String; 1], _: &str| reply::one_of(&kind, &kinds, OrderKind::name);
        let responder = &self.responders(civ).sovereign;
        responder.ask_object(prompt, [("kind", field)], QUESTION, dice, parse, |_| OrderKind::Other).await
    }
}

fn ends_object(word: &str) -> bool {
    ["from", "that", "which", "to", "and"].contains(&word)
}

/// The words ask for violence that the label does not, or the label claims a deed that has no cue at all.
fn is_in_doubt(reading: &Reading, declared: Deed) -> bool {
    let mut violent = reading.ordered.iter().filter(|kind| kind.is_violent()).peekable();
    match violent.peek() {
        Some(_) => violent.all(|kind| kind.deed() != declared),
        None => {
            reading.ordered.is_empty()
                && reading.refused.is_empty()
                && declared != Deed::Enact(Action::Maintain)
        }
    }
}

fn settle(reading: &Reading, declared: Deed, answer: Option<OrderKind>) -> (OrderKind, DeedBasis) {
    let Reading { ordered, refused, .. } = reading;
    // A small model's second answer is often wrong too, so it counts only with a cue or the label behind it.
    let is_allowed = |kind: &OrderKind| {
        ordered.contains(kind) || (kind.deed() == declared && !kind.is_violent() && !refused.contains(kind))
    };
    if let Some(kind) = answer.filter(is_allowed) {
        return (kind, DeedBasis::Question);
    }
    // Where one label covers both building and war, the graver is meant.
    let labelled = ordered.iter().filter(|kind| kind.deed() == declared).max_by_key(|kind| kind.is_violent());
    let kind =
        labelled.or(ordered.iter().find(|kind| !kind.is_violent())).copied().unwrap_or(OrderKind::Other);
    (kind, if kind.deed() == declared { DeedBasis::Declared } else { DeedBasis::Words })
}
