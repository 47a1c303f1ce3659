//! Learners for tables, whose columns mean something: rules and version spaces, whole or factorized.

mod categories;
mod condition;
mod describe;
mod factorized;
pub mod hit_and_run;
mod proposals;
mod rules;
mod sql;
mod version_space;

pub use describe::Description;
pub(crate) use describe::describe;
pub(crate) use factorized::Factorized;
pub use factorized::{Factorization, Way};

use crate::model::Targets;
use condition::Formula;
use exnav_index::table::{Domain, Field};
use exnav_index::{Index, LEADING, Row};
use std::cell::OnceCell;

/// What a corpus offers these learners: a table's columns, or else the leading components.
fn fields(index: &Index) -> Vec<Field> {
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

/// Some items' values by field, each fetched when first wanted.
struct Block<'a> {
    index: &'a Index,
    targets: Targets<'a>,
    columns: Vec<OnceCell<Vec<f64>>>,
}

impl<'a> Block<'a> {
    fn new(index: &'a Index, targets: Targets<'a>) -> Self {
        Self {
            index,
            targets,
            columns: vec![OnceCell::new(); index.table.fields.len().max(LEADING)],
        }
    }

    fn of(index: &'a Index, rows: &'a [Row]) -> Self {
        Self::new(index, Targets::Rows(rows))
    }

    fn len(&self) -> usize {
        match self.targets {
            Targets::Rows(rows) => rows.len(),
            Targets::Outsiders(each) => each.len(),
        }
    }

    fn column(&self, field: usize) -> &[f64] {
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

/// Learns whether rows pass one group of columns.
trait Judge: Send + Sync {
    /// Takes in a new, changed or withdrawn answer.
    fn observe(&mut self, row: Row, passes: Option<bool>);

    /// The share of its hypotheses by which each item passes. If `rough`, a few of them are enough.
    fn probabilities(&self, block: &Block, rough: bool) -> Vec<f32>;

    /// How many rows can be scanned roughly for one question.
    fn scan_budget(&self) -> usize {
        usize::MAX
    }

    /// Its hypotheses as formulas, where they have that form.
    fn formulas(&self) -> Vec<Formula> {
        Vec::new()
    }

    /// Answered rows, each with the share of hypotheses that contradict its answer.
    fn doubts(&self) -> Vec<(Row, f32)> {
        Vec::new()
    }
}
