//! The real window, on a long history of deep rulers, which fills every tab.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{Figure, Workshop, scripted};
use crate::engine::Wishes;
use crate::store::Reader;
use crate::view::{self, Link};
use crate::world::Tick;
use crate::world::scenario::MindKind;

pub async fn window(workshop: &Workshop, interrupted: Arc<AtomicBool>) -> anyhow::Result<Vec<Figure>> {
    view::check_display()?;
    let (file, _) =
        workshop.live("watched", Wishes { mind: Some(MindKind::Deep), ..scripted() }, 1_000).await?;
    let times =
        view::time_window(|| Link::to_record(Box::new(Reader::open(&file)?), Tick::LAST), interrupted)?;
    Ok(vec![Figure {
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
