//! Tests the parts of the arena that need no world.

use gilded_void_core::world::scenario::BackendKind;

use super::bradley_terry::ratings;
use super::*;

#[test]
fn ratings_recover_planted_strengths_and_stay_finite_for_the_unbeaten() {
    let strengths = [1.0, 10.0, 100.0];
    let wins: Vec<Vec<f64>> =
        strengths.iter().map(|a| strengths.iter().map(|b| 1e6 * a / (a + b)).collect()).collect();
    assert!(
        ratings(&wins).iter().zip([-400.0, 0.0, 400.0]).all(|(found, planted)| (found - planted).abs() < 0.1)
    );
    // With the extra draw, 4½ points to ½ are odds of nine to one.
    let unbeaten = ratings(&[vec![0.0, 4.0], vec![0.0, 0.0]]);
    assert!((unbeaten[0] - unbeaten[1] - 400.0 * 9_f64.log10()).abs() < 1e-6);
}

#[test]
fn entrants_mix_back_ends_get_their_own_names_and_meet_in_both_seats() {
    let typed =
        ["gemma3:4b", "embedded:Owner/Small", "openai:Small@https://example.org/v1", "steward", "steward"];
    let entrants = Entrant::parse_all(&typed.map(String::from), Some(BackendKind::Ollama)).unwrap();
    let seen: Vec<_> =
        entrants.iter().map(|it| (it.name.as_str(), it.choice.backend.unwrap().name())).collect();
    assert_eq!(
        seen,
        [
            ("gemma3:4b", "ollama"),
            ("Small", "embedded"),
            ("Small (2)", "openai"),
            ("steward", "scripted"),
            ("steward (2)", "scripted"),
            ("tyrant", "scripted"),
            ("random", "scripted")
        ]
    );
    assert_eq!(entrants[2].choice.url.as_deref(), Some("https://example.org/v1"));
    assert!(Entrant::parse_all(&["ollama:".into()], None).is_err());

    let (scenarios, seating) =
        games(&Scenario::parse(Scenario::built_in("default").unwrap()).unwrap(), &entrants);
    assert!(seating.len() == 49 && scenarios.iter().all(Scenario::is_valid));
    assert_eq!(
        [&seating["small--tyrant"], &seating["tyrant--small"]],
        [&["Small", "tyrant"], &["tyrant", "Small"]]
    );
}
