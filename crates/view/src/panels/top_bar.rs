//! Draws the top bar: the year, the throne, the speed, what the world is waiting for, and the model in use.

use bevy_egui::egui::{Align, Context, Label, Layout, Rect, RichText, Ui};
use egui_phosphor::regular as icon;
use gilded_void_core::history::EnginePhase;

use super::world_chooser::WorldChooser;
use super::{PanelContext, UiAction, capture_controls, settings_menu, theme};

use crate::palette::ink;
use crate::world_view::{Playback, Speed};

pub fn show(ctx: &Context, panel: &mut PanelContext, rect: Rect) {
    theme::panel(ctx, "top bar", rect, |ui, _| {
        ui.horizontal_centered(|ui| {
            let view = panel.view();
            let world = &view.shown().present.world;
            ui.label(RichText::new(format!("Year {}", world.tick)).heading().color(ink::GOLD));
            ui.label(match panel.throne() {
                Some(civ) => {
                    theme::world_text(format!("{} holds the island's throne", view.scenario().name_of(civ)))
                        .color(ink::realm(civ))
                }
                None => theme::world_text("The throne stands empty").color(ink::MUTED),
            });
            if !panel.ui_state.is_offscreen {
                ui.add_space((320.0 - ui.min_rect().width()).max(8.0));
                speed(ui, panel);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if !panel.ui_state.is_offscreen {
                    menus(ui, panel);
                }
                ui.label(theme::small_text(view.shown().model_summary()))
                    .on_hover_text("The share of all decisions that a model made itself");
                if let Some(used) = view.status.tokens_used {
                    ui.label(theme::small_text(format!("{} tokens", gilded_void_text::grouped(used))))
                        .on_hover_text("Read and written since the world was opened");
                }
                if !panel.ui_state.is_offscreen {
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        ui.add(
                            Label::new(RichText::new(activity(panel.playback)).color(ink::MUTED)).truncate(),
                        )
                    });
                }
            });
        });
    });
}

pub fn speed(ui: &mut Ui, panel: &mut PanelContext) {
    let label = if panel.playback.is_playing() {
        format!("{} Pause", icon::PAUSE)
    } else {
        format!("{} Play", icon::PLAY)
    };
    if ui.add(bevy_egui::egui::Button::new(label).min_size([66.0, 0.0].into())).clicked() {
        panel.actions.push(UiAction::TogglePlay);
    }
    // A remote world keeps its own pace.
    let has_speeds = panel.view().is_local() || !panel.view().is_live();
    for speed in Speed::ALL.into_iter().filter(|_| has_speeds) {
        if ui.selectable_label(panel.playback.speed == speed, speed.label()).clicked() {
            panel.actions.push(UiAction::Speed(speed));
        }
    }
    if panel.view().status.is_model_bound
        && panel.view().is_live()
        && !panel.playback.paused
        && panel.playback.stage.is_idle()
    {
        ui.label(theme::small_text("limited by the model").color(ink::GOLD));
    }
}

fn menus(ui: &mut Ui, panel: &mut PanelContext) {
    if ui.button(icon::QUESTION).on_hover_text("Keys").clicked() {
        panel.ui_state.shows_help ^= true;
    }
    settings_menu::show(ui, panel);
    if !panel.view().is_local() {
        return;
    }
    capture_controls::buttons(ui, panel);
    if ui.button("Worlds").clicked() {
        panel.ui_state.chooser = Some(WorldChooser::new(panel.view()));
    }
}

/// Describes what the world is waiting for.
fn activity(playback: &Playback) -> String {
    let (view, status) = (&playback.main, &playback.main.status);
    if let Some(twin) = playback.twin.as_ref().filter(|twin| twin.live.tick() < view.live.tick()) {
        return format!("The twin has reached year {}", twin.live.tick());
    }
    if view.is_recording {
        return String::new();
    }
    if !view.is_live() {
        return format!("A replay. The world is in year {}", view.live.tick());
    }
    if !playback.stage.is_idle() && status.outages.is_empty() {
        return if playback.paused { "Paused".into() } else { String::new() };
    }
    let thinking: Vec<&str> = view
        .scenario()
        .civs()
        .filter(|civ| status.thinking[civ.index()])
        .map(|civ| view.scenario().name_of(civ))
        .collect();
    let waiting = match &status.phase {
        _ if !status.outages.is_empty() => {
            return if view.is_local() { "Waiting for the model server" } else { "Waiting for the server" }
                .into();
        }
        _ if status.question.is_some() => return "Waiting for your choice".into(),
        None | Some(EnginePhase::Downloading { .. } | EnginePhase::Loading { .. }) => {
            return "Waking the rulers".into();
        }
        Some(EnginePhase::Paused) => return "Paused".into(),
        Some(EnginePhase::Finished) => return "The world has stopped".into(),
        Some(EnginePhase::Praying { .. }) => return "Waiting for your answer".into(),
        Some(EnginePhase::Resting) => return String::new(),
        Some(EnginePhase::Deciding) if !view.is_local() => "Waiting for the rulers".into(),
        Some(EnginePhase::Deciding) if thinking.is_empty() => "Measuring the creeds".into(),
        Some(EnginePhase::Deciding) => format!("Waiting for {} to decide", thinking.join(" and ")),
        Some(EnginePhase::LastWords) => "Waiting for a ruler's last words".into(),
        Some(EnginePhase::Summarizing) => "Waiting for the historian".into(),
        Some(EnginePhase::Narrating) => "Waiting for the chronicler".into(),
    };
    match status.since.elapsed().as_secs() {
        0..3 => waiting,
        seconds => format!("{waiting} ({seconds} s)"),
    }
}
