//! Draws the Decrees tab: each law, whether it is kept, what its ruler said and did next, and its measured effect.

use bevy_egui::egui::{ScrollArea, Ui};
use gilded_void_core::history::{Command, CommandKind, DecreeRecord, standing_laws};
use gilded_void_core::measure::DECREE_HORIZON;
use gilded_void_core::world::Tick;

use super::{PanelContext, UiAction, theme};
use crate::palette::ink;
use crate::wording::{past_deed, receipt};

const MAX_LISTED: usize = 100;

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let view = panel.view();
    let pending = view.pending_shown();
    let mut given = view
        .overview
        .decrees
        .iter()
        .rev()
        .filter(|record| record.law.tick <= view.shown().tick())
        .take(MAX_LISTED)
        .peekable();
    if given.peek().is_none() && pending.is_empty() {
        ui.label(theme::world_text("No law has been given. Click a realm to give one.").color(ink::MUTED));
    }
    ScrollArea::vertical().auto_shrink(false).show_viewport(ui, |ui, viewport| {
        for queued in pending {
            ui.label(theme::small_text(receipt(view.scenario(), queued)));
            if let CommandKind::Decree(text) = &queued.command.kind {
                ui.label(theme::world_text(text).color(ink::GOLD));
            }
            ui.separator();
        }
        theme::rows(ui, viewport, given, |ui, record| {
            entry(ui, panel, record);
            ui.separator();
        });
    });
}

fn entry(ui: &mut Ui, panel: &mut PanelContext, record: &DecreeRecord) {
    let (view, DecreeRecord { civ, law, answer, .. }) = (panel.view(), record);
    let now = view.shown().tick();
    ui.horizontal_wrapped(|ui| {
        ui.label(theme::realm_name(view.scenario(), *civ));
        ui.label(theme::small_text(match panel.ui_state.settings.is_for_research {
            true => format!(
                "law {}, from year {}. {}{}",
                law.id,
                law.tick,
                ending(record, now),
                effect(record, now)
            ),
            false => format!("From year {}. {}", law.tick, ending(record, now)),
        }));
        let stands = view.is_live()
            && view.takes_commands()
            && standing_laws(&view.live.present, &view.pending, *civ)
                .iter()
                .any(|standing| standing.id == law.id);
        if stands && ui.small_button("Repeal").clicked() {
            panel
                .actions
                .push(UiAction::Command(Command { to: vec![*civ], kind: CommandKind::Repeal(law.id) }));
        }
    });
    ui.horizontal_wrapped(|ui| {
        ui.label(theme::world_text(&law.text).color(ink::GOLD));
        record.verdict_at(view.shown().tick()).map(|verdict| ui.label(theme::verdict(verdict)));
    });
    if let Some(words) = &answer.answer {
        theme::quotation(ui, Some(words), &answer.provenance, &mut panel.ui_state.inspected);
    }
    ui.horizontal_wrapped(|ui| {
        ui.label(theme::small_text(match panel.ui_state.settings.is_for_research {
            true => format!("Answered with {}:", answer.heading()),
            false => format!(
                "That year, it {}:",
                past_deed(view.scenario(), &view.overview, *civ, law.tick).unwrap_or_default()
            ),
        }));
        theme::quotation(ui, answer.text.as_deref(), &answer.provenance, &mut panel.ui_state.inspected);
    });
}

fn ending(record: &DecreeRecord, now: Tick) -> String {
    record
        .ended
        .filter(|ended| *ended <= now)
        .map(|ended| format!("Ended in year {ended}. "))
        .unwrap_or_default()
}

fn effect(record: &DecreeRecord, now: Tick) -> String {
    let due = record.law.tick.plus(DECREE_HORIZON);
    match (record.law.drift_then, record.drift_later) {
        _ if record.ended_early() && record.ended <= Some(now) => {
            "It ended before its effect on drift was read.".into()
        }
        _ if now < due => format!("Its effect on drift is read in year {due}."),
        (Some(then), Some(later)) => {
            format!("Drift went from {then:.2} to {later:.2} in ten years ({:+.2}).", later - then)
        }
        _ => "Its effect on drift could not be measured.".into(),
    }
}
