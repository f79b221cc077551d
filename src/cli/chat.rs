//! Reads the options for streaming, and lets the host review viewers' laws in the terminal.

use std::io::IsTerminal;
use std::time::Duration;

use gilded_void_remote::chat::{ChatAddress, ChatHost};
use gilded_void_view::ChatLink;

use super::{note, terminal_question};

const YEARS_BETWEEN_VOTES: u32 = 3;
const VOTING_SECONDS: u64 = 30;

#[derive(clap::Args, Default, PartialEq, Clone)]
pub struct StreamArgs {
    /// A layout for capture: large text, the director's camera, and no controls or token in view
    #[arg(long)]
    pub stream: bool,

    /// Let viewers vote on prayers and laws: twitch:CHANNEL, or irc://HOST:PORT/CHANNEL
    #[arg(long, value_name = "CHAT")]
    chat: Option<ChatAddress>,

    /// The years from one vote on a law to the next [default: 3]
    #[arg(long, value_name = "YEARS", requires = "chat", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    vote_every: Option<u32>,

    /// How long a vote stays open [default: 30]
    #[arg(long, value_name = "SECONDS", requires = "chat", value_parser = clap::value_parser!(u64).range(5..=600))]
    vote_seconds: Option<u64>,
}

/// The review happens in the terminal, because the audience sees all that the window shows.
pub fn connect(options: &StreamArgs) -> anyhow::Result<Option<ChatLink>> {
    let Some(address) = options.chat.clone() else { return Ok(None) };
    let (host, updates) = ChatHost::start(address, note)?;
    std::thread::Builder::new().name("review".into()).spawn(move || {
        // A background job that reads its terminal is stopped, with its window.
        while std::io::stdin().is_terminal() && !terminal_question::is_in_foreground() {
            std::thread::sleep(Duration::from_secs(1));
        }
        std::io::stdin().lines().map_while(Result::ok).for_each(|typed| host.review(&typed));
    })?;
    Ok(Some(ChatLink {
        updates,
        years_between: options.vote_every.unwrap_or(YEARS_BETWEEN_VOTES),
        voting_time: Duration::from_secs(options.vote_seconds.unwrap_or(VOTING_SECONDS)),
    }))
}
