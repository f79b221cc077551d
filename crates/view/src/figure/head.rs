//! Sculpts a head: its face, its hair and what it wears. The chin is at height 0.

use std::f32::consts::TAU;

use bevy::math::{FloatExt, Vec2, Vec3, vec2, vec3};
use gilded_void_core::world::Epithet;

use super::body::cloth;
use super::likeness::{Gene, Likeness, Pose, Rank};
use super::sculpture::{ALL_AROUND, Ring, Sculpture, on_ring};
use crate::palette::{
    self, AUBURN_HAIR, BLACK_HAIR, BLOOD, BLUE_EYES, BROWN_EYES, BROWN_HAIR, BROWN_SKIN, ERMINE, FAIR_HAIR,
    FAIR_SKIN, GOLD, GREEN_EYES, GREY_HAIR, IRON, LAUREL, LIPS, OLIVE_SKIN, PUPIL, Paint, ROSY_SKIN, STEEL,
    TAN_SKIN, WHITE_HAIR,
};

const EYE_HEIGHT: f32 = 0.43;
const MOUTH_HEIGHT: f32 = 0.165;

struct Head<'a> {
    figure: &'a mut Sculpture,
    likeness: &'a Likeness,
    skull: [Ring; 7],
}

pub fn skin(likeness: &Likeness) -> Paint {
    likeness.pick(Gene::Skin, &[FAIR_SKIN, ROSY_SKIN, OLIVE_SKIN, TAN_SKIN, BROWN_SKIN])
}

fn hair(likeness: &Likeness) -> Paint {
    match likeness.age {
        62.. => WHITE_HAIR,
        52.. => GREY_HAIR,
        _ => likeness.pick(Gene::Hair, &[BLACK_HAIR, BROWN_HAIR, AUBURN_HAIR, FAIR_HAIR, BLACK_HAIR]),
    }
}

pub fn add(figure: &mut Sculpture, likeness: &Likeness) {
    let jaw = 0.22 + 0.06 * likeness.gene(Gene::Jaw) + if likeness.rank == Rank::King { 0.03 } else { 0.0 };
    let skull = [
        [-0.01, 0.0, 0.0, 0.1],
        [0.0, jaw * 0.45, 0.14, 0.11],
        [0.12, jaw, 0.26, 0.045],
        [0.3, 0.33, 0.32, 0.01],
        [0.62, 0.345, 0.33, 0.0],
        [0.8, 0.25, 0.25, 0.0],
        [0.87, 0.0, 0.0, 0.0],
    ];
    figure.loft(&skull, ALL_AROUND, skin(likeness));
    let mut head = Head { figure, likeness, skull };
    [-1.0, 1.0].into_iter().for_each(|side| head.eye(side));
    head.nose();
    head.mouth();
    head.hair();
    if likeness.rank == Rank::King && likeness.age >= 22 {
        head.beard();
    }
    if likeness.rank == Rank::Commoner { head.hat() } else { head.crown() }
}

impl Head<'_> {
    fn on_face(&self, point: Vec2, lift: f32) -> Vec3 {
        let pair = self.skull.windows(2).find(|pair| point.y <= pair[1][0]).unwrap_or(&self.skull[..2]);
        let share = f32::inverse_lerp(pair[0][0], pair[1][0], point.y);
        let ring: Ring = std::array::from_fn(|at| pair[0][at].lerp(pair[1][at], share));
        on_ring(ring, (point.x / ring[1]).clamp(-1.0, 1.0).asin()) + Vec3::Z * lift
    }

    /// Paints a convex shape on the face. A higher `layer` covers a lower one.
    fn mark(&mut self, points: &[Vec2], layer: u8, paint: Paint) {
        let mut corners: Vec<Vec3> =
            points.iter().map(|point| self.on_face(*point, 0.007 * f32::from(layer))).collect();
        if (points[1] - points[0]).perp_dot(points[2] - points[0]) < 0.0 {
            corners.reverse();
        }
        self.figure.face(&corners, paint);
    }

    fn oval(&mut self, centre: Vec2, half_size: Vec2, layer: u8, paint: Paint) {
        let points: [Vec2; 8] =
            std::array::from_fn(|at| centre + Vec2::from_angle(at as f32 * TAU / 8.0) * half_size);
        self.mark(&points, layer, paint);
    }

    fn stroke(&mut self, [from, to]: [Vec2; 2], [start, end]: [f32; 2], layer: u8, paint: Paint) {
        let across = (to - from).perp().normalize_or_zero() / 2.0;
        self.mark(
            &[from - across * start, to - across * end, to + across * end, from + across * start],
            layer,
            paint,
        );
    }

    fn eye(&mut self, side: f32) {
        let likeness = self.likeness;
        let centre = vec2(side * (0.135 + 0.025 * likeness.gene(Gene::EyeGap)), EYE_HEIGHT);
        let at = |outward: f32, up: f32| centre + vec2(side * outward, up);
        if matches!(likeness.pose, Pose::Praying | Pose::Dead) {
            self.stroke([at(-0.065, 0.0), at(0.0, -0.018)], [0.014, 0.02], 2, PUPIL);
            self.stroke([at(0.0, -0.018), at(0.07, 0.0)], [0.02, 0.014], 2, PUPIL);
        } else {
            let opening = if likeness.is_harsh() { 0.032 } else { 0.046 };
            let gaze = match likeness.pose {
                Pose::Thinking => vec2(0.022, 0.008),
                Pose::Reading => vec2(0.0, -0.012),
                _ => Vec2::ZERO,
            };
            let iris = likeness.pick(Gene::Eyes, &[BROWN_EYES, BLUE_EYES, GREEN_EYES, BROWN_EYES]);
            self.oval(centre, vec2(0.072, opening), 1, ERMINE);
            self.oval(centre + gaze, vec2(0.038, opening * 0.92), 2, iris);
            self.oval(centre + gaze, Vec2::splat(0.021), 3, PUPIL);
            self.stroke([at(-0.07, 0.01), at(-0.02, opening)], [0.008, 0.018], 4, PUPIL);
            self.stroke([at(-0.025, opening), at(0.078, 0.02)], [0.018, 0.012], 4, PUPIL);
        }
        let inner_rise = match () {
            () if likeness.is_harsh() => -0.035,
            () if likeness.is_troubled || likeness.pose == Pose::Praying => 0.04,
            () => 0.008,
        };
        let thickness = if likeness.rank == Rank::King { 0.04 } else { 0.024 };
        self.stroke(
            [at(-0.075, 0.1 + inner_rise), at(0.085, 0.1)],
            [thickness, 0.018],
            3,
            hair(likeness).times(0.7),
        );
        let crease = skin(likeness).times(0.62);
        if likeness.age >= 44 {
            self.stroke([vec2(side * 0.085, 0.27), vec2(side * 0.14, 0.18)], [0.012, 0.004], 1, crease);
        }
        if likeness.age >= 56 {
            self.stroke([at(-0.04, -0.068), at(0.06, -0.062)], [0.011, 0.005], 1, crease);
        }
        self.figure.ball(vec3(side * 0.335, 0.38, 0.0), 0.06, skin(likeness));
        if likeness.rank == Rank::Queen {
            self.figure.ball(vec3(side * 0.335, 0.25, 0.1), 0.035, GOLD);
        }
    }

    fn nose(&mut self) {
        let size = 0.04 + 0.025 * self.likeness.gene(Gene::Nose);
        let [bridge, left, right] =
            [(0.0, 0.46), (-size, 0.275), (size, 0.275)].map(|it| self.on_face(it.into(), 0.0));
        let (tip, skin) = (self.on_face(vec2(0.0, 0.29), size * 1.5), skin(self.likeness));
        self.figure.face(&[bridge, left, tip], skin);
        self.figure.face(&[bridge, tip, right], skin.times(0.85));
        self.figure.face(&[left, right, tip], skin.times(0.6));
    }

    fn mouth(&mut self) {
        let (likeness, centre) = (self.likeness, vec2(0.0, MOUTH_HEIGHT));
        if likeness.pose == (Pose::Speaking { is_mouth_open: true }) {
            self.oval(centre, vec2(0.072, 0.045), 6, LIPS);
            return self.oval(centre, vec2(0.055, 0.03), 7, PUPIL);
        }
        let smile = if likeness.is_harsh() || likeness.is_troubled { -0.022 } else { 0.014 };
        let fullness = if likeness.rank == Rank::Queen { 0.042 } else { 0.026 };
        for side in [-1.0, 1.0] {
            self.stroke(
                [centre - Vec2::X * side * 0.005, centre + vec2(side * 0.088, smile)],
                [fullness, 0.01],
                6,
                LIPS,
            );
        }
    }

    fn hair(&mut self) {
        let (likeness, paint) = (self.likeness, hair(self.likeness));
        let length: f32 = match likeness.rank {
            Rank::Queen => likeness.pick(Gene::HairStyle, &[-0.32, -0.12, 0.2]),
            _ => likeness.pick(Gene::HairStyle, &[0.3, 0.3, 0.02]),
        };
        let top = [[0.62, 0.375, 0.36, 0.0], [0.82, 0.29, 0.29, 0.0], [0.91, 0.0, 0.0, 0.0]];
        self.figure.loft(&top, ALL_AROUND, paint);
        let flare = if length < 0.1 { 0.44 } else { 0.37 };
        let back =
            [[length, flare - 0.04, 0.32, -0.08], [length.midpoint(0.62) - 0.08, flare, 0.37, -0.03], top[0]];
        self.figure.loft(&back, 1.2..TAU - 1.2, paint);
        for side in [-1.0, 1.0].into_iter().filter(|_| likeness.rank == Rank::Queen) {
            let lock = [(0.0, 0.63), (0.3, 0.63), (0.32, 0.46)].map(|(x, y)| vec2(side * x, y));
            self.mark(&lock, 8, paint);
            if length > 0.0 {
                let braid = [
                    (0.34, 0.3, 0.0, 0.07),
                    (0.37, 0.05, 0.14, 0.085),
                    (0.33, -0.2, 0.33, 0.07),
                    (0.3, -0.5, 0.38, 0.0),
                ];
                self.figure.limb(&braid.map(|(x, y, z, radius)| (vec3(side * x, y, z), radius)), paint);
            }
        }
    }

    fn beard(&mut self) {
        let (paint, growth) = (hair(self.likeness), self.likeness.gene(Gene::Beard));
        if growth < 0.15 {
            return;
        }
        for side in [-1.0, 1.0] {
            self.stroke([vec2(0.0, 0.235), vec2(side * 0.135, 0.175)], [0.05, 0.025], 8, paint);
        }
        if growth < 0.3 {
            return;
        }
        let length = 0.06 + growth * self.likeness.age.min(70) as f32 * 0.006;
        let [chin, cheek] =
            [self.skull[2], self.skull[3]].map(|[y, x, z, forward]| [y, x + 0.025, z + 0.025, forward]);
        let rings = [[-length, 0.02, 0.02, 0.32], [-length * 0.3, chin[1] * 0.75, 0.2, 0.15], chin];
        self.figure.loft(&rings, -1.8..1.8, paint);
        self.figure.loft(&[chin, cheek], 0.75..1.7, paint);
        self.figure.loft(&[chin, cheek], -1.7..-0.75, paint);
    }

    fn hat(&mut self) {
        let paint = cloth(self.likeness).times(1.4);
        match self.likeness.pick(Gene::Headwear, &[0, 1, 2]) {
            0 => {
                let hood = [[-0.14, 0.42, 0.36, -0.03], [0.3, 0.46, 0.42, 0.0], [0.66, 0.42, 0.42, 0.0]];
                self.figure.loft(&hood, 0.95..TAU - 0.95, paint);
                self.figure.loft(
                    &[hood[2], [0.9, 0.28, 0.32, -0.04], [1.02, 0.0, 0.0, -0.2]],
                    ALL_AROUND,
                    paint,
                );
            }
            1 => {
                let hat = [
                    [0.7, 0.3, 0.3, 0.0],
                    [0.66, 0.6, 0.58, 0.0],
                    [0.77, 0.34, 0.34, 0.0],
                    [0.98, 0.25, 0.25, 0.0],
                    [1.0, 0.0, 0.0, 0.0],
                ];
                self.figure.loft(&hat, ALL_AROUND, palette::THATCH);
            }
            _ => {
                let cap = [[0.67, 0.39, 0.38, 0.0], [0.84, 0.42, 0.4, -0.02], [1.0, 0.0, 0.0, -0.08]];
                self.figure.loft(&cap, ALL_AROUND, paint);
            }
        }
    }

    fn crown(&mut self) {
        let likeness = self.likeness;
        let (metal, points, height) = match likeness.repute {
            Some(Epithet::Bloody | Epithet::Stern) => (IRON.times(3.0), 12, 0.34),
            Some(Epithet::Conqueror) => (STEEL, 4, 0.3),
            _ => (
                GOLD,
                likeness.pick(Gene::Headwear, &[6_u8, 8, 10]),
                if likeness.rank == Rank::King { 0.22 } else { 0.16 },
            ),
        };
        let (band, rim) = ([0.68, 0.385, 0.375, 0.0], [0.79, 0.395, 0.385, 0.0]);
        self.figure.loft(&[band, rim], 0.0..TAU, metal);
        let step = TAU / f32::from(points);
        for angle in (0..points).map(|point| f32::from(point) * step) {
            let tip = on_ring([rim[0] + height * (1.0 + 0.2 * angle.cos()), 0.44, 0.43, 0.0], angle);
            for edge in [-0.5, 0.5] {
                self.figure.sheet(&[on_ring(rim, angle + edge * step), on_ring(rim, angle), tip], metal);
            }
            if likeness.repute == Some(Epithet::OpenHanded) {
                let root = on_ring([0.7, 0.41, 0.4, 0.0], angle + step / 2.0);
                self.figure
                    .limb(&[(root, 0.0), (root * 1.08, 0.06), (root * vec3(1.22, 1.2, 1.22), 0.0)], LAUREL);
            }
        }
        let jewel = if likeness.is_harsh() { BLOOD } else { palette::livery(likeness.civ) };
        self.figure.ball(vec3(0.0, 0.75, 0.385), 0.055, jewel);
    }
}
