//! Handles the keys that the camera does not, and draws the list of all keys.

use bevy_egui::egui::{Context, Event, Grid, Key, RichText};
use gilded_void_core::world::Tick;

use super::close_look::CloseLook;
use super::{CaptureAction, PanelContext, UiAction, theme};

use crate::palette::ink;
use crate::world_view::Speed;

const HELP: [(&str, &str); 22] = [
    ("Click a realm", "Decree; in a past year, fork"),
    ("Click a number", "See why it changed"),
    ("Click an envelope or a name", "Read a letter, or of a citizen"),
    ("Click a ruin", "Read of its fall"),
    ("Click an order, creed or tale", "See its prompt and raw reply"),
    ("Drag, or arrows", "Orbit"),
    ("Right-drag, Shift-drag, or W A S D", "Pan"),
    ("Scroll, pinch, or Q E", "Zoom"),
    ("R", "Reset the view"),
    ("Space", "Pause or play"),
    ("N", "Next scene"),
    ("O", "Open the year's next letter"),
    ("M", "Mute"),
    ("1 2 3", "Speed"),
    (", and .", "A year back or on"),
    ("L", "Return to the live year"),
    ("H", "Hide the panels"),
    ("P", "Save a screenshot"),
    ("V", "Start or stop recording"),
    ("K", "Pin the scene for the film"),
    ("C", "Give the director the camera"),
    ("Esc", "Close a box"),
];

pub fn handle_keys(ctx: &Context, panel: &mut PanelContext) {
    let keys = keys_pressed(ctx);
    let pressed = |key| keys.contains(&key);
    let ui_state = &mut panel.ui_state;
    if pressed(Key::Escape) {
        (ui_state.draft, ui_state.chooser, ui_state.inspected, ui_state.shows_help) =
            (None, None, None, false);
        (ui_state.close_look, ui_state.attention.recap) = (None, None);
    }
    if ui_state.is_typing() {
        return;
    }
    ui_state.settings.is_muted ^= pressed(Key::M);
    ui_state.hidden ^= pressed(Key::H);
    ui_state.shows_help ^= pressed(Key::Questionmark) || pressed(Key::F1);
    if pressed(Key::O) {
        ui_state.close_look = CloseLook::next_letter(&panel.playback.main, ui_state.close_look.as_ref());
    }
    let cursor = panel.playback.main.cursor();
    let bindings = [
        (Key::Space, UiAction::TogglePlay),
        (Key::N, UiAction::SkipBeat),
        (Key::Num1, UiAction::Speed(Speed::Normal)),
        (Key::Num2, UiAction::Speed(Speed::Fast)),
        (Key::Num3, UiAction::Speed(Speed::Max)),
        (Key::Comma, UiAction::Seek(cursor.minus(1))),
        (Key::Period, UiAction::Seek(cursor.next())),
        (Key::L, UiAction::Seek(Tick::LAST)),
        (Key::P, UiAction::Capture(CaptureAction::Screenshot)),
        (Key::V, UiAction::Capture(CaptureAction::ToggleRecording)),
        (Key::K, UiAction::Capture(CaptureAction::Pin)),
        (Key::C, UiAction::Direct),
    ];
    panel.actions.extend(bindings.into_iter().filter(|(key, _)| pressed(*key)).map(|(_, action)| action));
}

/// Ignores keys pressed with Ctrl, since Ctrl-C copies. Only the keys that step through the years repeat.
fn keys_pressed(ctx: &Context) -> Vec<Key> {
    let shortcut = |event: &Event| match *event {
        Event::Key { key, pressed: true, repeat, modifiers, .. } if !modifiers.command => {
            (!repeat || matches!(key, Key::Comma | Key::Period)).then_some(key)
        }
        _ => None,
    };
    ctx.input(|input| input.events.iter().filter_map(shortcut).collect())
}

pub fn show_help(ctx: &Context, panel: &mut PanelContext) {
    let is_local = panel.view().is_local();
    panel.ui_state.shows_help = panel.ui_state.shows_help
        && theme::dialog(ctx, "Keys", 430.0, |ui| {
            Grid::new("keys").spacing([18.0, 4.0]).show(ui, |ui| {
                for (key, effect) in
                    HELP.into_iter().filter(|(key, _)| is_local || !["P", "V", "K"].contains(key))
                {
                    ui.label(RichText::new(key).color(ink::GOLD));
                    ui.label(effect);
                    ui.end_row();
                }
            });
        });
}
