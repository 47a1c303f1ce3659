//! Questions about ground that no answer has touched.

use super::batch::{Batch, Reason};
use crate::space::{Affinity, Coverage, Pool};
use crate::view::SessionView;
use exnav_index::simd::top;

/// Spare candidates, for when the best are near copies of recent questions.
const SPARE: usize = 4;
/// How many items a rough ranking passes on to the exact one.
const SHORTLIST: usize = 128;

/// A sampled item, and the share of the corpus that an answer on it would newly cover.
struct Prospect {
    at: usize,
    share: f32,
}

/// Offers one question after another, each as if those before it had been answered.
pub(super) struct Discoverer {
    coverage: Coverage,
    /// For each sampled item, two factors by which its unexplored ground counts.
    openness: Vec<f32>,
    pull: Vec<f32>,
    /// Best first.
    prospects: Vec<Prospect>,
}

impl Discoverer {
    pub fn new(batch: &Batch, sample_scores: &[f32]) -> Self {
        let view = batch.view;
        let mut discoverer = Self {
            coverage: view.coverage.clone(),
            openness: openness(view, sample_scores),
            pull: pull(view, sample_scores),
            prospects: Vec::new(),
        };
        discoverer.prospect(batch);
        discoverer
    }

    /// The share of the corpus that its next question would cover.
    pub fn best_share(&self) -> f32 {
        self.prospects.first().map_or_default(|best| best.share)
    }

    /// Returns whether the batch took a question and has room for more.
    pub fn offer_next(&mut self, batch: &mut Batch) -> bool {
        let view = batch.view;
        let reason = |row| {
            if view.is_pruned(row) {
                Reason::SecondLook
            } else {
                Reason::Discovery
            }
        };
        let mut rows = self
            .prospects
            .iter()
            .map(|prospect| view.pool.sample[prospect.at]);
        let Some(asked) = rows
            .find(|&row| batch.offer(row, reason(row)))
            .filter(|_| !batch.is_full())
        else {
            return false;
        };
        self.coverage.cover(view.pool, asked);
        self.prospect(batch);
        true
    }

    fn prospect(&mut self, batch: &Batch) {
        let uncovered = self.coverage.uncovered();
        let weights: Vec<_> = (0..uncovered.len())
            .map(|at| uncovered[at] * self.openness[at] * self.pull[at])
            .collect();
        let unasked = batch.unasked_sample();
        self.prospects = widest(batch.view.pool, &weights, |at| {
            unasked[at] && weights[at] > 0.0
        });
    }
}

/// Nothing near a known region, and little in a pruned bag.
fn openness(view: SessionView, scores: &[f32]) -> Vec<f32> {
    let tuning = &view.tuning().discovery;
    let of = |(at, &score): (usize, &f32)| {
        if score > tuning.known_score {
            0.0
        } else if view.is_sample_pruned(at) {
            tuning.pruned_weight
        } else {
            1.0
        }
    };
    scores.iter().enumerate().map(of).collect()
}

/// Over 1 for the items that resemble the "yes" answers.
fn pull(view: SessionView, scores: &[f32]) -> Vec<f32> {
    let tuning = &view.tuning().discovery;
    let Some(model) = view.model.topic_sense().filter(|_| view.answers.has(true)) else {
        return vec![1.0; scores.len()];
    };
    let are_strays =
        scores.iter().filter(|&&score| score > 0.0).count() < scores.len() / tuning.stray_one_in;
    let kinship = if are_strays {
        tuning.stray_kinship
    } else {
        tuning.kinship
    };
    let of = |resemblance: f32| {
        1.0 + kinship * (resemblance - tuning.least_resemblance).max(0.0).powi(2)
    };
    model.resemblance().into_iter().map(of).collect()
}

/// The few allowed items whose answers would cover most of `weights`.
fn widest(pool: &Pool, weights: &[f32], is_allowed: impl Fn(usize) -> bool) -> Vec<Prospect> {
    let topics = pool.topics();
    let outline = topics.outline();
    let worth: Vec<_> = weights
        .iter()
        .zip(&outline.rarities)
        .map(|(weight, rarity)| weight * rarity)
        .collect();
    let covered = |affinities: &[Affinity]| -> f32 {
        affinities
            .iter()
            .map(|&(other, affinity)| affinity * worth[usize::from(other)])
            .sum()
    };
    // Summing over every item's neighbours would cost more than the rest of a step; a few rank well enough.
    let rough = |at: usize| {
        if is_allowed(at) {
            weights[at] * covered(&outline.scouts[at])
        } else {
            f32::NEG_INFINITY
        }
    };
    let shortlist = top((0..weights.len()).map(rough), SHORTLIST + SPARE);
    let reaches: Vec<_> = shortlist
        .iter()
        .map(|&at| covered(topics.affinities(at)))
        .collect();
    let best = top(
        shortlist
            .iter()
            .zip(&reaches)
            .map(|(&at, reach)| weights[at] * reach),
        SPARE,
    );
    best.into_iter()
        .map(|i| Prospect {
            at: shortlist[i],
            share: reaches[i] / weights.len() as f32,
        })
        .collect()
}
