//! Splits a history into pieces that a browser fetches as it needs them, and reads a log from those.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{Event, EventLog, Founding, HistoryOverview, PresentState, Seq};
use crate::world::{Scenario, Tick};

/// No fewer than a `YearView` reads, so that any year needs two pieces at most.
const YEARS_PER_PIECE: u32 = 32;
/// The least recently used is dropped, so that memory does not grow with the years that were visited.
const PIECES_KEPT: usize = 4;

/// What a viewer needs before any piece.
#[derive(Serialize, Deserialize)]
pub struct HistoryIndex {
    pub founding: Founding,
    pub last: Tick,
    /// Of the years up to `last`.
    pub overview: HistoryOverview,
}

#[derive(Serialize, Deserialize)]
pub struct HistoryPiece {
    number: u32,
    /// The state at the end of its first year.
    opening: PresentState,
    events: Vec<(Seq, Event)>,
}

impl HistoryPiece {
    pub fn number_of(tick: Tick) -> u32 {
        tick.0 / YEARS_PER_PIECE
    }

    /// `None` if the history has not come that far.
    pub fn read(event_log: &dyn EventLog, number: u32) -> anyhow::Result<Option<Self>> {
        let first = Tick(number.saturating_mul(YEARS_PER_PIECE));
        let opening = event_log.present_at(first)?;
        if opening.world.tick != first {
            return Ok(None);
        }
        Ok(Some(Self {
            number,
            opening,
            events: event_log.events_between(first, first.plus(YEARS_PER_PIECE - 1))?,
        }))
    }

    fn last_tick(&self) -> Tick {
        self.events.last().map_or(self.opening.world.tick, |(_, event)| event.tick())
    }
}

/// The error of a read that must be tried again once this piece has been added.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("piece {0} of the history has not arrived")]
pub struct PieceNeeded(pub u32);

/// A log that never waits. Its copies share their pieces.
#[derive(Clone)]
pub struct PiecewiseLog(Arc<Mutex<PieceCache>>);

struct PieceCache {
    founding: Founding,
    last: Tick,
    /// It is handed over once, because it is large.
    overview: Option<HistoryOverview>,
    /// The most recently used is last.
    pieces: VecDeque<Arc<HistoryPiece>>,
    /// The year that the last read which failed was missing.
    wanted: Option<Tick>,
}

impl PiecewiseLog {
    pub fn new(HistoryIndex { founding, last, overview }: HistoryIndex) -> anyhow::Result<Self> {
        ensure!(founding.is_valid(), "its founding is damaged");
        let cache =
            PieceCache { founding, last, overview: Some(overview), pieces: VecDeque::new(), wanted: None };
        Ok(Self(Arc::new(Mutex::new(cache))))
    }

    fn cache(&self) -> MutexGuard<'_, PieceCache> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, piece: HistoryPiece) -> anyhow::Result<()> {
        let mut cache = self.cache();
        let realms = cache.founding.scenario.realms.len();
        let fits = piece.opening.fits(realms) && piece.events.iter().all(|(_, event)| event.fits(realms));
        ensure!(fits, "piece {} is of another world", piece.number);
        // Otherwise it would be asked for again at once, and for ever.
        let is_short = cache
            .wanted
            .is_some_and(|it| HistoryPiece::number_of(it) == piece.number && piece.last_tick() < it);
        ensure!(!is_short, "piece {} is older than the history's index", piece.number);
        cache.pieces.retain(|other| other.number != piece.number);
        if cache.pieces.len() == PIECES_KEPT {
            cache.pieces.pop_front();
        }
        cache.pieces.push_back(Arc::new(piece));
        cache.wanted = None;
        Ok(())
    }

    pub fn needed(&self) -> Option<PieceNeeded> {
        self.cache().wanted.map(|tick| PieceNeeded(HistoryPiece::number_of(tick)))
    }

    /// For a world that is running.
    pub fn extend_to(&self, last: Tick) {
        self.cache().last = last;
    }

    /// A piece that was fetched before `tick` had passed is fetched again.
    fn piece_until(&self, tick: Tick) -> Result<Arc<HistoryPiece>, PieceNeeded> {
        let (mut cache, number) = (self.cache(), HistoryPiece::number_of(tick));
        let place = cache.pieces.iter().position(|piece| piece.number == number && piece.last_tick() >= tick);
        let Some(piece) = place.and_then(|place| cache.pieces.remove(place)) else {
            cache.wanted = Some(tick);
            return Err(PieceNeeded(number));
        };
        cache.pieces.push_back(piece.clone());
        Ok(piece)
    }
}

impl EventLog for PiecewiseLog {
    fn founding(&self) -> anyhow::Result<Founding> {
        Ok(self.cache().founding.clone())
    }

    fn present_at(&self, tick: Tick) -> anyhow::Result<PresentState> {
        let tick = tick.min(self.cache().last);
        let (piece, cache) = (self.piece_until(tick)?, self.cache());
        let mut present = piece.opening.clone();
        for (_, event) in
            piece.events.iter().filter(|(seq, event)| *seq > piece.opening.seq && event.tick() <= tick)
        {
            present.apply(&cache.founding.scenario, event)?;
        }
        Ok(present)
    }

    fn events_after(&self, _: Seq, _: usize) -> anyhow::Result<Vec<(Seq, Event)>> {
        bail!("a history in pieces is read by its years")
    }

    fn events_between(&self, first: Tick, last: Tick) -> anyhow::Result<Vec<(Seq, Event)>> {
        let (last, mut events) = (last.min(self.cache().last), Vec::new());
        for number in HistoryPiece::number_of(first)..=HistoryPiece::number_of(last) {
            let piece = self.piece_until(last.min(Tick(number * YEARS_PER_PIECE + YEARS_PER_PIECE - 1)))?;
            events.extend(
                piece.events.iter().filter(|(_, event)| (first..=last).contains(&event.tick())).cloned(),
            );
        }
        Ok(events)
    }

    fn overview_until(&self, _: &Scenario, _: Seq) -> anyhow::Result<HistoryOverview> {
        self.cache().overview.take().context("the overview has been read already")
    }
}
