//! The buttons under a prayer and under a goal, and what pressing one does.

use anyhow::{bail, ensure};

use super::commands::{self, Reply};
use crate::history::psyche::GoalId;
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
pub fn for_goal(mirror: &Mirror, goal: GoalId) -> Buttons {
    let button = |label: &str| {
        (label.to_owned(), format!("{} /{} {goal}", mirror.founding.seed, label.to_lowercase()))
    };
    ["Approve", "Reject"].map(button).into()
}

pub fn press(station: &Station, data: &str, source: &str) -> anyhow::Result<Reply> {
    let seed = lock(&station.mirror).founding.seed;
    // A button from a world with another seed means nothing in this one. A fork shares its parent's.
    match data.strip_prefix(&format!("{seed} ")).unwrap_or_default() {
        command if command.starts_with('/') => commands::obey(station, command, source),
        answer => answer_prayer(station, Answer::parse(answer), source),
    }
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
        ensure!(
            !station.board.claim(source)?,
            "That button's era has ended. /decree gives a law to the living."
        );
        return Ok(Reply::AlreadyGiven);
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
