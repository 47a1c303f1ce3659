//! The answers that the fit holds, each with its likeness to the pool's sample once that has been needed.

use super::kernels::ByView;
use crate::space::{Point, Points, Pool, View};
use exnav_index::Row;
use exnav_index::simd::add_scaled;
use rayon::prelude::*;
use std::sync::OnceLock;

/// A likeness of 1 in a cached column.
const FIXED_POINT: f32 = u16::MAX as f32;
/// Fewer columns are not worth a task of their own.
const COLUMNS_A_TASK: usize = 4;

pub(super) struct Active {
    /// Missing for a hint or an outside example.
    pub row: Option<Row>,
    pub point: Point,
    columns: ByView<OnceLock<Vec<u16>>>,
}

impl Active {
    pub fn new(row: Option<Row>, point: Point) -> Self {
        Self {
            row,
            point,
            columns: Default::default(),
        }
    }

    /// Its likeness to each sampled item, in fixed point.
    fn column(&self, pool: &Pool, view: View) -> &[u16] {
        self.columns[view as usize].get_or_init(|| {
            let likenesses = pool
                .points
                .likenesses(view, &pool.tuning.views, &self.point);
            likenesses
                .iter()
                .map(|likeness| (likeness * FIXED_POINT) as u16)
                .collect()
        })
    }

    pub fn bytes(&self) -> usize {
        let columns = self.columns.iter().filter_map(OnceLock::get);
        self.point.bytes()
            + columns
                .map(|column| size_of_val(&column[..]))
                .sum::<usize>()
    }
}

/// Adds to each sampled item's sum its likeness to each answer, times that answer's weight.
pub(super) fn add_to_sample(
    sums: &mut [f32],
    pool: &Pool,
    view: View,
    weighted: &[(&Active, f32)],
) {
    let is_missing = |active: &&Active| active.columns[view as usize].get().is_none();
    let missing: Vec<_> = weighted
        .iter()
        .map(|(active, _)| *active)
        .filter(is_missing)
        .collect();
    missing
        .par_iter()
        .with_min_len(COLUMNS_A_TASK)
        .for_each(|active| _ = active.column(pool, view));
    for (active, weight) in weighted {
        add_scaled(sums, weight / FIXED_POINT, active.column(pool, view));
    }
}

/// The likeness of `point` to each of `active`, in one view.
pub(super) fn likenesses(pool: &Pool, active: &[Active], view: View, point: &Point) -> Vec<f32> {
    let views = &pool.tuning.views;
    if view == View::Lexical {
        // Words are looked up in the new point, as indexing all the earlier ones' again would cost far more.
        let new = Points::from_iter([point.clone()]);
        return active
            .iter()
            .map(|earlier| new.likenesses(view, views, &earlier.point)[0])
            .collect();
    }
    Points::from_iter(active.iter().map(|earlier| earlier.point.without_words()))
        .likenesses(view, views, point)
}
