//! Defines what the caller gives the window: a `WorldLink` to one world, and a `WorldHost` to open others.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use gilded_void_core::history::{
    Command, EngineControl, EngineUpdate, EventLog, Founding, QueuedCommand, YearView,
};
use gilded_void_core::measure::NoiseBand;
use gilded_void_core::world::Tick;
use gilded_void_core::world::scenario::{MindKind, ModelChoice};

use super::FilmProgress;

/// How near the user is to a world, and so what they can do to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Its file is on this machine.
    Local,
    /// Through a browser, with the token.
    RemoteArchitect,
    /// Through a browser, with no token or no running world.
    RemoteWatcher,
}

/// A connection to one world. Dropping it stops that world.
pub struct WorldLink {
    pub name: String,
    pub access: Access,
    /// The names of the worlds in the same folder.
    pub neighbours: Vec<String>,
    pub founding: Founding,
    /// The state of the world before the first of `updates`.
    pub opening: YearView,
    /// Commands that wait for the next year.
    pub pending: Vec<QueuedCommand>,
    /// The length of a year at normal speed, if the user chose one. Otherwise it is as long as its scenes.
    pub pace: Option<Duration>,
    /// A finished history, which plays from its start and is labelled as a recording.
    pub is_recording: bool,
    /// From a study's control runs, if one was named.
    pub noise: Option<NoiseBand>,
    pub event_log: Box<dyn EventLog + Send>,
    pub updates: Receiver<EngineUpdate>,
    pub controls: Sender<EngineControl>,
}

impl WorldLink {
    /// The least time that a year takes when the user has chosen no pace.
    pub const USUAL_PACE: Duration = Duration::from_secs(8);

    /// Opens a log at `tick`, with no engine behind it.
    pub fn read_only(event_log: Box<dyn EventLog + Send>, tick: Tick) -> anyhow::Result<Self> {
        let founding = event_log.founding()?;
        Ok(Self {
            name: String::new(),
            access: Access::Local,
            neighbours: Vec::new(),
            opening: YearView::at(event_log.as_ref(), &founding.scenario, tick)?,
            founding,
            pending: Vec::new(),
            pace: None,
            is_recording: false,
            noise: None,
            event_log,
            updates: crossbeam_channel::never(),
            controls: crossbeam_channel::bounded(0).0,
        })
    }

    #[cfg(test)]
    pub(crate) fn for_test(world: &gilded_void_engine::testing::TestWorld, tick: Tick) -> Self {
        Self::read_only(Box::new(world.reader()), tick).unwrap()
    }
}

/// A world to open. It is created if it does not exist.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OpenWorldRequest {
    pub world: String,
    pub scenario: Option<String>,
    pub model: ModelChoice,
    pub mind: Option<MindKind>,
}

/// These calls read files and may block, so they are never made on the frame thread.
pub trait WorldHost: Send + Sync {
    fn open(&self, request: OpenWorldRequest) -> anyhow::Result<WorldLink>;

    /// Forks a world at the end of year `at`, gives the twin `command` if there is one, and runs it.
    fn fork(&self, world: &str, at: Tick, command: Option<Command>) -> anyhow::Result<WorldLink>;

    /// The recorded history that ships with the program.
    fn recording(&self) -> anyhow::Result<WorldLink>;

    /// Makes a world of the recording up to year `at`, gives it `command` if there is one, and runs it.
    fn take_over(&self, at: Tick, command: Option<Command>) -> anyhow::Result<WorldLink>;

    /// An unused path for a picture or a video of a world, in the user's folder for such files.
    fn capture_path(&self, world: &str, extension: &str) -> PathBuf;

    /// The file of a world.
    fn world_path(&self, world: &str) -> PathBuf;

    /// Renders a film of a world. Stops as soon as `report` returns false.
    fn render_film(
        &self,
        world: &str,
        out: &Path,
        has_voice: bool,
        report: &dyn Fn(FilmProgress) -> bool,
    ) -> anyhow::Result<()>;
}
