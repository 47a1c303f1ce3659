//! Rates formulas against the results, and improves them a step at a time.

use crate::formula::{Block, Condition, Formula};

/// The agreement that one condition must earn.
const CONDITION_COST: f64 = 0.006;
/// The agreement that rounding one number may cost.
const ROUNDING_COST: f64 = 0.001;
/// The first bounds on a tiny region raise the agreement manyfold but by very little, so its log counts too.
const LOG_AGREEMENT_WEIGHT: f64 = 0.02;
const MOST_DIGITS: u8 = 12;

pub(super) struct Evidence<'a> {
    /// Results, followed by other rows.
    pub block: Block<'a>,
    pub results: usize,
    /// How many rows each result in the block stands for, and each of the others.
    pub result_weight: f64,
    pub other_weight: f64,
}

impl Evidence<'_> {
    /// The F1 of the rows that `formula` selects.
    pub fn agreement(&self, formula: &Formula) -> f64 {
        let passes = formula.evaluate(&self.block);
        let count = |passes: &[bool]| passes.iter().filter(|&&passes| passes).count() as f64;
        let hits = count(&passes[..self.results]) * self.result_weight;
        let strays = count(&passes[self.results..]) * self.other_weight;
        let total = hits + strays + self.results as f64 * self.result_weight;
        if total == 0.0 {
            1.0
        } else {
            2.0 * hits / total
        }
    }

    pub fn merit(&self, formula: &Formula) -> f64 {
        self.agreement(formula) - CONDITION_COST * formula.count_conditions() as f64
    }

    /// Adds the best of `conditions` for as long as one earns its place.
    pub fn assemble(&self, conditions: &[Condition]) -> Formula {
        let longer = |formula: &Formula| {
            let with = |condition: &Condition| {
                Formula::All(vec![formula.clone(), Formula::Test(condition.clone())])
            };
            conditions.iter().map(with).collect()
        };
        let merit = |formula: &Formula| {
            self.merit(formula) + LOG_AGREEMENT_WEIGHT * self.agreement(formula).ln()
        };
        climb(Formula::All(Vec::new()), longer, merit)
    }

    /// Drops the parts that do not earn their place.
    pub fn shorten(&self, formula: Formula) -> Formula {
        climb(formula, Formula::shorter, |formula| self.merit(formula))
    }

    /// Gives each number as few digits as it can do with.
    pub fn round(&self, formula: &mut Formula) {
        for at in 0..numbers(formula).len() {
            let exact = *numbers(formula)[at];
            if !exact.is_normal() {
                continue;
            }
            let before = self.agreement(formula);
            for candidate in roundings(exact).chain([exact]) {
                *numbers(formula)[at] = candidate;
                if self.agreement(formula) >= before - ROUNDING_COST {
                    break;
                }
            }
        }
    }
}

/// Takes the best of a formula's `variants` for as long as that is better.
fn climb(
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

/// With one significant digit, then two, and so on: each time the nearest, then rounded down, then up.
fn roundings(exact: f64) -> impl Iterator<Item = f64> {
    (0..MOST_DIGITS).flat_map(move |decimals| {
        let step = 10f64.powf(exact.abs().log10().floor() - f64::from(decimals));
        let rounded = |near: f64| {
            format!("{near:.*e}", usize::from(decimals))
                .parse()
                .unwrap_or(exact)
        };
        [exact, exact - step / 2.0, exact + step / 2.0].map(rounded)
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_tried_with_ever_more_digits() {
        assert_eq!(
            roundings(0.3712).take(6).collect::<Vec<_>>(),
            [0.4, 0.3, 0.4, 0.37, 0.37, 0.38]
        );
    }
}
