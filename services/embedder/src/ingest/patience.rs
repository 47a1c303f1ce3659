//! Rides out a store that is away for a while.

use exnav_store::{Error as StoreError, Job, Store};
use exnav_wire::Result;
use std::time::{Duration, Instant};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// Longer than a database takes to restart or to fail over.
const PATIENCE: Duration = Duration::from_secs(5 * 60);

/// The store, for one job.
#[derive(Clone)]
pub(super) struct Patient {
    pub store: Store,
    /// `None` where a caller is waiting, who can be told at once and try again.
    job: Option<Job>,
}

impl Patient {
    pub fn for_job(store: Store, job: &Job) -> Self {
        Self {
            store,
            job: Some(job.clone()),
        }
    }

    pub fn for_caller(store: Store) -> Self {
        Self { store, job: None }
    }

    /// Repeats `step` while the store is unavailable, and shows that on the job. Repeating it must do no harm.
    pub async fn persist<'a, T, F>(&'a self, step: impl Fn(&'a Store) -> F) -> Result<T>
    where
        F: Future<Output = exnav_store::Result<T>>,
    {
        let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            let outcome = step(&self.store).await;
            let Some(job) = &self.job else {
                return Ok(outcome?);
            };
            match outcome {
                Err(error @ StoreError::Unavailable(_)) if start.elapsed() < PATIENCE => {
                    tracing::warn!(%error, job = job.id, "a job is waiting for the store");
                    self.store.note_obstacle(job, &error.to_string()).await.ok();
                    tokio::time::sleep(pause).await;
                    pause = (2 * pause).min(LONGEST_PAUSE);
                }
                Ok(value) if pause > FIRST_PAUSE => {
                    self.store.note_obstacle(job, "").await.ok();
                    return Ok(value);
                }
                outcome => return Ok(outcome?),
            }
        }
    }
}
