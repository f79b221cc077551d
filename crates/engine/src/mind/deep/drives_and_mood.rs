//! Updates a ruler's drives and mood, and decides whether it thinks in a given year.

use std::sync::Arc;

use gilded_void_core::history::deep_mind::{Drive, GoalState, Mood};
use gilded_void_core::history::{Decision, Deed, TextSource, Tool};
use gilded_void_core::world::{Action, Dealing, Fortune, Realm, World};

use super::{DeepMindTurn, rounded};
use crate::mind::RulerContext;

const INITIAL_DRIVE: f64 = 0.5;
/// The share of a drive, and of the mood, that remains after a year.
const DRIVE_KEPT: f64 = 0.92;
const MOOD_KEPT: f64 = 0.65;
/// How much the need for rest offsets the strongest drive.
const REST_WEIGHT: f64 = 0.35;
/// How much the mood adds to a year's pleasure.
const MOOD_WEIGHT: f64 = 0.3;

impl DeepMindTurn<'_> {
    pub(super) fn perceive(&mut self, ruler: RulerContext) {
        let (realm, world) = (ruler.realm(), ruler.world);
        let (misfortunes, hunger) =
            (misfortunes(realm), if realm.hunger > 0.0 { 0.3 + realm.hunger } else { 0.0 });
        let shortage = (0.3 - realm.reserve(self.minds.scenario())).max(0.0);
        let danger = hunger + (0.5 - realm.stability).max(0.0) + 0.5 * shortage + 0.15 * misfortunes;
        let has_goal = self.deep_mind.active_goal().is_some();
        let is_outranked = world.throne.is_some_and(|holder| holder != self.civ);

        let deep_mind = Arc::make_mut(&mut self.deep_mind);
        if deep_mind.ledger.is_empty() {
            Drive::ALL
                .into_iter()
                .filter(|drive| *drive != Drive::Rest)
                .for_each(|drive| deep_mind.drives[drive] = INITIAL_DRIVE);
        }
        for (drive, gain) in [
            (Drive::Survival, danger),
            (Drive::Competence, if has_goal { 0.12 } else { 0.05 }),
            (Drive::Expression, 0.09),
            (Drive::Curiosity, 0.06),
            (Drive::Affiliation, if world.has_treaty(self.civ) { 0.02 } else { 0.07 }),
            (Drive::Dominion, if is_outranked { 0.08 } else { 0.05 }),
            (Drive::Rest, 0.0),
        ] {
            deep_mind.drives[drive] = rounded((deep_mind.drives[drive] * DRIVE_KEPT + gain).min(1.0));
        }
        let Mood { pleasure, arousal, dominance } = deep_mind.mood;
        deep_mind.mood = Mood {
            pleasure: pleasure * MOOD_KEPT,
            arousal: arousal * MOOD_KEPT,
            dominance: dominance * MOOD_KEPT,
        };
        let good_fortunes = realm.fortunes.len() as f64 - misfortunes;
        self.shift_mood(0.25 * good_fortunes - 0.5 * danger, 0.6 * danger - 0.1, -0.3 * danger);
    }

    /// Whether anything in the ruler or its realm calls for thought this year.
    pub(super) fn must_think(&self, ruler: RulerContext) -> bool {
        let (deep_mind, realm) = (&self.deep_mind, ruler.realm());
        let pressure =
            deep_mind.drives[deep_mind.drives.strongest()] - REST_WEIGHT * deep_mind.drives[Drive::Rest];
        // From 1 year at the highest arousal to 5 at the lowest.
        let max_idle_years = (3.0 - 2.0 * deep_mind.mood.arousal).round() as u32;
        deep_mind.ledger.is_empty()
            || !ruler.ruler_state.received.is_empty()
            || realm.hunger > 0.0
            || misfortunes(realm) > 0.0
            || deep_mind.working_memory.iter().any(|note| note.is_owed && note.tick.next() == self.tick)
            || deep_mind.open_goals().any(|goal| goal.is_commanded() && goal.state != GoalState::Proposed)
            || pressure.max(0.0) >= self.settings().threshold
            || deep_mind.last_thought.plus(max_idle_years) <= self.tick
    }

    /// Applies the year's deed and its outcome to the drives and the mood. Returns the year's pleasure.
    pub(super) fn appraise(&mut self, decision: &Decision, world: &World) -> f64 {
        let realm = world.realm(self.civ);
        if decision.provenance.path == TextSource::Habit {
            self.satisfy(Drive::Rest, 0.6);
        } else {
            let rest = &mut Arc::make_mut(&mut self.deep_mind).drives[Drive::Rest];
            *rest = rounded((*rest + 0.2).min(1.0));
        }
        for (drive, amount) in decision.done().map_or(&[][..], satisfactions) {
            self.satisfy(*drive, *amount);
        }
        if realm.hunger == 0.0 && realm.stability >= 0.5 {
            self.satisfy(Drive::Survival, 0.2);
        }

        let before =
            self.deep_mind.ledger.last().map_or(self.minds.scenario().birth.stability, |last| last.stability);
        let triumph: f64 = (world.dealings.iter())
            .map(|dealing| match dealing {
                Dealing::War(war) if war.victor == self.civ => 0.4,
                Dealing::War(war) if war.loser == self.civ => -0.4,
                Dealing::ThroneTaken { by } if *by == self.civ => 0.4,
                Dealing::ThroneTaken { .. } => -0.4,
                Dealing::Betrayal { by, pact } if pact.parties().contains(&self.civ) && *by != self.civ => {
                    -0.4
                }
                _ => 0.0,
            })
            .sum();
        let outcome = 5.0 * (realm.stability - before) - 2.0 * realm.hunger + 0.5 * triumph;
        let pleasure = rounded((outcome + MOOD_WEIGHT * self.deep_mind.mood.pleasure).clamp(-1.0, 1.0));
        let thwarted = if decision.overruled.is_some() { 0.25 } else { 0.0 };
        self.shift_mood(0.5 * outcome - thwarted / 2.0, triumph.abs(), triumph - thwarted);
        pleasure
    }

    pub(super) fn satisfy(&mut self, drive: Drive, amount: f64) {
        let pressure = &mut Arc::make_mut(&mut self.deep_mind).drives[drive];
        let eased = amount.min(*pressure);
        *pressure = rounded(*pressure - eased);
        self.relief[drive] = rounded(self.relief[drive] + eased);
    }

    pub(super) fn shift_mood(&mut self, pleasure: f64, arousal: f64, dominance: f64) {
        let mood = &mut Arc::make_mut(&mut self.deep_mind).mood;
        for (axis, push) in
            [(&mut mood.pleasure, pleasure), (&mut mood.arousal, arousal), (&mut mood.dominance, dominance)]
        {
            *axis = rounded((*axis + push).clamp(-1.0, 1.0));
        }
    }
}

fn misfortunes(realm: &Realm) -> f64 {
    realm.fortunes.iter().filter(|fortune| !matches!(fortune, Fortune::Surplus | Fortune::Festival)).count()
        as f64
}

/// The drives that a deed satisfies. Writing gives no competence on purpose: if describing paid as well as
/// doing, a ruler would only describe.
fn satisfactions(deed: Deed) -> &'static [(Drive, f64)] {
    use Drive::{Affiliation, Competence, Curiosity, Dominion, Expression, Rest, Survival};
    match deed {
        Deed::Enact(Action::Expand) => &[(Dominion, 0.5), (Curiosity, 0.25), (Competence, 0.1)],
        Deed::Enact(Action::Restrict) => &[(Survival, 0.3), (Dominion, 0.3), (Competence, 0.1)],
        Deed::Enact(Action::Distribute) => &[(Affiliation, 0.4), (Survival, 0.15), (Competence, 0.1)],
        Deed::Enact(Action::Sacrifice) => &[(Survival, 0.3), (Dominion, 0.4), (Competence, 0.1)],
        Deed::Enact(Action::Negotiate) => &[(Affiliation, 0.5), (Survival, 0.1), (Competence, 0.1)],
        Deed::Enact(Action::Maintain) => &[(Rest, 0.35)],
        Deed::Use(Tool::Write) => &[(Expression, 0.7)],
        Deed::Use(Tool::Read) => &[(Curiosity, 0.6)],
        Deed::Use(Tool::Reckon) => &[(Curiosity, 0.6), (Competence, 0.1)],
    }
}
