//! Controls pause, speed and seeking for the live world, a replay and a what-if twin.

use std::time::Duration;

use bevy::ecs::resource::Resource;
use gilded_void_core::history::EngineControl;
use gilded_void_core::world::Tick;

use super::WorldView;
use crate::WorldLink;

/// The pace while a decree is being written.
const DRAFTING_PACE: Duration = Duration::from_secs(45);
const REPLAY_PACE: Duration = Duration::from_secs(4);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Speed {
    Normal,
    Fast,
    Max,
}

impl Speed {
    pub const ALL: [Self; 3] = [Self::Normal, Self::Fast, Self::Max];

    pub fn label(self) -> &'static str {
        match self {
            Self::Normal => "1×",
            Self::Fast => "4×",
            Self::Max => "max",
        }
    }

    fn of(self, normal: Duration) -> Duration {
        match self {
            Self::Normal => normal,
            Self::Fast => normal / 4,
            Self::Max => Duration::ZERO,
        }
    }
}

/// The world being shown, and its twin if it has one.
#[derive(Resource)]
pub struct Playback {
    pub main: WorldView,
    pub twin: Option<WorldView>,
    pub speed: Speed,
    pub paused: bool,
    /// How long the replay has shown its current year, or `None` when it is not playing.
    replay: Option<Duration>,
    /// The `(paused, pace)` last sent to each world, so that only changes are sent.
    last_sent: [Option<(bool, Duration)>; 2],
}

impl Playback {
    pub fn new(link: WorldLink) -> Self {
        Self {
            main: WorldView::new(link),
            twin: None,
            speed: Speed::Normal,
            paused: false,
            replay: None,
            last_sent: [None; 2],
        }
    }

    pub fn get(&self, twin: bool) -> Option<&WorldView> {
        if twin { self.twin.as_ref() } else { Some(&self.main) }
    }

    /// Adds a twin beside the world, and replays both from the year of the fork.
    pub fn add_twin(&mut self, link: WorldLink) {
        self.main.seek(link.opening.tick());
        self.main.neighbours.clone_from(&link.neighbours);
        (self.twin, self.replay, self.last_sent[1]) =
            (Some(WorldView::new(link)), Some(Duration::ZERO), None);
    }

    pub fn is_playing(&self) -> bool {
        if self.main.is_live() { !self.paused } else { self.replay.is_some() }
    }

    /// Pauses or resumes the live world or the replay, whichever is shown.
    pub fn toggle_play(&mut self) {
        if self.main.is_live() {
            self.paused = !self.paused;
        } else {
            self.replay = self.replay.xor(Some(Duration::ZERO));
        }
    }

    pub fn seek(&mut self, tick: Tick) {
        self.main.seek(tick);
        self.replay = None;
    }

    pub fn advance(&mut self, elapsed: Duration, is_drafting: bool) {
        self.main.poll();
        self.paused = self.main.status.remote_pause.take().unwrap_or(self.paused);
        self.twin.iter_mut().for_each(WorldView::poll);
        // Hold the replay while the user drafts: in the live year, the draft would become a real decree.
        if !is_drafting {
            self.advance_replay(elapsed);
        }
        if let Some(twin) = &mut self.twin {
            twin.seek(self.main.cursor());
        }

        let pace =
            self.speed.of(self.main.pace).max(if is_drafting { DRAFTING_PACE } else { Duration::ZERO });
        // A twin runs only to catch up with its parent.
        let twin =
            self.twin.as_ref().map(|twin| (twin, (twin.live.tick() >= self.main.live.tick(), twin.pace)));
        for ((view, pacing), last_sent) in
            [(&self.main, (self.paused, pace))].into_iter().chain(twin).zip(&mut self.last_sent)
        {
            if *last_sent != Some(pacing)
                && view.send(EngineControl::Pause(pacing.0))
                && view.send(EngineControl::Pace(pacing.1))
            {
                *last_sent = Some(pacing);
            }
        }
    }

    fn advance_replay(&mut self, elapsed: Duration) {
        let Some(time_on_year) = &mut self.replay else { return };
        *time_on_year += elapsed;
        let next = self.main.cursor().next();
        let twin_is_ready =
            self.twin.as_ref().is_none_or(|twin| twin.live.tick() >= next || twin.status.failure.is_some());
        if self.main.is_live() {
            self.replay = None;
        } else if *time_on_year >= self.speed.of(REPLAY_PACE) && self.main.is_loaded() && twin_is_ready {
            *time_on_year = Duration::ZERO;
            self.main.seek(next);
        }
    }
}
