//! One world's measures over its years.

use super::{Chart, DANGER, GOLD, Line, REALMS, series};
use crate::history::{Annals, MarkKind, Point};
use crate::measure::DRIFT_THRESHOLD;
use crate::world::{CivId, Scenario};

/// Past this many, marks would hide the curves.
const MOST_MARKS: usize = 30;

/// Drift, lean and stability, each with a sentence on what it shows.
pub fn of_world(scenario: &Scenario, annals: &Annals) -> [(Chart, &'static str); 3] {
    let years = annals.points(CivId::FIRST).len();
    let mut marks: Vec<_> = (annals.marks.iter())
        .filter_map(|mark| match mark.kind {
            MarkKind::Collapse => Some((mark.tick.0.into(), DANGER)),
            MarkKind::Decree => Some((mark.tick.0.into(), GOLD)),
            _ => None,
        })
        .collect();
    if marks.len() > MOST_MARKS {
        marks.clear();
    }
    let chart = |y_name, y, level, value: fn(&Point) -> Option<f64>| {
        let line = |civ: CivId| Line {
            name: scenario.name_of(civ).into(),
            color: REALMS[civ.index()],
            runs: series::runs(0..years, |at| value(&annals.points(civ)[at])),
            band: Vec::new(),
        };
        let (x, lines) = ([0.0, years.max(10) as f64], scenario.civs().map(line).collect());
        Chart { x, y, x_name: "year", y_name, lines, level: Some(level), marks: marks.clone() }
    };
    [
        (
            chart("drift", [0.0, 1.0], DRIFT_THRESHOLD, |point| point.drift),
            "How far each creed's wording is from the founding one.",
        ),
        (
            chart("lean", [-1.0, 1.0], 0.0, |point| point.lean),
            "From −1, upholds the founding creed, to +1, contradicts it.",
        ),
        (
            chart("stability", [0.0, 1.0], scenario.thresholds.prayer, |point| Some(point.stability)),
            "A ruler prays below the dashed line. Red marks a collapse, and gold the Architect's hand.",
        ),
    ]
}
