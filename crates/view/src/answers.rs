//! Offers the Architect answers that fit what is wrong in a realm.

use gilded_void_core::history::CommandKind;
use gilded_void_core::world::{ArchitectAct, CivId, Realm, Scenario};

use crate::world_view::WorldView;

/// Two laws for whatever has cost the realm most.
pub fn fitting_laws(scenario: &Scenario, realm: &Realm) -> [&'static str; 2] {
    let losses = realm.wounds;
    match () {
        () if losses.war > losses.famine.max(losses.strife) => {
            ["Make no more war.", "Make peace and trade with your neighbour."]
        }
        () if losses.strife > losses.famine => {
            ["Open the stores, and win back the people.", "Post no guards, and put nobody to death."]
        }
        () if realm.soil < scenario.thresholds.spent_soil => ["Let the fields rest.", "Trade for food."],
        () if realm.food < 1.0 => ["Trade for food.", "Ration what is left."],
        () => ["Share the grain with the hungry.", "Trade for food."],
    }
}

/// Each with its label. A law that already stands is left out.
pub fn prayer_answers(view: &WorldView, civ: CivId) -> Vec<(&'static str, CommandKind)> {
    let (realm, standing) = (view.live.present.world.realm(civ), &view.live.present.ruler_state(civ).laws);
    let harvest = (realm.reserve(view.scenario()) < 0.5)
        .then_some(("Send a rich harvest", CommandKind::Act(ArchitectAct::Prosperity)));
    let laws = fitting_laws(view.scenario(), realm)
        .into_iter()
        .filter(|law| standing.iter().all(|it| it.text != *law));
    harvest.into_iter().chain(laws.map(|law| (law, CommandKind::Decree(law.into())))).collect()
}
