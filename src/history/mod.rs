//! The shared vocabulary, as plain data: what the log records, what the Architect can ask, and
//! the one fold from events to the present. Everything that shows a world reads it from here.

mod annals;
mod appearance;
mod command;
mod deed;
mod era;
mod event;
mod inner_tidings;
mod live;
mod moment;
mod point;
mod present;
mod provenance;
pub mod psyche;
mod ranking;
mod tidings;
mod turning;

pub use annals::{AncestorRecord, Annals, DecreeRecord, Mark, MarkKind};
pub use appearance::{Appearance, town_size};
pub use command::{
    Command, CommandId, MAX_DECREE_CHARS, MAX_STANDING_LAWS, Queued, Refusal, Verdict, Will, realm_named,
    standing_laws,
};
pub use deed::{Deed, Intervention, Overruled, Tool};
pub use era::Era;
pub use event::{
    Ancestor, AncestorId, Cast, Decision, Dread, Echo, EchoForm, Event, Fall, Founding, Inheritance, Law,
    LawEffect, Meters, Narration, Readings, RealmNarration, RealmYear, Seat, Summary, Year,
};
pub use inner_tidings::years_listed;
pub use live::{Control, PRAYER_WAIT, Phase, Update};
pub use moment::Moment;
pub use point::{Fidelity, Point};
pub use present::{Court, Digest, LogEntry, Present, Ruin};
pub use provenance::{Part, Path, Provenance, Quote, Rejected, Utterance};
pub use ranking::ranked;
pub use tidings::{Tiding, TidingKind, tidings};
pub use turning::{Turn, TurningPoint, turning_points};

use crate::world::Tick;

/// An event's place in the log, counted from 1.
pub type Seq = u64;

/// An event with its place, as exports and the web API give it.
#[derive(serde::Serialize)]
pub struct Logged {
    pub seq: Seq,
    #[serde(flatten)]
    pub event: Event,
}

/// A read-only view of a world's history.
pub trait Timeline {
    fn founding(&self) -> anyhow::Result<Founding>;

    /// The fold of the log up to the end of a year.
    fn present_at(&self, tick: Tick) -> anyhow::Result<Present>;

    /// The fold of the whole log.
    fn present(&self) -> anyhow::Result<Present> {
        self.present_at(Tick::LAST)
    }

    /// Up to `limit` events after `seq`, in order.
    fn events_after(&self, seq: Seq, limit: usize) -> anyhow::Result<Vec<(Seq, Event)>>;

    /// The events of the years from `first` to `last`, in order.
    fn events_between(&self, first: Tick, last: Tick) -> anyhow::Result<Vec<(Seq, Event)>>;

    /// Visits every event after `seq` in constant memory, and returns the last one's place.
    fn walk(&self, seq: Seq, visit: &mut dyn FnMut(Seq, Event) -> anyhow::Result<()>) -> anyhow::Result<Seq> {
        self.walk_between(seq, Seq::MAX, visit)
    }

    /// Does so up to and including `last`.
    fn walk_between(
        &self,
        mut seq: Seq,
        last: Seq,
        visit: &mut dyn FnMut(Seq, Event) -> anyhow::Result<()>,
    ) -> anyhow::Result<Seq> {
        loop {
            let mut page = self.events_after(seq, 256)?;
            page.retain(|(place, _)| *place <= last);
            if page.is_empty() {
                return Ok(seq);
            }
            for (place, event) in page {
                seq = place;
                visit(place, event)?;
            }
        }
    }
}
