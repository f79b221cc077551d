//! Points the camera at each beat, until the user takes it.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use gilded_void_core::world::{Action, CivId};

use super::{Beat, BeatKind};
use crate::actors::{Route, ruler_spot, stele_spot};
use crate::camera::{DirectorOrbit, Orbit};
use crate::island::SUMMIT;
use crate::panels::UiState;
use crate::world_view::{Playback, WorldView};

const GLIDE_SECONDS: f32 = 0.33;
/// How long the camera is left to a user who has moved it.
const USER_SECONDS: f32 = 30.0;

#[derive(Default)]
pub struct SceneCamera {
    /// Where it is, while it is in charge.
    orbit: Option<Orbit>,
    last_user_orbit: Option<Orbit>,
    user_seconds_left: f32,
}

pub fn follow_beats(
    (time, keys): (Res<Time>, Res<ButtonInput<KeyCode>>),
    playback: Res<Playback>,
    ui_state: Res<UiState>,
    mut user_orbit: ResMut<Orbit>,
    mut director_orbit: ResMut<DirectorOrbit>,
    mut camera: Local<SceneCamera>,
) {
    if playback.is_playing() {
        camera.user_seconds_left -= time.delta_secs();
    }
    let is_reset = keys.just_pressed(KeyCode::KeyR) && !ui_state.is_typing();
    if is_reset || camera.last_user_orbit.is_some_and(|last| last != *user_orbit) {
        camera.user_seconds_left = USER_SECONDS;
        // The user steers on from what is on screen, unless they have reset the view.
        if let Some(orbit) = camera.orbit.take().filter(|_| *user_orbit != Orbit::default()) {
            *user_orbit = orbit;
        }
    }
    camera.last_user_orbit = Some(*user_orbit);

    let settings = &ui_state.settings;
    let is_wanted = ui_state.is_stream || (settings.follows_scenes && !settings.reduces_motion);
    let may_follow = is_wanted && camera.user_seconds_left <= 0.0;
    let shot = playback
        .stage
        .current()
        .filter(|_| may_follow)
        .map(|(beat, elapsed)| shot(&playback.main, beat, elapsed));
    let resting = director_orbit.0.unwrap_or(*user_orbit);
    let Some(from) = camera.orbit.or(shot.map(|_| resting)) else { return };
    let orbit = glide(from, shot.unwrap_or(resting), time.delta_secs());
    let is_home = shot.is_none()
        && orbit.focus.distance(resting.focus) + 50.0 * (orbit.zoom - resting.zoom).abs() < 0.5;
    camera.orbit = (!is_home).then_some(orbit);
    director_orbit.0 = camera.orbit.or(director_orbit.0);
}

/// It rises and draws back while it has far to go, so that it never flies through a town.
fn glide(from: Orbit, to: Orbit, seconds: f32) -> Orbit {
    let yaw = to.yaw + (from.yaw - to.yaw + PI).rem_euclid(TAU) - PI;
    let far = (from.focus.distance(to.focus) / 60.0 + (yaw - to.yaw).abs() / 5.0).min(1.0);
    let lifted = Orbit { zoom: to.zoom.max(0.8 * far), pitch: to.pitch.max(0.9 * far), ..to };
    Orbit { yaw, ..from }.toward(lifted, 1.0 - (-seconds / GLIDE_SECONDS).exp())
}

/// Where to look from, `elapsed` seconds into a beat.
pub fn shot(view: &WorldView, beat: &Beat, elapsed: f32) -> Orbit {
    framing(view, beat.kind, beat.civ, (elapsed / beat.seconds()).min(1.0), GLIDE_SECONDS / beat.seconds())
}

pub fn is_close_up(kind: BeatKind) -> bool {
    matches!(
        kind,
        BeatKind::Order | BeatKind::Answer | BeatKind::Accession | BeatKind::Forgery | BeatKind::Prayer
    )
}

/// Where to look from, `share` of the way through a beat. A camera that lags must aim `lead` further ahead.
pub fn framing(view: &WorldView, kind: BeatKind, civ: CivId, share: f32, lead: f32) -> Orbit {
    let layout = view.layout();
    let sites = layout.sites(civ);
    let raised = |spot: Vec2, height: f32| vec3(spot.x, height, spot.y);
    let look = |point, side, pitch, span: f32| {
        Orbit::looking_at(layout, point, side, pitch, span * (1.04 - 0.08 * share))
    };
    let in_front = |turn: f32| Vec2::from_angle(turn).rotate(sites.front);
    // Seen from the rim, nothing hides behind the mountain.
    let from_the_rim = |spot: Vec2| layout.outward(spot);
    let over = |spot: Vec2, span| look(raised(spot, 3.0), from_the_rim(spot), 0.55, span);
    match kind {
        BeatKind::Order | BeatKind::Answer | BeatKind::Accession | BeatKind::Forgery | BeatKind::Prayer => {
            look(ruler_spot(sites) + Vec3::Y * 1.75, in_front(-0.26 + 0.12 * share), 0.12, 3.9)
        }
        BeatKind::Death => look(ruler_spot(sites) + Vec3::Y, in_front(-0.25), 0.4, 7.0),
        BeatKind::Petition => look(raised(sites.town + sites.front * 6.5, 4.0), in_front(-0.55), 0.36, 11.0),
        BeatKind::Verdict { .. } => look(
            raised(stele_spot(sites, 0).lerp(ruler_spot(sites).xz(), 0.4), 4.2),
            in_front(-0.12),
            0.3,
            8.6,
        ),
        BeatKind::Deed => match view.shown().present.world.realm(civ).action {
            Some(Action::Restrict) => over(sites.town, 34.0),
            Some(Action::Distribute) => over(sites.granary.lerp(sites.road[0], 0.6), 26.0),
            Some(Action::Negotiate) => over(sites.road[2], 24.0),
            _ => over(sites.common.lerp(sites.town, 0.1), 17.0),
        },
        BeatKind::Famine => over(sites.granary.lerp(sites.town, 0.3), 32.0),
        BeatKind::Letter { to } | BeatKind::Grain { to } => {
            let route = Route::between(layout, civ, to);
            let (spot, _) = route.at(route.length() * (share + lead));
            look(raised(spot, 3.6), from_the_rim(spot), 0.4, 9.0 + route.length() / 20.0)
        }
        BeatKind::Battle(war) => {
            let spot = Route::of_war(layout, war).battlefield();
            look(raised(spot, 2.6), from_the_rim(spot), 0.45, 30.0_f32.lerp(11.0, (share * 2.2).min(1.0)))
        }
        BeatKind::Pact(pact) | BeatKind::Betrayal(pact) => {
            let [one, other] = pact.parties().map(|civ| layout.sites(civ).town);
            let across = (other - one).perp();
            let side = across * across.dot(from_the_rim(one.midpoint(other))).signum();
            look(raised(one.midpoint(other), 11.0), side, 0.34, 0.66 * one.distance(other))
        }
        BeatKind::Throne => look(raised(sites.town.midpoint(SUMMIT.xz()), 15.0), Vec2::Y, 0.28, 44.0),
        BeatKind::Dread => over(sites.town.lerp(sites.ruins[0], 0.5), 40.0),
        BeatKind::Decree | BeatKind::Fall => {
            look(raised(sites.town, 7.0), from_the_rim(sites.town), 0.4, 38.0)
        }
        BeatKind::Narration => look(raised(sites.town, 3.0), in_front(0.5 - 0.5 * share), 0.5, 27.0),
    }
}
