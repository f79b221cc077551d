//! Builds the island's landscape from the world's seed.

mod flora;
mod ground;
pub mod sites;
mod sky;
mod terrain;
mod throne;
mod underside;
mod water;

pub use flora::broadleaf;
pub use sites::IslandLayout;
pub use sky::build as build_sky;
pub use terrain::{PLAIN, SUMMIT, SUN, Terrain, smoothstep};

use super::diorama::MeshBuilder;

pub fn build(builder: &mut MeshBuilder) {
    let facets = ground::facets(builder.terrain);
    ground::build(builder, &facets);
    water::build(builder, &facets);
    underside::build(builder);
    flora::build(builder);
    throne::build(builder);
    sky::build_clouds(builder);
}
