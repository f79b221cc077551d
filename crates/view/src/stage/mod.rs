//! Plays a year one beat at a time. The panels, the actors, the camera and the sound all read the [`Stage`].

mod beat;
pub mod camera;
pub mod framing;
pub mod idle_camera;
mod scene_kind;
mod script;

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

use gilded_void_core::history::{Founding, HistoryOverview, Law, LawVerdict, YearView};
use gilded_void_core::world::{CivId, Tick};
use gilded_void_text::listed;

pub use beat::{Beat, BeatKind, BeatLine, LineStyle};

pub use scene_kind::SceneKind;

use self::script::Importance;
use crate::figure::Pose;

/// How long a year's scenes may take.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TimeBudget {
    pub seconds: f32,
    /// Whether even a vital scene is cut to fit.
    pub is_strict: bool,
}

/// How far the stage has got with a beat.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BeatProgress {
    /// It is not played, so its result is simply shown.
    Unplayed,
    Coming,
    /// With the share of it that is over.
    Playing(f32),
    Over,
}

#[derive(Default)]
pub struct Stage {
    tick: Option<Tick>,
    beats: Vec<Beat>,
    /// Each is a range of `beats`.
    scenes: Vec<(Range<usize>, Importance)>,
    /// The indices of the beats to play. The first is playing.
    queue: VecDeque<usize>,
    played: Vec<usize>,
    /// Of the beat that is playing.
    elapsed: f32,
    /// Of all that was queued.
    length: f32,
    narrations_played: usize,
    /// The user asked for this beat, so it plays even while the world is paused.
    is_encore: bool,
    /// A film sets this for the ruler of the beat that is playing, so that it follows the film's own words.
    pub pose: Option<Pose>,
}

impl Stage {
    /// The beats of a year, with none playing.
    pub fn of(founding: &Founding, year_view: &YearView) -> Self {
        let mut stage = Self { tick: Some(year_view.tick()), ..Self::default() };
        for scene in script::scenes(founding, year_view) {
            let start = stage.beats.len();
            stage.beats.extend(scene.beats);
            stage.scenes.push((start..stage.beats.len(), scene.importance));
        }
        stage
    }

    /// Queues the most important scenes that fit. A scene that does not fit may still get its last beat, which
    /// tells its outcome. Among equals, the realms take turns to go first.
    pub fn play(&mut self, budget: TimeBudget, realms: usize) {
        let year = self.tick.unwrap_or_default().0 as usize;
        let mut scenes = self.scenes.clone();
        scenes.sort_by_key(|(beats, importance)| {
            (Reverse(*importance), (self.beats[beats.start].civ.index() + year) % realms)
        });
        let seconds = |beats: Range<usize>| self.beats[beats].iter().map(Beat::seconds).sum::<f32>();
        let (mut chosen, mut length, mut has_court) = (Vec::new(), 0.0, false);
        for (whole, importance) in scenes {
            let is_court = self.beats[whole.clone()].iter().any(|beat| beat.kind == BeatKind::Order);
            // However much else happens, one ruler is heard.
            let is_needed =
                !budget.is_strict && (importance == Importance::Vital || (is_court && !has_court));
            let fits = |beats: &Range<usize>| length + seconds(beats.clone()) <= budget.seconds;
            let outcome = whole.end - 1..whole.end;
            let beats = match () {
                () if is_needed || fits(&whole) => whole,
                () if chosen.is_empty() || fits(&outcome) => outcome,
                () => continue,
            };
            has_court |= is_court && beats.len() > 1;
            length += seconds(beats.clone());
            chosen.extend(beats);
        }
        chosen.sort_unstable();
        (self.queue, self.length, self.elapsed) = (chosen.into(), length, 0.0);
    }

    /// Plays one beat again.
    pub fn encore(&mut self, index: usize) {
        self.freeze(index, 0.0);
        self.is_encore = true;
    }

    /// Goes to `share` of the way through one beat. It stays there while the world is paused.
    pub fn freeze(&mut self, index: usize, share: f32) {
        if let Some(beat) = self.beats.get(index) {
            (self.queue, self.elapsed) = ([index].into(), beat.seconds() * share);
        }
    }

    /// Like `freeze`, but the beats before this one are over, and those after it are still to come.
    pub fn freeze_in_order(&mut self, index: usize, share: f32) {
        self.freeze(index, share);
        (self.played, self.queue) = ((0..index).collect(), (index..self.beats.len()).collect());
    }

    /// The index of the first such beat, in one realm or in any. The error lists the scenes that there are.
    pub fn find(&self, scene: SceneKind, civ: Option<CivId>) -> Result<usize, String> {
        let in_realm =
            |beat: &Beat| SceneKind::of(beat.kind).filter(|_| civ.is_none_or(|civ| civ == beat.civ));
        let position = |scene| self.beats.iter().position(|beat| in_realm(beat) == Some(scene));
        position(scene).ok_or_else(|| {
            let there = SceneKind::ALL.into_iter().filter(|scene| position(*scene).is_some());
            let names = Some(listed(there.map(SceneKind::name))).filter(|names| !names.is_empty());
            let (year, names) = (self.tick.unwrap_or_default(), names.unwrap_or("none".into()));
            format!("year {year} has no {} scene. It has {names}", scene.name())
        })
    }

    /// Fills a wait with the next piece of the year's narration, if there is one.
    pub fn narrate(&mut self, founding: &Founding, year_view: &YearView) {
        if let Some(beat) =
            script::narration(&founding.scenario, year_view).into_iter().nth(self.narrations_played)
        {
            self.narrations_played += 1;
            self.queue.push_back(self.beats.len());
            self.beats.push(beat);
        }
    }

    pub fn advance(&mut self, seconds: f32, is_playing: bool) {
        if is_playing || self.is_encore {
            self.elapsed += seconds;
        }
        if self.current().is_none_or(|(beat, elapsed)| elapsed >= beat.seconds()) {
            self.skip();
        }
    }

    pub fn skip(&mut self) {
        self.played.extend(self.queue.pop_front());
        (self.elapsed, self.is_encore) = (0.0, false);
    }

    pub fn stop(&mut self) {
        self.played.extend(self.queue.drain(..));
    }

    pub fn tick(&self) -> Option<Tick> {
        self.tick
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty()
    }

    /// Whether the year was played, and not just shown.
    pub fn was_played(&self) -> bool {
        !(self.queue.is_empty() && self.played.is_empty())
    }

    pub fn length(&self) -> f32 {
        self.length
    }

    /// The beat that is playing, and for how many seconds it has been.
    pub fn current(&self) -> Option<(&Beat, f32)> {
        Some((&self.beats[*self.queue.front()?], self.elapsed))
    }

    /// Differs for every beat that is played.
    pub fn current_id(&self) -> Option<(Tick, usize)> {
        self.tick.zip(self.queue.front().map(|_| self.played.len()))
    }

    /// Of the year's own scenes. Narration and encores are not counted.
    pub fn seconds_left(&self) -> f32 {
        let beats = self.queue.iter().map(|index| &self.beats[*index]);
        let queued: f32 =
            beats.filter(|beat| beat.kind != BeatKind::Narration && !self.is_encore).map(Beat::seconds).sum();
        (queued - self.elapsed).max(0.0)
    }

    /// How far the year's scenes have got, from 0 to 1.
    pub fn share_played(&self) -> f32 {
        1.0 - (self.seconds_left() / self.length).min(1.0)
    }

    pub fn beats(&self) -> &[Beat] {
        &self.beats
    }

    /// The index of each scene's last beat, the most important first.
    pub fn outcomes(&self) -> Vec<usize> {
        let mut scenes: Vec<_> = self.scenes.iter().collect();
        scenes.sort_by_key(|(_, importance)| Reverse(*importance));
        scenes.into_iter().map(|(beats, _)| beats.end - 1).collect()
    }

    pub fn progress(&self, civ: CivId, is_it: impl Fn(BeatKind) -> bool) -> BeatProgress {
        let matches = |index: &usize| self.beats[*index].civ == civ && is_it(self.beats[*index].kind);
        match (self.queue.iter().position(matches), self.current()) {
            (Some(0), Some((beat, elapsed))) => BeatProgress::Playing((elapsed / beat.seconds()).min(1.0)),
            (Some(_), _) => BeatProgress::Coming,
            _ if self.played.iter().any(matches) => BeatProgress::Over,
            _ => BeatProgress::Unplayed,
        }
    }

    /// A law's verdict as far as it has been told: last year's, until this year's beat.
    pub fn verdict(&self, overview: &HistoryOverview, civ: CivId, law: &Law) -> Option<LawVerdict> {
        if !self.awaits(civ, |kind| matches!(kind, BeatKind::Verdict { .. })) {
            return law.verdict;
        }
        let record = overview.decrees.iter().rfind(|record| (record.civ, record.law.id) == (civ, law.id))?;
        record.verdict_at(self.tick?.minus(1))
    }

    /// Whether such a beat has yet to reach its climax, so that its result must not be shown.
    pub fn awaits(&self, civ: CivId, is_it: impl Fn(BeatKind) -> bool) -> bool {
        match self.progress(civ, is_it) {
            BeatProgress::Coming => true,
            BeatProgress::Playing(_) => self.current().is_some_and(|(beat, elapsed)| elapsed < beat.climax()),
            BeatProgress::Over | BeatProgress::Unplayed => false,
        }
    }
}
