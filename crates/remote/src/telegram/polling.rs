//! Polls Telegram for updates, and handles those from the admin.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use teloxide::prelude::*;
use teloxide::types::{AllowedUpdate, CallbackQueryId, UpdateKind};

use super::commands::{self, Reply};
use super::connection::{Direction, TelegramConnection, TelegramError, back_off};
use super::outbox::Outbox;
use crate::{RemoteState, blocking};

/// Must stay below teloxide's request timeout of 17 seconds.
const POLL_SECONDS: u32 = 10;
/// Avoids a busy loop with a server that answers at once when it has no updates.
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(250);

pub async fn poll_updates(
    connection: Arc<TelegramConnection>,
    remote: Arc<RemoteState>,
    outbox: Outbox,
    first_poll_tx: crossbeam_channel::Sender<()>,
) {
    let (mut offset, mut failures, mut first_poll_tx) = (None, 0, Some(first_poll_tx));
    loop {
        // The first poll is short, or a working connection would look dead until it ended. Only a long poll
        // can show that an error is over: a short one slips past proxies and rival pollers.
        let wait = if first_poll_tx.is_some() { 0 } else { POLL_SECONDS };
        let mut poll = connection
            .bot
            .get_updates()
            .timeout(wait)
            .allowed_updates([AllowedUpdate::Message, AllowedUpdate::CallbackQuery]);
        poll.offset = offset;
        let min_interval = tokio::time::sleep(MIN_POLL_INTERVAL);
        match poll.await.map_err(|error| connection.classify(&error)) {
            Ok(updates) => {
                connection.record_success(Direction::Receiving);
                failures = 0;
                for update in updates {
                    offset = i32::try_from(update.id.0).ok().and_then(|id| id.checked_add(1));
                    handle_update(&connection, &remote, &outbox, update).await;
                }
                first_poll_tx = None;
                min_interval.await;
            }
            Err(error) => {
                connection.record_failure(Direction::Receiving, &error);
                first_poll_tx = None;
                if error == TelegramError::BadToken {
                    return;
                }
                back_off(&error, failures).await;
                failures += 1;
            }
        }
    }
}

async fn handle_update(
    connection: &TelegramConnection,
    remote: &Arc<RemoteState>,
    outbox: &Outbox,
    update: Update,
) {
    let source = format!("telegram {} {}", connection.fingerprint, update.id.0);
    // Read as plain JSON, because teloxide discards an update that lacks a field, even one unused here.
    let update = match update.kind {
        UpdateKind::Error(raw) => raw,
        _ => serde_json::to_value(&update).unwrap_or_default(),
    };
    let (message, press) = (&update["message"], &update["callback_query"]);
    let is_admins = |part: &Value| part["from"]["id"].as_i64() == Some(connection.admin);
    let reply = if let Some(text) = message["text"].as_str().filter(|_| is_admins(message)) {
        let Some(text) = strip_bot_name(connection, text).await else { return };
        blocking(remote, move |remote| commands::handle_command(remote, &text, &source)).await
    } else if let Some(data) = press["data"].as_str().filter(|_| is_admins(press)) {
        // This only stops the button's spinner, so nothing waits for it.
        let id = CallbackQueryId(press["id"].as_str().unwrap_or_default().into());
        tokio::spawn(connection.bot.answer_callback_query(id).into_future());
        let data = data.to_owned();
        blocking(remote, move |remote| super::buttons::handle_press(remote, &data, &source)).await
    } else {
        return;
    };
    let chat = message["chat"]["id"].as_i64().unwrap_or(connection.admin);
    match reply {
        Ok(Reply::Text(text)) => outbox.send_text(chat, &text),
        Ok(Reply::Charts(charts)) => outbox.send_charts(chat, charts),
        Ok(Reply::Duplicate) => {}
        Err(error) => outbox.send_text(chat, &format!("{error:#}")),
    }
}

/// Strips any `@name` from the command. Returns `None` if it names another bot.
async fn strip_bot_name(connection: &TelegramConnection, text: &str) -> Option<String> {
    let (command, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    let Some((command, name)) = command.split_once('@') else { return Some(text.into()) };
    let own_name = connection.bot.get_me().await.ok().and_then(|me| me.user.username);
    own_name.is_none_or(|own| own.eq_ignore_ascii_case(name)).then(|| format!("{command}{rest}"))
}
