//! Reads the log on a thread of its own, so that no frame waits for SQLite.

use crossbeam_channel::{Receiver, Sender, bounded};

use crate::history::{Annals, Moment, Seq, Timeline};
use crate::world::{Scenario, Tick};

pub struct Librarian {
    requests: Sender<Tick>,
    findings: Receiver<anyhow::Result<Finding>>,
}

pub enum Finding {
    /// Comes once, first.
    Annals(Box<Annals>),
    Moment(Box<Moment>),
}

impl Librarian {
    /// Starts by reading the annals up to and including `seq`.
    pub fn start(timeline: Box<dyn Timeline + Send>, scenario: Scenario, seq: Seq) -> Self {
        let ((requests, asked), (found, findings)) = (bounded(1), bounded(2));
        std::thread::spawn(move || {
            let mut annals = Box::<Annals>::default();
            let read = timeline.walk_between(0, seq, &mut |_, event| {
                annals.apply(&scenario, &event);
                Ok(())
            });
            let moments = asked
                .iter()
                .map(|tick| Ok(Finding::Moment(Box::new(Moment::at(timeline.as_ref(), &scenario, tick)?))));
            // An error here means that the window has closed this world.
            let _ = [read.map(|_| Finding::Annals(annals))]
                .into_iter()
                .chain(moments)
                .try_for_each(|finding| found.send(finding).map_err(drop));
        });
        Self { requests, findings }
    }

    /// Asks for a year, and says whether there was room to.
    pub fn ask(&self, tick: Tick) -> bool {
        self.requests.try_send(tick).is_ok()
    }

    pub fn finding(&self) -> Option<anyhow::Result<Finding>> {
        self.findings.try_recv().ok()
    }
}
