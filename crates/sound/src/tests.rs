//! Checks the mixer's samples.

use super::mixer::CEILING;
use super::*;

const CALM: Soundscape =
    Soundscape { volume: 1.0, wind: 0.0, town: 0.3, fire: 0.0, march: 0.0, stability: 0.8, harshness: 0.0 };
const UPROAR: Soundscape =
    Soundscape { volume: 1.0, wind: 1.0, town: 1.0, fire: 1.0, march: 1.0, stability: 0.0, harshness: 1.0 };

/// The left channel.
fn listen(mixer: &mut Mixer, seconds: f32) -> Vec<f32> {
    let mut samples = vec![0.0; 2 * (seconds * SAMPLE_RATE as f32) as usize];
    mixer.render(&mut samples);
    samples.into_iter().step_by(2).collect()
}

fn playing(soundscape: Soundscape) -> Mixer {
    let mut mixer = Mixer::new(3);
    mixer.soundscape = soundscape;
    listen(&mut mixer, 0.5);
    mixer
}

fn peak(samples: impl IntoIterator<Item = f32>) -> f32 {
    samples.into_iter().map(f32::abs).fold(0.0, f32::max)
}

fn largest_step(samples: &[f32]) -> f32 {
    peak(samples.windows(2).map(|pair| pair[1] - pair[0]))
}

#[test]
fn everything_at_once_does_not_clip() {
    let mut mixer = playing(UPROAR);
    (0..50).flat_map(|_| Cue::ALL).for_each(|cue| mixer.play(cue));
    let samples = listen(&mut mixer, 2.0);
    assert!(samples.iter().all(|sample| sample.is_finite()));
    assert!((0.5..=CEILING).contains(&peak(samples)));
}

/// A cue's own samples are what it adds to the same mix without it.
#[test]
fn every_cue_is_heard_within_a_frame_and_starts_without_a_click() {
    for cue in Cue::ALL {
        let (mut mixer, mut without) = (playing(CALM), playing(CALM));
        mixer.play(cue);
        let added = listen(&mut mixer, 1.0 / 60.0).into_iter().zip(listen(&mut without, 1.0 / 60.0));
        let added: Vec<f32> = added.map(|(with, without)| with - without).collect();
        assert!(peak(added.iter().copied()) > 0.03, "{cue:?} is late");
        assert!(peak(added[..8].iter().copied()) < 0.015, "{cue:?} clicks");
    }
}

#[test]
fn muting_fades_without_a_click_and_is_then_silent() {
    let mut mixer = playing(CALM);
    mixer.play(Cue::Knell);
    let mut samples = listen(&mut mixer, 0.3);
    let usual_step = largest_step(&samples);
    mixer.soundscape.volume = 0.0;
    samples.extend(listen(&mut mixer, 0.2));
    assert_eq!(largest_step(&samples), usual_step);
    mixer.play(Cue::Bell);
    assert_eq!(peak(listen(&mut mixer, 0.5)), 0.0);
}

#[test]
fn a_larger_town_is_louder() {
    let energy =
        |town| listen(&mut playing(Soundscape { town, ..CALM }), 2.0).iter().map(|it| it * it).sum::<f32>();
    assert!(energy(1.0) > energy(0.0));
}

#[test]
fn the_third_is_major_in_good_times_and_minor_under_hardship_or_cruelty() {
    let scapes = [CALM, Soundscape { stability: 0.3, ..CALM }, Soundscape { harshness: 0.6, ..CALM }];
    assert_eq!(scapes.map(|scape| music::mode(&scape)[2]), [4, 3, 3]);
}
