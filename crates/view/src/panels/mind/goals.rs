//! Draws a ruler's goals, and the Architect's verdicts on them.

use bevy_egui::egui::Ui;
use gilded_void_core::history::deep_mind::{DeepMindView, GoalState, GoalView};
use gilded_void_core::history::{Command, CommandKind, GoalVerdict};
use gilded_void_core::world::CivId;

use super::{heading, words};
use crate::palette::ink;
use crate::panels::{PanelContext, UiAction, theme};

pub fn show(ui: &mut Ui, panel: &mut PanelContext, mind: &DeepMindView, civ: CivId) {
    heading(ui, "GOALS");
    if mind.goals.is_empty() {
        ui.label(theme::small_text(
            "None yet. Tell the ruler what to do, or wait for a drive or a dream to.",
        ));
    }
    for goal in &mind.goals {
        let color = match goal.state {
            GoalState::Active => ink::realm(civ),
            GoalState::Proposed | GoalState::Done => ink::GOLD,
            GoalState::Failed => ink::DANGER,
            _ => ink::MUTED,
        };
        ui.horizontal_wrapped(|ui| {
            ui.label(
                theme::small_text(format!("{} {}", goal.id, goal.state.name().to_uppercase())).color(color),
            );
            ui.label(theme::small_text(&goal.origin));
        });
        words(ui, &goal.words.excerpt(160));
        ui.label(theme::small_text(if goal.is_open {
            goal.terms()
        } else {
            format!("Year {}: {}", goal.tick, goal.reason)
        }));
        if goal.is_open && panel.view().is_live() && panel.offers_commands() {
            let verdict = verdicts(ui, goal);
            panel.actions.extend(verdict.map(|verdict| {
                UiAction::Command(Command { to: vec![civ], kind: CommandKind::Judge(goal.id, verdict) })
            }));
        }
        ui.separator();
    }
}

fn verdicts(ui: &mut Ui, goal: &GoalView) -> Option<GoalVerdict> {
    if let Some(verdict) = goal.verdict_waiting {
        ui.label(theme::small_text(format!("To be {} next year", verdict.state().name())).color(ink::GOLD));
        return None;
    }
    let buttons = |ui: &mut Ui| {
        let approved = goal.state == GoalState::Proposed && ui.small_button("Approve").clicked();
        ui.small_button("Reject")
            .clicked()
            .then_some(GoalVerdict::Reject)
            .or(approved.then_some(GoalVerdict::Approve))
    };
    ui.horizontal(buttons).inner
}
