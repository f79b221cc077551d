//! Draws what stands above the island: the label of a recording, and hints that are each shown once.

use bevy_egui::egui::{Align2, Area, Context, Id, Order, Pos2, Rect, RichText, Stroke, Ui};
use egui_phosphor::regular as icon;
use gilded_void_core::world::scenario::BackendKind;
use gilded_void_text::short_model_name;

use super::{PanelContext, UiAction, theme};
use crate::palette::ink;
use crate::world_view::WorldView;

const SHOWN_SECONDS: f64 = 14.0;
const SECONDS_BETWEEN: f64 = 25.0;

struct Hint {
    /// Stored in the settings once it has been seen.
    name: &'static str,
    text: &'static str,
    is_due: fn(&WorldView) -> bool,
}

const HINTS: [Hint; 4] = [
    Hint {
        name: "decree",
        text: "You are the Architect. Click a realm to give its ruler a law.",
        is_due: |view| view.shown().year.is_some() && view.takes_commands(),
    },
    Hint {
        name: "letter",
        text: "Click a rider's envelope to read the letter beside its writer's private thought.",
        is_due: |view| {
            view.shown().year.iter().flat_map(|year| &year.realms).any(|it| it.decision.letter.is_some())
        },
    },
    Hint {
        name: "causes",
        text: "Click any number on a card to see why it changed.",
        is_due: |view| view.shown().tick().0 >= 2,
    },
    Hint {
        name: "timeline",
        text: "Drag along the timeline to visit the past. A law given there starts a what-if.",
        is_due: |view| view.shown().tick().0 >= 5 && !view.is_recording && view.is_local(),
    },
];

pub fn show(ctx: &Context, panel: &mut PanelContext, island_area: Rect) {
    let mut top = island_area.center_top();
    if panel.view().is_recording {
        top.y = plate(ctx, "recording", top, |ui| recording_label(ui, panel)).bottom() + 4.0;
    }
    if !panel.ui_state.hidden && panel.playback.waiting.is_none() {
        hint(ctx, panel, top);
    }
}

fn plate(ctx: &Context, name: &str, top: Pos2, contents: impl FnOnce(&mut Ui)) -> Rect {
    let area = Area::new(Id::new(name)).order(Order::Foreground).pivot(Align2::CENTER_TOP).fade_in(false);
    let frame = theme::glass().stroke(Stroke::new(1.0, ink::OLD_GOLD));
    area.fixed_pos(top)
        .show(ctx, |ui| {
            frame.show(ui, |ui| {
                ui.set_max_width(theme::fitted_width(ctx, 640.0));
                ui.horizontal_wrapped(contents)
            })
        })
        .response
        .rect
}

fn recording_label(ui: &mut Ui, panel: &mut PanelContext) {
    let assignment = panel.view().live.present.assignment.as_ref();
    let rulers = assignment.map_or(String::new(), |it| match it.sovereign.backend {
        BackendKind::Scripted => "The rulers follow a script.".into(),
        _ => format!("The rulers are {}, unedited.", short_model_name(&it.sovereign.model)),
    });
    ui.label(RichText::new(format!("{} A recording", icon::FILM_STRIP)).color(ink::GOLD));
    ui.label(rulers);
    if panel.playback.waiting.is_none()
        && panel.view().is_local()
        && ui.button("Take over from here").clicked()
    {
        panel.actions.push(UiAction::Fork(None));
    }
}

fn hint(ctx: &Context, panel: &mut PanelContext, top: Pos2) {
    let (view, ui_state, now) = (panel.view(), &mut *panel.ui_state, ctx.input(|input| input.time));
    let is_new = |hint: &&Hint| !ui_state.settings.hints_seen.contains(hint.name) && (hint.is_due)(view);
    if ui_state.hint.is_none_or(|(_, until)| now > until + SECONDS_BETWEEN)
        && let Some(hint) = HINTS.iter().find(is_new)
    {
        ui_state.settings.hints_seen.insert(hint.name.into());
        ui_state.hint = Some((hint.text, now + SHOWN_SECONDS));
    }
    if let Some((text, until)) = ui_state.hint.as_mut().filter(|(_, until)| now < *until) {
        plate(ctx, text, top, |ui| {
            ui.label(format!("{} {text}", icon::LIGHTBULB));
            if ui.small_button("Got it").clicked() {
                *until = now;
            }
        });
    }
}
