//! Implements `bench`, which prints each result as soon as it is measured.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::ValueEnum;

use super::progress::ProgressPrinter;
use super::shutdown::until_done;
use crate::bench::{self, BenchContext, BenchResult};

#[derive(clap::Args)]
pub struct BenchArgs {
    /// [default: all but the tour]
    #[arg(value_enum)]
    parts: Vec<BenchPart>,

    /// A model's 8-bit weights, for both the embedded back end and llama-server, which must be on the path
    #[arg(long, value_name = "FILE")]
    gguf: Option<PathBuf>,

    /// The years to time on --gguf
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u16).range(2..))]
    years: u16,

    /// The embedded model that the jobs share
    #[arg(long, default_value = "HuggingFaceTB/SmolLM2-135M-Instruct")]
    model: String,

    /// Measure instead what sound and voices add to the time of a film of --world, into this file
    #[cfg(feature = "window")]
    #[arg(long, value_name = "FILE")]
    film: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum BenchPart {
    Server,
    Embedded,
    /// Several jobs on one embedded model, against one job
    Jobs,
    Engine,
    Recall,
    #[cfg(feature = "window")]
    Window,
    /// The frame rate and the time of a jump, over all of --world
    #[cfg(feature = "window")]
    Tour,
}

#[cfg(feature = "window")]
impl BenchArgs {
    pub fn uses_world(&self) -> bool {
        self.film.is_some() || self.parts.contains(&BenchPart::Tour)
    }
}

pub fn bench(options: &BenchArgs) -> anyhow::Result<()> {
    let context = BenchContext::new(ProgressPrinter::default().shared_models())?;
    let is_wanted = |part| options.parts.is_empty() || options.parts.contains(&part);
    let show =
        |results: Vec<BenchResult>| results.iter().try_for_each(|result| writeln!(io::stdout(), "{result}"));
    let parts = async {
        if is_wanted(BenchPart::Server) {
            show(bench::server(&context).await?)?;
        }
        // Before a language model is loaded, whose memory would hide the engine's.
        if is_wanted(BenchPart::Engine) {
            show(bench::engine(&context).await?)?;
        }
        if is_wanted(BenchPart::Embedded) {
            show(bench::embedded(&context, options.gguf.as_deref(), options.years).await?)?;
        }
        if is_wanted(BenchPart::Jobs) {
            show(bench::jobs(&context, &options.model).await?)?;
        }
        if is_wanted(BenchPart::Recall) {
            show(bench::recall(&context).await?)?;
        }
        // Last, because a process can open only one window.
        #[cfg(feature = "window")]
        if is_wanted(BenchPart::Window) {
            show(bench::window(&context, super::shutdown::flag_on_signal()).await?)?;
        }
        Ok(())
    };
    until_done(parts)
}

/// Runs the benchmarks that draw the user's own world.
#[cfg(feature = "window")]
pub fn bench_world(
    path: &std::path::Path,
    graphics: super::record::GraphicsArgs,
    options: &BenchArgs,
) -> anyhow::Result<()> {
    use gilded_void_view as view;

    use super::record::{check_can_write, link_until};
    let link = || link_until(path, None, "");
    match &options.film {
        Some(out) => {
            check_can_write(out, false)?;
            let quality = graphics.quality.iter().flat_map(|quality| ["--quality", quality.name()]);
            let result = bench::film(|options| {
                let options: Vec<&str> = options.into_iter().chain(quality.clone()).collect();
                super::film_process::record(path, out, &options, &|_| true)
            })?;
            Ok(writeln!(io::stdout(), "{result}")?)
        }
        None => view::check_display().and_then(|()| view::benchmark([link()?, link()?], graphics.quality)),
    }
}
