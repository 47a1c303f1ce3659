//! Finds the items believed relevant without scoring the whole corpus.

use crate::model::Targets;
use crate::simd::top;
use crate::{Exploration, Row};
use rayon::prelude::*;

/// How many neighbouring cells are searched around a cell that is rich in results.
const SPREAD: usize = 6;
/// Rows scored at a time, so that they stay in the cache.
const BLOCK: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranked {
    pub row: Row,
    /// 1 for an item answered "yes".
    pub probability: f32,
}

/// The unpruned rows that the model believes relevant.
///
/// In a large corpus the search starts at the cells of the "yes" answers and of the best sampled items,
/// and spreads to neighbouring cells for as long as it finds results.
pub(crate) fn likely_rows(session: &Exploration) -> Vec<Row> {
    let (pool, index) = (&session.pool, &session.pool.index);
    if let Some(model) = session.model.as_factorized() {
        let rows: Vec<_> = pool.rows().collect();
        return rows.par_chunks(4 * BLOCK).flat_map_iter(|rows| positive(session, &model.plausible(rows))).collect();
    }
    let scores = session.model.sample_scores(pool);
    let likely = pool.sample.iter().zip(&scores).filter(|(_, score)| **score > 0.0).map(|(&row, _)| row);
    if pool.is_small() {
        return likely.filter(|&row| !session.is_pruned(row)).collect();
    }
    let near_misses = top(scores.iter().copied(), likely.count() * 5 / 4 + 8);
    let mut frontier: Vec<_> = near_misses.into_iter().map(|at| usize::from(pool.cells[at])).collect();
    frontier.extend(session.answers.yes_rows().map(|row| index.cell_of(row)));
    let (mut seen, mut found) = (vec![false; index.cell_count()], Vec::new());
    while !frontier.is_empty() {
        frontier.retain(|&cell| !std::mem::replace(&mut seen[cell], true));
        let search = |&cell: &usize| {
            let rows = positive(session, &pool.members(cell).collect::<Vec<_>>());
            let next = if rows.is_empty() { Vec::new() } else { index.cells_near(&index.centres[cell], SPREAD + 1) };
            (rows, next)
        };
        let (rows, next): (Vec<_>, Vec<_>) = frontier.par_iter().map(search).unzip();
        found.extend(rows.into_iter().flatten());
        frontier = next.concat();
    }
    found
}

pub(crate) fn positive(session: &Exploration, rows: &[Row]) -> Vec<Row> {
    let block = |rows: &[Row]| -> Vec<Row> {
        let scored = rows.iter().zip(session.model.scores(Targets::Rows(rows)));
        scored.filter(|&(&row, score)| score > 0.0 && !session.is_pruned(row)).map(|(&row, _)| row).collect()
    };
    rows.par_chunks(BLOCK).flat_map_iter(block).collect()
}

pub(crate) fn probabilities(session: &Exploration, rows: &[Row]) -> Vec<f32> {
    rows.par_chunks(BLOCK).flat_map_iter(|rows| session.probabilities(rows)).collect()
}

/// Lets the answers override `likely`, and ranks by probability and then by key.
pub(crate) fn ranked(session: &Exploration, mut likely: Vec<Row>) -> Vec<Ranked> {
    likely.retain(|&row| session.answers.relevant(row).is_none());
    likely.sort_unstable();
    // Only an answer is certain.
    let guess = |(&row, p): (&Row, f32)| Ranked { row, probability: p.clamp(0.5, 1.0f32.next_down()) };
    let guessed = likely.iter().zip(probabilities(session, &likely)).map(guess);
    let answered = session.answers.yes_rows().filter(|&row| session.pool.contains(row));
    let mut ranked: Vec<_> = answered.map(|row| Ranked { row, probability: 1.0 }).chain(guessed).collect();
    ranked.sort_by_cached_key(|result| (!result.probability.to_bits(), session.pool.index.key(result.row)));
    ranked
}
