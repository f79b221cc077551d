//! Handles the admin's commands. Each takes effect once, however often its update is delivered.

use anyhow::Context;
use gilded_void_core::chart::{self, Chart};
use gilded_void_core::history::deep_mind::GoalId;
use gilded_void_core::history::{Command, CommandId, CommandKind, EngineControl, GoalVerdict};
use gilded_void_core::world::{ArchitectAct, CivId, Proposal, Scenario};

use super::queries;
use crate::RemoteState;

const HELP: &str = "You are the Architect of this world.

/status: every realm, now
/chart: drift, lean and stability
/decree [realm] text: give a law
/repeal number: withdraw one
/famine [realm], /prosperity [realm], /plague [realm]
/reset [realm]: end its era
/say [realm] text: speak with its ruler
/pause, /resume

With a court:
/letters: the latest, with their writers' thoughts
/forge from to [PEACE] text: write in a ruler's name
/intercept [realm]: stop its letters from arriving
/strike [realm]: its ruler dies, and the heir succeeds

With a deep ruler:
/mind: its drives, mood and goals
/approve number, /reject number: judge a goal

Name a realm, or say all. With no name it is the one that is praying, or else the weakest.";

pub enum Reply {
    Text(String),
    Charts(Vec<Chart>),
    /// This update has already been handled.
    Duplicate,
}

pub fn handle_command(remote: &RemoteState, text: &str, source: &str) -> anyhow::Result<Reply> {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    let word = word.strip_prefix('/').unwrap_or_default().to_lowercase();
    let (scenario, default_target, default_deep_target) = {
        let follower = remote.follower.lock();
        let deep = [follower.default_target()]
            .into_iter()
            .chain(follower.scenario().civs())
            .find(|civ| follower.year_view.present.is_deep(follower.scenario(), *civ));
        (follower.scenario().clone(), follower.default_target(), deep.unwrap_or(follower.default_target()))
    };
    let numbered = |typed: &str, kind: fn(u32) -> CommandKind| {
        let number = typed.parse().with_context(|| format!("Give its number, as in /{word} 3."))?;
        anyhow::Ok(Command { to: scenario.civs().collect(), kind: kind(number) })
    };
    let act = ArchitectAct::ALL.into_iter().find(|act| act.name() == word);
    let command = match (word.as_str(), act, rest.trim()) {
        (_, Some(act), "") => Ok(Command { to: vec![default_target], kind: CommandKind::Act(act) }),
        (_, Some(act), name) => {
            Command::addressed(&scenario, name, CommandKind::Act(act)).map_err(Into::into)
        }
        ("decree", _, rest) => Ok(addressed(&scenario, default_target, rest, CommandKind::Decree)),
        ("say", _, rest) => Ok(addressed(&scenario, default_deep_target, rest, CommandKind::Say)),
        ("forge", _, rest) => forgery(&scenario, rest),
        ("intercept", _, "") => Ok(Command { to: vec![default_target], kind: CommandKind::Intercept }),
        ("intercept", _, name) => {
            Command::addressed(&scenario, name, CommandKind::Intercept).map_err(Into::into)
        }
        ("repeal", _, number) => numbered(number, |law| CommandKind::Repeal(CommandId(law))),
        ("approve", _, number) => {
            numbered(number, |goal| CommandKind::Judge(GoalId(goal), GoalVerdict::Approve))
        }
        ("reject", _, number) => {
            numbered(number, |goal| CommandKind::Judge(GoalId(goal), GoalVerdict::Reject))
        }
        _ if !remote.engine.claim(source)? => return Ok(Reply::Duplicate),
        _ => return handle_query_or_control(remote, &word),
    };
    match command.and_then(|command| remote.engine.command(command, Some(source))) {
        Ok(queued) => Ok(queued.map_or(Reply::Duplicate, |queued| Reply::Text(queued.receipt(&scenario)))),
        // A refusal is final too: the same update must not succeed if it is delivered again.
        Err(_) if remote.engine.claim(source).is_ok_and(|is_new| !is_new) => Ok(Reply::Duplicate),
        Err(refusal) => Err(refusal),
    }
}

/// Addresses the command to the realm whose name begins the text, or else to `default`.
fn addressed(scenario: &Scenario, default: CivId, words: &str, kind: fn(String) -> CommandKind) -> Command {
    let named = splits(words).filter_map(|(name, law)| {
        // "All must share" is a law, and not an address.
        let is_address = !name.eq_ignore_ascii_case("all") || name == "all" || law.starts_with(':');
        let law = kind(law.trim_start_matches([':', ',']).into());
        Command::addressed(scenario, name, law).ok().filter(|_| is_address)
    });
    named.last().unwrap_or(Command { to: vec![default], kind: kind(words.into()) })
}

/// Reads "FROM [to] TO [PROPOSAL] text". A proposal is in capitals, so that a letter may begin with "Peace".
fn forgery(scenario: &Scenario, words: &str) -> anyhow::Result<Command> {
    let usage = || {
        let proposals = Proposal::ALL.map(Proposal::name).join(", ");
        format!(
            "Write /forge, the sender's realm, the reader's, and the letter. Before the letter you may put one of {proposals}."
        )
    };
    let (from, rest) = leading_realm(scenario, words).with_context(usage)?;
    let (to, rest) = leading_realm(scenario, rest.strip_prefix("to ").unwrap_or(rest)).with_context(usage)?;
    let (first, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    let proposal = Proposal::ALL.into_iter().find(|proposal| proposal.name() == first.trim_end_matches(':'));
    let text = if proposal.is_some() { after } else { rest }.into();
    Ok(Command {
        to: vec![to],
        kind: CommandKind::Forge { from, proposal: proposal.unwrap_or_default(), text },
    })
}

fn leading_realm<'a>(scenario: &Scenario, words: &'a str) -> Option<(CivId, &'a str)> {
    splits(words)
        .filter_map(|(name, rest)| {
            Some((scenario.civ_named(name)?, rest.trim_start_matches([':', ',']).trim()))
        })
        .last()
}

/// Each way to split a name of a few words from the start of a text, shortest first.
fn splits(words: &str) -> impl Iterator<Item = (&str, &str)> {
    let ends =
        words.char_indices().filter(|(_, letter)| letter.is_whitespace() || matches!(letter, ':' | ','));
    ends.map(|(at, _)| at).chain([words.len()]).take(12).map(|end| words.split_at(end))
}

/// Handles everything that does not queue a `Command`.
fn handle_query_or_control(remote: &RemoteState, word: &str) -> anyhow::Result<Reply> {
    let control = |control, words: &str| {
        remote.engine.control(control);
        words.to_owned()
    };
    Ok(Reply::Text(match word {
        "status" => queries::status(remote)?,
        "letters" => queries::letters(remote),
        "mind" => queries::minds(remote)?,
        "chart" => {
            let follower = remote.follower.lock();
            return Ok(Reply::Charts(
                chart::of_world(follower.scenario(), &follower.overview).map(|(chart, _)| chart).into(),
            ));
        }
        "pause" => control(
            EngineControl::Pause(true),
            "The world pauses once this year is over. /resume lets it go on.",
        ),
        "resume" => control(EngineControl::Pause(false), "The world goes on."),
        "start" | "help" => HELP.into(),
        _ => "That is not a command. To give a law, begin with /decree. /help lists the rest.".into(),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forgery_names_two_realms_and_perhaps_a_proposal() {
        let scenario = Scenario::default();
        for (typed, proposal, text) in [
            ("valdris sorreth PEACE Be my friend.", Proposal::Peace, "Be my friend."),
            ("Valdris to Sorreth: Peace is dear.", Proposal::None, "Peace is dear."),
        ] {
            let kind = CommandKind::Forge { from: CivId::FIRST, proposal, text: text.into() };
            assert_eq!(forgery(&scenario, typed).unwrap(), Command { to: vec![CivId::SECOND], kind });
        }
        assert!(forgery(&scenario, "Valdris Hello.").unwrap_err().to_string().starts_with("Write /forge"));
    }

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
            let Command { to: civs, kind: CommandKind::Decree(text) } =
                addressed(&scenario, CivId::FIRST, typed, CommandKind::Decree)
            else {
                panic!()
            };
            assert_eq!((&civs.iter().map(|civ| civ.0).collect::<Vec<_>>()[..], text.trim()), (to, law));
        }
    }
}
