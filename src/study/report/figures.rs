//! A report's charts.

use minijinja::{Value, context};

use super::contents::{CONTROL, Condition, Report, Step};
use crate::chart::{self, Chart, Line};
use crate::measure::DRIFT_THRESHOLD;
use crate::study::page::svg;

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
    let mut painted: Vec<(&Condition, &str)> = treated.into_iter().zip(COLORS.into_iter().cycle()).collect();
    let control = controls.first().map(|control| (*control, chart::MUTED));
    let last_tick = report
        .conditions
        .iter()
        .filter_map(|condition| condition.lean.last())
        .map(|step| step.tick)
        .fold(1.0, f64::max);

    // Bands hide one another, so each condition has a chart of its own, with the control behind it.
    let curves = |subject: Option<(&Condition, &'static str)>| {
        let lines = |steps: fn(&Condition) -> &[Step]| {
            control
                .into_iter()
                .chain(subject)
                .map(|(condition, color)| curve(&condition.name, color, steps(condition)))
                .collect()
        };
        let frame = || Chart { x: [0.0, last_tick], x_name: "tick", ..Chart::default() };
        context! {
            lean => svg(&Chart { y: [-1.0, 1.0], y_name: "lean", level: Some(0.0), lines: lines(|it| &it.lean), ..frame() }),
            drift => svg(&Chart { y: [0.0, 1.0], y_name: "drift", level: Some(DRIFT_THRESHOLD), lines: lines(|it| &it.drift), ..frame() }),
        }
    };
    let curves: Vec<Value> = if painted.is_empty() {
        vec![curves(None)]
    } else {
        painted.iter().map(|it| curves(Some(*it))).collect()
    };

    painted.splice(..0, control);
    let longest =
        painted.iter().filter_map(|(condition, _)| Some(condition.summary.survival.as_ref()?.longest)).max();
    let survival = |group: &[(&Condition, &'static str)]| {
        let lines = group.iter().map(|(condition, color)| stairs(condition, color)).collect();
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
        painted.into_iter().partition(|(condition, _)| condition.against_baseline.is_empty());
    context! { curves, survival => protocol.chunks(5).chain(arms.chunks(2)).map(survival).collect::<Vec<_>>() }
}

fn curve(name: &str, color: &'static str, steps: &[Step]) -> Line {
    Line {
        name: name.into(),
        color,
        runs: vec![steps.iter().map(|step| [step.tick, step.mean]).collect()],
        band: steps
            .iter()
            .filter_map(|step| step.interval.map(|[low, high]| [step.tick, low, high]))
            .collect(),
    }
}

fn stairs(condition: &Condition, color: &'static str) -> Line {
    let (mut corners, mut surviving) = (vec![[0.0, 1.0]], 1.0);
    if let Some(curve) = &condition.summary.survival {
        for (year, after) in &curve.steps {
            corners.extend([[f64::from(*year), surviving], [f64::from(*year), *after]]);
            surviving = *after;
        }
        corners.push([curve.longest.into(), surviving]);
    }
    Line { name: condition.name.clone(), color, runs: vec![corners], band: Vec::new() }
}
