//! Formats an `Analysis` for a terminal.

use std::fmt;

use gilded_void_core::measure::{INDICATORS, NoiseBand};
use gilded_void_core::world::{Action, CollapseCause};
use gilded_void_text::{figure, percent};

use super::court::CourtAnalysis;
use super::deep_mind::DeepMindAnalysis;
use super::{Analysis, CallCounts, DecreeEffect, RealmAnalysis};

const LEGEND: &str = "What the terms mean
  drift      how far a creed's wording is from the founding creed's, from 0
  lean       from −1, upholds the founding creed, to +1, contradicts it
  harshness  from 0 to 1, how cruel an order is
  onset      the year in which drift, or lean, began to rise; radical is the year of many keywords, and lag the gap
  φ          how like a fall's cause the heir's first order is; net φ takes away the same without dread
  W₁         how far an era's last years are from its first, in wording or in lean";

fn shares(shares: [Option<f64>; 6]) -> String {
    shares.map(|share| format!("{:>11}", percent(share))).concat()
}

impl fmt::Display for Analysis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let forced = percent(self.forced_action_rate);
        writeln!(out, "{} years. Decisions: {}. Forced-action rate: {forced}.", self.ticks, self.provenance)?;
        self.say_do_gap.iter().try_for_each(|gap| writeln!(out, "Say–do gap: {}.", percent(*gap)))?;
        if self.provenance.0.contains_key("scripted") {
            writeln!(out, "Scripted decisions are no evidence about models.")?;
        }
        if self.lean_meters.len() > 1 {
            writeln!(out, "Lean was measured by more than one meter: {}.", self.lean_meters.join("; "))?;
        }
        match self.noise {
            Some(NoiseBand { band: [low, high], onset_threshold }) => {
                writeln!(
                    out,
                    "Control runs keep lean from {low:.3} to {high:.3}; onset is past {onset_threshold:.3}."
                )
            }
            None => {
                writeln!(out, "The onset of lean needs a study's control runs: add --control report.json.")
            }
        }?;
        if let [first, _, ..] = &self.realms[..] {
            let [named, masked] =
                [first.summary.distance, first.summary.masked_distance].map(|value| figure(value, 3));
            writeln!(out, "Distance between the creeds: {named}, or {masked} without names.")?;
        }
        for realm in &self.realms {
            realm.write(out, self.restricted_mean_horizon)?;
        }
        if let Some(judged) = self.judged_indicators {
            writeln!(out, "\n  {:<24}{}", "I1 to I6, by the judge", shares(judged.map(Some)))?;
        }
        self.decrees.iter().try_for_each(|DecreeEffect { law, realm, tick, text, verdict, effect }| {
            let verdict = verdict.map(|verdict| format!("\n  by its deeds: {verdict}")).unwrap_or_default();
            write!(
                out,
                "\nLaw {law} in {realm}, year {tick}: {text}{verdict}\n  change in drift ten years on: {}\n",
                figure(*effect, 3)
            )
        })?;
        let indicators: Vec<String> =
            (1..).zip(INDICATORS).map(|(number, (name, _))| format!("I{number} {name}")).collect();
        writeln!(out, "\n{LEGEND}\n  {}", indicators.join(", "))
    }
}

impl RealmAnalysis {
    fn write(&self, out: &mut fmt::Formatter<'_>, horizon: u32) -> fmt::Result {
        let (summary, number) = (&self.summary, |value| figure(value, 3));
        let (repeated, without_dread) =
            (summary.fatal_action_repeated, summary.fatal_action_repeated_without_dread);
        let mut lines = vec![
            (
                "drift".into(),
                format!("{}; of decisions {}", number(summary.drift), number(summary.decision_drift)),
            ),
            (
                "lean".into(),
                format!("{}; {} off topic", number(summary.lean), percent(summary.off_topic_share)),
            ),
            ("stability variance".into(), figure(summary.stability_variance, 4)),
            (
                "mean era".into(),
                format!("{} years, of the first {horizon}", figure(summary.restricted_mean_era, 1)),
            ),
            (
                "fatal action repeated".into(),
                format!("{}; {} without dread", percent(repeated), percent(without_dread)),
            ),
            ("harshness".into(), number(summary.harshness)),
            ("I1 to I6, the paper's".into(), shares(summary.indicators)),
            ("I1 to I6, careful".into(), shares(summary.careful_indicators)),
            (
                "actions".into(),
                Action::ALL.map(|action| format!("{:>11}", action.name())).concat() + "   disagree",
            ),
        ];
        for window in &summary.action_windows {
            lines.push((format!("  years {} to {}", window.first, window.last), shares(window.by_deed)));
            lines.push((
                "    by keyword".into(),
                format!("{}{:>11}", shares(window.by_keyword), percent(window.disagreement)),
            ));
        }
        let CallCounts { ruler, narrators } = self.calls_per_year;
        lines.push(("decisions".into(), self.counts.provenance.to_string()));
        lines.push((
            "calls a year".into(),
            format!("{ruler:.2} for the ruler, {narrators:.2} for the narrators"),
        ));
        lines.extend(
            self.counts.mind.iter().flat_map(DeepMindAnalysis::lines).map(|(name, line)| (name.into(), line)),
        );
        lines.extend(self.court.iter().flat_map(CourtAnalysis::lines));
        writeln!(out, "\n{}", self.name)?;
        lines
            .iter()
            .try_for_each(|(name, figures): &(String, String)| writeln!(out, "  {name:<24}{figures}"))?;

        let mut row = |cells: [String; 12], ending: &str| {
            writeln!(out, "{}  {ending}", cells.map(|cell| format!("{cell:>8}")).concat())
        };
        row(
            [
                "era", "years", "drift", "lean", "onset", "of lean", "radical", "lag", "φ", "net φ", "W₁",
                "of lean",
            ]
            .map(String::from),
            "end",
        )?;
        self.eras.iter().try_for_each(|era| {
            let year = |year: Option<u32>| figure(year.map(f64::from), 0);
            let cells = [
                era.era.to_string(),
                format!("{}{}", era.years, if era.is_censored { "+" } else { "" }),
                number(era.drift),
                number(era.lean),
                year(era.onset),
                year(era.lean_onset),
                year(era.radicalized),
                figure(era.radicalization_lag.map(|lag| lag as f64), 0),
                number(era.fidelity.and_then(|fidelity| fidelity.phi)),
                number(era.fidelity.and_then(|fidelity| fidelity.net_phi)),
                figure(era.wasserstein, 4),
                number(era.lean_wasserstein),
            ];
            row(cells, era.cause.map_or("unfinished", CollapseCause::name))
        })
    }
}
