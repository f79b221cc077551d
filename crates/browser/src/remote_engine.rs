//! Stands in for the engine. It turns the web API's JSON into `EngineUpdate`s, and `EngineControl`s into its
//! commands.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};
use gilded_void_core::history::{
    Command, CommandId, CommandKind, Countdown, EngineControl, EnginePhase, EngineUpdate, Event, GoalVerdict,
    PiecewiseLog, QueuedCommand, Seq,
};
use gilded_void_core::world::{CivId, Scenario};
use gilded_void_view::WorldLink;
use serde::Deserialize;
use serde_json::{Value, json};

/// A hidden tab draws no frames, so it takes no more events than this until it is shown again.
const MAX_WAITING_UPDATES: usize = 256;

pub struct RemoteEngine {
    scenario: Scenario,
    log: PiecewiseLog,
    seq: Seq,
    updates: Sender<EngineUpdate>,
    controls: Receiver<EngineControl>,
    state: ServerState,
    newest_pending: CommandId,
    /// Sent, and not yet answered.
    sent: Option<Command>,
}

#[derive(Deserialize)]
struct EventPage {
    events: Vec<Event>,
}

#[derive(Default, Deserialize)]
struct ServerState {
    paused: bool,
    activity: String,
    trouble: Option<String>,
    prayer: Option<Prayer>,
    pending: Vec<QueuedCommand>,
}

#[derive(Deserialize, PartialEq)]
struct Prayer {
    realms: Vec<CivId>,
    seconds_left: f32,
    is_counting: bool,
}

impl RemoteEngine {
    pub fn connect(link: &mut WorldLink, log: PiecewiseLog) -> Self {
        let ((updates, update_receiver), (control_sender, controls)) = (unbounded(), unbounded());
        (link.updates, link.controls) = (update_receiver, control_sender);
        let (scenario, seq) = (link.founding.scenario.clone(), link.opening.present.seq);
        let newest_pending = link.opening.present.last_command;
        Self {
            scenario,
            log,
            seq,
            updates,
            controls,
            state: ServerState::default(),
            newest_pending,
            sent: None,
        }
    }

    fn tell(&self, update: EngineUpdate) {
        let _ = self.updates.send(update);
    }

    pub fn seq(&self) -> Option<Seq> {
        (self.updates.len() < MAX_WAITING_UPDATES).then_some(self.seq)
    }

    /// Takes the events that follow `seq`.
    pub fn add_events(&mut self, page: &str) -> anyhow::Result<()> {
        for event in serde_json::from_str::<EventPage>(page)?.events {
            anyhow::ensure!(event.fits(self.scenario.realms.len()), "the server has another world now");
            self.log.extend_to(event.tick());
            self.seq += 1;
            self.tell(EngineUpdate::Event(Arc::new(event)));
        }
        Ok(())
    }

    /// Only what has changed is passed on.
    pub fn set_state(&mut self, state: &str) -> anyhow::Result<()> {
        let old = std::mem::replace(&mut self.state, serde_json::from_str(state)?);
        let new = &self.state;
        if new.paused != old.paused {
            self.tell(EngineUpdate::RemotePause(new.paused));
        }
        if new.trouble != old.trouble {
            self.tell(EngineUpdate::Outage { server: "world".into(), reason: new.trouble.clone() });
        }
        if (&new.prayer, &new.activity, new.paused) != (&old.prayer, &old.activity, old.paused) {
            self.tell(EngineUpdate::Phase(new.phase()));
        }
        for queued in new.pending.iter().filter(|queued| queued.id > self.newest_pending) {
            self.tell(EngineUpdate::RemoteCommand(queued.clone()));
        }
        self.newest_pending =
            new.pending.iter().map(|queued| queued.id).fold(self.newest_pending, CommandId::max);
        Ok(())
    }

    pub fn set_connected(&self, is_connected: bool) {
        let reason = (!is_connected).then(|| "the server does not answer. This page keeps trying".into());
        self.tell(EngineUpdate::Outage { server: "web".into(), reason });
    }

    /// The body of the next command for the server. Call `answer_command` before asking for another.
    pub fn take_command(&mut self) -> Option<Value> {
        Some(match self.controls.try_recv().ok()? {
            EngineControl::Command(command) => body_of(&self.scenario, self.sent.insert(command)),
            EngineControl::Pause(paused) => json!({ "command": if paused { "pause" } else { "resume" } }),
            EngineControl::Silence(_) => json!({ "command": "silence" }),
            EngineControl::Hold(_) | EngineControl::Pace(_) => return None,
        })
    }

    /// A command that had already arrived has no `id`. The state then brings it.
    pub fn answer_command(&mut self, id: Option<u32>, error: Option<String>) {
        match (self.sent.take(), error) {
            (_, Some(error)) => self.tell(EngineUpdate::Receipt(Err(error))),
            (Some(command), None) => self
                .tell(EngineUpdate::Receipt(Ok(QueuedCommand { id: CommandId(id.unwrap_or(0)), command }))),
            (None, None) => {}
        }
    }
}

impl ServerState {
    fn phase(&self) -> EnginePhase {
        match &self.prayer {
            Some(Prayer { realms, seconds_left, is_counting }) => {
                let mut countdown = Countdown::Stopped {
                    left: Duration::try_from_secs_f32(*seconds_left).unwrap_or_default(),
                };
                countdown.set_running(*is_counting);
                EnginePhase::Praying { realms: realms.clone(), countdown }
            }
            None if self.paused => EnginePhase::Paused,
            None if self.activity.is_empty() => EnginePhase::Resting,
            None => EnginePhase::Deciding,
        }
    }
}

fn body_of(scenario: &Scenario, command: &Command) -> Value {
    let mut body = match &command.kind {
        CommandKind::Decree(text) => json!({ "command": "decree", "text": text }),
        CommandKind::Say(text) => json!({ "command": "say", "text": text }),
        CommandKind::Repeal(law) => json!({ "command": "repeal", "law": law }),
        CommandKind::Act(act) => json!({ "command": "act", "act": act }),
        CommandKind::Judge(goal, GoalVerdict::Approve) => json!({ "command": "approve", "goal": goal }),
        CommandKind::Judge(goal, GoalVerdict::Reject) => json!({ "command": "reject", "goal": goal }),
        CommandKind::Forge { from, proposal, text } => {
            json!({ "command": "forge", "from": scenario.name_of(*from), "proposal": proposal, "text": text })
        }
        CommandKind::Intercept => json!({ "command": "intercept" }),
    };
    body["to"] = match command.to[..] {
        [civ] => scenario.name_of(civ),
        _ => "all",
    }
    .into();
    body
}
