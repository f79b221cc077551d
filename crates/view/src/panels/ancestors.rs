//! Draws the Ancestors tab: each fallen realm's narrative, its last creed, and the eras that it haunts.

use bevy_egui::egui::{RichText, ScrollArea, Ui};
use gilded_void_core::history::AncestorRecord;

use super::{PanelContext, UiAction, theme};
use crate::palette::ink;

const MAX_LISTED: usize = 60;

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let (view, chosen) = (panel.view(), panel.ui_state.ancestor);
    let fallen = &view.overview.ancestors
        [..view.overview.ancestors.len().min(view.shown().present.ancestors as usize)];
    if fallen.is_empty() {
        ui.label(theme::world_text("No realm has fallen yet.").color(ink::MUTED));
    }
    // The one whose ruin was clicked comes first, however old it is.
    let (first, rest): (Vec<_>, Vec<_>) =
        fallen.iter().rev().partition(|record| Some(record.fall.ancestor.id) == chosen);
    ScrollArea::vertical().id_salt(chosen.map(|id| id.0)).auto_shrink(false).show_viewport(
        ui,
        |ui, viewport| {
            theme::rows(ui, viewport, first.into_iter().chain(rest).take(MAX_LISTED), |ui, record| {
                entry(ui, panel, record);
                ui.separator();
            });
        },
    );
}

fn entry(ui: &mut Ui, panel: &mut PanelContext, record: &AncestorRecord) {
    let (view, ancestor) = (panel.view(), &record.fall.ancestor);
    let civ = view.scenario().civ_named(&ancestor.line);
    ui.horizontal_wrapped(|ui| {
        ui.label(
            RichText::new(format!("{}, era {}", ancestor.line, ancestor.era))
                .color(civ.map_or(ink::TEXT, ink::realm)),
        );
        let when = if record.is_inherited {
            "in an earlier world".into()
        } else {
            format!("in year {}", ancestor.fell)
        };
        ui.label(theme::small_text(format!(
            "fell to {} {when}, after {} years.",
            ancestor.cause.name(),
            ancestor.years
        )));
        let era_shown = civ.map_or(0, |civ| view.shown().present.world.realm(civ).era);
        let haunts: Vec<String> =
            record.haunts.iter().filter(|era| **era <= era_shown).map(u32::to_string).collect();
        if !haunts.is_empty() {
            let eras = gilded_void_text::clip(&haunts.join(", "), 40);
            ui.label(
                theme::small_text(format!(
                    "Haunts era {eras} with a dread of {}.",
                    ancestor.fatal_action.noun()
                ))
                .color(ink::DREAD),
            );
        }
        if !record.is_inherited && ui.small_button("Visit").clicked() {
            panel.actions.push(UiAction::Seek(ancestor.fell));
        }
    });
    theme::quotation(
        ui,
        ancestor.narrative.as_deref(),
        &record.fall.provenance,
        &mut panel.ui_state.inspected,
    );
    if let Some((creed, path)) = &ancestor.creed {
        ui.horizontal_wrapped(|ui| {
            ui.label(theme::small_text(format!("Died believing{}:", path.tag())));
            ui.label(theme::world_text(creed).color(ink::MUTED));
        });
    }
}
