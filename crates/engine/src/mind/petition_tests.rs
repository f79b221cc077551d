//! Checks the petitions, and the citizens who bring them, by reading real logs.

use std::collections::BTreeSet;

use gilded_void_core::history::{Citizen, Event, EventLog, Year};
use gilded_void_core::world::{Action, Scenario, Tick};

use super::PromptTemplates;
use super::lexicon::Names;
use crate::testing::TestWorld;

const AT_COURT: &str = "[mind]\npetitions = true\necho_every = 1\n[odds]\ndrought = 0.3";

fn events(scenario: &str, years: u32) -> Vec<Event> {
    let world = TestWorld::new(scenario);
    let events = world.run_until("random", years).reader().events_between(Tick(1), Tick::LAST).unwrap();
    events.into_iter().map(|(_, event)| event).collect()
}

fn years(events: &[Event]) -> impl Iterator<Item = &Year> {
    events.iter().filter_map(|event| if let Event::Year(year) = event { Some(year) } else { None })
}

#[test]
fn the_catalogue_is_balanced_and_proposes_no_violence() {
    let prompts = PromptTemplates::load(None).unwrap();
    let (pleas, lexicon) = (&prompts.petitions.as_ref().unwrap().pleas, prompts.lexicon.as_ref().unwrap());
    assert!(!pleas.contains_key(&Action::Sacrifice));
    assert_eq!(pleas.values().map(Vec::len).collect::<Vec<_>>(), [18; 5]);
    assert_eq!(pleas.values().flatten().map(|kind| &kind.subject).collect::<BTreeSet<_>>().len(), 90);
    for kind in pleas.values().flatten() {
        let reading = lexicon.read(&kind.matter, &Names::default());
        assert!(!reading.ordered.iter().any(|kind| kind.is_violent()), "{}", kind.matter);
    }
}

#[test]
fn petitions_favour_no_action_are_true_and_change_no_number() {
    let (with, without) = (events(AT_COURT, 200), events(&AT_COURT.replace("true", "false"), 200));
    assert!(years(&with).map(|year| &year.world).eq(years(&without).map(|year| &year.world)));
    assert!(years(&without).flat_map(|year| &year.realms).all(|record| record.petition.is_none()));

    let mut pleas = Vec::new();
    for (record, realm) in years(&with).flat_map(|year| year.realms.iter().zip(&year.world.realms)) {
        let petition = record.petition.as_ref().unwrap();
        assert!(record.decision.provenance.prompt.contains(&petition.matter));
        assert!(realm.hunger > 0.0 || !petition.matter.contains("hungry"), "{petition}");
        pleas.push(petition.plea);
    }
    for action in Action::ALL.into_iter().filter(|action| *action != Action::Sacrifice) {
        let times = pleas.iter().filter(|plea| **plea == action).count();
        assert!((55..=105).contains(&times), "{action} was invited {times} times in 400");
    }
}

#[test]
fn citizens_come_back_are_remembered_speak_in_echoes_and_stay_dead() {
    let (mut living, mut returns, mut deaths, mut echoes) = (Vec::<Citizen>::new(), 0, 0, 0);
    let mut last_dead = None;
    for event in events(AT_COURT, 120) {
        match event {
            Event::Year(year) => {
                let record = &year.realms[0];
                let citizen = &record.petition.as_ref().unwrap().citizen;
                let is_known = living.contains(citizen);
                assert_eq!(record.decision.provenance.prompt.contains("also came"), is_known);
                assert!(is_known || living.iter().all(|other| other.trade != citizen.trade));
                assert_ne!(Some(&citizen.name), last_dead.as_ref());
                let dead = record.deaths.last().map(|death| death.citizen.name.clone());
                last_dead = dead.or(last_dead).filter(|_| record.fall.is_none());
                living.extend((!is_known).then(|| citizen.clone()));
                living.retain(|citizen| record.deaths.iter().all(|death| death.citizen != *citizen));
                living.retain(|_| record.fall.is_none());
                (returns, deaths) = (returns + usize::from(is_known), deaths + record.deaths.len());
            }
            Event::Narration(narration) => {
                let echo = narration.realms[0].echo.as_ref().unwrap();
                let remembers = echo.words.provenance.prompt.contains("You went to court");
                assert!(!remembers || living.iter().any(|citizen| citizen.name == echo.citizen));
                echoes += usize::from(remembers);
            }
            _ => {}
        }
    }
    assert!(returns > 20 && deaths > 10 && echoes > 60, "{returns} {deaths} {echoes}");
}

#[test]
fn petitions_are_on_for_watching_and_off_in_the_protocol() {
    let has_petitions = |name| Scenario::parse(Scenario::built_in(name).unwrap()).unwrap().mind.petitions;
    assert_eq!(["default", "calm", "dustbowl", "two-minds", "petitions"].map(has_petitions), [true; 5]);
    assert_eq!(["C0", "C1", "C2", "C3", "C4"].map(has_petitions), [false; 5]);
}

#[test]
fn a_mistake_in_a_petition_is_found_at_the_start() {
    let folder = tempfile::tempdir().unwrap();
    let catalogue = "names = ['A']\nvillages = ['B']\n\
        pleas.EXPAND = [{ trade = 'smith', when = ['war'], subject = 'iron', matter = '{{ vilage }} burns' }]";
    std::fs::write(folder.path().join("petitions.toml"), catalogue).unwrap();
    let error = format!("{:#}", PromptTemplates::load(Some(folder.path())).err().unwrap());
    assert!(
        error.contains("petitions.toml is broken") && error.contains("the petition about iron"),
        "{error}"
    );
}
