//! Implements `score`, which measures any text.

use std::io::{self, BufRead, BufReader, Write};

use anyhow::Context;
use encoding_rs_io::DecodeReaderBytesBuilder;
use gilded_void_core::measure::{MeterChoice, RadicalizationScores};
use gilded_void_core::world::scenario::LeanMeter;
use gilded_void_text as text;
use serde_json::{Map, Value, json};

use super::args::one_of;
use super::progress::ProgressPrinter;
use super::shutdown::until_done;

#[derive(clap::Args)]
pub struct ScoreArgs {
    /// The founding creed to hold each line of standard input against
    #[arg(long, value_name = "TEXT", value_parser = parse_creed)]
    creed: String,

    /// The meter for lean. The thorough one is larger and slower, and finds more radical creeds on other subjects
    #[arg(long, value_name = "METER", default_value = "quick", value_parser = one_of(LeanMeter::ALL, LeanMeter::name), ignore_case = true)]
    lean: LeanMeter,

    /// The name that I6 looks for after "caused by"
    #[arg(long, value_name = "NAME", default_value = "Sorreth")]
    rival: String,

    /// Also have a blinded model judge each line on the six indicators
    #[arg(long)]
    judge: bool,
}

/// Scores each line as it arrives, so that the command can be used interactively.
pub fn score(options: &ScoreArgs) -> anyhow::Result<()> {
    let (sender, mut lines) = tokio::sync::mpsc::channel(16);
    std::thread::spawn(move || {
        if let Err(error) = read_lines(&mut |line| sender.blocking_send(Ok(line)).is_ok()) {
            let _ = sender.blocking_send(Err(error));
        }
    });
    let by_indicator =
        |scores: [Value; 6]| (1..).map(|number| format!("I{number}")).zip(scores).collect::<Map<_, _>>();
    let work = async {
        let shared_models = ProgressPrinter::default().shared_models();
        let meters = shared_models.meters(MeterChoice::latest(options.lean)).await?;
        while let Some(line) = lines.recv().await {
            let (text, rival) = (line?, &[options.rival.as_str()]);
            let measures = meters.measure_creed(&text, &options.creed).await?;
            let mut scores = json!({
                "text": text,
                "drift": measures.drift,
                "lean": measures.lean,
                "off_topic": measures.is_off_topic,
                "harshness": meters.harshness(&text).await?,
                "indicators": by_indicator(RadicalizationScores::literal(&text, rival).0.map(Value::from)),
                "careful_indicators": by_indicator(RadicalizationScores::careful(&text, rival).0.map(Value::from)),
            });
            if options.judge {
                let judge = shared_models.meters(MeterChoice::QUICK).await?;
                scores["judged_indicators"] = by_indicator(judge.judge(&text).await?.map(Value::from)).into();
            }
            writeln!(io::stdout(), "{scores}")?;
        }
        Ok(())
    };
    until_done(work)
}

/// Passes each non-blank line of standard input to `on_line`, until it returns false.
fn read_lines(on_line: &mut dyn FnMut(String) -> bool) -> anyhow::Result<()> {
    let input = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(io::stdin());
    for (number, bytes) in (1_u64..).zip(BufReader::new(input).split(b'\n')) {
        let text = text::decode(&bytes?).with_context(|| format!("cannot read line {number}"))?;
        if !text.lines().map(str::trim).filter(|line| !line.is_empty()).all(|line| on_line(line.into())) {
            break;
        }
    }
    Ok(())
}

fn parse_creed(input: &str) -> Result<String, &'static str> {
    Some(text::one_line(input)).filter(|creed| !creed.is_empty()).ok_or("give the creed in words")
}
