//! Messages on their way out: in order, waiting out any fault, and never holding up their sender.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use teloxide::RequestError;
use teloxide::prelude::*;
use teloxide::types::{InlineKeyboardButton, InlineKeyboardMarkup, InputFile};
use tokio::sync::mpsc;

use super::line::{Fault, Line, Way, back_off};
use super::picture;
use crate::chart::Chart;

const MOST_WAITING: usize = 200;
/// Telegram's limit, in UTF-16 units, which is the stricter way to read it.
const LONGEST_MESSAGE: usize = 4_096;
const LONGEST_FLUSH: Duration = Duration::from_secs(3);

enum Letter {
    /// With buttons, as `(label, data)`.
    Text(String, Vec<(String, String)>),
    Charts(Vec<Chart>),
}

#[derive(Clone)]
pub struct Outbox {
    line: Arc<Line>,
    letters: mpsc::Sender<(ChatId, Letter)>,
    /// Those waiting, and the one being sent.
    undelivered: Arc<AtomicUsize>,
}

impl Outbox {
    pub fn start(line: Arc<Line>) -> Self {
        let (letters, mut waiting) = mpsc::channel(MOST_WAITING);
        let outbox = Self { line: line.clone(), letters, undelivered: Arc::default() };
        let undelivered = outbox.undelivered.clone();
        tokio::spawn(async move {
            while let Some((chat, letter)) = waiting.recv().await {
                deliver(&line, chat, letter).await;
                undelivered.fetch_sub(1, Ordering::Relaxed);
            }
        });
        outbox
    }

    pub fn say(&self, chat: i64, text: &str) {
        self.ask(chat, text, Vec::new());
    }

    /// The buttons go under the last part.
    pub fn ask(&self, chat: i64, text: &str, mut buttons: Vec<(String, String)>) {
        let mut parts = split(text).peekable();
        while let Some(part) = parts.next() {
            let buttons = if parts.peek().is_none() { std::mem::take(&mut buttons) } else { Vec::new() };
            self.post(chat, Letter::Text(part.into(), buttons));
        }
    }

    pub fn show(&self, chat: i64, charts: Vec<Chart>) {
        self.post(chat, Letter::Charts(charts));
    }

    fn post(&self, chat: i64, letter: Letter) {
        self.undelivered.fetch_add(1, Ordering::Relaxed);
        if self.letters.try_send((ChatId(chat), letter)).is_err() {
            self.undelivered.fetch_sub(1, Ordering::Relaxed);
            self.line.notify_once(
                "Telegram is far behind, so some messages are being dropped. The chronicle has everything.",
            );
        }
    }

    /// Gives the last messages a moment, unless Telegram is not taking them.
    pub async fn flush(&self) {
        let drained = async {
            while self.undelivered.load(Ordering::Relaxed) > 0 && self.line.can_send() {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        let _ = tokio::time::timeout(LONGEST_FLUSH, drained).await;
    }
}

async fn deliver(line: &Line, chat: ChatId, letter: Letter) {
    for failures in 0.. {
        let sent = match &letter {
            Letter::Text(text, buttons) if buttons.is_empty() => line.bot.send_message(chat, text).await,
            Letter::Text(text, buttons) => {
                let rows = buttons.iter().map(|(label, data)| [InlineKeyboardButton::callback(label, data)]);
                line.bot.send_message(chat, text).reply_markup(InlineKeyboardMarkup::new(rows)).await
            }
            Letter::Charts(charts) => match picture::png(charts) {
                Ok(png) => line.bot.send_photo(chat, InputFile::memory(png).file_name("chart.png")).await,
                Err(_) => return line.notify_once("A chart for Telegram could not be drawn."),
            },
        };
        let fault = match sent {
            Err(error) if !was_taken(&error) => line.classify(&error),
            _ => return line.worked(Way::Sending),
        };
        // A chart is not worth keeping words waiting for.
        if matches!(letter, Letter::Charts(_)) && !matches!(fault, Fault::Flood(_)) {
            return line.notify_once("Telegram did not take a chart, so it was left out.");
        }
        line.failed(Way::Sending, &fault);
        if matches!(fault, Fault::Refused(_) | Fault::BadToken) {
            return;
        }
        back_off(&fault, failures).await;
    }
}

/// A server that said yes in a shape that the library does not know has still sent the message.
fn was_taken(error: &RequestError) -> bool {
    let says_ok =
        |raw: &str| serde_json::from_str::<serde_json::Value>(raw).is_ok_and(|reply| reply["ok"] == true);
    matches!(error, RequestError::InvalidJson { raw, .. } if says_ok(raw))
}

/// Parts that Telegram will take, cut between characters, which join to make the whole.
fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut units = 0;
        let overflow = text.char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            units > LONGEST_MESSAGE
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
