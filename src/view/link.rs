//! All that the window is given: a line to one world, and a host who can open others.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

use super::Filming;
use crate::history::{Command, Control, Founding, Moment, Queued, Timeline, Update};
use crate::measure::Noise;
use crate::world::Tick;
use crate::world::scenario::{MindKind, SeatChoice};

/// A line to one world. Dropping it stops that world.
pub struct Link {
    pub name: String,
    /// The names of the worlds beside it.
    pub neighbours: Vec<String>,
    pub founding: Founding,
    /// The world before the first of `updates`.
    pub opening: Moment,
    /// Commands that wait for the next year.
    pub pending: Vec<Queued>,
    /// The least time that a year takes at normal speed.
    pub pace: Duration,
    /// From a study's control runs, if one was named.
    pub noise: Option<Noise>,
    pub timeline: Box<dyn Timeline + Send>,
    pub updates: Receiver<Update>,
    pub controls: Sender<Control>,
}

impl Link {
    /// A link to a world that is only read.
    pub fn to_record(timeline: Box<dyn Timeline + Send>, tick: Tick) -> anyhow::Result<Self> {
        let founding = timeline.founding()?;
        Ok(Self {
            name: String::new(),
            neighbours: Vec::new(),
            opening: Moment::at(timeline.as_ref(), &founding.scenario, tick)?,
            founding,
            pending: Vec::new(),
            pace: Duration::ZERO,
            noise: None,
            timeline,
            updates: crossbeam_channel::never(),
            controls: crossbeam_channel::bounded(0).0,
        })
    }
}

/// A world to open, which is founded if it does not exist.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Choice {
    pub world: String,
    pub scenario: Option<String>,
    pub seat: SeatChoice,
    pub mind: Option<MindKind>,
}

/// These calls read files and may block, so they are never made on the frame thread.
pub trait Host: Send + Sync {
    fn open(&self, choice: Choice) -> anyhow::Result<Link>;

    /// Forks a world at the end of a year, gives the twin a command or none, and runs it.
    fn fork(&self, world: &str, at: Tick, command: Option<Command>) -> anyhow::Result<Link>;

    /// A free name for a picture or a video of a world, where the user keeps such things.
    fn name_capture(&self, world: &str, extension: &str) -> PathBuf;

    /// Cuts a world into a film, and stops as soon as `report` returns false.
    fn film(&self, world: &str, out: &Path, report: &dyn Fn(Filming) -> bool) -> anyhow::Result<()>;
}
