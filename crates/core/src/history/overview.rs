//! Reduces a whole history to what plots, the timeline and lists need.

use serde::{Deserialize, Serialize};

use super::{
    AncestorId, CommandId, CommandKind, CourtHistory, Decision, Event, EventLog, Fall, Law, LawVerdict,
    QueuedCommand, RealmYear, Seq, Year, YearMetrics,
};
use crate::measure::DECREE_HORIZON;
use crate::world::{CivId, MAX_REALMS, Scenario, Tick};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct HistoryOverview {
    /// For each realm, the metrics of every year from the first.
    metrics: [Vec<YearMetrics>; MAX_REALMS],
    pub marks: Vec<TimelineMark>,
    pub decrees: Vec<DecreeRecord>,
    pub ancestors: Vec<AncestorRecord>,
    pub court: CourtHistory,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TimelineMark {
    pub tick: Tick,
    pub civ: CivId,
    pub kind: TimelineMarkKind,
}

/// From the least notable to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TimelineMarkKind {
    Onset,
    War,
    Prayer,
    Breakthrough,
    Decree,
    Collapse,
}

/// A law in one realm, and what came of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DecreeRecord {
    pub civ: CivId,
    pub law: Law,
    pub answer: Decision,
    /// Each change of verdict, with its year.
    verdicts: Vec<(Tick, LawVerdict)>,
    pub drift_later: Option<f64>,
    /// When it was repealed, or its era ended.
    pub ended: Option<Tick>,
}

impl DecreeRecord {
    /// The verdict at the end of a year.
    pub fn verdict_at(&self, tick: Tick) -> Option<LawVerdict> {
        self.verdicts.iter().rev().find(|(changed, _)| *changed <= tick).map(|(_, verdict)| *verdict)
    }

    /// The year of its repeal, unless it stands or ended with its era.
    pub fn repealed(&self, overview: &HistoryOverview) -> Option<Tick> {
        self.ended
            .filter(|ended| overview.metrics_at(self.civ, *ended).is_none_or(|year| year.fallen.is_none()))
    }

    /// Whether it ended before its effect was measured, and so cannot be credited with that.
    pub fn ended_early(&self) -> bool {
        self.ended.is_some_and(|ended| ended <= self.law.tick.plus(DECREE_HORIZON))
    }

    /// The paper's δ(t + 10) − δ(t).
    pub fn effect(&self) -> Option<f64> {
        Some(self.drift_later? - self.law.drift_then?)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AncestorRecord {
    pub fall: Fall,
    /// It fell in a world that this one replaced.
    pub is_inherited: bool,
    /// The eras of its civilization in which it has been recalled.
    pub haunts: Vec<u32>,
}

impl HistoryOverview {
    pub fn read(event_log: &dyn EventLog, scenario: &Scenario) -> anyhow::Result<Self> {
        event_log.overview_until(scenario, Seq::MAX)
    }

    pub fn metrics(&self, civ: CivId) -> &[YearMetrics] {
        &self.metrics[civ.index()]
    }

    pub fn metrics_at(&self, civ: CivId, tick: Tick) -> Option<&YearMetrics> {
        self.metrics(civ).get(tick.0.checked_sub(1)? as usize)
    }

    /// The years of a realm's era, up to and including `tick`.
    pub fn era_until(&self, civ: CivId, tick: Tick) -> &[YearMetrics] {
        let Some(year_metrics) = self.metrics_at(civ, tick) else { return &[] };
        &self.metrics(civ)[tick.minus(year_metrics.year).0 as usize..tick.0 as usize]
    }

    pub fn is_marked(&self, tick: Tick, civ: CivId, kind: TimelineMarkKind) -> bool {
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
                self.court.apply(year);
                for (civ, record) in scenario.civs().zip(&year.realms) {
                    let year_metrics = YearMetrics::of(scenario, year, civ, self.metrics(civ));
                    self.metrics[civ.index()].push(year_metrics);
                    self.add_marks(civ, year);
                    self.update_decrees(civ, year);
                    self.update_ancestors(year.world.realm(civ).era, record);
                }
            }
            Event::Cast(_) | Event::Narration(_) => {}
        }
    }

    fn add_marks(&mut self, civ: CivId, year: &Year) {
        let record = year.realm(civ);
        let onset = matches!(self.era_until(civ, year.tick), [.., last, now] if now.is_past_onset && !last.is_past_onset);
        let touched = QueuedCommand::addressed_to(&year.commands, civ).any(|queued| {
            matches!(
                queued.command.kind,
                CommandKind::Decree(_) | CommandKind::Act(_) | CommandKind::Forge { .. }
            )
        });
        let kinds = [
            (onset, TimelineMarkKind::Onset),
            (year.world.dealings.iter().any(|dealing| dealing.is_war_of(civ)), TimelineMarkKind::War),
            (record.prayer.is_some(), TimelineMarkKind::Prayer),
            (record.breakthrough.is_some(), TimelineMarkKind::Breakthrough),
            (touched, TimelineMarkKind::Decree),
            (record.fall.is_some(), TimelineMarkKind::Collapse),
        ];
        self.marks.extend(
            kinds.into_iter().filter(|(happened, _)| *happened).map(|(_, kind)| TimelineMark {
                tick: year.tick,
                civ,
                kind,
            }),
        );
    }

    fn update_decrees(&mut self, civ: CivId, year: &Year) {
        let record = year.realm(civ);
        for law in record.laws.iter().filter(|law| law.tick == year.tick) {
            self.decrees.push(DecreeRecord {
                civ,
                law: law.clone(),
                answer: record.decision.clone(),
                verdicts: Vec::new(),
                drift_later: None,
                ended: None,
            });
        }
        let stands = |id: CommandId| record.fall.is_none() && record.laws.iter().any(|law| law.id == id);
        for decree in self.decrees.iter_mut().filter(|decree| decree.civ == civ) {
            if let Some(effect) = record.law_effects.iter().find(|effect| effect.law.id == decree.law.id) {
                decree.drift_later = effect.drift_later;
            }
            let verdict = record.laws.iter().find(|law| law.id == decree.law.id).and_then(|law| law.verdict);
            if let Some(verdict) = verdict.filter(|verdict| decree.verdict_at(year.tick) != Some(*verdict)) {
                decree.verdicts.push((year.tick, verdict));
            }
            if decree.ended.is_none() && !stands(decree.law.id) {
                decree.ended = Some(year.tick);
            }
        }
    }

    fn update_ancestors(&mut self, era: u32, record: &RealmYear) {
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
