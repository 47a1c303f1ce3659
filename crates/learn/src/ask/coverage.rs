//! Which parts of the corpus could still hide a region that no answer has touched.

use crate::Pool;
use crate::points::Point;
use crate::pool::{Affinity, Outline};
use exnav_index::Row;
use exnav_index::simd::top;

/// Counts in whole steps, so that undoing an answer restores the state exactly.
const STEPS: f32 = 256.0;

#[derive(Clone)]
pub(crate) struct Coverage {
    /// For each sampled item, minus the log of the chance that no answer so far has been on its topic.
    depths: Vec<i32>,
    uncovered: Vec<f32>,
}

impl Coverage {
    pub fn new(pool: &Pool) -> Self {
        Self {
            depths: vec![0; pool.sample.len()],
            uncovered: vec![1.0; pool.sample.len()],
        }
    }

    /// Counts an answer on `row` (`times` = 1), or takes it back (-1).
    pub fn cover(&mut self, pool: &Pool, row: Row, times: i32) {
        let outside;
        let affinities = match pool.sample.binary_search(&row) {
            Ok(at) => pool.affinities(at),
            Err(_) => {
                outside = pool.affinities_of(&Point::of(&pool.index, row).smooth);
                &outside
            }
        };
        for &(at, affinity) in affinities {
            let depth = -libm::logf(1.0 - 0.97 * affinity.min(1.0));
            let at = usize::from(at);
            self.depths[at] += times * (depth * STEPS) as i32;
            self.uncovered[at] = libm::expf(-self.depths[at] as f32 / STEPS);
        }
    }

    /// For each sampled item, the chance that its topic is still untouched.
    pub fn uncovered(&self) -> Vec<f32> {
        self.uncovered.clone()
    }
}

/// The `count` allowed items whose answers would cover most of `weights`, with the share of the corpus that each covers.
pub(super) fn widest(
    pool: &Pool,
    weights: &[f32],
    allowed: impl Fn(usize) -> bool,
    count: usize,
) -> Vec<(usize, f32)> {
    let Outline { scouts, rarities } = pool.outline();
    let worth: Vec<_> = weights
        .iter()
        .zip(rarities)
        .map(|(weight, rarity)| weight * rarity)
        .collect();
    let covered = |affinities: &[Affinity]| {
        affinities
            .iter()
            .map(|&(other, a)| a * worth[usize::from(other)])
            .sum::<f32>()
    };
    let reach = |at: usize| covered(pool.affinities(at));
    // Summing over every item's neighbours would cost more than the rest of a step; a few rank well enough.
    let rough = |at: usize| covered(&scouts[at]);
    let rough = (0..weights.len()).map(|at| {
        if allowed(at) {
            weights[at] * rough(at)
        } else {
            f32::NEG_INFINITY
        }
    });
    let shortlist = top(rough, 128 + count);
    let best = top(shortlist.iter().map(|&at| weights[at] * reach(at)), count);
    best.into_iter()
        .map(|i| (shortlist[i], reach(shortlist[i]) / weights.len() as f32))
        .collect()
}
