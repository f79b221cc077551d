//! A scenario's script of decrees, which answers for an Architect who has not.

use crate::history::{Command, Event, Present, Queued, Timeline, Will};
use crate::measure::BREAKTHROUGH_RUN;
use crate::store::Reader;
use crate::text::one_line;
use crate::world::scenario::Occasion;
use crate::world::{CivId, Scenario};

/// Adds to the commands of the coming year. They go through the inbox like any other, so after a
/// crash they are found there, and are not given twice.
pub fn answer(
    scenario: &Scenario,
    present: &Present,
    inbox: &Reader,
    pending: Vec<Queued>,
) -> anyhow::Result<Vec<Queued>> {
    let mut has_spoken = false;
    for civ in scenario.civs().filter(|civ| !pending.iter().any(|queued| queued.command.to.contains(civ))) {
        let (realm, court) = (present.world.realm(civ), present.court(civ));
        let broke_through = broke_through(present, civ, inbox)?;
        let due = scenario.decrees.iter().filter(|decree| match decree.on {
            Occasion::Prayer => realm.prays && realm.fallen.is_none(),
            Occasion::Breakthrough => broke_through,
        });
        let is_new = |text: &&String| !court.laws.iter().any(|law| law.text == one_line(text));
        let command = due
            .map(|decree| &decree.text)
            .find(is_new)
            .map(|text| Command { to: vec![civ], will: Will::Decree(text.clone()) });
        if let Some(command) = command.and_then(|command| command.admit(scenario, present, &pending).ok()) {
            inbox.enqueue(command)?;
            has_spoken = true;
        }
    }
    if has_spoken { inbox.commands_after(present.last_command) } else { Ok(pending) }
}

/// A run of uncanny decisions may outlast the year of its breakthrough, which alone is answered.
fn broke_through(present: &Present, civ: CivId, log: &Reader) -> anyhow::Result<bool> {
    let (now, is_uncanny) = (present.world.tick, present.court(civ).uncanny.len() == BREAKTHROUGH_RUN);
    let is_its_year = |(_, event): &(_, Event)| matches!(event, Event::Year(year) if year.realm(civ).breakthrough.is_some());
    Ok(is_uncanny && log.events_between(now, now)?.iter().any(is_its_year))
}
