//! Improvises slow music: a drone, and a plucked line that wanders through a mode.

use super::Soundscape;
use super::signal::{Noise, RATE};
use super::voice::Voice;

const TONIC_HERTZ: f32 = 293.66;
const BEAT_SAMPLES: u32 = (0.9 * RATE) as u32;
const BEATS_PER_PHRASE: u32 = 12;
const STRING: [(f32, f32); 3] = [(1.0, 0.05), (2.0, 0.018), (3.0, 0.007)];
/// In semitones, from the brightest to the darkest: Ionian, Mixolydian, Dorian, Aeolian and Phrygian.
const MODES: [[i32; 7]; 5] = [
    [0, 2, 4, 5, 7, 9, 11],
    [0, 2, 4, 5, 7, 9, 10],
    [0, 2, 3, 5, 7, 9, 10],
    [0, 2, 3, 5, 7, 8, 10],
    [0, 1, 3, 5, 7, 8, 10],
];

#[derive(Default)]
pub struct Music {
    samples: u32,
    /// The last note, in steps of the mode above the tonic.
    degree: i32,
}

impl Music {
    pub fn advance(&mut self, scape: &Soundscape, noise: &mut Noise, voices: &mut Vec<Voice>) {
        if self.samples.is_multiple_of(BEAT_SAMPLES) {
            self.play_beat(self.samples / BEAT_SAMPLES, mode(scape), noise, voices);
        }
        self.samples = (self.samples + 1) % (BEAT_SAMPLES * BEATS_PER_PHRASE);
    }

    fn play_beat(&mut self, beat: u32, mode: [i32; 7], noise: &mut Noise, voices: &mut Vec<Voice>) {
        let hertz = |degree: i32| {
            let semitones = 12 * degree.div_euclid(7) + mode[degree.rem_euclid(7) as usize];
            TONIC_HERTZ * (semitones as f32 / 12.0).exp2()
        };
        if beat == 0 {
            voices.extend([-7, -3, 2].map(|degree| Voice::tone(hertz(degree), 0.045, 4.5).swelling(3.0)));
        }
        // A phrase closes on a note of the drone, and then rests.
        self.degree = match beat {
            8 => [0, 2, 4, 7].into_iter().min_by_key(|degree| (degree - self.degree).abs()).unwrap_or(0),
            ..8 if noise.between(0.0, 1.0) < 0.68 => {
                (self.degree + noise.between(-2.5, 2.5).round() as i32).clamp(-2, 9)
            }
            _ => return,
        };
        voices.extend(Voice::chord(hertz(self.degree), 1.1, &STRING));
    }
}

pub fn mode(scape: &Soundscape) -> [i32; 7] {
    let darkness = ((0.75 - scape.stability) * 1.5).max(0.0) + scape.harshness;
    MODES[((darkness * MODES.len() as f32) as usize).min(MODES.len() - 1)]
}
