//! Questions that halve a committee's hypotheses.

use super::batch::{Batch, Reason};
use crate::model::Committee;

/// Once the results are settled it leaves every second question to others.
pub(super) fn offer(batch: &mut Batch, committee: &dyn Committee) {
    let view = batch.view;
    let (tuning, has_yes) = (&view.tuning().bisection, view.answers.has(true));
    if !has_yes && !committee.disagrees_without_yes() {
        return;
    }
    let stride = batch.count.min(tuning.greatest_stride);
    let bisection = committee.bisect(
        &|row| batch.is_open(row),
        stride * batch.count,
        &mut batch.random(),
    );
    let is_settled = has_yes && bisection.doubt < tuning.settled_doubt;
    for ((row, worth), turn) in bisection
        .questions
        .into_iter()
        .step_by(stride)
        .zip(view.answers.len()..)
    {
        if (!is_settled || turn % 2 == 1) && worth > tuning.worth_asking {
            batch.offer(row, Reason::Boundary);
        }
    }
}
