//! What the user has said, with enough history to undo it.

use exnav_index::{Key, Row};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Relevant,
    Irrelevant,
    Skip,
}

impl Verdict {
    pub fn of(relevant: bool) -> Self {
        if relevant {
            Self::Relevant
        } else {
            Self::Irrelevant
        }
    }

    pub fn relevant(self) -> Option<bool> {
        (self != Self::Skip).then_some(self == Self::Relevant)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub key: Key,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub author: String,
    /// The name of the token that it was sent with.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub token: String,
    /// A bit for each group of columns that the row fails.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub failed_groups: u32,
}

fn is_zero(mask: &u32) -> bool {
    *mask == 0
}

impl Label {
    pub fn new(key: Key, verdict: Verdict) -> Self {
        Self {
            key,
            verdict,
            author: String::new(),
            token: String::new(),
            failed_groups: 0,
        }
    }
}

#[derive(Default)]
pub(crate) struct Answers {
    /// Every label that has not been undone, oldest first. The row is missing if the item has been deleted.
    pub history: Vec<(Label, Option<Row>)>,
    /// For each answered row, where its labels stand in the history.
    by_row: BTreeMap<Row, Vec<usize>>,
}

impl Answers {
    pub fn push(&mut self, label: Label, row: Option<Row>) {
        if let Some(row) = row {
            self.by_row.entry(row).or_default().push(self.history.len());
        }
        self.history.push((label, row));
    }

    /// Takes back the label at `position`, and returns its row.
    pub fn remove(&mut self, position: usize) -> Option<Row> {
        let row = self.history.remove(position).1;
        self.by_row.retain(|_, positions| {
            positions.retain(|&other| other != position);
            positions
                .iter_mut()
                .filter(|other| **other > position)
                .for_each(|other| *other -= 1);
            !positions.is_empty()
        });
        row
    }

    pub fn label(&self, row: Row) -> Option<&Label> {
        Some(&self.history[*self.by_row.get(&row)?.last()?].0)
    }

    pub fn verdict(&self, row: Row) -> Option<Verdict> {
        Some(self.label(row)?.verdict)
    }

    pub fn relevant(&self, row: Row) -> Option<bool> {
        self.verdict(row)?.relevant()
    }

    pub fn times_answered(&self, row: Row) -> usize {
        self.by_row.get(&row).map_or_default(Vec::len)
    }

    /// The labels in force, with their positions in the history, in the order of their rows.
    pub fn standing(&self) -> impl Iterator<Item = (Row, usize, &Label)> {
        self.by_row.iter().filter_map(|(&row, positions)| {
            positions.last().map(|&at| (row, at, &self.history[at].0))
        })
    }

    /// The rows answered yes or no.
    pub fn decided(&self) -> impl Iterator<Item = (Row, bool)> {
        self.standing()
            .filter_map(|(row, _, label)| Some((row, label.verdict.relevant()?)))
    }

    pub fn yes_rows(&self) -> impl Iterator<Item = Row> {
        self.decided()
            .filter_map(|(row, relevant)| relevant.then_some(row))
    }

    pub fn latest_rows(&self) -> impl Iterator<Item = Row> {
        self.history.iter().rev().filter_map(|(_, row)| *row)
    }
}
