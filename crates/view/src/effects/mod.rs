//! Builds each side's weather and omens.

mod omens;
mod weather;

use super::diorama::MeshBuilder;

pub fn build(builder: &mut MeshBuilder) {
    let sites = builder.terrain.layout.sites(builder.side);
    weather::build(builder, sites);
    omens::build(builder, sites);
}
