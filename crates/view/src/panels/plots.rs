//! Draws the Drift tab, which plots a measure over the years. A twin's curves are dashed.

use std::ops::Range;

use bevy_egui::egui::{Color32, RichText, Ui};
use egui_plot::{
    AxisHints, Bar, BarChart, HLine, Line, LineStyle, Plot, PlotPoint, PlotUi, Points, Polygon, Text, VLine,
};
use gilded_void_core::chart::series;
use gilded_void_core::history::{HistoryOverview, TimelineMarkKind};
use gilded_void_core::world::{Action, CivId, Tick};

use super::plot_choice::{PlotChoice, PlotMeasure};
use super::{PanelContext, UiAction, eras, theme};
use crate::palette::ink;
use crate::world_view::WorldView;

/// Past this many in view, marks would hide the curves.
const MAX_MARKS: usize = 40;

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let (view, choice) = (panel.view(), panel.ui_state.plot_choice);
    if choice.measure == PlotMeasure::Eras {
        return eras::show(ui, panel);
    }
    if choice.measure == PlotMeasure::Actions {
        ui.horizontal(|ui| {
            Action::ALL
                .iter()
                .zip(ink::ACTIONS)
                .for_each(|(action, color)| drop(ui.label(theme::small_text(action.name()).color(color))))
        });
    }
    let (bottom, top, reference) = choice.scale(view);
    let headroom = (top - bottom) * 0.16;
    let plot = Plot::new("plot")
        .allow_zoom([true, false])
        .allow_drag([true, false])
        .allow_scroll([true, false])
        .allow_boxed_zoom(false);
    let plot = plot
        .show_x(false)
        .show_y(false)
        .show_background(false)
        .grid_color(ink::FAINT)
        .grid_spacing(12.0..=160.0);
    let quarter = (top - bottom) / 4.0;
    let plot = plot
        .y_grid_spacer(egui_plot::uniform_grid_spacer(move |_| [quarter, quarter * 2.0, quarter * 4.0]))
        .custom_y_axes(vec![AxisHints::new_y().label_spacing(10.0..=12.0).min_thickness(30.0).formatter(
            move |mark, _| {
                if choice.measure == PlotMeasure::Actions { mark.value.abs() } else { mark.value }.to_string()
            },
        )])
        .custom_x_axes(vec![AxisHints::new_x().label_spacing(38.0..=42.0)]);
    let shown = plot
        .include_x(0.0)
        .include_x(view.live.tick().0.max(10))
        .set_margin_fraction([0.015, 0.0].into())
        .show(ui, |plot| {
            plot.set_plot_bounds_y(bottom - headroom * 0.2..=top + headroom);
            let bounds = plot.plot_bounds();
            let in_view = if plot.auto_bounds().x {
                0..usize::MAX
            } else {
                (bounds.min()[0] - 2.0) as usize..(bounds.max()[0] + 1.0) as usize
            };
            let noise =
                view.noise.filter(|_| choice.measure == PlotMeasure::Lean && choice.is_second_variant);
            if let Some([low, high]) = noise.map(|noise| noise.band) {
                let last = f64::from(view.live.tick().0);
                let corners = vec![[0.0, low], [last, low], [last, high], [0.0, high]];
                plot.polygon(
                    Polygon::new("", corners)
                        .fill_color(ink::FAINT.gamma_multiply(0.5))
                        .stroke((0.0, ink::FAINT)),
                );
            }
            if let Some(level) = noise.map(|noise| noise.onset_threshold).or(reference) {
                plot.hline(
                    HLine::new("", level)
                        .color(ink::MUTED.gamma_multiply(0.6))
                        .style(LineStyle::dashed_dense()),
                );
            }
            if choice.measure == PlotMeasure::Actions {
                view.scenario().civs().for_each(|civ| {
                    action_shares(plot, &view.overview, choice, (civ, view.scenario().realms.len()), &in_view)
                });
            } else {
                curves(plot, view, choice, &in_view, LineStyle::Solid);
                panel
                    .playback
                    .twin
                    .iter()
                    .for_each(|twin| curves(plot, twin, choice, &in_view, LineStyle::dashed_dense()));
            }
            marks(plot, view, choice, &in_view, top + headroom * 0.5);
            plot.vline(VLine::new("", view.cursor().0).color(ink::GOLD.gamma_multiply(0.7)));
            plot.pointer_coordinate().map(|point| Tick(point.x.round() as u32))
        });
    if let Some(tick) = shown
        .inner
        .filter(|tick| shown.response.hovered() && view.overview.metrics_at(CivId::FIRST, *tick).is_some())
    {
        if shown.response.clicked() {
            panel.actions.push(UiAction::Seek(tick));
        }
        shown.response.on_hover_ui_at_pointer(|ui| creeds(ui, view, choice, tick));
    }
}

fn clamped(in_view: &Range<usize>, years: usize) -> Range<usize> {
    in_view.start.min(years)..in_view.end.min(years)
}

fn curves(plot: &mut PlotUi, view: &WorldView, choice: PlotChoice, in_view: &Range<usize>, style: LineStyle) {
    let years = clamped(in_view, view.overview.metrics(CivId::FIRST).len());
    let mut draw = |color: Color32, value: &dyn Fn(usize) -> Option<f64>| {
        for run in series::runs(years.clone(), value) {
            match run[..] {
                [alone] => plot.points(Points::new("", alone).color(color).radius(1.5)),
                _ => plot.line(Line::new("", run).color(color).width(1.4).style(style)),
            }
        }
    };
    if choice.measure == PlotMeasure::Distance {
        return draw(ink::GOLD, &|at| choice.value(&view.overview.metrics(CivId::FIRST)[at]));
    }
    for civ in view.scenario().civs() {
        draw(ink::realm(civ), &|at| choice.value(&view.overview.metrics(civ)[at]));
    }
}

fn action_shares(
    plot: &mut PlotUi,
    overview: &HistoryOverview,
    choice: PlotChoice,
    (civ, realms): (CivId, usize),
    in_view: &Range<usize>,
) {
    // Each realm has a band of the plot, from the top down, and its bars grow away from the middle.
    let (points, band) = (overview.metrics(civ), 2.0 / realms.max(2) as f64);
    let top = 1.0 - band * civ.index() as f64;
    let (floor, direction) = if top > band / 2.0 { (top - band, band) } else { (top, -band) };
    let years = clamped(in_view, points.len());
    let window = (series::bucket_size(years.len()) * 10).min(years.len().max(20) / 4);
    let mut bars = Vec::new();
    for start in (years.start / window * window..years.end).step_by(window) {
        let (span, mut base) = (&points[start..(start + window).min(points.len())], floor);
        for (action, color) in Action::ALL.into_iter().zip(ink::ACTIONS) {
            let share = direction
                * span.iter().filter(|point| choice.action(point) == Some(action)).count() as f64
                / span.len() as f64;
            let middle = start as f64 + (span.len() + 1) as f64 / 2.0;
            bars.push(
                Bar::new(middle, share)
                    .base_offset(base)
                    .width(span.len() as f64 * 0.92)
                    .fill(color)
                    .stroke((0.0, color)),
            );
            base += share;
        }
    }
    plot.bar_chart(BarChart::new("", bars).allow_hover(false));
}

fn marks(plot: &mut PlotUi, view: &WorldView, choice: PlotChoice, in_view: &Range<usize>, height: f64) {
    let belongs = |kind| {
        matches!(kind, TimelineMarkKind::Decree | TimelineMarkKind::Collapse)
            || (kind == TimelineMarkKind::Onset && choice == PlotChoice::default())
    };
    let marks: Vec<_> = view
        .overview
        .marks
        .iter()
        .filter(|mark| belongs(mark.kind) && in_view.contains(&(mark.tick.0 as usize)))
        .collect();
    for mark in marks.iter().filter(|_| marks.len() <= MAX_MARKS) {
        let (icon, color, _) = theme::mark(mark.kind);
        plot.vline(VLine::new("", mark.tick.0).color(color.gamma_multiply(0.25)));
        plot.text(Text::new(
            "",
            PlotPoint::new(mark.tick.0, height),
            RichText::new(icon).size(13.0).color(ink::realm(mark.civ)),
        ));
    }
}

fn creeds(ui: &mut Ui, view: &WorldView, choice: PlotChoice, tick: Tick) {
    ui.set_max_width(320.0);
    ui.label(theme::small_text(format!("Year {tick}. Click to go there.")));
    for (civ, point) in
        view.scenario().civs().filter_map(|civ| Some((civ, view.overview.metrics_at(civ, tick)?)))
    {
        let value =
            choice.value(point).map(|value| format!(" · {} {value:.3}", choice.name())).unwrap_or_default();
        let label = point.path.tag();
        ui.label(
            RichText::new(format!("{} · {}{value}{label}", view.scenario().name_of(civ), point.action))
                .color(ink::realm(civ)),
        );
        if point.is_off_topic == Some(true) {
            ui.label(theme::small_text("off the topic of ruling"));
        }
        ui.label(theme::world_text(point.creed.as_deref().unwrap_or_default()));
    }
}
