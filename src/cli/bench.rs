//! `bench`: its options, and printing each figure as it is measured.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::ValueEnum;

use super::news::News;
use super::stopping::until_done;
use crate::bench::{self, Figure, Workshop};

#[derive(clap::Args)]
pub struct Bench {
    /// [default: all but the tour]
    #[arg(value_enum)]
    parts: Vec<Part>,

    /// The 135M model's weights, for both the embedded back end and llama-server, which must be on the path
    #[arg(long, value_name = "FILE")]
    gguf: Option<PathBuf>,

    /// Measure instead the cost of recording --world, into this file
    #[cfg(feature = "window")]
    #[arg(long, value_name = "FILE")]
    film: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Server,
    Embedded,
    Engine,
    Recall,
    #[cfg(feature = "window")]
    Window,
    /// The frame rate and the time of a jump, over all of --world
    #[cfg(feature = "window")]
    Tour,
}

#[cfg(feature = "window")]
impl Bench {
    pub fn is_of_a_world(&self) -> bool {
        self.film.is_some() || self.parts.contains(&Part::Tour)
    }
}

pub fn bench(options: &Bench) -> anyhow::Result<()> {
    let workshop = Workshop::new(News::default().services())?;
    let is_wanted = |part| options.parts.is_empty() || options.parts.contains(&part);
    let show =
        |figures: Vec<Figure>| figures.iter().try_for_each(|figure| writeln!(io::stdout(), "{figure}"));
    let parts = async {
        if is_wanted(Part::Server) {
            show(bench::against_a_server(&workshop).await?)?;
        }
        // Before a language model is loaded, whose memory would hide the engine's.
        if is_wanted(Part::Engine) {
            show(bench::engine(&workshop).await?)?;
        }
        if is_wanted(Part::Embedded) {
            show(bench::embedded(&workshop, options.gguf.as_deref()).await?)?;
        }
        if is_wanted(Part::Recall) {
            show(bench::recall(&workshop).await?)?;
        }
        // Last, because a process can open only one window.
        #[cfg(feature = "window")]
        if is_wanted(Part::Window) {
            show(bench::window(&workshop, super::stopping::flag_on_signal()).await?)?;
        }
        Ok(())
    };
    until_done(parts)
}

/// The parts that draw a world of the user's.
#[cfg(feature = "window")]
pub fn of_a_world(
    path: &std::path::Path,
    graphics: super::record::Graphics,
    options: &Bench,
) -> anyhow::Result<()> {
    use super::record::{check_free, link_until};
    use crate::view;
    let link = || link_until(path, None, "");
    match &options.film {
        Some(out) => {
            check_free(out, false).and_then(|()| view::benchmark_film(link()?, out, graphics.quality))
        }
        None => view::check_display().and_then(|()| view::benchmark([link()?, link()?], graphics.quality)),
    }
}
