//! Places what passes between realms: riders, grain carts, armies, battlefields and ribbons.

use bevy::prelude::*;
use gilded_void_core::world::{CivId, Dealing, Pact, War};

use super::model::{Model, RIBBON_STEPS, Ribbon};
use super::{Hotspot, Placer, Route};
use crate::island::smoothstep;
use crate::stage::{BeatKind, BeatProgress};

/// How fast whatever has no beat of its own goes along its road, over and over.
const IDLE_SPEED: f32 = 3.2;
const BATTLEFIELD_YEARS: u32 = 5;
const SQUADS: u8 = 9;
/// The shares of a battle's beat at which the armies meet, and at which the loser breaks.
const CLASH: f32 = 0.42;
const ROUT: f32 = 0.78;

impl Placer<'_> {
    pub(super) fn dealings(&mut self) {
        let shown = self.view.shown();
        let Some(year) = &shown.year else { return };
        for civ in year.world.civs() {
            year.realm(civ).decision.letter.iter().for_each(|letter| self.rider(civ, letter.to));
        }
        year.world.diplomacy.pacts.iter().for_each(|pact| self.pact(*pact));
        for dealing in &year.world.dealings {
            match *dealing {
                Dealing::Grain { from, to, sacks: 1.., .. } => self.carts(from, to),
                Dealing::Betrayal { by, pact } => self.betrayal(by, pact),
                Dealing::War(war) => self.battle(war),
                _ => {}
            }
        }
        let wars =
            self.view.overview.court.wars_between(year.tick.minus(BATTLEFIELD_YEARS), year.tick.minus(1));
        for (_, war) in wars {
            let field = battlefield(*war);
            if self.placed.iter().all(|(model, _)| *model != field) {
                self.add(field);
            }
        }
    }

    /// How far along a route a traveller is, or `None` before it sets out.
    fn travelled(&self, route: &Route, from: CivId, kind: BeatKind) -> Option<f32> {
        match self.stage.progress(from, |it| it == kind) {
            BeatProgress::Coming => None,
            BeatProgress::Playing(share) => Some(share * route.length()),
            BeatProgress::Over => Some(route.length()),
            BeatProgress::Unplayed => {
                Some((self.seconds * IDLE_SPEED + 7.0 * f32::from(from.0)) % route.length())
            }
        }
    }

    fn rider(&mut self, from: CivId, to: CivId) {
        let route = Route::between(self.terrain.layout, from, to);
        let Some(distance) = self.travelled(&route, from, BeatKind::Letter { to }) else { return };
        let (spot, heading) = route.at(distance.min(route.length() - 1.5));
        let stride = (distance < route.length()).then_some((distance * 1.3) as u8 % 4);
        let foot = self.footing(spot + heading.perp() * 0.7)
            + Vec3::Y * stride.map_or(0.0, |it| [0.2, 0.08, 0.0, 0.1][usize::from(it)]);
        self.stand(Model::Rider { civ: from, stride }, foot, heading);
        self.hotspots.push((Hotspot::Rider(from), foot + Vec3::Y * 4.6));
    }

    fn carts(&mut self, from: CivId, to: CivId) {
        let route = Route::between(self.terrain.layout, from, to);
        let Some(lead) =
            self.travelled(&route, from, BeatKind::Grain { to }).filter(|it| *it < route.length())
        else {
            return;
        };
        for distance in
            [4.2, 0.0, -4.2].map(|gap| lead + gap).into_iter().filter(|it| (0.0..route.length()).contains(it))
        {
            let (spot, heading) = route.at(distance);
            self.stand(Model::GrainCart(from), self.footing(spot - heading.perp() * 0.5), heading);
        }
    }

    fn pact(&mut self, pact: Pact) {
        let unrolled = match self.stage.progress(pact.proposer, |kind| kind == BeatKind::Pact(pact)) {
            BeatProgress::Coming => return,
            BeatProgress::Playing(share) => smoothstep(0.15, 0.7, share),
            BeatProgress::Over | BeatProgress::Unplayed => 1.0,
        };
        self.add(Model::Ribbon(Ribbon { unrolled: step(unrolled), ..Ribbon::of(pact) }));
    }

    fn betrayal(&mut self, by: CivId, pact: Pact) {
        let fallen =
            match (self.stage.progress(by, |kind| kind == BeatKind::Betrayal(pact)), self.stage.current()) {
                (BeatProgress::Coming, _) => 0.0,
                (BeatProgress::Playing(_), Some((beat, elapsed))) => {
                    ((elapsed - beat.climax()) / 3.4).clamp(0.0, 1.0)
                }
                (BeatProgress::Over, _) => return,
                _ => 0.8,
            };
        self.add(Model::Ribbon(Ribbon { fallen: step(fallen), ..Ribbon::of(pact) }));
    }

    fn battle(&mut self, war: War) {
        let (route, attacker) = (Route::of_war(self.terrain.layout, war), war.attacker.unwrap_or(war.victor));
        let share = match self.stage.progress(attacker, |kind| kind == BeatKind::Battle(war)) {
            BeatProgress::Coming => return,
            BeatProgress::Playing(share) => share,
            BeatProgress::Over => return self.add(battlefield(war)),
            BeatProgress::Unplayed => CLASH.midpoint(ROUT),
        };
        if share > CLASH + 0.08 {
            self.add(battlefield(war));
        }
        let (front, closed) = (route.battle_distance(), smoothstep(0.0, CLASH, share));
        if (CLASH..ROUT).contains(&share) {
            self.stand(Model::Melee, self.footing(route.battlefield()), route.at(front).1);
        }
        for (civ, side, march) in [(attacker, -1.0, front.min(26.0)), (war.foe_of(attacker), 1.0, 7.0)] {
            let fled = if civ == war.loser { smoothstep(ROUT, 1.0, share) } else { 0.0 };
            for squad in 0..SQUADS {
                let (rank, file) = (f32::from(squad / 3), f32::from(squad % 3) - 1.0);
                // The loser's front rank lies on the field.
                if rank == 0.0 && fled > 0.0 {
                    continue;
                }
                let lunge =
                    if rank == 0.0 { 0.35 * (self.seconds * 5.0 + file * 2.0 + side).sin() } else { 0.0 };
                let back =
                    1.25 + 1.7 * rank + lunge + (1.0 - closed) * (march + 2.0 * file.abs()) + 9.0 * fled;
                let ((spot, heading), across) = (route.at(front + side * back), route.at(front).1.perp());
                let foot = self.footing(spot + across * file * 3.0 * (0.3 + 0.7 * closed));
                let model =
                    Model::Squad { civ, has_banner: squad == 7, is_fighting: rank == 0.0 && closed == 1.0 };
                self.stand(model, foot, heading * if fled > 0.0 { side } else { -side });
            }
        }
    }
}

fn battlefield(war: War) -> Model {
    let attacker = war.attacker.unwrap_or(war.victor);
    Model::Battlefield { attacker, defender: war.foe_of(attacker), loser: war.loser }
}

fn step(share: f32) -> u8 {
    (share * f32::from(RIBBON_STEPS)).ceil() as u8
}
