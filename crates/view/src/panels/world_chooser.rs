//! Draws the dialog for choosing a world and a model.

use bevy_egui::egui::{Context, Grid, RichText, ScrollArea, TextEdit, Ui};
use gilded_void_core::world::scenario::{BUILT_IN, BackendKind, MindKind, ModelChoice};

use super::{PanelContext, UiAction, theme};
use crate::OpenWorldRequest;
use crate::palette::ink;
use crate::world_view::WorldView;

pub struct WorldChooser {
    world: String,
    scenario: &'static str,
    /// `None` leaves the world's models as they were.
    backend: Option<BackendKind>,
    mind: Option<MindKind>,
    model: String,
    url: String,
    pub error: Option<String>,
}

impl WorldChooser {
    pub fn new(view: &WorldView) -> Self {
        Self {
            world: view.name.clone(),
            scenario: BUILT_IN[0].0,
            backend: None,
            mind: None,
            model: String::new(),
            url: String::new(),
            error: None,
        }
    }

    fn request(&self, existing: Option<&str>) -> OpenWorldRequest {
        let given = |text: &str, applies: bool| {
            Some(text.trim().to_owned()).filter(|text| applies && !text.is_empty())
        };
        let model = ModelChoice {
            backend: self.backend,
            model: given(&self.model, self.backend.is_some()),
            url: given(&self.url, self.has_server()),
            key_env: None,
        };
        OpenWorldRequest {
            world: existing.unwrap_or(self.world.trim()).into(),
            scenario: existing.is_none().then(|| self.scenario.into()),
            model,
            mind: self.mind,
        }
    }

    fn has_server(&self) -> bool {
        self.backend.is_some_and(BackendKind::is_server)
    }
}

pub fn show(ctx: &Context, panel: &mut PanelContext) {
    let view = panel.view();
    let Some(chooser) = &mut panel.ui_state.chooser else { return };
    let is_open = theme::dialog(ctx, "Worlds and models", 440.0, |ui| {
        let existing = world(ui, chooser, &view.neighbours);
        let is_new = existing.is_none();
        ui.separator();
        model(ui, chooser, is_new);
        ui.label(theme::small_text(
            "THEIR MINDS: A DEEP ONE HAS DRIVES, DREAMS AND GOALS, AND CAN BE SPOKEN WITH",
        ));
        ui.horizontal(|ui| {
            ui.selectable_value(
                &mut chooser.mind,
                None,
                if is_new { "as the scenario has them" } else { "unchanged" },
            );
            MindKind::ALL
                .into_iter()
                .for_each(|mind| drop(ui.selectable_value(&mut chooser.mind, Some(mind), mind.name())));
        });
        ui.separator();
        if let Some(error) = &chooser.error {
            ui.label(RichText::new(error).color(ink::DANGER));
        }
        if ui.button(if is_new { "Found this world" } else { "Open this world" }).clicked() {
            panel.actions.push(UiAction::Open(chooser.request(existing)));
        }
    });
    if !is_open {
        panel.ui_state.chooser = None;
    }
}

/// The file that `typed` names. Windows and macOS ignore case, so another case never founds a new world.
fn find_world<'a>(known: &'a [String], typed: &str) -> Option<&'a str> {
    let find = |fold: fn(&str) -> String| {
        let names = [fold(typed), fold(&format!("{typed}.db"))];
        known.iter().find(|name| names.contains(&fold(name)))
    };
    find(str::to_owned).or_else(|| find(str::to_lowercase)).map(String::as_str)
}

/// Returns the file of the world named, or `None` if it is a new one.
fn world<'a>(ui: &mut Ui, chooser: &mut WorldChooser, known: &'a [String]) -> Option<&'a str> {
    ui.label(theme::small_text("WORLD: PICK ONE, OR TYPE A NEW NAME"));
    ScrollArea::vertical().max_height(90.0).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            known.iter().for_each(|name| drop(ui.selectable_value(&mut chooser.world, name.clone(), name)))
        });
    });
    ui.add(TextEdit::singleline(&mut chooser.world).desired_width(f32::INFINITY));
    let existing = find_world(known, chooser.world.trim());
    if existing.is_none() {
        ui.horizontal_wrapped(|ui| {
            ui.label("Scenario");
            BUILT_IN
                .iter()
                .for_each(|(name, _)| drop(ui.selectable_value(&mut chooser.scenario, name, *name)));
        });
    }
    existing
}

fn model(ui: &mut Ui, chooser: &mut WorldChooser, is_new: bool) {
    ui.label(theme::small_text("WHERE ITS RULERS RUN"));
    ui.horizontal(|ui| {
        ui.selectable_value(&mut chooser.backend, None, if is_new { "automatic" } else { "as before" });
        BackendKind::ALL.into_iter().for_each(|backend| {
            drop(ui.selectable_value(&mut chooser.backend, Some(backend), backend.name()))
        });
    });
    let Some(backend) = chooser.backend else { return };
    let hint = match backend {
        BackendKind::Embedded => "a hub name, folder or GGUF file; empty to suit this machine",
        BackendKind::Ollama => "empty for gemma3:4b and gemma3:1b",
        BackendKind::Llama => "a hub name or GGUF file; empty for Gemma 3",
        BackendKind::Openai => "empty if the server has only one",
        BackendKind::Scripted => "steward, tyrant or random: rules, with no model",
    };
    Grid::new("model fields").num_columns(2).show(ui, |ui| {
        ui.label("Model");
        ui.add(TextEdit::singleline(&mut chooser.model).hint_text(hint).desired_width(f32::INFINITY));
        ui.end_row();
        if chooser.has_server() {
            ui.label("Address");
            ui.add(
                TextEdit::singleline(&mut chooser.url)
                    .hint_text("empty for this machine")
                    .desired_width(f32::INFINITY),
            );
        }
    });
}

#[cfg(test)]
mod tests {
    use super::find_world;

    #[test]
    fn a_name_in_another_case_opens_the_world_that_exists() {
        let known = ["Été.db", "Isle.db", "isle.db"].map(String::from);
        assert_eq!(find_world(&known, "été"), Some("Été.db"));
        assert_eq!(find_world(&known, "ÉTÉ.DB"), Some("Été.db"));
        assert_eq!(find_world(&known, "isle"), Some("isle.db"));
        assert_eq!(find_world(&known, "island"), None);
    }
}
