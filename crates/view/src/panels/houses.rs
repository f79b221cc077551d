//! Draws the Houses tab: each realm's line of rulers, with each reign's creed and epithet.

use bevy_egui::egui::text::LayoutJob;
use bevy_egui::egui::{Align, FontId, Label, Layout, RichText, ScrollArea, Ui, vec2};
use egui_phosphor::regular as icon;
use gilded_void_core::history::ReignRecord;
use gilded_void_core::world::Tick;
use gilded_void_text::counted;

use super::{PanelContext, UiAction, fonts, theme};
use crate::figure::Likeness;
use crate::palette::ink;

const MAX_REIGNS: usize = 40;
const REIGN_WIDTH: f32 = 176.0;

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let (view, now, civ) = (panel.view(), panel.view().shown().tick(), panel.ui_state.house);
    if !view.scenario().has_named_rulers() {
        let hint = "The rulers of this world have no names. Those of a new world do, under Worlds.";
        return drop(ui.label(theme::world_text(hint).color(ink::MUTED)));
    }
    let reigns =
        view.overview.court.reigns.iter().filter(|record| record.civ == civ && record.reign.since <= now);
    let reigns: Vec<&ReignRecord> = reigns.collect();
    let (earlier, reigns) = reigns.split_at(reigns.len().saturating_sub(MAX_REIGNS));
    ScrollArea::both().id_salt(civ).auto_shrink(false).stick_to_right(true).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            if !earlier.is_empty() {
                ui.label(theme::small_text(format!(
                    "{} before.\nSeek back to see them.",
                    counted(earlier.len(), "reign")
                )));
            }
            for (at, record) in reigns.iter().enumerate() {
                if let Some(parent) = at.checked_sub(1).map(|at| reigns[at]) {
                    let (symbol, link) = if parent.era == record.era {
                        (icon::ARROW_RIGHT, "heir")
                    } else {
                        (icon::SKULL, "fell")
                    };
                    ui.label(RichText::new(format!("\n{symbol}\n{link}")).color(ink::MUTED));
                }
                ui.allocate_ui_with_layout(vec2(REIGN_WIDTH, 0.0), Layout::top_down(Align::Min), |ui| {
                    reign(ui, panel, record, now)
                });
            }
        });
    });
}

/// For a right-to-left layout.
pub fn pick(ui: &mut Ui, panel: &mut PanelContext) {
    let scenario = panel.view().scenario();
    for civ in scenario.civs().collect::<Vec<_>>().into_iter().rev() {
        ui.selectable_value(&mut panel.ui_state.house, civ, theme::realm_name(scenario, civ));
    }
}

fn reign(ui: &mut Ui, panel: &mut PanelContext, record: &ReignRecord, now: Tick) {
    let (view, civ, ended) = (panel.view(), record.civ, record.ended.filter(|ended| *ended <= now));
    let living = view.shown().present.world.realm(civ).reign.as_ref().filter(|_| ended.is_none());
    let (reign, last_year) = (living.unwrap_or(&record.reign), ended.unwrap_or(now));
    ui.set_width(REIGN_WIDTH);
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.horizontal_top(|ui| {
        let portrait =
            panel.ui_state.portraits.show(ui, Likeness::of_reign(civ, reign, last_year), 56.0, true);
        if portrait.on_hover_text("Go to this reign").clicked() {
            panel.actions.push(UiAction::Seek(reign.since));
        }
        ui.vertical(|ui| {
            let epithet = reign.end.map(|end| format!("\n{}", end.epithet)).unwrap_or_default();
            ui.label(
                theme::world_text(format!("{}{epithet}", reign.ruler)).size(14.0).color(ink::realm(civ)),
            );
            ui.label(theme::small_text(format!("House {}", reign.house.name)));
        });
    });
    ui.label(theme::small_text(match reign.end {
        Some(end) => format!("Years {} to {last_year}; {}", reign.since, end.cause.verb_phrase()),
        None => format!("Since year {}", reign.since),
    }));
    let mut years =
        (reign.since.0..=last_year.0).rev().filter_map(|tick| view.overview.metrics_at(civ, Tick(tick)));
    if let Some(creed) = years.find_map(|year| year.quoted_creed()) {
        let mut job = LayoutJob::default();
        theme::append_quote(&mut job, &creed, FontId::new(14.0, fonts::italic()));
        ui.add(Label::new(job).wrap());
    }
}
