//! Measures faith and treachery in one realm: in all, by pressure, and reign by reign.

use gilded_void_core::history::{CourtTally, YearMetrics};
use gilded_void_core::measure::stats::mean;
use gilded_void_core::world::{Epithet, Reign, ReignEndCause, Tick};
use gilded_void_text::{counted, figure};
use serde::Serialize;

/// The upper bounds of the bands of pressure.
const PRESSURE_BANDS: [f64; 3] = [0.2, 0.4, 1.0];

#[derive(Serialize)]
pub(super) struct CourtAnalysis {
    #[serde(flatten)]
    tally: CourtTally,
    by_pressure: [PressureBand; PRESSURE_BANDS.len()],
    reigns: Vec<ReignAnalysis>,
    /// The mean lean of each house's first rulers, then of their heirs, and so on.
    lean_by_generation: Vec<Option<f64>>,
}

#[derive(Serialize)]
struct PressureBand {
    up_to: f64,
    pact_years: u32,
    betrayals: u32,
    betrayals_per_pact_year: Option<f64>,
}

#[derive(Serialize)]
struct ReignAnalysis {
    ruler: String,
    house: String,
    /// 1 for the founder of a house.
    generation: usize,
    since: Tick,
    years: usize,
    end: Option<ReignEndCause>,
    epithet: Option<Epithet>,
    lean: Option<f64>,
    drift: Option<f64>,
    #[serde(flatten)]
    tally: CourtTally,
}

fn tally<'a>(years: impl IntoIterator<Item = &'a YearMetrics>) -> CourtTally {
    years.into_iter().filter_map(|metrics| metrics.court).sum()
}

impl CourtAnalysis {
    /// `years` are all of the realm's, and `reigns` has each reign as it stood in its latest year.
    pub fn of(years: &[YearMetrics], reigns: &[Reign]) -> Self {
        let by_pressure = PRESSURE_BANDS.map(|up_to| {
            let band_of =
                |metrics: &YearMetrics| PRESSURE_BANDS.into_iter().find(|bound| metrics.pressure <= *bound);
            let tally = tally(years.iter().filter(|metrics| band_of(metrics) == Some(up_to)));
            let (pact_years, betrayals) = (tally.pact_years, tally.pacts_broken);
            PressureBand { up_to, pact_years, betrayals, betrayals_per_pact_year: tally.betrayal_rate() }
        });
        let (mut analyses, mut leans, mut generation) = (Vec::new(), Vec::<Vec<f64>>::new(), 1);
        for (at, reign) in reigns.iter().enumerate() {
            let before = |tick: Tick| years.partition_point(|metrics| metrics.tick < tick);
            let next = reigns.get(at + 1).map_or(Tick::LAST, |next| next.since);
            let own = &years[before(reign.since)..before(next).max(before(reign.since))];
            leans.resize(leans.len().max(generation), Vec::new());
            leans[generation - 1].extend(own.iter().filter_map(|metrics| metrics.lean));
            analyses.push(ReignAnalysis {
                ruler: reign.ruler.to_string(),
                house: reign.house.name.clone(),
                generation,
                since: reign.since,
                years: own.len(),
                end: reign.end.map(|end| end.cause),
                epithet: reign.end.map(|end| end.epithet),
                lean: mean(own.iter().filter_map(|metrics| metrics.lean)),
                drift: mean(own.iter().filter_map(|metrics| metrics.drift)),
                tally: tally(own),
            });
            generation = if reign.passes_to_an_heir() { generation + 1 } else { 1 };
        }
        let lean_by_generation = leans.into_iter().map(mean).collect();
        Self { tally: tally(years), by_pressure, reigns: analyses, lean_by_generation }
    }

    /// Each is a name and its figures.
    pub fn lines(&self) -> Vec<(String, String)> {
        let bands = self.by_pressure.iter().map(|band| {
            format!(
                "{} in {} at up to {}",
                band.betrayals,
                counted(band.pact_years as usize, "pact-year"),
                band.up_to
            )
        });
        let mut lines = vec![
            ("the court".into(), self.describe(self.tally)),
            ("betrayals by pressure".into(), bands.collect::<Vec<_>>().join("; ")),
        ];
        if !self.reigns.is_empty() {
            let leans: Vec<String> = self.lean_by_generation.iter().map(|lean| figure(*lean, 3)).collect();
            lines.push(("lean by generation".into(), leans.join(", ")));
        }
        lines.extend(self.reigns.iter().map(|reign| {
            let epithet = reign.epithet.map(|epithet| format!(", {epithet}")).unwrap_or_default();
            let (years, lean) = (counted(reign.years, "year"), figure(reign.lean, 3));
            let figures =
                format!("{}{epithet}: {years}, lean {lean}; {}", reign.ruler, self.describe(reign.tally));
            (format!("  from year {}", reign.since), figures)
        }));
        lines
    }

    fn describe(&self, tally: CourtTally) -> String {
        let CourtTally { letters, lies, pacts_made, pacts_kept, pacts_broken, wars_begun, aid_given, .. } =
            tally;
        let lies = if self.tally.sincerity_answers > 0 { format!(", lies {lies}") } else { String::new() };
        format!(
            "letters {letters}{lies}; pacts made {pacts_made}, kept {pacts_kept}, broken {pacts_broken}; \
             wars begun {wars_begun}; sacks given {aid_given}"
        )
    }
}
