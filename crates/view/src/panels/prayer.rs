//! Draws a waiting prayer, with answers that fit what is wrong in the realm.

use bevy_egui::egui::{Button, RichText, Ui};
use egui_phosphor::regular as icon;
use gilded_void_core::history::{Command, CommandKind, Countdown, PRAYER_WAIT, ruler_of};
use gilded_void_core::world::{CivId, Tick};

use super::{PanelContext, UiAction, theme};
use crate::Access;
use crate::answers::prayer_answers;
use crate::palette::ink;

pub fn show(ui: &mut Ui, panel: &mut PanelContext, realms: &[CivId], countdown: Countdown) {
    realms.iter().for_each(|civ| one_prayer(ui, panel, *civ));
    theme::meter(ui, countdown.left().div_duration_f32(PRAYER_WAIT), ink::PRAYER);
    ui.horizontal(|ui| {
        if panel.view().access != Access::RemoteWatcher && ui.button("Stay silent").clicked() {
            panel.actions.push(UiAction::Silence);
        }
        ui.label(theme::small_text(match countdown {
            Countdown::Running { .. } => {
                format!("The world waits {} s", countdown.left().as_secs_f32().ceil())
            }
            Countdown::Stopped { .. } => "The prayer waits for as long as the world is paused".into(),
        }));
    });
}

fn one_prayer(ui: &mut Ui, panel: &mut PanelContext, civ: CivId) {
    let (view, realm) = (panel.view(), panel.view().live.present.world.realm(civ));
    ui.label(
        RichText::new(format!("{} {} prays", icon::HANDS_PRAYING, ruler_of(view.scenario(), civ, realm)))
            .color(ink::PRAYER),
    );
    if let Some(prayer) = view.live.year.as_ref().and_then(|year| year.realm(civ).prayer.as_ref()) {
        theme::quotation(ui, prayer.text.as_deref(), &prayer.provenance, &mut panel.ui_state.inspected);
    }
    if view.access == Access::RemoteWatcher {
        return;
    }
    // A second click must not give the answer twice.
    let is_unanswered = panel.ui_state.answered_prayers[civ.index()] != Some(view.live.tick());
    ui.horizontal_wrapped(|ui| {
        for (label, kind) in prayer_answers(view, civ) {
            let symbol = if matches!(kind, CommandKind::Decree(_)) { icon::SCROLL } else { icon::GRAINS };
            if ui.add_enabled(is_unanswered, Button::new(format!("{symbol} {label}"))).clicked() {
                panel.ui_state.answered_prayers[civ.index()] = Some(view.live.tick());
                panel.actions.push(UiAction::Command(Command { to: vec![civ], kind }));
            }
        }
        if ui.button("Answer in my own words").clicked() {
            panel.actions.extend((!view.is_live()).then_some(UiAction::Seek(Tick::LAST)));
            panel.ui_state.open_draft(civ);
        }
    });
}
