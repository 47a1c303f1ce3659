//! Cuts a stream of items into shards for the workers, leaving out what the corpus has already.

use crate::item::{Content, Entry, RawItem, failure};
use exnav_store::{Corpus, Failure, Job, Profile, Store};
use exnav_wire::{Error, Result};
use std::collections::HashSet;
use std::time::Duration;
use tokio::sync::Notify;
use xxhash_rust::xxh3::xxh3_128;

/// Reading waits while a job has this many shards in the queue.
const QUEUED_SHARDS: usize = 64;
const COLUMNS: usize = 2000;

/// The share of a shard that an item takes. A shard is a second or a few of one worker's time.
fn weight(item: &RawItem) -> f64 {
    let (most_items, most_bytes) = match item.content {
        Content::Text(_) => (1024, 256 << 10),
        Content::Image(_) => (128, 64 << 20),
        Content::Vector(_) | Content::Cells => (8192, 16 << 20),
    };
    let share = item.content.bytes().len() as f64 / f64::from(most_bytes) + item.metadata_bytes() as f64 / 16e6;
    share.max(1.0 / f64::from(most_items))
}

pub fn encode_shard(items: &[RawItem]) -> Vec<u8> {
    postcard::to_stdvec(items).expect("items serialise")
}

pub fn decode_shard(bytes: &[u8]) -> Result<Vec<RawItem>> {
    postcard::from_bytes(bytes).map_err(|error| Error::Internal(format!("a shard is unreadable: {error}")))
}

pub struct Stager<'a> {
    store: &'a Store,
    job: &'a Job,
    work_waiting: &'a Notify,
    profile: Profile,
    was_empty: bool,
    /// Set where ids are row numbers, and giving one to other content would misplace labels or lose items.
    pub refuse_changes: bool,
    seen: HashSet<u128>,
    items: Vec<RawItem>,
    failures: Vec<Failure>,
    weight: f64,
}

impl<'a> Stager<'a> {
    pub fn new(store: &'a Store, corpus: Corpus, job: &'a Job, work_waiting: &'a Notify) -> Self {
        let (seen, items, failures, weight, refuse_changes) = Default::default();
        let (was_empty, profile) = (corpus.changes == 0, corpus.profile);
        Self { store, job, work_waiting, profile, was_empty, refuse_changes, seen, items, failures, weight }
    }

    pub async fn push(&mut self, entry: Entry) -> Result<()> {
        let id = entry.as_ref().map_or_else(|failure| &failure.item_id, |item| &item.id);
        let is_first = self.seen.insert(xxh3_128(id.as_bytes()));
        if let Ok(item) = &entry {
            self.widen_profile(item).await?;
        }
        match entry.and_then(|item| self.admit(item, is_first)) {
            Ok(item) => {
                self.weight += weight(&item);
                self.items.push(item);
            }
            Err(failure) => self.failures.push(failure),
        }
        if self.weight >= 1.0 || self.failures.len() >= 1024 { self.flush().await } else { Ok(()) }
    }

    /// The first vector sets the corpus's width, and any item may bring new columns.
    async fn widen_profile(&mut self, item: &RawItem) -> Result<()> {
        let Profile { width, columns, kind, .. } = &self.profile;
        let has_new_column = columns.len() < COLUMNS && item.metadata.keys().any(|name| !columns.contains(name));
        if (has_new_column || (*width == 0 && item.content.width().is_some())) && item.check(*kind).is_ok() {
            let amend = |profile: &mut Profile| {
                add_columns(profile, item.metadata.keys());
                profile.width = Some(profile.width).filter(|&width| width > 0).or(item.content.width()).unwrap_or(0);
            };
            self.profile = self.store.amend_profile(self.job.corpus, amend).await?;
        }
        Ok(())
    }

    fn admit(&self, item: RawItem, is_first: bool) -> Entry {
        let Profile { kind, width, columns, .. } = &self.profile;
        item.check(*kind).map_err(|reason| failure(&item.id, reason))?;
        let reason = match item.content.width() {
            _ if !is_first => "duplicate id: only the first item with it is kept".into(),
            Some(found) if found != *width => format!("the vector has {found} values, and the corpus's have {width}"),
            _ if columns.len() >= COLUMNS && item.metadata.keys().any(|name| !columns.contains(name)) => {
                format!("a corpus has at most {COLUMNS} columns")
            }
            _ => return Ok(item),
        };
        Err(failure(&item.id, reason))
    }

    pub async fn flush(&mut self) -> Result<()> {
        let (mut items, failures) = (std::mem::take(&mut self.items), std::mem::take(&mut self.failures));
        let read = items.len();
        self.weight = 0.0;
        if !self.was_empty {
            let ids: Vec<_> = items.iter().map(|item| item.id.as_str()).collect();
            let known = self.store.look_up(self.job.corpus, &ids).await?;
            items.retain(|item| known.get(&item.id).is_none_or(|(_, hash)| *hash != item.hash()));
            if let Some(changed) = items.iter().find(|item| self.refuse_changes && known.contains_key(&item.id)) {
                return Err(Error::Precondition(format!(
                    "the source has no id column, and its row {} differs from the corpus's item of that number; \
                     give the items ids, use another corpus, or pass --replace to overwrite it, labels and all",
                    changed.id
                )));
            }
        }
        while self.store.queue_depth(Some(&self.job.id)).await? >= QUEUED_SHARDS {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        let blob =
            if items.is_empty() { None } else { Some(self.store.blobs.put("shard", encode_shard(&items)).await?) };
        self.store.stage(self.job, blob.as_deref().zip(Some(items.len())), read - items.len(), &failures).await?;
        self.work_waiting.notify_one();
        Ok(())
    }

    /// Deletes the corpus's items that the source did not mention.
    pub async fn delete_unseen(&self) -> Result<()> {
        let mut unseen = Vec::new();
        let is_unseen = |id: &str| !self.seen.contains(&xxh3_128(id.as_bytes()));
        self.store.scan(self.job.corpus, |item| unseen.extend(is_unseen(&item.id).then_some(item.key))).await?;
        Ok(self.store.delete_items(self.job, &unseen).await?)
    }
}

pub fn add_columns<'a>(profile: &mut Profile, names: impl IntoIterator<Item = &'a String>) {
    for name in names {
        if !profile.columns.contains(name) && profile.columns.len() < COLUMNS {
            profile.columns.push(name.clone());
        }
    }
}
