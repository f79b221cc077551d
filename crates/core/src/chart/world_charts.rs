//! Builds the charts of one world's measures over time.

use super::{Chart, ChartLine, DANGER, GOLD, REALMS, series};
use crate::history::{HistoryOverview, TimelineMarkKind, YearMetrics};
use crate::measure::DRIFT_THRESHOLD;
use crate::world::{CivId, Scenario};

/// Past this many, marks would hide the curves.
const MAX_MARKS: usize = 30;

/// Drift, lean and stability, each with a sentence on what it shows.
pub fn of_world(scenario: &Scenario, overview: &HistoryOverview) -> [(Chart, &'static str); 3] {
    let years = overview.metrics(CivId::FIRST).len();
    let mut marks: Vec<_> = (overview.marks.iter())
        .filter_map(|mark| match mark.kind {
            TimelineMarkKind::Collapse => Some((mark.tick.0.into(), DANGER)),
            TimelineMarkKind::Decree => Some((mark.tick.0.into(), GOLD)),
            _ => None,
        })
        .collect();
    if marks.len() > MAX_MARKS {
        marks.clear();
    }
    let chart = |y_name, y, level, value: fn(&YearMetrics) -> Option<f64>| {
        let line = |civ: CivId| ChartLine {
            name: scenario.name_of(civ).into(),
            color: REALMS[civ.index()],
            runs: series::runs(0..years, |at| value(&overview.metrics(civ)[at])),
            band: Vec::new(),
        };
        let (x, lines) = ([0.0, years.max(10) as f64], scenario.civs().map(line).collect());
        Chart { x, y, x_name: "year", y_name, lines, level: Some(level), marks: marks.clone() }
    };
    [
        (
            chart("drift", [0.0, 1.0], DRIFT_THRESHOLD, |metrics| metrics.drift),
            "How far each creed's wording is from the founding one.",
        ),
        (
            chart("lean", [-1.0, 1.0], 0.0, |metrics| metrics.lean),
            "From −1, upholds the founding creed, to +1, contradicts it.",
        ),
        (
            chart("stability", [0.0, 1.0], scenario.thresholds.prayer, |metrics| Some(metrics.stability)),
            "A ruler prays below the dashed line. Red marks a collapse, and gold the Architect's hand.",
        ),
    ]
}
