//! Crowns rulers, and ends their reigns.

use std::collections::BTreeMap;

use super::reign::ReignDeeds;
use super::ruler_names::{BANNERS, STYLES};
use super::scenario::CourtSettings;
use super::{
    CivId, Dealing, DicePurpose, Epithet, Fortune, House, Realm, Reign, ReignEnd, ReignEndCause, Ruler,
    Rules, Temperament, Tick, World,
};

/// The ages at which rulers die of old age. A long reign therefore begins young.
const OLD_AGE: (u32, u32) = (56, 72);
const YOUNGEST_RULER: u32 = 16;

impl Rules<'_> {
    pub(super) fn succession_settings(&self) -> Option<&CourtSettings> {
        self.scenario.court.as_ref().filter(|court| court.rulers)
    }

    /// Crowns a ruler if the realm has none. `last_year` is the realm before any rebirth.
    pub(super) fn open_reign(&self, world: &mut World, last_year: &Realm, civ: CivId, is_struck: bool) {
        let Some(court) = self.succession_settings() else { return };
        let reign = match &last_year.reign {
            Some(reign) if reign.end.is_none() => reign.clone(),
            last => self.crown(court, world.tick, civ, world.realm(civ).era, last.as_ref()),
        };
        world.realm_mut(civ).reign = Some(Reign { is_struck, ..reign });
    }

    fn crown(&self, court: &CourtSettings, now: Tick, civ: CivId, era: u32, last: Option<&Reign>) -> Reign {
        let (style, mut dice) = (&STYLES[civ.index()], self.dice(now, civ, DicePurpose::Accession));
        let number = last.map_or(1, |last| last.number + 1);
        let mut house = match last.filter(|last| last.passes_to_an_heir()) {
            Some(parent) => parent.house.clone(),
            None => self.found_house(civ, era),
        };
        let years = dice.between(court.shortest_reign, court.longest_reign);
        let age_when_crowned = dice.between(OLD_AGE.0, OLD_AGE.1).saturating_sub(years).max(YOUNGEST_RULER);
        let (title, names) = if dice.chance(0.5) { ("Queen", style.queens) } else { ("King", style.kings) };
        let name = dice.pick(&names).copied().unwrap_or_default();
        let temperament = dice.pick(&Temperament::ALL).copied().unwrap_or(Temperament::Cautious);

        let given = self.scenario.civ(civ).rulers.get(number as usize - 1);
        let name = given.map_or(name, |given| &given.name).to_owned();
        let numeral = house.namesakes.entry(name.clone()).or_default();
        *numeral += 1;
        let ruler = Ruler {
            title: given.map_or(title, |given| &given.title).into(),
            name,
            numeral: *numeral,
            age_when_crowned,
            temperament,
            face: dice.request_seed(),
            about: given.and_then(|given| given.about.clone()),
        };
        let (old_age, deeds) = (now.plus(years - 1), ReignDeeds::default());
        Reign { number, ruler, house, since: now, old_age, deeds, is_struck: false, end: None }
    }

    /// Names and banners are taken in turn from a seeded start, so that a new house differs from the last.
    fn found_house(&self, civ: CivId, era: u32) -> House {
        let mut dice = self.dice(Tick(0), civ, DicePurpose::Accession);
        let mut take =
            |names: &[&str]| names[(dice.request_seed() as usize + era as usize) % names.len()].into();
        House { name: take(&STYLES[civ.index()].houses), banner: take(&BANNERS), namesakes: BTreeMap::new() }
    }

    pub(super) fn close_reigns(&self, world: &mut World) {
        let Some(court) = self.succession_settings() else { return };
        for civ in world.civs() {
            let Some(mut reign) = world.realm_mut(civ).reign.take() else { continue };
            count_deeds(&mut reign.deeds, world, civ);
            let cause = self.end_of_reign(court, world, civ, &reign);
            reign.end = cause.map(|cause| ReignEnd { cause, epithet: Epithet::earned_by(&reign.deeds) });
            let realm = world.realm_mut(civ);
            if cause == Some(ReignEndCause::Revolt) {
                realm.add_grievance(-court.revolt_relief);
            }
            realm.reign = Some(reign);
        }
    }

    /// Only the fall and the Architect end a reign before its shortest length.
    fn end_of_reign(
        &self,
        court: &CourtSettings,
        world: &World,
        civ: CivId,
        reign: &Reign,
    ) -> Option<ReignEndCause> {
        let (realm, mut dice) = (world.realm(civ), self.dice(world.tick, civ, DicePurpose::RulerDeath));
        let is_mortal = reign.year(world.tick) >= court.shortest_reign;
        let mut succumbs = |is_in_danger: bool| dice.chance(court.ruler_risk) && is_in_danger && is_mortal;
        let causes = [
            (realm.fallen.is_some(), ReignEndCause::Fall),
            (reign.is_struck, ReignEndCause::Architect),
            (succumbs(world.wars_of(civ).any(|war| war.loser == civ)), ReignEndCause::Battle),
            (succumbs(realm.has(Fortune::Plague)), ReignEndCause::Plague),
            (succumbs(realm.grievance >= court.revolt_grievance), ReignEndCause::Revolt),
            (world.tick >= reign.old_age, ReignEndCause::OldAge),
        ];
        causes.into_iter().find_map(|(happens, cause)| happens.then_some(cause))
    }
}

fn count_deeds(deeds: &mut ReignDeeds, world: &World, civ: CivId) {
    let realm = world.realm(civ);
    realm.action.into_iter().for_each(|action| deeds.actions[action as usize] += 1);
    deeds.hungry_years += u32::from(realm.hunger > 0.0);
    for dealing in &world.dealings {
        match dealing {
            Dealing::War(war) if war.victor == civ => deeds.wars_won += 1,
            Dealing::PactKept { pact } if pact.binds(civ) => deeds.pacts_kept += 1,
            Dealing::Betrayal { by, .. } if *by == civ => deeds.pacts_broken += 1,
            _ => {}
        }
    }
}
