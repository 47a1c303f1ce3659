//! Entries in batches. A source is read on a thread of its own, a little ahead of whoever takes them.

use exnav_item::Entry;
use exnav_sources::Source;
use exnav_wire::{Result, invalid};
use futures::{Stream, StreamExt, TryStreamExt};
use std::sync::Arc;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

const BATCH_ENTRIES: usize = 512;
const BATCH_BYTES: usize = 4 << 20;
const BATCHES_AHEAD: usize = 16;

pub(super) type Batches = ReceiverStream<Result<Vec<Entry>>>;

#[derive(Default)]
struct Batch {
    entries: Vec<Entry>,
    bytes: usize,
}

impl Batch {
    fn push(&mut self, entry: Entry) {
        self.bytes += entry
            .as_ref()
            .map_or_default(|item| item.content.bytes().len() + item.metadata_bytes());
        self.entries.push(entry);
    }

    fn is_full(&self) -> bool {
        self.entries.len() >= BATCH_ENTRIES || self.bytes >= BATCH_BYTES
    }
}

/// Joins a caller's messages, which may hold one item each, into batches that are worth a query.
pub(super) fn joined(
    messages: impl Stream<Item = Result<Vec<Entry>>> + Unpin,
) -> impl Stream<Item = Result<Vec<Entry>>> {
    futures::stream::try_unfold(messages.fuse(), async |mut messages| {
        let mut batch = Batch::default();
        while !batch.is_full()
            && let Some(entries) = messages.try_next().await?
        {
            entries.into_iter().for_each(|entry| batch.push(entry));
        }
        Ok((!batch.entries.is_empty()).then_some((batch.entries, messages)))
    })
}

pub(super) fn all(source: &Arc<Source>) -> Batches {
    in_background(source.clone(), |_| true)
}

/// The entries at `positions`, which are in order.
pub(super) fn only(source: &Arc<Source>, positions: Vec<usize>) -> Batches {
    in_background(source.clone(), move |position| {
        positions.binary_search(&position).is_ok()
    })
}

fn in_background(source: Arc<Source>, wanted: impl Fn(usize) -> bool + Send + 'static) -> Batches {
    let (sender, receiver) = mpsc::channel(BATCHES_AHEAD);
    tokio::task::spawn_blocking(move || {
        let mut batch = Batch::default();
        let outcome = source.read_some(&wanted, &mut |entry| {
            batch.push(entry);
            if batch.is_full() {
                sender
                    .blocking_send(Ok(std::mem::take(&mut batch).entries))
                    .map_err(|_| "the job has stopped")?;
            }
            Ok(())
        });
        let last = outcome
            .map(|()| batch.entries)
            .map_err(|error| invalid("path", error));
        sender.blocking_send(last).ok();
    });
    ReceiverStream::new(receiver)
}
