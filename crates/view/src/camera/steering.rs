//! Moves the user's `Orbit` with the pointer, fingers and keys, and tells a click from a drag.

use bevy::input::gestures::PinchGesture;
use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::input::touch::Touch;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;

use super::{Orbit, centre_of};
use crate::FrameSet;
use crate::panels::UiState;
use crate::world_view::Playback;

/// The height at which the pointer is taken to meet the island.
const POINTER_HEIGHT: f32 = 2.0;
/// How far the focus moves for a drag as long as the window is high.
const PAN_RATE: Vec2 = vec2(-110.0, -190.0);
/// A finger that moves further is dragging.
const TAP_DISTANCE: f32 = 10.0;

pub fn plugin(app: &mut App) {
    app.init_resource::<Drag>();
    app.add_systems(
        Update,
        ((steer_by_pointer, steer_by_touch).chain(), steer_by_keys).in_set(FrameSet::Input),
    );
}

/// A press that began on the island and not on a panel.
#[derive(Resource, Default)]
pub struct Drag {
    last: Option<Vec2>,
    travelled: f32,
    /// Where the left button was let go this frame without having moved.
    pub click: Option<Vec2>,
}

fn steer_by_pointer(
    window: Single<&Window, With<PrimaryWindow>>,
    buttons: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
    scroll: Res<AccumulatedMouseScroll>,
    mut pinches: MessageReader<PinchGesture>,
    ui_state: Res<UiState>,
    camera: Single<(&Camera, &GlobalTransform)>,
    playback: Res<Playback>,
    mut drag: ResMut<Drag>,
    mut orbit: ResMut<Orbit>,
) {
    const BUTTONS: [MouseButton; 3] = [MouseButton::Left, MouseButton::Right, MouseButton::Middle];
    drag.click = None;
    let Some(pointer) = window.cursor_position() else { return };
    if !ui_state.covers(pointer / window.size()) {
        let notches =
            if scroll.unit == MouseScrollUnit::Line { scroll.delta.y } else { scroll.delta.y / 40.0 };
        let ray = camera.0.viewport_to_world(camera.1, pointer).ok();
        let level = InfinitePlane3d::new(Vec3::Y);
        let under_pointer =
            ray.and_then(|ray| Some(ray.get_point(ray.intersect_plane(Vec3::Y * POINTER_HEIGHT, level)?)));
        let still = under_pointer.map_or(orbit.focus, |point| point - scene_centre(&playback));
        orbit.zoom_in(notches * 0.12 + pinches.read().map(|pinch| pinch.0).sum::<f32>(), still);
        if buttons.any_just_pressed(BUTTONS) {
            (drag.last, drag.travelled) = (Some(pointer), 0.0);
        }
    }
    let Some(last) = drag.last.replace(pointer) else { return drag.last = None };
    drag.travelled += pointer.distance(last);
    let moved = (pointer - last) / window.height();
    if buttons.pressed(MouseButton::Left) && !keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]) {
        orbit.turn(moved * 3.0);
    } else if buttons.any_pressed(BUTTONS) {
        orbit.pan(moved * PAN_RATE);
    } else {
        drag.click = (buttons.just_released(MouseButton::Left) && drag.travelled < 5.0).then_some(pointer);
        drag.last = None;
    }
}

/// One finger turns the island, two pan and zoom, and a tap is a click.
fn steer_by_touch(
    window: Single<&Window, With<PrimaryWindow>>,
    touches: Res<Touches>,
    ui_state: Res<UiState>,
    (mut drag, mut orbit): (ResMut<Drag>, ResMut<Orbit>),
    mut fingers: Local<Vec<(u64, Vec2)>>,
    mut has_pinched: Local<bool>,
) {
    let is_on_island = |touch: &&Touch| !ui_state.covers(touch.start_position() / window.size());
    *has_pinched &= !fingers.is_empty();
    fingers.extend(
        touches.iter_just_pressed().filter(is_on_island).map(|touch| (touch.id(), touch.start_position())),
    );
    *has_pinched |= fingers.len() > 1;
    let touch = |id: u64| touches.get_pressed(id).or(touches.get_released(id));
    let moves: Vec<_> = fingers.iter().filter_map(|(id, last)| Some((*last, touch(*id)?))).collect();
    match moves[..] {
        [(_, only)] if only.distance().length() < TAP_DISTANCE => {
            drag.click = (touches.just_released(only.id()) && !*has_pinched).then_some(only.position());
        }
        [(last, only)] => orbit.turn((only.position() - last) / window.height() * 3.0),
        [(a_before, a), (b_before, b), ..] => {
            let (a, b, focus) = (a.position(), b.position(), orbit.focus);
            orbit.zoom_in((a.distance(b).max(1.0) / a_before.distance(b_before).max(1.0)).ln(), focus);
            orbit.pan((a.midpoint(b) - a_before.midpoint(b_before)) / window.height() * PAN_RATE);
        }
        [] => {}
    }
    *fingers =
        fingers.iter().filter_map(|(id, _)| Some((*id, touches.get_pressed(*id)?.position()))).collect();
}

/// Between the island and its twin, if it has one.
fn scene_centre(playback: &Playback) -> Vec3 {
    let layout = playback.main.layout();
    centre_of(layout) + if playback.twin.is_some() { layout.twin_offset() / 2.0 } else { Vec3::ZERO }
}

fn steer_by_keys(
    time: Res<Time>,
    keys: Res<ButtonInput<KeyCode>>,
    ui_state: Res<UiState>,
    mut orbit: ResMut<Orbit>,
) {
    if ui_state.is_typing() {
        return;
    }
    let axis =
        |less, more| (f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))) * time.delta_secs();
    orbit.turn(
        vec2(axis(KeyCode::ArrowRight, KeyCode::ArrowLeft), axis(KeyCode::ArrowDown, KeyCode::ArrowUp)) * 1.2,
    );
    orbit.pan(vec2(axis(KeyCode::KeyA, KeyCode::KeyD), axis(KeyCode::KeyW, KeyCode::KeyS)) * 70.0);
    let focus = orbit.focus;
    orbit.zoom_in(axis(KeyCode::KeyQ, KeyCode::KeyE) * 1.3, focus);
    if keys.just_pressed(KeyCode::KeyR) {
        *orbit = Orbit::default();
    }
}
