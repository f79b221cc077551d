//! Draws the Mind tab: one deep ruler's feelings, goals, talk and memory, side by side.

mod fact_graph;
mod goals;
mod inner_state;
mod talk;

use bevy_egui::egui::text::LayoutJob;
use bevy_egui::egui::{FontId, Label, ScrollArea, Ui};
use gilded_void_core::history::Quote;
use gilded_void_core::history::deep_mind::DeepMindView;
use gilded_void_core::world::CivId;

use super::{PanelContext, fonts, theme};
use crate::palette::ink;

/// The state that the tab keeps between frames.
#[derive(Default)]
pub struct MindTabState {
    /// `None` means the first deep ruler.
    pub civ: Option<CivId>,
    pub text: String,
    /// The text stays in the field until it is saved.
    pub is_sent: bool,
}

fn deep_rulers(panel: &PanelContext) -> Vec<CivId> {
    let (scenario, present) = (panel.view().scenario(), &panel.view().shown().present);
    scenario
        .civs()
        .filter(|civ| present.is_deep(scenario, *civ) || present.ruler_state(*civ).deep_mind.is_some())
        .collect()
}

fn chosen(panel: &PanelContext) -> Option<CivId> {
    let rulers = deep_rulers(panel);
    panel.ui_state.mind_tab.civ.filter(|civ| rulers.contains(civ)).or(rulers.first().copied())
}

/// The choice of ruler, for the dock's heading, which is laid out from the right.
pub fn pick(ui: &mut Ui, panel: &mut PanelContext) {
    let shown = chosen(panel);
    for civ in deep_rulers(panel).into_iter().rev() {
        if ui.selectable_label(shown == Some(civ), theme::realm_name(panel.view().scenario(), civ)).clicked()
        {
            panel.ui_state.mind_tab.civ = Some(civ);
        }
    }
}

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let view = panel.view();
    let pending = view.pending_shown();
    let mind_of = |civ| Some((civ, DeepMindView::of(view.scenario(), &view.shown().present, pending, civ)?));
    let Some((civ, mind)) = chosen(panel).and_then(mind_of) else {
        let hint = "These rulers have plain minds. Choose deep ones under Worlds, or start with --mind deep.";
        ui.label(theme::world_text(hint).color(ink::MUTED));
        return;
    };
    ui.spacing_mut().item_spacing.x = 12.0;
    ui.columns_const(|[feelings, goals, talk, memory]| {
        column(feelings, "feelings", |ui| inner_state::feelings(ui, &mind, civ));
        column(goals, "goals", |ui| goals::show(ui, panel, &mind, civ));
        talk::field(talk, panel, civ);
        column(talk, "talk", |ui| talk::show(ui, &mind));
        column(memory, "memory", |ui| inner_state::memory(ui, &mind, civ));
    });
}

fn column(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().id_salt(name).auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 5.0;
        // A column would otherwise stretch each line of its text to the full width.
        ui.vertical(contents);
    });
}

fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(4.0);
    ui.label(theme::small_text(title).color(ink::GOLD));
}

fn words(ui: &mut Ui, quote: &Quote) {
    let mut job = LayoutJob::default();
    theme::append_quote(&mut job, quote, FontId::new(14.0, fonts::serif()));
    ui.add(Label::new(job).wrap());
}
