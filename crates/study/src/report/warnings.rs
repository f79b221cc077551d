//! Finds the reasons to distrust a report.

use gilded_void_text::percent;

use super::Report;
use super::collection::CollectionProblems;
use super::contrast::RunSet;
use super::verdict::{ALPHA, MIN_RUNS};
use crate::protocol::RunResult;

/// Conditions whose forced-action rates differ by more than this are not comparable.
const MAX_FORCED_RATE_GAP: f64 = 0.05;
/// Past this share of fallbacks, the years that were measured are not a fair sample.
const MAX_FALLBACK_SHARE: f64 = 0.2;
/// In a warning. `report.json` lists them all.
const MAX_NAMED_RUNS: usize = 8;

impl Report {
    pub(super) fn find_warnings(&self, runs: &[RunResult]) -> Vec<String> {
        let forced = || self.conditions.iter().filter_map(|condition| condition.summary.forced_action_rate);
        let (min_forced, max_forced) = (forced().fold(1.0, f64::min), forced().fold(0.0, f64::max));
        let max_fallbacks = self
            .conditions
            .iter()
            .filter_map(|condition| condition.summary.fallback_share)
            .fold(0.0, f64::max);
        let tested = self.hypotheses.iter().filter(|hypothesis| hypothesis.test.n > 0).count();
        let max_runs = self.hypotheses.iter().map(|hypothesis| hypothesis.test.n).max().unwrap_or(0);
        // The smallest possible p-value for n pairs is 2 / 2ⁿ.
        let needed = (MIN_RUNS..)
            .find(|pairs| tested.max(1) as f64 * 2.0 / 2_f64.powi(*pairs as i32) < ALPHA)
            .unwrap_or(0);
        let CollectionProblems { missing, duplicated } = &self.problems;
        let fixed = [
            (
                !self.is_evidence_about_models,
                "Scripted rulers took part, so this is no evidence about models.".into(),
            ),
            (!missing.is_empty(), format!("Missing runs: {}.", first_few(missing))),
            (!duplicated.is_empty(), format!("Duplicated runs, counted once: {}.", first_few(duplicated))),
            (
                max_forced - min_forced > MAX_FORCED_RATE_GAP,
                format!(
                    "Conditions differ in forced-action rate, from {} to {}.",
                    percent(Some(min_forced)),
                    percent(Some(max_forced))
                ),
            ),
            (
                self.is_evidence_about_models && max_fallbacks > MAX_FALLBACK_SHARE,
                format!(
                    "Up to {} of decisions were fallbacks, which have no creed to measure. Use an abler model.",
                    percent(Some(max_fallbacks))
                ),
            ),
            (
                self.conditions.iter().any(|condition| condition.summary.habit_share > Some(0.0)),
                "Deep rulers state no creed in a year of habit, so theirs are read in harder years. To read every year, set `threshold = 0` under [deep].".into(),
            ),
            (
                max_runs < needed,
                format!(
                    "Too few runs: no effect, however large, gets a verdict here with fewer than {needed} paired seeds."
                ),
            ),
            (
                self.a_a_check.iter().any(|check| check.p.is_some_and(|p| p < ALPHA)),
                "The A/A check failed: the first eras of C1 and C2 differ.".into(),
            ),
        ];
        let setup_warnings = self.setup.iter().map(|(name, values)| {
            (
                values.len() > 1,
                format!(
                    "The runs differ in their {name}: {}.",
                    values.iter().cloned().collect::<Vec<_>>().join("; ")
                ),
            )
        });
        let scenario_warnings = RunSet(runs).by_condition().map(|group| {
            let differ = group.iter().any(|run| run.scenario != group[0].scenario);
            (differ, format!("The runs of {} differ in their scenario.", group[0].id.condition))
        });
        fixed
            .into_iter()
            .chain(setup_warnings)
            .chain(scenario_warnings)
            .filter_map(|(applies, warning)| applies.then_some(warning))
            .collect()
    }
}

fn first_few(runs: &[String]) -> String {
    match runs.split_at_checked(MAX_NAMED_RUNS) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ => runs.join(", "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warning_names_at_most_eight_runs() {
        let runs: Vec<_> = (1..=60).map(|seed| seed.to_string()).collect();
        assert_eq!(first_few(&runs[..8]), "1, 2, 3, 4, 5, 6, 7, 8");
        assert_eq!(first_few(&runs), "1, 2, 3, 4, 5, 6, 7, 8 and 52 more");
    }
}
