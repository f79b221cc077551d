//! Queues outgoing messages and sends them in order, with retries. Queuing never blocks.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use gilded_void_core::chart::Chart;
use teloxide::RequestError;
use teloxide::prelude::*;
use teloxide::types::{InlineKeyboardButton, InlineKeyboardMarkup, InputFile};
use tokio::sync::mpsc;

use super::chart_png;
use super::connection::{Direction, TelegramConnection, TelegramError, back_off};

const MAX_QUEUED: usize = 200;
/// Telegram's limit. We count UTF-16 units, to be safe.
const MAX_MESSAGE_LENGTH: usize = 4_096;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);

enum OutgoingMessage {
    /// With buttons, as `(label, data)`.
    Text(String, Vec<(String, String)>),
    Charts(Vec<Chart>),
}

#[derive(Clone)]
pub struct Outbox {
    connection: Arc<TelegramConnection>,
    queue: mpsc::Sender<(ChatId, OutgoingMessage)>,
    /// Counts the queued messages and the one being sent.
    undelivered: Arc<AtomicUsize>,
}

impl Outbox {
    pub fn start(connection: Arc<TelegramConnection>) -> Self {
        let (queue, mut waiting) = mpsc::channel(MAX_QUEUED);
        let outbox = Self { connection: connection.clone(), queue, undelivered: Arc::default() };
        let undelivered = outbox.undelivered.clone();
        tokio::spawn(async move {
            while let Some((chat, message)) = waiting.recv().await {
                deliver(&connection, chat, message).await;
                undelivered.fetch_sub(1, Ordering::Relaxed);
            }
        });
        outbox
    }

    pub fn send_text(&self, chat: i64, text: &str) {
        self.send_with_buttons(chat, text, Vec::new());
    }

    /// Splits a long text into several messages, with the buttons under the last.
    pub fn send_with_buttons(&self, chat: i64, text: &str, mut buttons: Vec<(String, String)>) {
        let mut parts = split(text).peekable();
        while let Some(part) = parts.next() {
            let buttons = if parts.peek().is_none() { std::mem::take(&mut buttons) } else { Vec::new() };
            self.enqueue(chat, OutgoingMessage::Text(part.into(), buttons));
        }
    }

    pub fn send_charts(&self, chat: i64, charts: Vec<Chart>) {
        self.enqueue(chat, OutgoingMessage::Charts(charts));
    }

    fn enqueue(&self, chat: i64, message: OutgoingMessage) {
        self.undelivered.fetch_add(1, Ordering::Relaxed);
        if self.queue.try_send((ChatId(chat), message)).is_err() {
            self.undelivered.fetch_sub(1, Ordering::Relaxed);
            self.connection.notify_once(
                "Telegram is far behind, so some messages are being dropped. The chronicle has everything.",
            );
        }
    }

    /// Waits briefly for the queue to drain, unless sending is failing.
    pub async fn flush(&self) {
        let drained = async {
            while self.undelivered.load(Ordering::Relaxed) > 0 && self.connection.can_send() {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        let _ = tokio::time::timeout(FLUSH_TIMEOUT, drained).await;
    }
}

async fn deliver(connection: &TelegramConnection, chat: ChatId, message: OutgoingMessage) {
    for failures in 0.. {
        let sent = match &message {
            OutgoingMessage::Text(text, buttons) if buttons.is_empty() => {
                connection.bot.send_message(chat, text).await
            }
            OutgoingMessage::Text(text, buttons) => {
                let rows = buttons.iter().map(|(label, data)| [InlineKeyboardButton::callback(label, data)]);
                connection.bot.send_message(chat, text).reply_markup(InlineKeyboardMarkup::new(rows)).await
            }
            OutgoingMessage::Charts(charts) => match chart_png::png(charts) {
                Ok(png) => {
                    connection.bot.send_photo(chat, InputFile::memory(png).file_name("chart.png")).await
                }
                Err(_) => return connection.notify_once("A chart for Telegram could not be drawn."),
            },
        };
        let error = match sent {
            Err(error) if !was_delivered(&error) => connection.classify(&error),
            _ => return connection.record_success(Direction::Sending),
        };
        // Retrying a chart is not worth delaying the texts behind it.
        if matches!(message, OutgoingMessage::Charts(_)) && !matches!(error, TelegramError::Flood(_)) {
            return connection.notify_once("Telegram did not take a chart, so it was left out.");
        }
        connection.record_failure(Direction::Sending, &error);
        if matches!(error, TelegramError::Refused(_) | TelegramError::BadToken) {
            return;
        }
        back_off(&error, failures).await;
    }
}

/// A reply with `"ok": true` means that the message was sent, even if teloxide cannot parse the rest.
fn was_delivered(error: &RequestError) -> bool {
    let says_ok =
        |raw: &str| serde_json::from_str::<serde_json::Value>(raw).is_ok_and(|reply| reply["ok"] == true);
    matches!(error, RequestError::InvalidJson { raw, .. } if says_ok(raw))
}

/// Splits a text at character boundaries into parts within Telegram's limit. Nothing is dropped.
fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut units = 0;
        let overflow = text.char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > MAX_MESSAGE_LENGTH
        });
        let part;
        (part, text) = text.split_at(overflow.map_or(text.len(), |(at, _)| at));
        Some(part).filter(|part| !part.is_empty())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_text_is_split_by_utf16_units_and_rejoins() {
        let text = format!("a{}", "🌾".repeat(4_200));
        let parts: Vec<&str> = super::split(&text).collect();
        assert_eq!(
            parts.iter().map(|part| part.encode_utf16().count()).collect::<Vec<_>>(),
            [4_095, 4_096, 210]
        );
        assert_eq!(parts.concat(), text);
    }
}
