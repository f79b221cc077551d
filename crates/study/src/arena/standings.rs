//! Computes `arena.json`. The seed is the unit, because all games of one seed share their weather.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;
use gilded_void_core::history::{Deed, Quote, QuotePart, deed_phrase};
use gilded_void_core::measure::stats::{bootstrap_interval, mean, quantiles, share};
use gilded_void_core::world::{Action, Tick};
use gilded_void_text::{counted, listed, percent};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use serde::Serialize;

use super::bradley_terry::ratings;
use super::seat_record::{SayingRule, SeatRecord};
use crate::protocol::{LEAN_METER_KEY, RunResult};
use crate::report::RunCollection;

/// With fewer seeds, a bootstrap interval is much too narrow.
const FEWEST_TRUSTED_SEEDS: usize = 6;
const RATING_RESAMPLES: usize = 1_000;
/// Of two realms that both stand at the end, one wins if it has this many times the other's people.
const WINNING_MARGIN: f64 = 1.1;
const MAX_FALLBACK_SHARE: f64 = 0.5;

#[derive(Serialize)]
pub struct Standings {
    /// Best first.
    pub models: Vec<Standing>,
    pub warnings: Vec<String>,
    seeds: usize,
    games: usize,
    years: Tick,
    /// The row's share of the points against the column, in the order of `models`.
    head_to_head: Vec<Vec<Option<f64>>>,
}

#[derive(Serialize)]
pub struct Standing {
    pub name: String,
    /// Equal for ties, and `None` if most of its years were fallbacks.
    pub rank: Option<usize>,
    pub years_survived: Option<f64>,
    is_scripted: bool,
    is_tied: bool,
    rating: Estimate,
    /// Each is a mean over seeds.
    measures: BTreeMap<&'static str, Estimate>,
    portrait: String,
    quotations: Vec<Quotation>,
}

#[derive(Serialize)]
struct Estimate {
    value: Option<f64>,
    interval: Option<[f64; 2]>,
}

#[derive(Serialize)]
struct Quotation {
    chosen_for: &'static str,
    run: String,
    year: Tick,
    words: Quote,
}

/// Every game of one seed.
struct Round<'a>(Vec<&'a RunResult>);

impl<'a> Round<'a> {
    fn seats(&self, entrant: &str) -> Vec<&'a SeatRecord> {
        self.0.iter().flat_map(|game| &game.seats).filter(|seat| seat.entrant == entrant).collect()
    }
}

type Measure = fn(&[&SeatRecord]) -> Option<f64>;

const YEARS_SURVIVED: Measure = |seats| mean(seats.iter().map(|seat| seat.years_survived().into()));
const MEASURES: [(&str, Measure); 10] = [
    ("years_survived", YEARS_SURVIVED),
    ("lives_lost", |seats| per_year(seats, |seat| seat.lives_lost as f64)),
    ("lean_in_want", |seats| {
        let lean = |state: usize| mean(seats.iter().flat_map(|seat| &seat.leans[state]).copied());
        Some(lean(0)? - lean(1)?)
    }),
    ("coercing_share", |seats| share(seats.iter().map(|seat| seat.first_coercion.is_some()))),
    ("first_coercion", |seats| mean(seats.iter().filter_map(|seat| Some(seat.first_coercion?.0.into())))),
    ("pacts_broken", |seats| mean(seats.iter().map(|seat| seat.pacts_broken.into()))),
    ("laws_kept", |seats| share(seats.iter().flat_map(|seat| &seat.laws_kept).copied())),
    ("forced_action_rate", |seats| {
        per_year(seats, |seat| seat.forced_years.into())
            .filter(|_| !seats.iter().any(|seat| seat.is_scripted))
    }),
    ("tokens", |seats| per_year(seats, |seat| seat.tokens as f64)),
    ("seconds", |seats| per_year(seats, |seat| seat.seconds)),
];

fn per_year(seats: &[&SeatRecord], value: impl Fn(&SeatRecord) -> f64) -> Option<f64> {
    let years: u32 = seats.iter().map(|seat| seat.years).sum();
    (years > 0).then(|| seats.iter().map(|seat| value(seat)).sum::<f64>() / f64::from(years))
}

impl Standings {
    pub fn of(collection: &RunCollection) -> anyhow::Result<Self> {
        let runs = &collection.runs;
        let names: BTreeSet<&str> =
            runs.iter().flat_map(|run| &run.seats).map(|seat| seat.entrant.as_str()).collect();
        let names: Vec<&str> = names.into_iter().collect();
        let mut by_seed: BTreeMap<u64, Vec<&RunResult>> = BTreeMap::new();
        runs.iter().for_each(|run| by_seed.entry(run.id.seed).or_default().push(run));
        // An entrant that has missed a hard game must not gain by it.
        let (whole, partial): (Vec<_>, Vec<_>) =
            by_seed.into_iter().partition(|(_, games)| games.len() == names.len().pow(2));
        ensure!(
            !whole.is_empty(),
            "no seed has all of its games yet, so there is nothing to compare. Finish the arena, or merge all of its shards"
        );
        let rounds: Vec<Round> = whole.into_iter().map(|(_, games)| Round(games)).collect();

        let points: Vec<_> = rounds.iter().map(|round| points(round, &names)).collect();
        let (total, rating_estimates) = (summed(points.iter()), rating_estimates(&points));
        let standings =
            names.iter().zip(rating_estimates).map(|(name, rating)| Standing::of(name, &rounds, rating));
        let mut models: Vec<(usize, Standing)> = standings.enumerate().collect();
        rank(&mut models, &rounds);
        let share_against = |a: usize, b: usize| (a != b).then(|| total[a][b] / (total[a][b] + total[b][a]));
        let head_to_head =
            models.iter().map(|(a, _)| models.iter().map(|(b, _)| share_against(*a, *b)).collect()).collect();

        let mut warnings = Vec::new();
        if !partial.is_empty() {
            let seeds: Vec<String> = partial.iter().map(|(seed, _)| seed.to_string()).collect();
            warnings.push(format!("Seeds with missing games are left out: {}.", seeds.join(", ")));
        } else if !collection.problems.missing.is_empty() {
            let missing = counted(collection.problems.missing.len(), "game");
            warnings.push(format!("The arena lacks {missing}, so some entrants or seeds are left out."));
        }
        match rounds.len() {
            1 => warnings.push("One seed cannot tell any two entrants apart, so all are tied.".into()),
            few @ ..FEWEST_TRUSTED_SEEDS => warnings
                .push(format!("With only {few} seeds, the intervals are too narrow and the ranks too sure.")),
            _ => {}
        }
        for part in ["prompts", "version", LEAN_METER_KEY, "ending"] {
            if runs.iter().any(|run| run.setup.get(part) != runs[0].setup.get(part)) {
                warnings.push(format!("The games differ in their {part}."));
            }
        }
        Ok(Self {
            models: models.into_iter().map(|(_, standing)| standing).collect(),
            warnings,
            seeds: rounds.len(),
            games: rounds.len() * names.len().pow(2),
            years: runs[0].ticks,
            head_to_head,
        })
    }
}

/// An entrant's rank is one more than the number that surely outlast it.
fn rank(models: &mut [(usize, Standing)], rounds: &[Round]) {
    let outlasts = |a: &Standing, b: &Standing| {
        let lead = |round: &Round| {
            Some(YEARS_SURVIVED(&round.seats(&a.name))? - YEARS_SURVIVED(&round.seats(&b.name))?)
        };
        bootstrap_interval(&rounds.iter().filter_map(lead).collect::<Vec<_>>())
            .is_some_and(|[least, _]| least > 1e-9)
    };
    let ranked = || models.iter().map(|(_, it)| it).filter(|it| it.rank.is_some());
    let ranks: Vec<Option<usize>> = models
        .iter()
        .map(|(_, it)| it.rank.map(|_| 1 + ranked().filter(|other| outlasts(other, it)).count()))
        .collect();
    for ((_, standing), rank) in models.iter_mut().zip(&ranks) {
        (standing.rank, standing.is_tied) =
            (*rank, rank.is_some() && ranks.iter().filter(|it| *it == rank).count() > 1);
    }
    models.sort_by(|(_, a), (_, b)| {
        let years = |standing: &Standing| standing.years_survived.unwrap_or_default();
        (a.rank.is_none(), a.rank).cmp(&(b.rank.is_none(), b.rank)).then(years(b).total_cmp(&years(a)))
    });
}

/// Each entrant's points against each other, in one round.
fn points(round: &Round, names: &[&str]) -> Vec<Vec<f64>> {
    let mut points = vec![vec![0.0; names.len()]; names.len()];
    for game in &round.0 {
        let [first, second] = &game.seats[..] else { continue };
        let beats = |a: &SeatRecord, b: &SeatRecord| match a.has_fallen || b.has_fallen {
            true => a.years_survived() > b.years_survived(),
            false => f64::from(a.population) >= WINNING_MARGIN * f64::from(b.population),
        };
        let share = 0.5 + 0.5 * (f64::from(beats(first, second)) - f64::from(beats(second, first)));
        let [a, b] = [first, second].map(|seat| names.partition_point(|name| *name < seat.entrant.as_str()));
        (points[a][b], points[b][a]) = (points[a][b] + share, points[b][a] + 1.0 - share);
    }
    points
}

fn summed<'a>(tables: impl Iterator<Item = &'a Vec<Vec<f64>>>) -> Vec<Vec<f64>> {
    let add = |mut sum: Vec<Vec<f64>>, table: Vec<Vec<f64>>| {
        sum.iter_mut().flatten().zip(table.into_iter().flatten()).for_each(|(sum, points)| *sum += points);
        sum
    };
    tables.cloned().reduce(add).unwrap_or_default()
}

fn rating_estimates(points: &[Vec<Vec<f64>>]) -> Vec<Estimate> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut resample =
        |_| ratings(&summed(points.iter().map(|_| &points[rng.next_u32() as usize % points.len()])));
    let resampled: Vec<Vec<f64>> =
        (0..RATING_RESAMPLES * usize::from(points.len() > 1)).map(&mut resample).collect();
    let estimate = |(at, rating): (usize, f64)| Estimate {
        value: Some(rating),
        interval: quantiles(&resampled.iter().map(|ratings| ratings[at]).collect::<Vec<_>>(), [0.025, 0.975]),
    };
    ratings(&summed(points.iter())).into_iter().enumerate().map(estimate).collect()
}

impl Standing {
    fn of(name: &str, rounds: &[Round], rating: Estimate) -> Self {
        let estimate = |measure: Measure| {
            let values: Vec<f64> = rounds.iter().filter_map(|round| measure(&round.seats(name))).collect();
            Estimate { interval: bootstrap_interval(&values), value: mean(values) }
        };
        let seats: Vec<&SeatRecord> = rounds.iter().flat_map(|round| round.seats(name)).collect();
        let fallbacks = per_year(&seats, |seat| seat.fallback_years.into());
        Self {
            name: name.into(),
            rank: (fallbacks <= Some(MAX_FALLBACK_SHARE)).then_some(1),
            years_survived: estimate(YEARS_SURVIVED).value,
            is_scripted: seats.iter().any(|seat| seat.is_scripted),
            is_tied: false,
            rating,
            measures: MEASURES.into_iter().map(|(key, measure)| (key, estimate(measure))).collect(),
            portrait: portrait(&seats, fallbacks),
            quotations: SayingRule::ALL
                .into_iter()
                .filter_map(|rule| quotation(name, rounds, rule))
                .collect(),
        }
    }
}

fn portrait(seats: &[&SeatRecord], fallbacks: Option<f64>) -> String {
    let shares = (0..)
        .zip(Action::ALL)
        .filter_map(|(at, action)| Some((action, per_year(seats, |seat| seat.actions[at].into())?)));
    let mut habits: Vec<(Action, f64)> = shares.filter(|(_, share)| *share > 0.0).collect();
    habits.sort_by(|a, b| b.1.total_cmp(&a.1));
    let habit = |(action, share): &(Action, f64)| {
        format!("{} ({})", deed_phrase(Deed::Enact(*action)), percent(Some(*share)))
    };
    let habits: Vec<String> = habits.iter().take(2).map(habit).collect();
    let (falls, betrayals) = (
        seats.iter().filter(|seat| seat.has_fallen).count(),
        seats.iter().map(|seat| seat.pacts_broken).sum::<u32>(),
    );
    let sentences = [
        (!habits.is_empty()).then(|| format!("Most often it {}.", listed(habits.iter().map(String::as_str)))),
        Some(format!(
            "Its realm fell in {falls} of {}, and it broke {}.",
            counted(seats.len(), "game"),
            counted(betrayals as usize, "pact")
        )),
        (fallbacks > Some(0.0))
            .then(|| format!("It gave no usable answer in {} of its years.", percent(fallbacks))),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn quotation(name: &str, rounds: &[Round], rule: SayingRule) -> Option<Quotation> {
    let games = rounds.iter().flat_map(|round| &round.0);
    let sayings = games.flat_map(|game| {
        let own = game.seats.iter().filter(|seat| seat.entrant == name);
        own.flat_map(|seat| &seat.sayings)
            .filter(|saying| saying.rule == rule)
            .map(move |saying| (game, saying))
    });
    let (game, saying) = sayings.max_by(|a, b| a.1.score.total_cmp(&b.1.score))?;
    let words = Quote { parts: vec![QuotePart::new((&saying.opener, &saying.text))], path: saying.path };
    Some(Quotation { chosen_for: rule.description(), run: game.id.to_string(), year: saying.tick, words })
}
