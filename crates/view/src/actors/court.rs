//! Places a realm's ruler, its petitioner, its known citizens and its steles.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use gilded_void_core::history::LawVerdict;
use gilded_void_core::world::CivId;

use super::model::{Model, SteleState};
use super::{Hotspot, Placer};
use crate::figure::{Likeness, Pose};
use crate::island::sites::Sites;
use crate::island::{PLAIN, smoothstep};
use crate::realm::{BALCONY, FORECOURT_DISTANCE, lots};
use crate::stage::{BeatKind, BeatProgress, LineStyle, Stage};
use crate::world_view::WorldView;

const MAX_CITIZENS: usize = 8;
const COMMONER_SCALE: f32 = 0.82;

pub fn ruler_spot(sites: &Sites) -> Vec3 {
    let spot = sites.town + sites.front * BALCONY.z;
    vec3(spot.x, PLAIN + BALCONY.y, spot.y)
}

/// The newest law has place 0.
pub fn stele_spot(sites: &Sites, place: usize) -> Vec2 {
    let (across, along) = [(-3.0, 6.9), (3.3, 6.3), (-4.2, 8.3), (4.3, 7.9), (-4.6, 5.6)][place % 5];
    sites.town + sites.front * along + sites.front.perp() * across
}

/// `arrived` is the share of the street that has been walked.
fn petitioner_spot(sites: &Sites, arrived: f32) -> Vec2 {
    sites.town + sites.front * (FORECOURT_DISTANCE + 1.0 + 5.0 * (1.0 - arrived)) + sites.front.perp() * 1.1
}

/// How a ruler looks at this moment of the stage.
pub fn ruler_likeness(view: &WorldView, stage: &Stage, civ: CivId) -> Likeness {
    let (shown, now) = (view.shown(), view.shown().tick());
    let (realm, last_year) = (shown.present.world.realm(civ), shown.last_world.realm(civ));
    let mut likeness = Likeness::of_ruler(view.scenario(), view.founding.seed, civ, realm, now);
    let is_same_reign = realm.reign.as_ref().is_some_and(|reign| reign.since < now);
    if is_same_reign && stage.awaits(civ, |kind| matches!(kind, BeatKind::Deed | BeatKind::Betrayal(_))) {
        likeness = Likeness::of_ruler(view.scenario(), view.founding.seed, civ, last_year, now);
    }
    let is_dead = realm.loses_its_ruler()
        && !stage
            .awaits(civ, |kind| kind == BeatKind::Death || (kind == BeatKind::Fall && realm.reign.is_none()));
    let pose = match stage.current().filter(|(beat, _)| beat.civ == civ && beat.kind != BeatKind::Narration) {
        _ if is_dead => Pose::Dead,
        Some(_) if let Some(pose) = stage.pose => pose,
        Some((beat, elapsed)) => match (beat.kind, beat.style_being_told(elapsed)) {
            (BeatKind::Prayer | BeatKind::Death, _) => Pose::Praying,
            (BeatKind::Forgery | BeatKind::Letter { .. }, _) => Pose::Reading,
            (BeatKind::Dread, _) | (_, Some(LineStyle::Thought)) => Pose::Thinking,
            (_, Some(LineStyle::Speech)) => Pose::speaking(elapsed),
            (BeatKind::Order | BeatKind::Answer, None) => Pose::Speaking { is_mouth_open: false },
            _ => Pose::Standing,
        },
        None if realm.prays && !stage.awaits(civ, |kind| kind == BeatKind::Prayer) => Pose::Praying,
        None if view.is_live() && stage.is_idle() && view.status.thinking[civ.index()] => Pose::Thinking,
        None if shown.year.as_ref().is_some_and(|year| !year.realm(civ).received.is_empty())
            && stage.awaits(civ, |kind| kind == BeatKind::Order) =>
        {
            Pose::Reading
        }
        None => Pose::Standing,
    };
    likeness.posed(pose)
}

impl Placer<'_> {
    pub(super) fn court(&mut self, civ: CivId) {
        let has_fallen = self.view.shown().present.world.realm(civ).fallen.is_some();
        if has_fallen && !self.stage.awaits(civ, |kind| kind == BeatKind::Fall) {
            return;
        }
        let sites = self.terrain.layout.sites(civ);
        self.ruler(civ, sites);
        self.petitioner(civ, sites);
        self.citizens(civ, sites);
        self.steles(civ, sites);
    }

    fn ruler(&mut self, civ: CivId, sites: &Sites) {
        let (likeness, spot) = (ruler_likeness(self.view, self.stage, civ), ruler_spot(sites));
        if likeness.pose == Pose::Dead {
            let along = sites.front.perp();
            self.stand(Model::Bier(civ), spot, along);
            let feet = spot + vec3(along.x * 1.2, 1.15, along.y * 1.2);
            return self.stand(Model::Person(likeness), feet, along).rotate_local_x(-FRAC_PI_2);
        }
        let (sway, breath) = ((self.seconds * 0.7 + f32::from(civ.0)).sin(), (self.seconds * 1.9).sin());
        let heading = Vec2::from_angle(0.09 * sway).rotate(sites.front);
        self.stand(Model::Person(likeness), spot, heading).scale.y = 1.0 + 0.008 * breath;
    }

    /// Walks up the street, and stays until the order is carried out.
    fn petitioner(&mut self, civ: CivId, sites: &Sites) {
        let Some(petition) =
            self.view.shown().year.as_ref().and_then(|year| year.realm(civ).petition.as_ref())
        else {
            return;
        };
        let arrived = match self.stage.progress(civ, |kind| kind == BeatKind::Petition) {
            BeatProgress::Coming => return,
            BeatProgress::Playing(share) => (share / 0.55).min(1.0),
            BeatProgress::Over | BeatProgress::Unplayed => 1.0,
        };
        let spot = petitioner_spot(sites, arrived);
        let stride = if arrived < 1.0 { 0.1 * (arrived * 26.0).sin().abs() } else { 0.0 };
        let is_pleading = arrived == 1.0 && self.stage.awaits(civ, |kind| kind == BeatKind::Deed);
        let pose = if is_pleading { Pose::Speaking { is_mouth_open: false } } else { Pose::Standing };
        let model = Model::Person(Likeness::of_citizen(civ, &petition.citizen).posed(pose));
        self.stand(model, self.footing(spot) + Vec3::Y * stride, sites.town - spot).scale =
            Vec3::splat(COMMONER_SCALE);
    }

    /// Each stands at the door of a house, which its trade picks.
    fn citizens(&mut self, civ: CivId, sites: &Sites) {
        let (shown, lots) = (self.view.shown(), lots(self.terrain, sites));
        let town = gilded_void_core::history::town_size(
            self.view.scenario(),
            shown.present.world.realm(civ).population,
        );
        let mut homes: Vec<Vec2> =
            lots.iter().filter(|lot| lot.threshold < town).map(|lot| lot.spot).collect();
        let hearings = &shown.present.ruler_state(civ).petitioners.hearings;
        let (houses, today) = (homes.len(), shown.present.world.realm(civ).year);
        for (index, hearing) in hearings.iter().enumerate().skip(hearings.len().saturating_sub(MAX_CITIZENS))
        {
            let spot = match hearing.year == today {
                true if self.stage.awaits(civ, |kind| kind == BeatKind::Deed) => continue,
                true => petitioner_spot(sites, 1.0),
                false if homes.is_empty() => continue,
                false => {
                    let wish = hearing.citizen.trade.bytes().map(usize::from).sum::<usize>() % houses;
                    let home = homes.remove(wish % homes.len());
                    let door = home.move_towards(sites.town, -1.45);
                    self.stand(Model::Townsman(civ), self.footing(door), door - home);
                    door
                }
            };
            self.hotspots.push((Hotspot::Citizen(civ, index), self.footing(spot) + Vec3::Y * 2.4));
        }
    }

    fn steles(&mut self, civ: CivId, sites: &Sites) {
        let (shown, now) = (self.view.shown(), self.view.shown().tick());
        for (place, law) in shown.year.iter().flat_map(|year| year.realm(civ).laws.iter().rev()).enumerate() {
            let state = match self.stage.verdict(&self.view.overview, civ, law) {
                Some(LawVerdict::Kept { .. }) => SteleState::Glowing,
                Some(LawVerdict::Broken { .. }) => SteleState::Cracked,
                Some(LawVerdict::CannotTell) | None => SteleState::Plain,
            };
            let risen = match self.stage.progress(civ, |kind| kind == BeatKind::Decree) {
                BeatProgress::Coming if law.tick == now => continue,
                BeatProgress::Playing(share) if law.tick == now => smoothstep(0.2, 0.8, share),
                _ => 1.0,
            };
            let foot = self.footing(stele_spot(sites, place)) - Vec3::Y * 4.0 * (1.0 - risen);
            self.stand(Model::Stele(state), foot, sites.front).scale =
                Vec3::splat(if place == 0 { 1.0 } else { 0.75 });
        }
    }
}
