//! Holds the window's copy of a world's state. It uses no Bevy entities, so panels can be tested against it
//! alone.

mod playback;
mod status;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bevy::platform::time::Instant;
use crossbeam_channel::{Receiver, Sender};

pub use playback::{Playback, Speed};
pub use status::EngineStatus;

use gilded_void_core::history::{
    EngineControl, EngineUpdate, Event, Founding, HistoryOverview, QueuedCommand, YearView,
};
use gilded_void_core::measure::NoiseBand;
use gilded_void_core::world::{Scenario, Tick};

use self::playback::USUAL_YEAR;
use super::log_reader::{LogReadResult, LogReader};
use super::{Access, WorldLink};
use crate::island::IslandLayout;
use crate::wording::receipt;

/// Keeps a frame short when a world runs far faster than it can be drawn.
const UPDATES_PER_FRAME: usize = 128;

pub struct WorldView {
    pub name: String,
    pub access: Access,
    pub neighbours: Vec<String>,
    pub founding: Founding,
    pub pace: Option<Duration>,
    pub is_recording: bool,
    /// For a twin, the year of the fork.
    pub opened_at: Tick,
    pub noise: Option<NoiseBand>,
    pub live: YearView,
    pub overview: HistoryOverview,
    pub pending: Vec<QueuedCommand>,
    pub status: EngineStatus,
    /// The requested year, or `None` to follow the live one.
    cursor: Option<Tick>,
    past: Option<YearView>,
    /// The year on stage, and the events that wait behind it, while the engine is ahead.
    lagging: Option<(YearView, VecDeque<Arc<Event>>)>,
    /// Whether a new year waits for `release_year` before it is shown.
    queues_years: bool,
    is_seeking: bool,
    /// Of the last year, from a remote world.
    last_arrival: Option<Instant>,
    overview_state: OverviewLoadState,
    log_reader: LogReader,
    updates: Receiver<EngineUpdate>,
    controls: Sender<EngineControl>,
}

/// Whether the `LogReader` has delivered the `HistoryOverview`.
enum OverviewLoadState {
    /// Holds the events that have arrived in the meantime.
    Loading(Vec<Arc<Event>>),
    Done,
    /// The overview stays empty, because it is indexed by year and cannot begin in the middle.
    Failed,
}

impl WorldView {
    pub fn new(link: WorldLink) -> Self {
        Self {
            log_reader: LogReader::start(
                link.event_log,
                link.founding.scenario.clone(),
                link.opening.present.seq,
                link.access == Access::Local,
            ),
            name: link.name,
            access: link.access,
            neighbours: link.neighbours,
            founding: link.founding,
            pace: link.pace,
            is_recording: link.is_recording,
            noise: link.noise,
            opened_at: link.opening.tick(),
            live: link.opening,
            overview: HistoryOverview::default(),
            pending: link.pending,
            status: EngineStatus::default(),
            cursor: None,
            past: None,
            lagging: None,
            queues_years: false,
            is_seeking: false,
            last_arrival: None,
            overview_state: OverviewLoadState::Loading(Vec::new()),
            updates: link.updates,
            controls: link.controls,
        }
    }

    pub fn layout(&self) -> &'static IslandLayout {
        IslandLayout::for_realms(self.scenario().realms.len())
    }

    pub fn scenario(&self) -> &Scenario {
        &self.founding.scenario
    }

    pub fn is_local(&self) -> bool {
        self.access == Access::Local
    }

    /// Whether a command can be given in the year shown. In a past year it forks the world.
    pub fn takes_commands(&self) -> bool {
        self.is_local() || (self.access == Access::RemoteArchitect && self.is_live())
    }

    /// The year that the island and the panels show.
    pub fn shown(&self) -> &YearView {
        self.past.as_ref().unwrap_or(self.latest_shown())
    }

    fn latest_shown(&self) -> &YearView {
        self.lagging.as_ref().map_or(&self.live, |(staged, _)| staged)
    }

    /// The commands queued for the year after the one shown.
    pub fn pending_shown(&self) -> &[QueuedCommand] {
        if self.is_live() { &self.pending } else { &[] }
    }

    pub fn is_live(&self) -> bool {
        self.cursor.is_none()
    }

    /// The year that is shown, or is about to be.
    pub fn cursor(&self) -> Tick {
        self.cursor.unwrap_or(self.latest_shown().tick())
    }

    /// Whether the overview and the requested year have been read from the log.
    pub fn is_loaded(&self) -> bool {
        !matches!(self.overview_state, OverviewLoadState::Loading(_)) && self.shown().tick() == self.cursor()
    }

    /// Blocks until `is_loaded`. The window's frame loop must not call this.
    pub fn wait_until_loaded(&mut self) -> anyhow::Result<()> {
        while !self.is_loaded() {
            self.poll();
            self.status.unreadable.take().map_or(Ok(()), |reason| Err(anyhow::anyhow!(reason)))?;
            std::thread::sleep(Duration::from_micros(200));
        }
        Ok(())
    }

    /// Shows a year. The latest year, or any later one, returns to the live view.
    pub fn seek(&mut self, tick: Tick) {
        self.lagging = None;
        self.cursor = Some(tick).filter(|tick| *tick < self.live.tick());
        if self.cursor.is_none() {
            self.past = None;
        }
    }

    fn set_queueing(&mut self, queues_years: bool) {
        self.queues_years = queues_years;
        self.lagging.take_if(|_| !queues_years);
    }

    /// Shows the next of the years that wait.
    fn release_year(&mut self) {
        let Some((staged, backlog)) = &mut self.lagging else { return };
        let next_year = backlog.iter().skip(1).position(|event| matches!(**event, Event::Year(_)));
        let scenario = &self.founding.scenario;
        if next_year
            .is_none_or(|at| backlog.drain(..=at).any(|event| staged.apply(scenario, &event).is_err()))
        {
            self.lagging = None;
        }
        self.drop_applied_commands();
    }

    fn drop_applied_commands(&mut self) {
        let last_applied = self.latest_shown().present.last_command;
        self.pending.retain(|queued| queued.id > last_applied);
    }

    /// Returns whether the engine accepted the control. A read-only world never does.
    pub fn send(&self, control: EngineControl) -> bool {
        self.controls.try_send(control).is_ok()
    }

    /// Applies the updates and log reads that have arrived, without blocking.
    pub fn poll(&mut self) {
        for _ in 0..UPDATES_PER_FRAME {
            match self.updates.try_recv() {
                Ok(update) => self.apply_update(update),
                Err(_) => break,
            }
        }
        self.drop_applied_commands();
        while let Some(result) = self.log_reader.try_recv() {
            self.apply_log_result(result);
        }
        // One request at a time, so that a drag along the timeline never builds a queue.
        if let Some(tick) = self
            .cursor
            .filter(|tick| !self.is_seeking && self.past.as_ref().is_none_or(|past| past.tick() != *tick))
        {
            self.is_seeking = self.log_reader.request(tick);
        }
    }

    fn apply_update(&mut self, update: EngineUpdate) {
        match &update {
            EngineUpdate::Event(event) => {
                if !self.is_local() && matches!(**event, Event::Year(_)) {
                    // A browser cannot hold the world back, so it fits its scenes to how quickly the years come.
                    self.pace =
                        self.last_arrival.replace(Instant::now()).map(|last| last.elapsed().min(USUAL_YEAR));
                } else if self.queues_years && matches!(**event, Event::Year(_)) {
                    self.lagging.get_or_insert_with(|| (self.live.clone(), VecDeque::new()));
                }
                self.lagging.iter_mut().for_each(|(_, backlog)| backlog.push_back(event.clone()));
                if let Err(error) = self.live.apply(&self.founding.scenario, event) {
                    self.status.failure = Some(format!("{error:#}"));
                }
                match &mut self.overview_state {
                    OverviewLoadState::Loading(backlog) => backlog.push(event.clone()),
                    OverviewLoadState::Done => self.overview.apply(&self.founding.scenario, event),
                    OverviewLoadState::Failed => {}
                }
            }
            // A browser hears of its own command twice, in either order. The server's copy is the true one.
            EngineUpdate::Receipt(Ok(queued)) if self.pending.iter().any(|it| it.id == queued.id) => {}
            EngineUpdate::RemoteCommand(queued)
                if let Some(own) = self.pending.iter_mut().find(|it| it.id == queued.id) =>
            {
                *own = queued.clone()
            }
            EngineUpdate::Receipt(Ok(queued)) => self.pending.push(queued.clone()),
            EngineUpdate::RemoteCommand(queued) => {
                self.pending.push(queued.clone());
                self.status.notices.push(receipt(&self.founding.scenario, queued));
            }
            _ => {}
        }

        self.status.apply_update(update);
    }

    fn apply_log_result(&mut self, result: anyhow::Result<LogReadResult>) {
        match result {
            Ok(LogReadResult::Overview(overview)) => {
                self.overview = *overview;
                if let OverviewLoadState::Loading(backlog) =
                    std::mem::replace(&mut self.overview_state, OverviewLoadState::Done)
                {
                    backlog.iter().for_each(|event| self.overview.apply(&self.founding.scenario, event));
                }
            }
            Ok(LogReadResult::Year(year_view)) => {
                (self.past, self.is_seeking) = (self.cursor.map(|_| *year_view), false)
            }
            Err(error) => {
                // The overview is always the first result.
                if matches!(self.overview_state, OverviewLoadState::Loading(_)) {
                    self.overview_state = OverviewLoadState::Failed;
                }
                self.status.unreadable = Some(format!("{error:#}"));
                (self.cursor, self.past, self.is_seeking) = (None, None, false);
            }
        }
    }
}
