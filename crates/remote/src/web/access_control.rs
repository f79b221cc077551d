//! Checks each request's rate, host, origin and token, and adds security headers to the response.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZero;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use governor::{DefaultKeyedRateLimiter, Quota};
use subtle::ConstantTimeEq;

use super::api::ApiError;
use super::listener::PeerAddress;
use super::{WebSettings, WebState};

const CSP: &str =
    "default-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'";
/// Only the 3D viewer may compile WebAssembly.
const VIEWER_CSP: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:; connect-src 'self'; \
                          base-uri 'none'; frame-ancestors 'none'";
const REQUEST_QUOTA: Quota =
    Quota::per_second(NonZero::new(50).unwrap()).allow_burst(NonZero::new(500).unwrap());
const COMMAND_QUOTA: Quota =
    Quota::per_second(NonZero::new(2).unwrap()).allow_burst(NonZero::new(30).unwrap());
const MAX_TRACKED_PEERS: usize = 10_000;

/// Whether a request came with the token.
#[derive(Clone, Copy)]
pub struct IsArchitect(pub bool);

pub struct AccessControl {
    token: String,
    hosts: Vec<String>,
    is_on_loopback: bool,
    requests: RateLimiter,
    commands: RateLimiter,
}

impl AccessControl {
    pub fn new(settings: &WebSettings, address: SocketAddr) -> Self {
        Self {
            token: settings.token.clone(),
            hosts: settings.hosts.clone(),
            is_on_loopback: address.ip().is_loopback(),
            requests: RateLimiter::new(REQUEST_QUOTA),
            commands: RateLimiter::new(COMMAND_QUOTA),
        }
    }

    fn admit(&self, request: &Request, peer: IpAddr) -> Result<IsArchitect, ApiError> {
        let refuse = |status, why: &str| Err(ApiError(status, why.into()));
        let text =
            |name| request.headers().get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
        let too_many = || refuse(StatusCode::TOO_MANY_REQUESTS, "Too many requests. Wait a few seconds.");
        if !self.requests.allows(peer) {
            return too_many();
        }

        // Stops DNS rebinding: a foreign name that resolves to this machine would count as the same origin.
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
    State(server): State<Arc<WebState>>,
    ConnectInfo(PeerAddress(peer)): ConnectInfo<PeerAddress>,
    mut request: Request,
    next: Next,
) -> Response {
    let policy = if request.uri().path() == super::VIEWER_PATH { VIEWER_CSP } else { CSP };
    let mut response = match server.access.admit(&request, peer) {
        Ok(is_architect) => {
            request.extensions_mut().insert(is_architect);
            next.run(request).await
        }
        Err(error) => error.into_response(),
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Allows each peer a burst of requests, and then a steady rate.
struct RateLimiter(DefaultKeyedRateLimiter<IpAddr>);

impl RateLimiter {
    fn new(quota: Quota) -> Self {
        Self(DefaultKeyedRateLimiter::keyed(quota))
    }

    fn allows(&self, peer: IpAddr) -> bool {
        if self.0.len() >= MAX_TRACKED_PEERS {
            self.0.retain_recent();
        }
        self.0.check_key(&peer).is_ok()
    }
}
