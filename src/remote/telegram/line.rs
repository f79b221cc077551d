//! The connection to Telegram, and its health.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use sha2::{Digest, Sha256};
use teloxide::{ApiError, RequestError};

use super::TelegramSettings;
use crate::remote::{Presence, Switchboard};
use crate::sync::lock;
use crate::text::{clip, one_line};

const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    Hearing,
    Sending,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Offline,
    BadToken,
    SecondPoller,
    Webhook,
    Flood(Duration),
    /// The same request would be refused again.
    Refused(String),
}

pub struct Line {
    pub bot: teloxide::Bot,
    pub admin: i64,
    /// Tells this bot's updates from another's, and gives away nothing of its token.
    pub fingerprint: String,
    token: String,
    board: Arc<dyn Switchboard>,
    health: Mutex<Health>,
}

#[derive(Default)]
struct Health {
    broken: BTreeSet<Way>,
    /// What has been said since all was last well.
    reported: BTreeSet<String>,
    was_offline: bool,
    presence: Option<Presence>,
}

impl Line {
    pub fn new(settings: &TelegramSettings, board: Arc<dyn Switchboard>) -> anyhow::Result<Self> {
        Ok(Self {
            bot: settings.bot()?,
            admin: settings.admin,
            fingerprint: format!("{:.8x}", Sha256::digest(&settings.token)),
            token: settings.token.clone(),
            board,
            health: Mutex::default(),
        })
    }

    /// The library's own words are never passed on, because the token is in every URL.
    pub fn classify(&self, error: &RequestError) -> Fault {
        match error {
            RequestError::RetryAfter(seconds) => Fault::Flood(seconds.duration()),
            RequestError::Api(ApiError::InvalidToken) => Fault::BadToken,
            RequestError::Api(ApiError::TerminatedByOtherGetUpdates) => Fault::SecondPoller,
            RequestError::Api(ApiError::CantGetUpdates) => Fault::Webhook,
            RequestError::Api(ApiError::Unknown(said)) if said.starts_with("Conflict") => {
                if said.contains("webhook") { Fault::Webhook } else { Fault::SecondPoller }
            }
            RequestError::Api(ApiError::Unknown(said))
                if !["Bad Request", "Forbidden"].iter().any(|start| said.starts_with(start)) =>
            {
                Fault::Offline
            }
            RequestError::Api(refusal) => {
                let secret =
                    self.token.rsplit(':').next().filter(|secret| !secret.is_empty()).unwrap_or(&self.token);
                Fault::Refused(clip(
                    &one_line(&refusal.to_string().replace(&self.token, "…").replace(secret, "…")),
                    160,
                ))
            }
            RequestError::MigrateToChatId(_) => Fault::Refused("the group has moved".into()),
            RequestError::Network(_) | RequestError::InvalidJson { .. } | RequestError::Io(_) => {
                Fault::Offline
            }
        }
    }

    /// An admin who cannot be reached is not waited for, so a fault never holds a prayer.
    pub fn failed(&self, way: Way, fault: &Fault) {
        let mut health = lock(&self.health);
        health.broken.insert(way);
        (health.presence, health.was_offline) = (None, health.was_offline || *fault == Fault::Offline);
        let notice = match fault {
            Fault::Offline => {
                "Telegram cannot be reached. The world goes on, and the bot keeps trying.".into()
            }
            Fault::BadToken => {
                "Telegram refused the token. The world goes on without it; check TELEGRAM_TOKEN.".into()
            }
            Fault::SecondPoller => {
                "Another program is polling this Telegram bot. Stop it, or give each world its own bot."
                    .into()
            }
            Fault::Webhook => {
                "This Telegram bot has a webhook, which blocks polling. Delete it, or use another bot.".into()
            }
            Fault::Flood(_) => {
                "Telegram's flood control is holding messages back. They will follow in order.".into()
            }
            Fault::Refused(why) => format!(
                "Telegram refused a message ({why}). Send /start to the bot from the account in TELEGRAM_ADMIN_ID."
            ),
        };
        if health.reported.insert(notice.clone()) {
            self.board.notify(notice);
        }
    }

    /// Other faults come and go, as two pollers take turns, so only an outage can be reported anew.
    pub fn worked(&self, way: Way) {
        let mut health = lock(&self.health);
        health.broken.remove(&way);
        if health.broken.is_empty() {
            health.presence.get_or_insert_with(|| Presence::new(&self.board));
            if std::mem::take(&mut health.was_offline) {
                health.reported.retain(|notice| !notice.contains("cannot be reached"));
                self.board.notify("Telegram answers again.".into());
            }
        }
    }

    pub fn can_send(&self) -> bool {
        !lock(&self.health).broken.contains(&Way::Sending)
    }

    pub fn notify_once(&self, notice: &str) {
        if lock(&self.health).reported.insert(notice.into()) {
            self.board.notify(notice.into());
        }
    }
}

/// Waits as long as Telegram asked, or else twice as long as last time.
pub async fn back_off(fault: &Fault, failures: u32) {
    let doubled = FIRST_RETRY.saturating_mul(1 << failures.min(16)).min(LONGEST_RETRY);
    tokio::time::sleep(if let Fault::Flood(asked) = fault { FIRST_RETRY.max(*asked) } else { doubled }).await;
}
