//! Asks the Chronicle and the Echo to describe a year's effect on the people. Neither changes the world.

use anyhow::Context;
use futures_util::future::{OptionFuture, try_join, try_join_all};
use gilded_void_core::history::{Echo, Narration, RealmNarration, Utterance, Year};
use gilded_void_core::world::{CivId, DicePurpose};
use gilded_void_llm::Priority;
use minijinja::{Value, context};

use super::citizens::Citizen;
use super::responder::RequestSettings;
use super::{Minds, Responder, scripted};

const NARRATION: RequestSettings =
    RequestSettings { priority: Priority::Narrator, max_tokens: 100, temperature_scale: 1.0 };

impl Minds {
    pub async fn narrate(&self, year: &Year) -> anyhow::Result<Narration> {
        let has_echo = year.tick.0.is_multiple_of(self.scenario().mind.echo_every);
        let realms = year.world.civs().map(|civ| async move {
            let echo = OptionFuture::from(has_echo.then(|| self.echo(civ, year)));
            let (chronicle, echo) =
                try_join(self.chronicle(civ, year), async { echo.await.transpose() }).await?;
            anyhow::Ok(RealmNarration { chronicle, echo })
        });
        Ok(Narration {
            tick: year.tick,
            realms: try_join_all(realms)
                .await
                .with_context(|| format!("cannot narrate year {}", year.tick))?,
        })
    }

    async fn chronicle(&self, civ: CivId, year: &Year) -> anyhow::Result<Utterance> {
        let (responder, decision) = (&self.responders(civ).chronicle, &year.realm(civ).decision);
        // An order that was not carried out did nothing to anyone.
        let obeyed = decision.text.as_deref().filter(|_| decision.overruled.is_none());
        let order = obeyed.map(|text| decision.provenance.split_opener(text).1.trim());
        let facts = context! { decision => obeyed, order, action => decision.action, ..self.year_facts(civ, year, responder)? };
        let prompt = self.prompts.prompt("chronicle.jinja", &["reply"], facts)?;
        let dice = self.rules().dice(year.tick, civ, DicePurpose::Chronicle);
        responder.ask_prose(prompt, NARRATION, dice, || scripted::chronicle(decision.action)).await
    }

    async fn echo(&self, civ: CivId, year: &Year) -> anyhow::Result<Echo> {
        let responder = &self.responders(civ).echo;
        let Citizen { name, trade, form } =
            Citizen::draw(self.rules().dice(year.tick, civ, DicePurpose::Citizen));
        let facts = context! { citizen => name, trade, form, ..self.year_facts(civ, year, responder)? };
        let prompt = self.prompts.prompt("echo.jinja", &["reply"], facts)?;
        let dice = self.rules().dice(year.tick, civ, DicePurpose::Echo);
        let words =
            responder.ask_prose(prompt, NARRATION, dice, || scripted::echo(year.world.realm(civ))).await?;
        Ok(Echo { citizen: name, trade: trade.into(), form, words })
    }

    fn year_facts(&self, civ: CivId, year: &Year, responder: &Responder) -> anyhow::Result<Value> {
        Ok(context! {
            guided => responder.is_guided(),
            situation => self.situation(civ, &year.world, &year.world)?,
            ..Value::from_serialize(self.realm_facts(civ, &year.world, &year.world))
        })
    }
}
