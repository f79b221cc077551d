//! Builds each side's weather and omens.

mod omens;
mod weather;

use super::diorama::MeshBuilder;
use super::island::sites::Sites;

pub fn build(builder: &mut MeshBuilder) {
    let sites = Sites::of(builder.side);
    weather::build(builder, &sites);
    omens::build(builder, &sites);
}
