//! Defines the plain data that the other crates share: the log's events, the Architect's commands, and the
//! `PresentState` built from the events. Everything that shows a world reads it through these types.

mod ancestor;
mod appearance;
mod chat_messages;
mod chronicle;
mod command;
mod command_admission;
mod court_history;
mod court_lines;
mod court_tally;
mod dealing_lines;
mod decision;
mod deed;
pub mod deep_mind;
mod deep_mind_lines;
mod engine_messages;
mod era;
mod event;
mod founding;
mod law;
mod letter;
mod narration;
mod overview;
mod petition;
mod pieces;
mod plain_words;
mod present_state;
mod provenance;
mod turning_point;
mod turning_point_ranking;
mod year_metrics;
mod year_view;

pub use ancestor::{Ancestor, AncestorId, Dread, Fall};
pub use appearance::{RealmAppearance, town_size};
pub use chat_messages::ChatUpdate;
pub use chronicle::{ChronicleLine, ChronicleLineKind, chronicle_lines};
pub use command::{
    Command, CommandId, CommandKind, GoalVerdict, MAX_DECREE_CHARS, QueuedCommand, realm_named, standing_laws,
};
pub use command_admission::{CommandError, MAX_STANDING_LAWS};
pub use court_history::{CourtHistory, ReignRecord, Wrong, WrongKind};
pub use court_lines::{describe_end_of_reign, describe_letter, describe_ruler, ruler_of};
pub use court_tally::CourtTally;
pub use dealing_lines::{describe_dealing, describe_pact};
pub use decision::Decision;
pub use deed::{Deed, DeedBasis, DeedCheck, OrderKind, OverruleKind, OverruledDeed, Tool};
pub use deep_mind_lines::years_listed;
pub use engine_messages::{
    Countdown, Draft, DraftPart, EngineControl, EnginePhase, EngineUpdate, PRAYER_WAIT, SetupOption,
    SetupQuestion,
};
pub use era::Era;
pub use event::{
    Audience, Event, ExtraMeasures, InheritanceMeasures, LawEffect, MeterNames, RealmYear, Summary, Year,
};
pub use founding::{Founding, ModelAssignment, ModelSpec};
pub use law::{Law, LawTerms, LawVerdict};
pub use letter::{Letter, MAX_LETTER_CHARS, ReceivedLetter, arriving_letters};
pub use narration::{Echo, EchoForm, Narration, RealmNarration};
pub use overview::{AncestorRecord, DecreeRecord, HistoryOverview, TimelineMark, TimelineMarkKind};
pub use petition::{Citizen, CitizenDeath, DeathCause, Hearing, Petition, Petitioners};
pub use pieces::{HistoryIndex, HistoryPiece, PieceNeeded, PiecewiseLog};
pub use plain_words::{deed_phrase, describe_deed, describe_fortunes, quoted_law};
pub use present_state::{PresentState, RememberedSummary, RememberedYear, Ruin, RulerState, Testament};
pub use provenance::{Provenance, Quote, QuotePart, RejectedReply, TextSource, Utterance};
pub use turning_point::{TurningPoint, TurningPointKind, turning_points};
pub use turning_point_ranking::ranked;
pub use year_metrics::{DreadFidelity, YearMetrics};
pub use year_view::YearView;

use crate::world::{Scenario, Tick};

/// An event's position in the log, counted from 1.
pub type Seq = u64;

/// An event with its sequence number, as exports and the web API give it.
#[derive(serde::Serialize)]
pub struct NumberedEvent {
    pub seq: Seq,
    #[serde(flatten)]
    pub event: Event,
}

/// A read-only view of a world's history.
pub trait EventLog {
    fn founding(&self) -> anyhow::Result<Founding>;

    /// The state at the end of a year.
    fn present_at(&self, tick: Tick) -> anyhow::Result<PresentState>;

    /// The state after the last event.
    fn present(&self) -> anyhow::Result<PresentState> {
        self.present_at(Tick::LAST)
    }

    /// Up to `limit` events after `seq`, in order.
    fn events_after(&self, seq: Seq, limit: usize) -> anyhow::Result<Vec<(Seq, Event)>>;

    /// The events of the years from `first` to `last`, in order.
    fn events_between(&self, first: Tick, last: Tick) -> anyhow::Result<Vec<(Seq, Event)>>;

    /// The overview of the events up to and including `seq`.
    fn overview_until(&self, scenario: &Scenario, seq: Seq) -> anyhow::Result<HistoryOverview> {
        let mut overview = HistoryOverview::default();
        self.walk_between(0, seq, &mut |_, event| {
            overview.apply(scenario, &event);
            Ok(())
        })?;
        Ok(overview)
    }

    /// Visits every event after `seq` in constant memory, and returns the last one's `Seq`.
    fn walk(&self, seq: Seq, visit: &mut dyn FnMut(Seq, Event) -> anyhow::Result<()>) -> anyhow::Result<Seq> {
        self.walk_between(seq, Seq::MAX, visit)
    }

    /// Like `walk`, but stops after `last`.
    fn walk_between(
        &self,
        mut seq: Seq,
        last: Seq,
        visit: &mut dyn FnMut(Seq, Event) -> anyhow::Result<()>,
    ) -> anyhow::Result<Seq> {
        loop {
            let mut page = self.events_after(seq, 256)?;
            page.retain(|(event_seq, _)| *event_seq <= last);
            if page.is_empty() {
                return Ok(seq);
            }
            for (event_seq, event) in page {
                seq = event_seq;
                visit(event_seq, event)?;
            }
        }
    }
}
