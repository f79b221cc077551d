//! Turns a click on the island into the opening of a decree box or an ancestor.

use bevy::prelude::*;

use super::FrameSet;
use super::camera::Drag;
use super::diorama::{Diorama, ruin_site};
use super::island::SUMMIT;
use super::island::sites::RUIN_RADIUS;
use super::panels::UiState;
use super::world_view::Playback;

/// The mountain belongs to no realm, so a click on it selects nothing.
const MOUNTAIN_RADIUS: f32 = 12.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, pick.in_set(FrameSet::Scene));
}

fn pick(
    drag: Res<Drag>,
    camera: Single<(&Camera, &GlobalTransform)>,
    dioramas: Query<&Diorama>,
    playback: Res<Playback>,
    mut ui_state: ResMut<UiState>,
) {
    let Some(ray) = drag.click.and_then(|click| camera.0.viewport_to_world(camera.1, click).ok()) else {
        return;
    };
    let spot = dioramas
        .iter()
        .find(|diorama| !diorama.is_twin)
        .and_then(|diorama| diorama.terrain.hit(ray))
        .map(|point| point.xz());
    let spot = spot.filter(|spot| spot.distance(SUMMIT.xz()) > MOUNTAIN_RADIUS);
    let (shown, layout) = (playback.main.shown(), playback.main.layout());
    let Some((spot, civ)) = spot
        .map(|spot| (spot, layout.side_of(spot)))
        .filter(|(_, civ)| civ.is_among(shown.present.ruins.len()))
    else {
        return ui_state.close_empty_draft();
    };
    let is_clicked = |site: Vec2| site.distance(spot) < RUIN_RADIUS + 1.0;
    match shown.ruins(civ).find(|(ruin, _)| is_clicked(layout.sites(civ).ruins[ruin_site(ruin)])) {
        Some((ruin, _)) => ui_state.open_ancestor(ruin.ancestor),
        None if playback.main.takes_commands() => ui_state.open_draft(civ),
        None => {}
    }
}
