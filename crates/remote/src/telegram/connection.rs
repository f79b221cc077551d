//! Wraps the Telegram client, classifies its errors, and reports outages and recoveries.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use gilded_void_text::{clip, one_line};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use teloxide::{ApiError, RequestError};

use super::TelegramSettings;
use crate::{AttendanceGuard, EngineHandle};

const MIN_RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Receiving,
    Sending,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum TelegramError {
    Offline,
    BadToken,
    SecondPoller,
    Webhook,
    Flood(Duration),
    /// The same request would be refused again.
    Refused(String),
}

pub struct TelegramConnection {
    pub bot: teloxide::Bot,
    pub admin: i64,
    /// Distinguishes this bot's updates from another's without revealing its token.
    pub fingerprint: String,
    token: String,
    engine: Arc<dyn EngineHandle>,
    health: Mutex<ConnectionHealth>,
}

#[derive(Default)]
struct ConnectionHealth {
    broken: BTreeSet<Direction>,
    /// The notices already shown, so that they are not repeated.
    reported: BTreeSet<String>,
    was_offline: bool,
    attendance: Option<AttendanceGuard>,
}

impl TelegramConnection {
    pub fn new(settings: &TelegramSettings, engine: Arc<dyn EngineHandle>) -> anyhow::Result<Self> {
        Ok(Self {
            bot: settings.bot()?,
            admin: settings.admin,
            fingerprint: format!("{:.8x}", Sha256::digest(&settings.token)),
            token: settings.token.clone(),
            engine,
            health: Mutex::default(),
        })
    }

    /// teloxide's own error text is never passed on, because the token is in every URL.
    pub fn classify(&self, error: &RequestError) -> TelegramError {
        match error {
            RequestError::RetryAfter(seconds) => TelegramError::Flood(seconds.duration()),
            RequestError::Api(ApiError::InvalidToken) => TelegramError::BadToken,
            RequestError::Api(ApiError::TerminatedByOtherGetUpdates) => TelegramError::SecondPoller,
            RequestError::Api(ApiError::CantGetUpdates) => TelegramError::Webhook,
            RequestError::Api(ApiError::Unknown(description)) if description.starts_with("Conflict") => {
                if description.contains("webhook") {
                    TelegramError::Webhook
                } else {
                    TelegramError::SecondPoller
                }
            }
            RequestError::Api(ApiError::Unknown(description))
                if !["Bad Request", "Forbidden"].iter().any(|start| description.starts_with(start)) =>
            {
                TelegramError::Offline
            }
            RequestError::Api(refusal) => {
                let secret =
                    self.token.rsplit(':').next().filter(|secret| !secret.is_empty()).unwrap_or(&self.token);
                TelegramError::Refused(clip(
                    &one_line(&refusal.to_string().replace(&self.token, "…").replace(secret, "…")),
                    160,
                ))
            }
            RequestError::MigrateToChatId(_) => TelegramError::Refused("the group has moved".into()),
            RequestError::Network(_) | RequestError::InvalidJson { .. } | RequestError::Io(_) => {
                TelegramError::Offline
            }
        }
    }

    /// An admin who cannot be reached is not waited for, so an error never holds up a prayer.
    pub fn record_failure(&self, direction: Direction, error: &TelegramError) {
        let mut health = self.health.lock();
        health.broken.insert(direction);
        (health.attendance, health.was_offline) =
            (None, health.was_offline || *error == TelegramError::Offline);
        let notice = match error {
            TelegramError::Offline => {
                "Telegram cannot be reached. The world goes on, and the bot keeps trying.".into()
            }
            TelegramError::BadToken => {
                "Telegram refused the token. The world goes on without it; check TELEGRAM_TOKEN.".into()
            }
            TelegramError::SecondPoller => {
                "Another program is polling this Telegram bot. Stop it, or give each world its own bot."
                    .into()
            }
            TelegramError::Webhook => {
                "This Telegram bot has a webhook, which blocks polling. Delete it, or use another bot.".into()
            }
            TelegramError::Flood(_) => {
                "Telegram's flood control is holding messages back. They will follow in order.".into()
            }
            TelegramError::Refused(why) => format!(
                "Telegram refused a message ({why}). Send /start to the bot from the account in TELEGRAM_ADMIN_ID."
            ),
        };
        if health.reported.insert(notice.clone()) {
            self.engine.notify(notice);
        }
    }

    /// Only an outage may be reported again later. Other errors come and go, as when two pollers take turns.
    pub fn record_success(&self, direction: Direction) {
        let mut health = self.health.lock();
        health.broken.remove(&direction);
        if health.broken.is_empty() {
            health.attendance.get_or_insert_with(|| AttendanceGuard::new(&self.engine));
            if std::mem::take(&mut health.was_offline) {
                health.reported.retain(|notice| !notice.contains("cannot be reached"));
                self.engine.notify("Telegram answers again.".into());
            }
        }
    }

    pub fn can_send(&self) -> bool {
        !self.health.lock().broken.contains(&Direction::Sending)
    }

    pub fn notify_once(&self, notice: &str) {
        if self.health.lock().reported.insert(notice.into()) {
            self.engine.notify(notice.into());
        }
    }
}

/// Waits as long as Telegram asked, or else twice as long as last time.
pub async fn back_off(error: &TelegramError, failures: u32) {
    let doubled = MIN_RETRY_DELAY.saturating_mul(1 << failures.min(16)).min(MAX_RETRY_DELAY);
    tokio::time::sleep(if let TelegramError::Flood(asked) = error {
        MIN_RETRY_DELAY.max(*asked)
    } else {
        doubled
    })
    .await;
}
