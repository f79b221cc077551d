//! The keys that are not the camera's, and the list of them all.

use bevy_egui::egui::{Context, Event, Grid, Key, RichText};

use super::{Board, Intent, theme};
use crate::view::film::Capture;
use crate::view::palette::ink;
use crate::view::story::Speed;
use crate::world::Tick;

const HELP: [(&str, &str); 16] = [
    ("Click a realm", "Decree; in a past year, fork"),
    ("Click a ruin", "Read of its fall"),
    ("Click an order, creed or tale", "See its prompt and raw reply"),
    ("Drag, or arrows", "Orbit"),
    ("Right-drag, Shift-drag, or W A S D", "Pan"),
    ("Scroll, pinch, or Q E", "Zoom"),
    ("R", "Reset the view"),
    ("Space", "Pause or play"),
    ("1 2 3", "Speed"),
    (", and .", "A year back or on"),
    ("L", "Return to the live year"),
    ("H", "Hide the panels"),
    ("P", "Save a screenshot"),
    ("V", "Start or stop recording"),
    ("C", "Give the director the camera"),
    ("Esc", "Close a box"),
];

pub fn obey(ctx: &Context, board: &mut Board) {
    let keys = keys_pressed(ctx);
    let pressed = |key| keys.contains(&key);
    let desk = &mut board.desk;
    if pressed(Key::Escape) {
        (desk.draft, desk.chooser, desk.inspected, desk.shows_help) = (None, None, None, false);
    }
    if desk.is_typing() {
        return;
    }
    desk.hidden ^= pressed(Key::H);
    desk.shows_help ^= pressed(Key::Questionmark) || pressed(Key::F1);
    let cursor = board.stories.main.cursor();
    let bindings = [
        (Key::Space, Intent::TogglePlay),
        (Key::Num1, Intent::Speed(Speed::Normal)),
        (Key::Num2, Intent::Speed(Speed::Fast)),
        (Key::Num3, Intent::Speed(Speed::Max)),
        (Key::Comma, Intent::Seek(cursor.minus(1))),
        (Key::Period, Intent::Seek(cursor.next())),
        (Key::L, Intent::Seek(Tick::LAST)),
        (Key::P, Intent::Capture(Capture::Screenshot)),
        (Key::V, Intent::Capture(Capture::ToggleRecording)),
        (Key::C, Intent::Capture(Capture::Direct)),
    ];
    board.intents.extend(bindings.into_iter().filter(|(key, _)| pressed(*key)).map(|(_, intent)| intent));
}

/// Ctrl-C is for copying, and of the keys that are held down only those that step through the years repeat.
fn keys_pressed(ctx: &Context) -> Vec<Key> {
    let shortcut = |event: &Event| match *event {
        Event::Key { key, pressed: true, repeat, modifiers, .. } if !modifiers.command => {
            (!repeat || matches!(key, Key::Comma | Key::Period)).then_some(key)
        }
        _ => None,
    };
    ctx.input(|input| input.events.iter().filter_map(shortcut).collect())
}

pub fn show_help(ctx: &Context, board: &mut Board) {
    board.desk.shows_help = board.desk.shows_help
        && theme::dialog(ctx, "Keys", 430.0, |ui| {
            Grid::new("keys").spacing([18.0, 4.0]).show(ui, |ui| {
                for (key, effect) in HELP {
                    ui.label(RichText::new(key).color(ink::GOLD));
                    ui.label(effect);
                    ui.end_row();
                }
            });
        });
}
