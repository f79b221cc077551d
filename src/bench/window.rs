//! Times the real window on a long history of deep rulers, which fills every tab.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use gilded_void_core::world::Tick;
use gilded_void_core::world::scenario::MindKind;
use gilded_void_engine::ModelOptions;
use gilded_void_store::Reader;
use gilded_void_view::{self as view, WorldLink};

use super::{BenchContext, BenchResult, scripted};

pub async fn window(
    context: &BenchContext,
    interrupted: Arc<AtomicBool>,
) -> anyhow::Result<Vec<BenchResult>> {
    view::check_display()?;
    let (file, _) = context
        .run_world("watched", ModelOptions { mind: Some(MindKind::Deep), ..scripted() }, 1_000)
        .await?;
    let times =
        view::time_window(|| WorldLink::read_only(Box::new(Reader::open(&file)?), Tick::LAST), interrupted)?;
    Ok(vec![BenchResult {
        what: "The window".into(),
        measured: format!(
            "first picture in {:.2?}; our own systems take {:.2?} a frame",
            times.first_picture, times.own_systems
        ),
        baseline: format!("{:.1?} for the whole frame", times.whole_frame),
        target: "2 s, and under 2 ms",
        is_met: times.first_picture.as_secs_f64() <= 2.0 && times.own_systems.as_secs_f64() < 0.002,
    }])
}
