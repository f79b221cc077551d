//! A whole history, reduced to what plots, the timeline and lists need.

use super::{AncestorId, CommandId, Decision, Event, Fall, Law, Point, RealmYear, Timeline, Will, Year};
use crate::world::{CivId, Scenario, Tick};

#[derive(Debug, Default)]
pub struct Annals {
    /// For each realm, a point for every year from the first.
    points: [Vec<Point>; 2],
    pub marks: Vec<Mark>,
    pub decrees: Vec<DecreeRecord>,
    pub ancestors: Vec<AncestorRecord>,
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

impl DecreeRecord {
    /// The paper's δ(t + 10) − δ(t).
    pub fn effect(&self) -> Option<f64> {
        Some(self.drift_later? - self.law.drift_then?)
    }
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
    pub fn read(timeline: &dyn Timeline, scenario: &Scenario) -> anyhow::Result<Self> {
        let mut annals = Self::default();
        timeline.walk(0, &mut |_, event| {
            annals.apply(scenario, &event);
            Ok(())
        })?;
        Ok(annals)
    }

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
                for (civ, record) in scenario.civs().zip(&year.realms) {
                    let point = Point::of(scenario, year, civ, self.points(civ));
                    self.points[civ.index()].push(point);
                    self.mark(civ, year);
                    self.follow_laws(civ, year);
                    self.follow_ancestors(year.world.realm(civ).era, record);
                }
            }
            Event::Cast(_) | Event::Narration(_) => {}
        }
    }

    fn mark(&mut self, civ: CivId, year: &Year) {
        let record = year.realm(civ);
        let onset = matches!(self.era_until(civ, year.tick), [.., last, now] if now.is_past_onset && !last.is_past_onset);
        let touched = year.commands.iter().any(|queued| {
            queued.command.to.contains(&civ) && matches!(queued.command.will, Will::Decree(_) | Will::Act(_))
        });
        let kinds = [
            (onset, MarkKind::Onset),
            (year.world.dealings.iter().any(|dealing| dealing.is_war_of(civ)), MarkKind::War),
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
