//! What holds the next year back: the pace, a pause, or a prayer waiting for its answer.

use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::Observer;
use crate::history::{PRAYER_WAIT, Phase, Present, Queued, Update, Year};
use crate::measure::BREAKTHROUGH_RUN;
use crate::store::Reader;
use crate::world::CivId;

/// Commands from other processes are found only by looking.
const POLL: Duration = Duration::from_millis(100);

/// The watcher's say in how fast time runs.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tempo {
    pub paused: bool,
    /// The least time from the start of one year to the start of the next.
    pub pace: Duration,
    /// When the Architect last chose to leave each realm's prayer unanswered.
    pub silenced: [Option<Instant>; 2],
    /// How many Architects are connected from elsewhere, and could answer a prayer.
    pub attendants: u32,
}

pub struct Gate<'a> {
    inbox: &'a Reader,
    tempo: watch::Receiver<Tempo>,
    attended: bool,
    observer: Observer,
    last_opened: Option<Instant>,
    prayer: Option<Prayer>,
}

struct Prayer {
    realms: Vec<CivId>,
    since: Instant,
    /// How many of the pending commands were given before it, and so do not answer it.
    given_before: usize,
}

impl<'a> Gate<'a> {
    pub fn new(inbox: &'a Reader, tempo: watch::Receiver<Tempo>, attended: bool, observer: Observer) -> Self {
        Self { inbox, tempo, attended, observer, last_opened: None, prayer: None }
    }

    fn is_attended(&self) -> bool {
        self.attended || self.tempo.borrow().attendants > 0
    }

    /// Whether the year after this one may begin before it is committed: nobody could be waiting to
    /// answer it, and nothing in the next depends on its measures or its dead.
    pub fn lets_run_ahead(&self, year: &Year, after: &Present, has_deputy: bool) -> anyhow::Result<bool> {
        let tempo = *self.tempo.borrow();
        let prays = year.world.realms.iter().any(|realm| realm.prays);
        let broke_through = after.courts.iter().any(|court| court.uncanny.len() == BREAKTHROUGH_RUN);
        let is_held = tempo.paused
            || !tempo.pace.is_zero()
            || (prays && self.is_attended())
            || (has_deputy && (prays || broke_through));
        let has_fall = year.world.realms.iter().any(|realm| realm.fallen.is_some());
        Ok(!is_held && !has_fall && self.inbox.commands_after(after.last_command)?.is_empty())
    }

    /// Takes note of any prayer in a year just committed.
    pub fn note(&mut self, year: &Year, present: &Present) -> anyhow::Result<()> {
        let realms: Vec<CivId> = year.world.civs().filter(|civ| year.world.realm(*civ).prays).collect();
        if self.is_attended() && !realms.is_empty() {
            let given_before = self.inbox.commands_after(present.last_command)?.len();
            self.prayer = Some(Prayer { realms, since: Instant::now(), given_before });
        }
        Ok(())
    }

    /// Waits until the next year may begin, and returns the commands that it must apply.
    pub async fn wait(&mut self, present: &Present) -> anyhow::Result<Vec<Queued>> {
        let mut shown = None;
        loop {
            let commands = self.inbox.commands_after(present.last_command)?;
            let Some((phase, longest)) = self.hold(&commands) else {
                self.last_opened = Some(Instant::now());
                return Ok(commands);
            };
            if shown.replace(phase.clone()).as_ref() != Some(&phase) {
                (self.observer)(Update::Phase(phase));
            }
            tokio::time::sleep(longest.min(POLL)).await;
        }
    }

    /// Why the year cannot begin yet, and for how long at most.
    fn hold(&mut self, commands: &[Queued]) -> Option<(Phase, Duration)> {
        let (tempo, now) = (*self.tempo.borrow(), Instant::now());
        let is_attended = self.is_attended();
        if let Some(prayer) = &mut self.prayer {
            prayer.realms.retain(|civ| {
                tempo.silenced[civ.index()].is_none_or(|at| at < prayer.since)
                    && !commands
                        .iter()
                        .skip(prayer.given_before)
                        .any(|queued| queued.command.to.contains(civ))
            });
            let until = prayer.since + PRAYER_WAIT;
            if is_attended && !prayer.realms.is_empty() && now < until {
                return Some((Phase::Praying { realms: prayer.realms.clone(), until }, until - now));
            }
            self.prayer = None;
        }
        if tempo.paused {
            return Some((Phase::Paused, POLL));
        }
        let rest = tempo.pace.saturating_sub(now - self.last_opened?);
        (!rest.is_zero()).then_some((Phase::Resting, rest))
    }
}
