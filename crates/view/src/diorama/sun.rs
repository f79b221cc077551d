//! Casts real shadows, on the preset that has them. `diorama.wgsl` takes only the shadow map from this light.

use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;

use super::DioramaClock;
use crate::{FrameSet, Quality};

/// How far the island reaches in front of the camera's focus, and behind it.
const DEPTH_OF_SCENE: f32 = 130.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, move_sun.after(FrameSet::Camera));
}

fn move_sun(
    mut commands: Commands,
    (quality, clock): (Res<Quality>, Res<DioramaClock>),
    camera: Single<&Transform, With<Camera3d>>,
    sun: Option<Single<Entity, With<DirectionalLight>>>,
) {
    let mut sun = match (sun, quality.has_shadows()) {
        (None, false) => return,
        (Some(sun), false) => return commands.entity(*sun).despawn(),
        (Some(sun), true) => commands.entity(*sun),
        (None, true) => commands.spawn(DirectionalLight {
            shadow_maps_enabled: true,
            shadow_depth_bias: 0.08,
            ..default()
        }),
    };
    let to_ground = (camera.translation.y / camera.back().y.max(0.3)).clamp(20.0, 800.0);
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 2,
        minimum_distance: (to_ground - DEPTH_OF_SCENE).max(2.0),
        first_cascade_far_bound: to_ground + 12.0,
        maximum_distance: to_ground + DEPTH_OF_SCENE,
        ..default()
    };
    sun.insert((Transform::default().looking_to(-clock.sun(), Vec3::Y), cascades.build()));
}
