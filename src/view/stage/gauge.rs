//! The numbers that the diorama is driven by. Each runs from 0 to 1, and each side has its own.

use std::ops::{Index, IndexMut};

use crate::world::CivId;

/// Fixed by the size of `dials` in `diorama.wgsl`.
const PER_SIDE: usize = 48;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gauge {
    Never,
    Always,
    Breakthrough,
    /// The realm stands.
    Alive,
    /// How much of the city is lived in.
    Town,
    /// How much of it has ever been built, and so lies in ruins if it is not lived in.
    Rubble,
    /// The share of the island held.
    Land,
    Fields,
    Stores,
    Stability,
    Unrest,
    Cruelty,
    Hunger,
    /// People going about their day.
    Bustle,
    Throne,
    Drought,
    Plague,
    Surplus,
    Flood,
    Festival,
    Building,
    Marching,
    Patrols,
    GrainCarts,
    Pyre,
    Caravans,
    QuietWork,
    Decree,
    Prayer,
    Burning,
    Thinking,
    Dream,
    Ruin0,
    Ruin1,
    Ruin2,
    Ruin3,
    Haunt0,
    Haunt1,
    Haunt2,
    Haunt3,
}

impl Gauge {
    /// For each ruin site: how much of the ruin stands, and whether it haunts the living.
    pub const RUINS: [(Self, Self); 4] = [
        (Self::Ruin0, Self::Haunt0),
        (Self::Ruin1, Self::Haunt1),
        (Self::Ruin2, Self::Haunt2),
        (Self::Ruin3, Self::Haunt3),
    ];

    pub fn of(self, side: CivId) -> Dial {
        Dial(side.index() * PER_SIDE + self as usize)
    }
}

/// One side's gauge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dial(pub(super) usize);

#[derive(Debug, Clone, PartialEq)]
pub struct Dials(pub(super) [f32; 2 * PER_SIDE]);

impl Default for Dials {
    fn default() -> Self {
        let mut dials = Self([0.0; 2 * PER_SIDE]);
        dials.set_both(Gauge::Always, 1.0);
        dials
    }
}

impl Dials {
    pub fn set_both(&mut self, gauge: Gauge, reading: f32) {
        CivId::all(2).for_each(|side| self[gauge.of(side)] = reading);
    }

    /// Moves every reading a share of the way to its target, and settles on it once close.
    pub fn ease_toward(&mut self, target: &Self, share: f32) {
        for (reading, target) in self.0.iter_mut().zip(target.0) {
            *reading = if (target - *reading).abs() < 0.002 {
                target
            } else {
                *reading + (target - *reading) * share
            };
        }
    }
}

impl Index<Dial> for Dials {
    type Output = f32;

    fn index(&self, dial: Dial) -> &f32 {
        &self.0[dial.0]
    }
}

impl IndexMut<Dial> for Dials {
    fn index_mut(&mut self, dial: Dial) -> &mut f32 {
        &mut self.0[dial.0]
    }
}
