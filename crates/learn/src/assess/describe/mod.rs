//! Finds a short formula that selects nearly the same rows as a session's results.

mod bounds;
mod evidence;

use crate::formula::{Block, Condition, Formula, positions, sql};
use crate::model::Factorization;
use crate::results::Ranked;
use crate::view::SessionView;
use evidence::Evidence;
use exnav_index::{Index, Row};

/// How many results, and how many other rows, a formula is fitted on.
const FITTED_ON: usize = 40_000;
/// Up to so many rows, its numbers are rounded on all of them.
const ROUNDED_ON: usize = 200_000;

pub struct Description {
    pub where_clause: String,
    /// The F1 of the rows that it selects against the results.
    pub agreement: f64,
    /// The columns that it uses, in the groups that its conditions tie together.
    pub factors: Vec<Vec<String>>,
}

pub(crate) fn describe(
    view: SessionView,
    results: &[Ranked],
    factorization: &Factorization,
) -> Description {
    let (index, fields) = (&view.pool.index, &view.pool.index.table.fields);
    let mut results: Vec<_> = results.iter().map(|result| result.row).collect();
    results.sort_unstable();
    let others: Vec<_> = view
        .pool
        .rows()
        .filter(|row| results.binary_search(row).is_err())
        .collect();
    let (some, all) = (
        Selection::of(&results, &others, FITTED_ON),
        Selection::of(&results, &others, usize::MAX),
    );
    let (fitting, exact) = (some.evidence(index), all.evidence(index));

    let some_results = Block::of(index, &some.rows[..some.results]);
    let usable = positions(index, &factorization.all_columns()).into_iter();
    let bounds: Vec<_> = usable
        .flat_map(|at| bounds::bounds(&some_results, at, &fields[at]))
        .collect();
    let learned = view
        .model
        .committee()
        .and_then(|committee| committee.formula(&fitting.block));
    let candidates = [fitting.assemble(&bounds), Formula::Any(Vec::new())]
        .into_iter()
        .chain(learned);
    let shortened = candidates.map(|formula| fitting.shorten(formula));
    let mut best = shortened
        .max_by(|a, b| exact.merit(a).total_cmp(&exact.merit(b)))
        .expect("there are candidates");

    for condition in best.conditions() {
        simplify(condition, &exact.block);
    }
    let rounding = if all.rows.len() <= ROUNDED_ON {
        &exact
    } else {
        &fitting
    };
    rounding.round(&mut best);
    let names = |factor: Vec<usize>| {
        factor
            .into_iter()
            .map(|at| fields[at].name.clone())
            .collect()
    };
    Description {
        where_clause: sql::formula(&best, fields),
        agreement: exact.agreement(&best),
        factors: factors(&mut best).into_iter().map(names).collect(),
    }
}

/// Some results followed by some other rows.
struct Selection {
    rows: Vec<Row>,
    results: usize,
    result_weight: f64,
    other_weight: f64,
}

impl Selection {
    /// Takes at most `most` of each, evenly.
    fn of(results: &[Row], others: &[Row], most: usize) -> Self {
        let thin = |all: &[Row]| {
            let some: Vec<_> = all
                .iter()
                .copied()
                .step_by(all.len().div_ceil(most).max(1))
                .collect();
            let weight = all.len() as f64 / some.len().max(1) as f64;
            (some, weight)
        };
        let ((results, result_weight), (others, other_weight)) = (thin(results), thin(others));
        Self {
            results: results.len(),
            rows: [results, others].concat(),
            result_weight,
            other_weight,
        }
    }

    fn evidence<'a>(&'a self, index: &'a Index) -> Evidence<'a> {
        let Self {
            results,
            result_weight,
            other_weight,
            ..
        } = *self;
        Evidence {
            block: Block::of(index, &self.rows),
            results,
            result_weight,
            other_weight,
        }
    }
}

/// Makes a condition plainer to read, without changing which of `rows` meet it.
fn simplify(condition: &mut Condition, rows: &Block) {
    match condition {
        Condition::Bound {
            field, or_missing, ..
        } => *or_missing &= rows.column(*field).iter().any(|value| value.is_nan()),
        // The weightier field comes first, with a weight of plus or minus one.
        Condition::Slope { terms, limit } => {
            terms.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
            let scale = terms[0].1.abs();
            for (_, weight) in terms {
                *weight /= scale;
            }
            *limit /= scale;
        }
        Condition::Ellipse { .. } | Condition::Among { .. } => {}
    }
}

/// The fields in use, in groups such that no condition spans two groups.
fn factors(formula: &mut Formula) -> Vec<Vec<usize>> {
    let mut factors: Vec<Vec<usize>> = Vec::new();
    for mut fields in formula
        .conditions()
        .into_iter()
        .map(|condition| condition.fields())
    {
        let tied: Vec<_> = factors
            .extract_if(.., |factor| {
                factor.iter().any(|field| fields.contains(field))
            })
            .flatten()
            .collect();
        fields.extend(tied);
        fields.sort_unstable();
        fields.dedup();
        factors.push(fields);
    }
    factors.sort();
    factors
}
