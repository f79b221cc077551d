//! Takes a watcher's controls, off both the watcher's thread and the engine's. A decree is
//! therefore saved and acknowledged at once, even while a model thinks or a server is away.

use std::time::Instant;

use tokio::sync::watch;

use super::{Observer, Tempo};
use crate::history::{Control, Update};
use crate::store::Reader;
use crate::world::CivId;

pub fn serve_control(control: Control, inbox: &Reader, tempo: &watch::Sender<Tempo>, observer: &Observer) {
    match control {
        Control::Command(command) => {
            observer(Update::Receipt(inbox.enqueue(command).map_err(|error| format!("{error:#}"))))
        }
        Control::Pause(paused) => tempo.send_modify(|tempo| tempo.paused = paused),
        Control::Pace(pace) => tempo.send_modify(|tempo| tempo.pace = pace),
        Control::Silence(to) => tempo.send_modify(|tempo| {
            for civ in CivId::all(2).filter(|civ| to.is_none_or(|to| to == *civ)) {
                tempo.silenced[civ.index()] = Some(Instant::now());
            }
        }),
    }
}
