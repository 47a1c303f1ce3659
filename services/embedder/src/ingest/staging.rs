//! Carries out the fates of rows: cuts what must be embedded into shards, and records the rest.

use super::admission::Shape;
use super::patience::Patient;
use super::plan::{Action, Fate};
use super::sides::Held;
use crate::shards::encode_shard;
use exnav_item::{Content, Failure, RawItem};
use exnav_store::{Job, Return, Stretch, Update};
use exnav_wire::{Error, Result};
use std::time::Duration;
use tokio::sync::Notify;

/// Reading waits while a job has this many shards in the queue.
const QUEUED_SHARDS: usize = 64;
const QUEUE_CHECK: Duration = Duration::from_millis(100);
/// A stretch ends at so many entries that need no embedding, so that progress shows and transactions stay short.
const OTHER_ENTRIES: usize = 8192;
const METADATA_BYTES: f64 = 16e6;

/// The share of a shard that an item takes. A shard is a second or a few of one worker's time.
fn weight(item: &RawItem) -> f64 {
    let (most_items, most_bytes) = match item.content {
        Content::Text(_) => (1024, 256 << 10),
        Content::Image(_) => (128, 32 << 20),
        Content::Vector(_) | Content::Cells => (8192, 16 << 20),
    };
    let share = item.content.bytes().len() as f64 / f64::from(most_bytes)
        + item.metadata_bytes() as f64 / METADATA_BYTES;
    share.max(1.0 / f64::from(most_items))
}

pub(super) struct Stager<'a> {
    patient: &'a Patient,
    job: &'a Job,
    work_waiting: &'a Notify,
    /// What the corpus's profile is known to cover.
    shape: Shape,
    /// How many entries have been recorded.
    staged: usize,
    stretch: Stretch,
    to_embed: Vec<RawItem>,
    weight: f64,
}

impl<'a> Stager<'a> {
    pub fn new(patient: &'a Patient, job: &'a Job, work_waiting: &'a Notify) -> Self {
        Self {
            patient,
            job,
            work_waiting,
            shape: Shape::default(),
            staged: 0,
            stretch: Stretch::default(),
            to_embed: Vec::new(),
            weight: 0.0,
        }
    }

    /// Makes the corpus's profile cover the items that are about to be staged.
    pub async fn cover(&mut self, shape: &Shape) -> Result<()> {
        if *shape == self.shape {
            return Ok(());
        }
        let corpus = self.job.corpus;
        let profile = self
            .patient
            .persist(|store| store.amend_profile(corpus, |profile| shape.extend(profile)))
            .await?;
        if shape.width != 0 && shape.width != profile.width {
            return Err(Error::Precondition(format!(
                "the vectors have {} values, and another job has just given the corpus vectors of {}",
                shape.width, profile.width
            )));
        }
        self.shape = shape.clone();
        Ok(())
    }

    pub async fn keep(&mut self, count: usize, are_renamed: bool) -> Result<()> {
        self.stretch.kept += count;
        self.stretch.renamed += if are_renamed { count } else { 0 };
        self.flush_if_full().await
    }

    pub async fn fail(&mut self, failure: Failure) -> Result<()> {
        self.stretch.failures.push(failure);
        self.flush_if_full().await
    }

    /// Takes a readable row's item, whose fate refers to `held`.
    pub async fn take(&mut self, mut item: RawItem, fate: &Fate, held: &[Held]) -> Result<()> {
        if let Some(id) = &fate.id {
            item.id.clone_from(id);
        }
        let key = fate.item.map(|at| held[at].key);
        match (fate.action, key) {
            (Action::Keep, _) => return self.keep(1, fate.renames).await,
            (Action::Update, Some(key)) => {
                self.weight += item.metadata_bytes() as f64 / METADATA_BYTES;
                let (hash, content_hash) = (item.hash(), item.content_hash());
                self.stretch.updates.push(Update {
                    key,
                    hash,
                    content_hash,
                    metadata: item.metadata,
                });
            }
            (action, key) => {
                if let (Action::Return, Some(key)) = (action, key) {
                    self.stretch.returns.push(Return {
                        key,
                        id: item.id.clone(),
                        hash: item.hash(),
                    });
                }
                self.weight += weight(&item);
                self.to_embed.push(item);
            }
        }
        self.flush_if_full().await
    }

    async fn flush_if_full(&mut self) -> Result<()> {
        if self.weight >= 1.0 || self.stretch.entries() >= OTHER_ENTRIES {
            self.flush().await
        } else {
            Ok(())
        }
    }

    pub async fn flush(&mut self) -> Result<()> {
        let (job, staged) = (self.job, self.staged);
        let mut stretch = std::mem::take(&mut self.stretch);
        let items = std::mem::take(&mut self.to_embed);
        self.weight = 0.0;
        if !items.is_empty() {
            while self
                .patient
                .persist(|store| store.queue_depth(Some(&job.id)))
                .await?
                >= QUEUED_SHARDS
            {
                tokio::time::sleep(QUEUE_CHECK).await;
            }
            let blob = self
                .patient
                .persist(|store| store.blobs.put("shard", encode_shard(&items)))
                .await?;
            stretch.shard = Some((blob, items.len()));
        }
        if stretch.entries() > 0 {
            self.patient
                .persist(|store| store.stage(job, staged, &stretch))
                .await?;
            self.staged += stretch.entries();
            self.work_waiting.notify_one();
        }
        Ok(())
    }
}
