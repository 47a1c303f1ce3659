//! The labels that have not been undone, by key. It needs no index, so it also holds those whose items have gone.

use crate::Event;
use crate::label::{Label, Standing};
use exnav_index::Key;
use std::collections::HashSet;

#[derive(Default)]
pub struct Ledger {
    /// Oldest first.
    labels: Vec<Label>,
}

impl Ledger {
    pub fn of<'a>(events: impl IntoIterator<Item = &'a Event>) -> Self {
        let mut ledger = Self::default();
        for event in events {
            match event {
                Event::Labels(labels) => ledger.labels.extend_from_slice(labels),
                Event::Undo { key, author } => _ = ledger.withdraw(*key, author),
                _ => {}
            }
        }
        ledger
    }

    /// Takes back an author's latest label on an item, and returns it with the position that it had.
    pub(crate) fn withdraw(&mut self, key: Key, author: &str) -> Option<(usize, Label)> {
        let is_meant = |label: &Label| label.key == key && label.author == author;
        let position = self.labels.iter().rposition(is_meant)?;
        Some((position, self.labels.remove(position)))
    }

    /// The latest label for each item, oldest first.
    pub fn in_force(&self) -> Vec<Standing<'_>> {
        let mut seen = HashSet::new();
        let mut by_label = Vec::new();
        for label in self.labels.iter().rev() {
            let unseen = label.keys().filter(|&key| seen.insert(key));
            by_label.push(
                unseen
                    .map(|key| Standing { key, label })
                    .collect::<Vec<_>>(),
            );
        }
        by_label.into_iter().rev().flatten().collect()
    }
}
