//! What a model is asked to predict for.

use super::outsider::Outsider;
use super::points::Points;
use super::pool::Pool;
use exnav_index::Row;

#[derive(Clone, Copy)]
pub(crate) enum Targets<'a> {
    Rows(&'a [Row]),
    Outsiders(&'a [Outsider]),
}

impl Targets<'_> {
    pub fn len(self) -> usize {
        match self {
            Self::Rows(rows) => rows.len(),
            Self::Outsiders(each) => each.len(),
        }
    }

    pub fn points(self, pool: &Pool) -> Points {
        match self {
            Self::Rows(rows) => pool.points_of(rows),
            Self::Outsiders(each) => each.iter().map(|outsider| pool.place(outsider)).collect(),
        }
    }
}
