//! Downloads model files from the Hugging Face hub into its standard cache, which other tools share.
//! A cached file is used without touching the network.

use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use gilded_void_llm::{Progress, ProgressCallback, root_cause};
use gilded_void_platform::env::{path_variable, variable};
use reqwest::header::{HeaderMap, LOCATION, RANGE};
use reqwest::{Client, Method, RequestBuilder, StatusCode, Url, redirect};
use sha2::{Digest, Sha256};
use tokio::fs;
use tokio::io::AsyncWriteExt;

/// How many tries in a row may bring no more of a file.
const ATTEMPTS: u32 = 3;
/// A mirror may fetch a large file in full before it sends the first byte.
const STALL_TIMEOUT: Duration = Duration::from_secs(300);
const REPORT_EVERY: Duration = Duration::from_millis(100);

#[derive(Debug, thiserror::Error)]
pub enum HubError {
    #[error(
        "the hub refuses {what} (HTTP {status}). Check the name. A gated model also needs HF_TOKEN, and a file that is newer than your cache needs --pull"
    )]
    Refused { what: String, status: u16 },
    #[error(
        "cannot download {what} ({why}). The first start needs the network; check it and HF_ENDPOINT, and the download will resume"
    )]
    Unreachable { what: String, why: String },
    #[error("cannot write the model cache at {path} ({why}). Free some room, or point HF_HOME elsewhere")]
    Disk { path: String, why: std::io::Error },
    #[error(
        "{0} is not a folder, a GGUF file or a hub name such as HuggingFaceTB/SmolLM2-360M-Instruct. Check --model"
    )]
    BadName(String),
}

#[derive(Clone)]
pub struct HubClient {
    endpoint: String,
    token: Option<String>,
    cache: PathBuf,
    report: ProgressCallback,
}

/// A file's metadata, from a HEAD request.
struct RemoteFileInfo {
    commit: String,
    size: Option<u64>,
    sha256: Option<String>,
}

impl HubClient {
    pub fn from_env(report: ProgressCallback) -> Self {
        let home = path_variable("HF_HOME").unwrap_or_else(|| {
            let user_cache = || std::env::home_dir().unwrap_or_default().join(".cache");
            path_variable("XDG_CACHE_HOME").unwrap_or_else(user_cache).join("huggingface")
        });
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: variable("HF_TOKEN"),
            cache: path_variable("HF_HUB_CACHE").unwrap_or_else(|| home.join("hub")),
            report,
        }
    }

    pub fn cache(&self) -> &Path {
        &self.cache
    }

    pub fn cached(&self, repo: &str, file: &str) -> Option<PathBuf> {
        let path = self.snapshot(repo, &self.pinned_commit(repo)?).join(file);
        path.is_file().then_some(path)
    }

    /// The names of a repository's cached files.
    pub fn cached_files(&self, repo: &str) -> Vec<String> {
        let Some(commit) = self.pinned_commit(repo) else { return Vec::new() };
        let names = files_under(&self.snapshot(repo, &commit)).into_iter();
        names.filter(|name| !name.ends_with(".part") && !name.ends_with(".lock")).collect()
    }

    /// The names of a repository's files on the hub.
    pub async fn list_files(&self, repo: &str) -> Result<Vec<String>, HubError> {
        check_names(repo, "any")?;
        let url = format!("{}/api/models/{repo}", self.endpoint.trim_end_matches('/'));
        let response =
            self.send(self.request(Method::GET, &url, redirect::Policy::default(), repo)?, repo).await?;
        let listing: serde_json::Value = response.json().await.map_err(|error| unreachable(repo, &error))?;
        let files = listing["siblings"].as_array().into_iter().flatten();
        Ok(files.filter_map(|file| Some(file["rfilename"].as_str()?.to_owned())).collect())
    }

    /// The start of a file on the hub, or `None` if the whole file is no longer than that.
    pub async fn peek(&self, repo: &str, file: &str, length: usize) -> Result<Option<Vec<u8>>, HubError> {
        check_names(repo, file)?;
        let (url, what) =
            (self.url(repo, self.pinned_commit(repo).as_deref(), file), format!("{repo}/{file}"));
        if self.file_info(&url, &what).await?.size.is_some_and(|size| size <= length as u64) {
            return Ok(None);
        }
        let request = self.request(Method::GET, &url, redirect::Policy::default(), &what)?;
        let mut response = self.send(request.header(RANGE, format!("bytes=0-{}", length - 1)), &what).await?;
        let mut start = Vec::new();
        while start.len() < length
            && let Some(chunk) = response.chunk().await.map_err(|error| unreachable(&what, &error))?
        {
            start.extend_from_slice(&chunk);
        }
        Ok(Some(start))
    }

    /// If the hub has a newer commit of a cached repository, later fetches take their files from that one.
    pub async fn unpin_if_outdated(&self, repo: &str) -> Result<(), HubError> {
        let Some(file) = self.cached_files(repo).into_iter().min() else { return Ok(()) };
        let latest = self.file_info(&self.url(repo, None, &file), repo).await?.commit;
        if self.pinned_commit(repo) != Some(latest) {
            (self.report)(Progress::Notice(format!("The hub has a newer version of {repo}.")));
            fs::remove_file(self.folder(repo).join("refs").join("main"))
                .await
                .map_err(|why| self.disk_error(why))?;
        }
        Ok(())
    }

    /// The path of a file, which is downloaded first if need be.
    pub async fn fetch(&self, repo: &str, file: &str) -> Result<PathBuf, HubError> {
        check_names(repo, file)?;
        let (mut attempt, mut furthest) = (1, 0);
        loop {
            if let Some(path) = self.cached(repo, file) {
                return Ok(path);
            }
            let mut reached = 0;
            match self.download(repo, file, &mut reached).await {
                Err(HubError::Unreachable { .. }) if reached > furthest => (attempt, furthest) = (1, reached),
                Err(HubError::Unreachable { .. }) if attempt < ATTEMPTS => attempt += 1,
                outcome => return outcome,
            }
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }

    /// Fetches a file that a model may lack. Its absence is cached too, as the hub's own tools cache it.
    pub async fn fetch_optional(&self, repo: &str, file: &str) -> Result<Option<PathBuf>, HubError> {
        let no_exist_folder =
            self.pinned_commit(repo).map(|commit| self.folder(repo).join(".no_exist").join(commit));
        if no_exist_folder.as_ref().is_some_and(|folder| folder.join(file).exists()) {
            return Ok(self.cached(repo, file));
        }
        match self.fetch(repo, file).await {
            Err(HubError::Refused { status: 404, .. }) => {
                if let Some(folder) = no_exist_folder {
                    // If the cache cannot be written, the only cost is the same request next time.
                    let _ =
                        std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(folder.join(file), []));
                }
                Ok(None)
            }
            fetched => fetched.map(Some),
        }
    }

    /// `reached` is set to how much of the file is on disk.
    async fn download(&self, repo: &str, file: &str, reached: &mut u64) -> Result<PathBuf, HubError> {
        let what = format!("{repo}/{file}");
        // A model's files must come from one commit, even if some are fetched much later.
        let pinned = self.pinned_commit(repo);
        let url = self.url(repo, pinned.as_deref(), file);
        let info = self.file_info(&url, &what).await?;
        let commit = pinned.as_ref().unwrap_or(&info.commit);
        let path = self.snapshot(repo, commit).join(file);
        let disk = |why| self.disk_error(why);

        fs::create_dir_all(path.parent().unwrap_or(&self.cache)).await.map_err(disk)?;
        // Windows will not truncate a file that another process has locked.
        let lock = std::fs::File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(path.with_added_extension("lock"))
            .map_err(disk)?;
        while matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            (self.report)(Progress::Loading {
                what: format!("{what}, which another process is downloading"),
            });
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        if !path.is_file() {
            let part = path.with_added_extension("part");
            let transferred = self.transfer(&url, &what, &part, info.size).await;
            *reached = part.metadata().map_or(0, |part| part.len());
            transferred?;
            if !is_intact(&part, &info).map_err(disk)? {
                fs::remove_file(&part).await.map_err(disk)?;
                return Err(HubError::Unreachable { what, why: "it arrived damaged".into() });
            }
            fs::rename(&part, &path).await.map_err(disk)?;
        }
        if pinned.is_none() {
            let refs = self.folder(repo).join("refs");
            fs::create_dir_all(&refs).await.map_err(disk)?;
            fs::write(refs.join("main"), commit).await.map_err(disk)?;
        }
        Ok(path)
    }

    /// The commit and checksum are in the hub's own reply, not that of the CDN it redirects to.
    async fn file_info(&self, url: &str, what: &str) -> Result<RemoteFileInfo, HubError> {
        let within_hub = redirect::Policy::custom(|hop| {
            let same_host = hop.previous().first().map(Url::origin) == Some(hop.url().origin());
            if same_host && hop.previous().len() < 5 { hop.follow() } else { hop.stop() }
        });
        let response = self.send(self.request(Method::HEAD, url, within_hub, what)?, what).await?;
        let headers = response.headers();
        let length = header(headers, "content-length").filter(|_| !headers.contains_key(LOCATION));
        let hex =
            |text: &&str, digits| text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        Ok(RemoteFileInfo {
            commit: header(headers, "x-repo-commit")
                .filter(|commit| hex(commit, 40))
                .unwrap_or("main")
                .into(),
            size: header(headers, "x-linked-size")
                .or(length)
                .and_then(|size| size.parse().ok())
                .filter(|size| *size > 0),
            sha256: header(headers, "x-linked-etag")
                .or(header(headers, "etag"))
                .filter(|tag| hex(tag, 64))
                .map(str::to_lowercase),
        })
    }

    /// Downloads into the file `part`, resuming at its current length.
    async fn transfer(&self, url: &str, what: &str, part: &Path, total: Option<u64>) -> Result<(), HubError> {
        let disk = |why| self.disk_error(why);
        let mut done = fs::metadata(part).await.map_or(0, |file| file.len());
        if total.is_some_and(|total| done >= total) {
            return Ok(());
        }
        let mut request = self.request(Method::GET, url, redirect::Policy::default(), what)?;
        if done > 0 && total.is_some() {
            request = request.header(RANGE, format!("bytes={done}-"));
        }
        let mut response = self.send(request, what).await?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            done = 0;
            fs::write(part, []).await.map_err(disk)?;
        }
        let mut file = fs::File::options().append(true).open(part).await.map_err(disk)?;
        let mut next_report = Instant::now();
        let outcome = loop {
            if Instant::now() >= next_report {
                (self.report)(Progress::Downloading { what: what.into(), done, total });
                next_report = Instant::now() + REPORT_EVERY;
            }
            match response.chunk().await {
                Ok(Some(chunk)) => {
                    file.write_all(&chunk).await.map_err(disk)?;
                    done += chunk.len() as u64;
                }
                Ok(None) => break Ok(()),
                Err(error) => break Err(unreachable(what, &error)),
            }
        };
        file.flush().await.map_err(disk)?;
        file.sync_all().await.map_err(disk)?;
        outcome
    }

    fn request(
        &self,
        method: Method,
        url: &str,
        redirects: redirect::Policy,
        what: &str,
    ) -> Result<RequestBuilder, HubError> {
        let client = Client::builder()
            .connect_timeout(Duration::from_secs(10))
            .read_timeout(STALL_TIMEOUT)
            .redirect(redirects);
        let request = client.build().map_err(|error| unreachable(what, &error))?.request(method, url);
        Ok(match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        })
    }

    async fn send(&self, request: RequestBuilder, what: &str) -> Result<reqwest::Response, HubError> {
        let response = request.send().await.map_err(|error| unreachable(what, &error))?;
        match response.status().as_u16() {
            status @ (408 | 429 | 500..) => {
                Err(HubError::Unreachable { what: what.into(), why: format!("HTTP {status}") })
            }
            status @ 400.. => Err(HubError::Refused { what: what.into(), status }),
            _ => Ok(response),
        }
    }

    fn url(&self, repo: &str, commit: Option<&str>, file: &str) -> String {
        format!("{}/{repo}/resolve/{}/{file}", self.endpoint.trim_end_matches('/'), commit.unwrap_or("main"))
    }

    fn folder(&self, repo: &str) -> PathBuf {
        self.cache.join(format!("models--{}", repo.replace('/', "--")))
    }

    fn snapshot(&self, repo: &str, commit: &str) -> PathBuf {
        self.folder(repo).join("snapshots").join(commit)
    }

    fn pinned_commit(&self, repo: &str) -> Option<String> {
        let commit = std::fs::read_to_string(self.folder(repo).join("refs").join("main")).ok()?;
        Some(commit.trim().to_owned()).filter(|commit| is_plain_path(commit))
    }

    fn disk_error(&self, why: std::io::Error) -> HubError {
        HubError::Disk { path: self.cache.display().to_string(), why }
    }
}

fn unreachable(what: &str, error: &reqwest::Error) -> HubError {
    HubError::Unreachable { what: what.into(), why: root_cause(error) }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim_matches('"'))
}

fn check_names(repo: &str, file: &str) -> Result<(), HubError> {
    let is_valid = repo.split('/').count() == 2 && is_plain_path(repo) && is_plain_path(file);
    if is_valid { Ok(()) } else { Err(HubError::BadName(repo.into())) }
}

/// Whether a name stays inside the cache and needs no escaping in a URL.
fn is_plain_path(name: &str) -> bool {
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    plain
        && !name.split('/').any(str::is_empty)
        && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

fn is_intact(part: &Path, info: &RemoteFileInfo) -> std::io::Result<bool> {
    let mut file = std::fs::File::open(part)?;
    let length = file.metadata()?.len();
    let Some(expected) = &info.sha256 else { return Ok(info.size.is_none_or(|size| size == length)) };
    let mut hasher = Sha256::new();
    std::io::copy(&mut file, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()) == *expected)
}

/// Each by its path from `folder`, with `/` between the parts, as the hub names them.
fn files_under(folder: &Path) -> Vec<String> {
    let names_in = |entry: std::fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            true => files_under(&entry.path()).iter().map(|file| format!("{name}/{file}")).collect(),
            false => vec![name],
        }
    };
    folder.read_dir().into_iter().flatten().flatten().flat_map(names_in).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_in_a_subfolder_is_listed_and_the_folder_is_not() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("Q8_0")).unwrap();
        std::fs::write(folder.path().join("Q8_0/model.gguf"), []).unwrap();
        assert_eq!(super::files_under(folder.path()), ["Q8_0/model.gguf"]);
    }
}
