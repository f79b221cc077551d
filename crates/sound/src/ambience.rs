//! Makes the sounds that go on: wind, water, a town, fire and a march.

use super::Soundscape;
use super::signal::{BandPass, Noise, RATE, Smoothed, Wander};
use super::voice::Voice;

const FADE_SECONDS: f32 = 0.5;
const STEP_SAMPLES: u32 = (0.52 * RATE) as u32;

#[derive(Default)]
pub struct Ambience {
    gusts: [(Wander, BandPass); 2],
    ripples: [(Wander, BandPass); 2],
    talkers: [Talker; 4],
    roar: (Wander, BandPass),
    /// Of the wind, the town and the fire.
    levels: [Smoothed; 3],
    march_samples: u32,
}

/// Noise through the two resonances of a mouth, in syllables.
#[derive(Default)]
struct Talker {
    loudness: Wander,
    vowel: Wander,
    formants: [BandPass; 2],
}

impl Ambience {
    /// Short sounds are added to `voices`.
    pub fn next(&mut self, scape: &Soundscape, noise: &mut Noise, voices: &mut Vec<Voice>) -> [f32; 2] {
        let targets = [0.5 + 0.7 * scape.wind, scape.town, scape.fire];
        let [wind, town, fire] = std::array::from_fn(|at| self.levels[at].follow(targets[at], FADE_SECONDS));
        let mut frame = [0.0; 2];
        for (side, sample) in frame.iter_mut().enumerate() {
            let ((gust, air), (ripple, water)) = (&mut self.gusts[side], &mut self.ripples[side]);
            let (gust, ripple) = (gust.next(noise, 3.5), ripple.next(noise, 0.07));
            *sample += air.filter(noise.white(), 180.0 + 380.0 * gust, 0.5) * wind * (0.05 + 0.2 * gust);
            *sample += water.filter(noise.white(), 900.0 + 1_500.0 * ripple, 0.3) * 0.028;
        }
        for (at, talker) in self.talkers.iter_mut().enumerate() {
            frame[at % 2] += talker.next(noise) * town * 0.3;
        }
        let roar = self.roar.1.filter(noise.white(), 140.0, 1.2) * (0.4 + self.roar.0.next(noise, 0.3));
        if noise.happens(22.0 * fire) {
            voices.push(Voice::noise(noise.between(900.0, 2_800.0), noise.between(0.04, 0.25) * fire, 0.008));
        }
        self.march(scape.march, voices);
        frame.map(|sample| sample + roar * fire * 0.45)
    }

    fn march(&mut self, level: f32, voices: &mut Vec<Voice>) {
        if level == 0.0 {
            return self.march_samples = 0;
        }
        if self.march_samples.is_multiple_of(STEP_SAMPLES) {
            let drum = if self.march_samples == 0 { 0.24 } else { 0.09 };
            voices.extend([Voice::tone(73.4, drum * level, 0.14), Voice::noise(420.0, 0.4 * level, 0.06)]);
        }
        self.march_samples = (self.march_samples + 1) % (4 * STEP_SAMPLES);
    }
}

impl Talker {
    fn next(&mut self, noise: &mut Noise) -> f32 {
        let (loudness, vowel, breath) =
            (self.loudness.next(noise, 0.17), self.vowel.next(noise, 0.21), noise.white());
        let [first, second] = &mut self.formants;
        let voice = first.filter(breath, 300.0 + 400.0 * vowel, 0.14)
            + 0.35 * second.filter(breath, 1_600.0 - 700.0 * vowel, 0.1);
        voice * loudness * loudness
    }
}
