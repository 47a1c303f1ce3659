//! What a plan is made from: what the corpus holds, what the source holds, and how the two are related.

use super::marks::Marks;
use exnav_index::Key;
use exnav_item::{Failure, Ids, Kind, plain};

/// An item that the corpus has, or once had.
#[derive(Clone, Debug)]
pub(super) struct Held {
    pub key: Key,
    pub id: String,
    pub marks: Marks,
    pub standing: Standing,
    pub is_labelled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Standing {
    Present,
    Departed { returns_by_id: bool },
}

impl Held {
    pub fn is_present(&self) -> bool {
        self.standing == Standing::Present
    }
}

/// An entry of the source.
#[derive(Clone, Debug)]
pub(super) struct Row {
    /// From 0.
    pub position: usize,
    /// Empty if the row is too damaged to tell.
    pub id: String,
    pub marks: Result<Marks, Failure>,
}

/// How the source is related to where the corpus's items came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    /// They all came from this path.
    Same,
    /// They all came from one other path, of which this may be a new version.
    Other,
    Mixed,
}

#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub kind: Kind,
    pub corpus_ids: Ids,
    pub source_ids: Ids,
    pub origin: Origin,
    /// Keeps a file's ids apart from another's.
    pub file_name: String,
    pub replace: bool,
    pub has_sessions: bool,
    /// The readers have been mended since the corpus was last read from this path.
    pub is_reread: bool,
}

impl Setting {
    /// Whether the source gives other ids to the items that the corpus has.
    pub fn changes_ids(&self) -> bool {
        match (&self.corpus_ids, &self.source_ids) {
            (Ids::Column(old), Ids::Column(new)) => plain(old) != plain(new),
            (Ids::RowNumbers | Ids::InFile, Ids::Column(_)) | (Ids::Column(_), Ids::RowNumbers) => {
                true
            }
            _ => false,
        }
    }

    /// Whether a row and an item that have one id are the same item.
    pub fn trusts_ids(&self) -> bool {
        self.source_ids.are_lasting() && !self.changes_ids() || self.overwrites_by_number()
    }

    /// With no label to misplace, a new version of a numbered file simply overwrites the old one.
    fn overwrites_by_number(&self) -> bool {
        let is_numbered = self.source_ids == Ids::RowNumbers && self.corpus_ids == Ids::RowNumbers;
        is_numbered && self.origin == Origin::Same && !self.replace && !self.has_sessions
    }

    /// Whether a row may be any of the corpus's items. Otherwise only the item with its id matters.
    pub fn needs_whole_corpus(&self) -> bool {
        self.replace || self.is_reread || !self.trusts_ids()
    }

    /// Where the corpus has its ids from afterwards.
    pub fn resulting_ids(&self) -> Ids {
        let source_rules = self.source_ids.are_lasting() && self.corpus_ids.are_lasting();
        if self.replace || self.origin == Origin::Same || source_rules {
            self.source_ids.clone()
        } else {
            self.corpus_ids.clone()
        }
    }
}
