//! Adds shapes to a `PieceBuilder`. Solid shapes stand on their `base` and have no underside.

use std::f32::consts::TAU;

use bevy::math::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::material::DrawLayer;
use super::mesh_builder::PieceBuilder;
use crate::island::SUN;
use crate::palette::{self, Paint};

impl PieceBuilder<'_, '_> {
    /// A convex polygon, counter-clockwise from outside.
    pub fn face(&mut self, corners: &[Vec3], paint: Paint) -> &mut Self {
        for pair in corners[1..].windows(2) {
            self.facet([corners[0], pair[0], pair[1]].map(|corner| self.place(corner)), paint);
        }
        self
    }

    /// A polygon that is seen from both sides.
    pub fn sheet(&mut self, corners: &[Vec3], paint: Paint) -> &mut Self {
        let reversed: Vec<Vec3> = corners.iter().rev().copied().collect();
        self.face(corners, paint).face(&reversed, paint)
    }

    pub fn block(&mut self, base: Vec3, size: Vec3, paint: Paint) -> &mut Self {
        self.tapered(base, size, Vec2::ONE, paint)
    }

    /// A block whose top is a share of its bottom, along X and Z: `(0, 1)` is a gabled roof.
    pub fn tapered(&mut self, base: Vec3, size: Vec3, top: Vec2, paint: Paint) -> &mut Self {
        let ring = |share: Vec2, height: f32| {
            [(-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5)]
                .map(|(x, z)| base + vec3(x * size.x * share.x, height, z * size.z * share.y))
        };
        self.loft(&ring(Vec2::ONE, 0.0), &ring(top, size.y), paint).face(&ring(top, size.y), paint)
    }

    /// A tower, a cone or anything between, from its radii at the bottom and the top.
    pub fn round(
        &mut self,
        base: Vec3,
        sides: usize,
        [bottom, top]: [f32; 2],
        height: f32,
        paint: Paint,
    ) -> &mut Self {
        let upper = circle(base + Vec3::Y * height, top, sides);
        self.loft(&circle(base, bottom, sides), &upper, paint).face(&upper, paint)
    }

    /// A solid of revolution, from `(radius, height)` pairs going up.
    pub fn lathe(&mut self, base: Vec3, sides: usize, profile: &[(f32, f32)], paint: Paint) -> &mut Self {
        let rings: Vec<_> =
            profile.iter().map(|(radius, height)| circle(base + Vec3::Y * *height, *radius, sides)).collect();
        for pair in rings.windows(2) {
            self.loft(&pair[0], &pair[1], paint);
        }
        self
    }

    pub fn dome(&mut self, base: Vec3, radius: f32, paint: Paint) -> &mut Self {
        self.lathe(
            base,
            8,
            &[(1.0, 0.0), (0.9, 0.5), (0.5, 0.95), (0.0, 1.2)].map(|(r, h)| (r * radius, h * radius)),
            paint,
        )
    }

    /// A rough ball: a crown of leaves, a boulder, a puff of cloud.
    pub fn lump(&mut self, base: Vec3, radius: f32, height: f32, paint: Paint) -> &mut Self {
        self.lathe(
            base,
            5,
            &[(0.45, 0.0), (1.0, 0.35), (0.72, 0.8), (0.0, 1.0)].map(|(r, h)| (r * radius, h * height)),
            paint,
        )
    }

    /// A thin beam between two points, tapering to `tip` times its width.
    pub fn strut(&mut self, from: Vec3, to: Vec3, width: f32, tip: f32, paint: Paint) -> &mut Self {
        let (across, other) = (to - from).normalize_or(Vec3::Y).any_orthonormal_pair();
        let ring =
            |centre: Vec3, width: f32| [across, other, -across, -other].map(|arm| centre + arm * width * 0.7);
        self.loft(&ring(from, width), &ring(to, width * tip), paint)
    }

    /// An upright rectangle that looks along +Z or −Z, whichever side of the piece it is on.
    pub fn panel(&mut self, base: Vec3, width: f32, height: f32, paint: Paint) -> &mut Self {
        let half = Vec3::X * width / 2.0 * base.z.signum();
        self.face(
            &[base - half, base + half, base + half + Vec3::Y * height, base - half + Vec3::Y * height],
            paint,
        )
    }

    /// A soft disc that faces the camera, centred on the anchor.
    pub fn puff(&mut self, radius: f32, paint: Paint, opacity: f32) -> &mut Self {
        // Small discs need no rounding; large ones fall off in two steps, as light does.
        let (sides, falloff): (_, &[(f32, f32)]) = match radius {
            ..0.6 => (5, &[(0.0, 1.0), (1.0, 0.0)]),
            ..3.0 => (9, &[(0.0, 1.0), (1.0, 0.0)]),
            _ => (12, &[(0.0, 1.0), (0.3, 0.42), (0.62, 0.1), (1.0, 0.0)]),
        };
        let rings = falloff.iter().map(|(reach, share)| {
            let points = circle(Vec3::ZERO, radius * reach * self.scale, sides)
                .into_iter()
                .map(|point| self.anchor + point.xzy());
            (points.collect(), opacity * share)
        });
        self.translucent_rings(&rings.collect::<Vec<_>>(), Vec3::ZERO, paint)
    }

    /// A level ring of light that is brightest at its outer edge.
    pub fn ring(&mut self, radius: f32, width: f32, paint: Paint, opacity: f32) -> &mut Self {
        let rings = [(radius - width, 0.0), (radius, opacity), (radius + width * 0.15, 0.0)];
        self.translucent_rings(
            &rings.map(|(radius, opacity)| (circle(self.anchor, radius, 40), opacity)),
            Vec3::Y,
            paint,
        )
    }

    /// A soft shaft of light through `(point, half width, opacity)` stations, in island coordinates.
    pub fn shaft(&mut self, stations: &[(Vec3, f32, f32)], paint: Paint) -> &mut Self {
        let course = stations[stations.len() - 1].0 - stations[0].0;
        let across = course.cross(Vec3::Y).try_normalize().unwrap_or(Vec3::X);
        let other = course.cross(across).normalize_or(Vec3::Z);
        // Three crossed ribbons look about as thick from every side.
        for arm in [0.0, 1.0, 2.0]
            .map(|third| Vec2::from_angle(third * TAU / 6.0))
            .map(|turn| across * turn.x + other * turn.y)
        {
            for (pair, edge) in stations.windows(2).flat_map(|pair| [(pair, arm), (pair, -arm)]) {
                let [(a, a_width, a_opacity), (b, b_width, b_opacity)] = [pair[0], pair[1]];
                self.translucent_quad(
                    [(a, a_opacity), (b, b_opacity), (b + edge * b_width, 0.0), (a + edge * a_width, 0.0)],
                    DrawLayer::Glow,
                    Vec3::Y,
                    paint,
                );
            }
        }
        self
    }

    /// The shadow of something this wide and tall, laid over the ground.
    pub fn shadow(&mut self, radius: f32, height: f32) -> &mut Self {
        let (foot, radius) = (self.anchor.xz(), radius * self.scale);
        let reach = -SUN.xz() / SUN.y * height * self.scale;
        let across = reach.normalize().perp() * radius;
        let behind = -reach.normalize() * radius * 0.6;
        let spots = [
            (foot + across + behind, 0.55),
            (foot - across + behind, 0.55),
            (foot + reach - across * 0.6, 0.3),
            (foot + reach + across * 0.6, 0.3),
        ];
        let corners =
            spots.map(|(spot, opacity)| (self.builder.terrain.ground(spot) + Vec3::Y * 0.16, opacity));
        self.translucent_quad(corners, DrawLayer::Shade, Vec3::Y, palette::SHADOW);
        self
    }

    /// A strip laid over the ground along a path on the map.
    pub fn trail(&mut self, path: &[Vec2], width: f32, lift: f32, paint: Paint) -> &mut Self {
        let edges: Vec<[Vec3; 2]> = (0..path.len())
            .map(|at| {
                let across = (path[(at + 1).min(path.len() - 1)] - path[at.saturating_sub(1)])
                    .normalize_or_zero()
                    .perp()
                    * width
                    / 2.0;
                [path[at] - across, path[at] + across]
                    .map(|spot| self.builder.terrain.ground(spot) + Vec3::Y * lift)
            })
            .collect();
        for pair in edges.windows(2) {
            self.facet([pair[0][0], pair[0][1], pair[1][1]], paint);
            self.facet([pair[0][0], pair[1][1], pair[1][0]], paint);
        }
        self
    }

    /// A translucent quad from `(point, opacity)` corners, in island coordinates.
    pub fn translucent_quad(
        &mut self,
        corners: [(Vec3, f32); 4],
        layer: DrawLayer,
        normal: Vec3,
        paint: Paint,
    ) {
        let [a, b, c, d] = corners.map(|(point, opacity)| self.vertex(point, normal, paint, opacity));
        for triangle in [[a, b, c], [a, c, d]] {
            if triangle[0].position != triangle[1].position {
                self.add(layer, triangle);
            }
        }
    }

    /// Joins translucent rings, from the inside out.
    fn translucent_rings(&mut self, rings: &[(Vec<Vec3>, f32)], normal: Vec3, paint: Paint) -> &mut Self {
        for pair in rings.windows(2) {
            let ((inner, inside), (outer, outside)) = (&pair[0], &pair[1]);
            for (at, next) in (0..inner.len()).map(|at| (at, (at + 1) % inner.len())) {
                let corners = [
                    (inner[at], *inside),
                    (inner[next], *inside),
                    (outer[next], *outside),
                    (outer[at], *outside),
                ];
                self.translucent_quad(corners, DrawLayer::Glow, normal, paint);
            }
        }
        self
    }

    fn loft(&mut self, lower: &[Vec3], upper: &[Vec3], paint: Paint) -> &mut Self {
        for (at, next) in (0..lower.len()).map(|at| (at, (at + 1) % lower.len())) {
            self.face(&[lower[at], lower[next], upper[next], upper[at]], paint);
        }
        self
    }
}

/// Counter-clockwise from above.
pub fn circle(centre: Vec3, radius: f32, sides: usize) -> Vec<Vec3> {
    let angles = (0..sides).map(|side| (side as f32 + 0.5) / sides as f32 * TAU);
    angles.map(|angle| centre + vec3(angle.sin(), 0.0, angle.cos()) * radius).collect()
}
