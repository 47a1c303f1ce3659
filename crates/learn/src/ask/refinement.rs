//! Ranks questions about known regions by how much their answers are expected to settle.

use super::candidates::Candidates;
use crate::model::Belief;
use crate::space::Targets;
use crate::view::SessionView;
use exnav_index::Row;
use exnav_index::simd::top;

pub(super) struct Refinement {
    pub row: Row,
    /// The expected fall in the squared error of the probabilities, summed over items.
    pub gain: f32,
    pub probability: f32,
}

/// Up to `count` questions, best first.
pub(super) fn best(view: SessionView, candidates: &Candidates, count: usize) -> Vec<Refinement> {
    let tuning = &view.tuning().refinement;
    let Some(model) = view.model.look_ahead() else {
        return by_own_doubt(view, candidates.most_doubtful(count));
    };
    let targets = candidates.most_doubtful(tuning.targets + count);
    let askable = &targets[..targets.len().min(tuning.askable + count)];
    by_looking_ahead(
        model.belief(&targets, askable.len()),
        askable,
        count,
        tuning.own_gain,
    )
}

fn by_own_doubt(view: SessionView, rows: Vec<Row>) -> Vec<Refinement> {
    let probabilities = view.model.probabilities(Targets::Rows(&rows));
    let refinement = |(row, probability): (Row, f32)| Refinement {
        row,
        gain: probability * (1.0 - probability),
        probability,
    };
    rows.into_iter()
        .zip(probabilities)
        .map(refinement)
        .collect()
}

/// Each is the best once the earlier ones are taken as asked.
fn by_looking_ahead(
    mut belief: Belief,
    askable: &[Row],
    count: usize,
    own_gain: f32,
) -> Vec<Refinement> {
    let mut gains: Vec<_> = (0..askable.len())
        .map(|at| belief.gain(at, own_gain))
        .collect();
    let mut chosen = Vec::new();
    while chosen.len() < count
        && let [at] = top(gains.iter().copied(), 1)[..]
    {
        // Gains only fall as questions are added, so a stale one needs refreshing only when it leads.
        let gain = belief.gain(at, own_gain);
        if gain < gains[at] {
            gains[at] = gain;
            continue;
        }
        chosen.push(Refinement {
            row: askable[at],
            gain,
            probability: belief.probability(at),
        });
        gains[at] = f32::NEG_INFINITY;
        belief.assume_asked(at);
    }
    chosen
}
