//! The background mind, which dreams and reflects beside the foreground, and the audit of what it claims.

use futures_util::future::{OptionFuture, try_join};
use minijinja::context;

use super::goals::Wish;
use super::recollection::FRESH;
use super::{InnerLife, rounded};
use crate::history::psyche::{Audit, Drive, Episode, Identity, Musing, Origin, Step};
use crate::history::{Deed, Utterance};
use crate::llm::{Blank, Priority};
use crate::mind::voice::Manner;
use crate::mind::{Minds, Standing, reply, scripted};
use crate::world::{CivId, Purpose, Tick, World};

const DREAM: Manner = Manner { priority: Priority::Summary, max_tokens: 120, warmth: 1.1 };
const REFLECTION: Manner = Manner { warmth: 0.8, ..DREAM };
/// How many of the latest years must show a trait, and how it grows and others fade.
const LEAST_EVIDENCE: usize = 2;
const TRAIT_GROWTH: f64 = 0.3;
const TRAIT_KEPT: f64 = 0.8;

/// What the background mind brings back.
pub struct Reverie {
    woven_from: Vec<Tick>,
    dream: Utterance,
    wish: Option<Wish>,
    claim: Utterance,
    /// The deed that is said to show the claim.
    proof: String,
    recent: Vec<Episode>,
}

impl Minds {
    pub async fn muse(&self, civ: CivId, musing: &Musing) -> anyhow::Result<Reverie> {
        let voice = self.voices(civ).background();
        let dice = |purpose| self.rules().dice(musing.due, civ, purpose);
        let facts = context! {
            name => self.scenario().name_of(civ),
            founding_creed => self.scenario().civ(civ).creed,
            guided => voice.is_guided(),
            woven => musing.woven,
            recent => musing.recent,
            narrative => musing.narrative,
        };
        let dreaming = async {
            let prompt = self.prompts.prompt("dream.jinja", &["reply"], facts.clone())?;
            let dream =
                voice.speak(prompt, DREAM, dice(Purpose::Dream), || scripted::dream(&musing.woven)).await?;
            let urging = dream.text.as_ref().filter(|_| musing.has_room_for_a_goal).map(|dream| {
                self.wish(
                    voice,
                    context! { dream, ..facts.clone() },
                    dice(Purpose::DreamWish),
                    Drive::Curiosity,
                )
            });
            let wish = OptionFuture::from(urging).await.transpose()?;
            anyhow::Ok((dream, wish))
        };
        // The reply is taken as it comes: judging it is for the audit, which logs its reasons.
        let reflecting = async {
            let prompt = self.prompts.prompt("reflection.jinja", &["self"], facts.clone())?;
            let form = [("self", Blank::Sentence), ("shown_by", Blank::choice(&self.prompts.ballots.deed))];
            let script = |_| scripted::reflection(&musing.recent);
            voice
                .fill(prompt, form, REFLECTION, dice(Purpose::Reflection), |fields, _| Ok(fields), script)
                .await
        };
        let ((dream, wish), (reflection, provenance)) = try_join(dreaming, reflecting).await?;
        let (text, proof) = reflection
            .map(|[claim, proof]| (crate::text::clip(&crate::text::one_line(&claim), 500), proof))
            .unzip();
        Ok(Reverie {
            woven_from: musing.woven.iter().map(|episode| episode.tick).collect(),
            dream,
            wish,
            claim: Utterance { text, provenance },
            proof: proof.unwrap_or_default(),
            recent: musing.recent.clone(),
        })
    }
}

impl InnerLife<'_> {
    /// Sets the background mind to work, if it is time and it is idle.
    pub(super) fn sleep(&mut self, world: &World) {
        let (settings, episodes) = (self.settings(), &self.psyche.episodes);
        if !world.realm(self.civ).year.is_multiple_of(settings.dream_every) || self.psyche.musing.is_some() {
            return;
        }
        // The most strongly felt of the latest years, and any other.
        let recent = &episodes[episodes.len().saturating_sub(FRESH)..];
        let unslept = recent.iter().rev().take(settings.dream_every as usize);
        let vivid = unslept.max_by(|a, b| a.pleasure.abs().total_cmp(&b.pleasure.abs()));
        let others: Vec<&Episode> = episodes.iter().filter(|episode| Some(*episode) != vivid).collect();
        let musing = Musing {
            due: self.tick.plus(settings.dream_delay),
            woven: vivid
                .into_iter()
                .chain(self.dice(Purpose::Weaving).pick(&others).copied())
                .cloned()
                .collect(),
            recent: recent.to_vec(),
            narrative: self.psyche.identity.narrative.as_ref().and_then(|narrative| narrative.text.clone()),
            has_room_for_a_goal: self.has_room_for_a_goal(),
        };
        self.take(Step::Slept { musing });
    }

    pub(super) async fn wake_from(&mut self, reverie: Reverie, standing: Standing<'_>) -> anyhow::Result<()> {
        let audit = self.audit(&reverie).map_or_else(Audit::Rejected, Audit::Accepted);
        let Reverie { woven_from, dream, wish, claim, .. } = reverie;
        if dream.text.is_some() {
            self.satisfy(Drive::Curiosity, 0.15);
        }
        self.take(Step::Dreamed { woven_from, dream });
        if let Some(wish) = wish {
            self.adopt(wish, Origin::Dream, standing.world).await?;
        }
        self.consolidate();
        self.take(Step::Reflected { claim, audit });
        Ok(())
    }

    /// A ruler may say of itself only what its own deeds bear out.
    fn audit(&self, Reverie { claim, proof, recent, .. }: &Reverie) -> Result<Identity, String> {
        let text = claim.text.as_deref().ok_or("the model gave no usable answer")?;
        reply::sentence(text, &claim.provenance.prompt).map_err(|rejection| rejection.to_string())?;
        let deed = reply::one_of(proof, &Deed::ALL, Deed::name)
            .map_err(|_| "it names no deed that would show it")?;
        let (name, shown) =
            (Identity::trait_shown_by(deed), recent.iter().filter(|year| year.deed == Some(deed)).count());
        if shown < LEAST_EVIDENCE {
            return Err(format!(
                "it is read as a claim to be {name}, but the ruler chose {deed} in {shown} of its last {} years",
                recent.len()
            ));
        }
        let held = &self.psyche.identity.traits;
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
        Ok(Identity { narrative: Some(claim.saying()), traits })
    }
}
