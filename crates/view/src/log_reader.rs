//! Reads the log without making a frame wait: on a background thread, or in a browser as its pieces arrive.

use crossbeam_channel::{Receiver, Sender, bounded};
use gilded_void_core::history::{EventLog, HistoryOverview, PieceNeeded, Seq, YearView};
use gilded_void_core::world::{Scenario, Tick};

pub enum LogReadResult {
    /// Sent once, before any `Year`.
    Overview(Box<HistoryOverview>),
    Year(Box<YearView>),
}

pub enum LogReader {
    Thread {
        requests: Sender<Tick>,
        results: Receiver<anyhow::Result<LogReadResult>>,
    },
    /// For a log that never waits, and fails with `PieceNeeded` instead.
    Polled {
        source: Box<parking_lot::Mutex<LogSource>>,
        overview_until: Option<Seq>,
        request: Option<Tick>,
    },
}

pub struct LogSource {
    event_log: Box<dyn EventLog + Send>,
    scenario: Scenario,
}

impl LogSource {
    fn overview(&self, seq: Seq) -> anyhow::Result<LogReadResult> {
        Ok(LogReadResult::Overview(Box::new(self.event_log.overview_until(&self.scenario, seq)?)))
    }

    fn year(&self, tick: Tick) -> anyhow::Result<LogReadResult> {
        Ok(LogReadResult::Year(Box::new(YearView::at(self.event_log.as_ref(), &self.scenario, tick)?)))
    }
}

impl LogReader {
    /// Starts by building the `HistoryOverview` from the events up to and including `seq`.
    pub fn start(event_log: Box<dyn EventLog + Send>, scenario: Scenario, seq: Seq, is_local: bool) -> Self {
        let source = LogSource { event_log, scenario };
        if !is_local {
            return Self::Polled {
                source: Box::new(source.into()),
                overview_until: Some(seq),
                request: None,
            };
        }
        let ((requests, request_receiver), (result_sender, results)) = (bounded(1), bounded(2));
        std::thread::spawn(move || {
            let mut results = [source.overview(seq)]
                .into_iter()
                .chain(request_receiver.iter().map(|tick| source.year(tick)));
            // An error here means that the window has closed this world.
            let _ = results.try_for_each(|result| result_sender.send(result).map_err(drop));
        });
        Self::Thread { requests, results }
    }

    /// Requests a year. Returns false if the request could not be queued.
    pub fn request(&mut self, tick: Tick) -> bool {
        match self {
            Self::Thread { requests, .. } => requests.try_send(tick).is_ok(),
            Self::Polled { request, .. } => request.replace(tick).is_none(),
        }
    }

    pub fn try_recv(&mut self) -> Option<anyhow::Result<LogReadResult>> {
        match self {
            Self::Thread { results, .. } => results.try_recv().ok(),
            Self::Polled { source, overview_until, request } => {
                if let Some(seq) = overview_until.take() {
                    return Some(source.get_mut().overview(seq));
                }
                let result = source.get_mut().year((*request)?);
                let is_waiting = result.as_ref().is_err_and(|error| error.is::<PieceNeeded>());
                request.take_if(|_| !is_waiting).map(|_| result)
            }
        }
    }
}
