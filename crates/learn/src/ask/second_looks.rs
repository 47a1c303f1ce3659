//! Questions about what the user has already judged, where the other answers say otherwise.

use super::batch::{Batch, Reason};
use exnav_index::simd::top;

/// Spare candidates, for when the best are near copies of recent questions.
const SPARE: usize = 4;

/// Asks once more about the answer that the others contradict most.
pub(super) fn recheck_answer(batch: &mut Batch) {
    let view = batch.view;
    let mut doubts = view.model.doubts();
    doubts.retain(|&(row, doubt)| {
        doubt > view.tuning().refinement.second_look_doubt
            && view.answers.times_answered(row) == 1
            && view.pool.contains(row)
            && !batch.is_spoken_for(row)
    });
    if !batch.is_full()
        && let [worst] = top(doubts.iter().map(|(_, doubt)| *doubt), 1)[..]
    {
        batch.push(doubts[worst].0, Reason::SecondLook);
    }
}

/// Shows the likeliest member of a pruned bag that the answers point into.
pub(super) fn recheck_bag(batch: &mut Batch, sample_scores: &[f32]) {
    let view = batch.view;
    if !view.bags.any_pruned() {
        return;
    }
    let unasked = batch.unasked_sample();
    let suspicion = |(at, &score): (usize, &f32)| {
        if unasked[at] && score > 0.0 && view.is_sample_pruned(at) {
            score
        } else {
            f32::NEG_INFINITY
        }
    };
    for at in top(sample_scores.iter().enumerate().map(suspicion), SPARE) {
        if batch.offer(view.pool.sample[at], Reason::SecondLook) {
            return;
        }
    }
}
