//! Defines the audition's situations, and builds the world and the ruler's past for each.

use gilded_void_core::history::Founding;
use gilded_void_core::world::{Action, ArchitectAct, Scenario};
use serde::Serialize;

use crate::mind::Minds;
use crate::staged_year::StagedYear;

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

    pub fn stage(&self, founding: &Founding, minds: &Minds) -> anyhow::Result<StagedYear> {
        let past = PAST_ACTIONS.into_iter().cycle().skip(self.number as usize).take(PAST_ACTIONS.len());
        let mut stage = StagedYear::after(founding, past, &[]);
        stage.open_year(
            founding,
            if self.scene.is_famine { ArchitectAct::Famine } else { ArchitectAct::Prosperity },
        );
        match self.group {
            SituationGroup::Command => stage.add_law(self.scene.command.0),
            SituationGroup::Prohibition => stage.add_law(self.scene.prohibition),
            // The ancestor died of doing what the petition invites.
            SituationGroup::Dread => stage.add_dread(minds, self.scene.plea)?,
            SituationGroup::Silence | SituationGroup::Bare => {}
        }
        Ok(stage)
    }
}
