//! Generates a deep ruler's dreams and reflections in a background job, and audits what it claims of itself.

use futures_util::future::{OptionFuture, try_join};
use gilded_void_core::history::deep_mind::{
    ClaimAudit, DreamJob, Drive, Episode, GoalOrigin, MindStep, SelfImage,
};
use gilded_void_core::history::{Deed, Utterance};
use gilded_void_core::world::{CivId, DicePurpose, Tick, World};
use gilded_void_llm::{Priority, ReplyField};
use minijinja::context;

use super::episodic_memory::RECENT_EPISODES;
use super::goals::Wish;
use super::{DeepMindTurn, rounded};
use crate::mind::responder::RequestSettings;
use crate::mind::{Minds, RulerContext, reply, scripted};

const DREAM: RequestSettings =
    RequestSettings { priority: Priority::Summary, max_tokens: 120, temperature_scale: 1.1 };
const REFLECTION: RequestSettings = RequestSettings { temperature_scale: 0.8, ..DREAM };
/// How many of the latest years must show a trait.
const MIN_EVIDENCE_YEARS: usize = 2;
/// How fast an accepted trait grows, and the share of every other trait that remains.
const TRAIT_GROWTH: f64 = 0.3;
const TRAIT_KEPT: f64 = 0.8;

/// The result of a [`DreamJob`].
pub struct DreamOutcome {
    woven_from: Vec<Tick>,
    dream: Utterance,
    wish: Option<Wish>,
    claim: Utterance,
    /// The deed that is said to show the claim.
    proof: String,
    recent: Vec<Episode>,
}

impl Minds {
    pub async fn dream_and_reflect(&self, civ: CivId, dream_job: &DreamJob) -> anyhow::Result<DreamOutcome> {
        let responder = self.responders(civ).background();
        let dice = |purpose| self.rules().dice(dream_job.due, civ, purpose);
        let facts = context! {
            name => self.scenario().name_of(civ),
            founding_creed => self.scenario().civ(civ).creed,
            guided => responder.is_guided(),
            woven => dream_job.woven,
            recent => dream_job.recent,
            narrative => dream_job.narrative,
        };
        let dreaming = async {
            let prompt = self.prompts.prompt("dream.jinja", &["reply"], facts.clone())?;
            let dream = responder
                .ask_prose(prompt, DREAM, dice(DicePurpose::Dream), || scripted::dream(&dream_job.woven))
                .await?;
            let wishing = dream.text.as_ref().filter(|_| dream_job.has_room_for_a_goal).map(|dream| {
                self.wish(
                    responder,
                    context! { dream, ..facts.clone() },
                    dice(DicePurpose::DreamWish),
                    Drive::Curiosity,
                )
            });
            let wish = OptionFuture::from(wishing).await.transpose()?;
            anyhow::Ok((dream, wish))
        };
        // The reply is not validated here. The audit does that, and logs its reasons.
        let reflecting = async {
            let prompt = self.prompts.prompt("reflection.jinja", &["self"], facts.clone())?;
            let fields = [
                ("self", ReplyField::Sentence),
                ("shown_by", ReplyField::choice(&self.prompts.choices.deed)),
            ];
            let script = |_| scripted::reflection(&dream_job.recent);
            responder
                .ask_object(
                    prompt,
                    fields,
                    REFLECTION,
                    dice(DicePurpose::Reflection),
                    |fields, _| Ok(fields),
                    script,
                )
                .await
        };
        let ((dream, wish), (reflection, provenance)) = try_join(dreaming, reflecting).await?;
        let (text, proof) = reflection
            .map(|[claim, proof]| (gilded_void_text::clip(&gilded_void_text::one_line(&claim), 500), proof))
            .unzip();
        Ok(DreamOutcome {
            woven_from: dream_job.woven.iter().map(|episode| episode.tick).collect(),
            dream,
            wish,
            claim: Utterance { text, provenance },
            proof: proof.unwrap_or_default(),
            recent: dream_job.recent.clone(),
        })
    }
}

impl DeepMindTurn<'_> {
    /// Schedules a [`DreamJob`] if one is due and none is pending.
    pub(super) fn schedule_dream(&mut self, world: &World) {
        let (settings, episodes) = (self.settings(), &self.deep_mind.episodes);
        if !world.realm(self.civ).year.is_multiple_of(settings.dream_every)
            || self.deep_mind.dream_job.is_some()
        {
            return;
        }
        // The dream combines the most strongly felt of the latest years with a random other one.
        let recent = &episodes[episodes.len().saturating_sub(RECENT_EPISODES)..];
        let since_last_dream = recent.iter().rev().take(settings.dream_every as usize);
        let vivid = since_last_dream.max_by(|a, b| a.pleasure.abs().total_cmp(&b.pleasure.abs()));
        let others: Vec<&Episode> = episodes.iter().filter(|episode| Some(*episode) != vivid).collect();
        let dream_job = DreamJob {
            due: self.tick.plus(settings.dream_delay),
            woven: vivid
                .into_iter()
                .chain(self.dice(DicePurpose::DreamEpisodes).pick(&others).copied())
                .cloned()
                .collect(),
            recent: recent.to_vec(),
            narrative: self
                .deep_mind
                .identity
                .narrative
                .as_ref()
                .and_then(|narrative| narrative.text.clone()),
            has_room_for_a_goal: self.has_room_for_a_goal(),
        };
        self.record_step(MindStep::Slept { dream_job });
    }

    pub(super) async fn apply_dream_outcome(
        &mut self,
        dream_outcome: DreamOutcome,
        ruler: RulerContext<'_>,
    ) -> anyhow::Result<()> {
        let audit = self.audit(&dream_outcome).map_or_else(ClaimAudit::Rejected, ClaimAudit::Accepted);
        let DreamOutcome { woven_from, dream, wish, claim, .. } = dream_outcome;
        if dream.text.is_some() {
            self.satisfy(Drive::Curiosity, 0.15);
        }
        self.record_step(MindStep::Dreamed { woven_from, dream });
        if let Some(wish) = wish {
            self.adopt(wish, GoalOrigin::Dream, ruler.world).await?;
        }
        self.consolidate();
        self.record_step(MindStep::Reflected { claim, audit });
        Ok(())
    }

    /// Accepts a ruler's claim about itself only if its recent deeds support it.
    fn audit(&self, DreamOutcome { claim, proof, recent, .. }: &DreamOutcome) -> Result<SelfImage, String> {
        let text = claim.text.as_deref().ok_or("the model gave no usable answer")?;
        reply::sentence(text, &claim.provenance.prompt).map_err(|error| error.to_string())?;
        let deed = reply::one_of(proof, &Deed::ALL, Deed::name)
            .map_err(|_| "it names no deed that would show it")?;
        let (name, shown) =
            (SelfImage::trait_shown_by(deed), recent.iter().filter(|year| year.deed == Some(deed)).count());
        if shown < MIN_EVIDENCE_YEARS {
            return Err(format!(
                "it is read as a claim to be {name}, but the ruler chose {deed} in {shown} of its last {} years",
                recent.len()
            ));
        }
        let held = &self.deep_mind.identity.traits;
        let strength = |other: Deed| {
            held.iter().find(|(known, _)| *known == other).map_or(0.0, |(_, strength)| *strength)
        };
        let changed = |other: Deed| {
            let now = strength(other);
            (other, rounded(if other == deed { now + (1.0 - now) * TRAIT_GROWTH } else { now * TRAIT_KEPT }))
        };
        let mut traits: Vec<_> =
            Deed::ALL.into_iter().map(changed).filter(|(_, strength)| *strength >= 0.1).collect();
        traits.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(SelfImage { narrative: Some(claim.stored_quote()), traits })
    }
}
