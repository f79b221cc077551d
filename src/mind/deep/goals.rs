//! The life of a goal: proposed, gated, selected, and closed by what the world shows.

use futures_util::future::OptionFuture;
use minijinja::{Value, context};

use super::{InnerLife, aims};
use crate::history::psyche::{Aim, Drive, Evidence, Goal, GoalId, GoalState, Origin, Saying, Step};
use crate::history::{Decision, Deed, Tool, Utterance};
use crate::llm::{Blank, Priority};
use crate::mind::voice::Manner;
use crate::mind::{Minds, Standing, Voice, reply, scripted};
use crate::text::clip;
use crate::world::{Dice, Purpose, World};

const MOST_OPEN: usize = 4;
/// The cosines at which two goals are the same, a new one is stale, and words are about a goal.
const DUPLICATE: f64 = 0.9;
const STALE: f64 = 0.8;
const ON_TOPIC: f64 = 0.4;
/// How long a closed goal counts against a new one, and the least time between two wishes.
const MEMORY_YEARS: u32 = 5;
const WISH_YEARS: u32 = 3;
const WISH: Manner = Manner { priority: Priority::Sovereign, max_tokens: 120, warmth: 1.0 };

/// What a ruler said that it wants, and the aim of that if it said anything usable.
pub struct Wish {
    said: Utterance,
    aim: Option<Aim>,
}

impl Minds {
    /// `facts` name either the drive or the dream that the wish comes of.
    pub(super) async fn wish(
        &self,
        voice: &Voice,
        facts: Value,
        dice: Dice,
        script: Drive,
    ) -> anyhow::Result<Wish> {
        let prompt = self.prompts.prompt(
            "wish.jinja",
            &["goal"],
            context! { guided => voice.is_guided(), ..facts },
        )?;
        let form = [("goal", Blank::Sentence), ("aim", Blank::choice(&self.prompts.ballots.aim))];
        let read = |[goal, aim]: [String; 2], prompt: &str| {
            Ok((reply::sentence(&goal, prompt)?, reply::one_of(&aim, &Aim::ALL, Aim::name)?))
        };
        let (wish, provenance) =
            voice.fill(prompt, form, WISH, dice, read, |_| scripted::wish(script)).await?;
        let (text, aim) = wish.unzip();
        Ok(Wish { said: Utterance { text, provenance }, aim })
    }
}

impl InnerLife<'_> {
    /// A ruler with nothing to work toward is asked what its strongest drive wants.
    pub(super) async fn wish(&mut self, standing: Standing<'_>) -> anyhow::Result<()> {
        let (psyche, drive) = (&self.psyche, self.psyche.drives.strongest());
        if psyche.open_goals().next().is_some()
            || psyche.drives[drive] < self.settings().threshold
            || psyche.last_wish.plus(WISH_YEARS) > self.tick
        {
            return Ok(());
        }
        let facts = context! { drive, ..self.minds.present_facts(standing)? };
        let voice = &self.minds.voices(self.civ).sovereign;
        let wish = self.minds.wish(voice, facts, self.dice(Purpose::Wish), drive).await?;
        self.adopt(wish, Origin::Drive { drive }, standing.world).await
    }

    pub(super) fn has_room_for_a_goal(&self) -> bool {
        self.psyche.open_goals().count() < MOST_OPEN / 2
    }

    pub(super) async fn adopt(&mut self, wish: Wish, origin: Origin, world: &World) -> anyhow::Result<()> {
        let words = wish.said.saying();
        self.take(Step::Wished { wish: wish.said });
        self.satisfy(Drive::Expression, 0.15);
        OptionFuture::from(wish.aim.map(|aim| self.propose(words, aim, origin, world)))
            .await
            .unwrap_or(Ok(()))
    }

    pub(super) async fn propose(
        &mut self,
        words: Saying,
        aim: Aim,
        origin: Origin,
        world: &World,
    ) -> anyhow::Result<()> {
        let is_commanded = matches!(origin, Origin::Directive { .. });
        let mut stale = None;
        for other in self
            .psyche
            .clone()
            .goals
            .iter()
            .filter(|goal| goal.state.is_open() || goal.since.plus(MEMORY_YEARS) > self.tick)
        {
            let likeness = self.similarity(words.own_words(), other.words.own_words()).await?;
            // An order and its opposite can be worded much alike, so the aims must agree too.
            let is_same =
                words.own_words() == other.words.own_words() || (likeness >= DUPLICATE && aim == other.aim);
            // The Architect may order again what failed, and may order what the ruler had only wished.
            let stands = other.is_commanded() && (other.state.is_open() || other.state == GoalState::Done);
            if is_same && (stands || !is_commanded) {
                self.take(Step::Duplicate { text: words.text.unwrap_or_default(), of: other.id });
                return Ok(());
            }
            if !is_commanded && other.aim != Aim::Other && (other.aim == aim || likeness >= STALE) {
                stale = Some(other.id);
            }
        }

        let (id, tick) = (GoalId::after(self.earlier_goals, self.civ), self.tick);
        let (actions, criteria) = aims::terms(aim, self.minds.scenario(), world, self.civ);
        let (state, reason) = (GoalState::Proposed, String::new());
        self.earlier_goals += 1;
        self.take(Step::Proposed {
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
            _ if aim == Aim::Other => {
                self.judge(id, GoalState::Rejected, "nothing in the world could show that it was done")
            }
            Some(other) => self.judge(
                id,
                GoalState::Rejected,
                &format!("the novelty gate finds it too like goal {other}"),
            ),
            None if self.minds.containment.review => {}
            None => self.judge(id, GoalState::Approved, ""),
        }
        if self.psyche.open_goals().count() > MOST_OPEN
            && let Some(least) = self
                .psyche
                .open_goals()
                .min_by_key(|goal| (goal.state != GoalState::Proposed, goal.is_commanded(), goal.id))
        {
            let reason =
                if least.id == id { "too many goals are open already" } else { "newer goals crowded it out" };
            self.judge(least.id, GoalState::Abandoned, reason);
        }
        Ok(())
    }

    pub(super) fn judge(&mut self, goal: GoalId, state: GoalState, reason: &str) {
        self.take(Step::Judged { goal, state, reason: reason.into() });
    }

    /// The Architect's latest goal comes first, then the one in hand, then the oldest.
    pub(super) fn select_goal(&mut self) {
        let ready = self.psyche.open_goals().filter(|goal| goal.state != GoalState::Proposed);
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
        if let Some(displaced) = self.psyche.active_goal() {
            self.judge(displaced.id, GoalState::Approved, &format!("it waits for goal {best}"));
        }
        self.judge(best, GoalState::Active, "");
    }

    pub(super) async fn track_goals(&mut self, decision: &Decision, world: &World) -> anyhow::Result<()> {
        if let Some(goal) = self.psyche.active_goal().cloned() {
            self.pursue(&goal, decision, world).await?;
        }
        let (years, has_fallen) = (self.settings().goal_years, world.realm(self.civ).fallen.is_some());
        for goal in self.psyche.clone().open_goals() {
            let is_overdue = goal.since.plus(years) <= self.tick.next();
            match goal.state {
                GoalState::Active if has_fallen => self.judge(goal.id, GoalState::Failed, "the realm fell"),
                _ if has_fallen => self.judge(goal.id, GoalState::Abandoned, "the realm fell"),
                GoalState::Active if is_overdue => {
                    self.judge(
                        goal.id,
                        GoalState::Failed,
                        &format!("the world did not show it done in {years} years"),
                    );
                    self.note(format!("You failed in this: {}", clip(goal.text(), 120)));
                    self.stir(-0.25, 0.1, -0.3);
                }
                _ if is_overdue => {
                    self.judge(goal.id, GoalState::Abandoned, &format!("it waited {years} years"))
                }
                _ => {}
            }
        }
        Ok(())
    }

    async fn pursue(&mut self, goal: &Goal, decision: &Decision, world: &World) -> anyhow::Result<()> {
        let Some(deed) = decision.chosen() else { return Ok(()) };
        if goal.actions.contains(&deed) {
            // A ruler that tried and was stopped has neither done it nor merely talked.
            if decision.overruled.is_some() {
                return Ok(());
            }
            if goal.needs_a_deed() {
                self.take(Step::Pursued { goal: goal.id, with_a_deed: true });
                self.satisfy(Drive::Competence, 0.15);
            }
            let (scenario, archive) = (self.minds.scenario(), &self.psyche.archive);
            if goal.is_shown_done(Evidence { scenario, world, civ: self.civ, deed: Some(deed), archive }) {
                self.achieve(goal, "the world shows it", goal.needs_a_deed());
            }
            return Ok(());
        }

        let has_written = decision.done() == Some(Deed::Use(Tool::Write));
        let order = Saying::of(decision.text.as_deref(), &decision.provenance);
        let document = self.psyche.archive.last().filter(|_| has_written).map(|saved| saved.words.clone());
        let mut is_about_it = false;
        for words in document.iter().chain([&order]) {
            is_about_it |= self.similarity(words.own_words(), goal.words.own_words()).await? >= ON_TOPIC;
        }
        if !is_about_it || !goal.needs_a_deed() {
            return Ok(());
        }
        self.take(Step::Pursued { goal: goal.id, with_a_deed: false });
        if has_written && self.settings().deeds_only {
            self.take(Step::WordsRefused { goal: goal.id });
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
        self.judge(goal.id, GoalState::Done, reason);
        self.note(format!("You achieved this: {}", clip(goal.text(), 120)));
        self.stir(0.3, 0.1, 0.35);
        if counts_as_a_deed {
            self.satisfy(Drive::Competence, 0.6);
        }
    }
}
