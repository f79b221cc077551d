//! The WebSocket. Each message is the whole state, written once for all clients, so a slow one
//! only skips some and a returning one has nothing to catch up on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Extension;
use axum::extract::State;
use axum::extract::ws::{Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::Response;
use tokio::sync::watch;

use super::Server;
use super::api::Refusal;
use super::guard::IsArchitect;
use crate::remote::{Presence, Station, blocking};

/// Fewer than the connections, so that watchers cannot crowd out commands.
const MOST_WATCHERS: usize = 400;
const INTERVAL: Duration = Duration::from_millis(500);
/// An unchanged state is sent this often, so that both ends can tell that the other is there.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// Clients have nothing to say here.
const MOST_BYTES_HEARD: usize = 1_024;

pub struct Feed(watch::Sender<Utf8Bytes>);

impl Feed {
    pub fn start(station: Arc<Station>) -> Self {
        let feed = watch::Sender::new(Utf8Bytes::default());
        tokio::spawn(publish(station, feed.clone()));
        Self(feed)
    }
}

async fn publish(station: Arc<Station>, feed: watch::Sender<Utf8Bytes>) {
    let mut last_sent = Instant::now();
    loop {
        // The first watcher has nothing to look at yet.
        let rest = if feed.borrow().is_empty() { INTERVAL / 5 } else { INTERVAL };
        tokio::time::sleep(rest).await;
        if feed.receiver_count() == 0 {
            // The next watcher must not be shown this.
            feed.send_replace(Utf8Bytes::default());
        } else if let Ok(state) =
            blocking(&station, |station| Ok(super::state::of(station)?.to_string())).await
            && (feed.borrow().as_str() != state || last_sent.elapsed() >= HEARTBEAT)
        {
            feed.send_replace(state.into());
            last_sent = Instant::now();
        }
    }
}

pub async fn connect(
    State(server): State<Arc<Server>>,
    Extension(IsArchitect(is_architect)): Extension<IsArchitect>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Refusal> {
    if server.feed.0.receiver_count() >= MOST_WATCHERS {
        return Err(Refusal(
            StatusCode::SERVICE_UNAVAILABLE,
            "Too many are watching. Try again later.".into(),
        ));
    }
    let (feed, presence) =
        (server.feed.0.subscribe(), is_architect.then(|| Presence::new(&server.station.board)));
    let upgrade = upgrade
        .max_message_size(MOST_BYTES_HEARD)
        .max_frame_size(MOST_BYTES_HEARD)
        .read_buffer_size(MOST_BYTES_HEARD);
    Ok(upgrade.on_upgrade(async move |socket| {
        relay(socket, feed).await;
        drop(presence);
    }))
}

async fn relay(mut socket: WebSocket, mut feed: watch::Receiver<Utf8Bytes>) {
    feed.mark_changed();
    // A sleeping phone's socket takes writes for a long time, so only an answer shows that it is there.
    let (mut roll_call, mut last_heard) =
        (tokio::time::interval_at((Instant::now() + HEARTBEAT).into(), HEARTBEAT), Instant::now());
    loop {
        let message = tokio::select! {
            Ok(()) = feed.changed() => Message::Text(feed.borrow_and_update().clone()),
            _ = roll_call.tick() => Message::Ping(Default::default()),
            heard = socket.recv() => {
                let Some(Ok(_)) = heard else { return };
                last_heard = Instant::now();
                continue;
            }
        };
        let is_blank = matches!(&message, Message::Text(state) if state.is_empty());
        if last_heard.elapsed() >= 3 * HEARTBEAT || (!is_blank && socket.send(message).await.is_err()) {
            return;
        }
    }
}
