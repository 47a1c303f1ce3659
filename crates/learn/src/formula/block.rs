//! Items as rows of values.

use crate::space::Targets;
use exnav_index::table::{Domain, Field};
use exnav_index::{Index, LEADING, Row};
use std::cell::OnceCell;

/// What a corpus offers to formulas: a table's columns, or else the leading components.
pub(crate) fn fields(index: &Index) -> Vec<Field> {
    if index.is_table() {
        return index.table.fields.clone();
    }
    let field = |(at, variance): (usize, &f32)| Field {
        name: format!("component {at}"),
        domain: Domain::Numbers {
            mean: 0.0,
            deviation: f64::from(variance.sqrt()),
            dates: None,
        },
    };
    index
        .variances()
        .iter()
        .take(LEADING)
        .enumerate()
        .map(field)
        .collect()
}

/// The positions of named fields, or with no names of all.
pub(crate) fn positions(index: &Index, names: &[String]) -> Vec<usize> {
    let fields = fields(index);
    (0..fields.len())
        .filter(|&at| names.is_empty() || names.contains(&fields[at].name))
        .collect()
}

/// Some items' values by field, each fetched when first wanted.
pub(crate) struct Block<'a> {
    index: &'a Index,
    targets: Targets<'a>,
    columns: Vec<OnceCell<Vec<f64>>>,
}

impl<'a> Block<'a> {
    pub fn new(index: &'a Index, targets: Targets<'a>) -> Self {
        Self {
            index,
            targets,
            columns: vec![OnceCell::new(); index.table.fields.len().max(LEADING)],
        }
    }

    pub fn of(index: &'a Index, rows: &'a [Row]) -> Self {
        Self::new(index, Targets::Rows(rows))
    }

    pub fn len(&self) -> usize {
        self.targets.len()
    }

    pub fn column(&self, field: usize) -> &[f64] {
        self.columns[field].get_or_init(|| match self.targets {
            Targets::Rows(rows) if self.index.is_table() => {
                let values = self.index.table.column(field);
                rows.iter().map(|&row| values[row as usize]).collect()
            }
            Targets::Rows(rows) => rows
                .iter()
                .map(|&row| self.index.leading(row)[field].into())
                .collect(),
            Targets::Outsiders(each) => each
                .iter()
                .map(|one| self.index.projection().reduce(&one.vector)[field].into())
                .collect(),
        })
    }
}
