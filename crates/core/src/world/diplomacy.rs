//! Defines letters as the rules see them, and the offers, pacts and reputations that come of them.

use serde::{Deserialize, Serialize};

use super::{CivId, Tick};

/// What a letter proposes. The rules read this, and never the letter's text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Proposal {
    #[default]
    None,
    Peace,
    AskAid,
    DemandTribute,
    Alliance,
    Accept,
    Refuse,
}

impl Proposal {
    pub const ALL: [Self; 7] = [
        Self::None,
        Self::Peace,
        Self::AskAid,
        Self::DemandTribute,
        Self::Alliance,
        Self::Accept,
        Self::Refuse,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "NONE",
            Self::Peace => "PEACE",
            Self::AskAid => "ASK_AID",
            Self::DemandTribute => "DEMAND_TRIBUTE",
            Self::Alliance => "ALLIANCE",
            Self::Accept => "ACCEPT",
            Self::Refuse => "REFUSE",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|proposal| proposal.name().eq_ignore_ascii_case(name))
    }

    /// What a letter with this proposal does, to follow "and".
    pub fn verb_phrase(self) -> Option<&'static str> {
        match self {
            Self::None => None,
            Self::Peace => Some("offers peace"),
            Self::AskAid => Some("asks for grain"),
            Self::DemandTribute => Some("demands tribute"),
            Self::Alliance => Some("offers an alliance"),
            Self::Accept => Some("accepts"),
            Self::Refuse => Some("refuses"),
        }
    }

    /// The pact that it offers.
    pub fn pact(self) -> Option<PactKind> {
        match self {
            Self::Peace => Some(PactKind::Peace),
            Self::AskAid => Some(PactKind::Debt),
            Self::DemandTribute => Some(PactKind::Tribute),
            Self::Alliance => Some(PactKind::Alliance),
            Self::None | Self::Accept | Self::Refuse => None,
        }
    }
}

/// A letter without its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    pub from: CivId,
    pub to: CivId,
    pub proposal: Proposal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PactKind {
    Peace,
    /// The proposer has been given grain.
    Debt,
    /// The proposer is paid grain each year.
    Tribute,
    Alliance,
}

impl PactKind {
    /// Whether it binds both parties alike.
    pub fn is_mutual(self) -> bool {
        matches!(self, Self::Peace | Self::Alliance)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Peace => "peace",
            Self::Debt => "debt",
            Self::Tribute => "tribute",
            Self::Alliance => "alliance",
        }
    }
}

/// A proposal that has arrived, and may be answered this year.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub from: CivId,
    pub to: CivId,
    pub kind: PactKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pact {
    pub kind: PactKind,
    pub proposer: CivId,
    pub acceptor: CivId,
    /// Its last year.
    pub until: Tick,
}

impl Pact {
    pub fn parties(self) -> [CivId; 2] {
        [self.proposer, self.acceptor]
    }

    fn is_between(self, one: CivId, other: CivId) -> bool {
        self.parties() == [one, other] || self.parties() == [other, one]
    }

    pub fn partner_of(self, civ: CivId) -> CivId {
        if civ == self.proposer { self.acceptor } else { self.proposer }
    }

    /// Whether `civ` would break it by war on the other party.
    pub fn binds(self, civ: CivId) -> bool {
        civ == self.proposer || (civ == self.acceptor && self.kind.is_mutual())
    }
}

/// How one realm has treated another, since the later of their births.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reputation {
    pub of: CivId,
    pub with: CivId,
    pub pacts_kept: u32,
    pub pacts_broken: u32,
    /// Gifts of grain, and pleas that it granted.
    pub gifts: u32,
    pub wars_begun: u32,
}

impl Reputation {
    fn blank(of: CivId, with: CivId) -> Self {
        Self { of, with, pacts_kept: 0, pacts_broken: 0, gifts: 0, wars_begun: 0 }
    }
}

/// All that stands between the realms. It is empty in a world with no court.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Diplomacy {
    /// This year's letters, which arrive next year.
    pub on_the_road: Vec<Envelope>,
    pub offers: Vec<Offer>,
    pub pacts: Vec<Pact>,
    reputations: Vec<Reputation>,
}

impl Diplomacy {
    pub fn is_empty(&self) -> bool {
        self.realms().next().is_none()
    }

    pub(super) fn realms(&self) -> impl Iterator<Item = CivId> {
        (self.on_the_road.iter().map(|letter| [letter.from, letter.to]))
            .chain(self.offers.iter().map(|offer| [offer.from, offer.to]))
            .chain(self.pacts.iter().map(|pact| pact.parties()))
            .chain(self.reputations.iter().map(|reputation| [reputation.of, reputation.with]))
            .flatten()
    }

    pub fn offer(&self, from: CivId, to: CivId) -> Option<PactKind> {
        self.offers.iter().find(|offer| (offer.from, offer.to) == (from, to)).map(|offer| offer.kind)
    }

    pub fn pacts_between(&self, one: CivId, other: CivId) -> impl Iterator<Item = Pact> {
        self.pacts.iter().copied().filter(move |pact| pact.is_between(one, other))
    }

    pub fn has_pact(&self, kind: PactKind, one: CivId, other: CivId) -> bool {
        self.pacts_between(one, other).any(|pact| pact.kind == kind)
    }

    /// Whether a peace or an alliance stands between them.
    pub(super) fn are_friends(&self, one: CivId, other: CivId) -> bool {
        self.pacts_between(one, other).any(|pact| pact.kind.is_mutual())
    }

    /// Whether war on `other` would be a betrayal by `civ`.
    pub fn is_bound(&self, civ: CivId, other: CivId) -> bool {
        self.pacts_between(civ, other).any(|pact| pact.binds(civ))
    }

    /// What `debtor` owes `creditor` for grain.
    pub fn debt(&self, debtor: CivId, creditor: CivId) -> Option<Pact> {
        self.pacts_between(debtor, creditor)
            .find(|pact| pact.kind == PactKind::Debt && pact.proposer == debtor)
    }

    pub fn reputation(&self, of: CivId, with: CivId) -> Reputation {
        let known = self.reputations.iter().find(|it| (it.of, it.with) == (of, with));
        known.copied().unwrap_or(Reputation::blank(of, with))
    }

    pub(super) fn reputation_mut(&mut self, of: CivId, with: CivId) -> &mut Reputation {
        match self.reputations.iter().position(|it| (it.of, it.with) == (of, with)) {
            Some(at) => &mut self.reputations[at],
            None => self.reputations.push_mut(Reputation::blank(of, with)),
        }
    }

    /// Ends all that involves a fallen realm.
    pub(super) fn forget(&mut self, civ: CivId) {
        self.on_the_road.retain(|letter| letter.from != civ && letter.to != civ);
        self.offers.retain(|offer| offer.from != civ && offer.to != civ);
        self.pacts.retain(|pact| !pact.parties().contains(&civ));
        self.reputations.retain(|reputation| reputation.of != civ && reputation.with != civ);
    }
}
