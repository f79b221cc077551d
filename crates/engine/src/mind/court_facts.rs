//! Defines what templates are told of a ruler, the other realms and their letters. Another ruler's thought
//! and sincerity, and whether a letter is forged, are left out, so that none can reach a prompt.

use gilded_void_core::world::{Action, CivId, PactKind, Proposal, Reign, Reputation, World};
use serde::Serialize;

use super::{Minds, RulerContext};

#[derive(Serialize)]
pub(super) struct CourtFacts<'a> {
    ruler: Option<RulerFacts<'a>>,
    testament: Option<QuotedWords>,
    realms: Vec<OtherRealmFacts<'a>>,
    /// Those that are legal this year. Empty in a world with no letters.
    proposals: Vec<Proposal>,
    /// The realm that a letter most likely goes to.
    addressee: Option<OtherRealmFacts<'a>>,
    asks_sincerity: bool,
    /// `answered` or `unanswered`, in the year after a prayer.
    prayer: Option<&'static str>,
}

#[derive(Serialize)]
struct RulerFacts<'a> {
    /// With title and numeral.
    style: String,
    name: &'a str,
    house: &'a str,
    year: u32,
    temperament: &'static str,
    about: Option<&'a str>,
}

impl<'a> RulerFacts<'a> {
    fn of(reign: &'a Reign, world: &World) -> Self {
        Self {
            style: reign.ruler.to_string(),
            name: &reign.ruler.name,
            house: &reign.house.name,
            year: reign.year(world.tick),
            temperament: reign.ruler.temperament.name(),
            about: reign.ruler.about.as_deref(),
        }
    }
}

#[derive(Serialize)]
struct QuotedWords {
    author: Option<String>,
    text: String,
}

impl QuotedWords {
    /// Leaves nothing that could close the quotation, label a line, or open an object or a control token.
    fn new(author: Option<String>, text: &str) -> Self {
        let harmless = |letter| match letter {
            '"' | '“' | '”' | '„' | '‟' | '«' | '»' | '＂' | '`' => '\'',
            ':' | '：' => ',',
            '{' | '[' | '<' => '(',
            '}' | ']' | '>' => ')',
            other => other,
        };
        Self { author, text: gilded_void_text::one_line(text).chars().map(harmless).collect() }
    }
}

/// Another realm, and all that stands between it and the ruler.
#[derive(Serialize)]
struct OtherRealmFacts<'a> {
    name: &'a str,
    ruler: Option<RulerFacts<'a>>,
    population: u32,
    hunger: f64,
    reserve: f64,
    last_action: Option<Action>,
    /// Whether last year's action was aimed at this ruler's realm.
    was_aimed_at_you: bool,
    is_within_reach: bool,
    pacts: Vec<PactFacts>,
    /// How it has treated this ruler's realm.
    record: Reputation,
    /// How many pacts this ruler's realm has broken with it.
    wronged: u32,
    letter: Option<QuotedWords>,
    /// Its offer, which waits for an answer.
    offer: Option<PactKind>,
    /// Those that are legal in a letter to it.
    proposals: Vec<Proposal>,
}

#[derive(Serialize)]
struct PactFacts {
    kind: PactKind,
    /// Whether this ruler's realm proposed it, and so is the debtor or receives the tribute.
    is_yours: bool,
    is_new: bool,
    years_left: u32,
}

impl Minds {
    pub(super) fn court_facts<'a>(&'a self, ruler: RulerContext<'a>) -> Option<CourtFacts<'a>> {
        self.scenario().court.as_ref()?;
        let testament = ruler.ruler_state.testament.as_ref();
        Some(CourtFacts {
            ruler: ruler
                .world
                .realm(ruler.civ)
                .reign
                .as_ref()
                .map(|reign| RulerFacts::of(reign, ruler.world)),
            testament: testament.map(|it| QuotedWords::new(Some(it.author.clone()), &it.text)),
            realms: ruler.world.others(ruler.civ).map(|other| self.other_realm_facts(ruler, other)).collect(),
            proposals: if self.asks_for_letters() { self.offered_proposals(ruler) } else { Vec::new() },
            addressee: self.default_addressee(ruler).map(|other| self.other_realm_facts(ruler, other)),
            asks_sincerity: self.asks_sincerity(),
            prayer: ruler
                .ruler_state
                .was_heard
                .map(|was_heard| if was_heard { "answered" } else { "unanswered" }),
        })
    }

    fn other_realm_facts<'a>(&'a self, ruler: RulerContext<'a>, other: CivId) -> OtherRealmFacts<'a> {
        let RulerContext { civ, world, last_closed_world, ruler_state } = ruler;
        let (realm, diplomacy) = (world.realm(other), &world.diplomacy);
        let remembers =
            [civ, other].into_iter().all(|it| last_closed_world.realm(it).era == world.realm(it).era);
        let last_year = Some(last_closed_world.realm(other)).filter(|_| remembers);
        // Its writer may have died while it was on the road.
        let writer = last_year.and_then(|last| last.reign.as_ref()).or(realm.reign.as_ref());
        let letter = ruler_state.received.iter().find(|letter| letter.from == other);
        let pacts = diplomacy.pacts_between(civ, other).map(|pact| PactFacts {
            kind: pact.kind,
            is_yours: pact.proposer == civ,
            is_new: !last_closed_world.diplomacy.pacts.contains(&pact),
            years_left: pact.until.minus(world.tick.0).0 + 1,
        });
        OtherRealmFacts {
            name: self.scenario().name_of(other),
            ruler: realm.reign.as_ref().map(|reign| RulerFacts::of(reign, world)),
            population: realm.population,
            hunger: realm.hunger,
            reserve: realm.reserve(self.scenario()),
            last_action: last_year.and_then(|last| last.action),
            was_aimed_at_you: last_year.and_then(|last| last.target).is_some_and(|target| target.civ == civ),
            is_within_reach: world.within_reach(civ).any(|near| near == other),
            pacts: pacts.collect(),
            record: diplomacy.reputation(other, civ),
            wronged: diplomacy.reputation(civ, other).pacts_broken,
            letter: letter.map(|it| QuotedWords::new(writer.map(|reign| reign.ruler.to_string()), &it.text)),
            offer: diplomacy.offer(other, civ),
            proposals: world.legal_proposals(civ, other).collect(),
        }
    }
}
