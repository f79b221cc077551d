//! The year, the throne, the speed, what the world is waiting for, and who is speaking.

use bevy_egui::egui::{Align, Context, Label, Layout, Rect, RichText, Ui};
use egui_phosphor::regular as icon;

use super::chooser::Chooser;
use super::{Board, Intent, studio, theme};
use crate::history::Phase;
use crate::view::Quality;
use crate::view::palette::ink;
use crate::view::story::{Speed, Stories};

pub fn show(ctx: &Context, board: &mut Board, rect: Rect) {
    theme::panel(ctx, "top bar", rect, |ui, _| {
        ui.horizontal_centered(|ui| {
            let story = board.story();
            let world = &story.shown().present.world;
            ui.label(RichText::new(format!("Year {}", world.tick)).heading().color(ink::GOLD));
            ui.label(match world.throne {
                Some(civ) => theme::voice(format!("{} holds the throne", story.scenario().name_of(civ)))
                    .color(ink::realm(civ)),
                None => theme::voice("The throne stands empty").color(ink::MUTED),
            });
            if !board.desk.is_picture {
                ui.add_space((300.0 - ui.min_rect().width()).max(8.0));
                speed(ui, board);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if !board.desk.is_picture {
                    menus(ui, board);
                }
                ui.label(theme::aside(story.shown().speaker()))
                    .on_hover_text("The share of all decisions that a model made itself");
                if !board.desk.is_picture {
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        ui.add(
                            Label::new(RichText::new(activity(board.stories)).color(ink::MUTED)).truncate(),
                        )
                    });
                }
            });
        });
    });
}

fn speed(ui: &mut Ui, board: &mut Board) {
    let label = if board.stories.is_playing() {
        format!("{} Pause", icon::PAUSE)
    } else {
        format!("{} Play", icon::PLAY)
    };
    if ui.add(bevy_egui::egui::Button::new(label).min_size([66.0, 0.0].into())).clicked() {
        board.intents.push(Intent::TogglePlay);
    }
    for speed in Speed::ALL {
        if ui.selectable_label(board.stories.speed == speed, speed.label()).clicked() {
            board.intents.push(Intent::Speed(speed));
        }
    }
    if board.story().status.is_model_bound && board.story().is_live() && !board.stories.paused {
        ui.label(theme::aside("limited by the model").color(ink::GOLD));
    }
}

fn menus(ui: &mut Ui, board: &mut Board) {
    if ui.button(icon::QUESTION).on_hover_text("Keys").clicked() {
        board.desk.shows_help ^= true;
    }
    ui.menu_button("Quality", |ui| {
        for quality in Quality::ALL {
            if ui.selectable_label(board.quality == quality, quality.name()).clicked() {
                board.intents.push(Intent::Quality(quality));
            }
        }
    });
    studio::buttons(ui, board);
    if ui.button("Worlds").clicked() {
        board.desk.chooser = Some(Chooser::new(board.story()));
    }
}

/// What time is waiting for.
fn activity(stories: &Stories) -> String {
    let (story, status) = (&stories.main, &stories.main.status);
    if let Some(twin) = stories.twin.as_ref().filter(|twin| twin.live.tick() < story.live.tick()) {
        return format!("The twin has reached year {}", twin.live.tick());
    }
    if !story.is_live() {
        return format!("Replay, with no model. The world is in year {}", story.live.tick());
    }
    let thinking: Vec<&str> = story
        .scenario()
        .civs()
        .filter(|civ| status.thinking[civ.index()])
        .map(|civ| story.scenario().name_of(civ))
        .collect();
    let waiting = match &status.phase {
        _ if !status.outages.is_empty() => return "Waiting for the model server".into(),
        None | Some(Phase::Downloading { .. } | Phase::Loading { .. }) => return "Waking the rulers".into(),
        Some(Phase::Paused) => return "Paused".into(),
        Some(Phase::Finished) => return "The world has stopped".into(),
        Some(Phase::Praying { .. }) => return "Waiting for your answer".into(),
        Some(Phase::Resting) => return String::new(),
        Some(Phase::Deciding) if thinking.is_empty() => "Measuring the creeds".into(),
        Some(Phase::Deciding) => format!("Waiting for {} to decide", thinking.join(" and ")),
        Some(Phase::LastWords) => "Waiting for a ruler's last words".into(),
        Some(Phase::Summarizing) => "Waiting for the historian".into(),
        Some(Phase::Narrating) => "Waiting for the chronicler".into(),
    };
    match status.since.elapsed().as_secs() {
        0..3 => waiting,
        seconds => format!("{waiting} ({seconds} s)"),
    }
}
