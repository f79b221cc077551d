//! What the admin is told unasked.

use super::outbox::Outbox;
use crate::chart;
use crate::history::{LawEffect, MarkKind, PRAYER_WAIT, Point, Quote, RealmYear};
use crate::remote::SUGGESTIONS;
use crate::remote::mirror::Mirror;
use crate::text::{counted, grouped};
use crate::world::{Action, CivId, Tick};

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

    /// The words go first, because they are what the world waits on.
    fn prayer(&self, mirror: &Mirror, civ: CivId, prayer: &Quote) {
        let (name, realm, tick) =
            (mirror.scenario().name_of(civ), mirror.moment.present.world.realm(civ), mirror.moment.tick());
        let text = format!(
            "🙏 Year {tick}. The ruler of {name} prays:\n\n{prayer}\n\n{} people, {} food, stability {:.2}. \
             The world waits up to {} s. Choose, or write /decree and your own law.",
            grouped(realm.population.into()),
            grouped(realm.food as u64),
            realm.stability,
            PRAYER_WAIT.as_secs(),
        );
        let labels = SUGGESTIONS.into_iter().chain(["Stay silent"]).enumerate();
        let buttons = labels.map(|(choice, label)| {
            (label.into(), Button { seed: mirror.founding.seed, tick, civ, choice }.data())
        });
        self.outbox.ask(self.chat, &text, buttons.collect());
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

/// One of the answers offered to a prayer. A choice past the suggestions is silence.
pub struct Button {
    seed: u64,
    pub tick: Tick,
    pub civ: CivId,
    pub choice: usize,
}

impl Button {
    fn data(&self) -> String {
        format!("{} {} {} {}", self.seed, self.tick, self.civ.0, self.choice)
    }

    pub fn parse(data: &str) -> Option<Self> {
        let [seed, tick, civ, choice] = data.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some(Self {
            seed: seed.parse().ok()?,
            tick: Tick(tick.parse().ok()?),
            civ: CivId(civ.parse().ok()?),
            choice: choice.parse().ok()?,
        })
    }

    /// Whether its prayer was made in this world, by a ruler who still reigns.
    pub fn stands_in(&self, mirror: &Mirror) -> bool {
        self.seed == mirror.founding.seed
            && mirror.annals.is_marked(self.tick, self.civ, MarkKind::Prayer)
            && {
                let realm = mirror.moment.present.world.realm(self.civ);
                realm.fallen.is_none()
                    && mirror.annals.point(self.civ, self.tick).is_some_and(|then| then.era == realm.era)
            }
    }
}
