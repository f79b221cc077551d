//! Paints a figure's head and shoulders into a small picture, with no help from the graphics adapter.

use bevy::color::{ColorToComponents, ColorToPacked, LinearRgba, Srgba};
use bevy::math::{EulerRot, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::{Likeness, Pose, sculpt};
use crate::palette;

/// Samples along each side of a pixel.
const SUPERSAMPLING: usize = 3;
const CENTRE: Vec3 = vec3(0.0, 2.08, 0.0);
const SPAN: f32 = 1.62;
const LIGHT: Vec3 = vec3(-0.45, 0.45, 0.77);

/// `size` by `size` pixels of sRGB. The sitter looks a little toward the right or the left.
pub fn portrait(likeness: &Likeness, size: usize, looks_right: bool) -> Vec<u8> {
    let side = size * SUPERSAMPLING;
    let backdrop = |at: usize| {
        let from_centre = vec2((at % side) as f32, (at / side) as f32) / side as f32 - vec2(0.5, 0.42);
        let glow = 0.13 * (1.0 - 1.35 * from_centre.length()).max(0.0).powi(2);
        palette::HORIZON.linear() * 0.5 + palette::livery(likeness.civ).linear() * glow * 2.0
    };
    let mut samples: Vec<(f32, Vec3)> = (0..side * side).map(|at| (f32::MIN, backdrop(at))).collect();
    let turn = Quat::from_euler(EulerRot::XYZ, 0.05, if looks_right { 0.28 } else { -0.28 }, 0.0);
    for facet in sculpt(likeness) {
        let normal = turn * facet.normal();
        let light = vec3(0.3, 0.28, 0.36) + vec3(0.92, 0.85, 0.72) * normal.dot(LIGHT).max(0.0);
        let corners = facet.corners.map(|corner| {
            let seen = turn * (corner - CENTRE) / SPAN;
            (vec2(0.5 + seen.x, 0.5 - seen.y) * side as f32).extend(seen.z)
        });
        if normal.z > 0.0 {
            fill(&mut samples, side, corners, facet.paint.linear() * light);
        }
    }
    let pixel = |at: usize| {
        let corner = (at / size * side + at % size) * SUPERSAMPLING;
        let block = (0..SUPERSAMPLING.pow(2))
            .map(|it| samples[corner + it / SUPERSAMPLING * side + it % SUPERSAMPLING].1);
        let color = block.sum::<Vec3>() / SUPERSAMPLING.pow(2) as f32;
        let color = if likeness.pose == Pose::Dead {
            color.lerp(Vec3::splat(color.element_sum() / 4.0), 0.85)
        } else {
            color
        };
        Srgba::from(LinearRgba::from_vec3(color.min(Vec3::ONE))).to_u8_array_no_alpha()
    };
    (0..size * size).flat_map(pixel).collect()
}

/// Each sample holds how near its colour is. `corners` are in samples, with nearness as z.
fn fill(samples: &mut [(f32, Vec3)], side: usize, corners: [Vec3; 3], color: Vec3) {
    let [a, b, c] = corners.map(Vec3Swizzles::xy);
    let area = (b - a).perp_dot(c - a);
    let (low, high) =
        (a.min(b).min(c).floor().as_uvec2(), a.max(b).max(c).ceil().min(Vec2::splat(side as f32)).as_uvec2());
    for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
        let point = vec2(x as f32, y as f32) + 0.5;
        let weights = vec3(
            (b - point).perp_dot(c - point),
            (c - point).perp_dot(a - point),
            (a - point).perp_dot(b - point),
        ) / area;
        let nearness = weights.dot(Vec3::from(corners.map(|corner| corner.z)));
        let sample = &mut samples[y as usize * side + x as usize];
        if weights.min_element() >= -1e-4 && nearness > sample.0 {
            *sample = (nearness, color);
        }
    }
}

#[cfg(test)]
mod tests {
    use gilded_void_core::world::{CivId, Epithet};

    use super::super::likeness::Rank;
    use super::*;

    #[test]
    fn a_face_comes_from_its_seed_and_changes_with_age_and_deeds() {
        let young = Likeness {
            civ: CivId::FIRST,
            seed: 5,
            rank: Rank::King,
            age: 20,
            repute: None,
            is_troubled: false,
            pose: Pose::Standing,
        };
        let changed_share = |other: Likeness| {
            let pixels = portrait(&young, 48, true).into_iter().zip(portrait(&other, 48, true));
            pixels.filter(|(a, b)| a.abs_diff(*b) > 20).count() as f32 / (48.0 * 48.0 * 3.0)
        };
        assert_eq!(changed_share(young), 0.0);
        for other in [
            Likeness { seed: 6, ..young },
            Likeness { age: 65, ..young },
            Likeness { repute: Some(Epithet::Bloody), ..young },
        ] {
            assert!(changed_share(other) > 0.04, "{other:?}");
        }
    }
}
