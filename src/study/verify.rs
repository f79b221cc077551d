//! Replays a log through the rules, with no model, and checks everything else against it.

use std::fmt;
use std::sync::Arc;

use anyhow::{Context, ensure};

use crate::history::psyche::{Evidence, GoalState, Step};
use crate::history::{
    CommandId, Deed, Event, Fall, Founding, Present, Queued, Timeline, Tool, Year, standing_laws,
};
use crate::store::Reader;
use crate::world::{Action, CivId, RULES_VERSION, Rules, Scenario};

/// What was checked.
#[derive(Debug, Default)]
pub struct Verified {
    recomputed: u32,
    /// Years lived under other rules, whose integrity alone can be checked.
    under_other_rules: u32,
    commands: usize,
    ancestors: usize,
}

impl fmt::Display for Verified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { recomputed, under_other_rules, commands, ancestors } = self;
        write!(
            f,
            "The history holds. Years recomputed: {recomputed}. Commands applied once each: {commands}. Ancestors: {ancestors}."
        )?;
        if *under_other_rules > 0 {
            write!(f, " Years under other rules, checked for integrity only: {under_other_rules}.")?;
        }
        Ok(())
    }
}

pub fn verify(reader: &Reader) -> anyhow::Result<Verified> {
    reader.at_one_moment(|| {
        reader.check_integrity()?;
        let founding = reader.founding()?;
        let mut present = Present::at_founding(&founding);
        let mut ancestors: Vec<Fall> = founding.inherited.clone();
        let mut inbox = reader.commands_after(CommandId::default())?.into_iter();
        let mut verified = Verified::default();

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
                verified.commands += year.commands.len();
                ancestors.extend(year.realms.iter().filter_map(|realm| realm.fall.clone()));
                if year.rules == RULES_VERSION {
                    recompute(&founding, &before, year).with_context(|| format!("year {}", year.tick))?;
                    verified.recomputed += 1;
                } else {
                    verified.under_other_rules += 1;
                }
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
        verified.ancestors = ancestors.len();
        Ok(verified)
    })
}

fn recompute(founding: &Founding, before: &Present, year: &Year) -> anyhow::Result<()> {
    let rules = Rules { scenario: &founding.scenario, seed: founding.seed };
    let actions: Vec<Action> = year.realms.iter().map(|realm| realm.decision.action).collect();
    let world = rules.close_year(rules.open_year(&before.world, &Queued::acts(&year.commands)), &actions);
    ensure!(world == year.world, "the rules give another state than the one recorded");
    for civ in world.civs() {
        let (realm, record) = (world.realm(civ), year.realm(civ));
        ensure!(
            record.laws == standing_laws(before, &year.commands, civ),
            "the laws differ from the decrees given"
        );
        ensure!(record.prayer.is_some() == realm.prays, "a prayer does not match the state");
        ensure!(
            record.fall.as_ref().map(|fall| fall.ancestor.cause) == realm.fallen,
            "a collapse does not match the state"
        );
        check_goals(&founding.scenario, before, year, civ)?;
    }
    Ok(())
}

/// No goal may be closed as done unless the world showed it, or the incentive fix is off.
fn check_goals(scenario: &Scenario, before: &Present, year: &Year, civ: CivId) -> anyhow::Result<()> {
    let (record, mut psyche) = (year.realm(civ), before.court(civ).psyche.clone().unwrap_or_default());
    for step in record.steps() {
        if let Step::Judged { goal, state: GoalState::Done, .. } = step {
            let deed = record.decision.done();
            let evidence = Evidence { scenario, world: &year.world, civ, deed, archive: &psyche.archive };
            let words_will_do = !scenario.deep.deeds_only && deed == Some(Deed::Use(Tool::Write));
            let is_done =
                psyche.goal(*goal).is_some_and(|goal| words_will_do || goal.is_shown_done(evidence));
            ensure!(is_done, "goal {goal} was closed, and the world does not show it done");
        }
        Arc::make_mut(&mut psyche).take(year.tick, step);
    }
    Ok(())
}
