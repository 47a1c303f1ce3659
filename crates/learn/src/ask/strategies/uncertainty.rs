//! Traditional uncertainty sampling: the item whose probability is nearest one half.

use crate::ask::batch::{Batch, Reason};
use crate::ask::candidates::Candidates;
use crate::ask::chooser::Chooser;
use crate::ask::leads;
use crate::space::{Targets, View};
use exnav_index::simd::top;

/// How many of the most doubtful items get exact probabilities: these for each question, and these besides.
const CANDIDATES_A_QUESTION: usize = 4;
const SHORTLIST: usize = 64;

/// From 0 for a sure item to 1 for an even one, as in the ExNav paper.
pub(super) fn uncertainty(probability: f32) -> f32 {
    probability.min(1.0 - probability) / 0.5
}

/// The same as a weight to draw by, which is never zero.
pub(super) fn draw_weight(probability: f32) -> f32 {
    const LEAST: f32 = 1e-30;
    uncertainty(probability) + LEAST
}

pub(super) struct Uncertainty;

impl Chooser for Uncertainty {
    fn name(&self) -> &'static str {
        "uncertainty"
    }

    /// Later questions of a batch keep away from the earlier.
    fn choose(&self, batch: &mut Batch) {
        let view = batch.view;
        if !view.is_informed() {
            return leads::offer_nearest(batch);
        }
        let rows =
            Candidates::of(batch).most_doubtful(CANDIDATES_A_QUESTION * batch.count + SHORTLIST);
        let mut worth: Vec<_> = view
            .model
            .probabilities(Targets::Rows(&rows))
            .into_iter()
            .map(uncertainty)
            .collect();
        let points = view.pool.points_of(&rows);
        while !batch.is_full()
            && let [best] = top(worth.iter().copied(), 1)[..]
        {
            if batch.offer(rows[best], Reason::Boundary) {
                for (worth, cosine) in worth
                    .iter_mut()
                    .zip(points.cosines(View::Fine, &points.get(best)))
                {
                    *worth *= 1.0 - view.tuning().variety.repulsion * cosine.max(0.0).powi(2);
                }
            }
            worth[best] = f32::NEG_INFINITY;
        }
    }
}
