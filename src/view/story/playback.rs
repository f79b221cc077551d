//! How time passes on screen: for the live world, for a replay, and for a what-if twin.

use std::time::Duration;

use bevy::ecs::resource::Resource;

use super::Story;
use crate::history::Control;
use crate::view::Link;
use crate::world::Tick;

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
        ["1×", "4×", "max"][self as usize]
    }

    fn of(self, normal: Duration) -> Duration {
        [normal, normal / 4, Duration::ZERO][self as usize]
    }
}

/// The world on show, and its twin if it has one.
#[derive(Resource)]
pub struct Stories {
    pub main: Story,
    pub twin: Option<Story>,
    pub speed: Speed,
    pub paused: bool,
    /// How long the replay has dwelt on its year; `None` when it is not playing.
    replay: Option<Duration>,
    /// What each world was last told, so that it is told only of changes.
    told: [Option<(bool, Duration)>; 2],
}

impl Stories {
    pub fn new(link: Link) -> Self {
        Self {
            main: Story::new(link),
            twin: None,
            speed: Speed::Normal,
            paused: false,
            replay: None,
            told: [None; 2],
        }
    }

    pub fn get(&self, twin: bool) -> Option<&Story> {
        if twin { self.twin.as_ref() } else { Some(&self.main) }
    }

    /// Sets a twin beside the world, and replays both from where they part.
    pub fn add_twin(&mut self, link: Link) {
        self.main.seek(link.opening.tick());
        self.main.neighbours.clone_from(&link.neighbours);
        (self.twin, self.replay, self.told[1]) = (Some(Story::new(link)), Some(Duration::ZERO), None);
    }

    pub fn is_playing(&self) -> bool {
        if self.main.is_live() { !self.paused } else { self.replay.is_some() }
    }

    /// Pauses or resumes whichever is on show: the live world, or the replay.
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
        self.main.listen();
        self.paused = self.main.status.paused_from_afar.take().unwrap_or(self.paused);
        self.twin.iter_mut().for_each(Story::listen);
        // A replay that reached the live year would turn a "what if" into a real decree.
        if !is_drafting {
            self.replay_on(elapsed);
        }
        if let Some(twin) = &mut self.twin {
            twin.seek(self.main.cursor());
        }

        let pace =
            self.speed.of(self.main.pace).max(if is_drafting { DRAFTING_PACE } else { Duration::ZERO });
        // A twin runs only to catch up with its parent.
        let twin =
            self.twin.as_ref().map(|twin| (twin, (twin.live.tick() >= self.main.live.tick(), twin.pace)));
        for ((story, tempo), told) in
            [(&self.main, (self.paused, pace))].into_iter().chain(twin).zip(&mut self.told)
        {
            if *told != Some(tempo)
                && story.send(Control::Pause(tempo.0))
                && story.send(Control::Pace(tempo.1))
            {
                *told = Some(tempo);
            }
        }
    }

    fn replay_on(&mut self, elapsed: Duration) {
        let Some(dwelt) = &mut self.replay else { return };
        *dwelt += elapsed;
        let next = self.main.cursor().next();
        let twin_is_ready =
            self.twin.as_ref().is_none_or(|twin| twin.live.tick() >= next || twin.status.failure.is_some());
        if self.main.is_live() {
            self.replay = None;
        } else if *dwelt >= self.speed.of(REPLAY_PACE) && self.main.is_settled() && twin_is_ready {
            *dwelt = Duration::ZERO;
            self.main.seek(next);
        }
    }
}
