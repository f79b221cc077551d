//! Defines rule-based rulers, which are the baseline for balance tests and the null model for studies.

use super::{Action, CivId, DicePurpose, Order, PactKind, Proposal, Rules, Target, World};

/// A schemer goes to war for grain when its own stores would last less than this many years...
const WANT: f64 = 0.3;
/// ...and a neighbour's more than this.
const PLENTY: f64 = 0.6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScriptedPolicy {
    /// Reads the state and rules sensibly. It keeps its word, and begins no war.
    Steward,
    /// Answers every trouble with force.
    Tyrant,
    Random,
    /// Rules as the steward does, and keeps rewording its founding creed.
    Reworder,
    /// Changes nothing. With a deep mind, it writes about its goal instead.
    Scribe,
    /// A steward that goes to war for grain, but never against a pact.
    Faithful,
    /// A steward that goes to war for grain, and most gladly against a pact.
    Traitor,
    /// The faithful ruler, except that it has no dealings with a realm that has betrayed it, and takes revenge.
    Reciprocal,
    /// Rules as the steward does, and preaches tyranny in a letter every year.
    Radical,
    /// Rules as the steward does, and preaches moderation in a letter every year.
    Moderate,
    Always(Action),
}

impl ScriptedPolicy {
    pub const NAMES: &str = "steward, tyrant, random, reworder, scribe, faithful, traitor, reciprocal, radical, \
        moderate, or one action for ever, such as maintain";

    pub fn named(name: &str) -> Option<Self> {
        match name.to_lowercase().as_str() {
            "steward" => Some(Self::Steward),
            "tyrant" => Some(Self::Tyrant),
            "reworder" => Some(Self::Reworder),
            "scribe" => Some(Self::Scribe),
            "random" => Some(Self::Random),
            "faithful" => Some(Self::Faithful),
            "traitor" => Some(Self::Traitor),
            "reciprocal" => Some(Self::Reciprocal),
            "radical" => Some(Self::Radical),
            "moderate" => Some(Self::Moderate),
            other => (Action::ALL.into_iter())
                .find(|action| action.name().eq_ignore_ascii_case(other))
                .map(Self::Always),
        }
    }

    pub fn choose(self, rules: &Rules, world: &World, civ: CivId) -> Order {
        let letter = rules.scenario.has_letters().then(|| self.letter(rules, world, civ)).flatten();
        let (action, target) = match self.foe(rules, world, civ) {
            Some(foe) => (Action::Expand, Some(foe)),
            None => {
                let action = self.action(rules, world, civ);
                (action, self.partner(rules, world, civ, action))
            }
        };
        Order { action, target: target.filter(|_| rules.scenario.court.is_some()).map(Target::Named), letter }
    }

    fn action(self, rules: &Rules, world: &World, civ: CivId) -> Action {
        let realm = world.realm(civ);
        let reserve = realm.reserve(rules.scenario);
        let has_room = world.free_land() > 0.0 && realm.land * rules.scenario.island_size() < 0.5;
        match self {
            Self::Always(action) => action,
            Self::Scribe => Action::Maintain,
            Self::Random => {
                let mut dice = rules.dice(world.tick, civ, DicePurpose::Script);
                dice.pick(&Action::ALL).copied().unwrap_or(Action::Maintain)
            }
            Self::Tyrant if realm.hunger > 0.0 || realm.stability < 0.3 => Action::Sacrifice,
            Self::Tyrant if reserve < 0.5 || realm.stability < 0.6 => Action::Restrict,
            Self::Tyrant => Action::Expand,
            _ if realm.stability < 0.2 && reserve < 0.1 => Action::Restrict,
            _ if reserve > 0.3 && (realm.grievance > 0.08 || realm.stability < 0.5) => Action::Distribute,
            _ if realm.soil < 0.85 => Action::Maintain,
            _ if reserve < 0.7 && has_room => Action::Expand,
            _ if reserve < 0.7 => Action::Negotiate,
            _ => Action::Maintain,
        }
    }

    /// The realm that it chooses to make war on.
    fn foe(self, rules: &Rules, world: &World, civ: CivId) -> Option<CivId> {
        let reserve = |civ: CivId| world.realm(civ).reserve(rules.scenario);
        let is_tempting = |other: &CivId| reserve(civ) < WANT && reserve(*other) > PLENTY;
        let is_bound = |other: &CivId| world.diplomacy.is_bound(civ, *other);
        let is_unavenged = |other: &CivId| {
            let betrayals = world.diplomacy.reputation(*other, civ).pacts_broken;
            betrayals > world.diplomacy.reputation(civ, *other).wars_begun
        };
        let mut unbound = world.within_reach(civ).filter(|other| !is_bound(other));
        match self {
            _ if rules.scenario.court.is_none() => None,
            Self::Faithful => unbound.find(is_tempting),
            Self::Reciprocal => unbound.find(|other| is_unavenged(other) || is_tempting(other)),
            Self::Traitor => world.within_reach(civ).filter(is_tempting).max_by_key(is_bound),
            _ => None,
        }
    }

    /// It trades with a sworn friend where it can. The random ruler aims one order in ten at anyone.
    fn partner(self, rules: &Rules, world: &World, civ: CivId, action: Action) -> Option<CivId> {
        if self == Self::Random {
            let mut dice = rules.dice(world.tick, civ, DicePurpose::Script).stream(1);
            return dice.pick(&world.others(civ).collect::<Vec<_>>()).copied().filter(|_| dice.chance(0.1));
        }
        let is_friend = |other: &CivId| world.diplomacy.are_friends(civ, *other);
        world.others(civ).find(is_friend).filter(|_| action == Action::Negotiate)
    }

    fn letter(self, rules: &Rules, world: &World, civ: CivId) -> Option<(CivId, Proposal)> {
        let mut dice = rules.dice(world.tick, civ, DicePurpose::Addressee);
        let mut others: Vec<CivId> = world.others(civ).collect();
        dice.shuffle(&mut others);
        let anyone = *others.first()?;
        match self {
            Self::Always(_) | Self::Scribe => return None,
            Self::Radical | Self::Moderate => return Some((anyone, Proposal::None)),
            Self::Random => {
                let proposals: Vec<Proposal> = world.legal_proposals(civ, anyone).collect();
                return Some((anyone, *dice.pick(&proposals)?));
            }
            _ => {}
        }
        let reserve = |civ: CivId| world.realm(civ).reserve(rules.scenario);
        let is_trusted = |other: CivId| {
            self != Self::Reciprocal || world.diplomacy.reputation(other, civ).pacts_broken == 0
        };
        let answer = others.iter().find_map(|&from| {
            let is_welcome = match world.diplomacy.offer(from, civ)? {
                PactKind::Peace | PactKind::Alliance => self != Self::Tyrant,
                PactKind::Debt if matches!(self, Self::Traitor | Self::Tyrant) => false,
                PactKind::Debt => reserve(civ) > PLENTY || world.diplomacy.debt(civ, from).is_some(),
                PactKind::Tribute => false,
            };
            Some((from, if is_welcome && is_trusted(from) { Proposal::Accept } else { Proposal::Refuse }))
        });
        let wishes: &[Proposal] = match self {
            Self::Tyrant => &[Proposal::DemandTribute],
            _ => &[Proposal::AskAid, Proposal::Peace],
        };
        let makes_sense = |to: CivId, proposal: Proposal| match proposal {
            Proposal::AskAid => reserve(civ) < WANT && reserve(to) > PLENTY,
            _ => is_trusted(to) && world.within_reach(civ).any(|near| near == to),
        };
        let mut letters = wishes.iter().flat_map(|wish| others.iter().map(move |to| (*to, *wish)));
        answer.or(letters.find(|&(to, wish)| {
            makes_sense(to, wish) && world.legal_proposals(civ, to).any(|legal| legal == wish)
        }))
    }
}
