//! Passes messages between the frame loop and the engine's threads: it receives `EngineUpdate`s and applies
//! the panels' `UiAction`s. Nothing here blocks.

use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use crossbeam_channel::{Receiver, TryRecvError, bounded};
use gilded_void_core::history::{Command, EngineControl, EnginePhase};

use super::panels::{UiAction, UiState};
use super::world_view::Playback;
use super::{FrameSet, Quality, WorldHost, WorldLink};

const LONGEST_STEP: Duration = Duration::from_millis(500);

pub fn plugin(app: &mut App) {
    app.add_message::<UiAction>().init_resource::<HostCalls>();
    app.add_systems(
        Update,
        (apply_actions, fill_first_download, finish_call, advance_playback).chain().in_set(FrameSet::Receive),
    );
}

/// Runs the `WorldHost` calls that open a world on a background thread.
#[derive(Resource, Default)]
pub struct HostCalls {
    pub host: Option<Arc<dyn WorldHost>>,
    running: Option<(HostCall, Receiver<anyhow::Result<WorldLink>>)>,
}

#[derive(Clone, Copy)]
enum HostCall {
    Open,
    Fork,
    Recording,
}

impl HostCalls {
    fn take_over(&mut self, playback: &Playback, command: Option<Command>) {
        let at = playback.main.shown().tick();
        if self.running.is_none() {
            self.start(HostCall::Open, move |host| host.take_over(at, command));
        }
    }

    fn start(
        &mut self,
        call: HostCall,
        work: impl FnOnce(&dyn WorldHost) -> anyhow::Result<WorldLink> + Send + 'static,
    ) {
        let Some(host) = self.host.clone() else { return };
        let (done, outcome) = bounded(1);
        std::thread::spawn(move || drop(done.send(work(host.as_ref()))));
        self.running = Some((call, outcome));
    }
}

fn apply_actions(
    mut actions: MessageReader<UiAction>,
    mut playback: ResMut<Playback>,
    mut calls: ResMut<HostCalls>,
    mut quality: ResMut<Quality>,
    mut ui_state: ResMut<UiState>,
) {
    for action in actions.read().cloned() {
        match action {
            UiAction::TogglePlay => playback.toggle_play(),
            UiAction::Speed(speed) => playback.speed = speed,
            UiAction::Seek(tick) => playback.seek(tick),
            UiAction::SkipBeat => playback.stage.skip(),
            UiAction::Encore(beat) => playback.stage.encore(beat),
            UiAction::Command(_) | UiAction::Fork(_) if playback.waiting.is_some() => {
                ui_state.show_error(
                    "This is a recording. Your own world begins when its models are ready.".into(),
                );
            }
            UiAction::Command(command) if playback.main.is_recording => {
                calls.take_over(&playback, Some(command))
            }
            UiAction::Command(command) => {
                if !playback.main.send(EngineControl::Command(command)) {
                    playback
                        .main
                        .status
                        .receipts
                        .push(Err("This world is not running. Open it again from Worlds.".into()));
                }
            }
            UiAction::Silence => drop(playback.main.send(EngineControl::Silence(None))),
            UiAction::Fork(_) | UiAction::Open(_) if calls.running.is_some() => {
                ui_state.show_error("Another world is still being opened. Try again in a moment.".into());
            }
            UiAction::Fork(command) if playback.main.is_recording => calls.take_over(&playback, command),
            UiAction::Fork(command) => {
                let (world, at) = (playback.main.name.clone(), playback.main.shown().tick());
                calls.start(HostCall::Fork, move |host| host.fork(&world, at, command));
            }
            UiAction::CloseTwin => playback.twin = None,
            UiAction::Open(request) => {
                playback.twin = None;
                calls.start(HostCall::Open, move |host| host.open(request));
            }
            UiAction::Quality(chosen) => *quality = chosen,
            // The `film` module and the idle camera handle these.
            UiAction::Capture(_) | UiAction::Direct => {}
        }
    }
}

/// A new world has nothing to show until its models arrive.
fn fill_first_download(playback: Res<Playback>, mut calls: ResMut<HostCalls>, mut has_filled: Local<bool>) {
    let is_downloading = matches!(playback.main.status.phase, Some(EnginePhase::Downloading { .. }));
    if is_downloading && playback.main.live.year.is_none() && calls.running.is_none() && !*has_filled {
        *has_filled = true;
        calls.start(HostCall::Recording, |host| host.recording());
    }
}

fn finish_call(mut calls: ResMut<HostCalls>, mut playback: ResMut<Playback>, mut ui_state: ResMut<UiState>) {
    let Some((call, outcome)) = &calls.running else { return };
    let (call, outcome) = match outcome.try_recv() {
        Ok(outcome) => (*call, outcome),
        Err(TryRecvError::Disconnected) => (*call, Err(anyhow::anyhow!("The world could not be opened."))),
        Err(TryRecvError::Empty) => return,
    };
    calls.running = None;
    match (call, outcome) {
        (HostCall::Open, Ok(link)) => {
            *playback = Playback::new(link);
            ui_state.clear();
        }
        (HostCall::Fork, Ok(link)) => {
            ui_state.on_twin_opened(&link.name);
            playback.add_twin(link);
        }
        (HostCall::Recording, Ok(link)) => {
            playback.play_meanwhile(link);
            // A draft may name a realm that the recording lacks.
            ui_state.clear();
        }
        (_, Err(error)) => ui_state.show_error(format!("{error:#}")),
    }
}

fn advance_playback(time: Res<Time<Real>>, mut playback: ResMut<Playback>, mut ui_state: ResMut<UiState>) {
    if playback.end_wait() {
        ui_state.clear();
        ui_state.toast("The recording is over. This is your own world.".into());
    }
    // A stalled frame must not swallow a caption.
    playback.advance(time.delta().min(LONGEST_STEP), ui_state.is_drafting(), ui_state.is_reading());
    ui_state.take_notices(&mut playback.main);
}
