//! Serves the web page and its JSON API. `docs/remote.md` documents the routes.

mod access_control;
mod api;
mod history_api;
mod listener;
mod state_json;
mod viewer_files;
mod websocket;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::response::Redirect;
use axum::routing::{get, post};

pub use viewer_files::{ViewerSource, viewer_files};

use self::access_control::AccessControl;
use self::api::ApiError;
use self::listener::{LimitedListener, PeerAddress};
use super::RemoteState;

const VIEWER_PATH: &str = "/3d/";
/// Room for the longest decree with every character escaped.
const MAX_BODY_BYTES: usize = 16 << 10;

macro_rules! files {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../../../web/", $name)))),+] };
}

const FILES: [(&str, &str); 17] = files![
    "index.html",
    "theme.css",
    "observer.css",
    "architect.js",
    "cards.js",
    "chronicle.js",
    "connection.js",
    "dom.js",
    "facts.js",
    "fallback.js",
    "mind.css",
    "mind.js",
    "island.js",
    "observer.js",
    "prayer.js",
    "views.js",
    "words.js"
];

pub struct WebSettings {
    pub listener: TcpListener,
    pub token: String,
    /// Names by which the page may be reached, besides `localhost` and addresses.
    pub hosts: Vec<String>,
    /// The files of the 3D viewer, or how to get them.
    pub viewer: Result<Vec<(&'static str, Bytes)>, String>,
}

impl WebSettings {
    /// The token is in the fragment, which a browser never sends.
    pub fn link(&self) -> std::io::Result<String> {
        Ok(format!("{}#token={}", self.address()?, self.token))
    }

    pub fn viewer_address(&self) -> std::io::Result<String> {
        Ok(self.address()? + VIEWER_PATH.trim_start_matches('/'))
    }

    pub fn address(&self) -> std::io::Result<String> {
        let address = self.listener.local_addr()?;
        let host = match self.hosts.first().filter(|_| !address.ip().is_loopback()) {
            Some(name) => format!("{name}:{}", address.port()),
            None if address.ip().is_unspecified() => format!("localhost:{}", address.port()),
            None => address.to_string(),
        };
        Ok(format!("http://{host}/"))
    }
}

struct WebState {
    remote: Arc<RemoteState>,
    access: AccessControl,
    broadcast: websocket::StateBroadcast,
}

/// Starts serving on the current runtime, until that is shut down.
pub(super) fn serve(settings: &WebSettings, remote: &Arc<RemoteState>) -> anyhow::Result<()> {
    let listener = settings.listener.try_clone()?;
    listener.set_nonblocking(true)?;
    let address: SocketAddr = listener.local_addr()?;
    let server = Arc::new(WebState {
        remote: remote.clone(),
        access: AccessControl::new(settings, address),
        broadcast: websocket::StateBroadcast::start(remote.clone()),
    });

    let mut routes = Router::new()
        .route("/api/state", get(api::state))
        .route("/api/events", get(api::events))
        .route("/api/access", get(api::access))
        .route("/api/chronicle", get(history_api::chronicle))
        .route("/api/ancestors", get(history_api::ancestors))
        .route("/api/history", get(history_api::index))
        .route("/api/history/{piece}", get(history_api::piece))
        .route(VIEWER_PATH.trim_end_matches('/'), get(Redirect::temporary(VIEWER_PATH)))
        .route("/api/commands", post(api::command))
        .route("/api/live", get(websocket::connect));
    let page = FILES.into_iter().map(|(name, text)| (format!("/{name}"), Bytes::from(text)));
    let viewer =
        settings.viewer.iter().flatten().map(|(name, bytes)| (format!("{VIEWER_PATH}{name}"), bytes.clone()));
    for (path, bytes) in page.chain(viewer) {
        let kind = match path.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            _ => "application/octet-stream",
        };
        routes =
            routes.route(path.trim_end_matches("index.html"), get(([(header::CONTENT_TYPE, kind)], bytes)));
    }
    if settings.viewer.is_err() {
        routes = routes.route(VIEWER_PATH, get(Redirect::temporary("/?why=missing")));
    }
    let routes = routes
        .fallback(async || {
            ApiError(
                StatusCode::NOT_FOUND,
                "There is nothing here. The page is at /, and its state at /api/state.".into(),
            )
        })
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(axum::middleware::from_fn_with_state(server.clone(), access_control::check))
        .with_state(server);
    let listener = LimitedListener::new(tokio::net::TcpListener::from_std(listener)?);
    tokio::spawn(
        axum::serve(listener, routes.into_make_service_with_connect_info::<PeerAddress>()).into_future(),
    );
    Ok(())
}
