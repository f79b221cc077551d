//! Polling for updates, and passing on those from the admin.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use teloxide::prelude::*;
use teloxide::types::{AllowedUpdate, CallbackQueryId, UpdateKind};

use super::commands::{self, Reply};
use super::line::{Fault, Line, Way, back_off};
use super::outbox::Outbox;
use crate::remote::{Station, blocking};

/// The library gives up on any request after 17.
const POLL_SECONDS: u32 = 10;
/// For a server that answers at once when it has nothing.
const LEAST_BETWEEN_POLLS: Duration = Duration::from_millis(250);

pub async fn listen(
    line: Arc<Line>,
    station: Arc<Station>,
    outbox: Outbox,
    contact: crossbeam_channel::Sender<()>,
) {
    let (mut offset, mut failures, mut contact) = (None, 0, Some(contact));
    loop {
        // The first must not wait, or a working line would look dead until it ended. Only a poll that
        // waits can show that a fault is over: a short one slips past proxies and rival pollers.
        let wait = if contact.is_some() { 0 } else { POLL_SECONDS };
        let mut poll = line
            .bot
            .get_updates()
            .timeout(wait)
            .allowed_updates([AllowedUpdate::Message, AllowedUpdate::CallbackQuery]);
        poll.offset = offset;
        let rest = tokio::time::sleep(LEAST_BETWEEN_POLLS);
        match poll.await.map_err(|error| line.classify(&error)) {
            Ok(updates) => {
                line.worked(Way::Hearing);
                failures = 0;
                for update in updates {
                    offset = i32::try_from(update.id.0).ok().and_then(|id| id.checked_add(1));
                    take(&line, &station, &outbox, update).await;
                }
                contact = None;
                rest.await;
            }
            Err(fault) => {
                line.failed(Way::Hearing, &fault);
                contact = None;
                if fault == Fault::BadToken {
                    return;
                }
                back_off(&fault, failures).await;
                failures += 1;
            }
        }
    }
}

async fn take(line: &Line, station: &Arc<Station>, outbox: &Outbox, update: Update) {
    let source = format!("telegram {} {}", line.fingerprint, update.id.0);
    // Read as plain JSON, because the library discards an update that lacks a field of no use here.
    let update = match update.kind {
        UpdateKind::Error(raw) => raw,
        _ => serde_json::to_value(&update).unwrap_or_default(),
    };
    let (message, press) = (&update["message"], &update["callback_query"]);
    let is_admins = |part: &Value| part["from"]["id"].as_i64() == Some(line.admin);
    let reply = if let Some(text) = message["text"].as_str().filter(|_| is_admins(message)) {
        let Some(text) = for_this_bot(line, text).await else { return };
        blocking(station, move |station| commands::obey(station, &text, &source)).await
    } else if let Some(data) = press["data"].as_str().filter(|_| is_admins(press)) {
        // This only stops the button's spinner, so nothing waits for it.
        let id = CallbackQueryId(press["id"].as_str().unwrap_or_default().into());
        tokio::spawn(line.bot.answer_callback_query(id).into_future());
        let data = data.to_owned();
        blocking(station, move |station| super::buttons::press(station, &data, &source)).await
    } else {
        return;
    };
    let chat = message["chat"]["id"].as_i64().unwrap_or(line.admin);
    match reply {
        Ok(Reply::Words(words)) => outbox.say(chat, &words),
        Ok(Reply::Charts(charts)) => outbox.show(chat, charts),
        Ok(Reply::AlreadyGiven) => {}
        Err(error) => outbox.say(chat, &format!("{error:#}")),
    }
}

/// The text without any `@name` on its command, unless that names another bot.
async fn for_this_bot(line: &Line, text: &str) -> Option<String> {
    let (command, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    let Some((command, name)) = command.split_once('@') else { return Some(text.into()) };
    let own_name = line.bot.get_me().await.ok().and_then(|me| me.user.username);
    own_name.is_none_or(|own| own.eq_ignore_ascii_case(name)).then(|| format!("{command}{rest}"))
}
