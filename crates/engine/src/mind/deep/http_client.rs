//! Sends GET requests to the hosts that the user has allowed. A deep ruler has no other access to the
//! outside.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use reqwest::{Client, Url, redirect};

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_BODY_BYTES: usize = 16 << 10;

/// A host with no port allows the default ports of HTTP and HTTPS.
#[derive(Debug, Clone, PartialEq)]
pub struct AllowedHost {
    host: String,
    port: Option<u16>,
}

impl FromStr for AllowedHost {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        // A scheme with no default port, so that any port that is typed is kept.
        let url = Url::parse(&format!("host://{}", typed.trim().to_lowercase())).ok();
        let bare = url.filter(|url| {
            url.path().is_empty() && url.username().is_empty() && !typed.contains(['*', '?', '#'])
        });
        // Normalizes the host as an HTTP URL does, with an accented name in punycode.
        let host =
            |url: &Url| Some(Url::parse(&format!("http://{}", url.host_str()?)).ok()?.host_str()?.into());
        (bare.and_then(|url| Some(Self { host: host(&url)?, port: url.port() })))
            .ok_or("give a host and maybe a port, such as example.org or 127.0.0.1:8000")
    }
}

impl fmt::Display for AllowedHost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

#[derive(Default)]
pub struct AllowlistClient(pub Vec<AllowedHost>);

impl AllowlistClient {
    pub(super) fn hosts(&self) -> Vec<String> {
        self.0.iter().map(AllowedHost::to_string).collect()
    }

    pub(super) fn allowed_url(&self, url: &str) -> Option<Url> {
        let url = Url::parse(url).ok()?;
        let is_plain =
            matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none();
        let is_match = |allowed: &AllowedHost| {
            url.host_str() == Some(&allowed.host)
                && allowed.port.map_or(url.port().is_none(), |port| url.port_or_known_default() == Some(port))
        };
        (is_plain && self.0.iter().any(is_match)).then_some(url)
    }

    /// Returns the start of the body, or the reason for a failure. A redirect could lead anywhere, so none is
    /// followed.
    pub(super) async fn fetch(&self, url: Url) -> Result<String, String> {
        let no_answer = |_| "the address did not answer".to_owned();
        let client = Client::builder()
            .redirect(redirect::Policy::none())
            .no_proxy()
            .timeout(TIMEOUT)
            .build()
            .map_err(no_answer)?;
        let mut response = client.get(url).send().await.map_err(no_answer)?;
        if !response.status().is_success() {
            return Err(format!("the address answered with HTTP {}", response.status().as_u16()));
        }
        let mut body = Vec::new();
        while body.len() < MAX_BODY_BYTES
            && let Some(chunk) = response.chunk().await.map_err(no_answer)?
        {
            body.extend_from_slice(&chunk);
        }
        body.truncate(MAX_BODY_BYTES);
        Ok(String::from_utf8_lossy(&body).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_host_and_port_are_allowed() {
        let http_client = AllowlistClient(
            ["Library.example", "127.0.0.1:8000", "bücher.example"].map(|host| host.parse().unwrap()).into(),
        );
        for url in [
            "https://library.example/a",
            "http://LIBRARY.example",
            "http://127.0.0.1:8000/?q",
            "http://bücher.example",
        ] {
            assert!(http_client.allowed_url(url).is_some(), "{url}");
        }
        for url in [
            "http://library.example:81",
            "http://library.example.other.example",
            "http://library.example@other.example",
            "http://me@library.example",
            "ftp://library.example",
            "file:///notes.txt",
            "http://127.0.0.1",
            "http://127.0.0.1:8001",
        ] {
            assert!(http_client.allowed_url(url).is_none(), "{url}");
        }
        for typed in ["", "*", "http://library.example", "library.example/path"] {
            assert!(typed.parse::<AllowedHost>().is_err(), "{typed}");
        }
    }
}
