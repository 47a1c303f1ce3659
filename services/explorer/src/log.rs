//! What the store holds of a session: its settings and the entries of its log.

use crate::loaded::Filter;
use exnav_index::Key;
use exnav_learn::{Event, Settings};
use serde::{Deserialize, Serialize};

/// A session's settings, as stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub settings: Settings,
    pub filter: Filter,
    pub query_text: String,
    pub group_names: Vec<String>,
}

/// One line of a session's log.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Did {
        event: Event,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        request_id: String,
    },
    Asked {
        author: String,
        keys: Vec<Key>,
        at: i64,
    },
}

impl From<Event> for Entry {
    fn from(event: Event) -> Self {
        Self::Did {
            event,
            request_id: String::new(),
        }
    }
}

impl Entry {
    pub fn event(&self) -> Option<&Event> {
        match self {
            Self::Did { event, .. } => Some(event),
            Self::Asked { .. } => None,
        }
    }
}

/// The names of the groups whose bits are set in `mask`.
pub(crate) fn named_groups(names: &[String], mask: u32) -> Vec<String> {
    let named = names
        .iter()
        .enumerate()
        .filter(|(at, _)| mask >> at & 1 == 1);
    named.map(|(_, name)| name.clone()).collect()
}
