//! A shard is a batch of items on their way to a worker. Stores hold shards, so this layout is part of their format.

use exnav_item::RawItem;
use exnav_wire::{Error, Result};

pub(crate) fn encode_shard(items: &[RawItem]) -> Vec<u8> {
    postcard::to_stdvec(items).expect("items serialise")
}

pub(crate) fn decode_shard(bytes: &[u8]) -> Result<Vec<RawItem>> {
    postcard::from_bytes(bytes)
        .map_err(|error| Error::Internal(format!("a shard is unreadable: {error}")))
}
