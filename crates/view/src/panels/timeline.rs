//! Draws the timeline of the whole history. Dragging along it shows any year.

use std::collections::BTreeMap;

use bevy_egui::egui::{
    Align, Align2, Button, Context, FontId, Layout, Rect, Sense, Stroke, Ui, WidgetInfo, WidgetType, pos2,
};
use egui_phosphor::regular as icon;
use gilded_void_core::history::{TimelineMark, TimelineMarkKind};
use gilded_void_core::world::Tick;

use super::{PanelContext, UiAction, theme};
use crate::palette::ink;

/// The width that one icon needs. Where marks are closer than this, the most notable is drawn.
const MARK_WIDTH: f32 = 15.0;

const YEAR_LABEL_WIDTH: f32 = 60.0;

pub fn show(ctx: &Context, panel: &mut PanelContext, rect: Rect) {
    theme::panel(ctx, "timeline", rect, |ui, height| {
        ui.set_height(height);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if !panel.ui_state.is_offscreen && !panel.view().is_recording {
                buttons(ui, panel);
            }
            track(ui, panel);
        });
    });
}

fn buttons(ui: &mut Ui, panel: &mut PanelContext) {
    if ui.selectable_label(panel.view().is_live(), "Live").clicked() {
        panel.actions.push(UiAction::Seek(Tick::LAST));
    }
    if !panel.view().is_local() {
        return;
    }
    let (label, hint, action) = match panel.playback.twin {
        Some(_) => ("Close twin", "The twin stays on disk, among the worlds", UiAction::CloseTwin),
        None => (
            "What if",
            "Fork the world at this year. To fork with a decree, click a realm in a past year",
            UiAction::Fork(None),
        ),
    };
    if ui
        .add(Button::new(format!("{} {label}", icon::GIT_FORK)).min_size([92.0, 0.0].into()))
        .on_hover_text(hint)
        .clicked()
    {
        panel.actions.push(action);
    }
}

fn track(ui: &mut Ui, panel: &mut PanelContext) {
    let view = panel.view();
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Slider, true, "Timeline"));
    let (span, last) = (rect.x_range().shrink(8.0), view.live.tick().0.max(1) as f32);
    let x = |tick: Tick| span.min + span.span() * tick.0 as f32 / last;
    let tick_at = |x: f32| Tick((((x - span.min) / span.span()).clamp(0.0, 1.0) * last).round() as u32);
    let (painter, y, cursor) =
        (ui.painter().with_clip_rect(ui.clip_rect().expand(6.0)), rect.bottom() - 8.0, x(view.cursor()));
    painter.hline(span, y, Stroke::new(2.0, ink::FAINT));
    painter.hline(span.min..=cursor, y, Stroke::new(2.0, ink::OLD_GOLD));

    let step = year_step(last * YEAR_LABEL_WIDTH / span.span());
    for year in (0..=view.live.tick().0).step_by(step).skip(1) {
        painter.vline(x(Tick(year)), y - 2.0..=y + 2.0, Stroke::new(1.0, ink::MUTED));
        painter.text(
            pos2(x(Tick(year)), y + 4.0),
            Align2::CENTER_TOP,
            year,
            FontId::proportional(9.5),
            ink::MUTED,
        );
    }

    let mut slots: BTreeMap<u32, TimelineMark> = BTreeMap::new();
    for mark in view.overview.marks.iter().filter(|mark| mark.kind != TimelineMarkKind::Onset) {
        let slot = slots.entry((x(mark.tick) / MARK_WIDTH) as u32).or_insert(*mark);
        *slot = std::cmp::max_by_key(*slot, *mark, |mark| mark.kind);
    }
    let mut drawn: Vec<TimelineMark> = slots.into_values().collect();
    drawn.dedup_by(|next, kept| {
        let overlaps = x(next.tick) - x(kept.tick) < MARK_WIDTH * 0.9;
        if overlaps && next.kind > kept.kind {
            *kept = *next;
        }
        overlaps
    });
    for mark in &drawn {
        let (icon, color, _) = theme::mark(mark.kind);
        painter.text(
            pos2(x(mark.tick), y - 4.0),
            Align2::CENTER_BOTTOM,
            icon,
            FontId::proportional(14.0),
            color,
        );
        painter.circle_filled(pos2(x(mark.tick), y), 2.2, ink::realm(mark.civ));
    }
    painter.circle(pos2(cursor, y), 5.0, ink::GOLD, Stroke::new(1.5, ink::WELL));

    // Pointing at an icon selects its exact year, which in a long history may have no pixel of its own.
    let mark_at = |pointer: bevy_egui::egui::Pos2| {
        drawn.iter().find(|mark| (x(mark.tick) - pointer.x).abs() < MARK_WIDTH / 2.0 && pointer.y < y - 4.0)
    };
    if let Some(pointer) = response.interact_pointer_pos() {
        let tick =
            mark_at(pointer).filter(|_| !response.dragged()).map_or(tick_at(pointer.x), |mark| mark.tick);
        panel.actions.push(UiAction::Seek(tick));
    } else if let Some(pointer) = response.hover_pos() {
        response.on_hover_text_at_pointer(match mark_at(pointer) {
            Some(mark) => format!(
                "Year {}: {} in {}",
                mark.tick,
                theme::mark(mark.kind).2,
                view.scenario().name_of(mark.civ)
            ),
            None => format!("Year {}", tick_at(pointer.x)),
        });
    }
}

/// The first of 1, 2, 5, 10, 20 and so on that is at least `years`.
fn year_step(years: f32) -> usize {
    let mut steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    steps.find(|step| *step as f32 >= years).unwrap_or(usize::MAX)
}
