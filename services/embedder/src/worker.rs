//! Leases tasks from the store and does them.

use crate::staging::{decode_shard, encode_shard};
use crate::timing::timed;
use crate::{indexing, models};
use exnav_encoders::{Encoded, Encoders, Model, Purpose};
use exnav_item::{Content, RawItem, failure, halves};
use exnav_store::records::{self, Record};
use exnav_store::{Embedded, Error as StoreError, NewItem, Publication, Store, Task};
use exnav_wire::{Error, Result, blocking};
use half::f16;
use rayon::prelude::*;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

const IDLE: Duration = Duration::from_millis(250);
/// A shard whose worker has died this many times is split, or if it is one item set aside.
const SHARD_ATTEMPTS: u32 = 3;
const SPLIT_INTO: usize = 16;
const INDEX_ATTEMPTS: u32 = 10;

#[derive(Clone)]
pub struct Worker {
    pub store: Store,
    pub encoders: Arc<Encoders>,
    pub lease: Duration,
    pub work_waiting: Arc<Notify>,
}

/// A task's result, with its blobs stored, before the catalog knows of it.
enum Outcome {
    Embedded(Embedded),
    /// Smaller shards, each with its offset.
    Split(Vec<(usize, String)>),
    Indexed(Publication),
}

impl Worker {
    /// Works on one corpus, or on all, until `stop`. A task in hand is then given back.
    pub async fn run(&self, only: Option<i64>, stop: CancellationToken) {
        while !stop.is_cancelled() {
            match self.store.lease(only, self.lease).await {
                Ok(Some(task)) if self.attempt(&task, &stop).await => continue,
                Ok(_) => {}
                Err(error) => tracing::warn!(%error, "cannot lease a task"),
            }
            stop.run_until_cancelled(tokio::time::timeout(IDLE, self.work_waiting.notified()))
                .await;
        }
    }

    /// Returns whether to go straight on to the next task.
    async fn attempt(&self, task: &Task, stop: &CancellationToken) -> bool {
        let keep_lease = async {
            loop {
                tokio::time::sleep(self.lease / 4).await;
                self.store.renew(task, self.lease).await.ok();
            }
        };
        let work = async {
            let stopping = || StoreError::Unavailable("the worker is stopping".into());
            let outcome = stop
                .run_until_cancelled(self.perform(task))
                .await
                .ok_or_else(stopping)??;
            // Never cut short, as it ends by deleting what it has replaced.
            Ok(timed("commit", self.commit(task, outcome)).await?)
        };
        let outcome = tokio::select! { outcome = work => outcome, never = keep_lease => never };
        match outcome {
            Ok(()) | Err(Error::Store(StoreError::Superseded)) => true,
            Err(Error::Store(StoreError::Unavailable(cause))) => {
                tracing::warn!(cause, "a task goes back to the queue");
                self.store.release(task).await.ok();
                false
            }
            Err(error) => self.store.abandon(task, &error.to_string()).await.is_ok(),
        }
    }

    async fn commit(&self, task: &Task, outcome: Outcome) -> exnav_store::Result<()> {
        match outcome {
            Outcome::Embedded(embedded) => self.store.commit_shard(task, &embedded).await,
            Outcome::Split(parts) => self.store.split_shard(task, &parts).await,
            Outcome::Indexed(publication) => self.store.publish(task, publication).await,
        }
    }

    async fn perform(&self, task: &Task) -> Result<Outcome> {
        let corpus = self.store.corpus_numbered(task.corpus).await?;
        let Some((_, blob)) = &task.shard else {
            if task.attempts > INDEX_ATTEMPTS {
                return Err(Error::Precondition(
                    "workers keep dying while they build the index; give them more memory".into(),
                ));
            }
            return timed(
                "index",
                indexing::build(&self.store, &self.encoders, corpus),
            )
            .await
            .map(Outcome::Indexed);
        };
        let items = decode_shard(&timed("fetch", self.store.blobs.map(blob)).await?)?;
        if task.attempts > SHARD_ATTEMPTS {
            return self.isolate(&items).await;
        }
        let encoder =
            models::of_corpus(&self.store, &self.encoders, task.corpus, &corpus.profile).await?;
        let encoders = self.encoders.clone();
        let embed = blocking(move || {
            encoders
                .threads
                .install(|| embed(encoder.as_deref(), items))
        });
        let (mut embedded, segment, width) = timed("embed", embed).await?;
        if !embedded.items.is_empty() {
            embedded.segment_blob =
                Some(timed("store", self.store.blobs.put("segment", segment)).await?);
            if corpus.changes == 0 {
                self.store
                    .amend_profile(task.corpus, |profile| profile.width = width)
                    .await?;
            }
        }
        Ok(Outcome::Embedded(embedded))
    }

    /// Narrows down on an item that kills its worker.
    async fn isolate(&self, items: &[RawItem]) -> Result<Outcome> {
        if let [culprit] = items {
            let failures = vec![failure(
                &culprit.id,
                "set aside: every worker that tried it died",
            )];
            return Ok(Outcome::Embedded(Embedded {
                failures,
                ..Default::default()
            }));
        }
        let size = items.len().div_ceil(SPLIT_INTO);
        let mut parts = Vec::new();
        for (number, part) in items.chunks(size).enumerate() {
            parts.push((
                number * size,
                self.store.blobs.put("shard", encode_shard(part)).await?,
            ));
        }
        Ok(Outcome::Split(parts))
    }
}

/// Returns what to commit, the segment, and the length of its vectors.
fn embed(encoder: Option<&Model>, items: Vec<RawItem>) -> (Embedded, Vec<u8>, usize) {
    let encode = |item: &RawItem| -> Result<(Vec<f16>, Encoded), String> {
        let Some(encoder) = encoder else {
            return Ok((
                bytemuck::pod_collect_to_vec(item.content.bytes()),
                Encoded::default(),
            ));
        };
        encoder
            .encode(&item.content, Purpose::Corpus)
            .map(|encoded| (halves(&encoded.vector), encoded))
    };
    let outcomes: Vec<_> = items
        .par_iter()
        .with_max_len(if encoder.is_some() { 1 } else { 1024 })
        .map(encode)
        .collect();
    let mut embedded = Embedded::default();
    let mut records = vec![Record::default(); items.len()];
    let mut width = 0;
    for (slot, (item, outcome)) in items.into_iter().zip(&outcomes).enumerate() {
        match outcome {
            Err(reason) => embedded.failures.push(failure(&item.id, reason)),
            Ok((vector, encoded)) => {
                records[slot] = Record {
                    vector,
                    terms: bytemuck::cast_slice(&encoded.terms),
                    thumbnail: &encoded.thumbnail,
                };
                embedded.shortened += usize::from(encoded.shortened);
                width = vector.len();
                let hash = item.hash();
                let text = if let Content::Text(text) = item.content {
                    text
                } else {
                    String::new()
                };
                embedded.items.push(NewItem {
                    slot,
                    id: item.id,
                    hash,
                    text,
                    metadata: item.metadata,
                });
            }
        }
    }
    (embedded, records::write(&records), width)
}
