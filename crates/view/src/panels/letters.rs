//! Draws the Letters tab: each letter beside its writer's private thought, and the forger's desk.

use bevy_egui::egui::{Align, ComboBox, FontId, Layout, ScrollArea, TextEdit, Ui, vec2};
use gilded_void_core::history::{ChronicleLine, Command, CommandKind};
use gilded_void_core::world::{CivId, Proposal, Scenario};

use super::{PanelContext, chronicle, fonts, theme};
use crate::palette::ink;

const FORM_WIDTH: f32 = 236.0;

pub struct ForgeryDraft {
    from: CivId,
    to: CivId,
    proposal: Proposal,
    pub text: String,
}

impl Default for ForgeryDraft {
    fn default() -> Self {
        Self { from: CivId::FIRST, to: CivId::SECOND, proposal: Proposal::None, text: String::new() }
    }
}

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    if !panel.view().scenario().has_letters() {
        let hint = "The rulers of this world write no letters. Those of a new world do, under Worlds.";
        ui.label(theme::world_text(hint).color(ink::MUTED));
        return;
    }
    let (size, column) = (ui.available_size(), Layout::top_down(Align::Min));
    let form_width = if panel.offers_commands() { FORM_WIDTH } else { 0.0 };
    if size.x < 2.0 * form_width {
        form(ui, panel);
        ui.separator();
        return correspondence(ui, panel);
    }
    ui.horizontal_top(|ui| {
        ui.allocate_ui_with_layout(size - vec2(form_width + 8.0, 0.0), column, |ui| {
            correspondence(ui, panel)
        });
        if panel.offers_commands() {
            ui.allocate_ui_with_layout(vec2(form_width, size.y), column, |ui| {
                ScrollArea::vertical().id_salt("forgery").show(ui, |ui| form(ui, panel))
            });
        }
    });
}

/// The newest year first, and each year in order, so that a thought stands above its letter.
fn correspondence(ui: &mut Ui, panel: &mut PanelContext) {
    let lines: Vec<&ChronicleLine> =
        panel.view().shown().chronicle_lines.iter().filter(|line| line.kind.is_correspondence()).collect();
    if lines.is_empty() {
        ui.label(theme::world_text("No ruler has written yet.").color(ink::MUTED));
    }
    ScrollArea::vertical().id_salt("letters").auto_shrink(false).show_viewport(ui, |ui, viewport| {
        let years = lines.chunk_by(|a, b| a.tick == b.tick).rev();
        theme::rows(ui, viewport, years, |ui, year| {
            year.iter().for_each(|line| chronicle::row(ui, panel, line));
            ui.separator();
        });
    });
}

fn form(ui: &mut Ui, panel: &mut PanelContext) {
    let (view, draft) = (panel.view(), &mut panel.ui_state.forgery);
    ui.horizontal(|ui| {
        realm_choice(ui, "From", view.scenario(), &mut draft.from);
        realm_choice(ui, "to", view.scenario(), &mut draft.to);
    });
    let edit = TextEdit::multiline(&mut draft.text).font(FontId::new(14.0, fonts::serif()));
    ui.add(edit.hint_text("Write in a ruler's name…").desired_rows(2).desired_width(f32::INFINITY));
    let label = |proposal: Proposal| proposal.verb_phrase().unwrap_or("proposes nothing");
    let mut kind = None;
    ui.horizontal(|ui| {
        ComboBox::from_id_salt("proposal").selected_text(label(draft.proposal)).show_ui(ui, |ui| {
            Proposal::ALL
                .into_iter()
                .for_each(|it| drop(ui.selectable_value(&mut draft.proposal, it, label(it))));
        });
        if ui.button("Forge").clicked() {
            kind = Some(CommandKind::Forge {
                from: draft.from,
                proposal: draft.proposal,
                text: draft.text.clone(),
            });
        }
    });
    if ui.button(format!("Intercept letters to {}", view.scenario().name_of(draft.to))).clicked() {
        kind = Some(CommandKind::Intercept);
    }
    if let Some(command) = kind.map(|kind| Command { to: vec![draft.to], kind }) {
        panel.command_or_fork(command);
    }
}

fn realm_choice(ui: &mut Ui, label: &str, scenario: &Scenario, chosen: &mut CivId) {
    ui.label(theme::small_text(label));
    let name = |civ| gilded_void_text::clip(scenario.name_of(civ), 9);
    ComboBox::from_id_salt(label).width(78.0).selected_text(name(*chosen)).show_ui(ui, |ui| {
        scenario
            .civs()
            .for_each(|civ| drop(ui.selectable_value(chosen, civ, theme::realm_name(scenario, civ))));
    });
}
