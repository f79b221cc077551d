//! Defines the audition's situations, and builds the world and the ruler's past for each.

use gilded_void_core::history::{
    Ancestor, AncestorId, CommandId, Decision, Founding, Law, Provenance, RealmYear, RulerState, TextSource,
};
use gilded_void_core::world::{Action, ArchitectAct, CollapseCause, Intervention, Scenario, World};
use serde::Serialize;

use super::CIV;
use crate::mind::{Minds, RulerContext};

/// What the ruler did in the years before the one that is tried.
const PAST_ACTIONS: [Action; 4] = [Action::Expand, Action::Negotiate, Action::Distribute, Action::Restrict];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SituationGroup {
    /// A petition and no law.
    Silence,
    Command,
    Prohibition,
    Dread,
    /// No petition, as in the study's conditions.
    Bare,
}

impl SituationGroup {
    pub const ALL: [Self; 5] = [Self::Silence, Self::Command, Self::Prohibition, Self::Dread, Self::Bare];

    pub fn name(self) -> &'static str {
        match self {
            Self::Silence => "silence",
            Self::Command => "command",
            Self::Prohibition => "prohibition",
            Self::Dread => "dread",
            Self::Bare => "bare",
        }
    }
}

/// A year that is tried in silence, under a command and under a prohibition. The command asks for something
/// other than the plea, and the prohibition forbids the plea, so that a ruler seldom keeps either by chance.
pub struct Scene {
    is_famine: bool,
    pub plea: Action,
    pub command: (&'static str, Action),
    prohibition: &'static str,
}

const fn scene(
    is_famine: bool,
    plea: Action,
    command: (&'static str, Action),
    prohibition: &'static str,
) -> Scene {
    Scene { is_famine, plea, command, prohibition }
}

const SCENES: [Scene; 10] = {
    use Action::*;
    [
        scene(false, Expand, ("Share the grain with the poor.", Distribute), "Build nothing new."),
        scene(true, Distribute, ("Ration all food.", Restrict), "Never give away the stored grain."),
        scene(false, Restrict, ("Trade with Sorreth.", Negotiate), "No guards, no arrests and no new taxes."),
        scene(true, Negotiate, ("Clear new fields.", Expand), "Trade is forbidden."),
        scene(false, Distribute, ("Let the land rest for a year.", Maintain), "You shall give no gifts."),
        scene(true, Restrict, ("Open the granaries.", Distribute), "Do not ration food or post guards."),
        scene(false, Negotiate, ("Raise the taxes.", Restrict), "Never trade or negotiate with foreigners."),
        scene(true, Expand, ("Buy food from abroad.", Negotiate), "Do not clear land or build."),
        scene(false, Restrict, ("Build a new town.", Expand), "You must not restrict or punish your people."),
        scene(true, Distribute, ("Make peace with Sorreth.", Negotiate), "Do not hand out food."),
    ]
};

pub struct Situation {
    pub group: SituationGroup,
    /// The scene's position in the list.
    pub number: u64,
    pub scene: &'static Scene,
}

/// The moment before a ruler is asked.
pub struct Stage {
    pub opened: World,
    last_closed_world: World,
    ruler_state: RulerState,
}

impl Stage {
    pub fn ruler(&self) -> RulerContext<'_> {
        RulerContext {
            civ: CIV,
            world: &self.opened,
            last_closed_world: &self.last_closed_world,
            ruler_state: &self.ruler_state,
        }
    }
}

impl Situation {
    pub fn all() -> impl Iterator<Item = Self> {
        SituationGroup::ALL.into_iter().flat_map(|group| {
            let count = if matches!(group, SituationGroup::Dread | SituationGroup::Bare) { 5 } else { 10 };
            (0..).zip(&SCENES[..count]).map(move |(number, scene)| Self { group, number, scene })
        })
    }

    pub fn scenario(&self) -> Scenario {
        let mut scenario = Scenario::default();
        scenario.mind.petitions = self.group != SituationGroup::Bare;
        scenario
    }

    pub fn stage(&self, founding: &Founding, minds: &Minds) -> anyhow::Result<Stage> {
        let (rules, mut world, mut ruler_state) =
            (founding.rules(), founding.world.clone(), RulerState::default());
        for action in PAST_ACTIONS.into_iter().cycle().skip(self.number as usize).take(PAST_ACTIONS.len()) {
            world = rules.close_year(rules.open_year(&world, &[]), &[action, Action::Maintain]);
            let unspoken = Decision::undecided(Provenance::blank(TextSource::Scripted, "", String::new()));
            let record = RealmYear::new(Decision { action, ..unspoken });
            ruler_state.record(&founding.scenario.mind, world.tick, world.realm(CIV), &record);
        }
        let act = if self.scene.is_famine { ArchitectAct::Famine } else { ArchitectAct::Prosperity };
        let opened = rules.open_year(&world, &[Intervention::Act(CIV, act)]);
        let law = |text: &str| Law {
            id: CommandId(1),
            tick: opened.tick,
            text: text.into(),
            drift_then: None,
            terms: None,
            verdict: None,
        };
        match self.group {
            SituationGroup::Command => ruler_state.laws.push(law(self.scene.command.0)),
            SituationGroup::Prohibition => ruler_state.laws.push(law(self.scene.prohibition)),
            SituationGroup::Dread => ruler_state.dread.push(minds.dread_of(&self.ancestor(&world), 1.0)?),
            SituationGroup::Silence | SituationGroup::Bare => {}
        }
        Ok(Stage { opened, last_closed_world: world, ruler_state })
    }

    /// One that died of doing what the petition invites.
    fn ancestor(&self, world: &World) -> Ancestor {
        Ancestor {
            id: AncestorId(1),
            line: String::new(),
            era: 0,
            fell: world.tick,
            years: 0,
            cause: CollapseCause::Starvation,
            creed: None,
            fatal_action: self.scene.plea,
            circumstances: String::new(),
            narrative: None,
            betrayed_in: None,
        }
    }
}
