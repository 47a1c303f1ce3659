//! An item drawn in proportion to its uncertainty.

use super::uncertainty::draw_weight;
use crate::ask::batch::{Batch, Reason};
use crate::ask::candidates::Candidates;
use crate::ask::chooser::Chooser;
use crate::ask::leads;
use crate::results;
use exnav_index::simd::top;
use rand::RngExt;

/// Spare draws, for when some are near copies of recent questions.
const SPARE: usize = 64;

pub(super) struct RandomizedUncertainty;

impl Chooser for RandomizedUncertainty {
    fn name(&self) -> &'static str {
        "randomized_uncertainty"
    }

    fn choose(&self, batch: &mut Batch) {
        if !batch.view.is_informed() {
            return leads::offer_nearest(batch);
        }
        let (rows, mut random) = (Candidates::of(batch).rows, batch.random());
        // The largest of `weight / Exp(1)` is a draw in proportion to the weights.
        let ticket = |probability| {
            draw_weight(probability) / -random.random_range(f32::MIN_POSITIVE..1.0).ln()
        };
        let tickets = results::probabilities(batch.view, &rows)
            .into_iter()
            .map(ticket);
        let drawn = top(tickets, batch.count + SPARE);
        batch.offer_all(drawn.into_iter().map(|at| rows[at]), Reason::Boundary);
    }
}
