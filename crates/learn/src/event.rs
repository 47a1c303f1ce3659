//! What can happen in a session. Events are stored, so their fields and names belong to the store's format.

use crate::label::Label;
use exnav_index::Key;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Labels(Vec<Label>),
    /// Takes back an author's latest label on an item.
    Undo {
        key: Key,
        author: String,
    },
    Split(Split),
    Prune(Vec<String>),
    Restore(Vec<String>),
    Audit(AuditPlan),
}

/// Divides a bag, or with an empty `parent` the corpus.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub parent: String,
    /// For each new bag, some of its members. Their mean is its centre, in this index or in any later one.
    pub witnesses: Vec<Vec<Key>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuditPlan {
    /// The results that had been answered "yes".
    pub(crate) known: u64,
    pub(crate) results: Stratum,
    /// The other items, pruned ones too, by rank, in strata that double in size.
    pub(crate) others: Vec<Stratum>,
    /// All the questions, shuffled so that their order gives nothing away.
    pub(crate) questions: Vec<Key>,
}

/// Items that had no answer when an audit began, and those of them that it asks about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stratum {
    pub size: u64,
    pub asked: Vec<Key>,
    /// How many relevant items it is thought to hold, before its answers.
    pub expected: f64,
}
