//! Defines the shape of the island, as functions of a spot on the map. Water lies at height 0.

use std::f32::consts::TAU;

use bevy::math::{FloatExt, Ray3d, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use fastnoise_lite::FastNoiseLite;
use gilded_void_core::world::CivId;

use super::sites::{IslandLayout, IslandShape, distance_to_path};

/// Toward the sun, and by night the moon, on the presets whose shadows are baked.
pub const SUN: Vec3 = vec3(-0.68, 0.62, 0.391);
/// Where the throne stands.
pub const SUMMIT: Vec3 = vec3(0.0, 17.0, -12.0);

/// The height of the levelled ground.
pub const PLAIN: f32 = 1.2;
const FIELD_SPACING: Vec2 = vec2(5.3, 4.3);
const FIELDS_PER_SIDE: usize = 26;

pub struct Terrain {
    pub layout: &'static IslandLayout,
    seed: u64,
    noise: FastNoiseLite,
    lakes: Vec<(Vec2, f32)>,
    /// Rivers that end past the rim spill into the void.
    pub rivers: Vec<Vec<Vec2>>,
    fields: Vec<Vec<Vec2>>,
    /// For each side, sorted distances from its town to an even spread of spots.
    reaches: Vec<Vec<f32>>,
}

impl Terrain {
    pub fn new(seed: u64, layout: &'static IslandLayout) -> Self {
        let mut noise = FastNoiseLite::with_seed((seed ^ (seed >> 32)) as i32);
        noise.set_frequency(Some(1.0));
        let mut terrain = Self {
            layout,
            seed,
            noise,
            lakes: Vec::new(),
            rivers: Vec::new(),
            fields: Default::default(),
            reaches: Default::default(),
        };
        match layout.shape {
            IslandShape::Valley => terrain.lay_valley_water(),
            IslandShape::Ring => terrain.lay_border_rivers(),
        }
        let spots: Vec<Vec2> = terrain.grid(Vec2::splat(2.0)).collect();
        terrain.reaches = layout
            .sides()
            .map(|side| {
                let mut distances: Vec<f32> =
                    spots.iter().map(|spot| terrain.remoteness(*spot, layout.sites(side).town)).collect();
                distances.sort_by(f32::total_cmp);
                distances
            })
            .collect();
        terrain.fields = layout.sides().map(|side| terrain.lay_fields(side)).collect();
        terrain
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Smooth noise from −1 to 1, with features about `size` across. Each `layer` is independent.
    pub fn noise(&self, spot: Vec2, size: f32, layer: u8) -> f32 {
        self.noise.get_noise_2d(spot.x / size + f32::from(layer) * 37.7, spot.y / size + 11.3)
    }

    /// The point on the island's edge at `turn`, a fraction of a full circle.
    pub fn rim(&self, turn: f32) -> Vec2 {
        let heading = Vec2::from_angle(turn * TAU);
        heading
            * (self.layout.half_size + heading.dot(self.layout.centre()))
            * (1.01 + 0.075 * self.noise(heading, 0.8, 1) + 0.025 * self.noise(heading, 0.2, 2))
    }

    /// 0 at the centre and 1 at the rim.
    pub fn outwardness(&self, spot: Vec2) -> f32 {
        spot.length() / self.rim((spot / self.layout.half_size).to_angle() / TAU).length()
    }

    pub fn ground(&self, spot: Vec2) -> Vec3 {
        vec3(spot.x, self.height(spot), spot.y)
    }

    pub fn height(&self, spot: Vec2) -> f32 {
        let upland = smoothstep(6.0, 30.0, self.layout.upland(spot))
            .max(0.5 * smoothstep(0.8, 1.0, self.outwardness(spot)));
        let hills = upland * (self.noise(spot, 24.0, 3) + 0.55).max(0.0) * 4.2;
        let wild = PLAIN + 0.3 * self.noise(spot, 13.0, 4) + hills + self.mountains(spot);
        let levelled = PLAIN.lerp(wild.min(SUMMIT.y), smoothstep(0.0, 5.0, self.layout.clearance(spot)));
        let bank = 1.6 + (levelled - PLAIN).max(0.0) * 0.9;
        (-0.9).lerp(levelled, smoothstep(-1.0, bank, self.distance_to_water(spot)))
    }

    /// Negative in a lake or river.
    pub fn distance_to_water(&self, spot: Vec2) -> f32 {
        let lakes = self
            .lakes
            .iter()
            .map(|(centre, radius)| spot.distance(*centre) - radius + 1.2 * self.noise(spot, 7.0, 5));
        lakes
            .chain(self.rivers.iter().map(|river| distance_to_path(spot, river) - 1.2))
            .fold(f32::MAX, f32::min)
    }

    /// From 0 in the mountain's shadow to 1 in the open.
    pub fn sunlit(&self, point: Vec3) -> f32 {
        let gap = |distance: f32| {
            let probe = point + SUN * distance;
            (probe.y - (PLAIN + self.mountains(probe.xz())).min(SUMMIT.y) + 0.6) / distance
        };
        smoothstep(
            -0.04,
            0.12,
            [3.0, 5.0, 8.0, 11.0, 15.0, 19.0, 24.0].map(gap).into_iter().fold(1.0, f32::min),
        )
    }

    /// The share of the island that a side must hold for its border to reach a spot.
    pub fn reach(&self, side: CivId, spot: Vec2) -> f32 {
        let (distances, distance) =
            (&self.reaches[side.index()], self.remoteness(spot, self.layout.sites(side).town));
        distances.partition_point(|nearer| *nearer < distance) as f32 / distances.len() as f32
    }

    /// A side's fields, in the order that they are cleared.
    pub fn fields(&self, side: CivId) -> &[Vec2] {
        &self.fields[side.index()]
    }

    /// Where a ray first meets the island's surface.
    pub fn hit(&self, ray: Ray3d) -> Option<Vec3> {
        let near_surface = (0..2_000)
            .map(|step| ray.get_point(step as f32 * 0.4))
            .filter(|point| (-1.0..SUMMIT.y + 1.0).contains(&point.y));
        near_surface
            .filter(|point| self.outwardness(point.xz()) < 1.0)
            .find(|point| point.y <= self.height(point.xz()).max(0.0))
    }

    /// Evenly spaced spots on the island.
    pub fn grid(&self, spacing: Vec2) -> impl Iterator<Item = Vec2> {
        let count = ((self.layout.half_size + self.layout.centre().abs()) * 1.1 / spacing).as_ivec2();
        let cells = (-count.x..count.x)
            .flat_map(move |x| (-count.y..count.y).map(move |z| vec2(x as f32 + 0.5, z as f32 + 0.5)));
        cells.map(move |cell| cell * spacing).filter(|spot| self.outwardness(*spot) < 0.97)
    }

    /// A number from −1 to 1 that depends only on the seed and `layer`.
    fn seeded_value(&self, layer: u8) -> f32 {
        self.noise(Vec2::ONE, 1.0, layer)
    }

    fn remoteness(&self, spot: Vec2, town: Vec2) -> f32 {
        spot.distance(town) + 2.2 * self.noise(spot, 16.0, 6)
    }

    fn mountains(&self, spot: Vec2) -> f32 {
        let crags = 1.0 - 2.0 * self.noise(spot, 13.0, 7).abs() + 0.5 * self.noise(spot, 4.0, 8);
        let peak = |centre: Vec2, radius: f32, height: f32| {
            let rise = (1.0 - spot.distance(centre) / radius).max(0.0);
            height * rise.powf(1.45) + 7.0 * crags * rise * rise * (1.0 - rise) * 1.5
        };
        let shoulder = |x: f32, layer| {
            peak(
                vec2(x, -24.0 + 4.0 * self.seeded_value(layer)),
                13.0,
                10.5 + 6.0 * self.seeded_value(layer + 8),
            )
        };
        let crown = SUMMIT.y * smoothstep(5.2, 3.6, spot.distance(SUMMIT.xz()));
        peak(SUMMIT.xz(), 20.0, 21.0).max(shoulder(-11.0, 9)).max(shoulder(10.0, 10)).max(crown)
    }

    /// One river runs from the mountain between the realms, and each side has a lake behind it.
    fn lay_valley_water(&mut self) {
        let wander =
            |spot: Vec2, by: f32| spot + vec2(self.noise(spot, 9.0, 11), self.noise(spot, 9.0, 12)) * by;
        let (main_lake, size) = (wander(vec2(0.0, 29.0), 3.0), 5.0 + 2.2 * self.seeded_value(14));
        let mut lakes = vec![(main_lake, size), (vec2(0.0, 6.5), 2.2)];
        let mut rivers = vec![vec![
            vec2(0.0, 6.5),
            wander(vec2(0.0, 10.5), 1.2),
            self.layout.sites(CivId::FIRST).bridge,
            wander(vec2(0.0, 20.0), 2.2),
            main_lake,
        ]];
        for sign in [-1.0, 1.0] {
            // The main lake drains to one side, to the other, or to both.
            if self.seeded_value(15) * sign > -0.2 {
                let spread = sign * (7.0 + 3.0 * self.seeded_value(16));
                rivers.push(vec![
                    main_lake,
                    wander(vec2(0.7 * spread, 37.0), 2.0),
                    wander(vec2(spread, 43.0), 2.0),
                    vec2(1.2 * spread, 58.0),
                ]);
            }
            let side_lake = wander(vec2(38.0 * sign, -23.5), 1.5);
            lakes.push((side_lake, 4.2 + self.noise(side_lake, 1.0, 13)));
            rivers.push(vec![side_lake, wander(vec2(43.0 * sign, -29.0), 1.5), vec2(54.0 * sign, -40.0)]);
        }
        (self.lakes, self.rivers) = (lakes, rivers);
    }

    /// Each river rises at the mountain's foot, and runs under a bridge and through a lake to the rim.
    fn lay_border_rivers(&mut self) {
        for side in self.layout.sides() {
            let sites = self.layout.sites(side);
            let downstream = -sites.abroad.perp();
            let at = |distance: f32, wander: f32| {
                let spot = sites.bridge + downstream * distance;
                spot + sites.abroad * wander * self.noise(spot, 9.0, 11)
            };
            let (spring, lake) = (at(-13.0, 1.0), at(19.0, 3.0));
            let river =
                vec![spring, at(-6.0, 2.0), sites.bridge, at(8.0, 4.0), lake, at(30.0, 5.0), at(58.0, 5.0)];
            let size = 4.6 + 1.5 * self.noise(lake, 1.0, 13);
            self.lakes.extend([(spring, 2.4), (lake, size)]);
            self.rivers.push(river);
        }
    }

    fn lay_fields(&self, side: CivId) -> Vec<Vec2> {
        let is_arable = |spot: &Vec2| {
            let level = [Vec2::X, Vec2::Y].iter().all(|axis| {
                (self.height(*spot + *axis * 2.4) - self.height(*spot - *axis * 2.4)).abs() < 1.1
            });
            level
                && self.layout.clearance(*spot) > 1.3
                && self.distance_to_water(*spot) > 3.4
                && self.outwardness(*spot) < 0.92
        };
        let mut fields: Vec<Vec2> = self
            .grid(FIELD_SPACING)
            .filter(|spot| self.layout.side_of(*spot) == side)
            .filter(is_arable)
            .collect();
        // Those in front of the town come first, where they can be seen.
        let origin = self.layout.sites(side).town + vec2(0.0, 12.0);
        fields.sort_by(|a, b| a.distance(origin).total_cmp(&b.distance(origin)));
        fields.truncate(FIELDS_PER_SIDE);
        fields
    }
}

pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = f32::inverse_lerp(from, to, value).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
