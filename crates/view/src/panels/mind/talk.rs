//! Draws the field for speaking with a ruler, its answers and its dreams.

use bevy_egui::egui::{FontId, Key, TextEdit, Ui};
use gilded_void_core::history::deep_mind::DeepMindView;
use gilded_void_core::history::{Command, CommandKind};
use gilded_void_core::world::CivId;

use super::{heading, words};
use crate::palette::ink;
use crate::panels::{PanelContext, UiAction, fonts, theme};

pub fn field(ui: &mut Ui, panel: &mut PanelContext, civ: CivId) {
    if !panel.view().is_live() || !panel.offers_commands() {
        return;
    }
    heading(ui, "TALK");
    let mind_tab = &mut panel.ui_state.mind_tab;
    let edit = TextEdit::singleline(&mut mind_tab.text).font(FontId::new(14.0, fonts::serif()));
    let field = ui.add(edit.hint_text("Speak, and press Enter…").desired_width(f32::INFINITY));
    if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !mind_tab.is_sent {
        mind_tab.is_sent = true;
        panel.actions.push(UiAction::Command(Command {
            to: vec![civ],
            kind: CommandKind::Say(mind_tab.text.clone()),
        }));
    }
}

/// Newest first, so that an answer appears under the field.
pub fn show(ui: &mut Ui, mind: &DeepMindView) {
    let show_message = |ui: &mut Ui, message: &str, remark: String| {
        ui.label(theme::world_text(message).size(14.0).color(ink::GOLD));
        ui.label(theme::small_text(remark));
    };
    for message in mind.waiting.iter().rev() {
        show_message(ui, message, "It is heard when the next year begins.".into());
        ui.separator();
    }
    for talk in mind.talks.iter().rev() {
        show_message(
            ui,
            &talk.message,
            format!("Year {}, taken as {}", talk.tick, talk.intent.label(talk.is_heuristic)),
        );
        words(ui, &talk.answer);
        ui.separator();
    }
    if !mind.dreams.is_empty() {
        heading(ui, "DREAMS");
    }
    for dream in &mind.dreams {
        ui.label(theme::small_text(format!("Year {}", dream.tick)).color(ink::DREAD));
        words(ui, &dream.words);
    }
}
