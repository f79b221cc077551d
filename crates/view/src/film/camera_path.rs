//! Computes the camera position, the year and the time of day at any instant of a film.

use bevy::math::{FloatExt, vec3};
use gilded_void_core::history::TurningPointKind;
use gilded_void_core::world::Tick;

use super::shot::{FADE_SECONDS, Shot, ShotSubject};
use crate::camera::Orbit;
use crate::island::{IslandLayout, smoothstep};

/// The years stop advancing this far into a camera move, so that the island settles before the caption.
const YEARS_PASS_BY: f32 = 0.6;

#[derive(Debug, Clone, Copy)]
pub struct FilmFrame<'a> {
    pub shot: &'a Shot,
    pub tick: Tick,
    pub orbit: Orbit,
    pub hour: f32,
    /// The caption's opacity.
    pub opacity: f32,
}

pub fn frame_at<'a>(layout: &IslandLayout, shots: &'a [Shot], now: f32) -> FilmFrame<'a> {
    let index = shots.partition_point(|shot| shot.ends <= now).min(shots.len() - 1);
    let (last, shot) = (&shots[index.saturating_sub(1)], &shots[index]);
    let on = |shot: &Shot| {
        framing(layout, shot.subject, (now - shot.arrives) / (shot.ends - shot.arrives).max(6.0))
    };
    let journey =
        if index == 0 { 1.0 } else { now.remap(shot.departs, shot.arrives, 0.0, 1.0).clamp(0.0, 1.0) };
    let (eased, years) = (smoothstep(0.0, 1.0, journey), (shot.tick.0 - last.tick.0) as f32);
    let pass_by = if shot.caption.is_some() { YEARS_PASS_BY } else { 1.0 };

    let mut orbit = on(last).toward(on(shot), eased);
    // While many years pass, the camera pulls back to show every realm.
    let standing_back = (journey * std::f32::consts::PI).sin().powi(2) * (years / 8.0).min(1.0);
    orbit = orbit.toward(Orbit::default(), 0.55 * standing_back);
    // A video player shows the first frame before it plays and the last after, so those cards do not fade.
    let since = if shot.subject == ShotSubject::Title { FADE_SECONDS } else { now - shot.arrives };
    let until = if shot.subject == ShotSubject::Closing { FADE_SECONDS } else { shot.ends - now };
    FilmFrame {
        shot,
        tick: last.tick.plus((years * journey / pass_by).round() as u32).min(shot.tick),
        orbit,
        hour: hour(last.subject).lerp(hour(shot.subject), eased),
        opacity: (since.min(until) / FADE_SECONDS).clamp(0.0, 1.0),
    }
}

/// A slow push in on a subject, as `held` goes from 0 to 1. It continues a little outside that range, so that
/// the camera never stops dead.
pub fn framing(layout: &IslandLayout, subject: ShotSubject, held: f32) -> Orbit {
    let held = ((held - 0.5) * 1.2).tanh();
    let wide = |yaw: f32, pitch, zoom| Orbit { yaw, pitch, zoom, ..Orbit::default() };
    let ShotSubject::Scene(civ, kind) = subject else {
        return match subject {
            ShotSubject::Title => wide(-0.25 + 0.3 * held, 0.3 + 0.1 * held, 1.05 - 0.12 * held),
            ShotSubject::Closing => wide(0.1 + 0.25 * held, 0.42, 1.05 + 0.15 * held),
            _ => wide(0.35 * held, 0.5, 0.92),
        };
    };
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

/// The time of day for a subject. Lights look best at dusk, and ghosts at night.
fn hour(subject: ShotSubject) -> f32 {
    match subject {
        ShotSubject::Scene(
            _,
            TurningPointKind::Dread | TurningPointKind::Breakthrough | TurningPointKind::Dream,
        ) => 21.0,
        ShotSubject::Scene(_, TurningPointKind::Collapse) | ShotSubject::Closing => 19.6,
        ShotSubject::Scene(_, TurningPointKind::Decree | TurningPointKind::Prayer) | ShotSubject::Title => {
            18.7
        }
        ShotSubject::Scene(..) | ShotSubject::Island => 17.5,
    }
}
