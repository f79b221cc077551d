//! Implements `watch`. The window runs on the main thread, and each world that it opens has its own threads.

use std::path::Path;
use std::sync::Arc;

use gilded_void_core::measure::NoiseBand;
use gilded_void_view::{self as view, Quality, WindowOptions, WorldHost, WorldLink};

use super::args::RunArgs;
use super::shutdown::flag_on_signal;
use super::world_folder::{Role, WorldFolder};
use super::{chat, desktop, note};

pub fn watch(
    path: &Path,
    run_args: RunArgs,
    quality: Option<Quality>,
    noise: Option<NoiseBand>,
) -> anyhow::Result<()> {
    // A script that names the last year should not wait for every scene.
    let run_args =
        RunArgs { pace: run_args.pace.or(run_args.until.and(Some(WorldLink::USUAL_PACE))), ..run_args };
    show(path, &run_args, quality, noise, |host| host.start(path, run_args.clone(), Role::Watched))
}

/// A world that is taken over from it is saved beside `path`.
pub fn watch_recording(path: &Path, quality: Option<Quality>) -> anyhow::Result<()> {
    show(path, &RunArgs::default(), quality, None, WorldFolder::recording)
}

fn show(
    path: &Path,
    run_args: &RunArgs,
    quality: Option<Quality>,
    noise: Option<NoiseBand>,
    open_first: impl FnOnce(&WorldFolder) -> anyhow::Result<WorldLink>,
) -> anyhow::Result<()> {
    view::check_display()?;
    let host = Arc::new(WorldFolder::new(path, run_args, noise)?);
    // The window needs its own signal flag, because it may be showing a world that no longer runs.
    let interrupted = flag_on_signal();
    let link = open_first(&host)?;
    let options =
        WindowOptions { quality, is_stream: run_args.stream.stream, chat: chat::connect(&run_args.stream)? };
    let shown = view::show(link, host.clone(), options, interrupted);
    desktop::remove_closed_windows();
    match shown {
        Err(error) if error.is::<view::WindowFailure>() && host.go_on_without_window() => {
            let message = format!(
                "{error}.\nThe world goes on without it, and saves every year. To watch it again, press Ctrl-C in \
                 the terminal, and start the program again."
            );
            note(&format!("error: {message}"));
            desktop::show_error(&message);
            host.wait_for_worlds()
        }
        shown => {
            host.stop_worlds();
            shown.and(host.wait_for_worlds())
        }
    }
}
