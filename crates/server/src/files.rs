//! The files that flags name, some of which may change while a server runs.

use crate::every;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

const CHECK_PERIOD: Duration = Duration::from_millis(250);

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// The content of each of some files. One that has been deleted is empty.
type Contents = Vec<Vec<u8>>;
type Parse<T> = Box<dyn Fn(&[Vec<u8>]) -> Result<T> + Send + Sync>;

/// A value made from some files, which follows their changes.
pub(crate) struct Watched<T> {
    paths: Vec<PathBuf>,
    parse: Parse<T>,
    state: Mutex<State<T>>,
}

struct State<T> {
    value: Arc<T>,
    /// What was last parsed, well or not.
    parsed: Contents,
    /// What was last read.
    seen: Contents,
}

impl<T: Send + Sync + 'static> Watched<T> {
    pub fn new(
        paths: Vec<PathBuf>,
        parse: impl Fn(&[Vec<u8>]) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Arc<Self>> {
        let seen = paths
            .iter()
            .map(|path| read(path))
            .collect::<Result<Contents>>()?;
        let state = State {
            value: Arc::new(parse(&seen)?),
            parsed: seen.clone(),
            seen,
        };
        Ok(Arc::new(Self {
            paths,
            parse: Box::new(parse),
            state: Mutex::new(state),
        }))
    }

    pub fn current(&self) -> Arc<T> {
        self.state
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .value
            .clone()
    }

    pub fn follow_changes(self: &Arc<Self>) {
        if !self.paths.is_empty() {
            every(CHECK_PERIOD, self.clone(), async |watched| {
                Ok(tokio::task::spawn_blocking(move || watched.check()).await?)
            });
        }
    }

    /// A change counts once it has been read twice, as a file may be caught half written.
    fn check(&self) {
        let now: Contents = self
            .paths
            .iter()
            .map(|path| read(path).unwrap_or_default())
            .collect();
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if now == state.seen && now != state.parsed {
            match (self.parse)(&now) {
                Ok(value) => {
                    tracing::info!(files = ?self.paths, "read again");
                    state.value = Arc::new(value);
                }
                Err(error) => tracing::error!(
                    error = format!("{error:#}"),
                    "a changed file is unusable, so its earlier content still holds"
                ),
            }
            state.parsed.clone_from(&now);
        }
        state.seen = now;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_counts_once_it_has_settled_and_an_unusable_one_never() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let write_and_check = |watched: &Watched<u8>, content: &str| {
            std::fs::write(&file, content).unwrap();
            watched.check();
            *watched.current()
        };
        std::fs::write(&file, "1").unwrap();
        let parse = |contents: &[Vec<u8>]| Ok(str::from_utf8(&contents[0])?.parse()?);
        let watched = Watched::new(vec![file.path().into()], parse).unwrap();
        let values = ["2", "23", "23", "x", "x"].map(|content| write_and_check(&watched, content));
        assert_eq!(values, [1, 1, 23, 23, 23]);
    }
}
