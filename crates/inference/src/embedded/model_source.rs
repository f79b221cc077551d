//! Resolves a model name, as the user typed it, to files on disk.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::chat::ChatTokenizer;
use super::gguf;
use super::llama::{Architecture, Llama};
use super::safetensors::{self, CHAT_TEMPLATE, SHARD_INDEX, WEIGHTS};
use crate::hub::{HubClient, HubError};

pub enum ModelSource {
    Folder(PathBuf),
    Gguf(PathBuf),
}

impl ModelSource {
    pub fn load(&self) -> anyhow::Result<(Llama, ChatTokenizer)> {
        match self {
            Self::Folder(folder) => safetensors::load(folder),
            Self::Gguf(file) => gguf::load(file),
        }
    }

    /// The SHA-256 of the weights, with any shards in order.
    pub fn digest(&self) -> std::io::Result<String> {
        let mut files = match self {
            Self::Gguf(file) => vec![file.clone()],
            Self::Folder(folder) => {
                let files = folder.read_dir()?.flatten().map(|file| file.path());
                files.filter(|file| file.extension().is_some_and(|ending| ending == "safetensors")).collect()
            }
        };
        files.sort();
        let mut hash = Sha256::new();
        for file in files {
            std::io::copy(&mut std::fs::File::open(file)?, &mut hash)?;
        }
        Ok(format!("{:x}", hash.finalize()))
    }
}

pub fn has_cached_weights(hub: &HubClient, repo: &str) -> bool {
    [WEIGHTS, SHARD_INDEX].iter().any(|file| hub.cached(repo, file).is_some())
}

/// `model` is a folder, a GGUF file, `owner/repo`, or `owner/repo/file.gguf`.
pub async fn locate(hub: &HubClient, model: &str) -> anyhow::Result<ModelSource> {
    let path = Path::new(model);
    if path.is_dir() {
        return Ok(ModelSource::Folder(path.into()));
    }
    if path.is_file() && path.extension().is_some_and(|extension| extension == "safetensors") {
        let folder = std::path::absolute(path)?.with_file_name("");
        // Otherwise the folder's own weights would be loaded in its place.
        anyhow::ensure!(
            path.ends_with(WEIGHTS) || folder.join(SHARD_INDEX).is_file(),
            "{model} must be named {WEIGHTS}. Put it in a folder of its own, with its config and tokenizer"
        );
        return Ok(ModelSource::Folder(folder));
    }
    if path.is_file() {
        return Ok(ModelSource::Gguf(path.into()));
    }
    match model.splitn(3, '/').collect::<Vec<_>>()[..] {
        ["" | "." | "..", ..] => Err(HubError::BadName(model.into()).into()),
        [owner, repo, file] if file.ends_with(".gguf") => {
            Ok(ModelSource::Gguf(fetch_gguf(hub, &format!("{owner}/{repo}"), file).await?))
        }
        _ => Ok(ModelSource::Folder(fetch_folder(hub, model).await?)),
    }
}

/// Reads the file's start first, so that a model which cannot run is refused before its weights are fetched.
async fn fetch_gguf(hub: &HubClient, repo: &str, file: &str) -> anyhow::Result<PathBuf> {
    if hub.cached(repo, file).is_none()
        && let Some(start) = hub.peek(repo, file, gguf::HEADER_BYTES).await?
    {
        anyhow::ensure!(start.starts_with(b"GGUF"), "it is not a GGUF file");
        gguf::text_in_header(&start, gguf::ARCHITECTURE).map(Architecture::named).transpose()?;
        if gguf::text_in_header(&start, gguf::VOCABULARY).is_some_and(|kind| kind != gguf::BYTE_LEVEL) {
            let tokenizer = hub.fetch_optional(repo, "tokenizer.json").await?;
            anyhow::ensure!(
                tokenizer.is_some(),
                "its kind of vocabulary needs a tokenizer.json, which {repo} lacks. Run it with --backend llama"
            );
        }
    }
    Ok(hub.fetch(repo, file).await?)
}

async fn fetch_folder(hub: &HubClient, repo: &str) -> anyhow::Result<PathBuf> {
    let config = hub.fetch(repo, "config.json").await?;
    safetensors::read_architecture(&config)?;
    hub.fetch(repo, "tokenizer.json").await?;
    let settings: serde_json::Value =
        gilded_void_platform::files::read_json(&hub.fetch(repo, "tokenizer_config.json").await?)?;
    if !settings["chat_template"].is_string() {
        hub.fetch_optional(repo, CHAT_TEMPLATE).await?;
    }
    let is_sharded =
        hub.cached(repo, SHARD_INDEX).is_some() || hub.fetch_optional(repo, WEIGHTS).await?.is_none();
    if is_sharded {
        for shard in safetensors::shards(&hub.fetch(repo, SHARD_INDEX).await?)? {
            hub.fetch(repo, &shard).await?;
        }
    }
    Ok(config.with_file_name(""))
}
