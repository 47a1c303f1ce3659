//! The default strategy: each question refines a known region or looks for a new one, whichever promises more.

use super::batch::Batch;
use super::{Reason, coverage, refine};
use crate::simd::top;
use crate::t;

/// Spare candidates, for when the best are copies of recent questions.
const SPARE: usize = 4;

pub(super) fn choose(batch: &mut Batch) {
    let session = batch.session;
    let scores = session.model.sample_scores(&session.pool);
    recheck_answer(batch);
    recheck_bag(batch, &scores);
    let has_yes = session.answers.yes_rows().next().is_some();
    let has_lead = session.settings.hint.is_some() || !session.settings.examples.is_empty();
    let mut refinements = Vec::new();
    if has_yes || has_lead {
        refinements = refine::best(session, &batch.candidates(&scores), batch.count + SPARE);
    }
    // A new region is worth about as much as what has been found, so both gains are shares of that.
    let found = scores.iter().filter(|&&score| score > 0.0).count() as f32 + t!("FOUND", 20.0);
    let mut refinements = refinements.into_iter().peekable();
    let eagerness = session.model.as_gaussian().map_or(1.0, |model| model.topicality()).max(t!("EAGER", 0.2)) * if has_several_regions(session) { t!("BOOST", 1.0) } else { 1.0 };
    let mut coverage = session.coverage.clone();
    while !batch.is_full() {
        let discoveries = discoveries(batch, &coverage, &scores);
        let promise = discoveries.first().map_or(0.0, |(_, share)| t!("DISC", 0.15) * eagerness * share.powf(t!("DISCP", 1.0)) * 0.01f32.powf(1.0 - t!("DISCP", 1.0)));
        while let Some(best) = refinements.next_if(|best| !batch.is_full() && best.gain / found > promise) {
            let reason = if has_yes && best.probability < 0.8 { Reason::Boundary } else { Reason::LikelyMatch };
            batch.offer(best.row, reason);
        }
        if !offer_one(batch, &mut coverage, &discoveries) {
            break;
        }
    }
    refinements.for_each(|rest| _ = batch.offer(rest.row, Reason::Boundary));
}

/// Fills the batch with questions about unexplored ground.
pub(super) fn discover(batch: &mut Batch) {
    let (scores, mut coverage) = (batch.session.model.sample_scores(&batch.session.pool), batch.session.coverage.clone());
    recheck_bag(batch, &scores);
    while !batch.is_full() && let found = discoveries(batch, &coverage, &scores) && offer_one(batch, &mut coverage, &found) {}
}

fn offer_one(batch: &mut Batch, coverage: &mut coverage::Coverage, discoveries: &[(usize, f32)]) -> bool {
    let session = batch.session;
    let reason = |row| if session.is_pruned(row) { Reason::SecondLook } else { Reason::Discovery };
    let asked = discoveries.iter().map(|&(at, _)| session.pool.sample[at]).find(|&row| batch.offer(row, reason(row)));
    asked.inspect(|&row| coverage.cover(&session.pool, row, 1)).is_some()
}

/// Whether two pairs of "yes" answers are on unrelated topics. An interest with two parts often has more.
fn has_several_regions(session: &crate::Exploration) -> bool {
    let yes: Vec<_> = session.answers.yes_rows().take(128).map(|row| crate::points::direction(&session.pool.index.smoothed[row as usize].map(f32::from))).collect();
    let cosines: Vec<_> = yes.iter().map(|one| crate::points::cosines(&yes, one)).collect();
    let paired: Vec<_> = (0..yes.len()).filter(|&at| cosines[at].iter().filter(|&&cosine| cosine > 0.8).count() > 1).collect();
    paired.iter().any(|&a| paired.iter().any(|&b| cosines[a][b] < t!("APART", 0.1)))
}

/// Sampled items outside the known regions, by how much unexplored ground each stands for.
fn discoveries(batch: &Batch, coverage: &coverage::Coverage, scores: &[f32]) -> Vec<(usize, f32)> {
    let (pool, bags) = (&batch.session.pool, &batch.session.bags);
    let mut weights = coverage.uncovered();
    for ((weight, &score), &cell) in weights.iter_mut().zip(scores).zip(&pool.cells) {
        // The user saw only a few of a pruned bag's items, so it comes up again once the kept ones are covered.
        *weight *= if score > t!("KNOWN", -1.0) { 0.0 } else if bags.is_pruned(cell.into()) { t!("PRUNED", 0.25) } else { 1.0 };
    }
    let unasked = batch.unasked_sample();
    coverage::widest(pool, &weights, |at| unasked[at] && weights[at] > 0.0, SPARE)
}

/// Asks once more about the answer that the others contradict most.
pub(super) fn recheck_answer(batch: &mut Batch) {
    let session = batch.session;
    let mut doubts = session.model.doubts();
    doubts.retain(|&(row, doubt)| {
        doubt > t!("DOUBT", 0.5) && session.answers.times_answered(row) == 1 && session.pool.contains(row) && !batch.is_spoken_for(row)
    });
    if let (false, &[worst]) = (batch.is_full(), &top(doubts.iter().map(|doubt| doubt.1), 1)[..]) {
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
    let suspect = |at: usize| unasked[at] && scores[at] > 0.0 && bags.is_pruned(pool.cells[at].into());
    let suspects = (0..scores.len()).map(|at| if suspect(at) { scores[at] } else { f32::NEG_INFINITY });
    top(suspects, SPARE).into_iter().any(|at| batch.offer(pool.sample[at], Reason::SecondLook));
}
