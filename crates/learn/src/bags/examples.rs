//! Chooses the items that a bag is shown by.

use crate::space::Pool;
use exnav_index::simd::top;
use exnav_index::{Row, cosines};
use rayon::prelude::*;

/// Enough of a bag's members to choose spread-out examples from.
const CANDIDATES: usize = 1000;
/// One minus the cosine is never more.
const FARTHEST: f32 = 2.0;

/// Examples that between them stand for as much of `cells` as possible. The cells are in order.
pub(super) fn examples(pool: &Pool, cells: &[usize], count: usize) -> Vec<Row> {
    let is_member = |at: &usize| cells.binary_search(&usize::from(pool.cells[*at])).is_ok();
    let sampled: Vec<_> = (0..pool.sample.len()).filter(is_member).collect();
    let stride = sampled.len().div_ceil(CANDIDATES).max(1);
    let candidates: Vec<_> = sampled.into_iter().step_by(stride).collect();
    let chosen = spread_out(pool, &candidates, count);
    // A small bag of a large corpus has few sampled members.
    let others = cells
        .iter()
        .flat_map(|&cell| pool.members(cell))
        .filter(|row| !chosen.contains(row));
    chosen.iter().copied().chain(others).take(count).collect()
}

/// Each is the sampled candidate that is most typical and farthest from those before it.
fn spread_out(pool: &Pool, candidates: &[usize], count: usize) -> Vec<Row> {
    let directions: Vec<_> = candidates
        .iter()
        .map(|&at| pool.points.smooth[at])
        .collect();
    let typicality: Vec<f32> = candidates
        .par_iter()
        .map(|&at| pool.topics().kin(at) + 1.0)
        .collect();
    let mut distances = vec![FARTHEST; candidates.len()];
    let mut chosen = Vec::new();
    for _ in 0..count.min(candidates.len()) {
        let merits = distances
            .iter()
            .zip(&typicality)
            .map(|(distance, typical)| distance * typical);
        let next = top(merits, 1)[0];
        chosen.push(pool.sample[candidates[next]]);
        for (distance, cosine) in distances
            .iter_mut()
            .zip(cosines(&directions, &directions[next]))
        {
            *distance = distance.min(1.0 - cosine);
        }
        distances[next] = f32::NEG_INFINITY;
    }
    chosen
}
