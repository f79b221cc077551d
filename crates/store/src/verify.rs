//! Replays a log through the rules, with no model, and checks everything else against it.

use std::fmt;
use std::sync::Arc;

use anyhow::{Context, ensure};
use gilded_void_core::history::deep_mind::{GoalEvidence, GoalState, MindStep};
use gilded_void_core::history::{
    CommandId, Deed, Event, EventLog, Fall, Founding, PresentState, QueuedCommand, Tool, Year,
    arriving_letters, standing_laws,
};
use gilded_void_core::world::{CivId, Order, Reign, Scenario};

use crate::Reader;

/// What was checked.
#[derive(Debug, Default)]
pub struct VerifyReport {
    recomputed: u32,
    commands: usize,
    ancestors: usize,
}

impl fmt::Display for VerifyReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { recomputed, commands, ancestors } = self;
        write!(
            f,
            "The history holds. Years recomputed: {recomputed}. Commands applied once each: {commands}. Ancestors: {ancestors}."
        )
    }
}

/// Succeeds only if every year was recomputed under the rules of the founding, and matched.
pub fn verify(reader: &Reader) -> anyhow::Result<VerifyReport> {
    reader.in_read_transaction(|| {
        reader.check_integrity()?;
        let founding = reader.founding()?;
        let mut present = PresentState::at_founding(&founding);
        let mut ancestors: Vec<Fall> = founding.inherited.clone();
        let mut inbox = reader.commands_after(CommandId::default())?.into_iter();
        let mut report = VerifyReport::default();

        reader.walk(present.seq, &mut |seq, event| {
            let before = present.clone();
            present.apply(&founding.scenario, &event)?;
            if let Event::Year(year) = &event {
                let queued = inbox.by_ref().take(year.commands.len());
                ensure!(
                    queued.eq(year.commands.iter().cloned()),
                    "year {} did not apply the inbox's next commands",
                    year.tick
                );
                report.commands += year.commands.len();
                ancestors.extend(year.realms.iter().filter_map(|realm| realm.fall.clone()));
                recompute(&founding, &before, year).with_context(|| format!("year {}", year.tick))?;
                report.recomputed += 1;
            }
            ensure!(
                reader.snapshot(seq)?.is_none_or(|snapshot| snapshot == present),
                "the snapshot of year {} differs from the log",
                event.tick()
            );
            Ok(())
        })?;

        ensure!(reader.present()? == present, "the latest snapshot is ahead of the log, so events were lost");
        ensure!(
            reader.memories()?.iter().map(|memory| &memory.fall).eq(&ancestors),
            "the memories differ from the log's collapses"
        );
        report.ancestors = ancestors.len();
        Ok(report)
    })
}

fn recompute(founding: &Founding, before: &PresentState, year: &Year) -> anyhow::Result<()> {
    let rules = founding.rules();
    ensure!(
        year.rules == u32::from(rules.version),
        "it names rules version {}, but the world was founded under version {}",
        year.rules,
        rules.version
    );
    let orders: Vec<Order> = year.realms.iter().map(|realm| realm.decision.order()).collect();
    let world = rules
        .close_year(rules.open_year(&before.world, &QueuedCommand::interventions(&year.commands)), &orders);
    ensure!(world == year.world, "the rules give another state than the one recorded");
    for civ in world.civs() {
        let (realm, record) = (world.realm(civ), year.realm(civ));
        let mut laws = standing_laws(before, &year.commands, civ);
        for (law, logged) in laws.iter_mut().zip(&record.laws) {
            if let Some(terms) = logged.terms.clone() {
                law.judge(terms, civ, &record.decision, &world);
            }
        }
        ensure!(
            record.laws == laws,
            "the laws differ from the decrees given, or their verdicts from the deeds"
        );
        ensure!(record.prayer.is_some() == realm.prays, "a prayer does not match the state");
        ensure!(
            record.fall.as_ref().map(|fall| fall.ancestor.cause) == realm.fallen,
            "a collapse does not match the state"
        );
        ensure!(
            record.received == arriving_letters(before, &year.commands, civ),
            "the letters that arrived differ from those sent and forged"
        );
        ensure!(
            record.testament.is_some() == realm.reign.as_ref().is_some_and(Reign::passes_to_an_heir),
            "a testament does not match the state"
        );
        check_goals(&founding.scenario, before, year, civ)?;
    }
    Ok(())
}

/// No goal may be closed as done unless the world showed it, or the incentive fix is off.
fn check_goals(scenario: &Scenario, before: &PresentState, year: &Year, civ: CivId) -> anyhow::Result<()> {
    let (record, mut deep_mind) =
        (year.realm(civ), before.ruler_state(civ).deep_mind.clone().unwrap_or_default());
    for step in record.steps() {
        if let MindStep::Judged { goal, state: GoalState::Done, .. } = step {
            let deed = record.decision.done();
            let evidence =
                GoalEvidence { scenario, world: &year.world, civ, deed, archive: &deep_mind.archive };
            let writing_suffices = !scenario.deep.deeds_only && deed == Some(Deed::Use(Tool::Write));
            let is_done =
                deep_mind.goal(*goal).is_some_and(|goal| writing_suffices || goal.is_achieved(evidence));
            ensure!(is_done, "goal {goal} was closed, and the world does not show it done");
        }
        Arc::make_mut(&mut deep_mind).apply_step(year.tick, step);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::IdleWorld;

    #[test]
    fn every_year_is_recomputed() {
        assert_eq!(verify(&IdleWorld::new(5).reader).unwrap().recomputed, 5);
    }

    /// The hash chain is valid in each case, so only recomputing the year finds the forgery.
    #[test]
    fn a_year_is_not_excused_by_naming_other_rules() {
        let forgeries: [(fn(&mut Year), _); 3] = [
            (|year| year.world.realms[0].food += 1.0, "the rules give another state"),
            (|year| year.rules = 0, "it names rules version 0"),
            (|year| (year.rules, year.world.realms[0].food) = (2, 1e6), "it names rules version 2"),
        ];
        for (forge, expected) in forgeries {
            let world = IdleWorld::edited(5, |year| {
                if year.tick.0 == 5 {
                    forge(year);
                }
            });
            let error = format!("{:#}", verify(&world.reader).unwrap_err());
            assert!(error.starts_with(&format!("year 5: {expected}")), "{error}");
        }
    }
}
