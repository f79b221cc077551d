//! Tells the mixer what there is to hear.

use bevy::prelude::*;
use gilded_void_core::history::CommandId;
use gilded_void_core::world::{PactKind, Tick};
use gilded_void_sound::{Cue, Soundscape, Speakers};

use super::FrameSet;
use super::diorama::{Diorama, Gauge, GaugeValues};
use super::panels::UiState;
use super::stage::BeatKind;
use super::world_view::Playback;

#[derive(Resource)]
struct Sound {
    speakers: Speakers,
    last_beat: Option<(Tick, usize)>,
    last_command: Option<CommandId>,
}

pub fn plugin(app: &mut App) {
    let speakers = Speakers::open(app.world().resource::<Playback>().main.founding.seed);
    app.insert_resource(Sound { speakers, last_beat: None, last_command: None });
    // It follows the frame before, because a picture takes longer than a sound to reach the user.
    app.add_systems(Update, update_sound.before(FrameSet::Receive));
}

fn update_sound(
    playback: Res<Playback>,
    ui_state: Res<UiState>,
    dioramas: Query<&Diorama>,
    mut sound: ResMut<Sound>,
) {
    let Some(diorama) = dioramas.iter().find(|diorama| !diorama.is_twin) else { return };
    let volume = if ui_state.settings.is_muted { 0.0 } else { ui_state.settings.volume };
    sound.speakers.set(Soundscape { volume, ..soundscape(&playback, &diorama.gauges) });

    if let Some((beat, elapsed)) = playback.stage.current()
        && elapsed >= beat.climax()
        && sound.last_beat != playback.stage.current_id()
    {
        sound.last_beat = playback.stage.current_id();
        cue(beat.kind).into_iter().for_each(|cue| sound.speakers.play(cue));
    }
    let newest_command = playback.main.pending.last().map(|queued| queued.id);
    if std::mem::replace(&mut sound.last_command, newest_command) < newest_command {
        sound.speakers.play(Cue::Bell);
    }
}

/// A beat is heard from its own realm. Between beats, the whole island is heard.
fn soundscape(playback: &Playback, gauges: &GaugeValues) -> Soundscape {
    let beat = playback.stage.current().map(|(beat, _)| beat);
    let heard: Vec<_> =
        playback.main.scenario().civs().filter(|civ| beat.is_none_or(|beat| beat.civ == *civ)).collect();
    let mean = |gauge: Gauge| {
        heard.iter().map(|civ| gauges[gauge.of(*civ)]).sum::<f32>() / heard.len().max(1) as f32
    };
    Soundscape {
        volume: 1.0,
        wind: mean(Gauge::Drought).max(mean(Gauge::Flood)),
        town: (mean(Gauge::Town) * mean(Gauge::Alive) * (1.0 - mean(Gauge::Prayer))
            + 0.5 * mean(Gauge::Unrest))
        .min(1.0),
        fire: mean(Gauge::Burning).max(0.5 * mean(Gauge::Pyre)),
        march: beat.is_some_and(|beat| matches!(beat.kind, BeatKind::Battle(_))).into(),
        stability: mean(Gauge::Stability),
        harshness: mean(Gauge::Cruelty),
    }
}

fn cue(kind: BeatKind) -> Option<Cue> {
    Some(match kind {
        BeatKind::Decree => Cue::Bell,
        BeatKind::Accession | BeatKind::Throne => Cue::Fanfare,
        BeatKind::Dread | BeatKind::Forgery | BeatKind::Prayer => Cue::Whisper,
        BeatKind::Petition => Cue::Knock,
        BeatKind::Verdict { is_kept: true } => Cue::Chime,
        BeatKind::Pact(pact) if pact.kind != PactKind::Tribute => Cue::Chime,
        BeatKind::Verdict { is_kept: false } => Cue::Crack,
        BeatKind::Letter { .. } => Cue::Hooves,
        BeatKind::Betrayal(_) => Cue::Snap,
        BeatKind::Battle(_) => Cue::Horn,
        BeatKind::Death => Cue::Knell,
        BeatKind::Fall => Cue::Rumble,
        _ => return None,
    })
}
