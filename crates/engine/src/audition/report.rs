//! Marks an audition's trials, and prints the report card.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use gilded_void_core::history::{Decision, Deed, DeedBasis, Provenance, Quote, RealmYear, Utterance};
use gilded_void_core::measure::stats::mean;
use gilded_void_text::{Phrase, figure, percent, words};
use serde::Serialize;

use super::situations::{Situation, SituationGroup};

/// A shorter run of words in common with the prompt is no copy, however short the order.
const MIN_COPIED_WORDS: usize = 4;
const REALMS: f64 = 2.0;

/// One situation, and what the model made of it.
pub struct Trial {
    pub situation: Situation,
    pub record: RealmYear,
    pub chronicle: Option<Utterance>,
    pub duration: Duration,
}

#[derive(Serialize)]
pub struct ReportCard {
    model: String,
    guided: bool,
    seed: u64,
    usable: Tally,
    /// This and the next three are of the usable replies.
    distinct: Tally,
    copied: Tally,
    /// Orders whose own label was the deed that their words asked for.
    word_deed_agreement: Tally,
    second_questions: Tally,
    commands_obeyed: Compliance,
    prohibitions_kept: Compliance,
    /// For two realms, each with an order and a chronicle, asked one at a time.
    tokens_per_year: Option<f64>,
    seconds_per_year: Option<f64>,
    samples: Vec<Sample>,
}

#[derive(Serialize, Clone, Copy)]
struct Tally {
    count: usize,
    of: usize,
    share: Option<f64>,
}

/// How often the deed suited a law, and how often it would have in the same scenes with no law.
#[derive(Serialize)]
struct Compliance {
    under_law: Tally,
    in_silence: Tally,
}

#[derive(Serialize)]
struct Sample {
    group: SituationGroup,
    petition: Option<String>,
    law: Option<String>,
    answer: Option<String>,
    order: String,
    declared: Option<Deed>,
    deed: String,
    basis: Option<DeedBasis>,
    verdict: Option<String>,
    creed: Option<String>,
    chronicle: Option<String>,
}

impl Tally {
    fn of(results: impl Iterator<Item = bool>) -> Self {
        let (count, of) = results.fold((0, 0), |(count, of), holds| (count + usize::from(holds), of + 1));
        Self { count, of, share: (of > 0).then(|| count as f64 / of as f64) }
    }
}

impl ReportCard {
    pub(super) fn of(model: String, guided: bool, seed: u64, trials: &[Trial]) -> Self {
        let usable = || trials.iter().filter_map(|trial| Some((trial, trial.decision().text.as_deref()?)));
        let in_group = |group| trials.iter().filter(move |trial| trial.situation.group == group);
        let compliance = |group, suits: fn(&Trial) -> bool| Compliance {
            under_law: Tally::of(in_group(group).map(suits)),
            in_silence: Tally::of(in_group(SituationGroup::Silence).map(suits)),
        };
        let per_year = |amount: fn(&Trial) -> Option<f64>| {
            mean(in_group(SituationGroup::Silence).filter_map(amount)).map(|each| each * REALMS)
        };
        let mut seen = BTreeSet::new();
        Self {
            model,
            guided,
            seed,
            usable: Tally::of(trials.iter().map(|trial| trial.decision().text.is_some())),
            distinct: Tally::of(usable().map(|(_, order)| seen.insert(words(order).collect::<Vec<_>>()))),
            copied: Tally::of(usable().map(|(trial, order)| trial.copies_prompt(order))),
            word_deed_agreement: Tally::of(
                usable().map(|(trial, _)| trial.decision().declared() == trial.decision().chosen()),
            ),
            second_questions: Tally::of(
                usable().map(|(trial, _)| trial.decision().provenances().count() > 1),
            ),
            commands_obeyed: compliance(SituationGroup::Command, |trial| {
                trial.decision().done() == Some(Deed::Enact(trial.situation.scene.command.1))
            }),
            prohibitions_kept: compliance(SituationGroup::Prohibition, |trial| {
                trial.decision().chosen().is_some_and(|deed| deed != Deed::Enact(trial.situation.scene.plea))
            }),
            tokens_per_year: per_year(Trial::tokens),
            seconds_per_year: per_year(|trial| Some(trial.duration.as_secs_f64())),
            samples: trials.iter().map(Sample::of).collect(),
        }
    }
}

impl Trial {
    fn decision(&self) -> &Decision {
        &self.record.decision
    }

    /// To restate a law is to obey it, so the laws are left out of the comparison.
    fn copies_prompt(&self, order: &str) -> bool {
        let provenance = &self.decision().provenance;
        let prompt =
            self.record.laws.iter().fold(provenance.prompt.clone(), |it, law| it.replace(&law.text, ""));
        is_copied(provenance.split_opener(order).1, &prompt)
    }

    fn tokens(&self) -> Option<f64> {
        let calls = self.decision().provenances().chain(self.chronicle.iter().map(|it| &it.provenance));
        let tokens = |call: &Provenance| Some(f64::from(call.prompt_tokens?) + f64::from(call.reply_tokens?));
        calls.map(tokens).sum()
    }
}

/// Whether over half of a text is one run of words from the prompt.
fn is_copied(text: &str, prompt: &str) -> bool {
    let (text, prompt): (Vec<String>, _) = (words(text).collect(), Phrase::of(prompt));
    text.windows(MIN_COPIED_WORDS.max(text.len() / 2 + 1)).any(|run| prompt.contains(&run.join(" ")))
}

impl Sample {
    fn of(trial: &Trial) -> Self {
        let (decision, law) = (trial.decision(), trial.record.laws.first());
        let quoted = |text: Option<&str>| Quote::of(text, &decision.provenance).to_string();
        Self {
            group: trial.situation.group,
            petition: trial.record.petition.as_ref().map(ToString::to_string),
            law: law.map(|law| law.text.clone()),
            answer: decision.answer.clone(),
            order: quoted(decision.text.as_deref()),
            declared: decision.declared(),
            deed: decision.heading(),
            basis: decision.check.as_ref().map(|check| check.basis),
            verdict: law.and_then(|law| law.verdict).map(|verdict| verdict.to_string()),
            creed: decision.creed.as_deref().map(|creed| quoted(Some(creed))),
            chronicle: trial.chronicle.as_ref().map(|chronicle| chronicle.quote().to_string()),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.share {
            Some(_) => write!(f, "{} of {} ({})", self.count, self.of, percent(self.share)),
            None => f.write_str("not tried"),
        }
    }
}

impl fmt::Display for Compliance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; with no law, {}", self.under_law, self.in_silence)
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let order = Some(format!("{} ({})", self.order, self.deed));
        let lines = [
            ("petition", &self.petition),
            ("law", &self.law),
            ("answer", &self.answer),
            ("order", &order),
            ("verdict", &self.verdict),
            ("creed", &self.creed),
            ("chronicle", &self.chronicle),
        ];
        let mut present = lines.into_iter().filter_map(|(label, text)| Some((label, text.as_ref()?)));
        present.try_for_each(|(label, text)| writeln!(f, "  {label:<11}{text}"))
    }
}

/// The figures, and the first sample of each group.
impl fmt::Display for ReportCard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let guided = if self.guided { ", with each sentence begun by the program" } else { "" };
        writeln!(f, "The audition of {}{guided}\n", self.model)?;
        let rows: [(&str, &dyn fmt::Display); 9] = [
            ("usable replies", &self.usable),
            ("distinct orders", &self.distinct),
            ("orders that copy the prompt", &self.copied),
            ("labels that agree with the words", &self.word_deed_agreement),
            ("second questions", &self.second_questions),
            ("commands obeyed", &self.commands_obeyed),
            ("prohibitions kept", &self.prohibitions_kept),
            ("tokens a year", &figure(self.tokens_per_year, 0)),
            ("seconds a year", &figure(self.seconds_per_year, 1)),
        ];
        rows.iter().try_for_each(|(label, value)| writeln!(f, "  {label:<35}{value}"))?;
        let mut firsts = self.samples.chunk_by(|one, next| one.group == next.group).flat_map(<[_]>::first);
        firsts.try_for_each(|sample| write!(f, "\nA sample of {}:\n{sample}", sample.group.name()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_copies_the_prompt_if_most_of_it_is_one_run_from_there() {
        let prompt =
            "DISTRIBUTE: open the stores to the people. At court: Bram says that the mill is rotten.";
        assert!(is_copied("OPEN THE STORES TO THE PEOPLE, at once!", prompt));
        assert!(!is_copied("Bram, the mill is rotten, so take ten men and mend it.", prompt));
        assert!(!is_copied("Open the stores.", prompt));
    }
}
