//! The default strategy for tables: halve the hypotheses, and now and then look somewhere new.

use super::batch::Batch;
use super::{Reason, adaptive};
use crate::tabular::Factorized;

/// Below this chance of two hypotheses disagreeing, a question would teach next to nothing.
const WORTH_ASKING: f32 = 0.02;
/// After this many answers, every so many questions look for a separate region.
const DISCOVER_AFTER: usize = 40;
const DISCOVER_EVERY: usize = 8;

pub(super) fn choose(batch: &mut Batch, model: &Factorized) {
    let session = batch.session;
    adaptive::recheck_answer(batch);
    let answers = session.answers.history.len();
    let is_discovery_turn = answers >= DISCOVER_AFTER && answers.is_multiple_of(DISCOVER_EVERY);
    if model.has_groups() || session.answers.yes_rows().next().is_some() && !is_discovery_turn {
        let mut random = batch.random.clone();
        // Rows that one rough pass ranks alike are spread out, which makes a batch varied.
        for (row, worth) in model.bisect(&session.pool, |row| batch.is_open(row), 8 * batch.count, &mut random).into_iter().step_by(batch.count.min(8)) {
            if worth > WORTH_ASKING {
                batch.offer(row, Reason::Boundary);
            }
        }
    }
    if !batch.is_full() {
        adaptive::discover(batch);
    }
}
