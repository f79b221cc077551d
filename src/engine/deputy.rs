//! A scenario's script of decrees, which answers for an Architect who has not.

use crate::history::{Command, Present, Queued, Will};
use crate::measure::BREAKTHROUGH_RUN;
use crate::store::Reader;
use crate::text::one_line;
use crate::world::Scenario;
use crate::world::scenario::Occasion;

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
        let due = scenario.decrees.iter().filter(|decree| match decree.on {
            Occasion::Prayer => realm.prays && realm.fallen.is_none(),
            Occasion::Breakthrough => court.uncanny.len() == BREAKTHROUGH_RUN,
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
