//! The Mind tab: one deep ruler's feelings, goals, talk and memory, side by side.

mod facts;
mod goals;
mod inner;
mod talk;

use bevy_egui::egui::text::LayoutJob;
use bevy_egui::egui::{FontId, Label, ScrollArea, Ui};

use super::{Board, fonts, theme};
use crate::history::Quote;
use crate::history::psyche::Portrait;
use crate::view::palette::ink;
use crate::world::CivId;

/// What the tab remembers.
#[derive(Default)]
pub struct Audience {
    /// The first deep ruler, unless another was chosen.
    pub civ: Option<CivId>,
    pub text: String,
    /// The words stay until they are safely saved.
    pub is_sent: bool,
}

fn deep_rulers(board: &Board) -> Vec<CivId> {
    let (scenario, present) = (board.story().scenario(), &board.story().shown().present);
    scenario
        .civs()
        .filter(|civ| present.is_deep(scenario, *civ) || present.court(*civ).psyche.is_some())
        .collect()
}

fn chosen(board: &Board) -> Option<CivId> {
    let rulers = deep_rulers(board);
    board.desk.audience.civ.filter(|civ| rulers.contains(civ)).or(rulers.first().copied())
}

/// The choice of ruler, for the dock's heading, which is laid out from the right.
pub fn pick(ui: &mut Ui, board: &mut Board) {
    let shown = chosen(board);
    for civ in deep_rulers(board).into_iter().rev() {
        if ui.selectable_label(shown == Some(civ), theme::realm_name(board.story().scenario(), civ)).clicked()
        {
            board.desk.audience.civ = Some(civ);
        }
    }
}

pub fn show(ui: &mut Ui, board: &mut Board) {
    let story = board.story();
    let pending = story.pending_shown();
    let portrait = |civ| Some((civ, Portrait::of(story.scenario(), &story.shown().present, pending, civ)?));
    let Some((civ, portrait)) = chosen(board).and_then(portrait) else {
        let hint = "These rulers have plain minds. Choose deep ones under Worlds, or start with --mind deep.";
        ui.label(theme::voice(hint).color(ink::MUTED));
        return;
    };
    ui.spacing_mut().item_spacing.x = 12.0;
    ui.columns_const(|[feelings, goals, talk, memory]| {
        column(feelings, "feelings", |ui| inner::feelings(ui, &portrait, civ));
        column(goals, "goals", |ui| goals::show(ui, board, &portrait, civ));
        talk::field(talk, board, civ);
        column(talk, "talk", |ui| talk::show(ui, &portrait));
        column(memory, "memory", |ui| inner::memory(ui, &portrait, civ));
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
    ui.label(theme::aside(title).color(ink::GOLD));
}

fn words(ui: &mut Ui, quote: &Quote) {
    let mut job = LayoutJob::default();
    theme::append_quote(&mut job, quote, FontId::new(14.0, fonts::serif()));
    ui.add(Label::new(job).wrap());
}
