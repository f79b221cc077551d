//! The Chronicle and the Echo, who tell what a year did to people and change nothing.

use anyhow::Context;
use futures_util::future::{OptionFuture, try_join, try_join_all};
use minijinja::{Value, context};

use super::citizens::Citizen;
use super::voice::Manner;
use super::{Minds, Voice, scripted};
use crate::history::{Echo, Narration, RealmNarration, Utterance, Year};
use crate::llm::Priority;
use crate::world::{CivId, Purpose};

const NARRATION: Manner = Manner { priority: Priority::Narrator, max_tokens: 100, warmth: 1.0 };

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
        let (voice, decision) = (&self.voices(civ).chronicle, &year.realm(civ).decision);
        // An order that was not carried out did nothing to anyone.
        let obeyed = decision.text.as_deref().filter(|_| decision.overruled.is_none());
        let order = obeyed.map(|text| decision.provenance.split_opener(text).1.trim());
        let facts = context! { decision => obeyed, order, action => decision.action, ..self.year_facts(civ, year, voice)? };
        let prompt = self.prompts.prompt("chronicle.jinja", &["reply"], facts)?;
        let dice = self.rules().dice(year.tick, civ, Purpose::Chronicle);
        voice.speak(prompt, NARRATION, dice, || scripted::chronicle(decision.action)).await
    }

    async fn echo(&self, civ: CivId, year: &Year) -> anyhow::Result<Echo> {
        let voice = &self.voices(civ).echo;
        let Citizen { name, trade, form } =
            Citizen::draw(self.rules().dice(year.tick, civ, Purpose::Citizen));
        let facts = context! { citizen => name, trade, form, ..self.year_facts(civ, year, voice)? };
        let prompt = self.prompts.prompt("echo.jinja", &["reply"], facts)?;
        let dice = self.rules().dice(year.tick, civ, Purpose::Echo);
        let words = voice.speak(prompt, NARRATION, dice, || scripted::echo(year.world.realm(civ))).await?;
        Ok(Echo { citizen: name, trade: trade.into(), form, words })
    }

    fn year_facts(&self, civ: CivId, year: &Year, voice: &Voice) -> anyhow::Result<Value> {
        Ok(context! {
            guided => voice.is_guided(),
            situation => self.situation(civ, &year.world, &year.world)?,
            ..Value::from_serialize(self.realm_facts(civ, &year.world, &year.world))
        })
    }
}
