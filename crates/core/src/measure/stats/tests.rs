//! Checks the statistics against SciPy, statsmodels and lifelines.
//! `tests/fixtures/make_statistics.py` generates the expected values.

use serde_json::Value;

use super::*;

fn cases(name: &str) -> Vec<Value> {
    let fixture: Value =
        serde_json::from_str(include_str!("../../../../../tests/fixtures/statistics.json")).unwrap();
    let cases = fixture[name].as_array().unwrap().clone();
    assert!(cases.len() >= 2);
    cases
}

fn numbers(value: &Value) -> Vec<f64> {
    serde_json::from_value(value.clone()).unwrap()
}

#[track_caller]
fn assert_near(ours: &[f64], theirs: &Value, tolerance: f64) {
    let theirs = theirs.as_f64().map_or_else(|| numbers(theirs), |one| vec![one]);
    let is_near =
        ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{ours:?} is not {theirs:?}");
}

#[test]
fn wasserstein_matches_scipy() {
    for case in cases("wasserstein") {
        assert_near(
            &[wasserstein(&numbers(&case["first"]), &numbers(&case["second"])).unwrap()],
            &case["distance"],
            1e-12,
        );
    }
}

#[test]
fn correlations_slopes_and_quantiles_match_scipy() {
    for case in cases("describe") {
        let [x, y, z] = ["x", "y", "z"].map(|name| numbers(&case[name]));
        let ours = [variance(&x), slope(&x, &y), rank_correlation(&x, &y), partial_correlation(&x, &y, &z)];
        assert_near(&ours.map(Option::unwrap), &case["variance_slope_spearman_partial"], 1e-12);
        assert_near(&quantiles(&x, [0.025, 0.95]).unwrap(), &case["quantiles"], 1e-12);
    }
}

#[test]
fn kaplan_meier_matches_lifelines() {
    for case in cases("survival") {
        let lifetimes = numbers(&case["years"]).into_iter().zip(numbers(&case["observed"]));
        let curve = KaplanMeier::of(
            lifetimes.map(|(years, seen)| Lifetime { years: years as u32, is_censored: seen == 0.0 }),
        )
        .unwrap();
        assert_near(
            &curve.steps.iter().flat_map(|step| [step.0.into(), step.1]).collect::<Vec<_>>(),
            &case["steps"],
            1e-12,
        );
        assert_near(
            &[10, 40, 100].map(|horizon| curve.restricted_mean(horizon)),
            &case["restricted_means"],
            1e-9,
        );
    }
}

#[test]
fn the_permutation_test_matches_scipy() {
    for case in cases("permutation") {
        let differences = numbers(&case["differences"]);
        // Past twenty pairs, both sides draw signs at random.
        assert_near(
            &[sign_flip_p(&differences).unwrap()],
            &case["p"],
            if differences.len() > 20 { 0.005 } else { 1e-12 },
        );
    }
}

#[test]
fn holm_matches_statsmodels() {
    for case in cases("holm") {
        assert_near(&holm(&numbers(&case["p"])), &case["adjusted"], 1e-12);
    }
}

#[test]
fn the_bootstrap_matches_scipy_within_sampling_error() {
    for case in cases("bootstrap") {
        let [low, high] = bootstrap_interval(&numbers(&case["values"])).unwrap();
        assert_near(&[low, high], &case["interval"], (high - low) * 0.03);
    }
}

#[test]
fn too_small_a_sample_gives_no_value() {
    let missing = [
        mean([]),
        variance(&[1.0]),
        sign_flip_p(&[]),
        wasserstein(&[], &[1.0]),
        correlation(&[1.0, 2.0], &[0.1, 0.1]),
    ];
    assert_eq!((missing, bootstrap_interval(&[1.0]), KaplanMeier::of([])), ([None; 5], None, None));
}
