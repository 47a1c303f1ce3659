//! Finds, for each row of a source, the item that it is.

use super::marks::Mark;
use super::sides::{Held, Row, Standing};
use std::collections::HashMap;

/// Rows and items go by their positions in the two lists. Each has at most one partner.
#[derive(Clone)]
pub(super) struct Pairing<'a> {
    held: &'a [Held],
    rows: &'a [Row],
    item_of: Vec<Option<usize>>,
    is_paired: Vec<bool>,
}

impl<'a> Pairing<'a> {
    pub fn new(held: &'a [Held], rows: &'a [Row]) -> Self {
        Self {
            held,
            rows,
            item_of: vec![None; rows.len()],
            is_paired: vec![false; held.len()],
        }
    }

    pub fn item_of(&self, row: usize) -> Option<usize> {
        self.item_of[row]
    }

    /// The items in the corpus that have no row.
    pub fn lacking(&self) -> impl Iterator<Item = usize> {
        (0..self.held.len()).filter(|&at| self.held[at].is_present() && !self.is_paired[at])
    }

    /// The readable rows that have no item.
    pub fn new_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.rows.len()).filter(|&at| self.rows[at].marks.is_ok() && self.item_of[at].is_none())
    }

    /// How many items have a row, departed ones too.
    pub fn paired(&self) -> usize {
        self.item_of.iter().flatten().count()
    }

    /// How many of the items in the corpus have a row.
    pub fn paired_present(&self) -> usize {
        self.item_of
            .iter()
            .flatten()
            .filter(|&&item| self.held[item].is_present())
            .count()
    }

    fn join(&mut self, row: usize, item: usize) {
        self.item_of[row] = Some(item);
        self.is_paired[item] = true;
    }

    /// For lasting ids. A row that cannot be read still stands for the item with its id.
    pub fn by_id(&mut self) {
        let mut with_id = HashMap::<_, Vec<_>>::new();
        for (at, item) in self.held.iter().enumerate() {
            with_id.entry(item.id.as_str()).or_default().push(at);
        }
        let (readable, unreadable): (Vec<_>, Vec<_>) =
            (0..self.rows.len()).partition(|&at| self.rows[at].marks.is_ok());
        for at in readable.into_iter().chain(unreadable) {
            let row = &self.rows[at];
            let free = with_id
                .get(row.id.as_str())
                .into_iter()
                .flatten()
                .copied()
                .filter(|&item| !self.is_paired[item]);
            let suitable = free.filter(|&item| may_be_by_id(&self.held[item], row));
            if let Some(item) = suitable.max_by_key(|&item| self.held[item].is_present()) {
                self.join(at, item);
            }
        }
    }

    /// Tries each of `marks` in turn, on whatever has no partner yet.
    pub fn by_marks(&mut self, marks: impl IntoIterator<Item = Mark>) {
        for mark in marks {
            for (mut items, rows) in self.alike(mark).into_values() {
                let is_unique = items.len() == 1 && rows.len() == 1;
                // Any row with a labelled item's very content is a better home for the label than none.
                let is_last_resort = mark == Mark::Content && !is_unique;
                if is_last_resort {
                    items.retain(|&item| self.held[item].is_labelled);
                }
                if is_unique || is_last_resort || mark.is_sure() {
                    // Where there are more copies than rows, those with labels stay.
                    if items.len() > rows.len() {
                        items.sort_by_key(|&item| {
                            (!self.held[item].is_labelled, !self.held[item].is_present())
                        });
                        items.truncate(rows.len());
                        items.sort_unstable();
                    }
                    for (row, item) in rows.into_iter().zip(items) {
                        self.join(row, item);
                    }
                }
            }
        }
    }

    /// The items and the rows that have no partner, by the value of one mark.
    fn alike(&self, mark: Mark) -> HashMap<u64, (Vec<usize>, Vec<usize>)> {
        let mut alike = HashMap::<_, (Vec<_>, Vec<_>)>::new();
        for (at, item) in self
            .held
            .iter()
            .enumerate()
            .filter(|(at, _)| !self.is_paired[*at])
        {
            if let Some(value) = item.marks.get(mark, &item.id) {
                alike.entry(value).or_default().0.push(at);
            }
        }
        for at in self.new_rows() {
            let row = &self.rows[at];
            let value = row
                .marks
                .as_ref()
                .ok()
                .and_then(|marks| marks.get(mark, &row.id));
            if let Some((_, rows)) = value.and_then(|value| alike.get_mut(&value)) {
                rows.push(at);
            }
        }
        alike
    }

    /// Lets each unreadable row of a numbered file stand for the item that had its place: the one after the item
    /// of the row above. Returns the first such row whose place is another row's, and so may be any item.
    pub fn by_place(&mut self) -> Option<usize> {
        let present = self
            .held
            .iter()
            .enumerate()
            .filter(|(_, item)| item.is_present());
        let numbered: HashMap<i64, usize> = present
            .filter_map(|(at, item)| Some((item.id.parse().ok()?, at)))
            .collect();
        let (mut shift, mut unexplained) = (0, None);
        for (at, row) in self.rows.iter().enumerate() {
            // Rows that are not listed stand where they stood.
            if at > 0 && self.rows[at - 1].position + 1 < row.position {
                shift = 0;
            }
            let number = row.position as i64;
            let old_number = self.item_of[at]
                .map(|item| &self.held[item])
                .filter(|item| item.is_present());
            if let Some(old_number) = old_number.and_then(|item| item.id.parse::<i64>().ok()) {
                shift = old_number - number;
            } else if row.marks.as_ref().is_err_and(|failure| !failure.is_blank) {
                match numbered.get(&(number + shift)) {
                    Some(&item) if self.is_paired[item] => unexplained = unexplained.or(Some(at)),
                    Some(&item) => self.join(at, item),
                    // It could not be read last time either.
                    None => {}
                }
            }
        }
        unexplained
    }
}

/// An item that was deleted by hand comes back only with its own content, as its id may have been given to another.
fn may_be_by_id(item: &Held, row: &Row) -> bool {
    match (item.standing, &row.marks) {
        (Standing::Present, _) => true,
        (Standing::Departed { .. }, Err(_)) => false,
        (Standing::Departed { returns_by_id }, Ok(marks)) => {
            let has_its_content = marks.content.is_some() && marks.content == item.marks.content;
            returns_by_id || has_its_content || marks.whole == item.marks.whole
        }
    }
}
