//! Ranks questions about known regions by how much their answers are expected to settle.

use super::batch::Candidates;
use crate::Exploration;
use crate::model::Targets;
use crate::model::ep::Observation;
use crate::model::gaussian::Belief;
use crate::model::kernels::FLIP;
use crate::points::Points;
use exnav_index::Row;
use exnav_index::simd::top;

/// How many of the most doubtful items the gain is summed over, and how many of those may be asked.
const TARGETS: usize = 192;
const ASKABLE: usize = 24;

/// A question with its expected gain: the fall in the squared error of the probabilities, summed over items.
pub(super) struct Refinement {
    pub row: Row,
    pub gain: f32,
    pub probability: f32,
}

/// Up to `count` questions, each the best once the earlier ones are taken as asked.
pub(super) fn best(
    session: &Exploration,
    candidates: &Candidates,
    count: usize,
) -> Vec<Refinement> {
    let doubtful = top(
        candidates.scores.iter().map(|score| -score.abs()),
        TARGETS + count,
    );
    let mut rows: Vec<_> = doubtful.into_iter().map(|at| candidates.rows[at]).collect();
    let Some(model) = session.model.as_gaussian() else {
        rows.truncate(count);
        let alone = |(&row, p): (&Row, f32)| Refinement {
            row,
            gain: p * (1.0 - p),
            probability: p,
        };
        return rows
            .iter()
            .zip(session.model.probabilities(Targets::Rows(&rows)))
            .map(alone)
            .collect();
    };
    let askable = rows.len().min(ASKABLE + count);
    let mut belief = model.belief(&Points::of(&session.pool.index, &rows), askable);
    let mut gains: Vec<_> = (0..askable).map(|at| gain(&belief, at)).collect();
    let mut chosen = Vec::new();
    while let (true, &[at]) = (chosen.len() < count, &top(gains.iter().copied(), 1)[..]) {
        // Gains only fall as questions are added, so a stale one needs refreshing only when it leads.
        let fresh = gain(&belief, at);
        if fresh < gains[at] {
            gains[at] = fresh;
            continue;
        }
        chosen.push(Refinement {
            row: rows[at],
            gain: fresh,
            probability: probability(belief.means[at], belief.variances[at]),
        });
        gains[at] = f32::NEG_INFINITY;
        assume_asked(&mut belief, at);
    }
    chosen
}

/// A sigmoid within 0.02 of the probit, without a call that would keep the loop below from being vectorised.
fn probability(mean: f32, variance: f32) -> f32 {
    let z = mean / (1.0 + variance).sqrt();
    let stretched = z * (0.8 + 0.2 * z * z);
    0.5 + 0.5 * stretched / (1.0 + stretched * stretched).sqrt()
}

fn outcomes(belief: &Belief, at: usize) -> [[f32; 3]; 2] {
    [true, false].map(|relevant| {
        let surprise = Observation {
            relevant,
            flip: FLIP,
        }
        .surprise(belief.means[at].into(), belief.variances[at].into());
        [surprise.likelihood, surprise.slope, surprise.curvature].map(|value| value as f32)
    })
}

fn gain(belief: &Belief, at: usize) -> f32 {
    let [yes, no] = outcomes(belief, at);
    let covariances = belief.covariances.row(at);
    let others = belief.means.iter().zip(&belief.variances).zip(covariances);
    let swing = |((&mean, &variance), &covariance): ((&f32, &f32), &f32)| {
        let after = |[_, slope, curvature]: [f32; 3]| {
            probability(
                mean + covariance * slope,
                (variance - covariance * covariance * curvature).max(0.0),
            )
        };
        (after(yes) - after(no)).powi(2)
    };
    // Squared, as one step of looking ahead overrates answers that are nearly foregone.
    let suspense = 4.0 * (yes[0] * no[0]).powi(2);
    // The answer also settles the item itself, whatever the model makes of it.
    suspense * (0.5 + others.map(swing).sum::<f32>())
}

/// Shrinks the uncertainty as an answer on `at` would on average, leaving the means.
fn assume_asked(belief: &mut Belief, at: usize) {
    let shrink: f32 = outcomes(belief, at)
        .iter()
        .map(|[likelihood, _, curvature]| likelihood * curvature)
        .sum();
    let column = belief.covariances.row(at).to_owned();
    belief
        .variances
        .iter_mut()
        .zip(&column)
        .for_each(|(variance, c)| *variance = (*variance - shrink * c * c).max(0.0));
    for (mut row, covariance) in belief.covariances.rows_mut().into_iter().zip(&column) {
        row.scaled_add(-shrink * covariance, &column);
    }
}
