//! Finds a short formula that selects nearly the same rows as a session's results.

use super::condition::{Condition, Formula};
use super::{Block, factorized, sql};
use crate::Exploration;
use exnav_index::Row;
use exnav_index::table::Domain;

/// How many results, and how many other rows, a formula is fitted on.
const FITTED_ON: usize = 40_000;
/// The agreement that one condition must earn.
const CONDITION_COST: f64 = 0.006;
/// The agreement that rounding one number may cost.
const ROUNDING_COST: f64 = 0.001;

pub struct Description {
    pub where_clause: String,
    /// The F1 of the rows that it selects against the results.
    pub agreement: f64,
    /// The columns that it uses, in the groups that its conditions tie together.
    pub factors: Vec<Vec<String>>,
}

/// Results followed by other rows, each standing for so many.
struct Evidence<'a> {
    block: Block<'a>,
    results: usize,
    weights: [f64; 2],
}

impl Evidence<'_> {
    fn agreement(&self, formula: &Formula) -> f64 {
        let passes = formula.evaluate(&self.block);
        let count = |passes: &[bool]| passes.iter().filter(|&&passes| passes).count() as f64;
        let hits = count(&passes[..self.results]) * self.weights[0];
        let strays = count(&passes[self.results..]) * self.weights[1];
        let total = hits + strays + self.results as f64 * self.weights[0];
        if total == 0.0 {
            1.0
        } else {
            2.0 * hits / total
        }
    }

    fn merit(&self, formula: &Formula) -> f64 {
        self.agreement(formula) - CONDITION_COST * formula.clone().conditions().len() as f64
    }

    /// Adds the best of `conditions` for as long as one earns its place.
    fn assemble(&self, conditions: &[Condition]) -> Formula {
        self.climb(
            Formula::All(Vec::new()),
            |formula| {
                let with = |condition: &Condition| {
                    Formula::All(vec![formula.clone(), Formula::Test(condition.clone())])
                };
                conditions.iter().map(with).collect()
            },
            |formula| self.merit(formula) + self.agreement(formula).ln() / 50.0,
        )
    }

    fn climb(
        &self,
        mut formula: Formula,
        variants: impl Fn(&Formula) -> Vec<Formula>,
        merit: impl Fn(&Formula) -> f64,
    ) -> Formula {
        loop {
            let rated = variants(&formula)
                .into_iter()
                .map(|variant| (merit(&variant), variant));
            match rated.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((best, variant)) if best > merit(&formula) => formula = variant,
                _ => return formula,
            }
        }
    }

    /// Gives each number as few digits as it can do with.
    fn round(&self, formula: &mut Formula) {
        let count = numbers(formula).len();
        for at in 0..count {
            let exact = *numbers(formula)[at];
            let before = self.agreement(formula);
            let rounded = (0..12).flat_map(|digits| {
                let step = 10f64.powf(exact.abs().log10().floor() - f64::from(digits));
                [exact, exact - step / 2.0, exact + step / 2.0].map(|near| {
                    format!("{near:.*e}", digits as usize)
                        .parse()
                        .unwrap_or(exact)
                })
            });
            for candidate in rounded.chain([exact]).filter(|_| exact.is_normal()) {
                *numbers(formula)[at] = candidate;
                if self.agreement(formula) >= before - ROUNDING_COST {
                    break;
                }
            }
        }
    }
}

fn numbers(formula: &mut Formula) -> Vec<&mut f64> {
    fn of(condition: &mut Condition) -> Vec<&mut f64> {
        match condition {
            Condition::Bound { limit, .. } => vec![limit],
            Condition::Slope {
                terms: [_, (_, weight)],
                limit,
            } => vec![weight, limit],
            Condition::Ellipse { centre, radii, .. } => centre.iter_mut().chain(radii).collect(),
            Condition::Among { .. } => Vec::new(),
        }
    }
    formula.conditions().into_iter().flat_map(of).collect()
}

/// The tightest conditions that all the results, or nearly all, meet.
fn bounds(session: &Exploration, results: &Block) -> Vec<Condition> {
    let index = &session.pool.index;
    let factorization = &session.settings.factorization;
    let names = if factorization.groups.is_empty() {
        factorization.columns.clone()
    } else {
        factorization.groups.concat()
    };
    let mut conditions = Vec::new();
    for field in factorized::positions(index, &names) {
        let mut values = results.column(field).to_vec();
        if let Domain::Levels(levels) = &index.table.fields[field].domain {
            let mut allowed = vec![false; levels.len()];
            values
                .iter()
                .for_each(|&level| allowed[level as usize] = true);
            let is_readable =
                allowed.iter().filter(|&&allowed| allowed).count() <= 20 || levels.len() <= 40;
            conditions.extend(is_readable.then(|| Condition::Among {
                field,
                allowed: allowed.into(),
            }));
            continue;
        }
        values.retain(|value| !value.is_nan());
        values.sort_unstable_by(f64::total_cmp);
        let or_missing = values.len() < results.len();
        for trim in [0, values.len() / 40]
            .into_iter()
            .filter(|_| !values.is_empty())
        {
            conditions.push(Condition::Bound {
                field,
                sign: -1.0,
                limit: -values[trim],
                or_missing,
            });
            conditions.push(Condition::Bound {
                field,
                sign: 1.0,
                limit: values[values.len() - 1 - trim],
                or_missing,
            });
        }
    }
    conditions
}

pub(crate) fn describe(session: &Exploration) -> Description {
    let index = &session.pool.index;
    let mut results: Vec<_> = session.results().iter().map(|result| result.row).collect();
    results.sort_unstable();
    let others: Vec<_> = session
        .pool
        .rows()
        .filter(|row| results.binary_search(row).is_err())
        .collect();
    let thin = |rows: &[Row]| {
        rows.iter()
            .copied()
            .step_by(rows.len().div_ceil(FITTED_ON).max(1))
            .collect::<Vec<_>>()
    };
    let (some_results, some_others) = (thin(&results), thin(&others));
    let weights = [(&results, &some_results), (&others, &some_others)]
        .map(|(all, some)| all.len() as f64 / some.len().max(1) as f64);
    let some = [&some_results[..], &some_others].concat();
    let all = [&results[..], &others].concat();
    let evidence = Evidence {
        block: Block::of(index, &some),
        results: some_results.len(),
        weights,
    };
    let exact = Evidence {
        block: Block::of(index, &all),
        results: results.len(),
        weights: [1.0; 2],
    };

    let learned = session
        .model
        .as_factorized()
        .and_then(|model| model.formula(&evidence.block));
    let assembled = evidence.assemble(&bounds(session, &Block::of(index, &some_results)));
    let candidates = [assembled, Formula::Any(Vec::new())]
        .into_iter()
        .chain(learned);
    let shortened = candidates.map(|formula| {
        evidence.climb(formula, Formula::shorter, |formula| evidence.merit(formula))
    });
    let mut best = shortened
        .max_by(|a, b| exact.merit(a).total_cmp(&exact.merit(b)))
        .expect("there are candidates");
    for condition in best.conditions() {
        match condition {
            Condition::Bound {
                field, or_missing, ..
            } => {
                *or_missing &= exact
                    .block
                    .column(*field)
                    .iter()
                    .any(|value| value.is_nan())
            }
            Condition::Slope { terms, limit } => {
                terms.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
                let scale = terms[0].1.abs();
                (terms[0].1, terms[1].1, *limit) =
                    (terms[0].1 / scale, terms[1].1 / scale, *limit / scale);
            }
            _ => {}
        }
    }
    if all.len() <= 5 * FITTED_ON {
        &exact
    } else {
        &evidence
    }
    .round(&mut best);
    let fields = &index.table.fields;
    let factors = factors(&mut best)
        .into_iter()
        .map(|factor| {
            factor
                .into_iter()
                .map(|at| fields[at].name.clone())
                .collect()
        })
        .collect();
    Description {
        where_clause: sql::formula(&best, fields),
        agreement: exact.agreement(&best),
        factors,
    }
}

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
