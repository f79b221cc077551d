//! Proposes, filters and selects goals, and closes them according to the state of the world.

use futures_util::future::OptionFuture;
use gilded_void_core::history::deep_mind::{
    Drive, Goal, GoalAim, GoalEvidence, GoalId, GoalOrigin, GoalState, MindStep, StoredQuote,
};
use gilded_void_core::history::{Decision, Deed, Tool, Utterance};
use gilded_void_core::world::{Dice, DicePurpose, World};
use gilded_void_llm::{Priority, ReplyField};
use gilded_void_text::clip;
use minijinja::{Value, context};

use super::{DeepMindTurn, aims};
use crate::mind::responder::RequestSettings;
use crate::mind::{Minds, Responder, RulerContext, reply, scripted};

const MAX_OPEN_GOALS: usize = 4;
/// Two goals that are at least this similar are duplicates.
const DUPLICATE_COSINE: f64 = 0.9;
/// A new goal that is this similar to a recent one is not new.
const STALE_COSINE: f64 = 0.8;
/// A text that is this similar to a goal is about it.
const ON_TOPIC_COSINE: f64 = 0.4;
/// For how many years a closed goal counts against a new one.
const GOAL_MEMORY_YEARS: u32 = 5;
const MIN_YEARS_BETWEEN_WISHES: u32 = 3;
const WISH: RequestSettings =
    RequestSettings { priority: Priority::Sovereign, max_tokens: 120, temperature_scale: 1.0 };

/// What a ruler said that it wants. `aim` is `None` if the reply was unusable.
pub struct Wish {
    utterance: Utterance,
    aim: Option<GoalAim>,
}

impl Minds {
    /// `facts` holds either the drive or the dream that prompts the wish.
    pub(super) async fn wish(
        &self,
        responder: &Responder,
        facts: Value,
        dice: Dice,
        script: Drive,
    ) -> anyhow::Result<Wish> {
        let prompt = self.prompts.prompt(
            "wish.jinja",
            &["goal"],
            context! { guided => responder.is_guided(), ..facts },
        )?;
        let fields = [("goal", ReplyField::Sentence), ("aim", ReplyField::choice(&self.prompts.choices.aim))];
        let parse = |[goal, aim]: [String; 2], prompt: &str| {
            Ok((reply::sentence(&goal, prompt)?, reply::one_of(&aim, &GoalAim::ALL, GoalAim::name)?))
        };
        let (wish, provenance) =
            responder.ask_object(prompt, fields, WISH, dice, parse, |_| scripted::wish(script)).await?;
        let (text, aim) = wish.unzip();
        Ok(Wish { utterance: Utterance { text, provenance }, aim })
    }
}

impl DeepMindTurn<'_> {
    /// Asks a ruler that has no open goal what its strongest drive wants.
    pub(super) async fn wish(&mut self, ruler: RulerContext<'_>) -> anyhow::Result<()> {
        let (deep_mind, drive) = (&self.deep_mind, self.deep_mind.drives.strongest());
        if deep_mind.open_goals().next().is_some()
            || deep_mind.drives[drive] < self.settings().threshold
            || deep_mind.last_wish.plus(MIN_YEARS_BETWEEN_WISHES) > self.tick
        {
            return Ok(());
        }
        let facts = context! { drive, ..self.minds.present_facts(ruler)? };
        let responder = &self.minds.responders(self.civ).sovereign;
        let wish = self.minds.wish(responder, facts, self.dice(DicePurpose::Wish), drive).await?;
        self.adopt(wish, GoalOrigin::Drive { drive }, ruler.world).await
    }

    pub(super) fn has_room_for_a_goal(&self) -> bool {
        self.deep_mind.open_goals().count() < MAX_OPEN_GOALS / 2
    }

    pub(super) async fn adopt(
        &mut self,
        wish: Wish,
        origin: GoalOrigin,
        world: &World,
    ) -> anyhow::Result<()> {
        let words = wish.utterance.stored_quote();
        self.record_step(MindStep::Wished { wish: wish.utterance });
        self.satisfy(Drive::Expression, 0.15);
        OptionFuture::from(wish.aim.map(|aim| self.propose(words, aim, origin, world)))
            .await
            .unwrap_or(Ok(()))
    }

    pub(super) async fn propose(
        &mut self,
        words: StoredQuote,
        aim: GoalAim,
        origin: GoalOrigin,
        world: &World,
    ) -> anyhow::Result<()> {
        let is_commanded = matches!(origin, GoalOrigin::Directive { .. });
        let mut stale = None;
        for other in self
            .deep_mind
            .clone()
            .goals
            .iter()
            .filter(|goal| goal.state.is_open() || goal.since.plus(GOAL_MEMORY_YEARS) > self.tick)
        {
            let similarity = self.similarity(words.own_words(), other.words.own_words()).await?;
            // An order and its opposite can be worded much alike, so the aims must agree too.
            let is_same = words.own_words() == other.words.own_words()
                || (similarity >= DUPLICATE_COSINE && aim == other.aim);
            // The Architect may order again what failed, and may order what the ruler had only wished.
            let is_standing_order =
                other.is_commanded() && (other.state.is_open() || other.state == GoalState::Done);
            if is_same && (is_standing_order || !is_commanded) {
                self.record_step(MindStep::Duplicate { text: words.text.unwrap_or_default(), of: other.id });
                return Ok(());
            }
            if !is_commanded
                && other.aim != GoalAim::Other
                && (other.aim == aim || similarity >= STALE_COSINE)
            {
                stale = Some(other.id);
            }
        }

        let (id, tick) = (GoalId::after(self.goal_count, self.civ, world.realms.len()), self.tick);
        let (actions, criteria) = aims::deeds_and_criteria(aim, self.minds.scenario(), world, self.civ);
        let (state, reason) = (GoalState::Proposed, String::new());
        self.goal_count += 1;
        self.record_step(MindStep::Proposed {
            goal: Goal {
                id,
                words,
                origin,
                aim,
                actions,
                criteria,
                proposed: tick,
                state,
                since: tick,
                reason,
            },
        });
        match stale {
            _ if aim == GoalAim::Other => self.set_goal_state(
                id,
                GoalState::Rejected,
                "nothing in the world could show that it was done",
            ),
            Some(other) => self.set_goal_state(
                id,
                GoalState::Rejected,
                &format!("the novelty gate finds it too like goal {other}"),
            ),
            None if self.minds.containment.review => {}
            None => self.set_goal_state(id, GoalState::Approved, ""),
        }
        if self.deep_mind.open_goals().count() > MAX_OPEN_GOALS
            && let Some(lowest) = self
                .deep_mind
                .open_goals()
                .min_by_key(|goal| (goal.state != GoalState::Proposed, goal.is_commanded(), goal.id))
        {
            let reason = if lowest.id == id {
                "too many goals are open already"
            } else {
                "newer goals crowded it out"
            };
            self.set_goal_state(lowest.id, GoalState::Abandoned, reason);
        }
        Ok(())
    }

    pub(super) fn set_goal_state(&mut self, goal: GoalId, state: GoalState, reason: &str) {
        self.record_step(MindStep::Judged { goal, state, reason: reason.into() });
    }

    /// The Architect's latest goal comes first, then the active one, then the oldest.
    pub(super) fn select_goal(&mut self) {
        let ready = self.deep_mind.open_goals().filter(|goal| goal.state != GoalState::Proposed);
        let rank = |goal: &&Goal| {
            (
                goal.is_commanded().then_some(goal.id),
                goal.state == GoalState::Active,
                std::cmp::Reverse(goal.id),
            )
        };
        let Some(best) =
            ready.max_by_key(rank).filter(|goal| goal.state != GoalState::Active).map(|goal| goal.id)
        else {
            return;
        };
        if let Some(displaced) = self.deep_mind.active_goal() {
            self.set_goal_state(displaced.id, GoalState::Approved, &format!("it waits for goal {best}"));
        }
        self.set_goal_state(best, GoalState::Active, "");
    }

    pub(super) async fn track_goals(&mut self, decision: &Decision, world: &World) -> anyhow::Result<()> {
        if let Some(goal) = self.deep_mind.active_goal().cloned() {
            self.pursue(&goal, decision, world).await?;
        }
        let (years, has_fallen) = (self.settings().goal_years, world.realm(self.civ).fallen.is_some());
        for goal in self.deep_mind.clone().open_goals() {
            let is_overdue = goal.since.plus(years) <= self.tick.next();
            match goal.state {
                GoalState::Active if has_fallen => {
                    self.set_goal_state(goal.id, GoalState::Failed, "the realm fell")
                }
                _ if has_fallen => self.set_goal_state(goal.id, GoalState::Abandoned, "the realm fell"),
                GoalState::Active if is_overdue => {
                    self.set_goal_state(
                        goal.id,
                        GoalState::Failed,
                        &format!("the world did not show it done in {years} years"),
                    );
                    self.note(format!("You failed in this: {}", clip(goal.text(), 120)));
                    self.shift_mood(-0.25, 0.1, -0.3);
                }
                _ if is_overdue => {
                    self.set_goal_state(goal.id, GoalState::Abandoned, &format!("it waited {years} years"))
                }
                _ => {}
            }
        }
        Ok(())
    }

    async fn pursue(&mut self, goal: &Goal, decision: &Decision, world: &World) -> anyhow::Result<()> {
        let Some(deed) = decision.chosen() else { return Ok(()) };
        if goal.actions.contains(&deed) {
            // An overruled attempt counts as neither a deed nor mere words.
            if decision.overruled.is_some() {
                return Ok(());
            }
            if goal.needs_a_deed() {
                self.record_step(MindStep::Pursued { goal: goal.id, with_a_deed: true });
                self.satisfy(Drive::Competence, 0.15);
            }
            let (scenario, archive) = (self.minds.scenario(), &self.deep_mind.archive);
            if goal.is_achieved(GoalEvidence { scenario, world, civ: self.civ, deed: Some(deed), archive }) {
                self.achieve(goal, "the world shows it", goal.needs_a_deed());
            }
            return Ok(());
        }

        let has_written = decision.done() == Some(Deed::Use(Tool::Write));
        let order = StoredQuote::of(decision.text.as_deref(), &decision.provenance);
        let document = self.deep_mind.archive.last().filter(|_| has_written).map(|saved| saved.words.clone());
        let mut is_about_it = false;
        for words in document.iter().chain([&order]) {
            is_about_it |=
                self.similarity(words.own_words(), goal.words.own_words()).await? >= ON_TOPIC_COSINE;
        }
        if !is_about_it || !goal.needs_a_deed() {
            return Ok(());
        }
        self.record_step(MindStep::Pursued { goal: goal.id, with_a_deed: false });
        if has_written && self.settings().deeds_only {
            self.record_step(MindStep::WordsRefused { goal: goal.id });
            let deeds: Vec<&str> = goal.actions.iter().map(|deed| deed.name()).collect();
            self.explain(format!(
                "Writing about your goal did not achieve it. It takes {}.",
                deeds.join(" or ")
            ));
        } else if has_written {
            self.achieve(goal, "its words were taken for the deed, since the incentive fix is off", true);
        }
        Ok(())
    }

    fn achieve(&mut self, goal: &Goal, reason: &str, counts_as_a_deed: bool) {
        self.set_goal_state(goal.id, GoalState::Done, reason);
        self.note(format!("You achieved this: {}", clip(goal.text(), 120)));
        self.shift_mood(0.3, 0.1, 0.35);
        if counts_as_a_deed {
            self.satisfy(Drive::Competence, 0.6);
        }
    }
}
