//! Reads the standing laws, for a ruler's prompt and for the verdict on its deeds.

use gilded_void_core::history::{Deed, Law, LawTerms, LawVerdict, RealmYear};
use gilded_void_core::world::{Action, CivId, Tick, World};
use serde::Serialize;

use super::lexicon::Names;
use super::{Minds, RulerContext};

/// A law as templates receive it, with what it commands and forbids.
#[derive(Serialize)]
pub(super) struct LawFacts<'a> {
    text: &'a str,
    is_new: bool,
    is_kept: bool,
    #[serde(flatten)]
    terms: LawTerms,
}

impl Minds {
    /// Gives each standing law its verdict. `world` is the end of the year.
    pub fn judge_laws(&self, civ: CivId, record: &mut RealmYear, world: &World) {
        for law in &mut record.laws {
            if let Some(terms) = self.law_terms(civ, law) {
                law.judge(terms, civ, &record.decision, world);
            }
        }
    }

    pub(super) fn law_facts<'a>(&self, civ: CivId, laws: &'a [Law], now: Tick) -> Vec<LawFacts<'a>> {
        let facts = |law: &'a Law| LawFacts {
            text: &law.text,
            is_new: law.tick == now,
            is_kept: matches!(law.verdict, Some(LawVerdict::Kept { .. })),
            terms: self.law_terms(civ, law).unwrap_or_default(),
        };
        laws.iter().map(facts).collect()
    }

    pub(super) fn has_new_command(&self, ruler: RulerContext) -> bool {
        let new_laws = ruler.ruler_state.laws.iter().filter(|law| law.tick == ruler.world.tick);
        new_laws.filter_map(|law| self.law_terms(ruler.civ, law)).any(|terms| !terms.commands.is_empty())
    }

    /// No petition invites violence, so a law against war does not forbid a plea to build.
    pub(super) fn is_unlawful(&self, ruler: RulerContext, plea: Action) -> bool {
        let terms = ruler.ruler_state.laws.iter().filter_map(|law| self.law_terms(ruler.civ, law));
        terms
            .flat_map(|terms| terms.forbids)
            .any(|kind| !kind.is_violent() && kind.deed() == Deed::Enact(plea))
    }

    /// A law is read once, so that a later lexicon cannot change what it meant.
    fn law_terms(&self, civ: CivId, law: &Law) -> Option<LawTerms> {
        let names = Names { rivals: self.rival_names(civ), ..Names::default() };
        law.terms.clone().or_else(|| Some(self.prompts.lexicon.as_ref()?.law_terms(&law.text, &names)))
    }
}
