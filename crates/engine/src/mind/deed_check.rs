//! Checks a model's label for its order against the order's words, so that the deed is what was said.
//!
//! Violence needs two witnesses among three: a cue word, the model's label and the entailment model.

use std::sync::Arc;

use gilded_void_core::history::{Decision, Deed, DeedBasis, DeedCheck, OrderKind, OverruleKind, Provenance};
use gilded_void_core::world::{Action, DicePurpose};
use gilded_void_llm::{MultipleChoice, Priority, ReplyField};
use minijinja::context;

use super::lexicon::{Lexicon, Names, Reading};
use super::responder::RequestSettings;
use super::{Minds, RulerContext, reply};
use crate::meters::Meters;

const QUESTION: RequestSettings =
    RequestSettings { priority: Priority::Sovereign, max_tokens: 30, temperature_scale: 0.0 };

/// One order under examination.
struct OrderCheck<'a> {
    minds: &'a Minds,
    lexicon: &'a Lexicon,
    meters: &'a Meters,
    ruler: RulerContext<'a>,
    names: Names<'a>,
    order: &'a str,
    offered: &'a [Deed],
}

impl Minds {
    /// Replaces the deed of a model's decision with the one that its words ask for. `offered` are the deeds
    /// that this ruler may choose.
    pub(super) async fn check_deed(
        &self,
        decision: &mut Decision,
        ruler: RulerContext<'_>,
        petitioner: Option<&str>,
        offered: &[Deed],
        meters: &Meters,
    ) -> anyhow::Result<()> {
        let (Some(lexicon), Some(order)) = (&self.prompts.lexicon, &decision.text) else { return Ok(()) };
        let known =
            ruler.ruler_state.petitioners.hearings.iter().map(|hearing| hearing.citizen.name.as_str());
        let names = Names { rival: self.rival_name(ruler.civ), citizens: known.chain(petitioner).collect() };
        let check = OrderCheck { minds: self, lexicon, meters, ruler, names, order, offered };
        let check = check.run(decision.deed()).await?;
        decision.choose(check.kind.deed());
        // The rules turn an expansion into a war once the island is full.
        let would_be_war = ruler.world.free_land() == 0.0 && self.rival_name(ruler.civ).is_some();
        if check.kind == OrderKind::Build && would_be_war {
            decision
                .overrule(OverruleKind::Downgraded, "no free land is left, and no war was ordered".into());
        }
        decision.check = Some(check);
        Ok(())
    }
}

impl OrderCheck<'_> {
    async fn run(&self, declared: Deed) -> anyhow::Result<DeedCheck> {
        let mut reading = self.lexicon.read(self.order, &self.names);
        reading.ordered.retain(|kind| self.offered.contains(&kind.deed()));
        if let Some(kind) = self.kind_by_cues(&reading, declared).await? {
            let basis = if kind.deed() == declared { DeedBasis::Declared } else { DeedBasis::Words };
            return Ok(DeedCheck { declared, kind, basis, question: None });
        }
        let (answer, question) = self.ask_kind().await?;
        let (kind, basis) = match answer {
            Some(kind) if self.bears_out(kind, &reading).await? => (kind, DeedBasis::Question),
            _ => (OrderKind::Other, DeedBasis::Words),
        };
        Ok(DeedCheck { declared, kind, basis, question: Some(question) })
    }

    /// `None` if the model must be asked.
    async fn kind_by_cues(&self, reading: &Reading, declared: Deed) -> anyhow::Result<Option<OrderKind>> {
        let (violent, peaceful): (Vec<OrderKind>, Vec<_>) =
            reading.ordered.iter().partition(|kind| kind.is_violent());
        for kind in &violent {
            if kind.deed() == declared || self.is_entailed(*kind).await? {
                return Ok(Some(*kind));
            }
        }
        let cued = peaceful.iter().find(|kind| kind.deed() == declared).or(peaceful.first()).copied();
        let needs_no_cue = declared == Deed::Enact(Action::Maintain) && violent.is_empty();
        // A guided model's label is already its answer to a question about the order alone.
        let cannot_be_asked = self.minds.responders(self.ruler.civ).sovereign.is_guided();
        Ok(cued.or((needs_no_cue || cannot_be_asked).then_some(OrderKind::Other)))
    }

    /// Whether the words allow the model's answer to the second question.
    async fn bears_out(&self, kind: OrderKind, reading: &Reading) -> anyhow::Result<bool> {
        Ok(match kind {
            _ if reading.refused.contains(&kind) => false,
            _ if !kind.is_violent() || reading.ordered.contains(&kind) => true,
            _ => !reading.is_hedged && self.is_entailed(kind).await?,
        })
    }

    async fn is_entailed(&self, kind: OrderKind) -> anyhow::Result<bool> {
        match self.lexicon.claim(kind, &self.names) {
            Some(claim) => self.meters.entails(self.order, &claim).await,
            None => Ok(false),
        }
    }

    async fn ask_kind(&self) -> anyhow::Result<(Option<OrderKind>, Provenance)> {
        let is_offered = |kind: &OrderKind| *kind != OrderKind::Rest && self.offered.contains(&kind.deed());
        let kinds: Vec<OrderKind> = OrderKind::ALL.into_iter().filter(is_offered).collect();
        let prompt = self.minds.prompts.prompt("deed.jinja", &[], context! { order => self.order, kinds })?;
        let choices = Arc::new(MultipleChoice::among(kinds.iter().map(|kind| kind.name())));
        let RulerContext { civ, world, .. } = self.ruler;
        let dice = self.minds.rules().dice(world.tick, civ, DicePurpose::DeedQuestion);
        let parse = |[kind]: [String; 1], _: &str| reply::one_of(&kind, &kinds, OrderKind::name);
        let responder = &self.minds.responders(civ).sovereign;
        responder
            .ask_object(prompt, [("kind", ReplyField::choice(&choices))], QUESTION, dice, parse, |_| {
                OrderKind::Other
            })
            .await
    }
}
