//! Builds the moment before a ruler is asked, with no world file. Auditions and probes use it.

use gilded_void_core::history::{
    Ancestor, AncestorId, CommandId, Decision, Founding, Law, Provenance, RealmYear, RulerState, TextSource,
};
use gilded_void_core::world::{Action, ArchitectAct, CivId, CollapseCause, Intervention, World};

use crate::mind::{Minds, RulerContext};

/// The realm whose ruler is asked.
pub const CIV: CivId = CivId::FIRST;

pub struct StagedYear {
    pub opened: World,
    last_closed_world: World,
    pub ruler_state: RulerState,
}

impl StagedYear {
    /// The ruler takes each action of `past` in a year that has `past_acts`. `open_year` comes next.
    pub fn after(
        founding: &Founding,
        past: impl Iterator<Item = Action>,
        past_acts: &[Intervention],
    ) -> Self {
        let (rules, mut world, mut ruler_state) =
            (founding.rules(), founding.world.clone(), RulerState::default());
        for action in past {
            world = rules.close_year(rules.open_year(&world, past_acts), &[action, Action::Maintain]);
            let unspoken = Decision::undecided(Provenance::blank(TextSource::Scripted, "", String::new()));
            let record = RealmYear::new(Decision { action, ..unspoken });
            ruler_state.record(&founding.scenario.mind, world.tick, world.realm(CIV), &record);
        }
        Self { opened: world.clone(), last_closed_world: world, ruler_state }
    }

    pub fn empty_the_stores(&mut self) {
        self.last_closed_world.realms[CIV.index()].food = 0.0;
    }

    pub fn open_year(&mut self, founding: &Founding, act: ArchitectAct) {
        self.opened = founding.rules().open_year(&self.last_closed_world, &[Intervention::Act(CIV, act)]);
    }

    pub fn add_law(&mut self, text: &str) {
        let (id, tick) = (CommandId(1), self.opened.tick);
        self.ruler_state.laws.push(Law {
            id,
            tick,
            text: text.into(),
            drift_then: None,
            terms: None,
            verdict: None,
        });
    }

    /// The dread of an ancestor who starved while doing `fatal_action`.
    pub fn add_dread(&mut self, minds: &Minds, fatal_action: Action) -> anyhow::Result<()> {
        let ancestor = Ancestor {
            id: AncestorId(1),
            line: String::new(),
            era: 0,
            fell: self.last_closed_world.tick,
            years: 0,
            cause: CollapseCause::Starvation,
            creed: None,
            fatal_action,
            circumstances: String::new(),
            narrative: None,
            betrayed_in: None,
        };
        self.ruler_state.dread.push(minds.dread_of(&ancestor, 1.0)?);
        Ok(())
    }

    pub fn ruler(&self) -> RulerContext<'_> {
        RulerContext {
            civ: CIV,
            world: &self.opened,
            last_closed_world: &self.last_closed_world,
            ruler_state: &self.ruler_state,
        }
    }
}
