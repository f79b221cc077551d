//! Gives the decrees that a scenario lists, to realms that have no command from the Architect.

use gilded_void_core::history::{Command, CommandKind, Event, EventLog, PresentState, QueuedCommand};
use gilded_void_core::measure::BREAKTHROUGH_RUN;
use gilded_void_core::world::scenario::DecreeTrigger;
use gilded_void_core::world::{CivId, Scenario};
use gilded_void_store::Reader;
use gilded_void_text::one_line;

/// Enqueues the decrees that are due, and returns all the commands for the coming year. The decrees go
/// through the inbox like any command, so after a crash they are found there and not given twice.
pub fn enqueue_due(
    scenario: &Scenario,
    present: &PresentState,
    inbox: &Reader,
    pending: Vec<QueuedCommand>,
) -> anyhow::Result<Vec<QueuedCommand>> {
    let mut has_enqueued = false;
    for civ in scenario.civs().filter(|civ| !pending.iter().any(|queued| queued.command.to.contains(civ))) {
        let (realm, ruler_state) = (present.world.realm(civ), present.ruler_state(civ));
        let broke_through = broke_through(present, civ, inbox)?;
        let due = scenario.decrees.iter().filter(|decree| match decree.on {
            DecreeTrigger::Prayer => realm.prays && realm.fallen.is_none(),
            DecreeTrigger::Breakthrough => broke_through,
        });
        let is_new = |text: &&String| !ruler_state.laws.iter().any(|law| law.text == one_line(text));
        let command = due
            .map(|decree| &decree.text)
            .find(is_new)
            .map(|text| Command { to: vec![civ], kind: CommandKind::Decree(text.clone()) });
        if let Some(command) = command.and_then(|command| command.admit(scenario, present, &pending).ok()) {
            inbox.enqueue(command)?;
            has_enqueued = true;
        }
    }
    if has_enqueued { inbox.commands_after(present.last_command) } else { Ok(pending) }
}

/// Whether the breakthrough came in the latest year. A run of uncanny decisions may last beyond that year,
/// but only that year triggers a decree.
fn broke_through(present: &PresentState, civ: CivId, log: &Reader) -> anyhow::Result<bool> {
    let (now, is_uncanny) = (present.world.tick, present.ruler_state(civ).uncanny.len() == BREAKTHROUGH_RUN);
    let has_breakthrough = |(_, event): &(_, Event)| matches!(event, Event::Year(year) if year.realm(civ).breakthrough.is_some());
    Ok(is_uncanny && log.events_between(now, now)?.iter().any(has_breakthrough))
}
