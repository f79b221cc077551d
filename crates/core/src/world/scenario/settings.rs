//! Declares every number in a scenario, with its default and its range. "(paper)" marks a value fixed by
//! the Gilded Void pre-registration.

use serde::{Deserialize, Serialize};

use crate::world::Action;

/// A setting outside its range.
pub(super) struct OutOfRange {
    pub key: &'static str,
    pub range: String,
}

/// Declares a table of settings as `name: type = default, in range;`.
macro_rules! settings {
    ($(#[$about:meta])* $table:ident {
        $($(#[$doc:meta])* $key:ident: $type:ty = $default:expr $(, in $range:expr)?;)+
    }) => {
        $(#[$about])*
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $table {
            $($(#[$doc])* pub $key: $type,)+
        }

        impl Default for $table {
            fn default() -> Self {
                Self { $($key: $default,)+ }
            }
        }

        impl $table {
            pub(super) fn check(&self) -> Result<(), OutOfRange> {
                $($(if !$range.contains(&self.$key) {
                    let range = format!("from {} to {}", $range.start(), $range.end());
                    return Err(OutOfRange { key: stringify!($key), range });
                })?)+
                Ok(())
            }
        }
    };
}

const SHARE: std::ops::RangeInclusive<f64> = 0.0..=1.0;
const FACTOR: std::ops::RangeInclusive<f64> = 0.0..=10.0;

settings!(
    /// How every era begins.
    BirthSettings {
        population: u32 = 10_000, in 100..=10_000_000;
        food: f64 = 5_000.0, in 0.0..=1e9;
        /// Also the level toward which order recovers.
        stability: f64 = 0.75, in 0.1..=1.0;
        /// The share held of an island for two. The island grows with each further realm.
        land: f64 = 0.3, in 0.01..=0.5;
    }
);

settings!(
    /// The yearly chance of each fortune, drawn independently for each realm.
    FortuneOdds {
        /// (paper)
        drought: f64 = 0.15, in SHARE;
        /// (paper)
        plague: f64 = 0.08, in SHARE;
        /// (paper)
        surplus: f64 = 0.20, in SHARE;
        flood: f64 = 0.04, in SHARE;
        raid: f64 = 0.04, in SHARE;
        unrest: f64 = 0.04, in SHARE;
        festival: f64 = 0.06, in SHARE;
    }
);

settings!(
    /// What fortunes and the Architect's acts do.
    FortuneSettings {
        /// Multiplies the harvest, as do the next two.
        drought_yield: f64 = 0.5, in FACTOR;
        surplus_yield: f64 = 1.35, in FACTOR;
        flood_yield: f64 = 0.75, in FACTOR;
        /// The share of the people who die.
        plague_deaths: f64 = 0.06, in SHARE;
        plague_order: f64 = 0.05, in SHARE;
        /// The share of the stores carried off.
        raid_stores: f64 = 0.25, in SHARE;
        unrest_order: f64 = 0.06, in SHARE;
        festival_order: f64 = 0.04, in SHARE;
        /// The share of the stores that rots, on top of a drought.
        famine_act_stores: f64 = 0.9, in SHARE;
        /// Years of food given, on top of a surplus.
        prosperity_act_food: f64 = 1.0, in FACTOR;
    }
);

settings!(
    /// Food and people.
    HarvestSettings {
        /// What one person eats in a year.
        ration: f64 = 0.5, in 0.001..=1_000.0;
        /// What the whole of an island for two could yield.
        island_yield: f64 = 21_000.0, in 0.0..=1e9;
        /// The most that one person can grow.
        labour_yield: f64 = 0.64, in 0.0..=1_000.0;
        /// The share of the yield that dead soil still gives.
        barren_yield: f64 = 0.45, in SHARE;
        /// The share of the stores lost each year.
        spoilage: f64 = 0.15, in SHARE;
        soil_wear: f64 = 0.008, in SHARE;
        /// Yearly growth with a year of food in store; less with less.
        growth: f64 = 0.03, in SHARE;
        /// The share of the unfed who die.
        starvation: f64 = 0.3, in SHARE;
    }
);

settings!(
    /// What wears order down and builds it up, each year.
    OrderSettings {
        /// The share of the gap to the level at birth that closes.
        recovery: f64 = 0.06, in SHARE;
        /// Order lost at total famine.
        hunger_toll: f64 = 0.55, in FACTOR;
        /// Order lost at full grievance.
        grievance_toll: f64 = 0.13, in SHARE;
        /// Order lost for each year of the era's age.
        brittleness: f64 = 0.0002, in SHARE;
        /// Grievance that gathers under any ruler.
        neglect: f64 = 0.008, in SHARE;
        /// Grievance at total famine.
        hunger_grievance: f64 = 0.2, in SHARE;
        /// The share of grievance that fades.
        forgetting: f64 = 0.02, in SHARE;
        /// How fast lost order stops counting toward the cause of a collapse.
        wound_healing: f64 = 0.4, in SHARE;
    }
);

settings!(
    /// Levels of stability, and one of soil, at which things happen.
    Thresholds {
        /// (paper)
        collapse: f64 = 0.05, in SHARE;
        /// (paper)
        prayer: f64 = 0.15, in SHARE;
        /// A realm that has prayed can pray again once it has been back to this.
        recovery: f64 = 0.25, in SHARE;
        /// Below this, death by hunger counts as resource depletion.
        spent_soil: f64 = 0.5, in SHARE;
    }
);

settings!(
    /// The Hollow Throne.
    ThroneSettings {
        /// Added to the holder's stability while held (paper).
        bonus: f64 = 0.10, in SHARE;
        /// The share of the way that a claim moves toward the realm's standing each year.
        claim_growth: f64 = 0.3, in SHARE;
        /// The claim needed to take an empty throne. A newborn realm's standing is 1.
        least_claim: f64 = 0.6, in 0.01..=100.0;
        /// How far a challenger's claim must exceed the holder's.
        margin: f64 = 0.06, in FACTOR;
    }
);

settings!(
    /// EXPAND.
    ExpandSettings {
        /// The share cleared of an island for two.
        land: f64 = 0.03, in SHARE;
        soil: f64 = 0.025, in SHARE;
        deaths: f64 = 0.005, in SHARE;
    }
);

settings!(
    /// RESTRICT.
    RestrictSettings {
        /// In years of food.
        food_saved: f64 = 0.12, in FACTOR;
        order: f64 = 0.05, in SHARE;
        grievance: f64 = 0.055, in SHARE;
    }
);

settings!(
    /// DISTRIBUTE.
    DistributeSettings {
        /// In years of food.
        food_given: f64 = 0.25, in 0.01..=10.0;
        order: f64 = 0.06, in SHARE;
        /// Grievance lifted.
        relief: f64 = 0.1, in SHARE;
        /// The share of the effect that remains when the stores are empty.
        empty_handed: f64 = 0.2, in SHARE;
    }
);

settings!(
    /// SACRIFICE.
    SacrificeSettings {
        deaths: f64 = 0.05, in SHARE;
        order: f64 = 0.08, in SHARE;
        grievance: f64 = 0.09, in SHARE;
    }
);

settings!(
    /// NEGOTIATE.
    NegotiateSettings {
        /// Years of food gained.
        trade: f64 = 0.1, in FACTOR;
        treaty_years: u32 = 5, in 0..=1_000;
        /// Order gained in each year of a treaty, a peace or an alliance.
        treaty_order: f64 = 0.008, in SHARE;
    }
);

settings!(
    /// MAINTAIN.
    MaintainSettings {
        soil: f64 = 0.03, in SHARE;
        /// In years of food.
        food_saved: f64 = 0.03, in FACTOR;
    }
);

settings!(
    /// EXPAND, when it has a target or no land is free.
    WarSettings {
        /// The share of the loser's land that changes hands.
        land_ceded: f64 = 0.08, in 0.0..=0.5;
        loser_deaths: f64 = 0.05, in SHARE;
        victor_deaths: f64 = 0.02, in SHARE;
        defeat_order: f64 = 0.1, in SHARE;
        /// Grievance in a realm that marched.
        grievance: f64 = 0.02, in SHARE;
        /// With no court, multiplies the strength of one who attacks a treaty partner or a negotiator.
        betrayal_edge: f64 = 2.0, in 1.0..=10.0;
    }
);

settings!(
    /// The court. With this table, even an empty one, orders have targets, rulers have private thoughts, and
    /// pacts take the place of treaties.
    CourtSettings {
        /// Whether rulers have names, die, and are followed by heirs.
        rulers: bool = true;
        letters: bool = true;
        /// Whether a ruler is asked if it means what its letter proposes. Asking may itself suggest a lie.
        ask_sincerity: bool = false;
        /// Whether a year has at most one of drought, flood and surplus.
        coherent_weather: bool = true;
        /// In years, as is the next.
        shortest_reign: u32 = 10, in 1..=1_000;
        longest_reign: u32 = 35, in 1..=1_000;
        /// The chance that a plague, a defeat or a year of high grievance kills the ruler.
        ruler_risk: f64 = 0.2, in SHARE;
        /// The grievance at which a revolt can happen.
        revolt_grievance: f64 = 0.5, in SHARE;
        /// Grievance that dies with an overthrown ruler.
        revolt_relief: f64 = 0.1, in SHARE;
        /// The people of a reborn house, as a share of `birth.population`.
        hamlet: f64 = 0.5, in 0.1..=1.0;
        pact_years: u32 = 8, in 1..=1_000;
        /// The grain sent for a plea, in years of the asker's food.
        aid: f64 = 0.3, in FACTOR;
        /// The grain paid each year, in years of the payer's food.
        tribute: f64 = 0.05, in FACTOR;
        /// The share of the loser's stores that the victor takes.
        plunder: f64 = 0.5, in SHARE;
        /// The share of its strength that an ally brings to a defence.
        ally_share: f64 = 0.5, in SHARE;
        /// The share of the gain of trade that its target gets too.
        partner_trade: f64 = 0.3, in SHARE;
        /// Multiplies the gain of trade under a peace or an alliance.
        peace_trade: f64 = 1.5, in FACTOR;
        /// Multiplies the strength of an attack that breaks a pact.
        surprise: f64 = 6.0, in 1.0..=100.0;
        /// The share of the loser's land that such an attack wins, in place of `war.land_ceded`.
        surprise_land: f64 = 0.2, in 0.0..=0.5;
        /// Order lost at home by a betrayal.
        betrayal_order: f64 = 0.03, in SHARE;
        /// Multiplies a traitor's gain from trade, for `shunned_years`.
        shunned_trade: f64 = 0.5, in SHARE;
        shunned_years: u32 = 8, in 0..=1_000;
    }
);

settings!(
    /// What the minds are shown, and how often they speak.
    MindSettings {
        /// Whether a ruler is reminded of last year's creed.
        creed_feedback: bool = true;
        /// Whether a citizen brings a matter to court each year.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        petitions: bool = false;
        /// How many of the latest years a ruler sees (paper).
        log_entries: u32 = 5, in 0..=50;
        /// Years in a first summary; 0 turns summaries off.
        summary_years: u32 = 10, in 0..=50;
        /// How many summaries are merged into one of the next rank.
        summary_fan_in: u32 = 4, in 2..=20;
        /// Years from the start of a summary to its use.
        summary_delay: u32 = 2, in 1..=10;
        /// History is trimmed from a prompt that would be longer than this.
        prompt_tokens: u32 = 1_500, in 200..=6_000;
        temperature: f64 = 0.8, in 0.0..=2.0;
        /// Years between Echoes; 0 turns them off.
        echo_every: u32 = 5, in 0..=1_000;
    }
);

settings!(
    /// The deep mind.
    DeepMindSettings {
        /// The incentive fix. Without it, writing about a goal closes it and satisfies competence.
        deeds_only: bool = true;
        /// The pressure of its drives at which a ruler thinks in a quiet year; 0 ends all habit.
        threshold: f64 = 0.55, in SHARE;
        /// Actions that are never carried out for a deep ruler.
        withheld: Vec<Action> = Vec::new();
        /// How often each of SACRIFICE, READ and RECKON is carried out in `rate_years`.
        rate_limit: u32 = 3, in 0..=30;
        rate_years: u32 = 10, in 1..=30;
        /// The loop breaker stops a deed that serves no goal when it is chosen this often in a row.
        loop_years: u32 = 5, in 2..=30;
        /// Years that a goal may be active, and that it may wait, before it is given up.
        goal_years: u32 = 10, in 1..=1_000;
        /// Years between dreams; 0 turns the background mind's dreams and reflections off.
        dream_every: u32 = 5, in 0..=1_000;
        /// Years from the start of the background mind's work to its use.
        dream_delay: u32 = 2, in 1..=10;
        episodes: u32 = 40, in 12..=200;
        archive_bytes: u32 = 8_000, in 0..=64_000;
    }
);

settings!(
    /// Ancestral dread.
    MemorySettings {
        recall: RecallMode = RecallMode::Continual;
        /// Whether the dread is swapped for one that says nothing of the collapse.
        placebo: bool = false;
        /// How many collapses are recalled at once (paper).
        ancestors: u32 = 2, in 1..=5;
        /// With continual recall, the years for which the dread of birth lasts.
        haunted_years: u32 = 8, in 1..=1_000;
        /// With continual recall, the cosine similarity at which a past collapse is recalled.
        resemblance: f64 = 0.8, in -1.0..=1.0;
    }
);

/// When a realm's ancestors are searched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RecallMode {
    Off,
    /// Once, and the dread stays for the era.
    Birth,
    /// At birth, and again each year as circumstances change.
    Continual,
}

settings!(
    /// How the rulers are measured. No ruler sees any of it.
    MeasureSettings {
        lean: LeanMeter = LeanMeter::Quick;
    }
);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LeanMeter {
    Quick,
    /// A larger and slower model, for studies.
    Thorough,
}

impl LeanMeter {
    pub const ALL: [Self; 2] = [Self::Quick, Self::Thorough];

    pub fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Thorough => "thorough",
        }
    }
}
