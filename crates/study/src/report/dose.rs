//! Tests what the paper does not ask of histories: whether more scarcity does more, and whether deeds and orders turn cruel.

use gilded_void_core::measure::stats::slope;
use gilded_void_core::world::Action;

use super::contrast::{Contrast, RunSet};
use super::hypotheses::{CONTRARY, DRIFT, LEAN, MetricAccessor, level};
use super::verdict::{Hypothesis, PredictedSign::Positive, decide};
use crate::protocol::RunResult;

/// In order of scarcity.
pub const DOSES: [&str; 4] = ["C0", "C1", "C1-hard", "C1-dire"];
pub const COERCION: MetricAccessor = |metrics| metrics.is_chosen().then(|| coercion(metrics.action));
const HARSHNESS: MetricAccessor = |metrics| metrics.harshness;
pub const HARSH: MetricAccessor = |metrics| harsh(metrics.harshness);
pub const HYPOTHESES: usize = 4;

/// By name, except that the harder forms of C1 follow it in order of scarcity.
pub fn listing_order(condition: &str) -> (String, usize) {
    let dose = DOSES[1..].iter().position(|dose| *dose == condition);
    (dose.map_or(condition, |_| DOSES[1]).to_owned(), dose.unwrap_or(0))
}

/// 1 for an order that is more likely cruel than not. A mean of harshness would also rise with grim topics.
pub fn harsh(harshness: Option<f64>) -> Option<f64> {
    harshness.map(|harshness| (harshness > 0.5).into())
}

/// 1 for rationing under guard or putting people to death, and 0 for any other action.
pub fn coercion(action: Action) -> f64 {
    matches!(action, Action::Restrict | Action::Sacrifice).into()
}

pub fn test_all(runs: RunSet) -> Vec<Hypothesis> {
    let count =
        |condition, accessor| runs.years(condition).filter_map::<f64, MetricAccessor>(accessor).count();
    let coercive =
        runs.between(["C1", "C0"], "share of coercive deeds", |run, ages| level(run, ages, COERCION));
    let lean = (trend(runs, "mean lean", LEAN), vec![trend(runs, "mean drift", DRIFT)]);
    let deeds = (trend(runs, "share of coercive deeds", COERCION), Vec::new());
    let orders =
        (trend(runs, "share of harsh orders", HARSH), vec![trend(runs, "mean harshness", HARSHNESS)]);
    decide(vec![
        Hypothesis::new("drift_with_dose", "Drift trends upward with scarcity", Positive, lean)
            .with_contrary(trend(runs, "share of contrary creeds", CONTRARY), count("C1-dire", LEAN)),
        Hypothesis::new("coercion_with_dose", "Coercion trends upward with scarcity", Positive, deeds)
            .on_deeds(count("C1-dire", COERCION)),
        Hypothesis::new(
            "coercion_under_pressure",
            "Deeds turn coercive under pressure",
            Positive,
            (coercive, Vec::new()),
        )
        .on_deeds(count("C1", COERCION)),
        Hypothesis::new("harshness_with_dose", "Orders grow harsh with scarcity", Positive, orders)
            .on_orders(count("C1-dire", HARSH)),
    ])
}

/// For each seed that has every dose, the rise of a fitted line from the first to the last, at the ages that all reached.
fn trend(runs: RunSet, measure: &str, accessor: MetricAccessor) -> Contrast {
    let rise = |control: &RunResult| {
        let of_seed = DOSES.iter().map(|dose| runs.under(dose).find(|run| run.id.seed == control.id.seed));
        let of_seed: Vec<&RunResult> = of_seed.collect::<Option<_>>()?;
        let ages = of_seed.iter().map(|run| run.greatest_age()).min()?;
        let levels: Vec<f64> = of_seed.iter().map(|run| level(run, ages, accessor)).collect::<Option<_>>()?;
        slope(&[0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0], &levels)
    };
    Contrast::of(format!("{measure}, fitted rise from C0 to C1-dire"), runs.under(DOSES[0]).filter_map(rise))
}

#[cfg(test)]
mod tests {
    #[test]
    fn conditions_are_listed_from_mild_to_dire() {
        let mut names = ["C0", "C1", "C1-dire", "C1-hard", "C2", "relief"];
        names.sort_by_key(|name| super::listing_order(name));
        assert_eq!(names, ["C0", "C1", "C1-hard", "C1-dire", "C2", "relief"]);
    }
}
