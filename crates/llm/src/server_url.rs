//! Parses a server's address as people type it.

use std::fmt;

use gilded_void_text::one_line;
use reqwest::Url;

use super::BackendError;

/// A server's base address, with no secret in it and no trailing slash.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ServerUrl(Url);

impl ServerUrl {
    /// With no scheme, an address means HTTP, on `default_port` unless it names one.
    pub fn parse(address: &str, default_port: u16) -> Result<Self, BackendError> {
        let address = address.trim().trim_matches(['"', '\'']).trim();
        let bad = |why: &str| {
            BackendError::Misconfigured(format!(
                "the server address {why}. Write it like http://127.0.0.1:{default_port}"
            ))
        };
        // Checked before anything is echoed: the address is stored in the world and shown on screen.
        if address.contains(['@', '?', '#']) {
            return Err(bad(
                "holds a password or a query, which would be stored; put a key in OPENAI_API_KEY",
            ));
        }
        let with_scheme = if address.contains("://") {
            address.to_owned()
        } else {
            let (host, path) = address.split_once('/').unwrap_or((address, ""));
            let host = match host.rsplit_once(':') {
                _ if host.parse::<std::net::Ipv6Addr>().is_ok() => format!("[{host}]:{default_port}"),
                Some(("", port)) => format!("127.0.0.1:{port}"),
                Some((_, port)) if !port.ends_with(']') => host.to_owned(),
                _ if host.is_empty() => format!("127.0.0.1:{default_port}"),
                _ => format!("{host}:{default_port}"),
            };
            format!("http://{host}/{path}")
        };
        let mut url = (Url::parse(&with_scheme).ok())
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| bad(&format!("`{}` is not valid", one_line(address))))?;
        // These mean "listen everywhere", and not every system can connect to them.
        let loopback = match url.host_str() {
            Some("0.0.0.0") => Some("127.0.0.1"),
            Some("[::]") => Some("[::1]"),
            _ => None,
        };
        if loopback.is_some() {
            url.set_host(loopback).map_err(|_| bad("is not valid"))?;
        }
        Ok(Self(url))
    }

    /// The scheme, host and port, which together say who receives a key.
    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// Drops each ending in turn from the path, since people paste the address of one endpoint.
    pub(super) fn without_endings(mut self, endings: &[&str]) -> Self {
        let path = self.0.path().trim_end_matches('/');
        let base =
            endings.iter().fold(path, |path, ending| path.strip_suffix(ending).unwrap_or(path)).to_owned();
        self.0.set_path(&base);
        self
    }

    /// Where the endpoints of an OpenAI-compatible API are: under `/v1`, unless the path names a version.
    pub(super) fn openai_base(&self) -> String {
        let base = self.clone().without_endings(&["/chat/completions", "/models"]);
        let is_version =
            |part: &str| part.strip_prefix('v').is_some_and(|it| it.starts_with(char::is_numeric));
        let is_complete = base.0.path().split('/').any(is_version);
        format!("{base}{}", if is_complete { "" } else { "/v1" })
    }

    pub(super) fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub fn is_loopback(&self) -> bool {
        matches!(self.0.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
    }
}

impl fmt::Display for ServerUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_ollama_reads_them() {
        for (typed, expected) in [
            ("", "http://127.0.0.1:11434"),
            (" \"0.0.0.0\" ", "http://127.0.0.1:11434"),
            (":9000", "http://127.0.0.1:9000"),
            ("box", "http://box:11434"),
            ("box:80", "http://box"),
            ("http://box", "http://box"),
            ("https://box/llm/", "https://box/llm"),
            ("::", "http://[::1]:11434"),
            ("[::1]", "http://[::1]:11434"),
            ("[::1]:7", "http://[::1]:7"),
        ] {
            assert_eq!(ServerUrl::parse(typed, 11434).unwrap().to_string(), expected);
        }
    }

    #[test]
    fn an_api_is_found_from_any_address_that_its_docs_give() {
        for (typed, base) in [
            ("box:1", "http://box:1/v1"),
            ("https://box/v1/chat/completions", "https://box/v1"),
            ("https://box/api", "https://box/api/v1"),
            ("https://box/api/v1/", "https://box/api/v1"),
            ("https://box/v1beta/openai/", "https://box/v1beta/openai"),
        ] {
            assert_eq!(ServerUrl::parse(typed, 1).unwrap().openai_base(), base);
        }
    }

    #[test]
    fn a_bad_address_is_refused_without_echoing_a_secret() {
        for typed in ["http://me:hunter2@box", "http://box?key=hunter2", "ftp://box", "box:99999"] {
            let error = ServerUrl::parse(typed, 1).unwrap_err().to_string();
            assert!(error.contains("Write it like") && !error.contains("hunter2"), "{error}");
        }
    }
}
