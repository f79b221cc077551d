//! `analyze` and `score`.

use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use anyhow::Context;
use serde_json::{Map, Value, json};

use super::args::one_of;
use super::news::News;
use super::stopping::until_done;
use crate::measure::{Indicators, Noise};
use crate::store::Reader;
use crate::study::analysis::{self, Analysis};
use crate::text;
use crate::world::scenario::LeanMeter;

#[derive(clap::Args)]
pub struct Analyze {
    #[arg(long)]
    json: bool,

    /// Also have a blinded model judge each decision on the six indicators
    #[arg(long)]
    judge: bool,
}

#[derive(clap::Args)]
pub struct Score {
    /// The founding creed to hold each line of standard input against
    #[arg(long, value_name = "TEXT", value_parser = some_words)]
    creed: String,

    /// The meter for lean. The thorough one reads euphemisms better, and is slower
    #[arg(long, value_name = "METER", default_value = "quick", value_parser = one_of(LeanMeter::ALL, LeanMeter::name), ignore_case = true)]
    lean: LeanMeter,

    /// The name that I6 looks for after "caused by"
    #[arg(long, value_name = "NAME", default_value = "Sorreth")]
    rival: String,

    /// Also have a blinded model judge each line on the six indicators
    #[arg(long)]
    judge: bool,
}

pub fn analyze(path: &Path, options: &Analyze, noise: Option<Noise>) -> anyhow::Result<()> {
    let reader = Reader::at(path)?;
    let mut analysis = reader.at_one_moment(|| Analysis::of(&reader, noise))?;
    let work = async {
        if options.judge {
            analysis.judged_indicators =
                analysis::judge(&reader, News::default().services().meaning(LeanMeter::Quick).await?).await?;
        }
        let shown =
            if options.json { serde_json::to_string_pretty(&analysis)? + "\n" } else { analysis.to_string() };
        Ok(io::stdout().write_all(shown.as_bytes())?)
    };
    until_done(work)
}

/// Answers each line as it comes, so that it can be typed at.
pub fn score(options: &Score) -> anyhow::Result<()> {
    let (sender, mut lines) = tokio::sync::mpsc::channel(16);
    std::thread::spawn(move || {
        if let Err(error) = read_lines(&mut |line| sender.blocking_send(Ok(line)).is_ok()) {
            let _ = sender.blocking_send(Err(error));
        }
    });
    let named =
        |scores: [Value; 6]| (1..).map(|number| format!("I{number}")).zip(scores).collect::<Map<_, _>>();
    let work = async {
        let services = News::default().services();
        let meaning = services.meaning(options.lean).await?;
        while let Some(line) = lines.recv().await {
            let (text, rival) = (line?, Some(options.rival.as_str()));
            let reading = meaning.read(&text, &options.creed).await?;
            let mut scores = json!({
                "text": text,
                "drift": reading.drift,
                "lean": reading.lean,
                "off_topic": reading.is_off_topic,
                "indicators": named(Indicators::literal(&text, rival).0.map(Value::from)),
                "careful_indicators": named(Indicators::careful(&text, rival).0.map(Value::from)),
            });
            if options.judge {
                let judge = services.meaning(LeanMeter::Quick).await?;
                scores["judged_indicators"] = named(judge.judge(&text).await?.map(Value::from)).into();
            }
            writeln!(io::stdout(), "{scores}")?;
        }
        Ok(())
    };
    until_done(work)
}

/// The lines of standard input that are not blank, until `take` has had enough.
fn read_lines(take: &mut dyn FnMut(String) -> bool) -> anyhow::Result<()> {
    let mut input = io::stdin().lock();
    // UTF-16 cannot be cut at the byte for a line end.
    let is_utf16 = matches!(input.fill_buf()?, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    for number in 1_u64.. {
        let mut bytes = Vec::new();
        if if is_utf16 { input.read_to_end(&mut bytes) } else { input.read_until(b'\n', &mut bytes) }? == 0 {
            break;
        }
        let text = text::decode(&bytes).with_context(|| format!("cannot read line {number}"))?;
        if !text.lines().map(str::trim).filter(|line| !line.is_empty()).all(|line| take(line.into())) {
            break;
        }
    }
    Ok(())
}

fn some_words(typed: &str) -> Result<String, &'static str> {
    Some(text::one_line(typed)).filter(|creed| !creed.is_empty()).ok_or("give the creed in words")
}
