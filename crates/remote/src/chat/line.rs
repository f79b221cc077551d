//! Parses a line of IRC, and what a viewer typed in it.

use gilded_void_text::{is_invisible, one_line, printable};

/// Short enough to fit on a ballot.
const MAX_SUGGESTION_CHARS: usize = 120;

pub struct IrcLine<'a> {
    pub nickname: &'a str,
    pub command: &'a str,
    /// Its first parameter and its last, which may be the same.
    pub first: &'a str,
    pub last: &'a str,
}

impl<'a> IrcLine<'a> {
    pub fn parse(line: &'a str) -> Self {
        let split = |text: &'a str| text.split_once(' ').unwrap_or((text, ""));
        let line = line.trim_end_matches(['\r', '\n']);
        let line = if line.starts_with('@') { split(line).1 } else { line };
        let (source, line) = line.strip_prefix(':').map_or(("", line), split);
        let (middle, trailing) =
            line.split_once(" :").map_or((line, None), |(middle, last)| (middle, Some(last)));
        let (command, parameters) = split(middle);
        Self {
            nickname: source.split('!').next().unwrap_or_default(),
            command,
            first: split(parameters).0,
            last: trailing.or(parameters.rsplit(' ').next()).unwrap_or_default(),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum ViewerCommand {
    Vote(usize),
    Suggest(String),
}

impl ViewerCommand {
    /// `None` for all other talk.
    pub fn parse(message: &str) -> Option<Self> {
        // The host cannot approve what they cannot see. Chat programs also add such a character to a repeat.
        let is_seen = |letter: &char| *letter == ' ' || !is_invisible(letter.encode_utf8(&mut [0; 4]));
        let message: String = one_line(message).chars().filter(is_seen).collect();
        let message = message.trim();
        let (word, rest) = message.split_once(' ').unwrap_or((message, ""));
        let number = |text: &str| text.trim_start_matches(['#', '!']).parse().ok().map(Self::Vote);
        match word.to_lowercase().as_str() {
            "!law" => {
                let fits = !is_invisible(rest) && rest.chars().count() <= MAX_SUGGESTION_CHARS;
                fits.then(|| Self::Suggest(printable(rest)))
            }
            "!vote" => number(rest),
            _ => number(message),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vote_is_a_number_alone_and_a_suggestion_is_one_plain_line() {
        let heard = |message: &str| {
            let text = format!("@badges=;mod=0 :ann!ann@ann.tmi.twitch.tv PRIVMSG #void :{message}\r\n");
            let line = IrcLine::parse(&text);
            assert_eq!((line.nickname, line.command, line.first), ("ann", "PRIVMSG", "#void"));
            ViewerCommand::parse(line.last)
        };
        for message in ["2", " #2 ", "!2", "!VOTE 2", "2 \u{E0000}"] {
            assert_eq!(heard(message), Some(ViewerCommand::Vote(2)), "{message}");
        }
        for message in
            ["2 is bad", "-1", "99999999999999999999999", "!law", "", &format!("!law {}", "x".repeat(121))]
        {
            assert_eq!(heard(message), None, "{message}");
        }
        assert_eq!(
            heard("!law Plant\u{E0068}\u{202E} trees."),
            Some(ViewerCommand::Suggest("Plant trees.".into()))
        );
        let Some(ViewerCommand::Suggest(law)) = heard("!law Eat :cake\x1b[2J <b>now</b>") else { panic!() };
        assert!(law.starts_with("Eat :cake") && law.ends_with("<b>now</b>") && !law.contains('\x1b'));
    }
}
