//! Parses the address of a chat.

use std::fmt;
use std::str::FromStr;

const TWITCH_HOST: &str = "irc.chat.twitch.tv";
const PLAIN_PORT: u16 = 6667;
const TLS_PORT: u16 = 6697;
const USAGE: &str = "give twitch:CHANNEL, irc://HOST:PORT/CHANNEL or ircs://HOST:PORT/CHANNEL";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChatAddress {
    pub(super) host: String,
    pub(super) port: u16,
    pub(super) has_tls: bool,
    /// In lower case, with its `#`.
    pub(super) channel: String,
}

impl ChatAddress {
    /// Twitch lets this kind of name read with no account. Other servers allow only nine characters.
    pub(super) fn new_nickname(&self) -> String {
        let number = fastrand::u32(10_000..100_000);
        if self.host == TWITCH_HOST { format!("justinfan{number}") } else { format!("void{number}") }
    }
}

impl FromStr for ChatAddress {
    type Err = &'static str;

    fn from_str(input: &str) -> Result<Self, Self::Err> {
        let url = url::Url::parse(input.trim()).map_err(|_| USAGE)?;
        let host = url.host_str().map(|host| host.trim_matches(['[', ']']));
        let (host, has_tls) = match (url.scheme(), host) {
            ("twitch", None) | ("https", Some("twitch.tv" | "www.twitch.tv")) => (TWITCH_HOST, true),
            ("irc", Some(host)) => (host, false),
            ("ircs", Some(host)) => (host, true),
            _ => return Err(USAGE),
        };
        let name = url.fragment().unwrap_or(url.path().trim_matches('/')).to_lowercase();
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        {
            return Err("name the channel in letters, digits and underscores, as in twitch:my_channel");
        }
        let port = url.port().unwrap_or(if has_tls { TLS_PORT } else { PLAIN_PORT });
        Ok(Self { host: host.into(), port, has_tls, channel: format!("#{name}") })
    }
}

impl fmt::Display for ChatAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}:{}", self.channel, self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_names_twitch_or_a_server_and_cannot_smuggle_a_command() {
        let parse = |input: &str| input.parse::<ChatAddress>().map(|it| (it.to_string(), it.has_tls));
        for input in ["twitch:My_Show", "twitch:#my_show", "https://www.twitch.tv/my_show"] {
            assert_eq!(parse(input), Ok(("#my_show at irc.chat.twitch.tv:6697".into(), true)));
        }
        assert_eq!(parse("irc://[::1]:7000/#void"), Ok(("#void at ::1:7000".into(), false)));
        assert!(
            ["my_show", "twitch:", "twitch:a b", "twitch:a,b", "irc:void"]
                .iter()
                .all(|input| parse(input).is_err())
        );
        assert!("twitch:a".parse::<ChatAddress>().unwrap().new_nickname().starts_with("justinfan"));
    }
}
