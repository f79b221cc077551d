//! Finds the way from one town to another.

use bevy::math::Vec2;
use gilded_void_core::world::{CivId, War};

use crate::island::IslandLayout;
use crate::island::sites::{IslandShape, TOWN_RADIUS};

/// How far outside the defender's town a battle is fought.
const BATTLE_DISTANCE: f32 = 9.0;

/// Spots on the map, from one town's wall to another's.
pub struct Route(Vec<Vec2>);

impl Route {
    pub fn between(layout: &IslandLayout, from: CivId, to: CivId) -> Self {
        let road = |side: CivId| layout.sites(side).road;
        if layout.shape == IslandShape::Valley {
            return Self(road(from).into_iter().chain(road(to).into_iter().rev()).collect());
        }
        let seats = layout.sides().count();
        let hops = (to.index() + seats - from.index()) % seats;
        if 2 * hops > seats {
            return Self(Self::between(layout, to, from).0.into_iter().rev().collect());
        }
        let mut spots = Vec::new();
        for (side, next) in
            [from].into_iter().chain(from.others(seats)).zip(from.others(seats)).take(hops.max(1))
        {
            let (sites, next) = (layout.sites(side), layout.sites(next));
            if side != from {
                // Around the wall, on the side away from the mountain.
                let mut heading =
                    spots.last().map_or(-sites.front, |spot: &Vec2| *spot - sites.town).normalize();
                for goal in [layout.outward(sites.town), sites.front] {
                    while heading.angle_to(goal).abs() > 0.05 {
                        heading = heading.rotate_towards(goal, 0.35);
                        spots.push(sites.town + heading * (TOWN_RADIUS + 2.0));
                    }
                }
            }
            let far_bank = sites.far_bank();
            spots.extend(
                sites.road.into_iter().chain([far_bank, next.town.move_towards(far_bank, TOWN_RADIUS + 1.0)]),
            );
        }
        Self(spots)
    }

    /// From the attacker, or from the victor if both marched.
    pub fn of_war(layout: &IslandLayout, war: War) -> Self {
        let attacker = war.attacker.unwrap_or(war.victor);
        Self::between(layout, attacker, war.foe_of(attacker))
    }

    pub fn length(&self) -> f32 {
        self.0.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
    }

    /// How far along it armies meet.
    pub fn battle_distance(&self) -> f32 {
        self.length() - BATTLE_DISTANCE
    }

    pub fn battlefield(&self) -> Vec2 {
        self.at(self.battle_distance()).0
    }

    /// The spot at a distance along it, and the heading there.
    pub fn at(&self, distance: f32) -> (Vec2, Vec2) {
        let distance = distance.clamp(0.0, self.length());
        (self.spot(distance), (self.spot(distance + 1.5) - self.spot(distance - 1.5)).normalize_or(Vec2::Y))
    }

    fn spot(&self, mut distance: f32) -> Vec2 {
        for leg in self.0.windows(2) {
            if distance <= leg[0].distance(leg[1]) {
                return leg[0].move_towards(leg[1], distance.max(0.0));
            }
            distance -= leg[0].distance(leg[1]);
        }
        self.0[self.0.len() - 1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::island::Terrain;

    #[test]
    fn every_route_joins_its_towns_and_keeps_out_of_them_and_off_the_mountain() {
        for layout in (2..=6).map(IslandLayout::for_realms) {
            let (terrain, seats) = (Terrain::new(1, layout), layout.sides().count());
            for (from, to) in layout.sides().flat_map(|from| from.others(seats).map(move |to| (from, to))) {
                let route = Route::between(layout, from, to);
                for (civ, distance) in [(from, 0.0), (to, route.length())] {
                    assert!(route.at(distance).0.distance(layout.sites(civ).town) < TOWN_RADIUS + 1.1);
                }
                for spot in (0..route.length() as u16).map(|step| route.at(step.into()).0) {
                    let nearest = layout.sites(layout.side_of(spot)).town;
                    assert!(
                        spot.distance(nearest) > TOWN_RADIUS - 1.0 && terrain.height(spot) < 6.0,
                        "{from:?} to {to:?} of {seats}"
                    );
                }
            }
        }
    }
}
