//! The buttons under a prayer and under a goal, and what pressing one does.

use anyhow::{bail, ensure};
use sha2::{Digest, Sha256};

use super::commands::{self, Reply};
use crate::history::psyche::Goal;
use crate::history::{Command, Control, MarkKind, Will};
use crate::remote::mirror::Mirror;
use crate::remote::{PRAYER_ANSWERS, Station};
use crate::sync::lock;
use crate::world::{CivId, Tick};

/// Each is a label, and the data that comes back when it is pressed.
type Buttons = Vec<(String, String)>;

pub fn for_prayer(mirror: &Mirror, civ: CivId) -> Buttons {
    let (seed, tick) = (mirror.founding.seed, mirror.moment.tick());
    let labels = PRAYER_ANSWERS.into_iter().chain(["Stay silent"]).enumerate();
    labels.map(|(choice, label)| (label.into(), format!("{seed} {tick} {} {choice}", civ.0))).collect()
}

/// These hold the command that could be typed instead.
pub fn for_goal(mirror: &Mirror, goal: &Goal) -> Buttons {
    let (seed, mark) = (mirror.founding.seed, mark_of(goal));
    let button = |label: &str| (label.into(), format!("{seed} {mark} /{} {}", label.to_lowercase(), goal.id));
    ["Approve", "Reject"].map(button).into()
}

/// A fork, or a world reset with the same seed, may give the same number to another goal.
fn mark_of(goal: &Goal) -> String {
    format!("{:.8x}", Sha256::digest(format!("{} {} {}", goal.id, goal.proposed, goal.text())))
}

pub fn press(station: &Station, data: &str, source: &str) -> anyhow::Result<Reply> {
    let seed = lock(&station.mirror).founding.seed;
    // A button from a world with another seed means nothing in this one. A fork shares its parent's.
    let data = data.strip_prefix(&format!("{seed} ")).unwrap_or_default();
    match data.split_once(' ') {
        Some((mark, command)) if command.starts_with('/') => judge_goal(station, mark, command, source),
        _ => answer_prayer(station, Answer::parse(data), source),
    }
}

fn judge_goal(station: &Station, mark: &str, command: &str, source: &str) -> anyhow::Result<Reply> {
    let is_held = (lock(&station.mirror).moment.present.courts.iter())
        .flat_map(|court| court.psyche.iter().flat_map(|psyche| &psyche.goals))
        .any(|goal| mark_of(goal) == mark);
    if is_held {
        return commands::obey(station, command, source);
    }
    refuse_once(station, source, "No living ruler of this world has that goal. /mind lists theirs.")
}

/// An update that is delivered again gets no second refusal.
fn refuse_once(station: &Station, source: &str, refusal: &'static str) -> anyhow::Result<Reply> {
    ensure!(!station.board.claim(source)?, refusal);
    Ok(Reply::AlreadyGiven)
}

/// A choice past the suggestions is silence.
struct Answer {
    tick: Tick,
    civ: CivId,
    choice: usize,
}

impl Answer {
    fn parse(data: &str) -> Option<Self> {
        let [tick, civ, choice] = data.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some(Self {
            tick: Tick(tick.parse().ok()?),
            civ: CivId(civ.parse().ok()?),
            choice: choice.parse().ok()?,
        })
    }

    /// Whether its prayer was made by a ruler who still reigns.
    fn stands_in(&self, mirror: &Mirror) -> bool {
        mirror.annals.is_marked(self.tick, self.civ, MarkKind::Prayer) && {
            let realm = mirror.moment.present.world.realm(self.civ);
            realm.fallen.is_none()
                && mirror.annals.point(self.civ, self.tick).is_some_and(|then| then.era == realm.era)
        }
    }
}

/// A prayer takes one answer, for as long as its era lasts.
fn answer_prayer(station: &Station, answer: Option<Answer>, source: &str) -> anyhow::Result<Reply> {
    let mirror = lock(&station.mirror);
    let Some(Answer { tick, civ, choice }) = answer.filter(|answer| answer.stands_in(&mirror)) else {
        return refuse_once(
            station,
            source,
            "That button's era has ended. /decree gives a law to the living.",
        );
    };
    let (scenario, is_waiting) = (mirror.scenario().clone(), mirror.moment.tick() == tick);
    drop(mirror);
    let prayer = format!("prayer {tick} {}", civ.0);
    let outcome = match PRAYER_ANSWERS.get(choice) {
        Some(law) => {
            let command = Command { to: vec![civ], will: Will::Decree(law.to_string()) };
            station
                .board
                .command(command, Some(&prayer))
                .map(|queued| queued.map(|queued| queued.receipt(&scenario)))
        }
        None => station.board.claim(&prayer).map(|is_new| {
            if is_new && is_waiting {
                station.board.control(Control::Silence(Some(civ)));
            }
            is_new.then(|| "You stay silent.".into())
        }),
    };
    match (station.board.claim(source)?, outcome) {
        (_, Ok(Some(words))) => Ok(Reply::Words(words)),
        (false, _) => Ok(Reply::AlreadyGiven),
        (true, Ok(None)) => bail!("That prayer has had its answer. /decree gives another law."),
        (true, Err(refusal)) => Err(refusal),
    }
}
