//! Applies the user's [`EngineControl`]s. This runs on neither the UI's thread nor the engine's, so a decree
//! is saved and acknowledged at once, even while a model is busy or a server is down.

use std::time::Instant;

use gilded_void_core::history::{EngineControl, EngineUpdate};
use gilded_void_core::world::{CivId, MAX_REALMS};
use gilded_void_store::Reader;
use tokio::sync::watch;

use super::{Observer, Pacing};

pub fn apply_control(
    control: EngineControl,
    inbox: &Reader,
    pacing: &watch::Sender<Pacing>,
    observer: &Observer,
) {
    match control {
        EngineControl::Command(command) => {
            observer(EngineUpdate::Receipt(inbox.enqueue(command).map_err(|error| format!("{error:#}"))))
        }
        EngineControl::Pause(paused) => pacing.send_modify(|pacing| pacing.paused = paused),
        EngineControl::Hold(is_held) => pacing.send_modify(|pacing| pacing.is_held = is_held),
        EngineControl::Pace(pace) => pacing.send_modify(|pacing| pacing.pace = pace),
        EngineControl::Silence(to) => pacing.send_modify(|pacing| {
            for civ in CivId::all(MAX_REALMS).filter(|civ| to.is_none_or(|to| to == *civ)) {
                pacing.silenced[civ.index()] = Some(Instant::now());
            }
        }),
    }
}
