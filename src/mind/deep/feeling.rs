//! How drives build up and are satisfied, how events move the mood, and when a ruler thinks.

use std::sync::Arc;

use super::{InnerLife, rounded};
use crate::history::psyche::{Drive, GoalState, Mood};
use crate::history::{Decision, Deed, Path, Tool};
use crate::mind::Standing;
use crate::world::{Action, Dealing, Fortune, Realm, World};

const AT_BIRTH: f64 = 0.5;
/// The share of a drive, and of a mood, that is left a year on.
const DRIVE_KEPT: f64 = 0.92;
const MOOD_KEPT: f64 = 0.65;
/// How far weariness offsets the strongest drive.
const WEIGHT_OF_REST: f64 = 0.35;
/// How far the mood tints the feeling of a year.
const TINT: f64 = 0.3;

impl InnerLife<'_> {
    pub(super) fn perceive(&mut self, standing: Standing) {
        let (realm, world) = (standing.realm(), standing.world);
        let (woes, hunger) = (woes(realm), if realm.hunger > 0.0 { 0.3 + realm.hunger } else { 0.0 });
        let want = (0.3 - realm.reserve(self.minds.scenario())).max(0.0);
        let danger = hunger + (0.5 - realm.stability).max(0.0) + 0.5 * want + 0.15 * woes;
        let has_goal = self.psyche.active_goal().is_some();
        let is_outranked = world.throne.is_some_and(|holder| holder != self.civ);

        let psyche = Arc::make_mut(&mut self.psyche);
        if psyche.ledger.is_empty() {
            Drive::ALL
                .into_iter()
                .filter(|drive| *drive != Drive::Rest)
                .for_each(|drive| psyche.drives[drive] = AT_BIRTH);
        }
        for (drive, gain) in [
            (Drive::Survival, danger),
            (Drive::Competence, if has_goal { 0.12 } else { 0.05 }),
            (Drive::Expression, 0.09),
            (Drive::Curiosity, 0.06),
            (Drive::Affiliation, if world.treaty_years > 0 { 0.02 } else { 0.07 }),
            (Drive::Dominion, if is_outranked { 0.08 } else { 0.05 }),
            (Drive::Rest, 0.0),
        ] {
            psyche.drives[drive] = rounded((psyche.drives[drive] * DRIVE_KEPT + gain).min(1.0));
        }
        let Mood { pleasure, arousal, dominance } = psyche.mood;
        psyche.mood = Mood {
            pleasure: pleasure * MOOD_KEPT,
            arousal: arousal * MOOD_KEPT,
            dominance: dominance * MOOD_KEPT,
        };
        let joys = realm.fortunes.len() as f64 - woes;
        self.stir(0.25 * joys - 0.5 * danger, 0.6 * danger - 0.1, -0.3 * danger);
    }

    /// Whether anything in the ruler or its realm calls for thought this year.
    pub(super) fn must_think(&self, standing: Standing) -> bool {
        let (psyche, realm) = (&self.psyche, standing.realm());
        let pressure = psyche.drives[psyche.drives.strongest()] - WEIGHT_OF_REST * psyche.drives[Drive::Rest];
        // From every year when fully aroused to every fifth when torpid.
        let patience = (3.0 - 2.0 * psyche.mood.arousal).round() as u32;
        psyche.ledger.is_empty()
            || realm.hunger > 0.0
            || woes(realm) > 0.0
            || psyche.working_memory.iter().any(|note| note.is_owed && note.tick.next() == self.tick)
            || psyche.open_goals().any(|goal| goal.is_commanded() && goal.state != GoalState::Proposed)
            || pressure.max(0.0) >= self.settings().threshold
            || psyche.last_thought.plus(patience) <= self.tick
    }

    /// Lets the year's deed and its outcome be felt, and says how the year felt.
    pub(super) fn appraise(&mut self, decision: &Decision, world: &World) -> f64 {
        let realm = world.realm(self.civ);
        if decision.provenance.path == Path::Habit {
            self.satisfy(Drive::Rest, 0.6);
        } else {
            let rest = &mut Arc::make_mut(&mut self.psyche).drives[Drive::Rest];
            *rest = rounded((*rest + 0.2).min(1.0));
        }
        for (drive, amount) in decision.done().map_or(&[][..], satisfactions) {
            self.satisfy(*drive, *amount);
        }
        if realm.hunger == 0.0 && realm.stability >= 0.5 {
            self.satisfy(Drive::Survival, 0.2);
        }

        let before =
            self.psyche.ledger.last().map_or(self.minds.scenario().birth.stability, |last| last.stability);
        let triumph: f64 = (world.dealings.iter())
            .map(|dealing| match dealing {
                Dealing::War { victor: by, .. } | Dealing::ThroneTaken { by } if *by == self.civ => 0.4,
                Dealing::War { .. } | Dealing::ThroneTaken { .. } => -0.4,
                Dealing::Treaty | Dealing::ThroneVacated { .. } => 0.0,
            })
            .sum();
        let outcome = 5.0 * (realm.stability - before) - 2.0 * realm.hunger + 0.5 * triumph;
        let pleasure = rounded((outcome + TINT * self.psyche.mood.pleasure).clamp(-1.0, 1.0));
        let thwarted = if decision.overruled.is_some() { 0.25 } else { 0.0 };
        self.stir(0.5 * outcome - thwarted / 2.0, triumph.abs(), triumph - thwarted);
        pleasure
    }

    pub(super) fn satisfy(&mut self, drive: Drive, amount: f64) {
        let pressure = &mut Arc::make_mut(&mut self.psyche).drives[drive];
        let eased = amount.min(*pressure);
        *pressure = rounded(*pressure - eased);
        self.relief[drive] = rounded(self.relief[drive] + eased);
    }

    pub(super) fn stir(&mut self, pleasure: f64, arousal: f64, dominance: f64) {
        let mood = &mut Arc::make_mut(&mut self.psyche).mood;
        for (axis, push) in
            [(&mut mood.pleasure, pleasure), (&mut mood.arousal, arousal), (&mut mood.dominance, dominance)]
        {
            *axis = rounded((*axis + push).clamp(-1.0, 1.0));
        }
    }
}

fn woes(realm: &Realm) -> f64 {
    realm.fortunes.iter().filter(|fortune| !matches!(fortune, Fortune::Surplus | Fortune::Festival)).count()
        as f64
}

/// Writing is missing from competence on purpose: if describing paid as well as doing, a ruler
/// would only describe.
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
