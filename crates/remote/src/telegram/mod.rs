//! Runs a Telegram bot that obeys one admin. All text is sent without markup, so it arrives unchanged.

mod alerts;
mod buttons;
mod chart_png;
mod commands;
mod connection;
mod outbox;
mod polling;
mod queries;

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use gilded_void_platform::env::variable;
use gilded_void_text::one_line;
use teloxide::requests::Requester;
use teloxide::{ApiError, RequestError};

use self::alerts::Alerts;
use self::connection::TelegramConnection;
use self::outbox::Outbox;
use super::RemoteState;

/// This has no `Debug`, which would show the token.
pub struct TelegramSettings {
    token: String,
    admin: i64,
    api: Option<url::Url>,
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
            .map(|url| url::Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https")));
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
    /// Starts on the current runtime. `first_poll_tx` is dropped when the first poll succeeds or fails.
    pub fn start(
        settings: &TelegramSettings,
        remote: &Arc<RemoteState>,
        first_poll_tx: crossbeam_channel::Sender<()>,
    ) -> anyhow::Result<Self> {
        let connection = Arc::new(TelegramConnection::new(settings, remote.engine.clone())?);
        let outbox = Outbox::start(connection.clone());
        tokio::spawn(polling::poll_updates(connection, remote.clone(), outbox.clone(), first_poll_tx));
        Ok(Self { outbox, admin: settings.admin })
    }

    pub fn alerts(&self) -> Alerts {
        Alerts { outbox: self.outbox.clone(), chat: self.admin }
    }

    pub async fn finish(self) {
        self.outbox.flush().await;
    }
}
