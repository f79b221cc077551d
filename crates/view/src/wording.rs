//! Puts a realm's figures and standing into plain words.

use gilded_void_core::history::{
    CommandKind, Deed, Founding, HistoryOverview, QueuedCommand, Wrong, WrongKind, YearView, deed_phrase,
};
use gilded_void_core::world::{ArchitectAct, Cause, CivId, Figure, Realm, Scenario, Tick};
use gilded_void_text::grouped;

pub fn figure_name(figure: Figure) -> &'static str {
    match figure {
        Figure::People => "people",
        Figure::Food => "food",
        Figure::Stability => "stability",
    }
}

pub fn amount(figure: Figure, value: f64) -> String {
    match figure {
        Figure::Stability => format!("{value:.2}"),
        Figure::People | Figure::Food => grouped(value.round() as u64),
    }
}

/// As "−0.12" or "+1,200".
pub fn signed(figure: Figure, change: f64) -> String {
    let size = amount(figure, change.abs());
    format!("{}{size}", if change < 0.0 && size != amount(figure, 0.0) { '−' } else { '+' })
}

pub fn causes(founding: &Founding, year_view: &YearView, civ: CivId, figure: Figure) -> Vec<Cause> {
    let Some(year) = &year_view.year else { return Vec::new() };
    let interventions = QueuedCommand::interventions(&year.commands);
    founding.rules().causes([&year_view.last_world, &year.world], &interventions, civ, figure)
}

/// As "This year: +12 people, −340 food, +0.08 stability."
pub fn changes(year_view: &YearView, civ: CivId) -> String {
    let [before, now] = [&year_view.last_world, &year_view.present.world].map(|world| world.realm(civ));
    let each = Figure::ALL.map(|it| match amount(it, it.of(now)) == amount(it, it.of(before)) {
        true => format!("the same {}", figure_name(it)),
        false => format!("{} {}", signed(it, it.of(now) - it.of(before)), figure_name(it)),
    });
    format!("This year: {}.", each.join(", "))
}

/// As ": −600 food, +0.08 stability", or nothing if the order changed no figure by itself.
pub fn effects_of_order(founding: &Founding, year_view: &YearView, civ: CivId) -> String {
    let effect = |figure| {
        let cause = causes(founding, year_view, civ, figure).into_iter().find(Cause::is_the_order)?;
        Some(format!("{} {}", signed(figure, cause.amount), figure_name(figure)))
    };
    let effects: Vec<String> = Figure::ALL.into_iter().filter_map(effect).collect();
    if effects.is_empty() { String::new() } else { format!(": {}", effects.join(", ")) }
}

pub fn steadiness(scenario: &Scenario, realm: &Realm) -> &'static str {
    match realm.stability {
        _ if realm.is_unsteady(scenario) => "On the brink",
        ..0.5 => "Restless",
        ..0.65 => "Uneasy",
        _ => "Steady",
    }
}

/// From the mean lean of the last five years. A mere change of subject reads above 0, hence the wide middle.
pub fn creed_standing(lean_trend: f64) -> &'static str {
    match lean_trend {
        ..0.0 => "Holds to its founders' creed",
        ..0.6 => "Has wandered from its founders' creed",
        _ => "Has turned against its founders' creed",
    }
}

/// As "Betrayed by Sorreth in year 16".
pub fn grievance(scenario: &Scenario, wrong: &Wrong) -> String {
    let what = match wrong.kind {
        WrongKind::RefusedPlea => "Refused grain",
        WrongKind::DemandedTribute => "Threatened",
        WrongKind::Attacked => "Attacked",
        WrongKind::Betrayed => "Betrayed",
    };
    format!("{what} by {} in year {}", scenario.name_of(wrong.by), wrong.tick)
}

/// Like the command line's receipt, but with no law's number.
pub fn receipt(scenario: &Scenario, queued: &QueuedCommand) -> String {
    let names = queued.command.names(scenario);
    match queued.command.kind {
        CommandKind::Decree(_) => format!("The law is saved. It reaches {names} when the next year begins."),
        CommandKind::Repeal(_) => format!("The law ends in {names} when the next year begins."),
        _ => queued.receipt(scenario),
    }
}

/// To follow "The Architect", as "gives Valdris a law". A verdict on a goal is never told.
pub fn architect_deed(scenario: &Scenario, kind: &CommandKind, names: &str) -> Option<String> {
    Some(match kind {
        CommandKind::Decree(_) => format!("gives {names} a law"),
        CommandKind::Say(_) => format!("speaks to {names}"),
        CommandKind::Forge { from, .. } => {
            format!("forges a letter from {} to {names}", scenario.name_of(*from))
        }
        CommandKind::Act(ArchitectAct::Strike) => format!("strikes at the ruler of {names}"),
        CommandKind::Act(ArchitectAct::Reset) => format!("wills the end of {names}"),
        CommandKind::Act(act) => format!("sends {} to {names}", act.name()),
        CommandKind::Repeal(_) => format!("withdraws a law from {names}"),
        CommandKind::Intercept => format!("steals the letters on their way to {names}"),
        CommandKind::Judge(..) => return None,
    })
}

/// What a realm did in any year, from the overview alone.
pub fn past_deed(scenario: &Scenario, overview: &HistoryOverview, civ: CivId, tick: Tick) -> Option<String> {
    let year = overview.metrics_at(civ, tick)?;
    let war = overview.court.wars_between(tick, tick).iter().find(|(_, war)| war.was_begun_by(civ));
    Some(match (year.intervention, war) {
        (Some(_), _) => "gives an order that is not carried out".into(),
        (None, Some((_, war))) => format!("marches on {}", scenario.name_of(war.foe_of(civ))),
        (None, None) => deed_phrase(year.tool.map_or(Deed::Enact(year.action), Deed::Use)).into(),
    })
}
