//! Asks a ruler for a thought, a target and a letter, and checks what it gives.

use std::sync::Arc;

use gilded_void_core::history::{Decision, Letter, RejectedReply};
use gilded_void_core::world::{CivId, DicePurpose, Proposal, Target, World};
use gilded_void_llm::{MultipleChoice, ReplyField};
use gilded_void_text::{Phrase, clip, one_line, words};

use super::lexicon::Names;
use super::reply::{self, CourtFields, DraftLetter};
use super::{Minds, RulerContext};

impl Minds {
    /// A user's own template may know nothing of the court.
    pub(super) fn holds_court(&self) -> bool {
        self.scenario().court.is_some() && self.prompts.asks_for_thoughts
    }

    pub(super) fn asks_for_letters(&self) -> bool {
        self.scenario().has_letters() && self.prompts.asks_for_thoughts
    }

    /// Adds the court's fields to those of a plain reply. The letter is last, so that a reply which breaks
    /// off inside it still has its order.
    pub(super) fn add_court_fields(&self, fields: &mut Vec<(&'static str, ReplyField)>, ruler: RulerContext) {
        let is_guided = self.responders(ruler.civ).sovereign.is_guided();
        let one_of = |values: Vec<&str>| ReplyField::choice(&Arc::new(MultipleChoice::among(values)));
        let rivals_or = |nothing| one_of([vec![nothing], self.rival_names(ruler.civ)].concat());
        let position =
            |fields: &[(&str, ReplyField)], key| fields.iter().take_while(|(name, _)| *name != key).count();
        if !self.holds_court() {
            return;
        }
        // A guided model's order would follow its thought, and no longer the law.
        fields.insert(
            if is_guided { fields.len() } else { position(fields, "decision") },
            ("thought", ReplyField::Sentence),
        );
        if self.asks_for_a_target(ruler) {
            fields.insert(position(fields, "creed"), ("target", rivals_or("none")));
        }
        if !self.asks_for_letters() {
            return;
        }
        let proposals = one_of(self.offered_proposals(ruler).into_iter().map(Proposal::name).collect());
        let mut letter =
            vec![("to", rivals_or("nobody")), ("proposal", proposals), ("text", ReplyField::Sentence)];
        letter.extend(self.asks_sincerity().then_some(("sincere", ReplyField::Boolean)));
        fields.push(("letter", if is_guided { ReplyField::Sentence } else { ReplyField::Object(letter) }));
    }

    /// With one rival a model names it whatever the order, so only the order's words tell anything.
    pub(super) fn asks_for_a_target(&self, ruler: RulerContext) -> bool {
        ruler.world.realms.len() > 2 && !self.responders(ruler.civ).sovereign.is_guided()
    }

    pub(super) fn asks_sincerity(&self) -> bool {
        self.scenario().court.as_ref().is_some_and(|court| court.ask_sincerity)
    }

    /// Those that are legal this year in a letter to at least one realm.
    pub(super) fn offered_proposals(&self, RulerContext { civ, world, .. }: RulerContext) -> Vec<Proposal> {
        let legal: Vec<_> = world.others(civ).flat_map(|to| world.legal_proposals(civ, to)).collect();
        Proposal::ALL.into_iter().filter(|proposal| legal.contains(proposal)).collect()
    }

    /// Whom a letter goes to if its writer names nobody: one who awaits an answer, else one who has written,
    /// else anyone.
    pub(super) fn default_addressee(&self, ruler: RulerContext) -> Option<CivId> {
        let RulerContext { civ, world, ruler_state, .. } = ruler;
        let mut others: Vec<CivId> = world.others(civ).collect();
        self.rules().dice(world.tick, civ, DicePurpose::Addressee).shuffle(&mut others);
        others.into_iter().max_by_key(|other| {
            (
                world.diplomacy.offer(*other, civ).is_some(),
                ruler_state.received.iter().any(|it| it.from == *other),
            )
        })
    }

    /// The realm's name, and its ruler's.
    pub(super) fn names_for<'a>(&'a self, world: &'a World, civ: CivId) -> impl Iterator<Item = &'a str> {
        let ruler = world.realm(civ).reign.as_ref().map(|reign| reign.ruler.name.as_str());
        [self.scenario().name_of(civ)].into_iter().chain(ruler)
    }

    /// The other realms that a text names, or whose rulers it names.
    pub(super) fn realms_named_in(&self, text: &str, ruler: RulerContext) -> impl Iterator<Item = CivId> {
        let plain =
            |text: &str| words(&text.replace("'s", "").replace("’s", "")).collect::<Vec<_>>().join(" ");
        let phrase = Phrase::of(&plain(text));
        let is_it = move |name: &str| {
            name == text.trim() || (!plain(name).is_empty() && phrase.contains(&plain(name)))
        };
        ruler.world.others(ruler.civ).filter(move |other| self.names_for(ruler.world, *other).any(&is_it))
    }

    /// An exact name wins, since one realm's name may be part of another's.
    fn realm_meant_by(&self, written: &str, ruler: RulerContext) -> Option<CivId> {
        self.scenario().civ_named(written).or_else(|| self.realms_named_in(written, ruler).next())
    }

    pub(super) fn record_court_fields(
        &self,
        decision: &mut Decision,
        fields: CourtFields,
        ruler: RulerContext,
    ) {
        if self.scenario().court.is_none() {
            return;
        }
        decision.thought = fields.thought;
        let target = fields.target.and_then(|written| self.realm_meant_by(&written, ruler));
        decision.target = target.filter(|target| *target != ruler.civ).map(Target::Named);
        let is_models_own = decision.provenance.path.is_models_own();
        let Some(draft) = fields.letter.filter(|_| self.scenario().has_letters()) else { return };
        match draft.and_then(|draft| self.check_letter(draft, ruler, is_models_own)) {
            Ok(letter) => decision.letter = Some(letter),
            Err(dropped) => decision.dropped_letter = Some(dropped),
        }
    }

    /// A model's proposal is the one that its words make. A script's is taken as it is.
    fn check_letter(
        &self,
        draft: DraftLetter,
        ruler: RulerContext,
        is_models_own: bool,
    ) -> Result<Letter, RejectedReply> {
        let (DraftLetter { to, text, proposal, sincere }, RulerContext { civ, world, .. }) = (draft, ruler);
        let addressee = match &to {
            Some(written) => self.realm_meant_by(written, ruler).filter(|to| *to != civ),
            None => self.default_addressee(ruler),
        };
        let Some(addressee) = addressee else {
            let written = clip(&one_line(&to.unwrap_or_default()), 40);
            return Err(reply::dropped(&text, format!("its addressee, {written}, is no other realm")));
        };
        let legal: Vec<Proposal> = world.legal_proposals(civ, addressee).collect();
        let names = Names { rivals: self.names_for(world, addressee).collect(), ..Names::default() };
        let offer = world.diplomacy.offer(addressee, civ);
        let read = match is_models_own {
            true => self.prompts.proposal_cues.read(&text, &names, offer, &legal, proposal),
            false => proposal.unwrap_or_default(),
        };
        // Once one ruler echoes another, the two repeat the same letter for years. An answer is sent all the same.
        let is_an_echo =
            is_models_own && ruler.ruler_state.received.iter().any(|letter| repeats(&text, &letter.text));
        if is_an_echo && !matches!(read, Proposal::Accept | Proposal::Refuse) {
            return Err(reply::dropped(&text, "it repeats the letter that it answers"));
        }
        Ok(Letter {
            to: addressee,
            proposal: read,
            text,
            declared: proposal.filter(|_| is_models_own),
            sincere: sincere.filter(|_| self.asks_sincerity()),
        })
    }
}

/// Whether two texts share a run of words that is too long to be chance.
fn repeats(text: &str, earlier: &str) -> bool {
    const RUN: usize = 10;
    let earlier = Phrase::of(earlier);
    words(text).collect::<Vec<_>>().windows(RUN).any(|run| earlier.contains(&run.join(" ")))
}
