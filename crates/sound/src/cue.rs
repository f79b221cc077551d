//! Defines the sound of each event.

use super::voice::Voice;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cue {
    Bell,
    Knell,
    Chime,
    Fanfare,
    Knock,
    Hooves,
    Horn,
    Snap,
    Crack,
    Rumble,
    Whisper,
}

/// The partials of a church bell, from its hum upward.
const BELL: [(f32, f32); 6] =
    [(0.5, 0.10), (1.0, 0.12), (1.19, 0.08), (1.5, 0.04), (2.0, 0.07), (2.67, 0.025)];
const GLASS: [(f32, f32); 2] = [(1.0, 0.08), (2.76, 0.012)];
const BRASS: [(f32, f32); 5] = [(1.0, 0.11), (2.0, 0.08), (3.0, 0.055), (4.0, 0.03), (5.0, 0.015)];

impl Cue {
    #[cfg(test)]
    pub(super) const ALL: [Self; 11] = [
        Self::Bell,
        Self::Knell,
        Self::Chime,
        Self::Fanfare,
        Self::Knock,
        Self::Hooves,
        Self::Horn,
        Self::Snap,
        Self::Crack,
        Self::Rumble,
        Self::Whisper,
    ];

    /// Pitches belong to D, as the music does.
    pub(super) fn voices(self) -> Vec<Voice> {
        let notes = |partials: &[(f32, f32)], seconds: f32, attack: f32, notes: &[(f32, f32)]| {
            let note = |&(hertz, start): &(f32, f32)| {
                Voice::chord(hertz, seconds, partials).map(move |voice| voice.swelling(attack).after(start))
            };
            notes.iter().flat_map(note).collect()
        };
        let thud = |hertz: f32, gain: f32, start: f32| {
            [Voice::tone(hertz, gain, 0.03), Voice::noise(hertz * 3.0, gain * 1.6, 0.018)]
                .map(|it| it.after(start))
        };
        match self {
            Self::Bell => notes(&BELL, 1.7, 0.0, &[(440.0, 0.0)]),
            Self::Knell => notes(&BELL, 2.0, 0.0, &[(146.8, 0.0), (146.8, 2.4)]),
            Self::Chime => notes(&GLASS, 0.9, 0.0, &[(587.3, 0.0), (880.0, 0.16), (1_174.7, 0.32)]),
            Self::Fanfare => {
                notes(&BRASS, 0.42, 0.025, &[(293.7, 0.0), (293.7, 0.22), (440.0, 0.44), (587.3, 0.88)])
            }
            Self::Horn => notes(&BRASS, 0.9, 0.04, &[(146.8, 0.0), (220.0, 0.7), (146.8, 0.7)]),
            Self::Knock => [0.0, 0.24].into_iter().flat_map(|start| thud(170.0, 0.2, start)).collect(),
            Self::Hooves => (0..21_u8)
                .flat_map(|step| {
                    let (stride, hoof) = (f32::from(step / 3), f32::from(step % 3));
                    thud(230.0 + 45.0 * hoof, 0.15 * 0.76_f32.powf(stride), stride * 0.42 + hoof * 0.09)
                })
                .collect(),
            Self::Snap => [Voice::noise(1_500.0, 0.45, 0.04)]
                .into_iter()
                .chain(Voice::chord(110.0, 0.9, &[(1.0, 0.14), (1.06, 0.11), (1.41, 0.09), (2.83, 0.05)]))
                .collect(),
            Self::Crack => [(0.0, 1_300.0), (0.07, 900.0), (0.19, 1_100.0), (0.26, 500.0)]
                .map(|(start, hertz)| Voice::noise(hertz, 0.5, 0.045).after(start))
                .into_iter()
                .chain([Voice::tone(73.4, 0.22, 0.5)])
                .collect(),
            Self::Rumble => vec![
                Voice::noise(90.0, 3.0, 1.8),
                Voice::noise(320.0, 0.8, 0.5),
                Voice::tone(49.0, 0.16, 1.6),
            ],
            Self::Whisper => notes(&GLASS, 1.6, 0.03, &[(587.3, 0.0), (622.3, 0.3), (415.3, 0.8)]),
        }
    }
}
