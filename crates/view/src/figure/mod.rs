//! Sculpts a person from a seed. The same facets stand on the island and make the portraits.

mod body;
mod head;
mod likeness;
mod portrait;
mod sculpture;

pub use likeness::{Likeness, Pose};
pub use portrait::portrait;
pub use sculpture::Facet;

/// About 2.7 units tall, standing on the origin and facing +Z.
pub fn sculpt(likeness: &Likeness) -> Vec<Facet> {
    let mut sculpture = sculpture::Sculpture::default();
    body::add(&mut sculpture, likeness);
    sculpture.transform = body::neck(likeness);
    head::add(&mut sculpture, likeness);
    sculpture.facets
}
