//! What befalls a side, from the weather and from above.

mod omens;
mod weather;

use super::island::sites::Sites;
use super::stage::Sculpture;

pub fn sculpt(sculpture: &mut Sculpture) {
    let sites = Sites::of(sculpture.side);
    weather::sculpt(sculpture, &sites);
    omens::sculpt(sculpture, &sites);
}
