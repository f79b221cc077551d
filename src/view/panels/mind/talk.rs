//! Speaking with a ruler.

use bevy_egui::egui::{FontId, Key, TextEdit, Ui};

use super::{heading, words};
use crate::history::psyche::Portrait;
use crate::history::{Command, Will};
use crate::view::palette::ink;
use crate::view::panels::{Board, Intent, fonts, theme};
use crate::world::CivId;

pub fn field(ui: &mut Ui, board: &mut Board, civ: CivId) {
    if !board.story().is_live() || board.desk.is_picture {
        return;
    }
    heading(ui, "TALK");
    let audience = &mut board.desk.audience;
    let edit = TextEdit::singleline(&mut audience.text).font(FontId::new(14.0, fonts::serif()));
    let field = ui.add(edit.hint_text("Speak, and press Enter…").desired_width(f32::INFINITY));
    if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !audience.is_sent {
        audience.is_sent = true;
        board
            .intents
            .push(Intent::Command(Command { to: vec![civ], will: Will::Say(audience.text.clone()) }));
    }
}

/// Newest first, so that an answer appears under the field.
pub fn show(ui: &mut Ui, portrait: &Portrait) {
    let said = |ui: &mut Ui, message: &str, remark: String| {
        ui.label(theme::voice(message).size(14.0).color(ink::GOLD));
        ui.label(theme::aside(remark));
    };
    for message in portrait.waiting.iter().rev() {
        said(ui, message, "It is heard when the next year begins.".into());
        ui.separator();
    }
    for talk in portrait.talks.iter().rev() {
        said(
            ui,
            &talk.message,
            format!("Year {}, taken as {}", talk.tick, talk.intent.taken(talk.is_heuristic)),
        );
        words(ui, &talk.answer);
        ui.separator();
    }
    if !portrait.dreams.is_empty() {
        heading(ui, "DREAMS");
    }
    for dream in &portrait.dreams {
        ui.label(theme::aside(format!("Year {}", dream.tick)).color(ink::DREAD));
        words(ui, &dream.words);
    }
}
