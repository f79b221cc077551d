//! Who may ask what, and how often.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::{ConnectInfo, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::api::Refusal;
use super::door::Peer;
use super::{Server, WebSettings};
use crate::sync::lock;

const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'";
const MOST_PEERS_REMEMBERED: usize = 10_000;

/// Whether a request came with the token.
#[derive(Clone, Copy)]
pub struct IsArchitect(pub bool);

pub struct Guard {
    token: String,
    hosts: Vec<String>,
    is_on_loopback: bool,
    requests: Limiter,
    commands: Limiter,
}

impl Guard {
    pub fn new(settings: &WebSettings, address: SocketAddr) -> Self {
        Self {
            token: settings.token.clone(),
            hosts: settings.hosts.clone(),
            is_on_loopback: address.ip().is_loopback(),
            requests: Limiter::new(500, Duration::from_millis(20)),
            commands: Limiter::new(30, Duration::from_millis(500)),
        }
    }

    fn admit(&self, request: &Request, peer: IpAddr) -> Result<IsArchitect, Refusal> {
        let refuse = |status, why: &str| Err(Refusal(status, why.into()));
        let text =
            |name| request.headers().get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
        let too_many = || refuse(StatusCode::TOO_MANY_REQUESTS, "Too many requests. Wait a few seconds.");
        if !self.requests.allows(peer) {
            return too_many();
        }

        // A stranger's name that resolves to this machine would make their page one of ours.
        let authority = text(header::HOST).unwrap_or_default();
        let host = authority
            .parse::<Authority>()
            .map(|authority| authority.host().to_lowercase())
            .unwrap_or_default();
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>().ok();
        let is_local_name = host == "localhost" || address.is_some_and(|address| address.is_loopback());
        if !is_local_name
            && address.is_none()
            && !self.hosts.iter().any(|known| known.eq_ignore_ascii_case(&host))
        {
            return refuse(
                StatusCode::FORBIDDEN,
                "This server does not go by that name. Start it with --web-host NAME.",
            );
        }
        if text(header::ORIGIN).is_some_and(|origin| {
            origin.split_once("://").is_none_or(|(_, from)| !from.eq_ignore_ascii_case(authority))
        }) {
            return refuse(StatusCode::FORBIDDEN, "Pages from other sites may not use this server.");
        }

        let in_query = request
            .uri()
            .query()
            .and_then(|query| query.split('&').find_map(|pair| pair.strip_prefix("token=")));
        let given = text(header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer ")).or(in_query);
        let is_architect = given.is_some_and(|given| given.as_bytes().ct_eq(self.token.as_bytes()).into());
        let is_reading = matches!(*request.method(), Method::GET | Method::HEAD);
        // The page's own files hold nothing of the world, and must load before it can send a token.
        let is_open = is_reading
            && (!request.uri().path().starts_with("/api/") || (self.is_on_loopback && is_local_name));
        if !is_architect && !is_open {
            return refuse(
                StatusCode::UNAUTHORIZED,
                "This needs the token. Open the link that the program printed when it started.",
            );
        }
        if !is_reading && !self.commands.allows(peer) {
            return too_many();
        }
        Ok(IsArchitect(is_architect))
    }
}

pub async fn check(
    State(server): State<Arc<Server>>,
    ConnectInfo(Peer(peer)): ConnectInfo<Peer>,
    mut request: Request,
    next: Next,
) -> Response {
    let mut response = match server.guard.admit(&request, peer) {
        Ok(is_architect) => {
            request.extensions_mut().insert(is_architect);
            next.run(request).await
        }
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// For each peer, a burst and then one request in each interval.
struct Limiter {
    burst: u32,
    interval: Duration,
    /// When each peer will have paid for all that it has asked.
    debts: Mutex<HashMap<IpAddr, Instant>>,
}

impl Limiter {
    fn new(burst: u32, interval: Duration) -> Self {
        Self { burst, interval, debts: Mutex::default() }
    }

    fn allows(&self, peer: IpAddr) -> bool {
        let (mut debts, now) = (lock(&self.debts), Instant::now());
        if debts.len() >= MOST_PEERS_REMEMBERED {
            debts.retain(|_, paid| *paid > now);
        }
        let paid = debts.get(&peer).map_or(now, |paid| now.max(*paid)) + self.interval;
        let is_allowed = paid <= now + self.interval * self.burst;
        if is_allowed {
            debts.insert(peer, paid);
        }
        is_allowed
    }
}
