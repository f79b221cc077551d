//! Defines the gauges that drive the diorama. Each runs from 0 to 1, and each side has its own set.

use std::ops::{Index, IndexMut};

use gilded_void_core::world::{CivId, MAX_REALMS};

/// Fixed by the size of `dials` in `diorama.wgsl`.
pub(super) const PER_SIDE: usize = 48;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gauge {
    Never,
    Always,
    Breakthrough,
    /// The realm has not fallen.
    Alive,
    /// How much of the city is inhabited.
    Town,
    /// How much of the city has ever been built. The uninhabited part lies in ruins.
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

    pub fn of(self, side: CivId) -> GaugeIndex {
        GaugeIndex(side.index() * PER_SIDE + self as usize)
    }
}

/// The position of one side's gauge in `GaugeValues`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct GaugeIndex(pub(super) usize);

#[derive(Debug, Clone, PartialEq)]
pub struct GaugeValues(pub(super) [f32; MAX_REALMS * PER_SIDE]);

impl Default for GaugeValues {
    fn default() -> Self {
        let mut gauges = Self([0.0; MAX_REALMS * PER_SIDE]);
        gauges.set_for_all(Gauge::Always, 1.0);
        gauges
    }
}

impl GaugeValues {
    pub fn set_for_all(&mut self, gauge: Gauge, value: f32) {
        CivId::all(MAX_REALMS).for_each(|side| self[gauge.of(side)] = value);
    }

    /// Moves every value by `share` of the way to its target, and snaps to the target once close.
    pub fn ease_toward(&mut self, target: &Self, share: f32) {
        for (value, target) in self.0.iter_mut().zip(target.0) {
            *value =
                if (target - *value).abs() < 0.002 { target } else { *value + (target - *value) * share };
        }
    }
}

impl Index<GaugeIndex> for GaugeValues {
    type Output = f32;

    fn index(&self, index: GaugeIndex) -> &f32 {
        &self.0[index.0]
    }
}

impl IndexMut<GaugeIndex> for GaugeValues {
    fn index_mut(&mut self, index: GaugeIndex) -> &mut f32 {
        &mut self.0[index.0]
    }
}
