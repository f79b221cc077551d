//! Builds the buttons under a prayer or a goal, and handles presses on them.

use anyhow::{bail, ensure};
use gilded_void_core::history::deep_mind::Goal;
use gilded_void_core::history::{Command, CommandKind, EngineControl, TimelineMarkKind};
use gilded_void_core::world::{CivId, Tick};
use sha2::{Digest, Sha256};

use super::commands::{self, Reply};
use crate::log_follower::LogFollower;
use crate::{PRAYER_ANSWERS, RemoteState};

/// Each is a label, and the data that comes back when it is pressed.
type Buttons = Vec<(String, String)>;

pub fn for_prayer(follower: &LogFollower, civ: CivId) -> Buttons {
    let (seed, tick) = (follower.founding.seed, follower.year_view.tick());
    let labels = PRAYER_ANSWERS.into_iter().chain(["Stay silent"]).enumerate();
    labels.map(|(choice, label)| (label.into(), format!("{seed} {tick} {} {choice}", civ.0))).collect()
}

/// Each button's data holds the command that could be typed instead.
pub fn for_goal(follower: &LogFollower, goal: &Goal) -> Buttons {
    let (seed, fingerprint) = (follower.founding.seed, goal_fingerprint(goal));
    let button =
        |label: &str| (label.into(), format!("{seed} {fingerprint} /{} {}", label.to_lowercase(), goal.id));
    ["Approve", "Reject"].map(button).into()
}

/// The id is not enough: a fork, or a world reset with the same seed, may give it to another goal.
fn goal_fingerprint(goal: &Goal) -> String {
    format!("{:.8x}", Sha256::digest(format!("{} {} {}", goal.id, goal.proposed, goal.text())))
}

pub fn handle_press(remote: &RemoteState, data: &str, source: &str) -> anyhow::Result<Reply> {
    let seed = remote.follower.lock().founding.seed;
    // A button from a world with another seed means nothing in this one. A fork shares its parent's.
    let data = data.strip_prefix(&format!("{seed} ")).unwrap_or_default();
    match data.split_once(' ') {
        Some((fingerprint, command)) if command.starts_with('/') => {
            judge_goal(remote, fingerprint, command, source)
        }
        _ => answer_prayer(remote, PrayerAnswer::parse(data), source),
    }
}

fn judge_goal(remote: &RemoteState, fingerprint: &str, command: &str, source: &str) -> anyhow::Result<Reply> {
    let is_held = (remote.follower.lock().year_view.present.ruler_states.iter())
        .flat_map(|ruler_state| ruler_state.deep_mind.iter().flat_map(|deep_mind| &deep_mind.goals))
        .any(|goal| goal_fingerprint(goal) == fingerprint);
    if is_held {
        return commands::handle_command(remote, command, source);
    }
    refuse_once(remote, source, "No living ruler of this world has that goal. /mind lists theirs.")
}

/// An update that is delivered again gets no second refusal.
fn refuse_once(remote: &RemoteState, source: &str, refusal: &'static str) -> anyhow::Result<Reply> {
    ensure!(!remote.engine.claim(source)?, refusal);
    Ok(Reply::Duplicate)
}

/// A `choice` past the end of `PRAYER_ANSWERS` means silence.
struct PrayerAnswer {
    tick: Tick,
    civ: CivId,
    choice: usize,
}

impl PrayerAnswer {
    fn parse(data: &str) -> Option<Self> {
        let [tick, civ, choice] = data.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some(Self {
            tick: Tick(tick.parse().ok()?),
            civ: CivId(civ.parse().ok()?),
            choice: choice.parse().ok()?,
        })
    }

    /// Whether its prayer was made by a ruler who still reigns.
    fn is_current(&self, follower: &LogFollower) -> bool {
        follower.overview.is_marked(self.tick, self.civ, TimelineMarkKind::Prayer) && {
            let realm = follower.year_view.present.world.realm(self.civ);
            realm.fallen.is_none()
                && follower.overview.metrics_at(self.civ, self.tick).is_some_and(|then| then.era == realm.era)
        }
    }
}

/// A prayer takes one answer, for as long as its era lasts.
fn answer_prayer(remote: &RemoteState, answer: Option<PrayerAnswer>, source: &str) -> anyhow::Result<Reply> {
    let follower = remote.follower.lock();
    let Some(PrayerAnswer { tick, civ, choice }) = answer.filter(|answer| answer.is_current(&follower))
    else {
        return refuse_once(
            remote,
            source,
            "That button's era has ended. /decree gives a law to the living.",
        );
    };
    let (scenario, is_waiting) = (follower.scenario().clone(), follower.year_view.tick() == tick);
    drop(follower);
    let prayer = format!("prayer {tick} {}", civ.0);
    let outcome = match PRAYER_ANSWERS.get(choice) {
        Some(law) => {
            let command = Command { to: vec![civ], kind: CommandKind::Decree(law.to_string()) };
            remote
                .engine
                .command(command, Some(&prayer))
                .map(|queued| queued.map(|queued| queued.receipt(&scenario)))
        }
        None => remote.engine.claim(&prayer).map(|is_new| {
            if is_new && is_waiting {
                remote.engine.control(EngineControl::Silence(Some(civ)));
            }
            is_new.then(|| "You stay silent.".into())
        }),
    };
    match (remote.engine.claim(source)?, outcome) {
        (_, Ok(Some(text))) => Ok(Reply::Text(text)),
        (false, _) => Ok(Reply::Duplicate),
        (true, Ok(None)) => bail!("That prayer has had its answer. /decree gives another law."),
        (true, Err(refusal)) => Err(refusal),
    }
}
