//! The one crossing between frames and everything slow: it drains what the worlds have sent, and
//! passes on what the panels ask. Nothing here waits.

use std::sync::Arc;

use bevy::prelude::*;
use crossbeam_channel::{Receiver, bounded};

use super::panels::{Desk, Intent};
use super::story::Stories;
use super::{Host, Link, Quality, Step};
use crate::history::Control;

pub fn plugin(app: &mut App) {
    app.add_message::<Intent>().init_resource::<HostCalls>();
    app.add_systems(Update, (carry_out, finish_call, listen).chain().in_set(Step::Listen));
}

/// Opening and forking worlds, which the host does on a thread of its own.
#[derive(Resource, Default)]
pub struct HostCalls {
    pub host: Option<Arc<dyn Host>>,
    running: Option<(Call, Receiver<anyhow::Result<Link>>)>,
}

#[derive(Clone, Copy)]
enum Call {
    Open,
    Fork,
}

impl HostCalls {
    fn start(&mut self, call: Call, work: impl FnOnce(&dyn Host) -> anyhow::Result<Link> + Send + 'static) {
        let Some(host) = self.host.clone() else { return };
        let (done, outcome) = bounded(1);
        std::thread::spawn(move || drop(done.send(work(host.as_ref()))));
        self.running = Some((call, outcome));
    }
}

fn carry_out(
    mut intents: MessageReader<Intent>,
    mut stories: ResMut<Stories>,
    mut calls: ResMut<HostCalls>,
    mut quality: ResMut<Quality>,
    mut desk: ResMut<Desk>,
) {
    for intent in intents.read().cloned() {
        match intent {
            Intent::TogglePlay => stories.toggle_play(),
            Intent::Speed(speed) => stories.speed = speed,
            Intent::Seek(tick) => stories.seek(tick),
            Intent::Command(command) => {
                if !stories.main.send(Control::Command(command)) {
                    stories
                        .main
                        .status
                        .receipts
                        .push(Err("This world is not running. Open it again from Worlds.".into()));
                }
            }
            Intent::Silence => drop(stories.main.send(Control::Silence(None))),
            Intent::Fork(_) | Intent::Open(_) if calls.running.is_some() => {
                desk.refuse("Another world is still being opened. Try again in a moment.".into());
            }
            Intent::Fork(command) => {
                let (world, at) = (stories.main.name.clone(), stories.main.shown().tick());
                calls.start(Call::Fork, move |host| host.fork(&world, at, command));
            }
            Intent::CloseTwin => stories.twin = None,
            Intent::Open(choice) => {
                stories.twin = None;
                calls.start(Call::Open, move |host| host.open(choice));
            }
            Intent::Quality(chosen) => *quality = chosen,
            // The film module reads these for itself.
            Intent::Capture(_) => {}
        }
    }
}

fn finish_call(mut calls: ResMut<HostCalls>, mut stories: ResMut<Stories>, mut desk: ResMut<Desk>) {
    let Some((call, Ok(outcome))) = calls.running.as_ref().map(|(call, outcome)| (*call, outcome.try_recv()))
    else {
        return;
    };
    calls.running = None;
    match (call, outcome) {
        (Call::Open, Ok(link)) => {
            *stories = Stories::new(link);
            desk.clear();
        }
        (Call::Fork, Ok(link)) => {
            desk.twin_arrived(&link.name);
            stories.add_twin(link);
        }
        (_, Err(error)) => desk.refuse(format!("{error:#}")),
    }
}

fn listen(time: Res<Time<Real>>, mut stories: ResMut<Stories>, mut desk: ResMut<Desk>) {
    stories.advance(time.delta(), desk.is_drafting());
    desk.take_news(&mut stories.main);
}
