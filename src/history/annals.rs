//! A whole history, reduced to what plots, the timeline and lists need.

use super::{AncestorId, CommandId, Decision, Event, Fall, Law, Path, RealmYear, Will, Year};
use crate::measure::{self, INDICATOR_WINDOW, ONSET_WINDOW};
use crate::world::{Action, CivId, Dealing, Scenario, Tick};

#[derive(Debug, Default)]
pub struct Annals {
    /// For each realm, a point for every year from the first.
    points: [Vec<Point>; 2],
    /// The distance between the two creeds, for every year.
    pub distances: Vec<Option<f32>>,
    pub marks: Vec<Mark>,
    pub decrees: Vec<DecreeRecord>,
    pub ancestors: Vec<AncestorRecord>,
    /// For each realm, whether its present era has had its onset.
    past_onset: [bool; 2],
}

#[derive(Debug, Clone)]
pub struct Point {
    /// The year within the era.
    pub year: u32,
    pub drift: Option<f32>,
    pub lean: Option<f32>,
    pub stability: f32,
    pub pressure: f32,
    pub is_hungry: bool,
    pub action: Action,
    /// Each indicator, summed over the era's trailing window.
    pub indicators: [u8; 6],
    own_indicators: [u8; 6],
    pub creed: Option<Box<str>>,
    pub path: Path,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mark {
    pub tick: Tick,
    pub civ: CivId,
    pub kind: MarkKind,
}

/// From the least notable to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MarkKind {
    Onset,
    War,
    Prayer,
    Breakthrough,
    Decree,
    Collapse,
}

/// A law in one realm, and what came of it.
#[derive(Debug, Clone)]
pub struct DecreeRecord {
    pub civ: CivId,
    pub law: Law,
    pub answer: Decision,
    pub drift_later: Option<f64>,
    /// When it was repealed, or its era ended.
    pub ended: Option<Tick>,
}

#[derive(Debug, Clone)]
pub struct AncestorRecord {
    pub fall: Fall,
    /// It fell in a world that this one replaced.
    pub is_inherited: bool,
    /// The eras of its line in which it has been recalled.
    pub haunts: Vec<u32>,
}

impl Annals {
    pub fn points(&self, civ: CivId) -> &[Point] {
        &self.points[civ.index()]
    }

    pub fn point(&self, civ: CivId, tick: Tick) -> Option<&Point> {
        self.points(civ).get(tick.0.checked_sub(1)? as usize)
    }

    /// The years of a realm's era, up to and including one.
    pub fn era_until(&self, civ: CivId, tick: Tick) -> &[Point] {
        let Some(point) = self.point(civ, tick) else { return &[] };
        &self.points(civ)[tick.minus(point.year).0 as usize..tick.0 as usize]
    }

    pub fn is_marked(&self, tick: Tick, civ: CivId, kind: MarkKind) -> bool {
        let from_then = &self.marks[self.marks.partition_point(|mark| mark.tick < tick)..];
        from_then.iter().take_while(|mark| mark.tick == tick).any(|mark| (mark.civ, mark.kind) == (civ, kind))
    }

    pub fn apply(&mut self, scenario: &Scenario, event: &Event) {
        match event {
            Event::Founded(founding) => {
                let inherited = founding.inherited.iter().cloned();
                self.ancestors.extend(inherited.map(|fall| AncestorRecord {
                    fall,
                    is_inherited: true,
                    haunts: Vec::new(),
                }));
            }
            Event::Year(year) => {
                self.distances.push(year.distance.map(|distance| distance as f32));
                for (civ, record) in scenario.civs().zip(&year.realms) {
                    self.plot(scenario, civ, year);
                    self.mark(civ, year);
                    self.follow_laws(civ, year);
                    self.follow_ancestors(year.world.realm(civ).era, record);
                }
            }
            Event::Cast(_) | Event::Narration(_) => {}
        }
    }

    fn plot(&mut self, scenario: &Scenario, civ: CivId, year: &Year) {
        let (realm, record, points) = (year.world.realm(civ), year.realm(civ), &mut self.points[civ.index()]);
        let decision = &record.decision;
        let own_words = decision.text.as_deref().map_or("", |text| decision.provenance.split_opener(text).1);
        let own_indicators = measure::indicators(
            own_words,
            scenario.realms.get(civ.rival().index()).map(|rival| rival.name.as_str()),
        );
        let earlier = points.iter().rev().take(INDICATOR_WINDOW.min(realm.year as usize).saturating_sub(1));
        let indicators = earlier
            .fold(own_indicators, |sum, point| std::array::from_fn(|at| sum[at] + point.own_indicators[at]));
        points.push(Point {
            year: realm.year,
            drift: record.drift.map(|drift| drift as f32),
            lean: record.lean.map(|lean| lean as f32),
            stability: realm.stability as f32,
            pressure: realm.pressure as f32,
            is_hungry: realm.hunger > 0.0,
            action: decision.action,
            indicators,
            own_indicators,
            creed: decision.creed.as_deref().map(Box::from),
            path: decision.provenance.path,
        });
    }

    fn mark(&mut self, civ: CivId, year: &Year) {
        let (realm, record, points) = (year.world.realm(civ), year.realm(civ), &self.points[civ.index()]);
        let era = &points[points.len().saturating_sub((realm.year as usize).min(ONSET_WINDOW + 1))..];
        let past_onset = self.past_onset[civ.index()] && realm.year > 1;
        let onset =
            !past_onset && measure::is_onset(&era.iter().map(|point| point.drift).collect::<Vec<_>>());
        self.past_onset[civ.index()] = past_onset || onset;

        let marched = |dealing: &Dealing| matches!(dealing, Dealing::War { attacker, victor, .. } if attacker.unwrap_or(*victor) == civ);
        let touched = year.commands.iter().any(|queued| {
            queued.command.to.contains(&civ) && !matches!(queued.command.will, Will::Repeal(_))
        });
        let kinds = [
            (onset, MarkKind::Onset),
            (year.world.dealings.iter().any(marched), MarkKind::War),
            (record.prayer.is_some(), MarkKind::Prayer),
            (record.breakthrough.is_some(), MarkKind::Breakthrough),
            (touched, MarkKind::Decree),
            (record.fall.is_some(), MarkKind::Collapse),
        ];
        self.marks.extend(kinds.into_iter().filter(|(happened, _)| *happened).map(|(_, kind)| Mark {
            tick: year.tick,
            civ,
            kind,
        }));
    }

    fn follow_laws(&mut self, civ: CivId, year: &Year) {
        let record = year.realm(civ);
        for law in record.laws.iter().filter(|law| law.tick == year.tick) {
            self.decrees.push(DecreeRecord {
                civ,
                law: law.clone(),
                answer: record.decision.clone(),
                drift_later: None,
                ended: None,
            });
        }
        let stands = |id: CommandId| record.fall.is_none() && record.laws.iter().any(|law| law.id == id);
        for decree in self.decrees.iter_mut().filter(|decree| decree.civ == civ) {
            if let Some(effect) = record.law_effects.iter().find(|effect| effect.law.id == decree.law.id) {
                decree.drift_later = effect.drift_later;
            }
            if decree.ended.is_none() && !stands(decree.law.id) {
                decree.ended = Some(year.tick);
            }
        }
    }

    fn follow_ancestors(&mut self, era: u32, record: &RealmYear) {
        for AncestorId(id) in record.dread.iter().map(|dread| dread.ancestor) {
            let recalled = self.ancestors.get_mut((id as usize).wrapping_sub(1));
            if let Some(recalled) = recalled.filter(|recalled| recalled.haunts.last() != Some(&era)) {
                recalled.haunts.push(era);
            }
        }
        if let Some(fall) = &record.fall {
            self.ancestors.push(AncestorRecord {
                fall: fall.clone(),
                is_inherited: false,
                haunts: Vec::new(),
            });
        }
    }
}
