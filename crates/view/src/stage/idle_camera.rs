//! Moves the camera to turning points while the user is idle. It never changes the user's own `Orbit`, which
//! returns at the first input.

use bevy::input::gestures::PinchGesture;
use bevy::input::mouse::MouseWheel;
use bevy::prelude::*;
use gilded_void_core::history::{TurningPointKind, turning_points};
use gilded_void_core::world::{CivId, Tick};

use super::framing;
use crate::FrameSet;
use crate::camera::{DirectorOrbit, Orbit};
use crate::panels::{UiAction, UiState};
use crate::world_view::{Playback, WorldView};

const IDLE_SECONDS: f32 = 60.0;
const STREAM_IDLE_SECONDS: f32 = 3.0;
const HOLD_SECONDS: f32 = 9.0;
const GLIDE_SECONDS: f32 = 1.1;
/// Input is ignored for this long after the user turns the idle camera on, while their hand comes to rest.
const GRACE_SECONDS: f32 = 1.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, update_idle_camera.in_set(FrameSet::Input));
}

#[derive(Default)]
struct IdleCamera {
    idle_for: f32,
    /// Seconds left in which input is ignored. `None` unless the user turned the idle camera on.
    grace_left: Option<f32>,
    scene: Option<((CivId, TurningPointKind), f32)>,
    last_seen: Tick,
    orbit: Option<Orbit>,
}

impl IdleCamera {
    fn activate(&mut self) {
        self.grace_left = Some(GRACE_SECONDS);
    }

    /// Where to look, or `None` to leave the camera to the user.
    fn step(
        &mut self,
        seconds: f32,
        has_input: bool,
        may_start: bool,
        user_orbit: Orbit,
        view: &WorldView,
    ) -> Option<Orbit> {
        self.grace_left = self.grace_left.map(|grace| grace - seconds);
        if has_input && self.grace_left.is_none_or(|grace| grace < 0.0) {
            *self = Self::default();
        }
        self.idle_for += seconds;
        if self.grace_left.is_none() && !(may_start && self.idle_for >= IDLE_SECONDS) {
            self.orbit = None;
            return None;
        }
        let wanted = match self.scene(seconds, view) {
            Some(((civ, kind), held)) => {
                framing::turning_point(view.layout(), civ, kind, held / HOLD_SECONDS)
            }
            None => framing::whole_island(0.5 + (self.idle_for / 14.0).sin()),
        };
        self.orbit =
            Some(self.orbit.unwrap_or(user_orbit).toward(wanted, 1.0 - (-seconds / GLIDE_SECONDS).exp()));
        self.orbit
    }

    /// A scene is held to its end, unless a turning point with more weight comes.
    fn scene(&mut self, seconds: f32, view: &WorldView) -> Option<((CivId, TurningPointKind), f32)> {
        self.scene = self
            .scene
            .map(|(subject, held)| (subject, held + seconds))
            .filter(|(_, held)| *held < HOLD_SECONDS);
        let Some(year) = view.shown().year.as_ref().filter(|year| year.tick != self.last_seen) else {
            return self.scene;
        };
        self.last_seen = year.tick;
        let to_beat = match self.scene {
            Some(((_, kind), _)) => kind,
            _ => TurningPointKind::Onset,
        };
        let points = turning_points(view.scenario(), &view.overview, year);
        let best = points.iter().max_by(|a, b| a.kind.weight().total_cmp(&b.kind.weight()));
        if let Some(point) = best.filter(|point| point.kind.weight() > to_beat.weight()) {
            self.scene = Some(((point.civ, point.kind), 0.0));
        }
        self.scene
    }
}

fn update_idle_camera(
    time: Res<Time>,
    (keys, buttons, touches): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>, Res<Touches>),
    (mut moves, mut wheel, mut pinches): (
        MessageReader<CursorMoved>,
        MessageReader<MouseWheel>,
        MessageReader<PinchGesture>,
    ),
    mut actions: MessageReader<UiAction>,
    (playback, ui_state, user_orbit): (Res<Playback>, Res<UiState>, Res<Orbit>),
    mut director_orbit: ResMut<DirectorOrbit>,
    mut idle: Local<IdleCamera>,
) {
    // The keys for taking a picture do not count as input, so the idle camera's view can be captured.
    let is_for_capture =
        |key: &KeyCode| matches!(key, KeyCode::KeyP | KeyCode::KeyV | KeyCode::KeyH | KeyCode::KeyK);
    let has_input = moves.read().count() + wheel.read().count() + pinches.read().count() > 0
        || touches.iter().chain(touches.iter_just_pressed()).next().is_some()
        || keys.get_pressed().chain(keys.get_just_pressed()).any(|key| !is_for_capture(key))
        || buttons.get_pressed().chain(buttons.get_just_pressed()).next().is_some();
    let is_asked_for = actions.read().filter(|action| **action == UiAction::Direct).count() > 0;
    let is_due = ui_state.is_stream && idle.grace_left.is_none() && idle.idle_for > STREAM_IDLE_SECONDS;
    if is_asked_for || is_due {
        idle.activate();
    }
    let may_start = !ui_state.capture.is_idle_camera_disabled
        && !ui_state.settings.reduces_motion
        && !ui_state.is_busy()
        && playback.is_playing()
        && playback.twin.is_none();
    director_orbit.0 = idle.step(time.delta_secs(), has_input, may_start, *user_orbit, &playback.main);
}

#[cfg(test)]
mod tests {
    use gilded_void_core::history::CommandKind;
    use gilded_void_core::world::ArchitectAct;
    use gilded_void_engine::testing::TestWorld;

    use super::*;
    use crate::WorldLink;

    #[test]
    fn the_idle_camera_waits_moves_to_the_event_and_stops_on_input() {
        let world = TestWorld::new("");
        world.run_until("steward", 10).command(CivId::FIRST, CommandKind::Act(ArchitectAct::Reset));
        world.run_until("steward", 12);
        let mut view = WorldView::new(WorldLink::for_test(&world, Tick(11)));
        view.wait_until_loaded().unwrap();
        let (mut idle, user_orbit) = (IdleCamera::default(), Orbit::default());
        let mut wait = |seconds: u32, may_start| {
            (0..seconds).map(|_| idle.step(1.0, false, may_start, user_orbit, &view)).last().unwrap()
        };
        assert!(wait(59, true).is_none() && wait(30, false).is_none());
        assert!(wait(5, true).unwrap().focus.x < -25.0, "it looks at Valdris, which is falling");
        assert!(wait(20, true).unwrap().focus.x.abs() < 1.0);
        assert!(
            idle.step(0.01, true, true, user_orbit, &view).is_none()
                && idle.step(1.0, false, true, user_orbit, &view).is_none()
        );
    }
}
