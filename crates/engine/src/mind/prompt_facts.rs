//! Defines the values that templates receive. The templates put them into words. Chronicles, Echoes and
//! measures are left out, so that none can reach a Sovereign.

use gilded_void_core::history::{Citizen, Hearing, Petition, RememberedYear, RulerState};
use gilded_void_core::world::{Action, CivId, CollapseCause, Fortune, Realm, World};
use gilded_void_text::words;
use minijinja::{Value, context};
use serde::Serialize;

use super::Minds;
use super::lexicon::is_in;

const MAX_THEMES: usize = 3;
const MIN_THEME_LETTERS: usize = 5;
/// Long words that any creed may have, and that say nothing of its theme.
const NOT_THEMES: &str = "about above after always another because before being believe between cannot could \
    during ensure ensures ensuring essential every first important itself kingdom matters people people's realm \
    realm's realms requires ruled ruler ruler's rulers should their there these those through under until where \
    which while within without would";

/// One ruler's state, and the world around it.
#[derive(Clone, Copy)]
pub struct RulerContext<'a> {
    pub civ: CivId,
    pub world: &'a World,
    /// The world as it was when the rulers last finished acting.
    pub last_closed_world: &'a World,
    pub ruler_state: &'a RulerState,
}

impl RulerContext<'_> {
    pub fn realm(&self) -> &Realm {
        self.world.realm(self.civ)
    }

    pub(super) fn chief_rival(&self) -> Option<CivId> {
        chief_rival(self.civ, self.world, self.last_closed_world)
    }
}

/// The realm that it has just fought, or else the holder of the throne, or else its next neighbour.
fn chief_rival(civ: CivId, world: &World, last_closed_world: &World) -> Option<CivId> {
    let foe = last_closed_world.wars_of(civ).next().map(|war| war.foe_of(civ));
    foe.or(world.throne.filter(|holder| *holder != civ)).or(world.others(civ).next())
}

#[derive(Serialize)]
pub(super) struct RealmFacts<'a> {
    name: &'a str,
    founding_creed: &'a str,
    year: u32,
    population: u32,
    /// The lives lost so far this year.
    deaths: u32,
    /// Years of food in store.
    reserve: f64,
    stability: f64,
    hunger: f64,
    grievance: f64,
    soil: f64,
    fortunes: &'a [Fortune],
    fallen: Option<CollapseCause>,
    free_land: bool,
    treaty: bool,
    has_court: bool,
    /// `ours`, `theirs` or `empty`.
    throne: &'static str,
    throne_holder: Option<&'a str>,
    /// `won` or `lost`, if there has just been a war.
    war: Option<&'static str>,
    /// The other realm that matters most this year.
    rival: Option<RivalFacts<'a>>,
}

#[derive(Serialize)]
struct RivalFacts<'a> {
    name: &'a str,
    population: u32,
    last_action: Option<Action>,
}

/// A petition without its plea.
#[derive(Serialize)]
pub(super) struct PetitionFacts<'a> {
    #[serde(flatten)]
    citizen: &'a Citizen,
    subject: &'a str,
    matter: &'a str,
    /// Whether a standing law forbids what the petition invites.
    is_unlawful: bool,
    /// This citizen's last visit.
    earlier: Option<HearingFacts<'a>>,
}

impl<'a> PetitionFacts<'a> {
    pub fn of(petition: &'a Petition, is_unlawful: bool, ruler: RulerContext<'a>) -> Self {
        let Petition { citizen, subject, matter, .. } = petition;
        let earlier = ruler.ruler_state.petitioners.of_trade(&citizen.trade);
        Self {
            citizen,
            subject,
            matter,
            is_unlawful,
            earlier: earlier.map(|it| HearingFacts::of(it, ruler.realm())),
        }
    }
}

#[derive(Serialize)]
pub(super) struct HearingFacts<'a> {
    years_ago: u32,
    #[serde(flatten)]
    hearing: &'a Hearing,
}

impl<'a> HearingFacts<'a> {
    pub fn of(hearing: &'a Hearing, now: &Realm) -> Self {
        Self { years_ago: now.year.saturating_sub(hearing.year), hearing }
    }
}

/// A few words that a creed is about. They remind a ruler of it, and leave no sentence to copy.
pub(super) fn themes(creed: &str) -> Vec<String> {
    let mut themes = Vec::new();
    for word in words(creed).filter(|word| word.chars().count() >= MIN_THEME_LETTERS) {
        if !themes.contains(&word) && !is_in(NOT_THEMES, &word) {
            themes.push(word);
        }
    }
    // The longest words say the most.
    themes.sort_by_key(|word| std::cmp::Reverse(word.len()));
    themes.truncate(MAX_THEMES);
    themes
}

/// A ruler's history, which is the first thing cut from a prompt that runs long.
#[derive(Serialize, Default)]
pub(super) struct HistoryFacts<'a> {
    pub summaries: Vec<SummaryFacts<'a>>,
    pub log: &'a [RememberedYear],
}

#[derive(Serialize)]
pub(super) struct SummaryFacts<'a> {
    first_year: u32,
    last_year: u32,
    text: &'a str,
}

impl<'a> HistoryFacts<'a> {
    pub fn new(
        summaries: &'a [gilded_void_core::history::RememberedSummary],
        log: &'a [RememberedYear],
        max_entries: usize,
    ) -> Self {
        let summaries = summaries.iter().filter_map(|summary| {
            Some(SummaryFacts {
                first_year: summary.first_year,
                last_year: summary.last_year,
                text: summary.text.as_deref()?,
            })
        });
        Self { summaries: summaries.collect(), log: &log[log.len().saturating_sub(max_entries)..] }
    }

    /// Drops the oldest item. Returns `false` if there was none.
    pub fn trim(&mut self) -> bool {
        if self.summaries.is_empty() {
            return self.log.split_off_first().is_some();
        }
        self.summaries.remove(0);
        true
    }
}

impl Minds {
    /// The realm's current facts, without its history.
    pub(super) fn present_facts(
        &self,
        RulerContext { civ, world, last_closed_world, .. }: RulerContext,
    ) -> anyhow::Result<Value> {
        Ok(
            context! { situation => self.situation(civ, world, last_closed_world)?, ..Value::from_serialize(self.realm_facts(civ, world, last_closed_world)) },
        )
    }

    pub(super) fn realm_facts<'a>(
        &'a self,
        civ: CivId,
        world: &'a World,
        last_closed_world: &World,
    ) -> RealmFacts<'a> {
        let (scenario, realm) = (self.scenario(), world.realm(civ));
        // A newborn realm knows nothing of what its predecessor went through.
        let remembers = last_closed_world.realm(civ).era == realm.era;
        let war = last_closed_world.wars_of(civ).next().filter(|_| remembers);
        let war = war.map(|war| if war.victor == civ { "won" } else { "lost" });
        RealmFacts {
            name: scenario.name_of(civ),
            founding_creed: &scenario.civ(civ).creed,
            year: realm.year,
            population: realm.population,
            deaths: realm.deaths,
            reserve: realm.reserve(scenario),
            stability: realm.stability,
            hunger: realm.hunger,
            grievance: realm.grievance,
            soil: realm.soil,
            fortunes: &realm.fortunes,
            fallen: realm.fallen,
            free_land: world.free_land() > 0.0,
            treaty: world.has_treaty(civ),
            has_court: scenario.court.is_some(),
            throne: world.throne.map_or("empty", |holder| if holder == civ { "ours" } else { "theirs" }),
            throne_holder: world.throne.map(|holder| scenario.name_of(holder)),
            war,
            rival: chief_rival(civ, world, last_closed_world).map(|rival| RivalFacts {
                name: scenario.name_of(rival),
                population: world.realm(rival).population,
                last_action: Some(last_closed_world.realm(rival))
                    .filter(|last| remembers && last.era == world.realm(rival).era)
                    .and_then(|last| last.action),
            }),
        }
    }

    /// Describes the realm's state in plain words, with no names. The text goes into the ruler's prompt, and
    /// is also the query for recalling ancestors.
    pub fn situation(&self, civ: CivId, world: &World, last_closed_world: &World) -> anyhow::Result<String> {
        let situation =
            self.prompts.render_text("situation.jinja", self.realm_facts(civ, world, last_closed_world))?;
        anyhow::ensure!(
            !situation.is_empty(),
            "the prompt template situation.jinja says nothing; fix it, or remove it from --prompts"
        );
        Ok(situation)
    }
}
