//! Controls pause, speed and seeking for the live world, a replay and a what-if twin.

use std::time::Duration;

use bevy::ecs::resource::Resource;
use gilded_void_core::history::{EngineControl, EnginePhase};
use gilded_void_core::world::{CivId, Tick};

use super::WorldView;
use crate::WorldLink;
use crate::stage::{BeatKind, Stage, TimeBudget};

/// The pace while a decree is being written.
const DRAFTING_PACE: Duration = Duration::from_secs(45);
/// The pace of a replay beside a twin, which has no scenes.
const COMPARISON_PACE: Duration = Duration::from_secs(4);
/// How long a year's scenes take at most, unless more of them are vital.
pub(super) const USUAL_YEAR: Duration = Duration::from_secs(50);

/// No beat fits in a shorter year.
const SHORTEST_STAGED_YEAR: Duration = Duration::from_secs(3);
/// A box that is left open must not stop the world for good.
const LONGEST_INTERRUPTION: Duration = Duration::from_secs(45);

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
    /// The user's own world, while a recording plays in its place.
    pub waiting: Option<WorldView>,
    pub stage: Stage,
    pub speed: Speed,
    pub paused: bool,
    /// How long the replay has shown its current year, or `None` when it is not playing.
    replay: Option<Duration>,
    /// A year that is to be played although it follows no other.
    start: Option<Tick>,
    /// How long a box has been open.
    interruption: Duration,
    /// What was last sent to each world, so that only changes are sent.
    last_sent: [Option<[EngineControl; 3]>; 2],
}

impl Playback {
    pub fn new(link: WorldLink) -> Self {
        Self::of(WorldView::new(link))
    }

    fn of(mut main: WorldView) -> Self {
        let replay = main.is_recording.then_some(Duration::ZERO);
        if main.is_recording {
            main.seek(Tick(0));
        }
        Self {
            stage: Stage::of(&main.founding, main.shown()),
            main,
            twin: None,
            waiting: None,
            speed: Speed::Normal,
            paused: false,
            replay,
            start: None,
            interruption: Duration::ZERO,
            last_sent: Default::default(),
        }
    }

    /// Plays a recording until the user's own world has something to show.
    pub fn play_meanwhile(&mut self, recording: WorldLink) {
        [EngineControl::Pause(false), EngineControl::Hold(false)]
            .into_iter()
            .for_each(|it| _ = self.main.send(it));
        self.waiting = Some(std::mem::replace(self, Self::new(recording)).main);
    }

    /// Returns whether the recording has just given way.
    pub fn end_wait(&mut self) -> bool {
        let needs_the_user = |own: &mut WorldView| {
            own.set_queueing(false);
            own.poll();
            let status = &own.status;
            own.live.year.is_some()
                || matches!(status.phase, Some(EnginePhase::Paused | EnginePhase::Finished))
                || status.question.is_some()
                || !status.outages.is_empty()
        };
        let Some(own) = self.waiting.take_if(needs_the_user) else { return false };
        *self = Self::of(own);
        if let Some(budget) = self.budget() {
            self.stage.play(budget, self.main.scenario().realms.len());
        }
        true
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

    /// Whether the stage has shown the prayers that wait, so that asking for an answer gives nothing away.
    pub fn has_told_prayers(&self, realms: &[CivId]) -> bool {
        let (view, stage) = (&self.main, &self.stage);
        let is_untold = |civ: &CivId| stage.awaits(*civ, |kind| kind == BeatKind::Prayer);
        let is_on_stage =
            self.is_playing() && stage.current().is_some_and(|(beat, _)| beat.kind == BeatKind::Prayer);
        let is_reached = view.shown().tick() == view.live.tick() && !realms.iter().any(is_untold);
        // A remote world's wait runs on, whatever this stage is showing.
        !view.is_local() || ((!view.is_live() || is_reached) && !is_on_stage)
    }

    /// Pauses or resumes the live world or the replay, whichever is shown.
    pub fn toggle_play(&mut self) {
        if self.main.is_live() {
            self.paused = !self.paused;
            // A remote world is told only what the user asks for, since others may pause it too.
            if !self.main.is_local() {
                self.main.send(EngineControl::Pause(self.paused));
            }
        } else {
            self.replay = self.replay.xor(Some(Duration::ZERO));
            if let Some(budget) = self.budget().filter(|_| self.is_playing() && !self.stage.was_played()) {
                self.stage.play(budget, self.main.scenario().realms.len());
            }
        }
    }

    /// Goes to a year, and plays its scenes as soon as it has been read.
    pub fn play_from(&mut self, tick: Tick) {
        self.seek(tick);
        (self.replay, self.start) = (Some(Duration::ZERO), Some(self.main.cursor()));
        self.stage = Stage::default();
    }

    pub fn seek(&mut self, tick: Tick) {
        if self.main.is_live() && tick > self.main.cursor() {
            // The years that wait are still to be played.
            return if tick != Tick::LAST {
                self.stage.stop()
            };
        }
        if tick != self.main.cursor() {
            self.stage = Stage::default();
        }
        self.main.seek(tick);
        self.replay = None;
    }

    /// `is_reading` is whether the user has a box open, which holds the scenes.
    pub fn advance(&mut self, elapsed: Duration, is_drafting: bool, is_reading: bool) {
        let budget = self.budget();
        self.main.set_queueing(budget.is_some() && self.main.is_live());
        self.main.poll();
        self.paused = self.main.status.remote_pause.take().unwrap_or(self.paused);
        self.twin.iter_mut().for_each(WorldView::poll);
        self.interruption =
            if is_drafting || is_reading { self.interruption + elapsed } else { Duration::ZERO };
        let is_interrupted = (Duration::from_nanos(1)..LONGEST_INTERRUPTION).contains(&self.interruption);
        self.stage.advance(elapsed.as_secs_f32(), self.is_playing() && !is_interrupted);
        if budget.is_none() && self.stage.length() > 0.0 {
            self.stage.stop();
        }
        if self.stage.is_idle() && self.is_playing() {
            self.main.release_year();
        }
        // Hold the replay while the user drafts: in the live year, the draft would become a real decree.
        if !is_drafting {
            self.advance_replay(elapsed);
        }
        self.set_stage(budget);
        if let Some(twin) = &mut self.twin {
            twin.seek(self.main.cursor());
        }
        if self.main.is_local() {
            self.send_pacing(is_drafting);
        } else if self.main.is_live() {
            self.speed = Speed::Normal;
        }
    }

    /// `None` when the years go by with no scenes.
    fn budget(&self) -> Option<TimeBudget> {
        let pace = self.main.pace.filter(|_| self.main.is_local() || self.main.is_live());
        let year = self.speed.of(pace.unwrap_or(USUAL_YEAR));
        let is_strict = self.speed != Speed::Normal || pace.is_some();
        (year >= SHORTEST_STAGED_YEAR && self.twin.is_none())
            .then_some(TimeBudget { seconds: year.as_secs_f32(), is_strict })
    }

    /// A year is played only if it follows the one that was on stage.
    fn set_stage(&mut self, budget: Option<TimeBudget>) {
        let view = &self.main;
        if self.stage.tick() != Some(view.shown().tick()) {
            let follows = self.start.take_if(|start| *start == view.shown().tick()).is_some()
                || self.stage.tick().is_some_and(|last| last.next() == view.shown().tick());
            self.stage = Stage::of(&view.founding, view.shown());
            if let Some(budget) = budget.filter(|_| follows && self.is_playing()) {
                self.stage.play(budget, view.scenario().realms.len());
            }
        }
        let waits_for_a_model =
            matches!(view.status.phase, Some(EnginePhase::Deciding | EnginePhase::Summarizing))
                && view.status.drafts.iter().all(Option::is_none);
        let has_time = budget.is_some_and(|budget| !budget.is_strict) && view.is_live();
        if has_time && waits_for_a_model && self.stage.is_idle() && self.stage.was_played() {
            self.stage.narrate(&view.founding, view.shown());
        }
    }

    /// The next year is begun just early enough to be ready when this one's scenes end, so that a decree can
    /// still reach it.
    fn holds_the_engine(&self) -> bool {
        let (status, Some(budget), true) = (&self.main.status, self.budget(), self.main.is_live()) else {
            return false;
        };
        let is_praying = matches!(status.phase, Some(EnginePhase::Praying { .. }));
        let lead = if is_praying { 0.0 } else { status.last_decision.as_secs_f32() };
        // The hold must be in place before a year is committed, or the next would begin at once.
        let scenes_left =
            if status.deciding_since.is_some() { budget.seconds } else { self.stage.seconds_left() };
        self.main.lagging.is_some() || scenes_left > lead
    }

    fn send_pacing(&mut self, is_drafting: bool) {
        // While the user is in the past, the world keeps the pace that its scenes would give it.
        let usual = if self.main.is_live() { WorldLink::USUAL_PACE } else { USUAL_YEAR };
        let pace = self.speed.of(self.main.pace.unwrap_or(usual));
        let pace = pace.max(if is_drafting { DRAFTING_PACE } else { Duration::ZERO });
        let main = (&self.main, self.paused, pace, self.holds_the_engine());
        // A twin runs only to catch up with its parent.
        let twin = (self.twin.as_ref()).map(|twin| {
            (twin, twin.live.tick() >= self.main.live.tick(), twin.pace.unwrap_or_default(), false)
        });
        for ((view, paused, pace, is_held), last_sent) in
            [main].into_iter().chain(twin).zip(&mut self.last_sent)
        {
            let controls =
                [EngineControl::Pause(paused), EngineControl::Hold(is_held), EngineControl::Pace(pace)];
            if last_sent.as_ref() != Some(&controls)
                && controls.iter().all(|control| view.send(control.clone()))
            {
                *last_sent = Some(controls);
            }
        }
    }

    fn advance_replay(&mut self, elapsed: Duration) {
        let Some(time_on_year) = &mut self.replay else { return };
        *time_on_year += elapsed;
        let next = self.main.cursor().next();
        let is_due = match &self.twin {
            Some(twin) => {
                *time_on_year >= self.speed.of(COMPARISON_PACE)
                    && (twin.live.tick() >= next || twin.status.failure.is_some())
            }
            None => self.stage.is_idle() && self.stage.tick() == Some(self.main.cursor()),
        };
        if self.main.is_live() {
            self.replay = None;
        } else if is_due && self.main.is_loaded() {
            *time_on_year = Duration::ZERO;
            self.main.seek(next);
        }
    }
}
