//! Sculpts a person's clothes and arms.

use bevy::math::{Affine3A, EulerRot, Quat, Vec3, vec3};
use gilded_void_core::world::Epithet;

use super::head::skin;
use super::likeness::{Gene, Likeness, Pose, Rank};
use super::sculpture::{ALL_AROUND, Sculpture, on_ring};
use crate::palette::{
    self, BLOOD, ERMINE, GOLD, HOMESPUN, IRON, MADDER, PARCHMENT, PUPIL, Paint, SHROUD, STEEL, TYRANNY, WOAD,
};

const NECK_HEIGHT: f32 = 1.72;

/// Places the head. The old stoop, the harsh look down their noses, and the troubled hang their heads.
pub fn neck(likeness: &Likeness) -> Affine3A {
    let stoop = (likeness.age as f32 - 50.0).clamp(0.0, 25.0) / 25.0;
    let (nod, tilt) = match likeness.pose {
        Pose::Praying => (-0.26, 0.0),
        Pose::Reading => (0.2, 0.0),
        Pose::Thinking => (0.06, -0.12),
        _ if likeness.is_harsh() => (-0.08, 0.0),
        _ if likeness.is_troubled => (0.1, 0.05),
        _ => (0.0, 0.0),
    };
    let turn = Quat::from_euler(EulerRot::XZY, nod, tilt, 0.0);
    Affine3A::from_rotation_translation(turn, vec3(0.0, NECK_HEIGHT - 0.06 * stoop, 0.03 + 0.08 * stoop))
}

pub fn cloth(likeness: &Likeness) -> Paint {
    match (likeness.rank, likeness.repute) {
        (Rank::Commoner, _) => likeness.pick(Gene::Cloth, &[HOMESPUN, WOAD, MADDER]),
        (_, Some(Epithet::Bloody)) => TYRANNY,
        (_, Some(Epithet::Stern | Epithet::Oathbreaker)) => palette::livery(likeness.civ).times(0.35),
        _ => palette::livery(likeness.civ).times(0.85),
    }
}

pub fn add(figure: &mut Sculpture, likeness: &Likeness) {
    let (cloth, hem) = (cloth(likeness), if likeness.rank == Rank::Queen { 0.72 } else { 0.56 });
    let gown =
        [[0.0, hem, hem * 0.85, 0.0], [1.0, 0.35, 0.27, 0.0], [1.5, 0.44, 0.28, 0.0], [1.7, 0.14, 0.13, 0.0]];
    figure.loft(&gown, ALL_AROUND, cloth);
    figure.limb(&[(Vec3::Y * 1.6, 0.15), (vec3(0.0, 1.95, 0.03), 0.14)], skin(likeness).times(0.8));
    let belt = if likeness.rank == Rank::Commoner { SHROUD } else { GOLD };
    figure.loft(&[[0.93, 0.385, 0.305, 0.0], [1.05, 0.375, 0.29, 0.0]], ALL_AROUND, belt);
    if likeness.rank != Rank::Commoner {
        regalia(figure, likeness, hem);
    }
    arms(figure, likeness, cloth);
}

fn regalia(figure: &mut Sculpture, likeness: &Likeness, hem: f32) {
    let collar = match likeness.repute {
        Some(Epithet::Bloody | Epithet::Stern) => IRON.times(2.0),
        Some(Epithet::Oathbreaker) => SHROUD,
        Some(Epithet::Conqueror) => STEEL,
        Some(Epithet::Unlucky) => HOMESPUN,
        Some(Epithet::Trader) => GOLD,
        _ => ERMINE,
    };
    let cape = [[0.02, hem + 0.2, hem + 0.1, -0.05], [1.48, 0.54, 0.34, -0.02]];
    figure.loft(&cape, 1.35..4.93, cloth(likeness).times(0.45));
    figure.loft(&[[0.02, hem + 0.02, hem * 0.85 + 0.02, 0.0], [0.95, 0.38, 0.305, 0.0]], -0.2..0.2, collar);
    let mantle = [[1.36, 0.57, 0.37, 0.0], [1.58, 0.5, 0.33, 0.0], [1.74, 0.17, 0.16, 0.0]];
    figure.loft(&mantle, 0.2..6.08, collar);
    for angle in [-1.25, -0.6, 0.6, 1.25] {
        let spot = on_ring([1.48, 0.545, 0.36, 0.0], angle);
        match likeness.repute {
            Some(Epithet::Bloody | Epithet::Stern | Epithet::Conqueror) if angle.abs() > 1.0 => {
                figure.limb(&[(spot, 0.09), (spot * vec3(1.3, 1.24, 1.0), 0.0)], STEEL)
            }
            _ => figure.limb(&[(spot - Vec3::Y * 0.05, 0.022), (spot + Vec3::Y * 0.04, 0.0)], PUPIL),
        }
    }
    figure.ball(vec3(0.0, 1.47, 0.3), 0.085, GOLD);
    figure.ball(vec3(0.0, 1.47, 0.36), 0.045, BLOOD);
}

fn arms(figure: &mut Sculpture, likeness: &Likeness, sleeve: Paint) {
    // Each is an elbow and a hand, for the side at +X.
    let hanging = [vec3(0.58, 1.08, 0.02), vec3(0.5, 0.8, 0.26)];
    let folded = [vec3(0.55, 1.08, 0.08), vec3(0.1, 1.05, 0.42)];
    let [right, left] = match likeness.pose {
        Pose::Standing if likeness.is_harsh() || likeness.rank != Rank::King => [folded; 2],
        Pose::Standing => [hanging; 2],
        Pose::Speaking { .. } => [[vec3(0.66, 1.15, 0.16), vec3(0.82, 1.55, 0.5)], folded],
        Pose::Thinking => [[vec3(0.42, 1.14, 0.3), vec3(0.1, 1.66, 0.42)], folded],
        Pose::Reading => [[vec3(0.55, 1.1, 0.16), vec3(0.3, 1.36, 0.6)]; 2],
        Pose::Praying => [[vec3(0.5, 1.1, 0.2), vec3(0.06, 1.52, 0.52)]; 2],
        Pose::Dead => [folded; 2],
    };
    for (side, joints) in [(-1.0, right), (1.0, left)] {
        let [elbow, hand] = joints.map(|joint| joint * vec3(side, 1.0, 1.0));
        let wrist = hand.move_towards(elbow, 0.08);
        figure.limb(&[(vec3(0.4 * side, 1.5, 0.0), 0.13), (elbow, 0.13)], sleeve);
        figure.ball(elbow, 0.135, sleeve);
        figure.limb(&[(elbow, 0.12), (wrist, 0.14), (wrist.move_towards(hand, 0.01), 0.0)], sleeve);
        figure.ball(hand, 0.1, skin(likeness));
    }
    if likeness.pose == Pose::Reading {
        let page = [(-0.27, 1.2, 0.56), (0.27, 1.2, 0.56), (0.27, 1.66, 0.76), (-0.27, 1.66, 0.76)];
        figure.sheet(&page.map(Vec3::from), PARCHMENT);
        figure.ball(vec3(0.0, 1.42, 0.68), 0.06, BLOOD);
    }
}
