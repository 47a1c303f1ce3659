//! The default strategy for tables: halve the hypotheses, and now and then look somewhere new.

use super::batch::Batch;
use super::{Reason, adaptive};
use crate::tabular::Factorized;

/// Below this chance of two hypotheses disagreeing, a question would teach next to nothing.
const WORTH_ASKING: f32 = 0.02;
/// Once the results are this nearly right, every second question looks for a separate region.
const SETTLED: f32 = 0.01;

pub(super) fn choose(batch: &mut Batch, model: &Factorized) {
    let session = batch.session;
    adaptive::recheck_answer(batch);
    if model.has_groups() || session.answers.yes_rows().next().is_some() {
        // Taking every few of the best keeps a batch varied.
        let stride = batch.count.min(8);
        let mut random = batch.random.clone();
        let bisection = model.bisect(
            &session.pool,
            |row| batch.is_open(row),
            stride * batch.count,
            &mut random,
        );
        let is_settled = bisection.doubt < SETTLED && session.answers.yes_rows().next().is_some();
        let turns = (session.answers.history.len()..).map(|turn| !is_settled || turn % 2 == 1);
        for ((row, worth), is_turn) in bisection.questions.into_iter().step_by(stride).zip(turns) {
            if is_turn && worth > WORTH_ASKING {
                batch.offer(row, Reason::Boundary);
            }
        }
    }
    if !batch.is_full() {
        adaptive::discover(batch);
    }
}
