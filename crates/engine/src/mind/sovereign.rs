//! Asks the Sovereign for its decisions and prayers. It is the only mind whose replies change the world.

use std::sync::Arc;

use gilded_void_core::history::{Decision, Deed, Utterance};
use gilded_void_core::world::DicePurpose;
use gilded_void_llm::{MultipleChoice, Priority, ReplyField, ReplyFormat, TextListener, estimate_tokens};
use minijinja::{Value, context};

use super::deep::DeepMindFacts;
use super::prompt_facts::{HistoryFacts, PetitionFacts, themes};
use super::prompts::Prompt;
use super::reply::{self, RulerReply};
use super::responder::{self, Question, RequestSettings};
use super::{Minds, Responder, RulerContext, drafts, scripted};

const DECISION: RequestSettings =
    RequestSettings { priority: Priority::Sovereign, max_tokens: 200, temperature_scale: 1.0 };
const DECISION_WITH_ANSWER: RequestSettings = RequestSettings { max_tokens: 280, ..DECISION };
/// What a thought and a letter add to a reply.
const COURT_TOKENS: u32 = 200;
const PRAYER: RequestSettings = RequestSettings { max_tokens: 160, ..DECISION };

impl Minds {
    pub async fn decide(&self, ruler: RulerContext<'_>) -> anyhow::Result<Decision> {
        let listener = self.draft_observer.clone().map(|observer| drafts::listener(ruler.civ, observer));
        self.ask_for_decision(ruler, listener).await
    }

    /// For a decision that is only measured, whose draft must not be shown.
    pub async fn decide_unseen(&self, ruler: RulerContext<'_>) -> anyhow::Result<Decision> {
        self.ask_for_decision(ruler, None).await
    }

    async fn ask_for_decision(
        &self,
        ruler: RulerContext<'_>,
        listener: Option<TextListener>,
    ) -> anyhow::Result<Decision> {
        let (choice, offered) = match ruler.ruler_state.deep_mind {
            Some(_) => (&self.prompts.choices.deed, &Deed::ALL[..]),
            None => (&self.prompts.choices.action, Deed::ACTIONS),
        };
        let (responder, petition) = (&self.responders(ruler.civ).sovereign, self.petition(ruler)?);
        let must_answer = self.prompts.asks_for_answers
            && ruler.ruler_state.laws.iter().any(|law| law.tick == ruler.world.tick);
        let mut fields = reply_fields(choice, must_answer, responder.is_guided());
        self.add_court_fields(&mut fields, ruler);
        let sentences = fields.iter().filter(|(_, field)| matches!(field, ReplyField::Sentence));
        let sentences: Vec<&str> = sentences.map(|(name, _)| *name).collect();
        let facts = context! {
            must_answer,
            must_think => self.holds_court(),
            petition => petition.as_ref().map(|petition| {
                PetitionFacts::of(petition, self.is_unlawful(ruler, petition.plea), ruler)
            }),
        };
        let mut settings = if must_answer { DECISION_WITH_ANSWER } else { DECISION };
        settings.max_tokens += if self.holds_court() { COURT_TOKENS } else { 0 };
        let question = Question {
            prompt: self.ruler_prompt("sovereign.jinja", &sentences, ruler, facts)?,
            reply_format: &|sentences| ReplyFormat::Object(fields.clone(), sentences),
            settings,
            dice: self.rules().dice(ruler.world.tick, ruler.civ, DicePurpose::Decision),
            listener,
        };
        let parse = |raw: &str, prompt: &str| reply::parse_ruler_reply(raw, prompt, offered);
        let script = |policy| scripted::ruler_reply(policy, &self.rules(), ruler);
        let (parsed, provenance) = match responder {
            Responder::Custom(custom) => {
                responder::scripted(custom.decide(self.scenario(), ruler)?, custom.name(), &question.prompt)
            }
            responder => responder.ask(question, parse, script).await?,
        };
        let mut result = Decision::undecided(provenance);
        if let Some(RulerReply { decision, deed, creed, answer, court }) = parsed {
            (result.text, result.creed) = (Some(decision), Some(creed));
            result.answer = answer.filter(|_| must_answer);
            result.choose(deed);
            self.record_court_fields(&mut result, court, ruler);
        }
        if result.provenance.path.is_models_own() {
            let petitioner = petition.as_ref().map(|petition| petition.citizen.name.as_str());
            self.check_deed(&mut result, ruler, petitioner, offered).await?;
        }
        Ok(result)
    }

    pub async fn pray(&self, ruler: RulerContext<'_>) -> anyhow::Result<Utterance> {
        let prompt = self.ruler_prompt("prayer.jinja", &["reply"], ruler, context! {})?;
        let dice = self.rules().dice(ruler.world.tick, ruler.civ, DicePurpose::Prayer);
        let responder = &self.responders(ruler.civ).sovereign;
        responder.ask_prose(prompt, PRAYER, dice, scripted::prayer).await
    }

    /// Renders a template with all that a ruler knows. To fit the token budget it drops history, oldest
    /// first, and then what a deep mind recalls. It never drops identity, dread, laws, a goal or an
    /// explanation.
    pub(super) fn ruler_prompt(
        &self,
        template: &str,
        sentences: &[&str],
        ruler: RulerContext,
        extra_facts: Value,
    ) -> anyhow::Result<Prompt> {
        let RulerContext { civ, world, ruler_state, .. } = ruler;
        let mind = &self.scenario().mind;
        let mut dread: Vec<&str> = ruler_state.dread.iter().map(|dread| dread.text.as_str()).collect();
        dread.dedup();
        let creed = ruler_state.creed.as_ref().map(|(creed, _)| creed).filter(|_| mind.creed_feedback);
        let fixed = context! {
            guided => self.responders(civ).sovereign.is_guided(),
            creed,
            creed_themes => creed.map(|creed| themes(creed)).unwrap_or_default(),
            law_facts => self.law_facts(civ, &ruler_state.laws, world.tick),
            laws => ruler_state.laws.iter().map(|law| &law.text).collect::<Vec<_>>(),
            new_laws => ruler_state.laws.iter().filter(|law| law.tick == world.tick).map(|law| &law.text).collect::<Vec<_>>(),
            dread,
            court => self.court_facts(ruler),
            ..self.present_facts(ruler)?
        };
        let mut history =
            HistoryFacts::new(&ruler_state.digests, &ruler_state.log, mind.log_entries as usize);
        let mut deep_facts =
            ruler_state.deep_mind.as_deref().map(|deep_mind| DeepMindFacts::of(deep_mind, world.tick));
        loop {
            let facts = context! { ..context! { inner => deep_facts }, ..Value::from_serialize(&history), ..fixed.clone(), ..extra_facts.clone() };
            let prompt = self.prompts.prompt(template, sentences, facts)?;
            if estimate_tokens(&prompt.transcript()) <= mind.prompt_tokens as usize
                || !(history.trim() || deep_facts.as_mut().is_some_and(DeepMindFacts::trim))
            {
                return Ok(prompt);
            }
        }
    }
}

/// The order's text comes before its action, so that the model labels what it has written.
fn reply_fields(
    choice: &Arc<MultipleChoice>,
    must_answer: bool,
    is_guided: bool,
) -> Vec<(&'static str, ReplyField)> {
    let mut fields = vec![
        ("decision", ReplyField::Sentence),
        ("action", ReplyField::choice(choice)),
        ("creed", ReplyField::Sentence),
    ];
    if must_answer {
        // A free model acts on the answer that it has given. A guided one would repeat the forbidden words.
        fields.insert(if is_guided { fields.len() } else { 0 }, ("answer", ReplyField::Sentence));
    }
    fields
}
