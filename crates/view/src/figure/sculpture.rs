//! Builds rounded shapes out of flat facets.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use bevy::math::{Affine3A, Quat, Vec3, vec3};

use crate::palette::Paint;

const SIDES: f32 = 12.0;
/// Angles run from the front, toward +X.
pub(super) const ALL_AROUND: Range<f32> = -PI..PI;

/// Counter-clockwise from outside.
#[derive(Clone, Copy)]
pub struct Facet {
    pub corners: [Vec3; 3],
    pub paint: Paint,
}

impl Facet {
    pub fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalize_or(Vec3::Y)
    }
}

/// A level ellipse: its height, its half width, its half depth, and how far forward it is.
pub(super) type Ring = [f32; 4];

pub(super) fn on_ring([y, half_width, half_depth, forward]: Ring, angle: f32) -> Vec3 {
    vec3(angle.sin() * half_width, y, forward + angle.cos() * half_depth)
}

#[derive(Default)]
pub(super) struct Sculpture {
    pub facets: Vec<Facet>,
    /// Applies to the shapes that are added next.
    pub transform: Affine3A,
}

impl Sculpture {
    /// A convex polygon, counter-clockwise from outside.
    pub fn face(&mut self, corners: &[Vec3], paint: Paint) {
        for pair in corners[1..].windows(2) {
            let corners =
                [corners[0], pair[0], pair[1]].map(|corner| self.transform.transform_point3(corner));
            if (corners[1] - corners[0]).cross(corners[2] - corners[0]).length_squared() > 1e-12 {
                self.facets.push(Facet { corners, paint });
            }
        }
    }

    /// A polygon that is seen from both sides.
    pub fn sheet(&mut self, corners: &[Vec3], paint: Paint) {
        self.face(corners, paint);
        self.face(&corners.iter().rev().copied().collect::<Vec<_>>(), paint);
    }

    /// A skin over rings that go upward. One that is not closed can be seen from inside.
    pub fn loft(&mut self, rings: &[Ring], arc: Range<f32>, paint: Paint) {
        let steps = ((arc.end - arc.start) / TAU * SIDES).round().max(1.0);
        let angle = |step: u8| arc.start + (arc.end - arc.start) * f32::from(step) / steps;
        for (pair, step) in rings.windows(2).flat_map(|pair| (0..steps as u8).map(move |step| (pair, step))) {
            let corners = [(0, step), (0, step + 1), (1, step + 1), (1, step)]
                .map(|(ring, step)| on_ring(pair[ring], angle(step)));
            if arc == ALL_AROUND { self.face(&corners, paint) } else { self.sheet(&corners, paint) }
        }
    }

    /// A tube through `(point, radius)` stations.
    pub fn limb(&mut self, stations: &[(Vec3, f32)], paint: Paint) {
        let turn = Quat::from_rotation_arc(
            Vec3::Y,
            (stations[stations.len() - 1].0 - stations[0].0).normalize_or(Vec3::Y),
        );
        let corner = |(centre, radius): (Vec3, f32), side: u8| {
            centre + turn * on_ring([0.0, radius, radius, 0.0], f32::from(side) * TAU / 5.0)
        };
        for (pair, side) in stations.windows(2).flat_map(|pair| (0..5).map(move |side| (pair, side))) {
            self.face(
                &[(0, side), (0, side + 1), (1, side + 1), (1, side)]
                    .map(|(at, side)| corner(pair[at], side)),
                paint,
            );
        }
    }

    pub fn ball(&mut self, centre: Vec3, radius: f32, paint: Paint) {
        let stations = [(-1.0, 0.0), (-0.5, 0.95), (0.5, 0.95), (1.0, 0.0)];
        self.limb(&stations.map(|(y, share)| (centre + Vec3::Y * y * radius, share * radius)), paint);
    }
}
