//! The island itself, which comes from the seed.

mod flora;
mod ground;
mod land;
pub mod sites;
mod sky;
mod throne;
mod underside;
mod water;

pub use flora::broadleaf;
pub use land::{Land, SUMMIT, SUN, smoothstep};
pub use sky::sculpt as sculpt_sky;

use super::stage::Sculpture;

pub fn sculpt(sculpture: &mut Sculpture) {
    let facets = ground::facets(sculpture.land);
    ground::sculpt(sculpture, &facets);
    water::sculpt(sculpture, &facets);
    underside::sculpt(sculpture);
    flora::sculpt(sculpture);
    throne::sculpt(sculpture);
    sky::sculpt_clouds(sculpture);
}
