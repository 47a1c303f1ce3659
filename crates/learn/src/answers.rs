//! A session's labels, by the rows of one index.

use crate::label::{Label, Verdict};
use crate::ledger::Ledger;
use exnav_index::{Index, Key, Row};
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Answers {
    ledger: Ledger,
    /// The row of each label in the ledger. It is missing if the item has gone.
    rows: Vec<Option<Row>>,
    /// For each answered row, where its labels stand in the ledger.
    by_row: BTreeMap<Row, Vec<usize>>,
}

impl Answers {
    /// Returns the label's row.
    pub fn push(&mut self, label: Label, index: &Index) -> Option<Row> {
        let row = index.row(label.key);
        if let Some(row) = row {
            self.by_row.entry(row).or_default().push(self.rows.len());
        }
        self.rows.push(row);
        self.ledger.record(label);
        row
    }

    /// Takes back an author's latest label on an item, and returns its row.
    pub fn withdraw(&mut self, key: Key, author: &str) -> Option<Row> {
        let (withdrawn, _) = self.ledger.withdraw(key, author)?;
        self.by_row.retain(|_, positions| {
            positions.retain(|&position| position != withdrawn);
            for position in positions
                .iter_mut()
                .filter(|position| **position > withdrawn)
            {
                *position -= 1;
            }
            !positions.is_empty()
        });
        self.rows.remove(withdrawn)
    }

    /// How many labels have been given and not undone.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn label(&self, row: Row) -> Option<&Label> {
        Some(&self.ledger.labels()[*self.by_row.get(&row)?.last()?])
    }

    pub fn verdict(&self, row: Row) -> Option<Verdict> {
        Some(self.label(row)?.verdict)
    }

    pub fn relevant(&self, row: Row) -> Option<bool> {
        self.verdict(row)?.relevant()
    }

    /// A skip counts.
    pub fn is_answered(&self, row: Row) -> bool {
        self.by_row.contains_key(&row)
    }

    pub fn times_answered(&self, row: Row) -> usize {
        self.by_row.get(&row).map_or_default(Vec::len)
    }

    /// In order.
    pub fn answered_rows(&self) -> impl Iterator<Item = Row> {
        self.by_row.keys().copied()
    }

    /// The rows answered yes or no, in order.
    pub fn decided(&self) -> impl Iterator<Item = (Row, bool)> {
        self.by_row.iter().filter_map(|(&row, positions)| {
            let label = &self.ledger.labels()[*positions.last()?];
            Some((row, label.verdict.relevant()?))
        })
    }

    pub fn yes_rows(&self) -> impl Iterator<Item = Row> {
        self.decided()
            .filter_map(|(row, relevant)| relevant.then_some(row))
    }

    pub fn has(&self, wanted: bool) -> bool {
        self.decided().any(|(_, relevant)| relevant == wanted)
    }

    /// The labels on items that still exist, latest first. Some may have been replaced since.
    pub fn latest(&self) -> impl Iterator<Item = (Row, &Label)> {
        let labels = self.rows.iter().zip(self.ledger.labels()).rev();
        labels.filter_map(|(row, label)| Some(((*row)?, label)))
    }

    /// The labels in force, oldest first.
    pub fn in_force(&self) -> Vec<(Row, &Label)> {
        let labels = self.rows.iter().zip(self.ledger.labels()).enumerate();
        let current = labels.filter_map(|(position, (row, label))| {
            let is_latest = self.by_row[row.as_ref()?].last() == Some(&position);
            is_latest.then_some(((*row)?, label))
        });
        current.collect()
    }
}
