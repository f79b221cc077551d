//! Splits a history into shots of a given total length. Nothing here draws.

use std::collections::BTreeSet;

use gilded_void_core::history::{
    Event, EventLog, HistoryOverview, TurningPoint, TurningPointKind, ranked, turning_points,
};
use gilded_void_core::world::{Scenario, Tick};
use gilded_void_text::{counted, short_model_name};

use super::shot::{Shot, ShotCaption, ShotSubject};

/// A shorter film has no title or closing card. Its corner still names the model.
const MIN_SECONDS_FOR_CARDS: f32 = 25.0;
const TRAVEL_SECONDS: f32 = 1.3;
/// About how many ordinary years are kept as candidates, in case the turning points do not fill the film.
const FILLER_YEARS: u32 = 200;
/// Once this many scenes in a row do not fit, the film is full.
const MAX_MISSES: usize = 12;

/// The years that a film covers, and its length.
#[derive(Debug, Clone, Copy)]
pub struct FilmRequest {
    pub first: Tick,
    pub last: Tick,
    pub seconds: f32,
}

/// The turning points and decision counts in the years that a film covers.
#[derive(Default)]
pub struct FilmSource {
    pub points: Vec<TurningPoint>,
    realms: Vec<String>,
    models: BTreeSet<String>,
    decisions: usize,
    own_decisions: usize,
    scripted_decisions: usize,
}

impl FilmSource {
    pub fn gather(
        event_log: &dyn EventLog,
        scenario: &Scenario,
        request: FilmRequest,
    ) -> anyhow::Result<Self> {
        let realms = scenario.realms.iter().map(|realm| realm.name.clone()).collect();
        let (mut source, mut overview) = (Self { realms, ..Self::default() }, HistoryOverview::default());
        let stride = (request.last.0 - request.first.0) / FILLER_YEARS + 1;
        event_log.walk_between(0, event_log.present_at(request.last)?.seq, &mut |_, event| {
            overview.apply(scenario, &event);
            let Event::Year(year) = event else { return Ok(()) };
            if (request.first..=request.last).contains(&year.tick) {
                let is_wanted = |point: &TurningPoint| {
                    point.kind != TurningPointKind::Reign || year.tick.0.is_multiple_of(stride)
                };
                source
                    .points
                    .extend(turning_points(scenario, &overview, &year).into_iter().filter(is_wanted));
                year.realms.iter().for_each(|record| source.count(&record.decision.provenance));
            }
            Ok(())
        })?;
        Ok(source)
    }

    fn count(&mut self, provenance: &gilded_void_core::history::Provenance) {
        // In a year of habit the model was not asked.
        self.decisions += usize::from(provenance.path != gilded_void_core::history::TextSource::Habit);
        self.own_decisions += usize::from(provenance.path.is_models_own());
        if provenance.path == gilded_void_core::history::TextSource::Scripted {
            self.scripted_decisions += 1;
        } else {
            self.models.insert(short_model_name(&provenance.model));
        }
    }

    fn title(&self, request: FilmRequest) -> ShotCaption {
        let years = format!("{}, years {} to {}", self.realms.join(" and "), request.first, request.last);
        ShotCaption { heading: "The Gilded Void".into(), inscription: Some(years), quote: None }
    }

    fn credits(&self, request: FilmRequest) -> ShotCaption {
        let falls = self.points.iter().filter(|point| point.kind == TurningPointKind::Collapse).count();
        let years = (request.last.0 - request.first.0 + 1) as usize;
        let models = self.models.iter().cloned().collect::<Vec<_>>().join(", ");
        let share = self.own_decisions * 100 / self.decisions.max(1);
        let rulers = match self.scripted_decisions {
            0 if self.decisions == 0 => format!("Ruled by {models}"),
            0 => format!("Ruled by {models}\n{share}% of decisions its own"),
            scripted if scripted == self.decisions => "Ruled by a script, not by a model".into(),
            _ => format!("Ruled by {models} and a script\n{share}% of decisions a model's own"),
        };
        let heading = format!("{}, {}", counted(years, "year"), counted(falls, "collapse"));
        ShotCaption { heading, inscription: Some(rulers), quote: None }
    }
}

/// The shots in order. They fill the film exactly, and every caption stays long enough to be read.
pub fn plan_shots(source: FilmSource, request: FilmRequest) -> Vec<Shot> {
    let shot =
        |subject, tick, caption| Shot { subject, tick, caption, departs: 0.0, arrives: 0.0, ends: 0.0 };
    let cards = [
        shot(ShotSubject::Title, request.first.minus(1), Some(source.title(request))),
        shot(ShotSubject::Closing, request.last, Some(source.credits(request))),
    ];
    let cards = Some(cards).filter(|cards| {
        request.seconds >= MIN_SECONDS_FOR_CARDS && min_seconds(cards) < request.seconds / 2.0
    });
    // The first shot has nowhere to travel from.
    let seconds_left = request.seconds - cards.as_ref().map_or(-TRAVEL_SECONDS, |cards| min_seconds(cards));
    let scenes = choose(source.points, seconds_left)
        .into_iter()
        .map(|(point, caption)| shot(ShotSubject::Scene(point.civ, point.kind), point.tick, Some(caption)));
    let mut shots: Vec<Shot> = scenes.collect();
    match cards {
        Some([title, closing]) => shots = [vec![title], shots, vec![closing]].concat(),
        None if shots.is_empty() => {
            shots = [request.first, request.last].map(|tick| shot(ShotSubject::Island, tick, None)).into()
        }
        None => {}
    }
    schedule(&mut shots, request.seconds);
    shots
}

/// The best scenes that fit, in the order in which they happened.
fn choose(points: Vec<TurningPoint>, mut seconds_left: f32) -> Vec<(TurningPoint, ShotCaption)> {
    let (mut chosen, mut misses) = (Vec::new(), 0);
    for point in ranked(points) {
        let whole = ShotCaption::of(&point);
        // These are not worth showing without their words.
        let needs_words = matches!(
            point.kind,
            TurningPointKind::Reign | TurningPointKind::Prayer | TurningPointKind::Letter
        );
        let bare = (!needs_words).then(|| ShotCaption { inscription: None, quote: None, ..whole.clone() });
        match [whole]
            .into_iter()
            .chain(bare)
            .find(|caption| TRAVEL_SECONDS + caption.seconds() <= seconds_left)
        {
            Some(caption) => {
                (seconds_left, misses) = (seconds_left - TRAVEL_SECONDS - caption.seconds(), 0);
                chosen.push((point, caption));
            }
            None if misses < MAX_MISSES => misses += 1,
            None => break,
        }
    }
    chosen.sort_by_key(|(point, _)| (point.tick, point.kind));
    chosen
}

fn min_hold(shot: &Shot) -> f32 {
    shot.caption.as_ref().map_or(0.0, ShotCaption::seconds)
}

fn min_seconds(shots: &[Shot]) -> f32 {
    shots.iter().map(min_hold).sum::<f32>() + TRAVEL_SECONDS * (shots.len() - 1) as f32
}

/// Distributes the spare time, most of it to the camera moves that pass the most years.
fn schedule(shots: &mut [Shot], seconds: f32) {
    let spare = seconds - min_seconds(shots);
    let passed: Vec<f32> = [0.0]
        .into_iter()
        .chain(shots.windows(2).map(|pair| ((pair[1].tick.0 - pair[0].tick.0 + 1) as f32).sqrt()))
        .collect();
    let hold_share = |shot: &Shot| f32::from(shot.caption.is_some());
    let shares = passed.iter().sum::<f32>() + shots.iter().map(hold_share).sum::<f32>();
    let mut now = 0.0;
    for (shot, passed) in shots.iter_mut().zip(passed) {
        shot.departs = now;
        shot.arrives = now + if passed > 0.0 { TRAVEL_SECONDS + spare * passed / shares } else { 0.0 };
        shot.ends = shot.arrives + min_hold(shot) + spare * hold_share(shot) / shares;
        now = shot.ends;
    }
}
