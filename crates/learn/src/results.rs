//! Finds the items believed relevant without scoring the whole corpus.

use crate::Exploration;
use exnav_index::Row;
use exnav_index::simd::top;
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

/// The unpruned rows that the model believes relevant, with their probabilities.
///
/// In a large corpus the search starts at the cells of the "yes" answers and of the best sampled items,
/// and spreads to neighbouring cells for as long as it finds results.
pub(crate) fn likely_rows(session: &Exploration) -> Vec<Ranked> {
    let (pool, index) = (&session.pool, &session.pool.index);
    if let Some(model) = session.model.as_factorized() {
        let rows: Vec<_> = pool.rows().collect();
        return rows
            .par_chunks(4 * BLOCK)
            .flat_map_iter(|rows| positive(session, &model.plausible(rows)))
            .collect();
    }
    let scores = session.model.sample_scores(pool);
    let likely = pool
        .sample
        .iter()
        .zip(&scores)
        .filter(|(_, score)| **score > 0.0)
        .map(|(&row, _)| row);
    if pool.is_small() {
        return positive(session, &likely.collect::<Vec<_>>());
    }
    let near_misses = top(scores.iter().copied(), likely.count() * 5 / 4 + 8);
    let mut frontier: Vec<_> = near_misses
        .into_iter()
        .map(|at| usize::from(pool.cells[at]))
        .collect();
    frontier.extend(session.answers.yes_rows().map(|row| index.cell_of(row)));
    let mut seen = vec![false; index.cell_count()];
    let mut found = Vec::new();
    while !frontier.is_empty() {
        frontier.retain(|&cell| !std::mem::replace(&mut seen[cell], true));
        let search = |&cell: &usize| {
            let rows = positive(session, &pool.members(cell).collect::<Vec<_>>());
            let next = if rows.is_empty() {
                Vec::new()
            } else {
                index.cells_near(&index.centres()[cell], SPREAD + 1)
            };
            (rows, next)
        };
        let (rows, next): (Vec<_>, Vec<_>) = frontier.par_iter().map(search).unzip();
        found.extend(rows.into_iter().flatten());
        frontier = next.concat();
    }
    found
}

pub(crate) fn positive(session: &Exploration, rows: &[Row]) -> Vec<Ranked> {
    let likely = rows
        .par_chunks(BLOCK)
        .flat_map_iter(|rows| session.model.likely(rows));
    likely
        .filter(|result| !session.is_pruned(result.row))
        .collect()
}

pub(crate) fn probabilities(session: &Exploration, rows: &[Row]) -> Vec<f32> {
    rows.par_chunks(BLOCK)
        .flat_map_iter(|rows| session.probabilities(rows))
        .collect()
}

/// Lets the answers override `likely`, and ranks by probability and then by key.
pub(crate) fn ranked(session: &Exploration, likely: Vec<Ranked>) -> Vec<Ranked> {
    let unanswered = likely
        .into_iter()
        .filter(|result| session.answers.relevant(result.row).is_none());
    // Only an answer is certain.
    let guessed = unanswered.map(|result| Ranked {
        probability: result.probability.clamp(0.5, 1.0f32.next_down()),
        ..result
    });
    let answered = session
        .answers
        .yes_rows()
        .filter(|&row| session.pool.contains(row));
    let mut ranked: Vec<_> = answered
        .map(|row| Ranked {
            row,
            probability: 1.0,
        })
        .chain(guessed)
        .collect();
    ranked.sort_by_cached_key(|result| {
        (
            !result.probability.to_bits(),
            session.pool.index.key(result.row),
        )
    });
    ranked
}
