//! Tests what a finished film sounds like, with the real voices and real speech recognition.

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use gilded_void_inference::hub::HubClient;
use gilded_void_speech::{Synthesizer, VOICE_REPOSITORY, Voice, VoiceModel};
use gilded_void_text::words;

use crate::support::{World, bytes_from};
use crate::whisper::{SAMPLE_RATE, Whisper};

const INVENTED_NAMES: [&str; 5] = ["valdris", "sorreth", "leofric", "samira", "amira"];
const NUMBERS: [&str; 10] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];

/// In LUFS.
pub fn loudness(film: &Path) -> f32 {
    let mut ffmpeg = Command::new("ffmpeg");
    let output = ffmpeg.arg("-i").arg(film).args("-vn -af ebur128 -f null -".split(' ')).output().unwrap();
    let report = String::from_utf8(output.stderr).unwrap();
    report.rsplit("I:").next().unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

fn samples(film: &Path) -> Vec<f32> {
    let options = format!("-v error -ac 1 -ar {SAMPLE_RATE} -f f32le -");
    let bytes = bytes_from(Command::new("ffmpeg").arg("-i").arg(film).args(options.split(' ')));
    bytes.as_chunks().0.iter().map(|four| f32::from_le_bytes(*four)).collect()
}

/// Each with the samples for which it is shown.
fn captions(film: &Path) -> Vec<(Range<usize>, String)> {
    let sample = |stamp: &str| {
        let seconds = stamp
            .replace(',', ".")
            .split(':')
            .fold(0.0, |sum, part| sum * 60.0 + part.parse::<f32>().unwrap());
        (seconds * SAMPLE_RATE as f32) as usize
    };
    let subtitles = std::fs::read_to_string(film.with_extension("srt")).unwrap();
    let cue = |cue: &str| {
        let [_, times, text] = cue.lines().collect::<Vec<_>>()[..] else { panic!("{cue}") };
        let (from, to) = times.split_once(" --> ").unwrap();
        (sample(from)..sample(to), text.to_owned())
    };
    subtitles.split_terminator("\n\n").map(cue).collect()
}

/// How many of the captions' words are heard in their order, and how many there are.
fn words_heard(film: &Path, names: &[&str]) -> (usize, usize) {
    let (samples, captions, mut whisper) = (samples(film), captions(film), Whisper::load());
    // Whisper hears 30 seconds at a time, so the film is split where a caption begins.
    let mut splits = vec![0];
    for (shown, _) in &captions {
        splits.extend((shown.end - splits[splits.len() - 1] > 24 * SAMPLE_RATE).then_some(shown.start));
    }
    splits.push(samples.len());
    let heard: String =
        splits.windows(2).map(|it| whisper.transcribe(&samples[it[0]..it[1]]).unwrap()).collect();
    println!("{heard}");
    let spelt = |word: String| {
        word.parse().ok().and_then(|at: usize| NUMBERS.get(at)).map_or(word.clone(), |it| (*it).into())
    };
    let heard: Vec<String> = words(&heard).map(spelt).collect();
    let said = captions.iter().flat_map(|(_, text)| words(text)).map(spelt);
    let said: Vec<String> = said.filter(|word| !names.contains(&word.as_str())).collect();
    // The longest common subsequence.
    let mut lengths = vec![0; heard.len() + 1];
    for word in &said {
        let before = lengths.clone();
        for at in 0..heard.len() {
            lengths[at + 1] =
                if heard[at] == *word { before[at] + 1 } else { lengths[at].max(before[at + 1]) };
        }
    }
    (lengths[heard.len()], said.len())
}

/// The most by which the narrator begins or ends apart from a caption, in milliseconds. Each line is spoken again
/// here and searched for in the film, because music would confuse a search for silence.
fn worst_offset(film: &Path) -> usize {
    const REACH: usize = SAMPLE_RATE / 2;
    let (samples, hub) = (samples(film), HubClient::from_env(Arc::new(drop)));
    let fetch = move |file: &str| Ok(hub.cached(VOICE_REPOSITORY, file).unwrap());
    let mut synthesizer = Synthesizer::new(Box::new(fetch), SAMPLE_RATE as u32).unwrap();
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let offsets = captions(film).into_iter().filter_map(|(shown, text)| {
        let line = synthesizer.speak(Voice { model: VoiceModel::LjSpeech, cents: 0 }, &text).unwrap();
        let head = &line[..line.len().min(SAMPLE_RATE / 2)];
        let likeness = |at: &usize| dot(head, &samples[*at..]);
        let (_, start) = (shown.start.saturating_sub(REACH)..shown.start + REACH)
            .map(|at| (likeness(&at), at))
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        let found = &samples[start..start + head.len()];
        // A ruler's line is in another voice, and is not found.
        let is_found = likeness(&start) > 0.7 * (dot(head, head) * dot(found, found)).sqrt();
        let is_audible = |sample: &f32| sample.abs() > 0.05;
        let (first, last) =
            (start + line.iter().position(is_audible)?, start + line.iter().rposition(is_audible)?);
        is_found.then(|| first.abs_diff(shown.start).max(last.abs_diff(shown.end)) * 1_000 / SAMPLE_RATE)
    });
    let offsets: Vec<usize> = offsets.collect();
    assert!(offsets.len() >= 5, "{offsets:?}");
    offsets.into_iter().max().unwrap()
}

#[test]
fn the_demos_short_is_understood_keeps_time_and_is_the_same_from_its_plan() {
    const SMALL: &str = "--size 90x160 --fps 2 --quality low";
    let world = World::new();
    world.ok("demo --out world.db");
    world.ok(&format!("record --short --voice --out direct.mp4 {SMALL}"));
    world.ok("record --short --voice --plan cut.toml");
    world.ok(&format!("record --cut cut.toml --out planned.mp4 {SMALL}"));
    let read = |name: &str| std::fs::read(world.beside(name)).unwrap();
    assert!(
        ["mp4", "srt", "thumbnail.png"]
            .iter()
            .all(|it| read(&format!("direct.{it}")) == read(&format!("planned.{it}")))
    );

    let film = world.beside("direct.mp4");
    let (heard, said) = words_heard(&film, &INVENTED_NAMES);
    assert!(said > 45 && heard * 10 >= said * 9, "{heard} of {said} words");
    assert!(worst_offset(&film) <= 200 && (loudness(&film) + 14.0).abs() < 1.0);

    world.ok(&format!("record --short --out music.webm {SMALL}"));
    assert!((loudness(&world.beside("music.webm")) + 14.0).abs() < 1.0);
}
