//! Drives the orbit camera, which frames the island in the space that the panels leave.

mod steering;

use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use gilded_void_core::world::CivId;

pub use steering::Drag;

use super::FrameSet;
use super::island::IslandLayout;
use super::panels::UiState;
use super::world_view::Playback;

const FIELD_OF_VIEW: f32 = 0.5;
/// How much of the scene, across and up, the opening view must hold of an island for two.
const ISLAND_EXTENT: Vec2 = vec2(122.0, 78.0);
/// However narrow the screen, the camera stays inside the sky.
const MAX_DISTANCE: f32 = 780.0;
const NEAREST_ZOOM: f32 = 0.09;
pub const EASING_SECONDS: f32 = 0.14;

pub fn plugin(app: &mut App) {
    app.init_resource::<Orbit>()
        .init_resource::<DirectorOrbit>()
        .init_resource::<Transition>()
        .add_systems(PreStartup, spawn);
    app.add_plugins(steering::plugin).add_systems(Update, follow.in_set(FrameSet::Camera));
}

/// Where the user wants to look from.
#[derive(Resource, Debug, Clone, Copy, PartialEq)]
pub struct Orbit {
    /// From the middle of the island.
    pub focus: Vec3,
    pub yaw: f32,
    pub pitch: f32,
    /// 1 fits the whole island.
    pub zoom: f32,
}

/// The view chosen by a film or the idle camera. While it is set, it overrides the user's `Orbit`.
#[derive(Resource, Default)]
pub struct DirectorOrbit(pub Option<Orbit>);

/// How the camera and the island get to what this frame asks of them.
#[derive(Resource, Default, Clone, Copy, PartialEq, Eq)]
pub enum Transition {
    #[default]
    Ease,
    /// At once, as between a film's shots.
    Cut,
}

impl Transition {
    /// The share of the way to go in this frame, where easing covers two thirds of it in `seconds`.
    pub fn share(self, time: &Time, seconds: f32) -> f32 {
        if self == Self::Cut { 1.0 } else { 1.0 - (-time.delta_secs() / seconds).exp() }
    }
}

impl Default for Orbit {
    fn default() -> Self {
        Self { focus: vec3(0.0, 0.0, 5.0), yaw: 0.0, pitch: 0.55, zoom: 1.0 }
    }
}

impl Orbit {
    pub fn close_on(layout: &IslandLayout, civ: CivId) -> Self {
        let town = layout.sites(civ).town - layout.centre();
        Self {
            focus: vec3(town.x * 0.8, 8.0, town.y + 6.0),
            yaw: -0.3 * town.x.signum(),
            pitch: 0.46,
            zoom: 0.62 / layout.scale().y,
        }
    }

    /// Looks at a point from the side that `toward_eye` points to, with `span` of the scene's height in view.
    pub fn looking_at(layout: &IslandLayout, point: Vec3, toward_eye: Vec2, pitch: f32, span: f32) -> Self {
        let (focus, yaw) = (point - centre_of(layout), toward_eye.x.atan2(toward_eye.y));
        Self { focus, yaw, pitch, zoom: span / extent_of(layout).y }
    }

    /// Interpolates toward `other` by `share`, from 0 to 1.
    pub fn toward(self, other: Self, share: f32) -> Self {
        Self {
            focus: self.focus.lerp(other.focus, share),
            yaw: self.yaw.lerp(other.yaw, share),
            pitch: self.pitch.lerp(other.pitch, share),
            zoom: self.zoom.lerp(other.zoom, share),
        }
    }

    fn turn(&mut self, by: Vec2) {
        self.yaw -= by.x;
        self.pitch = (self.pitch + by.y).clamp(0.1, 1.45);
    }

    fn pan(&mut self, by: Vec2) {
        self.move_to(self.focus + Quat::from_rotation_y(self.yaw) * vec3(by.x, 0.0, by.y) * self.zoom);
    }

    fn move_to(&mut self, focus: Vec3) {
        self.focus = focus.clamp(vec3(-130.0, 0.0, -100.0), vec3(130.0, 20.0, 100.0));
    }

    /// `still` is the point, from the middle of the island, that keeps its place on the screen.
    fn zoom_in(&mut self, by: f32, still: Vec3) {
        if by != 0.0 {
            let zoom = (self.zoom * (-by).exp()).clamp(NEAREST_ZOOM.min(self.zoom), 1.8);
            self.move_to(still.lerp(self.focus, zoom / self.zoom));
            self.zoom = zoom;
        }
    }
}

fn centre_of(layout: &IslandLayout) -> Vec3 {
    vec3(layout.centre().x, 0.0, layout.centre().y)
}

/// The island's depth is foreshortened, and the mountain is no taller on a larger one.
fn extent_of(layout: &IslandLayout) -> Vec2 {
    ISLAND_EXTENT * layout.scale().lerp(Vec2::splat(layout.scale().x), 0.7)
}

fn spawn(mut commands: Commands) {
    let projection = PerspectiveProjection { fov: FIELD_OF_VIEW, near: 1.5, far: 2_500.0, ..default() };
    commands.spawn((
        Camera3d::default(),
        Projection::from(projection),
        Tonemapping::None,
        DebandDither::Disabled,
    ));
}

fn follow(
    (time, transition): (Res<Time>, Res<Transition>),
    (orbit, director_orbit): (Res<Orbit>, Res<DirectorOrbit>),
    ui_state: Res<UiState>,
    playback: Res<Playback>,
    camera: Single<(&Camera, &mut Transform)>,
    mut eased: Local<Option<FittedOrbit>>,
) {
    let (camera, mut transform) = camera.into_inner();
    let Some(size) = camera.logical_viewport_size().filter(|size| size.min_element() > 0.0) else { return };
    let (layout, has_twin) = (playback.main.layout(), playback.twin.is_some());
    let wanted =
        FittedOrbit::of(director_orbit.0.unwrap_or(*orbit), size, ui_state.island_area(), layout, has_twin);
    let fitted = eased.get_or_insert(wanted);
    let share = transition.share(&time, EASING_SECONDS);
    (fitted.focus, fitted.pose) =
        (fitted.focus.lerp(wanted.focus, share), fitted.pose.lerp(wanted.pose, share));
    *transform = fitted.transform();
}

/// An orbit, fitted to a screen.
#[derive(Clone, Copy)]
struct FittedOrbit {
    focus: Vec3,
    /// Yaw, pitch, and the height of the scene that the whole screen spans at the focus.
    pose: Vec3,
}

impl FittedOrbit {
    /// `island_area` is in fractions of the screen.
    fn of(orbit: Orbit, screen: Vec2, island_area: Rect, layout: &IslandLayout, has_twin: bool) -> Self {
        let twin_offset = if has_twin { layout.twin_offset() } else { Vec3::ZERO };
        let (centre, extent) = (centre_of(layout), extent_of(layout) + Vec2::X * twin_offset.x);
        let height =
            (extent / (island_area.size() * vec2(screen.x / screen.y, 1.0))).max_element() * orbit.zoom;
        let up = Quat::from_euler(EulerRot::YXZ, orbit.yaw, -orbit.pitch, 0.0) * Vec3::Y;
        Self {
            focus: centre + orbit.focus + twin_offset / 2.0 + up * (island_area.center().y - 0.5) * height,
            pose: vec3(orbit.yaw, orbit.pitch, height),
        }
    }

    fn transform(self) -> Transform {
        let rotation = Quat::from_euler(EulerRot::YXZ, self.pose.x, -self.pose.y, 0.0);
        let distance = (self.pose.z / (2.0 * (FIELD_OF_VIEW / 2.0).tan())).min(MAX_DISTANCE);
        Transform::from_translation(self.focus + rotation * Vec3::Z * distance).with_rotation(rotation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_point_under_the_pointer_in_its_place() {
        let (layout, point, mut orbit) =
            (IslandLayout::for_realms(4), vec3(-40.0, 2.0, 25.0), Orbit::default());
        let on_screen = |orbit: Orbit| {
            let fitted =
                FittedOrbit::of(orbit, vec2(1280.0, 720.0), Rect::new(0.2, 0.1, 0.8, 0.7), layout, false);
            let seen = fitted.transform().to_matrix().inverse().transform_point3(centre_of(layout) + point);
            seen.xy() / seen.z
        };
        let before = on_screen(orbit);
        orbit.zoom_in(1.0, point);
        assert!(orbit.zoom < 0.4 && on_screen(orbit).distance(before) < 1e-4);
    }
}
