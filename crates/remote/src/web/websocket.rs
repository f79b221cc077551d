//! Pushes the state to WebSocket clients. Each message is the whole state, serialized once for all of
//! them, so a slow client just skips messages and one that reconnects has nothing to catch up on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Extension;
use axum::extract::State;
use axum::extract::ws::{Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::Response;
use gilded_void_core::history::PRAYER_WAIT;
use tokio::sync::watch;

use super::WebState;
use super::access_control::IsArchitect;
use super::api::ApiError;
use crate::{AttendanceGuard, RemoteState, blocking};

/// Below the connection limit, so that watchers cannot crowd out commands.
const MAX_WATCHERS: usize = 400;
const PUBLISH_INTERVAL: Duration = Duration::from_millis(500);
/// An unchanged state is sent this often, so that both ends can tell that the other is there.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// Small, because clients send no data on this socket.
const MAX_INCOMING_BYTES: usize = 1_024;

pub struct StateBroadcast(watch::Sender<Utf8Bytes>);

impl StateBroadcast {
    pub fn start(remote: Arc<RemoteState>) -> Self {
        let broadcast = watch::Sender::new(Utf8Bytes::default());
        tokio::spawn(publish(remote, broadcast.clone()));
        Self(broadcast)
    }
}

async fn publish(remote: Arc<RemoteState>, broadcast: watch::Sender<Utf8Bytes>) {
    let mut last_sent = Instant::now();
    loop {
        // Poll faster while there is no state, so that the first watcher gets one soon.
        let delay = if broadcast.borrow().is_empty() { PUBLISH_INTERVAL / 5 } else { PUBLISH_INTERVAL };
        tokio::time::sleep(delay).await;
        if broadcast.receiver_count() == 0 {
            // Clear the state, which would be stale by the time the next watcher connects.
            broadcast.send_replace(Utf8Bytes::default());
        } else if let Ok(state) =
            blocking(&remote, |remote| Ok(super::state_json::of(remote)?.to_string())).await
            && (broadcast.borrow().as_str() != state || last_sent.elapsed() >= HEARTBEAT)
        {
            broadcast.send_replace(state.into());
            last_sent = Instant::now();
        }
    }
}

pub async fn connect(
    State(server): State<Arc<WebState>>,
    Extension(IsArchitect(is_architect)): Extension<IsArchitect>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, ApiError> {
    if server.broadcast.0.receiver_count() >= MAX_WATCHERS {
        return Err(ApiError(
            StatusCode::SERVICE_UNAVAILABLE,
            "Too many are watching. Try again later.".into(),
        ));
    }
    let (broadcast, attendance) =
        (server.broadcast.0.subscribe(), is_architect.then(|| AttendanceGuard::new(&server.remote.engine)));
    let upgrade = upgrade
        .max_message_size(MAX_INCOMING_BYTES)
        .max_frame_size(MAX_INCOMING_BYTES)
        .read_buffer_size(MAX_INCOMING_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        relay(socket, broadcast).await;
        // A page that reloads, or a phone that looks away, is back in time for a prayer.
        tokio::time::sleep(if is_architect { PRAYER_WAIT } else { Duration::ZERO }).await;
        drop(attendance);
    }))
}

async fn relay(mut socket: WebSocket, mut broadcast: watch::Receiver<Utf8Bytes>) {
    broadcast.mark_changed();
    // A sleeping phone's socket accepts writes for a long time, so only a pong shows that it is there.
    let (mut ping_timer, mut last_received) =
        (tokio::time::interval_at((Instant::now() + HEARTBEAT).into(), HEARTBEAT), Instant::now());
    loop {
        let message = tokio::select! {
            Ok(()) = broadcast.changed() => Message::Text(broadcast.borrow_and_update().clone()),
            _ = ping_timer.tick() => Message::Ping(Default::default()),
            received = socket.recv() => {
                let Some(Ok(_)) = received else { return };
                last_received = Instant::now();
                continue;
            }
        };
        let is_blank = matches!(&message, Message::Text(state) if state.is_empty());
        if last_received.elapsed() >= 3 * HEARTBEAT || (!is_blank && socket.send(message).await.is_err()) {
            return;
        }
    }
}
