//! Cutting a history into shots of a given total length. Nothing here draws.

use std::collections::BTreeSet;

use super::shot::{Caption, Shot, Subject};
use crate::history::{Annals, Event, Timeline, Turn, TurningPoint, ranked, turning_points};
use crate::text::{counted, short_model_name};
use crate::world::{Scenario, Tick};

/// A shorter film is all scenes. Its corner still names the model.
const LEAST_SECONDS_FOR_CARDS: f32 = 25.0;
const TRAVEL_SECONDS: f32 = 1.3;
/// About how many ordinary years stand by, in case the turning points do not fill the film.
const UNDERSTUDIES: u32 = 200;
/// Once this many in a row do not fit, the film is full.
const MISSES: usize = 12;

/// The film that was asked for.
#[derive(Debug, Clone, Copy)]
pub struct Brief {
    pub first: Tick,
    pub last: Tick,
    pub seconds: f32,
}

/// What the years of a film hold.
#[derive(Default)]
pub struct Material {
    pub points: Vec<TurningPoint>,
    realms: Vec<String>,
    models: BTreeSet<String>,
    decisions: usize,
    own_decisions: usize,
    scripted_decisions: usize,
}

impl Material {
    pub fn gather(timeline: &dyn Timeline, scenario: &Scenario, brief: Brief) -> anyhow::Result<Self> {
        let realms = scenario.realms.iter().map(|realm| realm.name.clone()).collect();
        let (mut material, mut annals) = (Self { realms, ..Self::default() }, Annals::default());
        let stride = (brief.last.0 - brief.first.0) / UNDERSTUDIES + 1;
        timeline.walk_between(0, timeline.present_at(brief.last)?.seq, &mut |_, event| {
            annals.apply(scenario, &event);
            let Event::Year(year) = event else { return Ok(()) };
            if (brief.first..=brief.last).contains(&year.tick) {
                let is_wanted =
                    |point: &TurningPoint| point.turn != Turn::Reign || year.tick.0.is_multiple_of(stride);
                material
                    .points
                    .extend(turning_points(scenario, &annals, &year).into_iter().filter(is_wanted));
                year.realms.iter().for_each(|record| material.count(&record.decision.provenance));
            }
            Ok(())
        })?;
        Ok(material)
    }

    fn count(&mut self, provenance: &crate::history::Provenance) {
        self.decisions += 1;
        self.own_decisions += usize::from(provenance.path.is_models_own());
        if provenance.path == crate::history::Path::Scripted {
            self.scripted_decisions += 1;
        } else {
            self.models.insert(short_model_name(&provenance.model));
        }
    }

    fn title(&self, brief: Brief) -> Caption {
        let years = format!("{}, years {} to {}", self.realms.join(" and "), brief.first, brief.last);
        Caption { heading: "The Gilded Void".into(), inscription: Some(years), quote: None }
    }

    fn credits(&self, brief: Brief) -> Caption {
        let falls = self.points.iter().filter(|point| point.turn == Turn::Collapse).count();
        let years = (brief.last.0 - brief.first.0 + 1) as usize;
        let models = self.models.iter().cloned().collect::<Vec<_>>().join(", ");
        let share = self.own_decisions * 100 / self.decisions.max(1);
        let rulers = match self.scripted_decisions {
            0 => format!("Ruled by {models}\n{share}% of decisions its own"),
            scripted if scripted == self.decisions => "Ruled by a script, not by a model".into(),
            _ => format!("Ruled by {models} and a script\n{share}% of decisions a model's own"),
        };
        let heading = format!("{}, {}", counted(years, "year"), counted(falls, "collapse"));
        Caption { heading, inscription: Some(rulers), quote: None }
    }
}

/// The shots in order. They fill the film exactly, and no caption is hurried.
pub fn cut(material: Material, brief: Brief) -> Vec<Shot> {
    let shot =
        |subject, tick, caption| Shot { subject, tick, caption, departs: 0.0, arrives: 0.0, ends: 0.0 };
    let cards = [
        shot(Subject::Title, brief.first.minus(1), Some(material.title(brief))),
        shot(Subject::Closing, brief.last, Some(material.credits(brief))),
    ];
    let cards = Some(cards).filter(|cards| {
        brief.seconds >= LEAST_SECONDS_FOR_CARDS && least_seconds(cards) < brief.seconds / 2.0
    });
    // The first shot has nowhere to travel from.
    let room = brief.seconds - cards.as_ref().map_or(-TRAVEL_SECONDS, |cards| least_seconds(cards));
    let scenes = choose(material.points, room)
        .into_iter()
        .map(|(point, caption)| shot(Subject::Scene(point.civ, point.turn), point.tick, Some(caption)));
    let mut shots: Vec<Shot> = scenes.collect();
    match cards {
        Some([title, closing]) => shots = [vec![title], shots, vec![closing]].concat(),
        None if shots.is_empty() => {
            shots = [brief.first, brief.last].map(|tick| shot(Subject::Island, tick, None)).into()
        }
        None => {}
    }
    schedule(&mut shots, brief.seconds);
    shots
}

/// The best scenes that fit, in the order in which they happened.
fn choose(points: Vec<TurningPoint>, mut room: f32) -> Vec<(TurningPoint, Caption)> {
    let (mut chosen, mut misses) = (Vec::new(), 0);
    for point in ranked(points) {
        let whole = Caption::of(&point);
        // An ordinary year is nothing without its words.
        let bare =
            (point.turn != Turn::Reign).then(|| Caption { inscription: None, quote: None, ..whole.clone() });
        match [whole].into_iter().chain(bare).find(|caption| TRAVEL_SECONDS + caption.seconds() <= room) {
            Some(caption) => {
                (room, misses) = (room - TRAVEL_SECONDS - caption.seconds(), 0);
                chosen.push((point, caption));
            }
            None if misses < MISSES => misses += 1,
            None => break,
        }
    }
    chosen.sort_by_key(|(point, _)| (point.tick, point.turn));
    chosen
}

fn least_hold(shot: &Shot) -> f32 {
    shot.caption.as_ref().map_or(0.0, Caption::seconds)
}

fn least_seconds(shots: &[Shot]) -> f32 {
    shots.iter().map(least_hold).sum::<f32>() + TRAVEL_SECONDS * (shots.len() - 1) as f32
}

/// Shares out the time to spare, most of it to the journeys that pass the most years.
fn schedule(shots: &mut [Shot], seconds: f32) {
    let spare = seconds - least_seconds(shots);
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
        shot.ends = shot.arrives + least_hold(shot) + spare * hold_share(shot) / shares;
        now = shot.ends;
    }
}
