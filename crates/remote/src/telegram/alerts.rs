//! Sends the admin alerts about prayers, falls, breakthroughs, laws, the court and deep rulers.

use gilded_void_core::chart;
use gilded_void_core::history::deep_mind::{GoalState, GoalView, MindStep};
use gilded_void_core::history::{
    ChronicleLineKind, Law, LawEffect, LawVerdict, PRAYER_WAIT, Quote, RealmYear, Year, YearMetrics,
};
use gilded_void_core::world::{Action, CivId};
use gilded_void_text::counted;

use super::buttons;
use super::outbox::Outbox;
use crate::log_follower::LogFollower;

pub struct Alerts {
    pub outbox: Outbox,
    pub chat: i64,
}

impl Alerts {
    /// Sends the alerts for the latest year.
    pub fn announce(&self, follower: &LogFollower) {
        let Some(year) = &follower.year_view.year else { return };
        self.announce_court(follower, year);
        for civ in year.world.civs() {
            let (name, record, tick) = (follower.scenario().name_of(civ), year.realm(civ), year.tick);
            self.announce_deep_mind(follower, civ, record);
            for news in record.laws.iter().filter_map(|law| law_news(follower, civ, record, law)) {
                self.outbox.send_text(self.chat, &news);
            }
            for effect in &record.law_effects {
                self.outbox.send_text(self.chat, &law_follow_up(follower, civ, record, effect));
            }
            if let Some(decisions) = &record.breakthrough {
                let tag = record.decision.provenance.path.tag();
                let words = decisions.join("\n\n");
                self.outbox.send_text(
                    self.chat,
                    &format!("👁 Year {tick}. {name} has an Esoteric Breakthrough{tag}:\n\n{words}"),
                );
            }
            if let Some(prayer) = &record.prayer {
                self.announce_prayer(follower, civ, &prayer.quote());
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
                self.outbox.send_text(
                    self.chat,
                    &format!(
                        "💀 Year {tick}. {name} falls to {cause}, after {years}.\n\n{}{laws}",
                        fall.narrative_quote()
                    ),
                );
            }
        }
    }

    /// Reports betrayals, heirs, and what came of the Architect's own words. /letters has the rest.
    fn announce_court(&self, follower: &LogFollower, year: &Year) {
        let lines = follower.year_view.chronicle_lines.iter().filter(|line| line.tick == year.tick);
        for (line, civ) in lines.filter_map(|line| Some((line, line.civ?))) {
            let record = year.realm(civ);
            let icon = match line.kind {
                ChronicleLineKind::Betrayal => "🗡",
                ChronicleLineKind::Succession if line.provenance.is_some() => "👑",
                ChronicleLineKind::Talk if !record.audiences.is_empty() => "💬",
                ChronicleLineKind::Letter if record.received.iter().any(|it| it.forged_by.is_some()) => "✉",
                _ => continue,
            };
            self.outbox.send_text(self.chat, &format!("{icon} Year {}. {line}", year.tick));
        }
    }

    /// Reports answers, goals that wait for review, the end of goals that the Architect set, and refusals.
    fn announce_deep_mind(&self, follower: &LogFollower, civ: CivId, record: &RealmYear) {
        let (name, tick) = (follower.scenario().name_of(civ), follower.year_view.tick());
        let goal = |id| follower.year_view.present.ruler_state(civ).deep_mind.as_ref()?.goal(id);
        let alert = |icon: &str, news: String| {
            self.outbox.send_text(self.chat, &format!("{icon} Year {tick}, {name}. {news}"))
        };
        for step in record.steps() {
            match step {
                MindStep::Answered { answer, .. } => {
                    alert("💬", format!("The ruler answers:\n\n{}", answer.quote()))
                }
                MindStep::Proposed { goal: new } => match goal(new.id) {
                    Some(goal) if goal.state == GoalState::Proposed => {
                        let text = format!("🎯 Year {tick}, {name}. {}", GoalView::of(goal));
                        self.outbox.send_with_buttons(self.chat, &text, buttons::for_goal(follower, goal));
                    }
                    Some(goal) if goal.is_commanded() => alert("🎯", GoalView::of(goal).to_string()),
                    _ => {}
                },
                MindStep::Judged { goal: id, state, .. } if !state.is_open() => {
                    let ordered = goal(*id).filter(|goal| goal.is_commanded() && goal.proposed < tick);
                    ordered.into_iter().for_each(|goal| alert("🎯", GoalView::of(goal).to_string()));
                }
                MindStep::Refused { guard, what, .. } => {
                    alert("🛡", format!("The {} guard refuses: {what}", guard.name()))
                }
                _ => {}
            }
        }
    }

    /// The text goes before the charts, because the world is waiting for an answer to it.
    fn announce_prayer(&self, follower: &LogFollower, civ: CivId, prayer: &Quote) {
        let (name, realm, tick) = (
            follower.scenario().name_of(civ),
            follower.year_view.present.world.realm(civ),
            follower.year_view.tick(),
        );
        let text = format!(
            "🙏 Year {tick}. The ruler of {name} prays:\n\n{prayer}\n\n{}. \
             The world waits up to {} s. Choose, or write /decree and your own law.",
            realm.status_line(),
            PRAYER_WAIT.as_secs(),
        );
        self.outbox.send_with_buttons(self.chat, &text, buttons::for_prayer(follower, civ));
        let [_, (lean, _), (stability, _)] = chart::of_world(follower.scenario(), &follower.overview);
        self.outbox.send_charts(self.chat, vec![stability, lean]);
    }
}

/// The ruler's answer to a new law, and later the first year in which a kept law is broken.
fn law_news(follower: &LogFollower, civ: CivId, record: &RealmYear, law: &Law) -> Option<String> {
    let (name, tick, decision) =
        (follower.scenario().name_of(civ), follower.year_view.tick(), &record.decision);
    let decree =
        follower.overview.decrees.iter().rfind(|decree| (decree.civ, decree.law.id) == (civ, law.id))?;
    let verdict = law.verdict?;
    let was_kept = matches!(decree.verdict_at(tick.minus(1)), Some(LawVerdict::Kept { .. }));
    let is_newly_broken = was_kept && verdict == LawVerdict::Broken { year: tick };
    let said = |words: &Option<String>| Quote::of(words.as_deref(), &decision.provenance);
    let answer =
        decision.answer.as_ref().map(|_| format!("{}\n\n", said(&decision.answer))).unwrap_or_default();
    (decision.answer.is_some() && law.tick == tick || is_newly_broken).then(|| {
        let (heading, order) = (decision.heading(), said(&decision.text));
        format!(
            "📜 Year {tick}, {name}. Law {} ({verdict}): {}\n\n{answer}{heading}: {order}",
            law.id, law.text
        )
    })
}

fn law_follow_up(follower: &LogFollower, civ: CivId, record: &RealmYear, effect: &LawEffect) -> String {
    let (name, law) = (follower.scenario().name_of(civ), &effect.law);
    let era = follower.overview.era_until(civ, follower.year_view.tick());
    let (before, since) = era.split_at(era.partition_point(|metrics| metrics.tick < law.tick));
    let change = |value: fn(&YearMetrics) -> Option<f64>| {
        let shown = |metrics: Option<&YearMetrics>| {
            metrics.and_then(value).map_or("unmeasured".into(), |value| format!("{value:.2}"))
        };
        format!("{} → {}", shown(before.last()), shown(since.last()))
    };
    let times = |action: &Action| since.iter().filter(|metrics| metrics.action == *action).count();
    let usual = Action::ALL.into_iter().max_by_key(times).unwrap_or(Action::Maintain);
    format!(
        "⏳ Ten years after law {} in {name}: {}\n\nStability {}\nDrift {}\nLean {}\nMost often: {usual}, in {} of {} years\n\nIt now believes: {}",
        law.id,
        law.text,
        change(|metrics| Some(metrics.stability)),
        change(|metrics| metrics.drift),
        change(|metrics| metrics.lean),
        times(&usual),
        since.len(),
        Quote::of(record.decision.creed.as_deref(), &record.decision.provenance),
    )
}
