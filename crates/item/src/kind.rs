//! What a corpus holds, and where its items get their ids.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Texts,
    Images,
    Vectors,
    Graph,
    Table,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// Where items get their ids.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ids {
    /// Paths, node names, or whatever a caller sends.
    #[default]
    Own,
    RowNumbers,
    /// Ids that a format gives, but keeps apart only within one file, as RIS does.
    InFile,
    Column(String),
}

impl Ids {
    /// Whether an id means the same item in another file, or in another version of its own.
    pub fn are_lasting(&self) -> bool {
        matches!(self, Self::Own | Self::Column(_))
    }
}
