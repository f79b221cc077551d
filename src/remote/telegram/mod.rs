//! A Telegram bot that obeys one admin. All text is sent with no markup, so it arrives as it is.

mod alerts;
mod buttons;
mod commands;
mod line;
mod listener;
mod outbox;
mod picture;

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use teloxide::requests::Requester;
use teloxide::{ApiError, RequestError};

use self::alerts::Alerts;
use self::line::Line;
use self::outbox::Outbox;
use super::Station;
use crate::text::one_line;
use crate::variables::variable;

/// This has no `Debug`, which would show the token.
pub struct TelegramSettings {
    token: String,
    admin: i64,
    api: Option<reqwest::Url>,
}

impl TelegramSettings {
    /// No error here repeats a value, in case the token was put in the wrong variable.
    pub fn from_env() -> anyhow::Result<Self> {
        let token = variable("TELEGRAM_TOKEN").context(
            "--telegram needs TELEGRAM_TOKEN. Make a bot with @BotFather, and put its token in .env",
        )?;
        let admin = variable("TELEGRAM_ADMIN_ID")
            .and_then(|id| id.parse().ok())
            .context("--telegram needs TELEGRAM_ADMIN_ID, which is the number of your Telegram account. Put it in .env")?;
        let api = variable("TELEGRAM_API_URL")
            .map(|url| reqwest::Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https")));
        ensure!(
            api != Some(None),
            "TELEGRAM_API_URL must begin with http:// or https://. Leave it out for Telegram's own"
        );
        Ok(Self { token, admin, api: api.flatten() })
    }

    fn bot(&self) -> anyhow::Result<teloxide::Bot> {
        let is_local = self
            .api
            .as_ref()
            .is_some_and(|api| matches!(api.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")));
        let client = teloxide::net::default_reqwest_settings();
        let bot = teloxide::Bot::with_client(
            &self.token,
            if is_local { client.no_proxy() } else { client }.build()?,
        );
        Ok(self.api.iter().cloned().fold(bot, teloxide::Bot::set_api_url))
    }

    /// Asks Telegram who the bot is. The library's errors hold the token, so none is passed on.
    pub async fn bot_name(&self) -> anyhow::Result<String> {
        match self.bot()?.get_me().await {
            Ok(me) => Ok(one_line(&me.user.username.unwrap_or_default())),
            Err(RequestError::Api(ApiError::InvalidToken)) => {
                bail!("Telegram refuses the token. Copy TELEGRAM_TOKEN again from @BotFather")
            }
            Err(_) => bail!("Telegram does not answer. Check the network, and TELEGRAM_API_URL if it is set"),
        }
    }
}

pub(super) struct Bot {
    outbox: Outbox,
    admin: i64,
}

impl Bot {
    /// Starts on the present runtime. `contact` is dropped once the first poll has ended, either way.
    pub fn start(
        settings: &TelegramSettings,
        station: &Arc<Station>,
        contact: crossbeam_channel::Sender<()>,
    ) -> anyhow::Result<Self> {
        let line = Arc::new(Line::new(settings, station.board.clone())?);
        let outbox = Outbox::start(line.clone());
        tokio::spawn(listener::listen(line, station.clone(), outbox.clone(), contact));
        Ok(Self { outbox, admin: settings.admin })
    }

    pub fn alerts(&self) -> Alerts {
        Alerts { outbox: self.outbox.clone(), chat: self.admin }
    }

    pub async fn finish(self) {
        self.outbox.flush().await;
    }
}
