//! Frames the whole island, or the realm of a turning point, from a distance.

use bevy::math::{FloatExt, vec3};
use gilded_void_core::history::TurningPointKind;
use gilded_void_core::world::CivId;

use crate::camera::Orbit;
use crate::island::IslandLayout;

/// A slow move, as `held` goes from 0 to 1. It continues a little outside that range, so that the camera never
/// stops dead.
fn drift(held: f32) -> f32 {
    ((held - 0.5) * 1.2).tanh()
}

pub fn whole_island(held: f32) -> Orbit {
    Orbit { yaw: 0.35 * drift(held), pitch: 0.5, zoom: 0.92, ..Orbit::default() }
}

pub fn turning_point(layout: &IslandLayout, civ: CivId, kind: TurningPointKind, held: f32) -> Orbit {
    let held = drift(held);
    let town = layout.sites(civ).town - layout.centre();
    // How far toward the realm to look, at what height and depth; then pitch and zoom.
    let (toward, height, depth, pitch, zoom) = match kind {
        TurningPointKind::War | TurningPointKind::Betrayal => (0.15, 4.0, 10.0, 0.46, 0.56),
        TurningPointKind::Pact => (0.15, 4.0, 6.0, 0.5, 0.85),
        TurningPointKind::Throne => (0.45, 14.0, -4.0, 0.3, 0.58),
        TurningPointKind::Breakthrough => (0.3, 8.0, 0.0, 0.26, 1.0),
        TurningPointKind::Decree
        | TurningPointKind::Prayer
        | TurningPointKind::Dream
        | TurningPointKind::Forgery
        | TurningPointKind::Letter
        | TurningPointKind::Succession => (0.88, 10.0, 3.0, 0.32, 0.52),
        TurningPointKind::Dread | TurningPointKind::Rebirth => (0.85, 5.0, 14.0, 0.44, 0.52),
        TurningPointKind::Famine | TurningPointKind::Act => (0.88, 5.0, 9.0, 0.5, 0.5),
        TurningPointKind::Collapse | TurningPointKind::Onset | TurningPointKind::Reign => {
            (0.92, 7.0, 4.0, 0.4, 0.48)
        }
    };
    // Where the realm is one of many, even a scene between two of them stays near it.
    let toward = f32::lerp(1.0, toward, layout.scale().y.powi(-2));
    Orbit {
        focus: vec3(town.x * toward, height, town.y * toward + depth),
        yaw: (-0.26 + 0.2 * held) * town.x.signum(),
        pitch,
        zoom: zoom * (1.0 - 0.12 * held) / layout.scale().x,
    }
}
