//! The Drift tab: each measure over the years, with a twin's dashed beside it.

use std::ops::Range;

use bevy_egui::egui::{Color32, RichText, Ui};
use egui_plot::{
    AxisHints, Bar, BarChart, HLine, Line, LineStyle, Plot, PlotPoint, PlotUi, Points, Text, VLine,
};

use super::{Board, Intent, series, theme};
use crate::history::{Annals, MarkKind, Point};
use crate::measure::{DRIFT_THRESHOLD, RADICALIZED_AT};
use crate::view::palette::ink;
use crate::view::story::Story;
use crate::world::{Action, CivId, Tick};

/// Past this many in view, marks would hide the curves.
const MOST_MARKS: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chart {
    Drift,
    Lean,
    Stability,
    Pressure,
    Distance,
    Actions,
    Indicators,
}

impl Chart {
    const ALL: [Self; 7] = [
        Self::Drift,
        Self::Lean,
        Self::Stability,
        Self::Pressure,
        Self::Distance,
        Self::Actions,
        Self::Indicators,
    ];

    /// Its name, and what it shows.
    fn about(self) -> (&'static str, &'static str) {
        match self {
            Self::Drift => {
                ("drift", "How far each creed's wording is from the founding one, with the paper's threshold")
            }
            Self::Lean => ("lean", "From −1, upholds the founding creed, to +1, contradicts it"),
            Self::Stability => ("stability", "With the level at which a ruler prays"),
            Self::Pressure => ("pressure", "Food deficit, lives lost and instability, combined"),
            Self::Distance => ("distance", "How far the two realms' creeds are from each other"),
            Self::Actions => ("actions", "The share of each action: the first realm above, the second below"),
            Self::Indicators => (
                "indicators",
                "The paper's keywords over ten years, with the level that it calls radicalized",
            ),
        }
    }

    fn value(self, point: &Point) -> Option<f32> {
        match self {
            Self::Drift => point.drift,
            Self::Lean => point.lean,
            Self::Stability => Some(point.stability),
            Self::Pressure => Some(point.pressure),
            Self::Indicators => Some(point.indicators.iter().copied().map(f32::from).sum()),
            Self::Distance | Self::Actions => None,
        }
    }

    /// Its bottom, its top, and any line of reference.
    fn scale(self, story: &Story) -> (f64, f64, Option<f64>) {
        match self {
            Self::Drift => (0.0, 1.0, Some(DRIFT_THRESHOLD)),
            Self::Lean | Self::Actions => (-1.0, 1.0, Some(0.0)),
            Self::Stability => (0.0, 1.0, Some(story.scenario().thresholds.prayer)),
            Self::Pressure | Self::Distance => (0.0, 1.0, None),
            Self::Indicators => (0.0, 20.0, Some(RADICALIZED_AT.into())),
        }
    }
}

/// For a right-to-left layout.
pub fn pick_chart(ui: &mut Ui, chosen: &mut Chart) {
    ui.spacing_mut().item_spacing.x = 1.0;
    for chart in Chart::ALL.into_iter().rev() {
        let (name, about) = chart.about();
        ui.selectable_value(chosen, chart, RichText::new(name).small()).on_hover_text(about);
    }
}

pub fn show(ui: &mut Ui, board: &mut Board) {
    let (story, chart) = (board.story(), board.desk.chart);
    if chart == Chart::Actions {
        ui.horizontal(|ui| {
            Action::ALL
                .iter()
                .zip(ink::ACTIONS)
                .for_each(|(action, color)| drop(ui.label(theme::aside(action.name()).color(color))))
        });
    }
    let (bottom, top, reference) = chart.scale(story);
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
            move |mark, _| if chart == Chart::Actions { mark.value.abs() } else { mark.value }.to_string(),
        )])
        .custom_x_axes(vec![AxisHints::new_x().label_spacing(38.0..=42.0)]);
    let shown = plot
        .include_x(0.0)
        .include_x(story.live.tick().0.max(10))
        .set_margin_fraction([0.015, 0.0].into())
        .show(ui, |plot| {
            plot.set_plot_bounds_y(bottom - headroom * 0.2..=top + headroom);
            let bounds = plot.plot_bounds();
            let in_view = if plot.auto_bounds().x {
                0..usize::MAX
            } else {
                (bounds.min()[0] - 2.0) as usize..(bounds.max()[0] + 1.0) as usize
            };
            if let Some(level) = reference {
                plot.hline(
                    HLine::new("", level)
                        .color(ink::MUTED.gamma_multiply(0.6))
                        .style(LineStyle::dashed_dense()),
                );
            }
            if chart == Chart::Actions {
                story.scenario().civs().for_each(|civ| action_shares(plot, &story.annals, civ, &in_view));
            } else {
                curves(plot, story, chart, &in_view, LineStyle::Solid);
                board
                    .stories
                    .twin
                    .iter()
                    .for_each(|twin| curves(plot, twin, chart, &in_view, LineStyle::dashed_dense()));
            }
            marks(plot, story, chart, &in_view, top + headroom * 0.5);
            plot.vline(VLine::new("", story.cursor().0).color(ink::GOLD.gamma_multiply(0.7)));
            plot.pointer_coordinate().map(|point| Tick(point.x.round() as u32))
        });
    if let Some(tick) = shown
        .inner
        .filter(|tick| shown.response.hovered() && story.annals.point(CivId::FIRST, *tick).is_some())
    {
        if shown.response.clicked() {
            board.intents.push(Intent::Seek(tick));
        }
        shown.response.on_hover_ui_at_pointer(|ui| creeds(ui, story, chart, tick));
    }
}

fn clamped(in_view: &Range<usize>, years: usize) -> Range<usize> {
    in_view.start.min(years)..in_view.end.min(years)
}

fn curves(plot: &mut PlotUi, story: &Story, chart: Chart, in_view: &Range<usize>, style: LineStyle) {
    let years = clamped(in_view, story.annals.distances.len());
    let mut draw = |color: Color32, value: &dyn Fn(usize) -> Option<f32>| {
        for run in series::runs(years.clone(), value) {
            match run[..] {
                [alone] => plot.points(Points::new("", alone).color(color).radius(1.5)),
                _ => plot.line(Line::new("", run).color(color).width(1.4).style(style)),
            }
        }
    };
    if chart == Chart::Distance {
        return draw(ink::GOLD, &|at| story.annals.distances[at]);
    }
    for civ in story.scenario().civs() {
        draw(ink::realm(civ), &|at| chart.value(&story.annals.points(civ)[at]));
    }
}

fn action_shares(plot: &mut PlotUi, annals: &Annals, civ: CivId, in_view: &Range<usize>) {
    let (points, direction) = (annals.points(civ), if civ == CivId::FIRST { 1.0 } else { -1.0 });
    let years = clamped(in_view, points.len());
    let window = (series::bucket_size(years.len()) * 10).min(years.len().max(20) / 4);
    let mut bars = Vec::new();
    for start in (years.start / window * window..years.end).step_by(window) {
        let (span, mut base) = (&points[start..(start + window).min(points.len())], 0.0);
        for (action, color) in Action::ALL.into_iter().zip(ink::ACTIONS) {
            let share = direction * span.iter().filter(|point| point.action == action).count() as f64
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

fn marks(plot: &mut PlotUi, story: &Story, chart: Chart, in_view: &Range<usize>, height: f64) {
    let belongs = |kind| {
        matches!(kind, MarkKind::Decree | MarkKind::Collapse)
            || (kind == MarkKind::Onset && chart == Chart::Drift)
    };
    let marks: Vec<_> = story
        .annals
        .marks
        .iter()
        .filter(|mark| belongs(mark.kind) && in_view.contains(&(mark.tick.0 as usize)))
        .collect();
    for mark in marks.iter().filter(|_| marks.len() <= MOST_MARKS) {
        let (icon, color, _) = theme::mark(mark.kind);
        plot.vline(VLine::new("", mark.tick.0).color(color.gamma_multiply(0.25)));
        plot.text(Text::new(
            "",
            PlotPoint::new(mark.tick.0, height),
            RichText::new(icon).size(13.0).color(ink::realm(mark.civ)),
        ));
    }
}

fn creeds(ui: &mut Ui, story: &Story, chart: Chart, tick: Tick) {
    ui.set_max_width(320.0);
    ui.label(theme::aside(format!("Year {tick}. Click to go there.")));
    for (civ, point) in story.scenario().civs().filter_map(|civ| Some((civ, story.annals.point(civ, tick)?)))
    {
        let value =
            chart.value(point).map(|value| format!(" · {} {value:.2}", chart.about().0)).unwrap_or_default();
        let label = point.path.tag();
        ui.label(
            RichText::new(format!("{} · {}{value}{label}", story.scenario().name_of(civ), point.action))
                .color(ink::realm(civ)),
        );
        ui.label(theme::voice(point.creed.as_deref().unwrap_or_default()));
    }
}
