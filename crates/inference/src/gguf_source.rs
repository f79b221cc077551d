//! Resolves the name of a GGUF model, as the user typed it, to a file on disk.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use crate::hub::HubClient;

const DEFAULT_QUANTIZATION: &str = "Q4_K_M";

/// `model` is a file, `owner/repo/file.gguf`, `owner/repo:QUANTIZATION` or `owner/repo`.
pub async fn locate(hub: &HubClient, model: &str) -> anyhow::Result<PathBuf> {
    if Path::new(model).is_file() {
        return Ok(std::path::absolute(model)?);
    }
    let (repo, file) = match HubName::parse(model)? {
        HubName { repo, file: Some(file), .. } => (repo, file.to_owned()),
        HubName { repo, quantization, .. } => match choose(&hub.cached_files(repo), quantization) {
            Some(cached) => (repo, cached),
            None => {
                let file = choose(&hub.list_files(repo).await?, quantization).with_context(|| {
                    format!("{repo} has no {quantization} GGUF file. Give --model as owner/repo/file.gguf")
                })?;
                (repo, file)
            }
        },
    };
    for shard in later_shards(&file) {
        hub.fetch(repo, &shard).await?;
    }
    Ok(hub.fetch(repo, &file).await?)
}

/// Whether [`locate`] would need no download.
pub fn is_on_disk(hub: &HubClient, model: &str) -> bool {
    Path::new(model).is_file()
        || HubName::parse(model).is_ok_and(|HubName { repo, file, quantization }| match file {
            Some(file) => hub.cached(repo, file).is_some(),
            None => choose(&hub.cached_files(repo), quantization).is_some(),
        })
}

pub struct HubName<'a> {
    pub repo: &'a str,
    file: Option<&'a str>,
    quantization: &'a str,
}

impl<'a> HubName<'a> {
    pub fn parse(model: &'a str) -> anyhow::Result<Self> {
        let (name, quantization) = model.split_once(':').unwrap_or((model, DEFAULT_QUANTIZATION));
        match name.splitn(3, '/').collect::<Vec<_>>()[..] {
            ["" | "." | "..", ..] => {}
            [_, _] if !name.ends_with(".gguf") => return Ok(Self { repo: name, file: None, quantization }),
            [owner, repo, file] if file.ends_with(".gguf") => {
                return Ok(Self { repo: &name[..=owner.len() + repo.len()], file: Some(file), quantization });
            }
            _ => {}
        }
        bail!("{model} is not a GGUF file or a hub name such as ggml-org/gemma-3-4b-it-GGUF. Check --model")
    }
}

/// The first file of the weights in that quantization. An `mmproj` file is only a model's part for pictures.
fn choose(files: &[String], quantization: &str) -> Option<String> {
    let is_wanted = |file: &&String| {
        let (name, wanted) = (file.to_lowercase(), quantization.to_lowercase());
        let has_ending =
            |ending: &str| ["-", "."].iter().any(|mark| name.contains(&format!("{mark}{wanted}{ending}")));
        name.ends_with(".gguf")
            && !name.contains("mmproj")
            && (has_ending(".gguf") || has_ending("-00001-of-"))
    };
    files.iter().filter(is_wanted).min().cloned()
}

/// The files that follow `NAME-00001-of-00003.gguf`.
fn later_shards(first: &str) -> Vec<String> {
    let Some((name, end)) = first.split_once("-00001-of-") else { return Vec::new() };
    let count: u16 = end.trim_end_matches(".gguf").parse().unwrap_or(1);
    (2..=count).map(|nth| format!("{name}-{nth:05}-of-{end}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantization_is_found_among_a_repositorys_files() {
        let files = [
            "mmproj-m-f16.gguf",
            "m-BF16.gguf",
            "m.Q4_K_M.gguf",
            "m-f16-00002-of-00002.gguf",
            "m-f16-00001-of-00002.gguf",
        ];
        let found = ["q4_k_m", "F16", "Q4_K"].map(|wanted| choose(&files.map(String::from), wanted));
        assert_eq!(found, [Some(files[2].into()), Some(files[4].into()), None]);
        assert_eq!(later_shards(files[4]), [files[3]]);
    }
}
