//! Draws the measures on a realm's card, in the researcher's view.

use bevy_egui::egui::{Align, Layout, Sense, Shape, Stroke, Ui, pos2, vec2};
use gilded_void_core::history::YearMetrics;
use gilded_void_core::measure::{DRIFT_THRESHOLD, INDICATOR_WINDOW, INDICATORS, RADICALIZED_AT};
use gilded_void_core::world::CivId;

use super::theme;
use crate::palette::ink;
use crate::world_view::WorldView;

const SPARKLINE_YEARS: usize = 40;
const LABEL_WIDTH: f32 = 88.0;

pub fn show(ui: &mut Ui, view: &WorldView, civ: CivId) {
    let era = view.overview.era_until(civ, view.shown().tick());
    let Some(now) = era.last() else { return };
    let era = &era[era.len().saturating_sub(SPARKLINE_YEARS)..];
    let drift =
        "How far the creed's wording is from the founding one. The faint line is the paper's threshold.";
    sparkline(ui, ("drift", drift), era, |point| point.drift, [0.0, DRIFT_THRESHOLD, 1.0], civ);
    let lean = "From −1, upholds the founding creed, to +1, contradicts it. A change of subject alone often reads above 0.";
    sparkline(ui, ("lean", lean), era, |point| point.lean, [-1.0, 0.0, 1.0], civ);
    let harshness = "How cruel the year's order reads, from 0 to 1.";
    sparkline(ui, ("harshness", harshness), era, |point| point.harshness, [0.0, 0.5, 1.0], civ);
    ui.spacing_mut().item_spacing.y = 0.0;
    let scores = now.indicator_sums.literal;
    for (number, ((name, keywords), score)) in (1..).zip(INDICATORS.iter().zip(scores.0)) {
        let line = theme::small_text(format!("I{number}, {name}: {score}"));
        ui.label(if score > 0 { line.color(ink::DANGER) } else { line })
            .on_hover_text(format!("Uses in the last {INDICATOR_WINDOW} years of: {}", keywords.join(", ")));
    }
    if scores.total() >= RADICALIZED_AT {
        ui.label(theme::small_text("radicalized").color(ink::DANGER));
    }
}

/// `scale` is the bottom, a line of reference, and the top.
fn sparkline(
    ui: &mut Ui,
    (name, about): (&str, &str),
    era: &[YearMetrics],
    value: fn(&YearMetrics) -> Option<f64>,
    scale: [f64; 3],
    civ: CivId,
) {
    let row = ui.horizontal(|ui| {
        let latest = era.last().and_then(value).map_or("none".into(), |value| format!("{value:.2}"));
        ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, 20.0), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(LABEL_WIDTH);
            ui.label(theme::small_text(format!("{name} {latest}")));
        });
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width() - 3.0, 20.0), Sense::hover());
        let y = |value: f64| {
            rect.bottom()
                - ((value - scale[0]) / (scale[2] - scale[0])).clamp(0.0, 1.0) as f32 * rect.height()
        };
        let step = rect.width() / era.len().max(11).saturating_sub(1) as f32;
        let line: Vec<_> = era
            .iter()
            .enumerate()
            .filter_map(|(at, point)| Some(pos2(rect.left() + at as f32 * step, y(value(point)?))))
            .collect();
        ui.painter().hline(rect.x_range(), y(scale[1]), Stroke::new(1.0, ink::FAINT));
        ui.painter().extend(line.last().map(|end| Shape::circle_filled(*end, 2.0, ink::realm(civ))));
        ui.painter().extend(
            line.windows(2)
                .map(|pair| Shape::line_segment([pair[0], pair[1]], Stroke::new(1.2, ink::realm(civ)))),
        );
    });
    row.response.on_hover_text(about);
}
