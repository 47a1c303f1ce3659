//! From the items that a request names to their keys.

use super::settings::column;
use crate::{Explorer, loaded};
use exnav_proto::*;
use exnav_store::{self as store};
use exnav_wire::{Error, Result, at_most};

const FILTER_IDS: usize = 1_000_000;

impl Explorer {
    /// The keys of items that must all exist.
    pub(super) async fn keys(
        &self,
        corpus: i64,
        field: &str,
        ids: &[&str],
    ) -> Result<Vec<exnav_index::Key>> {
        let found = self.store.look_up(corpus, ids).await?;
        let missing = |id| Error::Missing {
            field: field.into(),
            cause: format!("there is no item {id:?} in the corpus"),
        };
        ids.iter()
            .map(|&id| {
                found
                    .get(id)
                    .map(|(key, _)| *key)
                    .ok_or_else(|| missing(id))
            })
            .collect()
    }

    pub(super) async fn filter(
        &self,
        corpus: &store::Corpus,
        filter: Option<Filter>,
    ) -> Result<loaded::Filter> {
        let Filter { metadata, item_ids } = filter.unwrap_or_default();
        at_most("filter.item_ids", &item_ids, FILTER_IDS)?;
        let metadata = metadata
            .into_iter()
            .map(|(name, value)| Ok((column("filter.metadata", &corpus.profile, &name)?, value)));
        let metadata = metadata.collect::<Result<_>>()?;
        let mut keys = self
            .keys(
                corpus.number,
                "filter.item_ids",
                &item_ids.iter().map(String::as_str).collect::<Vec<_>>(),
            )
            .await?;
        keys.sort_unstable();
        Ok(loaded::Filter {
            metadata,
            keys: Some(keys).filter(|keys| !keys.is_empty()),
        })
    }
}
