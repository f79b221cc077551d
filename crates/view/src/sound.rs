//! Tells the mixer what there is to hear.

use bevy::prelude::*;
use gilded_void_core::history::CommandId;
use gilded_void_core::world::{PactKind, Scenario, Tick};
use gilded_void_sound::{Cue, MixerMessage, Soundscape};

use super::FrameSet;
use super::diorama::{Diorama, Gauge, GaugeValues};
use super::panels::UiState;
use super::stage::{BeatKind, Stage};
use super::world_view::Playback;

/// What there is to hear, at full volume.
#[derive(Message)]
pub struct Heard(pub MixerMessage);

#[derive(Default)]
struct LastHeard {
    beat: Option<(Tick, usize)>,
    command: Option<CommandId>,
}

/// `speakers` gets what is heard, at the user's volume.
pub fn plugin(speakers: impl Fn(MixerMessage) + Clone + Send + Sync + 'static) -> impl Plugin {
    move |app: &mut App| {
        let speakers = speakers.clone();
        let play = move |mut heard: MessageReader<Heard>, ui_state: Res<UiState>| {
            let volume = if ui_state.settings.is_muted { 0.0 } else { ui_state.settings.volume };
            heard.read().for_each(|Heard(message)| match *message {
                MixerMessage::Soundscape(scape) => {
                    speakers(MixerMessage::Soundscape(Soundscape { volume, ..scape }))
                }
                cue @ MixerMessage::Cue(_) => speakers(cue),
            });
        };
        // It follows the frame before, because a picture takes longer than a sound to reach the user.
        app.add_message::<Heard>().add_systems(Update, (listen, play).chain().before(FrameSet::Receive));
    }
}

fn listen(
    playback: Res<Playback>,
    dioramas: Query<&Diorama>,
    mut heard: MessageWriter<Heard>,
    mut last: Local<LastHeard>,
) {
    let Some(diorama) = dioramas.iter().find(|diorama| !diorama.is_twin) else { return };
    heard.write(Heard(MixerMessage::Soundscape(soundscape(
        playback.main.scenario(),
        &playback.stage,
        &diorama.gauges,
    ))));

    if let Some((beat, elapsed)) = playback.stage.current()
        && elapsed >= beat.climax()
        && last.beat != playback.stage.current_id()
    {
        last.beat = playback.stage.current_id();
        heard.write_batch(cue(beat.kind).map(|cue| Heard(MixerMessage::Cue(cue))));
    }
    let newest_command = playback.main.pending.last().map(|queued| queued.id);
    if std::mem::replace(&mut last.command, newest_command) < newest_command {
        heard.write(Heard(MixerMessage::Cue(Cue::Bell)));
    }
}

/// A beat is heard from its own realm. Between beats, the whole island is heard.
pub fn soundscape(scenario: &Scenario, stage: &Stage, gauges: &GaugeValues) -> Soundscape {
    let beat = stage.current().map(|(beat, _)| beat);
    let heard: Vec<_> = scenario.civs().filter(|civ| beat.is_none_or(|beat| beat.civ == *civ)).collect();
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

pub fn cue(kind: BeatKind) -> Option<Cue> {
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
