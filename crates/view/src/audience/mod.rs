//! Lets a stream's viewers vote on prayers and on laws. No ballot ever holds up the world.

mod ballot;

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use bevy::prelude::*;
use crossbeam_channel::Receiver;
use gilded_void_core::history::{ChatUpdate, EnginePhase};
use gilded_void_core::world::{CivId, MAX_REALMS, Tick};

pub use ballot::Ballot;

use crate::FrameSet;
use crate::panels::UiState;
use crate::world_view::Playback;

const UPDATES_PER_FRAME: usize = 4_096;
const OUTCOME_TIME: Duration = Duration::from_secs(10);
/// A prayer's ballot closes this long before the prayer's own wait ends.
const PRAYER_MARGIN: Duration = Duration::from_secs(3);

pub struct ChatLink {
    pub updates: Receiver<ChatUpdate>,
    /// The years from one vote on a law to the next.
    pub years_between: u32,
    pub voting_time: Duration,
}

pub struct Audience {
    link: ChatLink,
    pub is_connected: bool,
    pub ballot: Option<Ballot>,
    /// A vote on a law that a prayer has interrupted. Its result would be taken for the prayer's answer.
    set_aside: Option<Ballot>,
    /// What the last ballot decided, and for how much longer that is shown.
    pub outcome: Option<(String, Duration)>,
    /// Approved by the host, oldest first.
    suggestions: VecDeque<String>,
    /// The year from which the next vote on a law may open.
    pub next_law: Option<Tick>,
    laws_voted_on: usize,
    /// For each realm, the year of the last prayer that had a ballot.
    prayers_voted_on: [Option<Tick>; MAX_REALMS],
}

pub fn plugin(app: &mut App) {
    let advance = |time: Res<Time<Real>>, playback: Res<Playback>, mut ui_state: ResMut<UiState>| {
        ui_state.audience.iter_mut().for_each(|audience| audience.advance(time.delta(), &playback));
    };
    app.add_systems(Update, advance.in_set(FrameSet::Input));
}

impl Audience {
    pub fn new(link: ChatLink) -> Self {
        Self {
            link,
            is_connected: false,
            ballot: None,
            set_aside: None,
            outcome: None,
            suggestions: VecDeque::new(),
            next_law: None,
            laws_voted_on: 0,
            prayers_voted_on: [None; MAX_REALMS],
        }
    }

    /// Forgets what belonged to the previous world.
    pub fn for_new_world(self) -> Self {
        Self { is_connected: self.is_connected, suggestions: self.suggestions, ..Self::new(self.link) }
    }

    pub fn advance(&mut self, elapsed: Duration, playback: &Playback) {
        for update in self.link.updates.try_iter().take(UPDATES_PER_FRAME) {
            match update {
                ChatUpdate::Connected => self.is_connected = true,
                ChatUpdate::Disconnected => self.is_connected = false,
                ChatUpdate::Vote { viewer, number } => {
                    self.ballot.iter_mut().for_each(|it| it.vote(&viewer, number))
                }
                ChatUpdate::ApprovedLaw(law) => self.suggestions.push_back(law),
            }
        }
        self.outcome = self.outcome.take().and_then(|(text, left)| Some((text, left.checked_sub(elapsed)?)));
        let praying = match &playback.main.status.phase {
            Some(EnginePhase::Praying { realms, countdown }) => Some((realms.as_slice(), countdown.left())),
            _ => None,
        };
        // The host may have answered the prayer.
        self.ballot
            .take_if(|it| it.is_for_prayer && praying.is_none_or(|(realms, _)| !realms.contains(&it.civ)));
        self.set_aside =
            self.set_aside.take().or(self.ballot.take_if(|it| !it.is_for_prayer && praying.is_some()));
        if let Some(ballot) = &mut self.ballot {
            let longest = praying.map_or(Duration::MAX, |(_, left)| left.saturating_sub(PRAYER_MARGIN));
            ballot.left = ballot
                .left
                .saturating_sub(if playback.paused { Duration::ZERO } else { elapsed })
                .min(longest);
        }
        if let Some(ballot) = self.ballot.take_if(|ballot| ballot.left.is_zero()) {
            let (controls, outcome) = ballot.close(&playback.main);
            controls.into_iter().for_each(|control| _ = playback.main.send(control));
            self.outcome = Some((outcome, OUTCOME_TIME));
        }
        if self.ballot.is_none() && praying.is_none() {
            self.ballot = self.set_aside.take();
        }
        if self.ballot.is_none() && self.is_connected {
            self.ballot = self.next_ballot(playback, praying);
        }
    }

    fn next_ballot(&mut self, playback: &Playback, praying: Option<(&[CivId], Duration)>) -> Option<Ballot> {
        let (view, now) = (&playback.main, playback.main.live.tick());
        let is_running = !view.is_recording && view.status.phase != Some(EnginePhase::Finished);
        if !is_running || !view.is_live() || view.live.year.is_none() {
            return None;
        }
        if let Some((realms, left)) = praying {
            // All prayers of a year share one wait.
            let share = left.saturating_sub(PRAYER_MARGIN) / realms.len().max(1) as u32;
            let civ = *realms.iter().find(|civ| self.prayers_voted_on[civ.index()] != Some(now))?;
            return playback.has_told_prayers(realms).then(|| {
                self.prayers_voted_on[civ.index()] = Some(now);
                Ballot::on_prayer(view, civ, self.link.voting_time.min(share))
            });
        }
        if now < *self.next_law.get_or_insert(now) || self.outcome.is_some() {
            return None;
        }
        let realms: Vec<CivId> = view.scenario().civs().collect();
        let ballot = Ballot::on_law(
            view,
            realms[self.laws_voted_on % realms.len()],
            &mut self.suggestions,
            self.laws_voted_on,
            self.link.voting_time,
        );
        (self.next_law, self.laws_voted_on) =
            (Some(now.plus(self.link.years_between)), self.laws_voted_on + 1);
        Some(ballot)
    }
}
