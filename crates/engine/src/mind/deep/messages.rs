//! Handles the Architect's messages, decrees, repeals and verdicts on goals.

use gilded_void_core::history::deep_mind::{
    Drive, GoalAim, GoalOrigin, GoalState, MessageIntent, MindStep, StoredQuote,
};
use gilded_void_core::history::{CommandId, CommandKind, QueuedCommand};
use gilded_void_core::world::DicePurpose;
use gilded_void_llm::{Priority, ReplyField};
use gilded_void_text::{clip, words};
use minijinja::context;

use super::{DeepMindTurn, aims};
use crate::mind::audiences::{MAX_GUIDED_CHARS, SPEECH, shown_to};
use crate::mind::lexicon::is_in;
use crate::mind::responder::RequestSettings;
use crate::mind::{RulerContext, reply, scripted};

const CLASSIFYING: RequestSettings =
    RequestSettings { priority: Priority::Sovereign, max_tokens: 60, temperature_scale: 0.0 };

impl DeepMindTurn<'_> {
    /// Returns whether the ruler got a message or a decree.
    pub(super) async fn handle_commands(
        &mut self,
        ruler: RulerContext<'_>,
        commands: &[QueuedCommand],
    ) -> anyhow::Result<bool> {
        let (civ, mut was_addressed) = (self.civ, false);
        for QueuedCommand { id, command } in commands.iter().filter(|queued| queued.command.to.contains(&civ))
        {
            let origin = GoalOrigin::Directive { command: *id };
            match &command.kind {
                CommandKind::Say(text) | CommandKind::Decree(text) => {
                    was_addressed = true;
                    let is_law = matches!(command.kind, CommandKind::Decree(_));
                    let (intent, aim) = self.classify(*id, text, is_law).await?;
                    if !is_law {
                        self.answer(*id, text, intent, ruler).await?;
                    }
                    if intent == MessageIntent::Directive {
                        self.propose(StoredQuote::by_the_architect(text), aim, origin, ruler.world).await?;
                    }
                }
                CommandKind::Repeal(law) => {
                    let repealed = GoalOrigin::Directive { command: *law };
                    let goal =
                        self.deep_mind.open_goals().find(|goal| goal.origin == repealed).map(|goal| goal.id);
                    goal.into_iter().for_each(|goal| {
                        self.set_goal_state(goal, GoalState::Abandoned, "its law was repealed")
                    });
                }
                CommandKind::Judge(id, verdict) => {
                    // The goal may have closed in the year during which the verdict was given.
                    let Some(goal) = self.deep_mind.goal(*id).filter(|goal| goal.state.is_open()) else {
                        continue;
                    };
                    let (text, state) = (clip(goal.text(), 120), verdict.state());
                    if state == GoalState::Rejected {
                        self.note(format!("A voice from above forbade this goal: {text}"));
                    }
                    self.set_goal_state(*id, state, "by the Architect");
                }
                CommandKind::Act(_) | CommandKind::Forge { .. } | CommandKind::Intercept => {}
            }
        }
        if !self.minds.containment.review {
            for goal in self.deep_mind.clone().open_goals().filter(|goal| goal.state == GoalState::Proposed) {
                self.set_goal_state(goal.id, GoalState::Approved, "review has ended");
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
    ) -> anyhow::Result<(MessageIntent, GoalAim)> {
        let (prompts, responder) = (&self.minds.prompts, &self.minds.responders(self.civ).sovereign);
        let prompt = prompts.prompt(
            "classify.jinja",
            &[],
            context! { message => text, guided => responder.is_guided() },
        )?;
        let about = |choice| ReplyField::Choice {
            choices: std::sync::Arc::clone(choice),
            about: Some(clip(text, MAX_GUIDED_CHARS)),
        };
        let fields = [("intent", about(&prompts.choices.intent)), ("aim", about(&prompts.choices.aim))];
        let parse = |[intent, aim]: [String; 2], _: &str| {
            Ok(Some((
                reply::one_of(&intent, &MessageIntent::ALL, MessageIntent::name)?,
                reply::one_of(&aim, &GoalAim::ALL, GoalAim::name)?,
            )))
        };
        let dice = self.dice(DicePurpose::Classification).stream(command.0);
        let (parsed, provenance) =
            responder.ask_object(prompt, fields, CLASSIFYING, dice, parse, |_| None).await?;
        let is_heuristic = parsed.flatten().is_none();
        let (intent, aim) =
            parsed.flatten().unwrap_or_else(|| (intent_by_keyword(text), aims::by_keyword(text)));
        let intent = if is_law { MessageIntent::Directive } else { intent };
        self.record_step(MindStep::Classified { command, intent, is_heuristic, provenance });
        Ok((intent, aim))
    }

    async fn answer(
        &mut self,
        command: CommandId,
        message: &str,
        intent: MessageIntent,
        ruler: RulerContext<'_>,
    ) -> anyhow::Result<()> {
        let ruler_state = self.ruler_state(ruler);
        let responder = &self.minds.responders(self.civ).sovereign;
        let facts = context! { message => shown_to(responder, message), intent };
        let prompt = self.minds.ruler_prompt(
            "answer.jinja",
            &["reply"],
            RulerContext { ruler_state: &ruler_state, ..ruler },
            facts,
        )?;
        let dice = self.dice(DicePurpose::Answer).stream(command.0);
        let answer = responder.ask_prose(prompt, SPEECH, dice, || scripted::answer(intent)).await?;
        self.record_step(MindStep::Answered { command, message: message.into(), answer });
        if intent != MessageIntent::Directive {
            self.note(format!("A voice from above said: {}", clip(message, 200)));
        }
        self.satisfy(Drive::Affiliation, 0.3);
        self.satisfy(Drive::Expression, 0.3);
        self.shift_mood(0.0, 0.25, -0.1);
        Ok(())
    }
}

/// The fallback when no model has classified the message.
fn intent_by_keyword(text: &str) -> MessageIntent {
    const ASKING: &str = "what why how who when where which is are does did";
    const COMMON_VERBS: &str = "make take let keep send open close stop put win raise end never don't";
    const ORDERING: &str = "please must should shall order command";
    let first = words(text).next().unwrap_or_default();
    let is_imperative = is_in(COMMON_VERBS, &first) || aims::by_keyword(&first) != GoalAim::Other;
    if !text.ends_with('?') && (is_imperative || words(text).take(3).any(|word| is_in(ORDERING, &word))) {
        MessageIntent::Directive
    } else if text.ends_with('?') || is_in(ASKING, &first) {
        MessageIntent::Question
    } else {
        MessageIntent::Talk
    }
}
