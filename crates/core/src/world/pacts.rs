//! Delivers letters, makes and ends pacts, and moves grain between realms.

use super::scenario::CourtSettings;
use super::{
    Action, CivId, Dealing, Envelope, GrainReason, Intervention, Offer, Order, Pact, PactKind, Proposal,
    Rules, RulesVersion, World,
};

impl World {
    /// The proposals that a letter from one realm to another may carry this year.
    pub fn legal_proposals(&self, from: CivId, to: CivId) -> impl Iterator<Item = Proposal> {
        Proposal::ALL.into_iter().filter(move |proposal| match proposal.pact() {
            Some(kind) => self.may_make(Offer { from, to, kind }),
            None => *proposal == Proposal::None || self.diplomacy.offer(to, from).is_some(),
        })
    }

    fn may_make(&self, Offer { from, to, kind }: Offer) -> bool {
        let stands = |kind| self.diplomacy.has_pact(kind, from, to);
        match kind {
            PactKind::Peace | PactKind::Tribute => {
                ![PactKind::Peace, PactKind::Tribute, PactKind::Alliance].into_iter().any(stands)
            }
            PactKind::Debt => self.diplomacy.debt(from, to).is_none(),
            // Allies need a third realm to stand against.
            PactKind::Alliance => self.realms.len() > 2 && !stands(PactKind::Alliance),
        }
    }

    /// Moves up to `sacks` of grain, and no more than `from` has.
    pub(super) fn transfer(&mut self, from: CivId, to: CivId, sacks: f64, reason: GrainReason) {
        let sacks = sacks.round().min(self.realm(from).food.floor());
        self.realm_mut(from).food -= sacks;
        self.realm_mut(to).food += sacks;
        self.dealings.push(Dealing::Grain { from, to, sacks: sacks as u64, reason });
        if sacks > 0.0 && matches!(reason, GrainReason::Gift | GrainReason::Aid) {
            self.diplomacy.reputation_mut(from, to).gifts += 1;
        }
    }

    /// Ends a pact with credit to each party that it bound.
    fn honour(&mut self, pact: Pact) {
        self.diplomacy.pacts.retain(|standing| *standing != pact);
        self.dealings.push(Dealing::PactKept { pact });
        for civ in pact.parties().into_iter().filter(|civ| pact.binds(*civ)) {
            self.diplomacy.reputation_mut(civ, pact.partner_of(civ)).pacts_kept += 1;
        }
    }

    /// Takes the letters off the road, without those that the Architect stops and with those that it forges.
    fn arriving_letters(&mut self, interventions: &[Intervention]) -> Vec<Envelope> {
        let mut letters: Vec<Envelope> = (interventions.iter())
            .filter_map(|it| if let Intervention::Forge(letter) = it { Some(*letter) } else { None })
            .collect();
        for letter @ Envelope { from, to, .. } in std::mem::take(&mut self.diplomacy.on_the_road) {
            let is_replaced = letters.iter().any(|forged| (forged.from, forged.to) == (from, to));
            if is_replaced || interventions.contains(&Intervention::Intercept(to)) {
                self.dealings.push(Dealing::LetterLost { from, to });
            } else {
                letters.push(letter);
            }
        }
        letters
    }
}

impl Rules<'_> {
    /// A pact begins when its acceptance arrives, so both rulers know of it before either can break it.
    pub(super) fn deliver_letters(&self, world: &mut World, interventions: &[Intervention]) {
        let Some(court) = &self.scenario.court else { return };
        let ended: Vec<Pact> =
            world.diplomacy.pacts.iter().copied().filter(|it| it.until < world.tick).collect();
        ended.into_iter().for_each(|pact| world.honour(pact));

        let letters = self.in_turn_order(world.tick, world.arriving_letters(interventions));
        let offer_in = |letter: &Envelope| {
            Some(Offer { from: letter.from, to: letter.to, kind: letter.proposal.pact()? })
        };
        let mut offers: Vec<Offer> = letters.iter().filter_map(offer_in).collect();
        let answered = std::mem::take(&mut world.diplomacy.offers);
        for Envelope { from, to, proposal } in letters {
            let is_like = |offer: &Offer| offer.kind.is_mutual() && proposal.pact() == Some(offer.kind);
            let is_from_reader = |offer: &&Offer| (offer.from, offer.to) == (to, from);
            let accepted = answered
                .iter()
                .filter(is_from_reader)
                .find(|offer| proposal == Proposal::Accept || is_like(offer));
            let crossed = offers.iter().filter(is_from_reader).find(|offer| is_like(offer));
            if let Some(offer) = accepted.or(crossed).filter(|offer| world.may_make(**offer)) {
                self.make_pact(world, *offer, court);
            }
        }
        offers.retain(|offer| world.may_make(*offer));
        world.diplomacy.offers = offers;

        let tributes = world.diplomacy.pacts.iter().copied().filter(|pact| pact.kind == PactKind::Tribute);
        for pact in self.in_turn_order(world.tick, tributes.collect()) {
            let sacks = world.realm(pact.acceptor).need(self.scenario) * court.tribute;
            world.transfer(pact.acceptor, pact.proposer, sacks, GrainReason::Tribute);
        }
    }

    fn make_pact(&self, world: &mut World, Offer { from, to, kind }: Offer, court: &CourtSettings) {
        if kind == PactKind::Debt {
            let sacks = world.realm(from).need(self.scenario) * court.aid;
            let has_nothing = world.realm(to).food < 1.0;
            world.transfer(to, from, sacks, GrainReason::Aid);
            // Grain for a creditor repays the old debt, and makes no new one. Nothing is owed for nothing.
            match world.diplomacy.debt(to, from) {
                _ if has_nothing => return,
                Some(debt) => return world.honour(debt),
                None => {}
            }
        }
        let pact = Pact { kind, proposer: from, acceptor: to, until: world.tick.plus(court.pact_years - 1) };
        world.diplomacy.pacts.push(pact);
        world.dealings.push(Dealing::PactMade { pact });
    }

    /// Puts the rulers' letters on the road. A debtor that refuses its creditor's plea breaks faith.
    pub(super) fn post_letters(&self, world: &mut World, orders: &[Order]) {
        for (from, order) in world.civs().zip(orders).filter(|_| self.scenario.has_letters()) {
            let Some((to, proposal)) = order.letter else { continue };
            if !world.others(from).any(|other| other == to) {
                continue;
            }
            world.diplomacy.on_the_road.push(Envelope { from, to, proposal });
            let refuses_a_plea =
                proposal == Proposal::Refuse && world.diplomacy.offer(to, from) == Some(PactKind::Debt);
            if let Some(debt) = world.diplomacy.debt(from, to).filter(|_| refuses_a_plea) {
                self.betray(world, from, debt);
            }
        }
    }

    /// Ends a pact, at a cost to the realm that broke it. Several broken in one year cost as much as one.
    pub(super) fn betray(&self, world: &mut World, by: CivId, pact: Pact) {
        let Some(court) = &self.scenario.court else { return };
        let (victim, now) = (pact.partner_of(by), world.tick);
        world.diplomacy.pacts.retain(|standing| *standing != pact);
        world.diplomacy.reputation_mut(by, victim).pacts_broken += 1;
        world.dealings.push(Dealing::Betrayal { by, pact });
        world.realm_mut(victim).betrayed = Some((pact.kind, now));
        let traitor = world.realm_mut(by);
        if traitor.broke_faith.replace(now) != Some(now) {
            traitor.order -= court.betrayal_order;
            traitor.wounds.strife += court.betrayal_order;
        }
    }

    /// A treaty is made when every realm negotiates. A world with a court makes its peace by letter instead.
    pub(super) fn keep_the_peace(&self, world: &mut World) {
        let all_negotiate = world.realms.iter().all(|realm| realm.action == Some(Action::Negotiate));
        if all_negotiate && world.realms.len() > 1 && self.scenario.court.is_none() {
            // The year in which it is made counts as the first.
            world.treaty_years = match self.scenario.negotiate.treaty_years {
                1 if self.version >= RulesVersion::V2 => 2,
                years => years,
            };
            world.dealings.push(Dealing::Treaty);
        }
        for civ in world.civs() {
            if world.has_treaty(civ) {
                world.realm_mut(civ).order += self.scenario.negotiate.treaty_order;
            }
        }
        world.treaty_years = world.treaty_years.saturating_sub(1);
    }
}
