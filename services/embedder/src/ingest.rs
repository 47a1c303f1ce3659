//! Starts the jobs that change a corpus. It needs the store but no model, so any service can do it.

use crate::Roots;
use crate::staging::Stager;
use exnav_encoders::{Encoders, ModelChoice};
use exnav_item::{Entry, Kind};
use exnav_store::{Corpus, Job, Profile, Store};
use exnav_wire::{Result, invalid};
use futures::Stream;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Notify;

const HEARTBEAT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Ingester {
    pub store: Store,
    pub models: ModelChoice,
    pub roots: Roots,
    /// Those of a worker in this process, so that a model that cannot be had fails the call instead of the job.
    pub encoders: Option<Arc<Encoders>>,
    /// Wakes a worker in this process.
    pub work_waiting: Arc<Notify>,
}

pub(crate) fn check_name(id: &str) -> Result<()> {
    let allowed = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let valid = (1..=128).contains(&id.chars().count()) && id.chars().all(allowed);
    valid.ok_or_else(|| {
        invalid(
            "corpus_id",
            "needs from 1 to 128 letters, digits, dots, dashes and underscores",
        )
    })
}

impl Ingester {
    pub async fn create(&self, id: &str, kind: Kind) -> Result<Corpus> {
        check_name(id)?;
        let profile = Profile {
            kind,
            model: self.models.for_kind(kind),
            ..Default::default()
        };
        if let Some(encoders) = &self.encoders {
            crate::models::load(encoders, &profile).await?;
        }
        Ok(self.store.create_corpus(id, &profile).await?)
    }

    pub async fn stream(
        &self,
        corpus: Corpus,
        batches: impl Stream<Item = Result<Vec<Entry>>> + Unpin,
    ) -> Result<Job> {
        let job = self.store.start_job(corpus.number, "", 0).await?;
        let mut stager = Stager::new(&self.store, corpus, &job, &self.work_waiting);
        self.run(&job, stager.take_all(batches)).await?;
        Ok(self.store.job(&job.id).await?)
    }

    pub async fn delete(&self, corpus: &Corpus, ids: &[&str]) -> Result<Job> {
        self.store.withdraw(corpus.number, ids).await?;
        let keys: Vec<_> = self
            .store
            .look_up(corpus.number, ids)
            .await?
            .into_values()
            .map(|(key, _)| key)
            .collect();
        let job = self.store.start_job(corpus.number, "", 0).await?;
        self.run(&job, async {
            Ok(self.store.delete_items(&job, &keys).await?)
        })
        .await?;
        Ok(self.store.job(&job.id).await?)
    }

    /// Keeps a job alive during `work`, then seals it or fails it.
    pub(crate) async fn run(
        &self,
        job: &Job,
        work: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let heartbeat = async {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
                self.store.heartbeat(job).await.ok();
            }
        };
        let outcome = tokio::select! { outcome = work => outcome, never = heartbeat => never };
        match &outcome {
            Ok(()) => self.store.seal(job).await?,
            Err(error) => _ = self.store.stop_job(job, Some(&error.to_string())).await,
        }
        self.work_waiting.notify_one();
        outcome
    }
}
