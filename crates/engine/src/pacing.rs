//! Delays the next year for the pace, a pause or an unanswered prayer.

use std::time::{Duration, Instant};

use gilded_void_core::history::{
    Countdown, EnginePhase, EngineUpdate, PRAYER_WAIT, PresentState, QueuedCommand, Year,
};
use gilded_void_core::measure::BREAKTHROUGH_RUN;
use gilded_void_core::world::{CivId, MAX_REALMS};
use gilded_void_store::Reader;
use tokio::sync::watch;

use super::Observer;

/// Commands from other processes can only be found by polling.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// The user's settings for how fast the years pass.
#[derive(Debug, Clone, Copy, Default)]
pub struct Pacing {
    pub paused: bool,
    /// A window is still showing an earlier year.
    pub is_held: bool,
    /// The minimum time from the start of one year to the start of the next.
    pub pace: Duration,
    /// When the Architect last chose to leave each realm's prayer unanswered.
    pub silenced: [Option<Instant>; MAX_REALMS],
    /// How many Architects are connected from elsewhere, and could answer a prayer.
    pub remote_architects: u32,
    pub interrupted_prayers: InterruptedPrayers,
}

/// The prayers that were still waiting when the world last stopped.
#[derive(Debug, Clone, Copy, Default)]
pub struct InterruptedPrayers {
    pub realms: [bool; MAX_REALMS],
    /// How many commands were pending at the start. Any further one answers them.
    pub earlier_commands: usize,
}

pub struct YearGate {
    inbox: Reader,
    pacing: watch::Receiver<Pacing>,
    attended: bool,
    observer: Observer,
    last_year_start: Option<Instant>,
    prayer: Option<UnansweredPrayer>,
}

struct UnansweredPrayer {
    realms: Vec<CivId>,
    /// `None` for one from before this run.
    since: Option<Instant>,
    countdown: Countdown,
    /// How many of the pending commands came before the prayer, and so do not answer it.
    earlier_commands: usize,
}

impl YearGate {
    pub fn new(inbox: Reader, pacing: watch::Receiver<Pacing>, attended: bool, observer: Observer) -> Self {
        Self { inbox, pacing, attended, observer, last_year_start: None, prayer: None }
    }

    pub fn inbox(&self) -> &Reader {
        &self.inbox
    }

    fn is_attended(&self) -> bool {
        self.attended || self.pacing.borrow().remote_architects > 0
    }

    /// Whether the next year may begin before `year` is committed. It may if nobody could want to answer
    /// `year`, and the next year depends on neither its measures nor a ruler's last words.
    pub fn lets_run_ahead(
        &self,
        year: &Year,
        after: &PresentState,
        has_scripted_decrees: bool,
    ) -> anyhow::Result<bool> {
        let pacing = *self.pacing.borrow();
        let prays = year.world.realms.iter().any(|realm| realm.prays);
        let broke_through =
            after.ruler_states.iter().any(|ruler_state| ruler_state.uncanny.len() == BREAKTHROUGH_RUN);
        let is_held = pacing.paused
            || pacing.is_held
            || !pacing.pace.is_zero()
            || (prays && self.is_attended())
            || (has_scripted_decrees && (prays || broke_through));
        let has_last_words = year.world.realms.iter().any(|realm| realm.loses_its_ruler());
        Ok(!is_held && !has_last_words && self.inbox.commands_after(after.last_command)?.is_empty())
    }

    /// Starts the wait for an answer to any prayer in the year that has just been committed.
    pub fn note_prayers(&mut self, present: &PresentState) -> anyhow::Result<()> {
        if self.is_attended() && present.world.realms.iter().any(|realm| realm.prays) {
            let earlier_commands = self.inbox.commands_after(present.last_command)?.len();
            self.await_answer(present, [true; MAX_REALMS], Some(Instant::now()), earlier_commands);
        }
        Ok(())
    }

    pub fn resume_prayers(&mut self, present: &PresentState) {
        let InterruptedPrayers { realms, earlier_commands } = self.pacing.borrow().interrupted_prayers;
        self.await_answer(present, realms, None, earlier_commands);
    }

    fn await_answer(
        &mut self,
        present: &PresentState,
        is_heard: [bool; MAX_REALMS],
        since: Option<Instant>,
        earlier_commands: usize,
    ) {
        let world = &present.world;
        let realms = world.civs().filter(|civ| world.realm(*civ).prays && is_heard[civ.index()]).collect();
        let countdown = Countdown::Stopped { left: PRAYER_WAIT };
        self.prayer = Some(UnansweredPrayer { realms, since, countdown, earlier_commands });
    }

    /// Waits until the next year may begin, and returns the commands that it must apply.
    pub async fn wait(&mut self, present: &PresentState) -> anyhow::Result<Vec<QueuedCommand>> {
        let mut last_phase = None;
        loop {
            let commands = self.inbox.commands_after(present.last_command)?;
            let Some((phase, max_wait)) = self.reason_to_wait(&commands) else {
                self.last_year_start = Some(Instant::now());
                return Ok(commands);
            };
            if last_phase.replace(phase.clone()).as_ref() != Some(&phase) {
                (self.observer)(EngineUpdate::Phase(phase));
            }
            tokio::time::sleep(max_wait.min(POLL_INTERVAL)).await;
        }
    }

    /// Why the year cannot begin yet, and for how long at most.
    fn reason_to_wait(&mut self, commands: &[QueuedCommand]) -> Option<(EnginePhase, Duration)> {
        let (pacing, now) = (*self.pacing.borrow(), Instant::now());
        // A wait that has begun goes on if the Architect leaves, who may only be reloading a page.
        if let Some(prayer) = &mut self.prayer {
            prayer.realms.retain(|civ| {
                pacing.silenced[civ.index()].is_none_or(|at| Some(at) < prayer.since)
                    && !commands
                        .iter()
                        .skip(prayer.earlier_commands)
                        .any(|queued| queued.command.to.contains(civ))
            });
            prayer.countdown.set_running(!pacing.paused && !pacing.is_held);
            let (realms, countdown) = (prayer.realms.clone(), prayer.countdown);
            if !realms.is_empty() && !countdown.left().is_zero() {
                return Some((EnginePhase::Praying { realms, countdown }, countdown.left()));
            }
            self.prayer = None;
        }
        if pacing.paused {
            return Some((EnginePhase::Paused, POLL_INTERVAL));
        }
        if pacing.is_held {
            return Some((EnginePhase::Resting, POLL_INTERVAL));
        }
        let remaining = pacing.pace.saturating_sub(now - self.last_year_start?);
        (!remaining.is_zero()).then_some((EnginePhase::Resting, remaining))
    }
}
