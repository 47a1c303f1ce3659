//! Chooses the next questions. The `strategies` are made of the other files here, each one kind of question.

mod batch;
mod bisection;
mod candidates;
mod chooser;
mod discovery;
mod leads;
mod refinement;
mod second_looks;
mod strategies;

pub use batch::{Question, Reason};
pub use strategies::Strategy;

use crate::view::SessionView;
use batch::Batch;
use exnav_index::{Key, Row};

/// What is asked before the strategy has its say.
pub(crate) struct Pending<'a> {
    /// The item whose answer has just been undone.
    pub reopened: Option<Row>,
    /// The questions of the latest audit.
    pub audited: &'a [Key],
}

pub(crate) fn questions(
    view: SessionView,
    strategy: Strategy,
    pending: Pending,
    count: usize,
    taken: &[Row],
) -> Vec<Question> {
    let mut batch = Batch::new(view, count, taken);
    let reopened = pending
        .reopened
        .filter(|&row| view.pool.contains(row))
        .map(|row| (row, Reason::SecondLook));
    let audited = pending
        .audited
        .iter()
        .filter_map(|&key| Some((view.pool.index.row(key)?, Reason::Audit)));
    for (row, reason) in reopened.into_iter().chain(audited) {
        if !batch.is_full() && batch.is_unasked(row) {
            batch.push(row, reason);
        }
    }
    if !view.pool.is_empty() && !batch.is_full() {
        strategy.choose(&mut batch);
        batch.fill_at_random();
    }
    batch.into_questions()
}
