//! Marks: hashes by which an item and a row can be seen to be the same, whatever their ids.

use exnav_item::{Ids, Kind, Metadata, plain};
use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Ways for an item and a row to be alike, surest first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    /// One side's id is in a column of the other.
    LinkedId,
    /// The same content and metadata.
    Whole,
    /// The same, but for columns that only the row has.
    WithNewColumns,
    IdAndContent,
    /// The same content and cells, under other column names.
    UnnamedCells,
    /// The same content, and the same cells in the columns that both have.
    SharedColumns,
    Content,
    /// The same `ID` in a bibliography, and the same title or the same abstract.
    IdAndOpening,
    IdAndEnding,
}

impl Mark {
    pub const ALL: [Self; 9] = [
        Self::LinkedId,
        Self::Whole,
        Self::WithNewColumns,
        Self::IdAndContent,
        Self::UnnamedCells,
        Self::SharedColumns,
        Self::Content,
        Self::IdAndOpening,
        Self::IdAndEnding,
    ];

    /// Whether only true copies share it, which may pair up in any way. The others count only where they are unique.
    pub fn is_sure(self) -> bool {
        matches!(self, Self::LinkedId | Self::Whole | Self::WithNewColumns)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Marks {
    pub whole: i64,
    /// Unknown for some old items. A table's row and a graph's node have no content of their own.
    pub content: Option<i64>,
    /// Those that take the cells or the text to work out, which are only looked at where they may matter.
    details: Vec<(Mark, u64)>,
}

impl Marks {
    pub fn new(kind: Kind, whole: i64, content: Option<i64>) -> Self {
        let has_content = !matches!(kind, Kind::Table | Kind::Graph);
        Self {
            whole,
            content: content.filter(|_| has_content),
            details: Vec::new(),
        }
    }

    pub fn get(&self, mark: Mark, id: &str) -> Option<u64> {
        match mark {
            Mark::Whole => Some(self.whole as u64),
            Mark::Content => self.content.map(|content| content as u64),
            Mark::IdAndContent => self.content.map(|content| digest((id, content))),
            _ => self
                .details
                .iter()
                .find(|(own, _)| *own == mark)
                .map(|(_, value)| *value),
        }
    }
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The corpus's items, or the source's rows.
pub(super) struct Side {
    ids: Ids,
    /// By their plain names.
    columns: HashSet<String>,
}

impl Side {
    pub fn new<'a>(ids: &Ids, columns: impl IntoIterator<Item = &'a String>) -> Self {
        Self {
            ids: ids.clone(),
            columns: columns.into_iter().map(|name| plain(name)).collect(),
        }
    }

    fn id_column(&self) -> Option<String> {
        if let Ids::Column(name) = &self.ids {
            Some(plain(name))
        } else {
            None
        }
    }
}

/// Works out the detailed marks, for items and for rows alike.
pub(super) struct Marker {
    kind: Kind,
    /// The column that holds the ids on one side, and is metadata on the other.
    link: Option<String>,
    shared_columns: HashSet<String>,
    /// Whether the rows have every column that the items have.
    keeps_all_columns: bool,
    is_bibliography: bool,
}

impl Marker {
    pub fn new(kind: Kind, items: &Side, rows: &Side) -> Self {
        let link =
            |own: &Side, other: &Side| own.id_column().filter(|name| other.columns.contains(name));
        Self {
            kind,
            link: link(rows, items).or(link(items, rows)),
            shared_columns: &items.columns & &rows.columns,
            keeps_all_columns: items.columns.is_subset(&rows.columns),
            is_bibliography: rows.ids == Ids::InFile,
        }
    }

    /// Adds the details of an item or a row of `side`.
    pub fn detail(
        &self,
        marks: &mut Marks,
        side: &Side,
        id: &str,
        text: &str,
        metadata: &Metadata,
    ) {
        let mut cells: BTreeMap<_, _> = metadata
            .iter()
            .map(|(name, cell)| (plain(name), cell.as_str()))
            .collect();
        let details = &mut marks.details;
        if let Some(link) = &self.link {
            let linked_id = if side.id_column().as_ref() == Some(link) {
                Some(id)
            } else {
                cells.get(link).copied()
            };
            details.extend(linked_id.map(|id| (Mark::LinkedId, digest(id))));
        }
        if !matches!(self.kind, Kind::Texts | Kind::Table) {
            return;
        }
        let mut unnamed: Vec<_> = cells.values().copied().collect();
        unnamed.sort_unstable();
        details.push((Mark::UnnamedCells, digest((text, unnamed))));

        cells.retain(|name, _| self.shared_columns.contains(name));
        // Table rows with no column in common would all look alike.
        if !(text.is_empty() && cells.is_empty()) {
            let mark = if self.keeps_all_columns {
                Mark::WithNewColumns
            } else {
                Mark::SharedColumns
            };
            details.push((mark, digest((text, cells))));
        }
        if self.is_bibliography {
            let (opening, ending) = text.split_once("\n\n").unwrap_or((text, text));
            details.push((Mark::IdAndOpening, digest((id, opening))));
            details.push((Mark::IdAndEnding, digest((id, ending))));
        }
    }
}
