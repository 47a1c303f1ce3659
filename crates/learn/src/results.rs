//! Finds the items believed relevant without scoring the whole corpus, and puts them in order.

use crate::space::Targets;
use crate::view::SessionView;
use exnav_index::simd::top;
use exnav_index::{Index, Row};
use rayon::prelude::*;

/// How many neighbouring cells are searched around a cell that has results.
const SPREAD: usize = 6;
/// The search also starts from the best sampled items that are no results: this many, and one for every four results.
const NEAR_MISSES: usize = 8;
const RESULTS_A_NEAR_MISS: usize = 4;
/// Rows scored at a time, so that they stay in the cache.
const BLOCK: usize = 512;
const ROUGH_BLOCK: usize = 4 * BLOCK;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranked {
    pub row: Row,
    /// 1 for an item answered "yes".
    pub probability: f32,
}

impl Ranked {
    /// Its place among the results: likeliest first, and then by key. It keeps its meaning in a new index.
    pub fn rank(&self, index: &Index) -> u64 {
        u64::from(!self.probability.to_bits()) << u32::BITS | u64::from(index.key(self.row))
    }
}

pub(crate) fn find(view: SessionView) -> Vec<Ranked> {
    ranked(view, likely(view))
}

/// The same from a scan of every item.
pub(crate) fn find_exhaustively(view: SessionView) -> Vec<Ranked> {
    ranked(
        view,
        likely_among(view, &view.pool.rows().collect::<Vec<_>>()),
    )
}

pub(crate) fn probabilities(view: SessionView, rows: &[Row]) -> Vec<f32> {
    rows.par_chunks(BLOCK)
        .flat_map_iter(|rows| view.model.probabilities(Targets::Rows(rows)))
        .collect()
}

/// The unpruned rows that the model believes relevant.
fn likely(view: SessionView) -> Vec<Ranked> {
    let pool = view.pool;
    if let Some(committee) = view.model.committee() {
        let rows: Vec<_> = pool.rows().collect();
        let search = |rows| likely_among(view, &committee.plausible(rows));
        return rows.par_chunks(ROUGH_BLOCK).flat_map_iter(search).collect();
    }
    let scores = view.sample_scores();
    let sampled = pool
        .sample
        .iter()
        .zip(&scores)
        .filter(|(_, score)| **score > 0.0);
    let sampled: Vec<_> = sampled.map(|(&row, _)| row).collect();
    if pool.is_small() {
        return likely_among(view, &sampled);
    }
    let best = top(
        scores,
        sampled.len() + sampled.len() / RESULTS_A_NEAR_MISS + NEAR_MISSES,
    );
    let answered_cells = view.answers.yes_rows().map(|row| pool.index.cell_of(row));
    spread_from(
        view,
        best.into_iter()
            .map(|at| pool.cells[at].into())
            .chain(answered_cells)
            .collect(),
    )
}

/// Searches the cells of `frontier`, and their neighbours for as long as it finds results.
fn spread_from(view: SessionView, mut frontier: Vec<usize>) -> Vec<Ranked> {
    let index = &view.pool.index;
    let mut seen = vec![false; index.cell_count()];
    let mut found = Vec::new();
    let search = |&cell: &usize| {
        let results = likely_among(view, &view.pool.members(cell).collect::<Vec<_>>());
        let next = if results.is_empty() {
            Vec::new()
        } else {
            index.cells_near(&index.centres()[cell], SPREAD + 1)
        };
        (results, next)
    };
    while !frontier.is_empty() {
        frontier.retain(|&cell| !std::mem::replace(&mut seen[cell], true));
        let (results, next): (Vec<_>, Vec<_>) = frontier.par_iter().map(search).unzip();
        found.extend(results.into_iter().flatten());
        frontier = next.concat();
    }
    found
}

fn likely_among(view: SessionView, rows: &[Row]) -> Vec<Ranked> {
    rows.par_chunks(BLOCK)
        .flat_map_iter(|rows| view.model.likely(rows))
        .filter(|&(row, _)| !view.is_pruned(row))
        .map(|(row, probability)| Ranked { row, probability })
        .collect()
}

/// Lets the answers override the model's `results`.
fn ranked(view: SessionView, mut results: Vec<Ranked>) -> Vec<Ranked> {
    results.retain(|result| view.answers.relevant(result.row).is_none());
    for guess in &mut results {
        // Only an answer is certain.
        guess.probability = guess.probability.clamp(0.5, 1.0f32.next_down());
    }
    let answered = view
        .answers
        .yes_rows()
        .filter(|&row| view.pool.contains(row));
    results.extend(answered.map(|row| Ranked {
        row,
        probability: 1.0,
    }));
    results.sort_by_cached_key(|result| result.rank(&view.pool.index));
    results
}
