//! One side's settlement. Its buildings are its gauges.

mod cruelty;
mod deeds;
mod farms;
pub mod figures;
mod folk;
mod keep;
mod ruins;
mod town;
mod walls;

pub use keep::KEEP_HEIGHT;
pub use town::{Lot, lots};

use super::island::sites::Sites;
use super::stage::Sculpture;

pub fn sculpt(sculpture: &mut Sculpture) {
    let sites = Sites::of(sculpture.side);
    for part in [
        town::sculpt,
        keep::sculpt,
        walls::sculpt,
        farms::sculpt,
        folk::sculpt,
        deeds::sculpt,
        cruelty::sculpt,
        ruins::sculpt,
    ] {
        part(sculpture, &sites);
    }
}
