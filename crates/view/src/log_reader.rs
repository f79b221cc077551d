//! Reads the log on a background thread, so that no frame waits for SQLite.

use crossbeam_channel::{Receiver, Sender, bounded};
use gilded_void_core::history::{EventLog, HistoryOverview, Seq, YearView};
use gilded_void_core::world::{Scenario, Tick};

pub struct LogReaderThread {
    requests: Sender<Tick>,
    results: Receiver<anyhow::Result<LogReadResult>>,
}

pub enum LogReadResult {
    /// Sent once, before any `Year`.
    Overview(Box<HistoryOverview>),
    Year(Box<YearView>),
}

impl LogReaderThread {
    /// Starts by building the `HistoryOverview` from the events up to and including `seq`.
    pub fn start(event_log: Box<dyn EventLog + Send>, scenario: Scenario, seq: Seq) -> Self {
        let ((requests, request_receiver), (result_sender, results)) = (bounded(1), bounded(2));
        std::thread::spawn(move || {
            let mut overview = Box::<HistoryOverview>::default();
            let read = event_log.walk_between(0, seq, &mut |_, event| {
                overview.apply(&scenario, &event);
                Ok(())
            });
            let years = request_receiver.iter().map(|tick| {
                Ok(LogReadResult::Year(Box::new(YearView::at(event_log.as_ref(), &scenario, tick)?)))
            });
            // An error here means that the window has closed this world.
            let _ = [read.map(|_| LogReadResult::Overview(overview))]
                .into_iter()
                .chain(years)
                .try_for_each(|result| result_sender.send(result).map_err(drop));
        });
        Self { requests, results }
    }

    /// Requests a year. Returns false if the request could not be queued.
    pub fn request(&self, tick: Tick) -> bool {
        self.requests.try_send(tick).is_ok()
    }

    pub fn try_recv(&self) -> Option<anyhow::Result<LogReadResult>> {
        self.results.try_recv().ok()
    }
}
