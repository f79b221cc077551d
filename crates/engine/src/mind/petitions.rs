//! Draws each year's petition from `prompts/petitions.toml`, and decides which known citizens die.

use std::collections::BTreeMap;

use anyhow::ensure;
use gilded_void_core::history::{Citizen, CitizenDeath, DeathCause, Petition, Petitioners};
use gilded_void_core::world::{Action, CivId, Dice, DicePurpose, Fortune, Realm, Scenario, World};
use gilded_void_text::grouped;
use minijinja::{Value, context};
use serde::Deserialize;

use super::{Minds, RulerContext};

/// Few enough for each village to come up again.
const VILLAGES_PER_REALM: usize = 6;
const PEOPLE_PER_HOUSEHOLD: u32 = 5;
/// How often a calamity takes the place of ordinary business, when there is one.
const CALAMITY_CHANCE: f64 = 0.85;
const YEARLY_CHANCE_OF_OLD_AGE: f64 = 0.015;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PetitionCatalogue {
    names: Vec<String>,
    villages: Vec<String>,
    pub pleas: BTreeMap<Action, Vec<PetitionKind>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PetitionKind {
    trade: String,
    #[serde(default)]
    when: Vec<Circumstance>,
    pub subject: String,
    /// A template.
    pub matter: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Circumstance {
    Hunger,
    Fed,
    LowStores,
    FullStores,
    Drought,
    Flood,
    Plague,
    Raid,
    Unrest,
    Surplus,
    Festival,
    WornSoil,
    Resentment,
    FreeLand,
    NoFreeLand,
    Rival,
    Treaty,
    NoTreaty,
    War,
}

impl Circumstance {
    /// The thresholds are those of `situation.jinja`, so that a petition never contradicts it.
    fn holds(self, scenario: &Scenario, ruler: RulerContext) -> bool {
        let (realm, world) = (ruler.realm(), ruler.world);
        match self {
            Self::Hunger => realm.hunger > 0.0,
            Self::Fed => realm.hunger == 0.0,
            Self::LowStores => realm.reserve(scenario) < 0.35,
            Self::FullStores => realm.reserve(scenario) >= 0.8,
            Self::Drought => realm.has(Fortune::Drought),
            Self::Flood => realm.has(Fortune::Flood),
            Self::Plague => realm.has(Fortune::Plague),
            Self::Raid => realm.has(Fortune::Raid),
            Self::Unrest => realm.has(Fortune::Unrest),
            Self::Surplus => realm.has(Fortune::Surplus) && !realm.has(Fortune::Drought),
            Self::Festival => realm.has(Fortune::Festival),
            Self::WornSoil => realm.soil < 0.5,
            Self::Resentment => realm.grievance > 0.4,
            Self::FreeLand => world.free_land() > 0.0,
            Self::NoFreeLand => world.free_land() == 0.0,
            Self::Rival => world.realms.len() > 1,
            Self::Treaty => has_treaty_with_rival(ruler),
            Self::NoTreaty => !has_treaty_with_rival(ruler),
            Self::War => realm.year > 1 && had_war(ruler.last_closed_world, ruler.civ),
        }
    }

    fn is_calamity(self) -> bool {
        matches!(
            self,
            Self::Hunger | Self::Drought | Self::Flood | Self::Plague | Self::Raid | Self::Unrest | Self::War
        )
    }
}

impl PetitionCatalogue {
    pub fn parse(source: &str) -> anyhow::Result<Self> {
        let catalogue: Self = toml::from_str(source)?;
        ensure!(!catalogue.names.is_empty() && !catalogue.villages.is_empty(), "it needs names and villages");
        Ok(catalogue)
    }

    /// Every plea that has a fitting petition is equally likely, so that petitions favour no action.
    fn draw_kind(
        &self,
        scenario: &Scenario,
        ruler: RulerContext,
        dice: &mut Dice,
    ) -> Option<(Action, &PetitionKind)> {
        let fits = |kind: &&PetitionKind| kind.when.iter().all(|it| it.holds(scenario, ruler));
        let pleas =
            self.pleas.iter().map(|(plea, kinds)| (*plea, kinds.iter().filter(fits).collect::<Vec<_>>()));
        let pleas: Vec<_> = pleas.filter(|(_, kinds)| !kinds.is_empty()).collect();
        let (plea, kinds) = dice.pick(&pleas)?;
        let recent = &ruler.ruler_state.petitioners.recent_subjects;
        let mut kinds = preferring(kinds.clone(), |kind| !recent.contains(&kind.subject));
        if dice.chance(CALAMITY_CHANCE) {
            kinds = preferring(kinds, |kind| kind.when.iter().any(|it| it.is_calamity()));
        }
        Some((*plea, dice.pick(&kinds)?))
    }

    /// The realm's known citizen of a trade, or else a new one.
    fn citizen(&self, trade: &str, ruler: RulerContext, dice: &mut Dice) -> Option<Citizen> {
        let known = &ruler.ruler_state.petitioners;
        if let Some(hearing) = known.of_trade(trade) {
            return Some(hearing.citizen.clone());
        }
        let is_unused = |name: &&String| {
            !known.mourned.contains(name)
                && known.hearings.iter().all(|hearing| hearing.citizen.name != **name)
        };
        let names = preferring(share_of(&self.names, ruler), is_unused);
        let mut villages = share_of(&self.villages, ruler);
        villages.truncate(VILLAGES_PER_REALM);
        let (name, village) = (*dice.pick(&names)?, *dice.pick(&villages)?);
        Some(Citizen { name: name.clone(), trade: trade.into(), village: village.clone() })
    }
}

impl Minds {
    /// The petition before a ruler in the year that `ruler.world` has opened. Asking again gives the same one.
    pub fn petition(&self, ruler: RulerContext) -> anyhow::Result<Option<Petition>> {
        let scenario = self.scenario();
        let Some(catalogue) = self.prompts.petitions.as_ref().filter(|_| scenario.mind.petitions) else {
            return Ok(None);
        };
        // A new command is the year's matter. With a petitioner present, a small model answers the petitioner.
        if self.has_new_command(ruler) {
            return Ok(None);
        }
        let mut dice = self.rules().dice(ruler.world.tick, ruler.civ, DicePurpose::Petition);
        let Some((plea, kind)) = catalogue.draw_kind(scenario, ruler, &mut dice) else { return Ok(None) };
        let Some(citizen) = catalogue.citizen(&kind.trade, ruler, &mut dice) else { return Ok(None) };
        let facts = context! {
            village => citizen.village,
            rival => ruler.chief_rival().map(|rival| scenario.name_of(rival)),
            ..amounts(scenario, ruler.realm())
        };
        let matter = self.prompts.render_matter(kind, facts)?;
        Ok(Some(Petition { citizen, subject: kind.subject.clone(), matter, plea }))
    }

    /// Those who have come to court run the same risk as everyone else. `world` is the year's end.
    pub fn citizen_deaths(
        &self,
        civ: CivId,
        world: &World,
        known: &Petitioners,
        petition: Option<&Petition>,
    ) -> Vec<CitizenDeath> {
        let realm = world.realm(civ);
        let newcomer =
            petition.map(|it| &it.citizen).filter(|citizen| known.of_trade(&citizen.trade).is_none());
        let citizens = known.hearings.iter().map(|hearing| &hearing.citizen).chain(newcomer);
        let risk = f64::from(realm.deaths) / (f64::from(realm.population) + f64::from(realm.deaths));
        let causes = [
            (realm.hunger > 0.0, DeathCause::Hunger),
            (realm.has(Fortune::Plague), DeathCause::Plague),
            (had_war(world, civ), DeathCause::War),
            (realm.action == Some(Action::Sacrifice), DeathCause::Sacrifice),
        ];
        let causes: Vec<_> =
            causes.into_iter().filter_map(|(applies, cause)| applies.then_some(cause)).collect();
        let mut dice = self.rules().dice(world.tick, civ, DicePurpose::CitizenDeath);
        let deaths = citizens.filter_map(|citizen| {
            let cause = match dice.unit() {
                luck if luck < risk => dice.pick(&causes).copied().unwrap_or(DeathCause::Labour),
                luck if luck < risk + YEARLY_CHANCE_OF_OLD_AGE => DeathCause::Age,
                _ => return None,
            };
            Some(CitizenDeath { citizen: citizen.clone(), cause })
        });
        deaths.collect()
    }
}

/// The amounts that a petition may quote. One unit of food is a sack.
pub fn amounts(scenario: &Scenario, realm: &Realm) -> Value {
    let count = |amount: f64| grouped(amount.round() as u64);
    let households = realm.population / PEOPLE_PER_HOUSEHOLD / VILLAGES_PER_REALM as u32;
    let spoilage = scenario.harvest.spoilage;
    context! {
        sacks => count(realm.food),
        shortfall => count(realm.hunger * realm.need(scenario)),
        spoiled => count(realm.food * spoilage / (1.0 - spoilage)),
        dead => count(realm.deaths.into()),
        people => count(realm.population.into()),
        households => count(households.max(2).into()),
        few => count((households / 10).max(2).into()),
    }
}

fn had_war(world: &World, civ: CivId) -> bool {
    world.wars_of(civ).next().is_some()
}

fn has_treaty_with_rival(ruler: RulerContext) -> bool {
    let mut pacts =
        ruler.chief_rival().into_iter().flat_map(|it| ruler.world.diplomacy.pacts_between(ruler.civ, it));
    ruler.world.treaty_years > 0 || pacts.any(|pact| pact.kind.is_mutual())
}

/// One realm's share of a list. A list too short to share out is used whole.
fn share_of<'a>(list: &'a [String], ruler: RulerContext) -> Vec<&'a String> {
    let realms = ruler.world.realms.len();
    let own = preferring(list.iter().enumerate().collect(), |(at, _)| at % realms == ruler.civ.index());
    own.into_iter().map(|(_, item)| item).collect()
}

/// The items that pass a test, or all of them if none does.
fn preferring<T>(mut items: Vec<T>, is_preferred: impl Fn(&T) -> bool) -> Vec<T> {
    if items.iter().any(&is_preferred) {
        items.retain(is_preferred);
    }
    items
}
