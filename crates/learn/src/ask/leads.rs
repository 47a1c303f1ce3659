//! Questions about what lies nearest to a hint or an example.

use super::batch::{Batch, Reason};

/// Asks only in a session's first few questions, and only until one is answered "yes".
pub(super) fn offer_nearest(batch: &mut Batch) {
    let view = batch.view;
    let is_early =
        view.answers.len() < view.tuning().candidates.led_questions && !view.answers.has(true);
    if is_early && let Some(lead) = view.leads.examples.first().or(view.leads.hint) {
        let is_wanted = |row| view.pool.contains(row) && batch.is_open(row);
        batch.offer_all(
            view.pool
                .index
                .shortlist(&lead.vector, batch.count, is_wanted),
            Reason::LikelyMatch,
        );
    }
}
