//! The directive channel: what the Architect says, decrees and judges.

use minijinja::context;

use super::{InnerLife, aims};
use crate::history::psyche::{Aim, Drive, GoalState, Intent, Origin, Saying, Step};
use crate::history::{CommandId, Queued, Will};
use crate::llm::{Blank, Priority};
use crate::mind::voice::Manner;
use crate::mind::{Standing, reply, scripted};
use crate::text::{clip, words};
use crate::world::Purpose;

/// All of a message that a guided model is shown. It sees that twice, and a letter can be four tokens.
const GUIDED_CHARS: usize = 300;
const CLASSIFYING: Manner = Manner { priority: Priority::Sovereign, max_tokens: 60, warmth: 0.0 };
const ANSWER: Manner = Manner { max_tokens: 140, warmth: 1.0, ..CLASSIFYING };

impl InnerLife<'_> {
    /// Says whether the ruler was spoken to.
    pub(super) async fn hear(&mut self, standing: Standing<'_>, commands: &[Queued]) -> anyhow::Result<bool> {
        let (civ, mut was_addressed) = (self.civ, false);
        for Queued { id, command } in commands.iter().filter(|queued| queued.command.to.contains(&civ)) {
            let origin = Origin::Directive { command: *id };
            match &command.will {
                Will::Say(text) | Will::Decree(text) => {
                    was_addressed = true;
                    let is_law = matches!(command.will, Will::Decree(_));
                    let (intent, aim) = self.classify(*id, text, is_law).await?;
                    if !is_law {
                        self.answer(*id, text, intent, standing).await?;
                    }
                    if intent == Intent::Directive {
                        self.propose(Saying::by_the_architect(text), aim, origin, standing.world).await?;
                    }
                }
                Will::Repeal(law) => {
                    let repealed = Origin::Directive { command: *law };
                    let goal =
                        self.psyche.open_goals().find(|goal| goal.origin == repealed).map(|goal| goal.id);
                    goal.into_iter()
                        .for_each(|goal| self.judge(goal, GoalState::Abandoned, "its law was repealed"));
                }
                Will::Judge(id, verdict) => {
                    // The goal may have closed in the year during which the verdict was given.
                    let Some(goal) = self.psyche.goal(*id).filter(|goal| goal.state.is_open()) else {
                        continue;
                    };
                    let (text, state) = (clip(goal.text(), 120), verdict.state());
                    if state == GoalState::Rejected {
                        self.note(format!("A voice from above forbade this goal: {text}"));
                    }
                    self.judge(*id, state, "by the Architect");
                }
                Will::Act(_) => {}
            }
        }
        if !self.minds.containment.review {
            for goal in self.psyche.clone().open_goals().filter(|goal| goal.state == GoalState::Proposed) {
                self.judge(goal.id, GoalState::Approved, "review has ended");
            }
        }
        Ok(was_addressed)
    }

    /// A law is a directive whatever its wording, so only its aim is in question.
    async fn classify(
        &mut self,
        command: CommandId,
        text: &str,
        is_law: bool,
    ) -> anyhow::Result<(Intent, Aim)> {
        let (prompts, voice) = (&self.minds.prompts, &self.minds.voices(self.civ).sovereign);
        let prompt = prompts.prompt(
            "classify.jinja",
            &[],
            context! { message => text, guided => voice.is_guided() },
        )?;
        let about = |ballot| Blank::Choice {
            ballot: std::sync::Arc::clone(ballot),
            about: Some(clip(text, GUIDED_CHARS)),
        };
        let form = [("intent", about(&prompts.ballots.intent)), ("aim", about(&prompts.ballots.aim))];
        let read = |[intent, aim]: [String; 2], _: &str| {
            Ok(Some((
                reply::one_of(&intent, &Intent::ALL, Intent::name)?,
                reply::one_of(&aim, &Aim::ALL, Aim::name)?,
            )))
        };
        let dice = self.dice(Purpose::Hearing).stream(command.0);
        let (reading, provenance) = voice.fill(prompt, form, CLASSIFYING, dice, read, |_| None).await?;
        let is_heuristic = reading.flatten().is_none();
        let (intent, aim) =
            reading.flatten().unwrap_or_else(|| (intent_by_keyword(text), aims::by_keyword(text)));
        let intent = if is_law { Intent::Directive } else { intent };
        self.take(Step::Classified { command, intent, is_heuristic, provenance });
        Ok((intent, aim))
    }

    async fn answer(
        &mut self,
        command: CommandId,
        message: &str,
        intent: Intent,
        standing: Standing<'_>,
    ) -> anyhow::Result<()> {
        let court = self.court(standing);
        let limit = if self.minds.voices(self.civ).sovereign.is_guided() { GUIDED_CHARS } else { usize::MAX };
        let facts = context! { message => clip(message, limit), intent };
        let prompt = self.minds.ruler_prompt(
            "answer.jinja",
            &["reply"],
            Standing { court: &court, ..standing },
            facts,
        )?;
        let (voice, dice) =
            (&self.minds.voices(self.civ).sovereign, self.dice(Purpose::Answer).stream(command.0));
        let answer = voice.speak(prompt, ANSWER, dice, || scripted::answer(intent)).await?;
        self.take(Step::Answered { command, message: message.into(), answer });
        if intent != Intent::Directive {
            self.note(format!("A voice from above said: {}", clip(message, 200)));
        }
        self.satisfy(Drive::Affiliation, 0.3);
        self.satisfy(Drive::Expression, 0.3);
        self.stir(0.0, 0.25, -0.1);
        Ok(())
    }
}

/// The heuristic, for when no model has said.
fn intent_by_keyword(text: &str) -> Intent {
    const ASKING: &str = "what why how who when where which is are does did";
    const COMMON_VERBS: &str = "make take let keep send open close stop put win raise end never don't";
    const ORDERING: &str = "please must should shall order command";
    let has = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let first = words(text).next().unwrap_or_default();
    let is_imperative = has(COMMON_VERBS, &first) || aims::by_keyword(&first) != Aim::Other;
    if !text.ends_with('?') && (is_imperative || words(text).take(3).any(|word| has(ORDERING, &word))) {
        Intent::Directive
    } else if text.ends_with('?') || has(ASKING, &first) {
        Intent::Question
    } else {
        Intent::Talk
    }
}
