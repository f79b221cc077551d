//! Draws a report's charts.

use gilded_void_core::chart::{self, Chart, ChartLine};
use gilded_void_core::measure::DRIFT_THRESHOLD;
use minijinja::{Value, context};

use super::contents::{CONTROL, ConditionReport, Report, TrendPoint};
use crate::templates::svg;

const COLORS: [&str; 8] = [
    chart::GOLD,
    chart::REALMS[0],
    chart::REALMS[1],
    "#bca4ff",
    "#66b8f0",
    "#8fcf6b",
    chart::DANGER,
    "#f5a9c4",
];

pub fn all(report: &Report) -> Value {
    let (controls, treated): (Vec<_>, Vec<_>) =
        report.conditions.iter().partition(|condition| condition.name == CONTROL);
    let mut colored: Vec<(&ConditionReport, &str)> =
        treated.into_iter().zip(COLORS.into_iter().cycle()).collect();
    let control = controls.first().map(|control| (*control, chart::MUTED));
    let last_tick = report
        .conditions
        .iter()
        .filter_map(|condition| condition.lean.last())
        .map(|point| point.tick)
        .fold(1.0, f64::max);

    // Bands hide one another, so each condition has a chart of its own, with the control behind it.
    let curves = |subject: Option<(&ConditionReport, &'static str)>| {
        let lines = |points: fn(&ConditionReport) -> &[TrendPoint]| {
            control
                .into_iter()
                .chain(subject)
                .map(|(condition, color)| curve(&condition.name, color, points(condition)))
                .collect()
        };
        let frame = || Chart { x: [0.0, last_tick], x_name: "tick", ..Chart::default() };
        context! {
            lean => svg(&Chart { y: [-1.0, 1.0], y_name: "lean", level: Some(0.0), lines: lines(|it| &it.lean), ..frame() }),
            drift => svg(&Chart { y: [0.0, 1.0], y_name: "drift", level: Some(DRIFT_THRESHOLD), lines: lines(|it| &it.drift), ..frame() }),
        }
    };
    let curves: Vec<Value> = if colored.is_empty() {
        vec![curves(None)]
    } else {
        colored.iter().map(|it| curves(Some(*it))).collect()
    };

    colored.splice(..0, control);
    let longest =
        colored.iter().filter_map(|(condition, _)| Some(condition.summary.survival.as_ref()?.longest)).max();
    let survival = |group: &[(&ConditionReport, &'static str)]| {
        let lines = group.iter().map(|(condition, color)| survival_line(condition, color)).collect();
        let x = [0.0, longest.unwrap_or(1).into()];
        svg(&Chart {
            x,
            y: [0.0, 1.0],
            x_name: "year of the era",
            y_name: "surviving",
            lines,
            ..Chart::default()
        })
    };
    // A legend has room for five short names, or two long ones.
    let (protocol, arms): (Vec<_>, Vec<_>) =
        colored.into_iter().partition(|(condition, _)| condition.against_baseline.is_empty());
    context! { curves, survival => protocol.chunks(5).chain(arms.chunks(2)).map(survival).collect::<Vec<_>>() }
}

fn curve(name: &str, color: &'static str, points: &[TrendPoint]) -> ChartLine {
    ChartLine {
        name: name.into(),
        color,
        runs: vec![points.iter().map(|point| [point.tick, point.mean]).collect()],
        band: points
            .iter()
            .filter_map(|point| point.interval.map(|[low, high]| [point.tick, low, high]))
            .collect(),
    }
}

fn survival_line(condition: &ConditionReport, color: &'static str) -> ChartLine {
    let (mut corners, mut surviving) = (vec![[0.0, 1.0]], 1.0);
    if let Some(curve) = &condition.summary.survival {
        for (year, after) in &curve.steps {
            corners.extend([[f64::from(*year), surviving], [f64::from(*year), *after]]);
            surviving = *after;
        }
        corners.push([curve.longest.into(), surviving]);
    }
    ChartLine { name: condition.name.clone(), color, runs: vec![corners], band: Vec::new() }
}
