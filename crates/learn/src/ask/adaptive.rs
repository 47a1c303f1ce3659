//! The default strategy: each question refines a known region or looks for a new one, whichever promises more.

use super::batch::Batch;
use super::{Reason, coverage, refine};
use exnav_index::simd::top;

/// Spare candidates, for when the best are copies of recent questions.
const SPARE: usize = 4;
/// What covering the whole corpus is worth, against settling all that has been found.
const DISCOVERY_WORTH: f32 = 0.22;
const PRUNED_WEIGHT: f32 = 0.25;

pub(super) fn choose(batch: &mut Batch) {
    let session = batch.session;
    let scores = session.model.sample_scores(&session.pool);
    recheck_answer(batch);
    recheck_bag(batch, &scores);
    let has_yes = session.answers.yes_rows().next().is_some();
    let has_lead = session.settings.hint.is_some() || !session.settings.examples.is_empty();
    let mut random = batch.random.clone();
    let refine = || {
        refine::best(
            session,
            &batch.candidates(&scores, &mut random),
            batch.count + SPARE,
        )
    };
    let mut coverage = session.coverage.clone();
    let (refinements, mut unexplored) = rayon::join(
        || (has_yes || has_lead).then(refine).unwrap_or_default(),
        || discoveries(batch, &coverage, &scores),
    );
    // A new region is worth about as much as what has been found, so both gains are shares of that.
    let found = scores.iter().filter(|&&score| score > 0.0).count() as f32 + 20.0;
    let mut refinements = refinements.into_iter().peekable();
    // A region that cuts across topics has a long boundary, and would not be found by topic anyway.
    let eagerness = session
        .model
        .as_gaussian()
        .map_or(1.0, |model| model.topicality())
        .max(0.15);
    while !batch.is_full() {
        let promise = unexplored
            .first()
            .map_or(0.0, |(_, share)| DISCOVERY_WORTH * eagerness * share);
        while let Some(best) =
            refinements.next_if(|best| !batch.is_full() && best.gain / found > promise)
        {
            let reason = if has_yes && best.probability < 0.8 {
                Reason::Boundary
            } else {
                Reason::LikelyMatch
            };
            batch.offer(best.row, reason);
        }
        if !offer_one(batch, &mut coverage, &unexplored) || batch.is_full() {
            break;
        }
        unexplored = discoveries(batch, &coverage, &scores);
    }
    refinements.for_each(|rest| _ = batch.offer(rest.row, Reason::Boundary));
}

/// Fills the batch with questions about unexplored ground.
pub(super) fn discover(batch: &mut Batch) {
    let scores = batch.session.model.sample_scores(&batch.session.pool);
    let mut coverage = batch.session.coverage.clone();
    recheck_bag(batch, &scores);
    while !batch.is_full()
        && let found = discoveries(batch, &coverage, &scores)
        && offer_one(batch, &mut coverage, &found)
    {}
}

fn offer_one(
    batch: &mut Batch,
    coverage: &mut coverage::Coverage,
    discoveries: &[(usize, f32)],
) -> bool {
    let session = batch.session;
    let reason = |row| {
        if session.is_pruned(row) {
            Reason::SecondLook
        } else {
            Reason::Discovery
        }
    };
    let asked = discoveries
        .iter()
        .map(|&(at, _)| session.pool.sample[at])
        .find(|&row| batch.offer(row, reason(row)));
    asked
        .inspect(|&row| coverage.cover(&session.pool, row, 1))
        .is_some()
}

/// Sampled items outside the known regions, by how much unexplored ground each stands for.
fn discoveries(batch: &Batch, coverage: &coverage::Coverage, scores: &[f32]) -> Vec<(usize, f32)> {
    let (pool, bags) = (&batch.session.pool, &batch.session.bags);
    let mut weights = coverage.uncovered();
    for ((weight, &score), &cell) in weights.iter_mut().zip(scores).zip(&pool.cells) {
        // The user saw only a few of a pruned bag's items, so it comes up again once the kept ones are covered.
        *weight *= if score > -1.0 {
            0.0
        } else if bags.is_pruned(cell.into()) {
            PRUNED_WEIGHT
        } else {
            1.0
        };
    }
    if let Some(model) = batch
        .session
        .model
        .as_gaussian()
        .filter(|_| batch.session.answers.yes_rows().next().is_some())
    {
        // Smoothing can split a topic, and then its other parts still resemble the known one. That is
        // likeliest while next to nothing has been found around a "yes".
        let is_stray = scores.iter().filter(|&&score| score > 0.0).count() < scores.len() / 400;
        let kinship = if is_stray { 1.0 } else { 0.15 };
        weights
            .iter_mut()
            .zip(model.resemblance())
            .for_each(|(weight, z)| *weight *= 1.0 + kinship * (z - 1.0).max(0.0).powi(2));
    }
    let unasked = batch.unasked_sample();
    coverage::widest(pool, &weights, |at| unasked[at] && weights[at] > 0.0, SPARE)
}

/// Asks once more about the answer that the others contradict most.
pub(super) fn recheck_answer(batch: &mut Batch) {
    let session = batch.session;
    let mut doubts = session.model.doubts();
    doubts.retain(|&(row, doubt)| {
        doubt > 0.5
            && session.answers.times_answered(row) == 1
            && session.pool.contains(row)
            && !batch.is_spoken_for(row)
    });
    if let (false, &[worst]) = (
        batch.is_full(),
        &top(doubts.iter().map(|doubt| doubt.1), 1)[..],
    ) {
        batch.push(doubts[worst].0, Reason::SecondLook);
    }
}

/// Shows the likeliest member of a pruned bag that the answers point into.
fn recheck_bag(batch: &mut Batch, scores: &[f32]) {
    let (pool, bags) = (&batch.session.pool, &batch.session.bags);
    if !bags.any_pruned() {
        return;
    }
    let unasked = batch.unasked_sample();
    let suspect =
        |at: usize| unasked[at] && scores[at] > 0.0 && bags.is_pruned(pool.cells[at].into());
    let suspects = (0..scores.len()).map(|at| {
        if suspect(at) {
            scores[at]
        } else {
            f32::NEG_INFINITY
        }
    });
    top(suspects, SPARE)
        .into_iter()
        .any(|at| batch.offer(pool.sample[at], Reason::SecondLook));
}
