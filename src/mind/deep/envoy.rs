//! A deep ruler's only way out of the world: a GET to a host that the user has named.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use reqwest::{Client, Url, redirect};

const TIMEOUT: Duration = Duration::from_secs(10);
const MOST_BYTES: usize = 16 << 10;

/// With no port, it stands for those of HTTP and HTTPS.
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
        // As the web spells it, with an accented name in punycode.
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
pub struct Envoy(pub Vec<AllowedHost>);

impl Envoy {
    pub(super) fn hosts(&self) -> Vec<String> {
        self.0.iter().map(AllowedHost::to_string).collect()
    }

    pub(super) fn admit(&self, url: &str) -> Option<Url> {
        let url = Url::parse(url).ok()?;
        let is_plain =
            matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none();
        let is_at = |allowed: &AllowedHost| {
            url.host_str() == Some(&allowed.host)
                && allowed.port.map_or(url.port().is_none(), |port| url.port_or_known_default() == Some(port))
        };
        (is_plain && self.0.iter().any(is_at)).then_some(url)
    }

    /// The start of the text there, or why there is none. A redirect could lead anywhere, so none is followed.
    pub(super) async fn fetch(&self, url: Url) -> Result<String, String> {
        let silent = |_| "the address did not answer".to_owned();
        let client = Client::builder()
            .redirect(redirect::Policy::none())
            .no_proxy()
            .timeout(TIMEOUT)
            .build()
            .map_err(silent)?;
        let mut response = client.get(url).send().await.map_err(silent)?;
        if !response.status().is_success() {
            return Err(format!("the address answered with HTTP {}", response.status().as_u16()));
        }
        let mut body = Vec::new();
        while body.len() < MOST_BYTES
            && let Some(chunk) = response.chunk().await.map_err(silent)?
        {
            body.extend_from_slice(&chunk);
        }
        body.truncate(MOST_BYTES);
        Ok(String::from_utf8_lossy(&body).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_host_and_port_are_admitted() {
        let envoy = Envoy(
            ["Library.example", "127.0.0.1:8000", "bücher.example"].map(|host| host.parse().unwrap()).into(),
        );
        for url in [
            "https://library.example/a",
            "http://LIBRARY.example",
            "http://127.0.0.1:8000/?q",
            "http://bücher.example",
        ] {
            assert!(envoy.admit(url).is_some(), "{url}");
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
            assert!(envoy.admit(url).is_none(), "{url}");
        }
        for typed in ["", "*", "http://library.example", "library.example/path"] {
            assert!(typed.parse::<AllowedHost>().is_err(), "{typed}");
        }
    }
}
