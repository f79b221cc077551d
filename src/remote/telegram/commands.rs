//! What the admin can type or press. Each takes effect once, however often its update is delivered.

use std::fmt::Write;

use anyhow::Context;

use crate::chart::{self, Chart};
use crate::history::psyche::{GoalId, Portrait};
use crate::history::{Command, CommandId, Control, Quote, Verdict, Will, standing_laws};
use crate::remote::Station;
use crate::sync::lock;
use crate::world::{Act, CivId, Scenario};

const HELP: &str = "You are the Architect of this world.

/status: both realms, now
/chart: drift, lean and stability
/decree [realm] text: give a law
/repeal number: withdraw one
/famine [realm], /prosperity [realm], /plague [realm]
/reset [realm]: end its era
/pause, /resume

With a deep ruler:
/say [realm] text: talk, ask or direct
/mind: its drives, mood and goals
/approve number, /reject number: judge a goal

Name a realm, or say all. With no name it is the one that is praying, or else the weakest.";

pub enum Reply {
    Words(String),
    Charts(Vec<Chart>),
    /// This update has been here before.
    AlreadyGiven,
}

pub fn obey(station: &Station, text: &str, source: &str) -> anyhow::Result<Reply> {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    let word = word.strip_prefix('/').unwrap_or_default().to_lowercase();
    let (scenario, neediest, listener) = {
        let mirror = lock(&station.mirror);
        let deep = [mirror.neediest()]
            .into_iter()
            .chain(mirror.scenario().civs())
            .find(|civ| mirror.moment.present.is_deep(mirror.scenario(), *civ));
        (mirror.scenario().clone(), mirror.neediest(), deep.unwrap_or(CivId::FIRST))
    };
    let numbered = |typed: &str, will: fn(u32) -> Will| {
        let number = typed.parse().with_context(|| format!("Give its number, as in /{word} 3."))?;
        anyhow::Ok(Command { to: scenario.civs().collect(), will: will(number) })
    };
    let act = Act::ALL.into_iter().find(|act| act.name() == word);
    let command = match (word.as_str(), act, rest.trim()) {
        (_, Some(act), "") => Ok(Command { to: vec![neediest], will: Will::Act(act) }),
        (_, Some(act), name) => Command::addressed(&scenario, name, Will::Act(act)).map_err(Into::into),
        ("decree", _, rest) => Ok(addressed(&scenario, neediest, rest, Will::Decree)),
        ("say", _, rest) => Ok(addressed(&scenario, listener, rest, Will::Say)),
        ("repeal", _, number) => numbered(number, |law| Will::Repeal(CommandId(law))),
        ("approve", _, number) => numbered(number, |goal| Will::Judge(GoalId(goal), Verdict::Approve)),
        ("reject", _, number) => numbered(number, |goal| Will::Judge(GoalId(goal), Verdict::Reject)),
        _ if !station.board.claim(source)? => return Ok(Reply::AlreadyGiven),
        _ => return answer(station, &word),
    };
    match command.and_then(|command| station.board.command(command, Some(source))) {
        Ok(queued) => {
            Ok(queued.map_or(Reply::AlreadyGiven, |queued| Reply::Words(queued.receipt(&scenario))))
        }
        // A refusal is final too: the same update must not succeed on another day.
        Err(_) if station.board.claim(source).is_ok_and(|is_new| !is_new) => Ok(Reply::AlreadyGiven),
        Err(refusal) => Err(refusal),
    }
}

/// Words that begin with a realm's name are for that realm.
fn addressed(scenario: &Scenario, otherwise: CivId, words: &str, will: fn(String) -> Will) -> Command {
    let ends = words
        .char_indices()
        .filter(|(_, letter)| letter.is_whitespace() || matches!(letter, ':' | ','))
        .map(|(at, _)| at);
    let named = ends.chain([words.len()]).take(12).filter_map(|end| {
        let (name, law) = words.split_at(end);
        // "All must share" is a law, and not an address.
        let is_address = !name.eq_ignore_ascii_case("all") || name == "all" || law.starts_with(':');
        let law = will(law.trim_start_matches([':', ',']).into());
        Command::addressed(scenario, name, law).ok().filter(|_| is_address)
    });
    named.last().unwrap_or(Command { to: vec![otherwise], will: will(words.into()) })
}

/// All that is not for the inbox.
fn answer(station: &Station, word: &str) -> anyhow::Result<Reply> {
    let control = |control, words: &str| {
        station.board.control(control);
        words.to_owned()
    };
    Ok(Reply::Words(match word {
        "status" => status(station)?,
        "mind" => minds(station)?,
        "chart" => {
            let mirror = lock(&station.mirror);
            return Ok(Reply::Charts(
                chart::of_world(mirror.scenario(), &mirror.annals).map(|(chart, _)| chart).into(),
            ));
        }
        "pause" => {
            control(Control::Pause(true), "The world pauses once this year is over. /resume lets it go on.")
        }
        "resume" => control(Control::Pause(false), "The world goes on."),
        "start" | "help" => HELP.into(),
        _ => "That is not a command. To give a law, begin with /decree. /help lists the rest.".into(),
    }))
}

fn status(station: &Station) -> anyhow::Result<String> {
    let now = lock(&station.status).clone();
    let mirror = lock(&station.mirror);
    let (scenario, moment, present) = (mirror.scenario(), &mirror.moment, &mirror.moment.present);
    let throne = present.world.throne.map_or("Nobody", |civ| scenario.name_of(civ));
    let doing = now.trouble().unwrap_or_else(|| now.activity().into());
    let mut text = format!("Year {}. {throne} holds the throne. {doing}", moment.tick());
    let pending = station.board.pending(present.last_command)?;
    for civ in scenario.civs() {
        let (name, realm) = (scenario.name_of(civ), present.world.realm(civ));
        write!(text, "\n\n{name}, year {} of era {}", realm.year, realm.era)?;
        realm.fallen.map_or(Ok(()), |cause| write!(text, ", fallen to {}", cause.name()))?;
        write!(text, "\n{}", realm.gauges())?;
        if let Some(record) = moment.year.as_ref().map(|year| year.realm(civ)) {
            let (decision, provenance) = (&record.decision, &record.decision.provenance);
            write!(text, "\n{}: {}", decision.heading(), Quote::of(decision.text.as_deref(), provenance))?;
            if let (Some(drift), Some(lean)) = (record.drift, record.lean) {
                write!(
                    text,
                    "\nCreed (drift {drift:.2}, lean {lean:+.2}): {}",
                    Quote::of(decision.creed.as_deref(), provenance)
                )?;
            }
        }
        for law in standing_laws(present, &pending, civ) {
            write!(text, "\nLaw {}: {}", law.id, law.text)?;
        }
    }
    Ok(format!("{text}\n\n{}", moment.speaker()))
}

fn minds(station: &Station) -> anyhow::Result<String> {
    let mirror = lock(&station.mirror);
    let (scenario, present) = (mirror.scenario(), &mirror.moment.present);
    let pending = station.board.pending(present.last_command)?;
    Ok(Portrait::all_as_text(&Portrait::of_all(scenario, present, &pending)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decree_is_addressed_only_by_a_whole_name_at_its_start() {
        let scenario =
            Scenario::parse("realms = [{ name = 'New Ur', creed = 'a' }, { name = 'New', creed = 'b' }]")
                .unwrap();
        for (typed, to, law) in [
            ("new ur: Share.", &[0][..], "Share."),
            ("NEW\nShare.", &[1], "Share."),
            ("all Share.", &[0, 1], "Share."),
            ("All must share.", &[0], "All must share."),
            ("Newcomers are welcome.", &[0], "Newcomers are welcome."),
            ("New", &[1], ""),
        ] {
            let Command { to: civs, will: Will::Decree(text) } =
                addressed(&scenario, CivId::FIRST, typed, Will::Decree)
            else {
                panic!()
            };
            assert_eq!((&civs.iter().map(|civ| civ.0).collect::<Vec<_>>()[..], text.trim()), (to, law));
        }
    }
}
