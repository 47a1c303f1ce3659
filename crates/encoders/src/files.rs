//! A model's files: in a folder, or on the hub and then kept in the cache.

use crate::Problem;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::StatusCode;
use reqwest::blocking::{Client, Response};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The folder whose empty files stand for those that the hub lacks.
const ABSENT: &str = ".absent";
const RETRY_SECONDS: [u64; 3] = [1, 4, 10];

pub(crate) struct Repository {
    folder: PathBuf,
    /// Where missing files come from.
    url: Option<String>,
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Writes a file so that it appears whole or not at all.
pub(crate) fn write_atomically(
    path: &Path,
    content: &mut impl std::io::Read,
) -> Result<(), Problem> {
    let mut write = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        // Readable by others, as a container's user is not the one who filled its cache.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
        let mut file = builder.tempfile_in(folder)?;
        std::io::copy(content, &mut file)?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    Ok(write().map_err(|error| format!("cannot save {}: {error}", path.display()))?)
}

impl Repository {
    /// A folder's absolute path, or `owner/name` with an optional `@revision`.
    pub fn named(cache: &Path, name: &str) -> Result<Self, Problem> {
        if Path::new(name).is_absolute() {
            return Ok(Self {
                folder: name.into(),
                url: None,
            });
        }
        let (repository, revision) = name.split_once('@').unwrap_or((name, "main"));
        Self::hub(cache, repository, revision)
    }

    pub fn hub(cache: &Path, repository: &str, revision: &str) -> Result<Self, Problem> {
        let plain = |part: &str| {
            part.starts_with(char::is_alphanumeric)
                && part
                    .chars()
                    .all(|c| c.is_alphanumeric() || "._-".contains(c))
        };
        if !repository
            .split_once('/')
            .is_some_and(|(owner, name)| [owner, name, revision].into_iter().all(plain))
        {
            return Err(
                "name a hub repository as owner/name[@revision], or a folder that exists".into(),
            );
        }
        let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
        let url = format!(
            "{}/{repository}/resolve/{revision}",
            hub.trim_end_matches('/')
        );
        Ok(Self {
            folder: cache.join(repository).join(revision),
            url: Some(url),
        })
    }

    /// A file that must have the given SHA-256. A damaged copy is fetched again.
    pub fn pinned(&self, file: &str, checksum: &str) -> Result<Vec<u8>, Problem> {
        let path = self.folder.join(file);
        let sound = || {
            std::fs::read(&path)
                .ok()
                .filter(|bytes| sha256(bytes) == checksum)
        };
        if let Some(bytes) = sound() {
            return Ok(bytes);
        }
        self.download(file)?;
        Ok(sound().ok_or_else(|| {
            format!(
                "{} is missing from the hub, or its SHA-256 is not {checksum}",
                path.display()
            )
        })?)
    }

    /// `None` if the model has no such file. That is remembered too, so a cached model works offline.
    pub fn file(&self, file: &str) -> Result<Option<Vec<u8>>, Problem> {
        let path = self.folder.join(file);
        let absent = self.folder.join(ABSENT).join(file);
        if !path.exists() && !absent.exists() && self.url.is_some() && !self.download(file)? {
            write_atomically(&absent, &mut std::io::empty())?;
        }
        Ok(path.exists().then(|| std::fs::read(path)).transpose()?)
    }

    /// For when the hub had no model at all, which a wrong address may explain.
    pub fn forget_absences(&self) {
        if self.url.is_some() {
            std::fs::remove_dir_all(self.folder.join(ABSENT)).ok();
        }
    }

    /// Returns whether the hub has the file.
    fn download(&self, file: &str) -> Result<bool, Problem> {
        let url = format!("{}/{file}", self.url.as_deref().unwrap_or_default());
        let advice =
            "with no network, run `exnav fetch` elsewhere and name its folder with --model-dir";
        let response = get(&url)
            .map_err(|error| format!("cannot download {url}: {}; {advice}", error.without_url()))?;
        // A 404 may also stand for the whole repository or revision, which must not be remembered as one absent file.
        let code = response
            .headers()
            .get("x-error-code")
            .and_then(|code| code.to_str().ok());
        match response.status() {
            status if status.is_success() => {}
            StatusCode::NOT_FOUND if code.is_none_or(|code| code == "EntryNotFound") => {
                return Ok(false);
            }
            status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND) => {
                let advice =
                    "check its name and revision, and for a private or gated model set HF_TOKEN";
                return Err(format!("the hub answered {status} for {url}; {advice}").into());
            }
            status => {
                return Err(format!("the hub answered {status} for {url}; try again later").into());
            }
        }
        let style =
            ProgressStyle::with_template("Downloading {msg} {bar:30} {bytes}/{total_bytes}")?;
        let bar = ProgressBar::new(response.content_length().unwrap_or(0))
            .with_style(style)
            .with_message(file.to_owned());
        tracing::info!(url, "downloading");
        write_atomically(&self.folder.join(file), &mut bar.wrap_read(response))?;
        bar.finish_and_clear();
        Ok(true)
    }
}

/// Waits and asks again while the hub is busy or failing.
fn get(url: &str) -> reqwest::Result<Response> {
    // The second limit is on each read, not on the whole download.
    let client = Client::builder()
        .connect_timeout(Duration::from_secs(15))
        .timeout(Duration::from_secs(60))
        .build()?;
    let token = std::env::var("HF_TOKEN")
        .ok()
        .filter(|token| !token.trim().is_empty());
    let send = || {
        token
            .iter()
            .fold(client.get(url), |request, token| {
                request.bearer_auth(token.trim())
            })
            .send()
    };
    for pause in RETRY_SECONDS {
        let response = send()?;
        if response.status() != StatusCode::TOO_MANY_REQUESTS
            && !response.status().is_server_error()
        {
            return Ok(response);
        }
        std::thread::sleep(Duration::from_secs(pause));
    }
    send()
}
