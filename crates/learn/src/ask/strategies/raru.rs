//! Randomized accept/reject uncertainty, the strategy of the ExNav paper. It scores only the items that it draws.

use super::uncertainty::{draw_weight, uncertainty};
use crate::ask::batch::{Batch, Reason};
use crate::ask::chooser::Chooser;
use crate::ask::leads;
use crate::space::Targets;
use exnav_index::{Random, Row};
use rand::RngExt;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;

/// It gives up waiting for an acceptance after this many draws.
const MOST_DRAWS: usize = 8192;
const DRAWS_AT_ONCE: usize = 64;
/// Spare turns, for when an accepted item is a near copy of a recent question.
const SPARE: usize = 8;

pub(super) struct Raru;

impl Chooser for Raru {
    fn name(&self) -> &'static str {
        "raru"
    }

    fn choose(&self, batch: &mut Batch) {
        let (view, mut random) = (batch.view, batch.random());
        if !view.is_informed() {
            return leads::offer_nearest(batch);
        }
        for _ in 0..batch.count + SPARE {
            let draw = |random: &mut Random| {
                Some(view.pool.draw(random)).filter(|&row| batch.is_open(row))
            };
            let Some(row) = accept_or_reject(&mut random, draw, |rows| {
                view.model.probabilities(Targets::Rows(rows))
            }) else {
                return;
            };
            batch.offer(row, Reason::Boundary);
            if batch.is_full() {
                return;
            }
        }
    }
}

/// Draws rows until one is accepted, with its uncertainty as the probability.
///
/// If none is, one of those drawn is picked in proportion to that probability, which keeps the distribution.
fn accept_or_reject(
    random: &mut Random,
    mut draw: impl FnMut(&mut Random) -> Option<Row>,
    probabilities: impl Fn(&[Row]) -> Vec<f32>,
) -> Option<Row> {
    let (mut rejected, mut weights) = (Vec::new(), Vec::new());
    for _ in 0..MOST_DRAWS / DRAWS_AT_ONCE {
        let rows: Vec<_> = (0..DRAWS_AT_ONCE).filter_map(|_| draw(random)).collect();
        for (&row, probability) in rows.iter().zip(probabilities(&rows)) {
            if random.random::<f32>() < uncertainty(probability) {
                return Some(row);
            }
            rejected.push(row);
            weights.push(draw_weight(probability));
        }
    }
    Some(rejected[WeightedIndex::new(weights).ok()?.sample(random)])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pearson's statistic for RARU's draws against `min(p, 1 - p)`, normalised.
    fn misfit(probabilities: [f32; 5], draws: usize) -> f32 {
        let (mut random, mut counts) = (exnav_index::random(0, 0), [0.0; 5]);
        for _ in 0..draws {
            let look_up = |rows: &[Row]| {
                rows.iter()
                    .map(|&row| probabilities[row as usize])
                    .collect()
            };
            counts[accept_or_reject(
                &mut random,
                |random| Some(random.random_range(0..5)),
                look_up,
            )
            .unwrap() as usize] += 1.0;
        }
        let weights = probabilities.map(|p| p.min(1.0 - p));
        let expected = weights.map(|weight| weight / weights.iter().sum::<f32>() * draws as f32);
        counts
            .iter()
            .zip(expected)
            .map(|(count, expected)| (count - expected).powi(2) / expected)
            .sum()
    }

    /// Chi-squared with four degrees of freedom passes this once in a thousand times.
    const CRITICAL: f32 = 18.5;

    #[test]
    fn raru_draws_in_proportion_to_uncertainty() {
        assert!(misfit([0.5, 0.9, 0.25, 0.02, 0.6], 20_000) < CRITICAL);
    }

    #[test]
    fn the_fallback_keeps_that_distribution_when_the_model_is_sure() {
        assert!(misfit([1e-7, 2e-7, 4e-7, 8e-7, 1e-6], 1500) < CRITICAL);
    }

    #[test]
    fn raru_stops_when_nothing_is_open() {
        assert_eq!(
            accept_or_reject(&mut exnav_index::random(0, 0), |_| None, |_| Vec::new()),
            None
        );
    }
}
