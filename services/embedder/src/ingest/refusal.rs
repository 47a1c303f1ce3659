//! Why an ingest must not go ahead.

use exnav_item::{Ids, Kind};
use std::fmt::{self, Display, Formatter};

#[derive(Debug, PartialEq)]
pub(super) enum Refusal {
    OtherKind {
        corpus: Kind,
        source: Kind,
    },
    OtherGraph,
    OtherIds {
        corpus: Ids,
        source: Ids,
    },
    /// A numbered row is not the item of its number.
    RowsMoved {
        id: String,
    },
    /// Items would be removed, but a row that cannot be read may be one of them.
    UnknownRow {
        reason: String,
    },
    Unrelated {
        paired: usize,
        items: usize,
    },
}

const FOLLOWING: &str = "Labels then follow their rows";

fn describe(ids: &Ids) -> String {
    match ids {
        Ids::Column(name) => format!("ids from {name:?}"),
        _ => "no id column".into(),
    }
}

impl Display for Refusal {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::OtherKind { corpus, source } => write!(
                out,
                "the corpus is of kind {corpus}, and the source is of kind {source}"
            ),
            Self::OtherGraph => write!(
                out,
                "a graph is embedded as a whole; pass --replace to replace the corpus's"
            ),
            Self::OtherIds { corpus, source } => write!(
                out,
                "the corpus has {}, and the source has {}; use another corpus, or pass --replace. {FOLLOWING}",
                describe(corpus),
                describe(source)
            ),
            Self::RowsMoved { id } => write!(
                out,
                "the source has no id column, and its row number {id} (from 0) differs from the corpus's item of that \
                 number; use another corpus, or if this is a new version of it pass --replace. {FOLLOWING}"
            ),
            Self::UnknownRow { reason } => write!(
                out,
                "a row cannot be read ({reason}), so it is unclear which items the source lacks; none was deleted. \
                 Mend the row, or ingest without --replace"
            ),
            Self::Unrelated { paired, items } => write!(
                out,
                "only {paired} of the corpus's {items} items are in the source, so its sessions would lose their \
                 labelled items; use another corpus, or delete the sessions"
            ),
        }
    }
}

impl From<Refusal> for exnav_wire::Error {
    fn from(refusal: Refusal) -> Self {
        Self::Precondition(refusal.to_string())
    }
}
