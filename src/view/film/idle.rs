//! The director as an idle camera. It never touches the user's own view, which returns at the first touch.

use bevy::input::gestures::PinchGesture;
use bevy::input::mouse::MouseWheel;
use bevy::prelude::*;

use super::motion::framing;
use super::shot::Subject;
use super::studio::Capture;
use crate::history::{Turn, turning_points};
use crate::view::Step;
use crate::view::camera::{Directed, Orbit};
use crate::view::panels::{Desk, Intent};
use crate::view::story::{Stories, Story};
use crate::world::Tick;

const PATIENCE_SECONDS: f32 = 60.0;
const HOLD_SECONDS: f32 = 9.0;
const GLIDE_SECONDS: f32 = 1.1;
/// The hand that asked for the director is given this long to come to rest.
const GRACE_SECONDS: f32 = 1.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, direct.in_set(Step::Steer));
}

#[derive(Default)]
pub struct Idle {
    untouched_for: f32,
    /// Time left in which touches are ignored; `None` unless the user asked for the director.
    invited: Option<f32>,
    scene: Option<(Subject, f32)>,
    last_seen: Tick,
    orbit: Option<Orbit>,
}

impl Idle {
    pub fn invite(&mut self) {
        self.invited = Some(GRACE_SECONDS);
    }

    /// Where to look, or `None` to leave the camera to the user.
    pub fn step(
        &mut self,
        seconds: f32,
        is_touched: bool,
        may_start: bool,
        own: Orbit,
        story: &Story,
    ) -> Option<Orbit> {
        self.invited = self.invited.map(|grace| grace - seconds);
        if is_touched && self.invited.is_none_or(|grace| grace < 0.0) {
            *self = Self::default();
        }
        self.untouched_for += seconds;
        if self.invited.is_none() && !(may_start && self.untouched_for >= PATIENCE_SECONDS) {
            self.orbit = None;
            return None;
        }
        let wanted = match self.scene(seconds, story) {
            Some((subject, held)) => framing(subject, held / HOLD_SECONDS),
            None => framing(Subject::Island, 0.5 + (self.untouched_for / 14.0).sin()),
        };
        self.orbit = Some(self.orbit.unwrap_or(own).toward(wanted, 1.0 - (-seconds / GLIDE_SECONDS).exp()));
        self.orbit
    }

    /// A scene is held to its end, unless a greater one comes.
    fn scene(&mut self, seconds: f32, story: &Story) -> Option<(Subject, f32)> {
        self.scene = self
            .scene
            .map(|(subject, held)| (subject, held + seconds))
            .filter(|(_, held)| *held < HOLD_SECONDS);
        let Some(year) = story.shown().year.as_ref().filter(|year| year.tick != self.last_seen) else {
            return self.scene;
        };
        self.last_seen = year.tick;
        let to_beat = match self.scene {
            Some((Subject::Scene(_, turn), _)) => turn,
            _ => Turn::Onset,
        };
        let points = turning_points(story.scenario(), &story.annals, year);
        let best = points.iter().max_by(|a, b| a.turn.weight().total_cmp(&b.turn.weight()));
        if let Some(point) = best.filter(|point| point.turn.weight() > to_beat.weight()) {
            self.scene = Some((Subject::Scene(point.civ, point.turn), 0.0));
        }
        self.scene
    }
}

fn direct(
    time: Res<Time>,
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (mut moves, mut wheel, mut pinches): (
        MessageReader<CursorMoved>,
        MessageReader<MouseWheel>,
        MessageReader<PinchGesture>,
    ),
    mut intents: MessageReader<Intent>,
    (stories, desk, own): (Res<Stories>, Res<Desk>, Res<Orbit>),
    mut directed: ResMut<Directed>,
    mut idle: Local<Idle>,
) {
    // Taking a picture of what the director shows is not asking for the camera back.
    let is_for_capture = |key: &KeyCode| matches!(key, KeyCode::KeyP | KeyCode::KeyV | KeyCode::KeyH);
    let is_touched = moves.read().count() + wheel.read().count() + pinches.read().count() > 0
        || keys.get_pressed().chain(keys.get_just_pressed()).any(|key| !is_for_capture(key))
        || buttons.get_pressed().chain(buttons.get_just_pressed()).next().is_some();
    if intents.read().filter(|intent| **intent == Intent::Capture(Capture::Direct)).count() > 0 {
        idle.invite();
    }
    let may_start =
        !desk.studio.is_director_barred && !desk.is_busy() && stories.is_playing() && stories.twin.is_none();
    directed.0 = idle.step(time.delta_secs(), is_touched, may_start, *own, &stories.main);
}
