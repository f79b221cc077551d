//! Decides which key, if any, a server is sent.
//!
//! A scenario or a world may come from a stranger, and may name any host and any variable. So a key is sent
//! only if the user has paired that variable with that host, now or in an earlier run.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, anyhow, ensure};
use gilded_void_core::world::scenario::{KeyVariable, ModelChoice};
use gilded_void_llm::{ApiKey, ServerUrl, openai};
use gilded_void_platform::env::variable;
use gilded_void_platform::files::{project_dirs, write_bytes};

use super::ModelSelector;

/// Leave to send the key in one variable to one host.
#[derive(Debug, Clone, PartialEq)]
pub struct KeyGrant {
    variable: KeyVariable,
    origin: String,
}

impl KeyGrant {
    fn new(variable: KeyVariable, address: &str) -> anyhow::Result<Self> {
        Ok(Self { variable, origin: ServerUrl::parse(address, openai::DEFAULT_PORT)?.origin() })
    }

    /// To give an address on the command line is to name its host.
    fn implied_by(choice: &ModelChoice) -> Option<Self> {
        let address = choice.url.as_deref().or(choice.key_env.as_ref().map(|_| ""))?;
        Self::new(choice.key_env.clone().unwrap_or_default(), address).ok()
    }
}

impl FromStr for KeyGrant {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (name, address) =
            text.split_once('=').context("write it like MISTRAL_API_KEY=https://api.mistral.ai")?;
        Self::new(name.trim().to_owned().try_into().map_err(|why| anyhow!("{why}"))?, address)
    }
}

impl fmt::Display for KeyGrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.variable.as_str(), self.origin)
    }
}

impl ModelSelector<'_> {
    pub(super) fn key_for(&self, url: &ServerUrl, key_env: &KeyVariable) -> anyhow::Result<ApiKey> {
        let (name, needed) = (key_env.as_str(), KeyGrant { variable: key_env.clone(), origin: url.origin() });
        let Some(secret) = variable(name) else {
            return Ok(ApiKey { secret: None, remedy: format!("Put the key in {name}, or in .env") });
        };
        let options = &self.model_options;
        let implied = [&options.sovereign, &options.background].map(KeyGrant::implied_by);
        let is_granted_now =
            implied.iter().flatten().chain(&options.key_grants).any(|grant| *grant == needed);
        let is_remembered = remembered_grants().contains(&needed);
        if !is_granted_now && !is_remembered && needed != KeyGrant::new(KeyVariable::default(), "")? {
            let remedy = format!(
                "{name} was not sent, because you have not named this host. To send it, add --allow-key {needed}"
            );
            return Ok(ApiKey { secret: None, remedy });
        }
        ensure!(
            secret.chars().all(|letter| letter.is_ascii_graphic()),
            "{name} holds a space or a letter that no key has. Copy it again"
        );
        if is_granted_now && !is_remembered {
            // If this fails, the only cost is that the next run asks for the option again.
            let _ = remember(&needed);
        }
        Ok(ApiKey { secret: Some(secret), remedy: format!("Check {name}") })
    }
}

/// It is kept apart from the worlds, so that it is never shared with one.
fn grants_file() -> Option<PathBuf> {
    Some(project_dirs()?.config_dir().join("allowed-keys.txt"))
}

fn remembered_grants() -> Vec<KeyGrant> {
    let text = grants_file().and_then(|file| gilded_void_text::decode(&std::fs::read(file).ok()?).ok());
    text.unwrap_or_default().lines().filter_map(|line| line.parse().ok()).collect()
}

fn remember(grant: &KeyGrant) -> anyhow::Result<()> {
    let file = grants_file().context("there is no home folder")?;
    std::fs::create_dir_all(file.with_file_name(""))?;
    let lines: String = remembered_grants().iter().chain([grant]).map(|grant| format!("{grant}\n")).collect();
    write_bytes(&file, lines)
}
