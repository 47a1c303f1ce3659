//! What the user has said, with enough history to undo it.

use crate::label::{Label, Verdict};
use exnav_index::Row;
use std::collections::BTreeMap;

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
