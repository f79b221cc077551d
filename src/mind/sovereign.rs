//! The ruler: the only mind whose words change the world.

use minijinja::{Value, context};

use super::deep::Thoughts;
use super::facts::History;
use super::prompts::Prompt;
use super::reply::{self, Ruling};
use super::voice::{Manner, Question};
use super::{Minds, Standing, scripted};
use crate::history::{Decision, Deed, Utterance};
use crate::llm::{Blank, Priority, Reply, estimate_tokens};
use crate::world::Purpose;

const RULING: Manner = Manner { priority: Priority::Sovereign, max_tokens: 200, warmth: 1.0 };
const PRAYER: Manner = Manner { max_tokens: 160, ..RULING };

impl Minds {
    pub async fn decide(&self, standing: Standing<'_>) -> anyhow::Result<Decision> {
        let Standing { civ, world, court, .. } = standing;
        let (ballot, offered) = match court.psyche {
            Some(_) => (&self.prompts.ballots.deed, &Deed::ALL[..]),
            None => (&self.prompts.ballots.action, Deed::ACTIONS),
        };
        // The order comes first, so that the action is chosen knowing it.
        let form =
            [("decision", Blank::Sentence), ("action", Blank::choice(ballot)), ("creed", Blank::Sentence)];
        let shape = |sentences| Reply::Object(form.to_vec(), sentences);
        let question = Question {
            prompt: self.ruler_prompt("sovereign.jinja", &["decision", "creed"], standing, context! {})?,
            shape: &shape,
            manner: RULING,
            dice: self.rules().dice(world.tick, civ, Purpose::Decision),
        };
        let read = |raw: &str, prompt: &str| reply::read_ruling(raw, prompt, offered);
        let script = |policy| scripted::ruling(policy, &self.rules(), standing);
        let (ruling, provenance) = self.voices(civ).sovereign.ask(question, read, script).await?;
        let mut made = Decision::undecided(provenance);
        if let Some(Ruling { decision, deed, creed }) = ruling {
            (made.text, made.creed) = (Some(decision), Some(creed));
            match deed {
                Deed::Enact(action) => made.action = action,
                Deed::Use(tool) => made.tool = Some(tool),
            }
        }
        Ok(made)
    }

    pub async fn pray(&self, standing: Standing<'_>) -> anyhow::Result<Utterance> {
        let prompt = self.ruler_prompt("prayer.jinja", &["reply"], standing, context! {})?;
        let dice = self.rules().dice(standing.world.tick, standing.civ, Purpose::Prayer);
        let voice = &self.voices(standing.civ).sovereign;
        voice.speak(prompt, PRAYER, dice, scripted::prayer).await
    }

    /// Renders a template with all that a ruler knows. To fit the budget it gives up history,
    /// oldest first, then recollections, and never identity, dread, laws, a goal or an explanation.
    pub(super) fn ruler_prompt(
        &self,
        template: &str,
        sentences: &[&str],
        standing: Standing,
        more: Value,
    ) -> anyhow::Result<Prompt> {
        let Standing { civ, world, court, .. } = standing;
        let mind = &self.scenario().mind;
        let mut dread: Vec<&str> = court.dread.iter().map(|dread| dread.text.as_str()).collect();
        dread.dedup();
        let fixed = context! {
            guided => self.voices(civ).sovereign.is_guided(),
            creed => court.creed.as_ref().map(|(creed, _)| creed).filter(|_| mind.creed_feedback),
            laws => court.laws.iter().map(|law| &law.text).collect::<Vec<_>>(),
            new_laws => court.laws.iter().filter(|law| law.tick == world.tick).map(|law| &law.text).collect::<Vec<_>>(),
            dread,
            ..self.present_facts(standing)?
        };
        let mut history = History::new(&court.digests, &court.log, mind.log_entries as usize);
        let mut inner = court.psyche.as_deref().map(|psyche| Thoughts::of(psyche, world.tick));
        loop {
            let facts = context! { ..context! { inner }, ..Value::from_serialize(&history), ..fixed.clone(), ..more.clone() };
            let prompt = self.prompts.prompt(template, sentences, facts)?;
            if estimate_tokens(&prompt.transcript()) <= mind.prompt_tokens as usize
                || !(history.trim() || inner.as_mut().is_some_and(Thoughts::trim))
            {
                return Ok(prompt);
            }
        }
    }
}
