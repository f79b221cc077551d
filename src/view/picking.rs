//! What a click on the island means.

use bevy::prelude::*;

use super::Step;
use super::camera::Drag;
use super::island::SUMMIT;
use super::island::sites::{self, RUIN_RADIUS, Sites};
use super::panels::Desk;
use super::stage::{Stage, ruin_site};
use super::story::Stories;

/// The mountain is nobody's.
const MOUNTAIN_RADIUS: f32 = 12.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, pick.in_set(Step::Show));
}

fn pick(
    drag: Res<Drag>,
    camera: Single<(&Camera, &GlobalTransform)>,
    stages: Query<&Stage>,
    stories: Res<Stories>,
    mut desk: ResMut<Desk>,
) {
    let Some(ray) = drag.click.and_then(|click| camera.0.viewport_to_world(camera.1, click).ok()) else {
        return;
    };
    let spot = stages
        .iter()
        .find(|stage| !stage.is_twin)
        .and_then(|stage| stage.land.hit(ray))
        .map(|point| point.xz());
    let spot = spot.filter(|spot| spot.distance(SUMMIT.xz()) > MOUNTAIN_RADIUS);
    let shown = stories.main.shown();
    let Some((spot, civ)) = spot
        .map(|spot| (spot, sites::side_of(spot)))
        .filter(|(_, civ)| civ.is_among(shown.present.ruins.len()))
    else {
        return desk.put_away_empty_draft();
    };
    let is_clicked = |site: Vec2| site.distance(spot) < RUIN_RADIUS + 1.0;
    match shown.ruins(civ).find(|(ruin, _)| is_clicked(Sites::of(civ).ruins[ruin_site(ruin)])) {
        Some((ruin, _)) => desk.open_ancestor(ruin.ancestor),
        None => desk.open_draft(civ),
    }
}
