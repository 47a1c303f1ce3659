//! Starts the jobs that change a corpus. It needs the store but no model, so any service can do it.

use crate::Roots;
use crate::encoders::{Encoders, ModelChoice};
use crate::item::Entry;
use crate::sources::{self, Options, Source};
use crate::staging::{Stager, add_columns};
use exnav_store::{Corpus, Error as StoreError, Job, Kind, Profile, Store};
use exnav_wire::{Error, Result, blocking, invalid};
use futures::{Stream, StreamExt};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{Notify, mpsc};
use tokio_stream::wrappers::ReceiverStream;

const HEARTBEAT: Duration = Duration::from_secs(5);
/// Items read ahead of the shard being stored, in batches of at most so many bytes.
const BATCH: (usize, usize) = (512, 4 << 20);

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

fn check_name(id: &str) -> Result<()> {
    let allowed = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let valid = (1..=128).contains(&id.chars().count()) && id.chars().all(allowed);
    valid
        .then_some(())
        .ok_or_else(|| invalid("corpus_id", "needs from 1 to 128 letters, digits, dots, dashes and underscores"))
}

impl Ingester {
    pub async fn create(&self, id: &str, kind: Kind) -> Result<Corpus> {
        check_name(id)?;
        let profile = Profile { kind, model: self.models.for_kind(kind), ..Default::default() };
        self.prepare(&profile).await?;
        Ok(self.store.create_corpus(id, &profile).await?)
    }

    async fn prepare(&self, profile: &Profile) -> Result<()> {
        let (Some(encoders), profile) = (self.encoders.clone(), profile.clone()) else { return Ok(()) };
        blocking(move || encoders.for_corpus(&profile).map(drop)).await?
    }

    /// Checks the whole source, then starts reading it in the background. Returns the job and how it is read.
    pub async fn path(&self, corpus_id: &str, path: &str, options: Options) -> Result<(Job, String)> {
        check_name(corpus_id)?;
        // Opened by the name given, as a link's target may have no extension.
        let opened = path.to_owned();
        let (path, confine) = self.roots.admit(path)?;
        let replace = options.replace;
        let source = blocking(move || sources::open(&opened, &Options { confine, ..options })).await?;
        let source = source.map_err(|error| invalid("path", format!("{path}: {error}")))?;
        let mut corpus = match self.store.corpus(corpus_id).await {
            Err(StoreError::NotFound { .. }) => self.create(corpus_id, source.kind).await?,
            found => found?,
        };
        if corpus.profile.kind != source.kind {
            let (has, brings) = (corpus.profile.kind, source.kind);
            return Err(Error::Precondition(format!(
                "corpus {corpus_id:?} is of kind {has}, and {path} is of kind {brings}"
            )));
        }
        corpus.profile = self
            .store
            .amend_profile(corpus.number, |profile| {
                let known: Vec<_> = profile.columns.iter().map(|name| sources::plain(name)).collect();
                add_columns(profile, source.columns.iter().filter(|name| !known.contains(&sources::plain(name))));
            })
            .await?;
        let other_sources = self
            .store
            .jobs(corpus.number, "", 1000)
            .await?
            .iter()
            .find(|job| job.ingested + job.unchanged > 0)
            .is_some_and(|job| job.source != path);
        if source.kind == Kind::Graph && other_sources && !replace {
            return Err(Error::Precondition(
                "a graph is embedded as a whole; pass --replace to replace the corpus's".into(),
            ));
        }
        let refuse_changes =
            source.numbered && !replace && (other_sources || self.store.has_sessions(corpus.number).await?);
        let job = self.store.start_job(corpus.number, &path, source.count).await?;
        let this = self.clone();
        let started = job.clone();
        let summary = source.summary.clone();
        tokio::spawn(async move {
            let delete_unseen = replace || source.kind == Kind::Graph;
            let mut stager = Stager::new(&this.store, corpus, &job, &this.work_waiting);
            stager.refuse_changes = refuse_changes;
            // The job records the outcome.
            this.stage(&job, stager, read_in_background(source), delete_unseen).await.ok();
        });
        Ok((started, summary))
    }

    pub async fn stream(&self, corpus: Corpus, batches: impl Stream<Item = Result<Vec<Entry>>> + Unpin) -> Result<Job> {
        let job = self.store.start_job(corpus.number, "", 0).await?;
        self.stage(&job, Stager::new(&self.store, corpus, &job, &self.work_waiting), batches, false).await?;
        Ok(self.store.job(&job.id).await?)
    }

    pub async fn delete(&self, corpus: &Corpus, ids: &[&str]) -> Result<Job> {
        self.store.withdraw(corpus.number, ids).await?;
        let keys: Vec<_> = self.store.look_up(corpus.number, ids).await?.into_values().map(|(key, _)| key).collect();
        let job = self.store.start_job(corpus.number, "", 0).await?;
        self.run(&job, async { Ok(self.store.delete_items(&job, &keys).await?) }).await?;
        Ok(self.store.job(&job.id).await?)
    }

    async fn stage(
        &self,
        job: &Job,
        mut stager: Stager<'_>,
        mut batches: impl Stream<Item = Result<Vec<Entry>>> + Unpin,
        delete_unseen: bool,
    ) -> Result<()> {
        let work = async {
            while let Some(batch) = batches.next().await {
                for entry in batch? {
                    stager.push(entry).await?;
                }
            }
            stager.flush().await?;
            if delete_unseen { stager.delete_unseen().await } else { Ok(()) }
        };
        self.run(job, work).await
    }

    /// Keeps a job alive during `work`, then seals it or fails it.
    async fn run(&self, job: &Job, work: impl Future<Output = Result<()>>) -> Result<()> {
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

fn read_in_background(source: Source) -> ReceiverStream<Result<Vec<Entry>>> {
    let (sender, receiver) = mpsc::channel(16);
    tokio::task::spawn_blocking(move || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        let mut collect = |entry: Entry| {
            bytes += entry.as_ref().map_or(0, |item| item.content.bytes().len() + item.metadata_bytes());
            batch.push(entry);
            if batch.len() >= BATCH.0 || bytes >= BATCH.1 {
                bytes = 0;
                sender.blocking_send(Ok(std::mem::take(&mut batch))).map_err(|_| "the job has stopped")?;
            }
            Ok(())
        };
        // A reader that ended early without a word would pass for a complete source.
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| source.read(&mut collect)));
        let outcome = outcome.unwrap_or_else(|_| Err("the file is damaged".into()));
        sender.blocking_send(outcome.map(|()| batch).map_err(|error| invalid("path", error))).ok();
    });
    ReceiverStream::new(receiver)
}
