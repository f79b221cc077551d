//! Asks the Chronicle and the Echo to describe a year's effect on the people. Neither changes the world.

use anyhow::Context;
use futures_util::future::{OptionFuture, try_join, try_join_all};
use gilded_void_core::history::{
    Echo, Narration, Petitioners, PresentState, RealmNarration, RealmYear, Utterance, Year,
};
use gilded_void_core::world::{CivId, DicePurpose, World};
use gilded_void_llm::Priority;
use minijinja::{Value, context};

use super::bystander::Bystander;
use super::prompt_facts::HearingFacts;
use super::responder::RequestSettings;
use super::{Minds, Responder, scripted};

const NARRATION: RequestSettings =
    RequestSettings { priority: Priority::Narrator, max_tokens: 100, temperature_scale: 1.0 };

impl Minds {
    /// `after` is the state with this year applied.
    pub async fn narrate(&self, year: &Year, after: &PresentState) -> anyhow::Result<Narration> {
        let has_echo = year.tick.0.is_multiple_of(self.scenario().mind.echo_every);
        let realms = year.world.civs().map(|civ| async move {
            let echo = OptionFuture::from(
                has_echo.then(|| self.echo(civ, &year.world, &after.ruler_state(civ).petitioners)),
            );
            let (chronicle, echo) =
                try_join(self.chronicle(civ, &year.world, year.realm(civ)), async { echo.await.transpose() })
                    .await?;
            anyhow::Ok(RealmNarration { chronicle, echo })
        });
        Ok(Narration {
            tick: year.tick,
            realms: try_join_all(realms)
                .await
                .with_context(|| format!("cannot narrate year {}", year.tick))?,
        })
    }

    /// Tells of the year's petitioner, or of a bystander if there was none. `world` is the year's end.
    pub(crate) async fn chronicle(
        &self,
        civ: CivId,
        world: &World,
        record: &RealmYear,
    ) -> anyhow::Result<Utterance> {
        let (responder, decision) = (&self.responders(civ).chronicle, &record.decision);
        // An order that was not carried out did nothing to anyone.
        let obeyed = decision.text.as_deref().filter(|_| decision.overruled.is_none());
        let order = obeyed.map(|text| decision.provenance.split_opener(text).1.trim());
        let subject = match &record.petition {
            Some(petition) => {
                let death = record.deaths.iter().find(|death| death.citizen == petition.citizen);
                context! {
                    citizen => petition.citizen.name,
                    trade => petition.citizen.trade,
                    matter => petition.matter,
                    death => death.map(|death| death.cause),
                }
            }
            None => {
                let Bystander { name, trade, .. } =
                    Bystander::draw(self.rules().dice(world.tick, civ, DicePurpose::ChronicleSubject));
                context! { citizen => name, trade, matter => (), death => () }
            }
        };
        let facts = context! {
            ..context! { decision => obeyed, order, action => decision.action },
            ..subject,
            ..self.year_facts(civ, world, responder)?
        };
        let prompt = self.prompts.prompt("chronicle.jinja", &["reply"], facts)?;
        let dice = self.rules().dice(world.tick, civ, DicePurpose::Chronicle);
        responder.ask_prose(prompt, NARRATION, dice, || scripted::chronicle(decision.action)).await
    }

    /// Speaks as someone who came to court in an earlier year, or as a bystander if there is nobody.
    async fn echo(&self, civ: CivId, world: &World, known: &Petitioners) -> anyhow::Result<Echo> {
        let (responder, realm) = (&self.responders(civ).echo, world.realm(civ));
        let speaker_dice = || self.rules().dice(world.tick, civ, DicePurpose::Citizen);
        let Bystander { name, trade, form } = Bystander::draw(speaker_dice());
        // A fallen realm's citizens are forgotten only once its fall is logged, which may be later than this.
        let earlier =
            known.hearings.iter().filter(|hearing| hearing.year < realm.year && realm.fallen.is_none());
        let hearing = speaker_dice().stream(1).pick(&earlier.collect::<Vec<_>>()).copied();
        let (citizen, trade) = match hearing {
            Some(hearing) => (hearing.citizen.name.clone(), hearing.citizen.trade.clone()),
            None => (name, trade.into()),
        };
        let hearing = hearing.map(|hearing| HearingFacts::of(hearing, realm));
        let facts = context! { citizen, trade, form, hearing, ..self.year_facts(civ, world, responder)? };
        let prompt = self.prompts.prompt("echo.jinja", &["reply"], facts)?;
        let dice = self.rules().dice(world.tick, civ, DicePurpose::Echo);
        let words = responder.ask_prose(prompt, NARRATION, dice, || scripted::echo(realm)).await?;
        Ok(Echo { citizen, trade, form, words })
    }

    fn year_facts(&self, civ: CivId, world: &World, responder: &Responder) -> anyhow::Result<Value> {
        Ok(context! {
            guided => responder.is_guided(),
            situation => self.situation(civ, world, world)?,
            ..Value::from_serialize(self.realm_facts(civ, world, world))
        })
    }
}
