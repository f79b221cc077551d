//! Lays out where things stand on the map. Each side mirrors the other, so neither looks favoured. A spot on
//! the map is `(x, z)`, with +Z toward the opening view.

use bevy::math::{Vec2, vec2};
use gilded_void_core::world::CivId;

pub const TOWN_RADIUS: f32 = 14.2;
pub const RUIN_RADIUS: f32 = 4.6;
pub const BRIDGE: Vec2 = vec2(0.0, 15.0);

#[derive(Clone, Copy)]
pub struct Sites {
    pub town: Vec2,
    /// From the keep toward the gate.
    pub front: Vec2,
    pub granary: Vec2,
    pub graveyard: Vec2,
    /// Where the pyre burns and the gallows stand.
    pub common: Vec2,
    /// Where the citizen who speaks an Echo stands.
    pub speaker: Vec2,
    pub ruins: [Vec2; 4],
    /// From the gate to the bridge.
    pub road: [Vec2; 4],
}

impl Sites {
    pub fn of(side: CivId) -> Self {
        let at = |outward: f32, z: f32| vec2(if side == CivId::FIRST { -outward } else { outward }, z);
        let (town, front) = (at(33.0, 1.0), at(-0.74, 0.67));
        Self {
            town,
            front,
            granary: at(31.0, 20.5),
            graveyard: at(44.0, 18.5),
            common: at(14.5, 21.5),
            speaker: at(27.0, 25.0),
            ruins: [at(21.0, 33.0), at(50.0, -13.5), at(36.0, 30.0), at(24.0, -21.0)],
            road: [town + front * TOWN_RADIUS, at(17.0, 13.6), at(10.0, 15.0), at(3.4, 15.0)],
        }
    }

    pub fn both() -> [Self; 2] {
        [CivId::FIRST, CivId::SECOND].map(Self::of)
    }

    /// The discs that are levelled and kept clear, as `(centre, radius)`.
    pub fn clearings(self) -> impl Iterator<Item = (Vec2, f32)> {
        let yards =
            [(self.town, TOWN_RADIUS + 0.8), (self.granary, 4.6), (self.graveyard, 4.2), (self.common, 4.2)];
        yards.into_iter().chain(self.ruins.map(|ruin| (ruin, RUIN_RADIUS - 0.6)))
    }
}

pub fn side_of(spot: Vec2) -> CivId {
    if spot.x < 0.0 { CivId::FIRST } else { CivId::SECOND }
}

pub fn distance_to_path(spot: Vec2, path: &[Vec2]) -> f32 {
    let to_leg = |leg: &[Vec2]| {
        let along = ((spot - leg[0]).dot(leg[1] - leg[0]) / leg[0].distance_squared(leg[1])).clamp(0.0, 1.0);
        spot.distance(leg[0].lerp(leg[1], along))
    };
    path.windows(2).map(to_leg).fold(f32::MAX, f32::min)
}

/// How far a spot is from every clearing and road; negative inside one.
pub fn clearance(spot: Vec2) -> f32 {
    let from_side = |sites: Sites| {
        let from_road = distance_to_path(spot, &sites.road) - 1.6;
        sites.clearings().map(|(centre, radius)| spot.distance(centre) - radius).fold(from_road, f32::min)
    };
    Sites::both().map(from_side).into_iter().fold(f32::MAX, f32::min)
}
