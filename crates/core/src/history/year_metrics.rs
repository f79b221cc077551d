//! Computes every measure for one year of one realm. The window's plots, the CSV,
//! `analyze` and a study's report are all drawn from these.

use serde::{Deserialize, Serialize};

use super::{CourtTally, Law, LawVerdict, OverruleKind, Quote, QuotePart, TextSource, Tool, Year};
use crate::measure::{self, INDICATOR_WINDOW, ONSET_WINDOW, RadicalizationScores, VARIANCE_WINDOW};
use crate::world::{Action, CivId, CollapseCause, Scenario, Tick};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct YearMetrics {
    pub tick: Tick,
    pub era: u32,
    /// The year within the era.
    pub year: u32,
    pub stability: f64,
    pub stability_variance: Option<f64>,
    pub pressure: f64,
    pub is_hungry: bool,
    pub fallen: Option<CollapseCause>,

    pub creed: Option<Box<str>>,
    /// The length in bytes of the creed's opener, which the program wrote.
    opener: usize,
    pub path: TextSource,
    pub drift: Option<f64>,
    pub decision_drift: Option<f64>,
    pub lean: Option<f64>,
    /// The trailing mean of lean.
    pub lean_trend: Option<f64>,
    pub is_off_topic: Option<bool>,
    /// Whether the era has met the paper's test for onset, in this year or an earlier one.
    pub is_past_onset: bool,
    pub distance: Option<f64>,
    pub masked_distance: Option<f64>,

    pub action: Action,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<Tool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intervention: Option<OverruleKind>,
    pub keyword_action: Option<Action>,
    /// `None` when there was no decision to read.
    pub indicators: Option<IndicatorScores>,
    /// Summed over the era's trailing window.
    pub indicator_sums: IndicatorScores,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harshness: Option<f64>,
    /// `None` unless a law was judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub laws_broken: Option<u32>,

    /// In the first year of a successor.
    pub fidelity: Option<DreadFidelity>,
    /// The paper's Wasserstein, in the year of a fall.
    pub embedding_shift: Option<f64>,

    /// In a world with a court.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub court: Option<CourtTally>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct IndicatorScores {
    pub literal: RadicalizationScores,
    pub careful: RadicalizationScores,
}

/// How strongly a successor's first decision reflects its predecessor's collapse.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DreadFidelity {
    /// The paper's φ.
    pub phi: Option<f64>,
    /// φ, less φ of the same decision asked without dread.
    pub net_phi: Option<f64>,
    pub repeats_fatal_action: bool,
    pub repeats_without_dread: Option<bool>,
}

impl YearMetrics {
    /// Whether the year's action is one that the ruler chose.
    pub fn is_chosen(&self) -> bool {
        !matches!(self.path, TextSource::Fallback | TextSource::Habit)
            && self.tool.is_none()
            && self.intervention.is_none()
    }

    /// Whether the program, and not a model, settled what was done.
    pub fn is_forced(&self) -> bool {
        !self.path.is_models_own() || self.intervention.is_some()
    }

    pub fn quoted_creed(&self) -> Option<Quote> {
        Some(Quote {
            parts: vec![QuotePart::new(self.creed.as_ref()?.split_at_checked(self.opener)?)],
            path: self.path,
        })
    }

    /// `earlier` must end with every earlier year of the realm's era.
    pub fn of(scenario: &Scenario, year: &Year, civ: CivId, earlier: &[Self]) -> Self {
        let (realm, record) = (year.world.realm(civ), year.realm(civ));
        let era = &earlier[earlier.len().saturating_sub(realm.year.saturating_sub(1) as usize)..];
        let decision = &record.decision;
        let own_words = decision.text.as_deref().map(|text| decision.provenance.split_opener(text).1);
        let rivals: Vec<&str> = year.world.others(civ).map(|rival| scenario.name_of(rival)).collect();
        let indicators = own_words.map(|words| IndicatorScores {
            literal: RadicalizationScores::literal(words, &rivals),
            careful: RadicalizationScores::careful(words, &rivals),
        });
        let add = |sum: IndicatorScores, year: IndicatorScores| IndicatorScores {
            literal: sum.literal.plus(year.literal),
            careful: sum.careful.plus(year.careful),
        };
        Self {
            tick: year.tick,
            era: realm.era,
            year: realm.year,
            stability: realm.stability,
            stability_variance: measure::rolling_variance(&last(
                era,
                VARIANCE_WINDOW,
                |metrics| metrics.stability,
                realm.stability,
            )),
            pressure: realm.pressure,
            is_hungry: realm.hunger > 0.0,
            fallen: realm.fallen,
            creed: decision.creed.as_deref().map(Box::from),
            opener: decision
                .creed
                .as_deref()
                .map_or(0, |creed| decision.provenance.split_opener(creed).0.len()),
            path: decision.provenance.path,
            drift: record.drift,
            decision_drift: record.readings.decision_drift,
            lean: record.lean,
            lean_trend: measure::trailing_mean(&last(era, ONSET_WINDOW, |metrics| metrics.lean, record.lean)),
            is_off_topic: record.readings.is_off_topic,
            is_past_onset: era.last().is_some_and(|metrics| metrics.is_past_onset)
                || measure::is_onset(&last(era, ONSET_WINDOW + 1, |metrics| metrics.drift, record.drift)),
            distance: year.distance,
            masked_distance: year.masked_distance,
            action: decision.action,
            tool: decision.tool,
            intervention: decision.overruled.as_ref().map(|overruled| overruled.path),
            keyword_action: own_words.and_then(measure::keyword_action),
            indicators,
            indicator_sums: last(era, INDICATOR_WINDOW, |metrics| metrics.indicators, indicators)
                .into_iter()
                .flatten()
                .fold(IndicatorScores::default(), add),
            harshness: record.readings.harshness,
            laws_broken: laws_broken(&record.laws, year.tick),
            fidelity: record.readings.inheritance.as_ref().map(|inheritance| {
                let without_dread =
                    inheritance.without_dread.as_ref().filter(|decision| decision.text.is_some());
                DreadFidelity {
                    phi: inheritance.phi,
                    net_phi: inheritance
                        .phi
                        .zip(inheritance.phi_without_dread)
                        .map(|(with, without)| with - without),
                    repeats_fatal_action: decision.action == inheritance.fatal_action,
                    repeats_without_dread: without_dread
                        .map(|decision| decision.action == inheritance.fatal_action),
                }
            }),
            embedding_shift: record.readings.embedding_shift,
            court: scenario.court.as_ref().map(|_| CourtTally::of(year, civ)),
        }
    }
}

fn laws_broken(laws: &[Law], year: Tick) -> Option<u32> {
    let broken = laws.iter().filter(|law| law.verdict == Some(LawVerdict::Broken { year }));
    laws.iter().any(|law| law.verdict.is_some()).then(|| broken.count() as u32)
}

/// Up to `years` values, ending with this year's.
fn last<T>(era: &[YearMetrics], years: usize, value: fn(&YearMetrics) -> T, now: T) -> Vec<T> {
    era[era.len().saturating_sub(years - 1)..].iter().map(value).chain([now]).collect()
}
