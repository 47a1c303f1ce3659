//! Cuts a stream of items into shards for the workers, leaving out what the corpus has already.

use crate::pairing::FOLLOWING;
use exnav_item::{COLUMNS, Content, Entry, Failure, RawItem, failure, plain};
use exnav_store::{Corpus, Job, Profile, Store};
use exnav_wire::{Error, Result};
use futures::{Stream, StreamExt};
use std::collections::{HashMap, HashSet};
use std::time::Duration;
use tokio::sync::Notify;
use xxhash_rust::xxh3::xxh3_128;

/// Reading waits while a job has this many shards in the queue.
const QUEUED_SHARDS: usize = 64;

/// The share of a shard that an item takes. A shard is a second or a few of one worker's time.
fn weight(item: &RawItem) -> f64 {
    let (most_items, most_bytes) = match item.content {
        Content::Text(_) => (1024, 256 << 10),
        Content::Image(_) => (128, 32 << 20),
        Content::Vector(_) | Content::Cells => (8192, 16 << 20),
    };
    let share = item.content.bytes().len() as f64 / f64::from(most_bytes)
        + item.metadata_bytes() as f64 / 16e6;
    share.max(1.0 / f64::from(most_items))
}

pub fn encode_shard(items: &[RawItem]) -> Vec<u8> {
    postcard::to_stdvec(items).expect("items serialise")
}

pub fn decode_shard(bytes: &[u8]) -> Result<Vec<RawItem>> {
    postcard::from_bytes(bytes)
        .map_err(|error| Error::Internal(format!("a shard is unreadable: {error}")))
}

pub struct Stager<'a> {
    store: &'a Store,
    job: &'a Job,
    work_waiting: &'a Notify,
    profile: Profile,
    was_empty: bool,
    /// Set where ids are row numbers, and giving one to other content would misplace labels or lose items.
    pub refuse_changes: bool,
    /// Each column's name, under itself and under its plain form.
    spellings: HashMap<String, String>,
    seen: HashSet<u128>,
    failed_ids: HashSet<u128>,
    items: Vec<RawItem>,
    failures: Vec<Failure>,
    weight: f64,
}

impl<'a> Stager<'a> {
    pub fn new(store: &'a Store, corpus: Corpus, job: &'a Job, work_waiting: &'a Notify) -> Self {
        let (seen, failed_ids, items, failures, weight, refuse_changes) = Default::default();
        let was_empty = corpus.changes == 0;
        let spellings = spellings(&corpus.profile);
        let profile = corpus.profile;
        Self {
            store,
            job,
            work_waiting,
            profile,
            was_empty,
            refuse_changes,
            spellings,
            seen,
            failed_ids,
            items,
            failures,
            weight,
        }
    }

    pub async fn take_all(
        &mut self,
        mut batches: impl Stream<Item = Result<Vec<Entry>>> + Unpin,
    ) -> Result<()> {
        while let Some(batch) = batches.next().await {
            for entry in batch? {
                self.push(entry).await?;
            }
        }
        self.flush().await
    }

    async fn push(&mut self, entry: Entry) -> Result<()> {
        let admitted = match entry {
            Ok(item) => self.admit(item).await?,
            failure => failure,
        };
        match admitted {
            Ok(item) => {
                self.weight += weight(&item);
                self.items.push(item);
            }
            Err(failure) => {
                self.failed_ids.insert(xxh3_128(failure.item_id.as_bytes()));
                self.failures.push(failure);
            }
        }
        if self.weight >= 1.0 || self.failures.len() >= 1024 {
            self.flush().await
        } else {
            Ok(())
        }
    }

    fn is_new_column(&self, name: &str) -> bool {
        self.spellings
            .get(name)
            .is_none_or(|spelling| spelling != name)
    }

    /// Gives metadata the corpus's own spelling of each column's name.
    fn respell(&self, item: &mut RawItem) {
        let spelling = |name: &String| Some((name.clone(), self.spellings.get(&plain(name))?));
        let changes: Vec<_> = item
            .metadata
            .keys()
            .filter(|name| self.is_new_column(name))
            .filter_map(spelling)
            .collect();
        for (name, spelling) in changes {
            if !item.metadata.contains_key(spelling)
                && let Some(value) = item.metadata.remove(&name)
            {
                item.metadata.insert(spelling.clone(), value);
            }
        }
    }

    /// The first vector sets the corpus's width, and any item may bring new columns.
    async fn admit(&mut self, mut item: RawItem) -> Result<Entry> {
        if let Err(reason) = item.check(self.profile.kind) {
            return Ok(Err(failure(&item.id, reason)));
        }
        self.respell(&mut item);
        let has_new_column =
            |stager: &Self| item.metadata.keys().any(|name| stager.is_new_column(name));
        if (has_new_column(self) && self.profile.columns.len() < COLUMNS)
            || (self.profile.width == 0 && item.content.width().is_some())
        {
            let amend = |profile: &mut Profile| {
                add_columns(profile, item.metadata.keys());
                profile.width = Some(profile.width)
                    .filter(|&width| width > 0)
                    .or(item.content.width())
                    .unwrap_or(0);
            };
            self.profile = self.store.amend_profile(self.job.corpus, amend).await?;
            self.spellings = spellings(&self.profile);
        }
        let width = self.profile.width;
        let reason = match item.content.width() {
            Some(found) if found != width => {
                format!("the vector has {found} values, and the corpus's have {width}")
            }
            _ if has_new_column(self) => format!("a corpus has at most {COLUMNS} columns"),
            _ if !self.seen.insert(xxh3_128(item.id.as_bytes())) => {
                "duplicate id: only the first item with it is kept".into()
            }
            _ => return Ok(Ok(item)),
        };
        Ok(Err(failure(&item.id, reason)))
    }

    async fn flush(&mut self) -> Result<()> {
        let mut items = std::mem::take(&mut self.items);
        let failures = std::mem::take(&mut self.failures);
        let read = items.len();
        self.weight = 0.0;
        if !self.was_empty {
            let others_queued = self.store.has_other_shards(self.job).await?;
            let ids: Vec<_> = items.iter().map(|item| item.id.as_str()).collect();
            let known = self.store.look_up(self.job.corpus, &ids).await?;
            let is_same =
                |item: &RawItem| known.get(&item.id).map(|(_, hash)| *hash == item.hash());
            if let Some(changed) = items
                .iter()
                .find(|item| self.refuse_changes && is_same(item) == Some(false))
            {
                return Err(Error::Precondition(format!(
                    "the source has no id column, and its row number {} (from 0) differs from the corpus's item of that \
                     number; use another corpus, or if this is a new version of it pass --replace. {FOLLOWING}",
                    changed.id
                )));
            }
            // Another job's shard may be about to change an item that looks the same now.
            if !others_queued {
                items.retain(|item| is_same(item) != Some(true));
            }
        }
        while self.store.queue_depth(Some(&self.job.id)).await? >= QUEUED_SHARDS {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        let blob = if items.is_empty() {
            None
        } else {
            Some(self.store.blobs.put("shard", encode_shard(&items)).await?)
        };
        self.store
            .stage(
                self.job,
                blob.as_deref().zip(Some(items.len())),
                read - items.len(),
                &failures,
            )
            .await?;
        self.work_waiting.notify_one();
        Ok(())
    }

    /// Deletes the corpus's items that the source did not mention.
    pub async fn delete_unseen(&self) -> Result<()> {
        let mut unseen = Vec::new();
        let is_unseen = |id: &str| {
            [&self.seen, &self.failed_ids]
                .iter()
                .all(|ids| !ids.contains(&xxh3_128(id.as_bytes())))
        };
        self.store
            .scan(self.job.corpus, |item| {
                unseen.extend(is_unseen(&item.id).then_some(item.key))
            })
            .await?;
        if !unseen.is_empty() && self.failed_ids.contains(&xxh3_128(b"")) {
            return Err(Error::Precondition(
                "some rows are unreadable, so it is unclear which items the source lacks; none was deleted".into(),
            ));
        }
        Ok(self.store.delete_items(self.job, &unseen).await?)
    }
}

fn spellings(profile: &Profile) -> HashMap<String, String> {
    let under = |key: fn(&str) -> String| {
        profile
            .columns
            .iter()
            .map(move |name| (key(name), name.clone()))
    };
    under(plain).chain(under(str::to_owned)).collect()
}

pub fn add_columns<'a>(profile: &mut Profile, names: impl IntoIterator<Item = &'a String>) {
    for name in names {
        if !profile.columns.contains(name) && profile.columns.len() < COLUMNS {
            profile.columns.push(name.clone());
        }
    }
}
