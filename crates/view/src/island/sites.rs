//! Lays out where things stand on the map. Every realm has the same sites, mirrored or turned, so none looks
//! favoured. A spot on the map is `(x, z)`, with +Z toward the opening view.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use bevy::math::{Vec2, Vec3, Vec3Swizzles, vec2};
use gilded_void_core::world::{CivId, MAX_REALMS};

use super::SUMMIT;

pub const TOWN_RADIUS: f32 = 14.2;
pub const RUIN_RADIUS: f32 = 4.6;
/// From the middle of a bridge to where the road meets it.
const BRIDGE_FOOT: f32 = 3.4;
const VALLEY_HALF_SIZE: Vec2 = vec2(61.0, 47.0);

#[derive(Clone, Copy)]
pub struct Sites {
    pub town: Vec2,
    /// From the keep toward the gate.
    pub front: Vec2,
    pub granary: Vec2,
    pub graveyard: Vec2,
    /// Where the pyre burns and the gallows stand.
    pub common: Vec2,
    /// Where a watchman stands.
    pub speaker: Vec2,
    pub ruins: [Vec2; 4],
    /// From the gate to the bridge.
    pub road: [Vec2; 4],
    pub bridge: Vec2,
    /// The way over the bridge, out of the realm.
    pub abroad: Vec2,
}

impl Sites {
    /// `side` is −1 for the west bank and 1 for the east.
    fn in_valley(side: f32) -> Self {
        let at = |outward: f32, z: f32| vec2(side * outward, z);
        let (town, front) = (at(33.0, 1.0), at(-0.74, 0.67));
        Self {
            town,
            front,
            granary: at(31.0, 20.5),
            graveyard: at(44.0, 18.5),
            common: at(14.5, 21.5),
            speaker: at(27.0, 25.0),
            ruins: [at(21.0, 33.0), at(50.0, -13.5), at(36.0, 30.0), at(24.0, -21.0)],
            road: [town + front * TOWN_RADIUS, at(17.0, 13.6), at(10.0, 15.0), at(BRIDGE_FOOT, 15.0)],
            bridge: at(0.0, 15.0),
            abroad: at(-1.0, 0.0),
        }
    }

    /// Seats go clockwise from the front left, and no town stands right behind the mountain.
    fn in_ring(seat: usize, seats: usize, radius: f32) -> Self {
        let step = TAU / seats as f32;
        let first = if seats.is_multiple_of(2) { step / 2.0 } else { step };
        let outward = Vec2::from_angle(PI / 2.0 + first + step * seat as f32);
        let border = Vec2::from_angle(step / 2.0).rotate(outward);
        let town = SUMMIT.xz() + outward * radius;
        let at = |out: f32, along: f32| town + outward * out + outward.perp() * along;
        let (front, bridge, abroad) =
            (at(-0.5, 0.866) - town, SUMMIT.xz() + border * (radius - 6.0), border.perp());
        let (gate, foot) = (town + front * TOWN_RADIUS, bridge - abroad * BRIDGE_FOOT);
        Self {
            town,
            front,
            granary: at(11.0, 18.0),
            graveyard: at(21.0, 3.0),
            common: at(-20.0, 3.0),
            speaker: at(2.0, 20.0),
            ruins: [at(18.0, -13.0), at(3.0, -21.0), at(-14.0, -16.0), at(20.0, 26.0)],
            road: [gate, gate.lerp(foot, 0.35), gate.lerp(foot, 0.7), foot],
            bridge,
            abroad,
        }
    }

    /// Where the road goes on, past the bridge.
    pub fn far_bank(&self) -> Vec2 {
        2.0 * self.bridge - self.road[3]
    }

    /// The discs that are levelled and kept clear, as `(centre, radius)`.
    fn clearings(self) -> impl Iterator<Item = (Vec2, f32)> {
        let yards =
            [(self.town, TOWN_RADIUS + 0.8), (self.granary, 4.6), (self.graveyard, 4.2), (self.common, 4.2)];
        yards.into_iter().chain(self.ruins.map(|ruin| (ruin, RUIN_RADIUS - 0.6)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum IslandShape {
    /// Two seats face each other over one river, with the mountain behind them.
    Valley,
    /// The seats stand around the mountain, with a river on each border.
    Ring,
}

pub struct IslandLayout {
    pub shape: IslandShape,
    /// A lone realm faces an empty seat.
    seats: Vec<Sites>,
    pub half_size: Vec2,
}

impl IslandLayout {
    pub fn for_realms(realms: usize) -> &'static Self {
        static LAYOUTS: LazyLock<[IslandLayout; MAX_REALMS]> =
            LazyLock::new(|| std::array::from_fn(|index| IslandLayout::new(index + 1)));
        &LAYOUTS[realms.clamp(1, MAX_REALMS) - 1]
    }

    fn new(realms: usize) -> Self {
        if realms <= 2 {
            let seats = [-1.0, 1.0].map(Sites::in_valley).into();
            return Self { shape: IslandShape::Valley, seats, half_size: VALLEY_HALF_SIZE };
        }
        let radius = 36.0 + 4.0 * realms as f32;
        let seats = (0..realms).map(|seat| Sites::in_ring(seat, realms, radius)).collect();
        Self { shape: IslandShape::Ring, seats, half_size: Vec2::splat(radius + 33.0) }
    }

    pub fn sides(&self) -> impl Iterator<Item = CivId> + Clone + use<> {
        CivId::all(self.seats.len())
    }

    pub fn sites(&self, side: CivId) -> &Sites {
        &self.seats[side.index()]
    }

    /// Where the middle of the island is.
    pub fn centre(&self) -> Vec2 {
        match self.shape {
            IslandShape::Valley => Vec2::ZERO,
            IslandShape::Ring => SUMMIT.xz(),
        }
    }

    /// Its width and depth, as multiples of those of the valley.
    pub fn scale(&self) -> Vec2 {
        self.half_size / VALLEY_HALF_SIZE
    }

    /// Where a what-if twin floats, beside its parent.
    pub fn twin_offset(&self) -> Vec3 {
        Vec3::X * (2.0 * self.half_size.x + 16.0)
    }

    /// The side from which a spot is best seen, with the mountain behind it.
    pub fn outward(&self, spot: Vec2) -> Vec2 {
        match self.shape {
            IslandShape::Valley => vec2(-spot.x / 110.0, 1.0).normalize(),
            IslandShape::Ring => (spot - SUMMIT.xz()).normalize_or(Vec2::Y),
        }
    }

    /// How far into the hills a spot is. They begin at about 0.
    pub fn upland(&self, spot: Vec2) -> f32 {
        match self.shape {
            IslandShape::Valley => -spot.y,
            IslandShape::Ring => 2.0 * (38.0 - spot.distance(SUMMIT.xz())),
        }
    }

    /// The two sides whose towns are nearest to a spot, the nearer first.
    pub fn nearest_sides(&self, spot: Vec2) -> [CivId; 2] {
        let mut sides: Vec<CivId> = self.sides().collect();
        sides.sort_by(|a, b| {
            self.sites(*a).town.distance(spot).total_cmp(&self.sites(*b).town.distance(spot))
        });
        [sides[0], sides[1]]
    }

    pub fn side_of(&self, spot: Vec2) -> CivId {
        self.nearest_sides(spot)[0]
    }

    /// How far a spot is from every clearing and road; negative inside one.
    pub fn clearance(&self, spot: Vec2) -> f32 {
        let from_side = |sites: &Sites| {
            let from_road = distance_to_path(spot, &sites.road) - 1.6;
            sites.clearings().map(|(centre, radius)| spot.distance(centre) - radius).fold(from_road, f32::min)
        };
        self.seats.iter().map(from_side).fold(f32::MAX, f32::min)
    }
}

pub fn distance_to_path(spot: Vec2, path: &[Vec2]) -> f32 {
    let to_leg = |leg: &[Vec2]| {
        let along = ((spot - leg[0]).dot(leg[1] - leg[0]) / leg[0].distance_squared(leg[1])).clamp(0.0, 1.0);
        spot.distance(leg[0].lerp(leg[1], along))
    };
    path.windows(2).map(to_leg).fold(f32::MAX, f32::min)
}
