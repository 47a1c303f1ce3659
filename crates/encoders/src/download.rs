//! Downloads one file from the hub, through dropped connections and busy spells.

use crate::Problem;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::StatusCode;
use reqwest::blocking::{Client, Response};
use reqwest::header::{CONTENT_RANGE, ETAG, HeaderMap, HeaderValue, IF_RANGE, RANGE, RETRY_AFTER};
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::time::{Duration, Instant, SystemTime};

const CONNECT_LIMIT: Duration = Duration::from_secs(15);
/// On each read, not on the whole download.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);
/// The pause doubles from the first to the longest, unless the hub names one.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// How long a download may get no further. A hub that has never answered most likely cannot be reached at all, and
/// one that names its own pause counts its rate limits in windows of five minutes.
const PATIENCE_IF_UNHEARD: Duration = Duration::from_secs(4);
const PATIENCE: Duration = Duration::from_secs(90);
const PATIENCE_IF_TOLD: Duration = Duration::from_secs(6 * 60);

enum Attempt {
    Complete,
    /// The hub has no such file.
    Absent,
    Setback {
        cause: String,
        pause: Option<Duration>,
    },
}

struct Download<'a> {
    client: Client,
    url: &'a str,
    file: &'a mut File,
    /// Of the version that has been saved in part.
    etag: Option<HeaderValue>,
    has_answered: bool,
    bar: ProgressBar,
}

/// Saves `url` to `file`, showing its progress as `name`. Returns whether the hub has it.
pub(crate) fn download(url: &str, name: &str, file: &mut File) -> Result<bool, Problem> {
    let client = Client::builder()
        .connect_timeout(CONNECT_LIMIT)
        .timeout(SILENCE_LIMIT)
        .build()?;
    let style = ProgressStyle::with_template("Downloading {msg} {bar:30} {bytes}/{total_bytes}")?;
    let bar = ProgressBar::new(0)
        .with_style(style)
        .with_message(name.to_owned());
    Download {
        client,
        url,
        file,
        etag: None,
        has_answered: false,
        bar,
    }
    .run()
}

impl Download<'_> {
    fn run(mut self) -> Result<bool, Problem> {
        let (mut furthest, mut advanced_at, mut next_pause) = (0, Instant::now(), FIRST_PAUSE);
        loop {
            let (cause, told_pause) = match self.attempt()? {
                Attempt::Complete => return Ok(true),
                Attempt::Absent => return Ok(false),
                Attempt::Setback { cause, pause } => (cause, pause),
            };
            let saved = self.file.stream_position()?;
            if saved > furthest {
                (furthest, advanced_at, next_pause) = (saved, Instant::now(), FIRST_PAUSE);
            }
            let (patience, advice) = match (self.has_answered, told_pause) {
                (false, _) => (
                    PATIENCE_IF_UNHEARD,
                    "with no network, run `exnav fetch` elsewhere and name its folder with --model-dir",
                ),
                (true, None) => (PATIENCE, "try again later"),
                (true, Some(_)) => (
                    PATIENCE_IF_TOLD,
                    "try again later, or set HF_TOKEN for a higher limit",
                ),
            };
            let pause = told_pause.unwrap_or(next_pause).max(FIRST_PAUSE);
            if pause > patience.saturating_sub(advanced_at.elapsed()) {
                return Err(format!("cannot download {}: {cause}; {advice}", self.url).into());
            }
            tracing::warn!(
                url = self.url,
                cause,
                seconds = pause.as_secs(),
                "a download will be tried again"
            );
            std::thread::sleep(pause);
            next_pause = (2 * next_pause).min(LONGEST_PAUSE);
        }
    }

    fn attempt(&mut self) -> Result<Attempt, Problem> {
        let saved = self.file.stream_position()?;
        let response = match self.request(saved) {
            Ok(response) => response,
            Err(error) => {
                return Ok(Attempt::Setback {
                    cause: error.without_url().to_string(),
                    pause: None,
                });
            }
        };
        self.has_answered = true;
        let (status, headers) = (response.status(), response.headers());
        let resumes = header(headers, CONTENT_RANGE.as_str())
            .is_some_and(|range| range.starts_with(&format!("bytes {saved}-")));
        match status {
            StatusCode::PARTIAL_CONTENT if resumes => self.save(response),
            StatusCode::OK => {
                self.etag = headers.get(ETAG).cloned();
                self.start_over()?;
                self.save(response)
            }
            StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE => {
                self.start_over()?;
                Ok(Attempt::Setback {
                    cause: "the hub did not go on where it left off".into(),
                    pause: None,
                })
            }
            // A 404 may also stand for the whole repository or revision, which must not pass for one absent file.
            StatusCode::NOT_FOUND
                if header(headers, "x-error-code").is_none_or(|code| code == "EntryNotFound") =>
            {
                Ok(Attempt::Absent)
            }
            _ if status.is_server_error()
                || [StatusCode::TOO_MANY_REQUESTS, StatusCode::REQUEST_TIMEOUT]
                    .contains(&status) =>
            {
                Ok(Attempt::Setback {
                    cause: format!("the hub answered {status}"),
                    pause: told_pause(headers),
                })
            }
            _ => {
                let advice =
                    "check its name and revision, and for a private or gated model set HF_TOKEN";
                Err(format!("the hub answered {status} for {}; {advice}", self.url).into())
            }
        }
    }

    fn request(&self, from: u64) -> reqwest::Result<Response> {
        let mut request = self.client.get(self.url);
        if let Some(token) = std::env::var("HF_TOKEN")
            .ok()
            .filter(|token| !token.trim().is_empty())
        {
            request = request.bearer_auth(token.trim());
        }
        if from > 0 {
            request = request.header(RANGE, format!("bytes={from}-"));
            if let Some(etag) = &self.etag {
                request = request.header(IF_RANGE, etag);
            }
        }
        request.send()
    }

    fn start_over(&mut self) -> std::io::Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()
    }

    /// A fault in reading is worth another try, and one in writing is not.
    fn save(&mut self, mut response: Response) -> Result<Attempt, Problem> {
        tracing::info!(url = self.url, "downloading");
        let saved = self.file.stream_position()?;
        self.bar
            .set_length(saved + response.content_length().unwrap_or(0));
        self.bar.set_position(saved);
        let mut buffer = vec![0; 1 << 16];
        loop {
            match response.read(&mut buffer) {
                Ok(0) => return Ok(Attempt::Complete),
                Ok(read) => {
                    self.file
                        .write_all(&buffer[..read])
                        .map_err(|error| format!("cannot save {}: {error}", self.url))?;
                    self.bar.inc(read as u64);
                }
                Err(_) => {
                    return Ok(Attempt::Setback {
                        cause: "the connection was lost".into(),
                        pause: None,
                    });
                }
            }
        }
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// By `Retry-After`, in seconds or as a date, or else by the hub's own `RateLimit: "resolvers";r=0;t=55`.
fn told_pause(headers: &HeaderMap) -> Option<Duration> {
    let seconds = |text: &str| text.trim().parse().ok().map(Duration::from_secs);
    let until = |text: &str| {
        Some(
            httpdate::parse_http_date(text)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    match header(headers, RETRY_AFTER.as_str()) {
        Some(value) => seconds(value).or_else(|| until(value)),
        None => header(headers, "ratelimit")?
            .split(';')
            .find_map(|part| seconds(part.trim().strip_prefix("t=")?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pause(name: &'static str, value: &str) -> Option<u64> {
        let mut headers = HeaderMap::new();
        headers.insert(name, value.parse().unwrap());
        told_pause(&headers).map(|pause| pause.as_secs())
    }

    #[test]
    fn a_pause_is_read_in_each_form_that_the_hub_may_give() {
        assert_eq!(pause("retry-after", "20"), Some(20));
        assert_eq!(
            pause("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"),
            Some(0)
        );
        let soon = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(1000));
        assert!(pause("retry-after", &soon).is_some_and(|seconds| (900..=1000).contains(&seconds)));
        assert_eq!(pause("ratelimit", "\"resolvers\";r=0;t=55"), Some(55));
        assert_eq!(pause("retry-after", "soon"), None);
    }
}
