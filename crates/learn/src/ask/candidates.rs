//! The items that a question is chosen among: the open part of the sample, and neighbours of "yes" answers.

use super::batch::Batch;
use crate::space::Targets;
use crate::view::SessionView;
use exnav_index::simd::top;
use exnav_index::{Random, Reduced, Row};
use rand::seq::IndexedRandom;

/// How many rows are looked through for each neighbour that is wanted.
const SEARCH_EFFORT: usize = 4;

/// Open rows with the model's scores.
pub(super) struct Candidates {
    pub rows: Vec<Row>,
    pub scores: Vec<f32>,
}

impl Candidates {
    pub fn of(batch: &Batch) -> Self {
        Self::with_scores(batch, &batch.view.sample_scores())
    }

    /// For a caller that has the sample's scores already.
    pub fn with_scores(batch: &Batch, sample_scores: &[f32]) -> Self {
        let (view, unasked) = (batch.view, batch.unasked_sample());
        let open = (0..unasked.len()).filter(|&at| unasked[at] && !view.is_sample_pruned(at));
        let (mut rows, mut scores): (Vec<_>, Vec<_>) = open
            .map(|at| (view.pool.sample[at], sample_scores[at]))
            .unzip();
        if !view.pool.is_small() {
            let nearby = nearby(batch);
            scores.extend(view.model.scores(Targets::Rows(&nearby)));
            rows.extend(nearby);
        }
        Self { rows, scores }
    }

    /// The `count` rows with the highest `merit` of their scores, best first.
    pub fn best(&self, count: usize, merit: impl Fn(f32) -> f32) -> Vec<Row> {
        top(self.scores.iter().copied().map(merit), count)
            .into_iter()
            .map(|at| self.rows[at])
            .collect()
    }

    /// Those nearest to the boundary.
    pub fn most_doubtful(&self, count: usize) -> Vec<Row> {
        self.best(count, |score| -score.abs())
    }
}

/// Open rows outside the sample, so that regions too small to be sampled are learned too.
fn nearby(batch: &Batch) -> Vec<Row> {
    let (pool, tuning) = (batch.view.pool, &batch.view.tuning().candidates);
    let mut rows = Vec::new();
    for anchor in anchors(batch.view, &mut batch.random()) {
        let effort = SEARCH_EFFORT * tuning.neighbours;
        let mut near = pool
            .index
            .rows_near(&anchor, tuning.neighbours, effort, |row| pool.contains(row));
        near.retain(|&row| batch.is_open(row));
        rows.extend(near.iter().take(tuning.nearest));
        rows.extend(
            near.iter()
                .skip(tuning.nearest)
                .step_by(tuning.farther_one_in),
        );
    }
    rows.sort_unstable();
    rows.dedup();
    rows.retain(|&row| pool.position(row).is_none());
    rows
}

/// The latest "yes" and a few others, and the leads for as long as those are few.
fn anchors(view: SessionView, random: &mut Random) -> Vec<Reduced> {
    let (index, wanted) = (&view.pool.index, view.tuning().candidates.anchors);
    let latest = view
        .answers
        .latest()
        .map(|(row, _)| row)
        .find(|&row| view.answers.relevant(row) == Some(true));
    let yes: Vec<_> = view.answers.yes_rows().collect();
    let rows = latest
        .iter()
        .chain(yes.sample(random, wanted.saturating_sub(1)));
    let mut anchors: Vec<_> = rows.map(|&row| index.reduced(row)).collect();
    if yes.len() < wanted {
        anchors.extend(
            view.leads
                .all()
                .take(wanted)
                .map(|lead| index.projection().reduce(&lead.vector)),
        );
    }
    anchors
}
