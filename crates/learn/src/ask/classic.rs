//! The paper's strategies, and most relevant first.

use super::Reason;
use super::batch::{Batch, Candidates};
use crate::points::{Point, Points, View};
use crate::results;
use exnav_index::simd::top;
use exnav_index::{Random, Row};
use rand::RngExt;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;

/// RARU gives up waiting for an acceptance after this many draws.
const RARU_DRAWS: usize = 8192;
const RARU_BLOCK: usize = 64;
/// How many of the best-scored items get exact probabilities.
const SHORTLIST: usize = 64;
/// How many questions a hint leads while none of them is answered "yes".
const HINTED_QUESTIONS: usize = 10;

fn uncertainty(probability: f32) -> f32 {
    probability.min(1.0 - probability) / 0.5
}

/// Draws rows until one is accepted, with probability `min(p, 1 - p) / 0.5`.
///
/// If none is, one of those drawn is picked in proportion to that probability, which keeps the distribution.
pub(super) fn accept_or_reject(
    random: &mut Random,
    mut draw: impl FnMut(&mut Random) -> Option<Row>,
    probabilities: impl Fn(&[Row]) -> Vec<f32>,
) -> Option<Row> {
    let (mut rejected, mut weights) = (Vec::new(), Vec::new());
    for _ in 0..RARU_DRAWS / RARU_BLOCK {
        let rows: Vec<_> = (0..RARU_BLOCK).filter_map(|_| draw(random)).collect();
        for (&row, acceptance) in rows
            .iter()
            .zip(probabilities(&rows).into_iter().map(uncertainty))
        {
            if random.random::<f32>() < acceptance {
                return Some(row);
            }
            rejected.push(row);
            weights.push(acceptance + 1e-30);
        }
    }
    Some(rejected[WeightedIndex::new(weights).ok()?.sample(random)])
}

pub(super) fn raru(batch: &mut Batch) {
    let (session, mut random) = (batch.session, batch.random.clone());
    for _ in 0..batch.count + 8 {
        if batch.is_full() {
            return;
        }
        let draw =
            |random: &mut Random| Some(session.pool.draw(random)).filter(|&row| batch.is_open(row));
        let Some(row) = accept_or_reject(&mut random, draw, |rows| session.probabilities(rows))
        else {
            return;
        };
        batch.offer(row, Reason::Boundary);
    }
}

fn candidates(batch: &Batch) -> Candidates {
    batch.candidates(
        &batch.session.model.sample_scores(&batch.session.pool),
        &mut batch.random.clone(),
    )
}

pub(super) fn randomized_uncertainty(batch: &mut Batch) {
    let rows = candidates(batch).rows;
    // The largest of `weight / Exp(1)` is a draw in proportion to the weights.
    let key =
        |p| (uncertainty(p) + 1e-30) / -batch.random.random_range(f32::MIN_POSITIVE..1.0).ln();
    let keys: Vec<_> = results::probabilities(batch.session, &rows)
        .into_iter()
        .map(key)
        .collect();
    top(keys, batch.count + SHORTLIST)
        .into_iter()
        .for_each(|at| _ = batch.offer(rows[at], Reason::Boundary));
}

/// Traditional uncertainty sampling. Later questions of a batch keep away from the earlier.
pub(super) fn most_uncertain(batch: &mut Batch) {
    let Candidates { rows, scores } = candidates(batch);
    let rows: Vec<_> = top(scores.iter().map(|s| -s.abs()), 4 * batch.count + SHORTLIST)
        .iter()
        .map(|&at| rows[at])
        .collect();
    let mut worth: Vec<_> = batch
        .session
        .probabilities(&rows)
        .into_iter()
        .map(uncertainty)
        .collect();
    let index = &batch.session.pool.index;
    let points = Points::of(index, &rows);
    while let (false, &[best]) = (batch.is_full(), &top(worth.iter().copied(), 1)[..]) {
        if batch.offer(rows[best], Reason::Boundary) {
            let likeness = points.cosines(View::Fine, &Point::of(index, rows[best]));
            worth
                .iter_mut()
                .zip(likeness)
                .for_each(|(worth, cosine)| *worth *= 1.0 - 0.9 * cosine.max(0.0).powi(2));
        }
        worth[best] = f32::NEG_INFINITY;
    }
}

pub(super) fn most_relevant(batch: &mut Batch) {
    let Candidates { rows, scores } = candidates(batch);
    let rows: Vec<_> = top(scores, batch.count + SHORTLIST)
        .into_iter()
        .map(|at| rows[at])
        .collect();
    for at in top(batch.session.probabilities(&rows), rows.len()) {
        batch.offer(rows[at], Reason::LikelyMatch);
    }
}

/// Before a learner has both kinds of answer, asks about what lies nearest to the little that is known.
pub(super) fn nearest_to_lead(batch: &mut Batch) {
    let session = batch.session;
    let (index, settings) = (&session.pool.index, &session.settings);
    let lead = settings.examples.first().or(settings.hint.as_ref());
    let Some(lead) = lead.filter(|_| session.answers.history.len() < HINTED_QUESTIONS) else {
        return;
    };
    if session.answers.yes_rows().next().is_none() {
        let wanted = |row| session.pool.contains(row) && batch.is_open(row);
        for row in index.shortlist(&lead.vector, batch.count, wanted) {
            batch.offer(row, Reason::LikelyMatch);
        }
    }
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
