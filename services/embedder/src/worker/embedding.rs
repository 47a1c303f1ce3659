//! From a shard's items to a segment.

use exnav_encoders::{Encoded, Model, Purpose};
use exnav_item::{Content, RawItem, failure, halves};
use exnav_store::records::{self, Record};
use exnav_store::{Embedded, NewItem};
use half::f16;
use rayon::prelude::*;
use tokio_util::sync::CancellationToken;

/// How many items that need no model one thread takes at a time.
const READY_ITEMS_AT_ONCE: usize = 1024;

pub(super) struct EmbeddedShard {
    /// Without its segment's blob.
    pub embedded: Embedded,
    pub segment: Vec<u8>,
    /// The length of the vectors.
    pub width: usize,
}

/// What is left once `abandoned` is cancelled is passed over, as nobody will use the result.
pub(super) fn embed(
    model: Option<&Model>,
    items: Vec<RawItem>,
    abandoned: &CancellationToken,
) -> EmbeddedShard {
    let encode = |item: &RawItem| -> Result<(Vec<f16>, Encoded), String> {
        let Some(model) = model else {
            return Ok((
                bytemuck::pod_collect_to_vec(item.content.bytes()),
                Encoded::default(),
            ));
        };
        (!abandoned.is_cancelled()).ok_or("the task was given up")?;
        let encoded = model.encode(&item.content, Purpose::Corpus)?;
        Ok((halves(&encoded.vector), encoded))
    };
    let at_once = if model.is_some() {
        1
    } else {
        READY_ITEMS_AT_ONCE
    };
    let outcomes: Vec<_> = items.par_iter().with_max_len(at_once).map(encode).collect();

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
                embedded.items.push(new_item(slot, item));
                width = vector.len();
            }
        }
    }
    EmbeddedShard {
        embedded,
        segment: records::write(&records),
        width,
    }
}

fn new_item(slot: usize, item: RawItem) -> NewItem {
    NewItem {
        slot,
        hash: item.hash(),
        content_hash: item.content_hash(),
        text: if let Content::Text(text) = item.content {
            text
        } else {
            String::new()
        },
        id: item.id,
        metadata: item.metadata,
    }
}
