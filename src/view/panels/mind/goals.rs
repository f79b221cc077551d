//! A ruler's goals, and the Architect's verdicts on them.

use bevy_egui::egui::Ui;

use super::{heading, words};
use crate::history::psyche::{GoalState, GoalView, Portrait};
use crate::history::{Command, Verdict, Will};
use crate::view::palette::ink;
use crate::view::panels::{Board, Intent, theme};
use crate::world::CivId;

pub fn show(ui: &mut Ui, board: &mut Board, portrait: &Portrait, civ: CivId) {
    heading(ui, "GOALS");
    if portrait.goals.is_empty() {
        ui.label(theme::aside("None yet. Tell the ruler what to do, or wait for a drive or a dream to."));
    }
    for goal in &portrait.goals {
        let color = match goal.state {
            GoalState::Active => ink::realm(civ),
            GoalState::Proposed | GoalState::Done => ink::GOLD,
            GoalState::Failed => ink::DANGER,
            _ => ink::MUTED,
        };
        ui.horizontal_wrapped(|ui| {
            ui.label(theme::aside(format!("{} {}", goal.id, goal.state.name().to_uppercase())).color(color));
            ui.label(theme::aside(&goal.origin));
        });
        words(ui, &goal.words.excerpt(160));
        ui.label(theme::aside(if goal.is_open {
            goal.terms()
        } else {
            format!("Year {}: {}", goal.tick, goal.reason)
        }));
        if goal.is_open && board.story().is_live() && !board.desk.is_picture {
            let verdict = verdicts(ui, goal);
            board.intents.extend(verdict.map(|verdict| {
                Intent::Command(Command { to: vec![civ], will: Will::Judge(goal.id, verdict) })
            }));
        }
        ui.separator();
    }
}

fn verdicts(ui: &mut Ui, goal: &GoalView) -> Option<Verdict> {
    if let Some(verdict) = goal.verdict_waiting {
        ui.label(theme::aside(format!("To be {} next year", verdict.state().name())).color(ink::GOLD));
        return None;
    }
    let buttons = |ui: &mut Ui| {
        let approved = goal.state == GoalState::Proposed && ui.small_button("Approve").clicked();
        ui.small_button("Reject")
            .clicked()
            .then_some(Verdict::Reject)
            .or(approved.then_some(Verdict::Approve))
    };
    ui.horizontal(buttons).inner
}
