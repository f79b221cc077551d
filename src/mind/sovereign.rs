//! The ruler: the only mind whose words change the world.

use minijinja::{Value, context};

use super::facts::History;
use super::prompts::Prompt;
use super::reply::{self, Ruling};
use super::voice::{Manner, Question};
use super::{Minds, Standing, scripted};
use crate::history::{Decision, Utterance};
use crate::llm::{Field, Priority, Reply, Sentence, estimate_tokens};
use crate::world::{Action, Purpose};

const RULING: Manner = Manner { priority: Priority::Sovereign, max_tokens: 200, warmth: 1.0 };
const PRAYER: Manner = Manner { max_tokens: 160, ..RULING };

impl Minds {
    pub async fn decide(&self, standing: Standing<'_>) -> anyhow::Result<Decision> {
        let Standing { civ, world, .. } = standing;
        // The order comes first, so that the action is chosen knowing it.
        let shape = |sentences: Vec<Sentence>| {
            let mut fields: Vec<_> =
                ["decision", "creed"].into_iter().zip(sentences.into_iter().map(Field::Sentence)).collect();
            fields.insert(1, ("action", Field::Choice(self.prompts.ballot().clone())));
            Reply::Object(fields)
        };
        let question = Question {
            prompt: self.sovereign_prompt(standing)?,
            shape: &shape,
            manner: RULING,
            dice: self.rules().dice(world.tick, civ, Purpose::Decision),
        };
        let script = |policy| scripted::ruling(policy, &self.rules(), world, civ);
        let (ruling, provenance) =
            self.voices(civ).sovereign.ask(question, reply::read_ruling, script).await?;
        Ok(match ruling {
            Some(Ruling { decision, action, creed }) => {
                Decision { action, text: Some(decision), creed: Some(creed), provenance }
            }
            None => Decision { action: Action::Maintain, text: None, creed: None, provenance },
        })
    }

    pub async fn pray(&self, standing: Standing<'_>) -> anyhow::Result<Utterance> {
        let prompt = self.ruler_prompt("prayer.jinja", &["reply"], standing, context! {})?;
        let dice = self.rules().dice(standing.world.tick, standing.civ, Purpose::Prayer);
        let voice = &self.voices(standing.civ).sovereign;
        voice.speak(prompt, PRAYER, dice, scripted::prayer).await
    }

    pub(super) fn sovereign_prompt(&self, standing: Standing) -> anyhow::Result<Prompt> {
        self.ruler_prompt("sovereign.jinja", &["decision", "creed"], standing, context! {})
    }

    /// Renders a template with all that a ruler knows. To fit the budget it gives up history,
    /// oldest first, and never identity, dread or laws.
    pub(super) fn ruler_prompt(
        &self,
        template: &str,
        sentences: &[&str],
        standing: Standing,
        more: Value,
    ) -> anyhow::Result<Prompt> {
        let Standing { civ, world, settled, court } = standing;
        let mind = &self.scenario().mind;
        let mut dread: Vec<&str> = court.dread.iter().map(|dread| dread.text.as_str()).collect();
        dread.dedup();
        let fixed = context! {
            guided => self.voices(civ).sovereign.is_guided(),
            situation => self.situation(civ, world, settled)?,
            creed => court.creed.as_ref().map(|(creed, _)| creed).filter(|_| mind.creed_feedback),
            laws => court.laws.iter().map(|law| &law.text).collect::<Vec<_>>(),
            new_laws => court.laws.iter().filter(|law| law.tick == world.tick).map(|law| &law.text).collect::<Vec<_>>(),
            dread,
            ..Value::from_serialize(self.realm_facts(civ, world, settled))
        };
        let mut history = History::new(&court.digests, &court.log, mind.log_entries as usize);
        loop {
            let facts = context! { ..Value::from_serialize(&history), ..fixed.clone(), ..more.clone() };
            let prompt = self.prompts.prompt(template, sentences, facts)?;
            if estimate_tokens(&prompt.transcript()) <= mind.prompt_tokens as usize || !history.trim() {
                return Ok(prompt);
            }
        }
    }
}
