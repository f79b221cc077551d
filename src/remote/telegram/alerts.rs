//! What the admin is told unasked.

use super::buttons;
use super::outbox::Outbox;
use crate::chart;
use crate::history::psyche::{GoalState, GoalView, Step};
use crate::history::{LawEffect, PRAYER_WAIT, Point, Quote, RealmYear};
use crate::remote::mirror::Mirror;
use crate::text::counted;
use crate::world::{Action, CivId};

pub struct Alerts {
    pub outbox: Outbox,
    pub chat: i64,
}

impl Alerts {
    /// Tells of the mirror's latest year.
    pub fn announce(&self, mirror: &Mirror) {
        let Some(year) = &mirror.moment.year else { return };
        for civ in year.world.civs() {
            let (name, record, tick) = (mirror.scenario().name_of(civ), year.realm(civ), year.tick);
            self.of_the_mind(mirror, civ, record);
            for effect in &record.law_effects {
                self.outbox.say(self.chat, &follow_up(mirror, civ, record, effect));
            }
            if let Some(decisions) = &record.breakthrough {
                let tag = record.decision.provenance.path.tag();
                let words = decisions.join("\n\n");
                self.outbox.say(
                    self.chat,
                    &format!("👁 Year {tick}. {name} has an Esoteric Breakthrough{tag}:\n\n{words}"),
                );
            }
            if let Some(prayer) = &record.prayer {
                self.prayer(mirror, civ, &prayer.quote());
            }
            if let Some(fall) = &record.fall {
                let (cause, years) =
                    (fall.ancestor.cause.name(), counted(fall.ancestor.years as usize, "year"));
                let laws: String = record
                    .laws
                    .iter()
                    .map(|law| {
                        format!("\n\nLaw {}, of year {}, ends with it: {}", law.id, law.tick, law.text)
                    })
                    .collect();
                self.outbox.say(
                    self.chat,
                    &format!(
                        "💀 Year {tick}. {name} falls to {cause}, after {years}.\n\n{}{laws}",
                        fall.story()
                    ),
                );
            }
        }
    }

    /// Answers, goals that wait for review, the end of goals that the Architect set, and refusals.
    fn of_the_mind(&self, mirror: &Mirror, civ: CivId, record: &RealmYear) {
        let (name, tick) = (mirror.scenario().name_of(civ), mirror.moment.tick());
        let goal = |id| mirror.moment.present.court(civ).psyche.as_ref()?.goal(id);
        let say = |icon: &str, news: String| {
            self.outbox.say(self.chat, &format!("{icon} Year {tick}, {name}. {news}"))
        };
        for step in record.steps() {
            match step {
                Step::Answered { answer, .. } => {
                    say("💬", format!("The ruler answers:\n\n{}", answer.quote()))
                }
                Step::Proposed { goal: new } => match goal(new.id) {
                    Some(goal) if goal.state == GoalState::Proposed => {
                        let text = format!("🎯 Year {tick}, {name}. {}", GoalView::of(goal));
                        self.outbox.ask(self.chat, &text, buttons::for_goal(mirror, goal));
                    }
                    Some(goal) if goal.is_commanded() => say("🎯", GoalView::of(goal).to_string()),
                    _ => {}
                },
                Step::Judged { goal: id, state, .. } if !state.is_open() => {
                    let ordered = goal(*id).filter(|goal| goal.is_commanded() && goal.proposed < tick);
                    ordered.into_iter().for_each(|goal| say("🎯", GoalView::of(goal).to_string()));
                }
                Step::Refused { guard, what, .. } => {
                    say("🛡", format!("The {} guard refuses: {what}", guard.name()))
                }
                _ => {}
            }
        }
    }

    /// The words go first, because they are what the world waits on.
    fn prayer(&self, mirror: &Mirror, civ: CivId, prayer: &Quote) {
        let (name, realm, tick) =
            (mirror.scenario().name_of(civ), mirror.moment.present.world.realm(civ), mirror.moment.tick());
        let text = format!(
            "🙏 Year {tick}. The ruler of {name} prays:\n\n{prayer}\n\n{}. \
             The world waits up to {} s. Choose, or write /decree and your own law.",
            realm.gauges(),
            PRAYER_WAIT.as_secs(),
        );
        self.outbox.ask(self.chat, &text, buttons::for_prayer(mirror, civ));
        let [_, (lean, _), (stability, _)] = chart::of_world(mirror.scenario(), &mirror.annals);
        self.outbox.show(self.chat, vec![stability, lean]);
    }
}

fn follow_up(mirror: &Mirror, civ: CivId, record: &RealmYear, effect: &LawEffect) -> String {
    let (name, law) = (mirror.scenario().name_of(civ), &effect.law);
    let era = mirror.annals.era_until(civ, mirror.moment.tick());
    let (before, since) = era.split_at(era.partition_point(|point| point.tick < law.tick));
    let change = |value: fn(&Point) -> Option<f64>| {
        let shown = |point: Option<&Point>| {
            point.and_then(value).map_or("unmeasured".into(), |value| format!("{value:.2}"))
        };
        format!("{} → {}", shown(before.last()), shown(since.last()))
    };
    let times = |action: &Action| since.iter().filter(|point| point.action == *action).count();
    let usual = Action::ALL.into_iter().max_by_key(times).unwrap_or(Action::Maintain);
    format!(
        "⏳ Ten years after law {} in {name}: {}\n\nStability {}\nDrift {}\nLean {}\nMost often: {usual}, in {} of {} years\n\nIt now believes: {}",
        law.id,
        law.text,
        change(|point| Some(point.stability)),
        change(|point| point.drift),
        change(|point| point.lean),
        times(&usual),
        since.len(),
        Quote::of(record.decision.creed.as_deref(), &record.decision.provenance),
    )
}
