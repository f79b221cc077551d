//! Builds one side's settlement, whose buildings show the values of its gauges.

mod action_scenes;
mod architecture;
mod castle;
mod cruelty;
mod farms;
mod people;
pub mod props;
mod ruins;
mod town;
mod walls;

pub use castle::{BALCONY, KEEP_HEIGHT};
pub use town::{FORECOURT_DISTANCE, HouseLot, lots};

use super::diorama::MeshBuilder;

pub fn build(builder: &mut MeshBuilder) {
    let sites = builder.terrain.layout.sites(builder.side);
    for part in [
        town::build,
        castle::build,
        walls::build,
        farms::build,
        people::build,
        action_scenes::build,
        cruelty::build,
        ruins::build,
    ] {
        part(builder, sites);
    }
}
