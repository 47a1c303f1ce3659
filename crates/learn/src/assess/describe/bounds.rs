//! The tightest conditions that all the results, or nearly all, meet.

use crate::formula::{Block, Condition};
use exnav_index::table::{Domain, Field};

/// A list of levels is readable if it has no more than this, or if the list of the others has not.
const MOST_LISTED: usize = 20;
/// "Nearly all" leaves out one in so many results at each end.
const TRIMMED_ONE_IN: usize = 40;

/// `at` is the field's position.
pub(super) fn bounds(results: &Block, at: usize, field: &Field) -> Vec<Condition> {
    match &field.domain {
        Domain::Levels(levels) => among(results.column(at), at, levels.len())
            .into_iter()
            .collect(),
        Domain::Numbers { .. } => ranges(results.column(at), at),
    }
}

fn among(values: &[f64], field: usize, levels: usize) -> Option<Condition> {
    let mut allowed = vec![false; levels];
    for &level in values {
        allowed[level as usize] = true;
    }
    let is_readable = allowed.iter().filter(|&&allowed| allowed).count() <= MOST_LISTED
        || levels <= 2 * MOST_LISTED;
    is_readable.then(|| Condition::Among {
        field,
        allowed: allowed.into(),
    })
}

fn ranges(values: &[f64], field: usize) -> Vec<Condition> {
    let mut present: Vec<_> = values
        .iter()
        .copied()
        .filter(|value| !value.is_nan())
        .collect();
    if present.is_empty() {
        return Vec::new();
    }
    present.sort_unstable_by(f64::total_cmp);
    let or_missing = present.len() < values.len();
    let bound = |sign: f64, value: f64| Condition::Bound {
        field,
        sign,
        limit: sign * value,
        or_missing,
    };
    let both_ends = |trimmed: usize| {
        [
            bound(-1.0, present[trimmed]),
            bound(1.0, present[present.len() - 1 - trimmed]),
        ]
    };
    [0, present.len() / TRIMMED_ONE_IN]
        .into_iter()
        .flat_map(both_ends)
        .collect()
}
