//! Combines one judge for each group of columns into a learner, and chooses its questions by bisection.

use super::categories::Categories;
use super::condition::Formula;
use super::rules::Rules;
use super::version_space::VersionSpace;
use super::{Block, Judge};
use crate::answers::Answers;
use crate::model::{Model, Targets};
use crate::{Learner, Pool, Settings};
use exnav_index::simd::top;
use exnav_index::table::Domain;
use exnav_index::{Index, Random, Row};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const BLOCK: usize = 2048;
/// How many rows of a large table one question looks through, a different stretch each time.
const SCANNED: usize = 64 * BLOCK;
const SHORTLIST: usize = 1024;

/// One way for a row to be relevant, as bit masks over the groups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Way {
    pub passing: u32,
    pub failing: u32,
}

/// How a session sees a table. Columns go by name, so that it outlives the index.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Factorization {
    /// The columns to learn from when there are no groups; empty for all.
    pub columns: Vec<String>,
    pub groups: Vec<Vec<String>>,
    /// Empty if every group must pass.
    pub ways: Vec<Way>,
}

impl Factorization {
    fn ways(&self) -> Vec<Way> {
        let all = Way {
            passing: (1 << self.groups.len().max(1)) - 1,
            failing: 0,
        };
        if self.ways.is_empty() {
            vec![all]
        } else {
            self.ways.clone()
        }
    }

    /// The verdict on a row that fails the groups in the mask `failed`.
    pub fn verdict(&self, failed: u32) -> bool {
        self.ways()
            .iter()
            .any(|way| way.passing & failed == 0 && way.failing & !failed == 0)
    }
}

/// The chance that one of `ways` holds, when the groups from `from` on pass independently.
fn chance(ways: &[Way], passes: &[f32], from: usize) -> f32 {
    match ways {
        [] => 0.0,
        _ if from == passes.len() => 1.0,
        [way] => (from..passes.len())
            .map(|g| {
                if way.passing >> g & 1 == 1 {
                    passes[g]
                } else if way.failing >> g & 1 == 1 {
                    1.0 - passes[g]
                } else {
                    1.0
                }
            })
            .product(),
        _ => {
            let given = |open: fn(&Way) -> u32| {
                chance(
                    &ways
                        .iter()
                        .copied()
                        .filter(|way| open(way) >> from & 1 == 0)
                        .collect::<Vec<_>>(),
                    passes,
                    from + 1,
                )
            };
            passes[from] * given(|way| way.failing)
                + (1.0 - passes[from]) * given(|way| way.passing)
        }
    }
}

pub(crate) struct Bisection {
    /// Open rows, each with the chance that two hypotheses would disagree on it.
    pub questions: Vec<(Row, f32)>,
    /// The expected share of the results that is wrong.
    pub doubt: f32,
}

pub(crate) struct Factorized {
    index: Arc<Index>,
    factorization: Factorization,
    ways: Vec<Way>,
    judges: Vec<Box<dyn Judge>>,
}

/// The positions of named fields, or with no names of all.
pub(super) fn positions(index: &Index, names: &[String]) -> Vec<usize> {
    let fields = super::fields(index);
    (0..fields.len())
        .filter(|&at| names.is_empty() || names.contains(&fields[at].name))
        .collect()
}

impl Factorized {
    pub fn new(index: Arc<Index>, settings: &Settings) -> Self {
        let factorization = settings.factorization.clone();
        let fields = super::fields(&index);
        let groups = if factorization.groups.is_empty() {
            std::slice::from_ref(&factorization.columns)
        } else {
            &factorization.groups
        };
        let judge = |(names, number): (&Vec<String>, u64)| -> Box<dyn Judge> {
            let chosen = positions(&index, names);
            let seed = settings.seed.wrapping_add(number << 32);
            let is_categorical = chosen
                .iter()
                .all(|&at| matches!(fields[at].domain, Domain::Levels(_)));
            match settings.learner {
                _ if is_categorical && !factorization.groups.is_empty() => {
                    Box::new(Categories::new(index.clone(), &chosen))
                }
                Learner::VersionSpace => Box::new(VersionSpace::new(index.clone(), &chosen, seed)),
                _ => Box::new(Rules::new(index.clone(), &chosen, seed)),
            }
        };
        Self {
            judges: groups.iter().zip(1..).map(judge).collect(),
            ways: factorization.ways(),
            factorization,
            index,
        }
    }

    pub fn has_groups(&self) -> bool {
        self.judges.len() > 1
    }

    /// Applies `combine` to each item's probabilities of passing the groups.
    fn each<T>(&self, targets: Targets, rough: bool, combine: impl Fn(&[f32]) -> T) -> Vec<T> {
        let block = Block::new(&self.index, targets);
        let by_group: Vec<_> = self
            .judges
            .iter()
            .map(|judge| judge.probabilities(&block, rough))
            .collect();
        let mut passes = vec![0.0; by_group.len()];
        let item = |at: usize| {
            passes
                .iter_mut()
                .zip(&by_group)
                .for_each(|(passes, group)| *passes = group[at]);
            combine(&passes)
        };
        (0..block.len()).map(item).collect()
    }

    /// The open rows that best halve the hypotheses of every group at once.
    pub fn bisect(
        &self,
        pool: &Pool,
        is_open: impl Fn(Row) -> bool,
        count: usize,
        random: &mut Random,
    ) -> Bisection {
        let disagreement = |passes: &[f32]| {
            1.0 - passes
                .iter()
                .map(|p| 1.0 - 2.0 * p * (1.0 - p))
                .product::<f32>()
        };
        let budget = self
            .judges
            .iter()
            .map(|judge| judge.scan_budget())
            .fold(SCANNED.min(pool.len()), usize::min);
        // Rows are in cell order, so a stride spreads the scan over the whole table.
        let stride = pool.len() / budget.max(1);
        let start =
            random.random_range(0..(pool.len() - (budget.max(1) - 1) * stride) as u32) as usize;
        let rows: Vec<_> = (0..budget)
            .map(|at| pool.nth(start + at * stride))
            .collect();
        let rough: Vec<_> = rows
            .par_chunks(BLOCK)
            .map(|rows| {
                self.each(Targets::Rows(rows), true, |passes| {
                    (disagreement(passes), chance(&self.ways, passes, 0))
                })
            })
            .collect();
        let (doubtful, relevant) = rough
            .iter()
            .flatten()
            .fold((0.0, 0.0), |(doubtful, relevant), (_, p)| {
                (doubtful + p.min(1.0 - p), relevant + p)
            });
        // A rough pass leaves many ties, which a cheap hash of the row breaks.
        let salt = random.random::<u32>() | 1;
        let jitter =
            |row: Row| (row.wrapping_add(salt).wrapping_mul(0x9e37_79b1) >> 16) as f32 / 65_536.0;
        let keys = rough
            .iter()
            .flatten()
            .zip(&rows)
            .map(|((value, _), &row)| value + 0.15 * jitter(row));
        let shortlist: Vec<_> = top(keys, SHORTLIST + count)
            .into_iter()
            .map(|at| rows[at])
            .filter(|&row| is_open(row))
            .collect();
        // Of two rows that tell as much, the likelier to be relevant matters more.
        let worth = self.each(Targets::Rows(&shortlist), false, |passes| {
            disagreement(passes) * (1.0 + 0.1 * chance(&self.ways, passes, 0).min(0.5))
        });
        let questions = top(worth.iter().copied(), count)
            .into_iter()
            .map(|at| (shortlist[at], worth[at]))
            .collect();
        Bisection {
            questions,
            doubt: doubtful / relevant.max(1.0),
        }
    }

    /// Rows among which every result is.
    pub fn plausible(&self, rows: &[Row]) -> Vec<Row> {
        let chances = self.each(Targets::Rows(rows), true, |passes| {
            chance(&self.ways, passes, 0)
        });
        rows.iter()
            .zip(chances)
            .filter(|(_, chance)| *chance > 0.0)
            .map(|(&row, _)| row)
            .collect()
    }

    /// The formula made of each group's most typical hypothesis on `block`, if they all have that form.
    pub(super) fn formula(&self, block: &Block) -> Option<Formula> {
        let typical = |judge: &dyn Judge| {
            let votes = judge.probabilities(block, false);
            let fit = |formula: &mut Formula| {
                let agreement: f32 = formula
                    .evaluate(block)
                    .iter()
                    .zip(&votes)
                    .map(|(&passes, p)| if passes { p - 0.5 } else { 0.0 })
                    .sum();
                agreement - 0.01 * formula.conditions().len() as f32
            };
            let mut formulas = judge.formulas();
            let best = *top(formulas.iter_mut().map(fit), 1).first()?;
            Some(formulas.swap_remove(best))
        };
        let groups: Vec<_> = self
            .judges
            .iter()
            .map(Box::as_ref)
            .map(typical)
            .collect::<Option<_>>()?;
        let way = |way: &Way| {
            let part = |(at, group): (usize, &Formula)| match (
                way.passing >> at & 1,
                way.failing >> at & 1,
            ) {
                (1, _) => Some(group.clone()),
                (_, 1) => Some(Formula::Not(group.clone().into())),
                _ => None,
            };
            Formula::All(groups.iter().enumerate().filter_map(part).collect())
        };
        Some(Formula::Any(self.ways.iter().map(way).collect()))
    }

    /// What a plain verdict implies for each group, where that is nearly certain.
    fn attribute(&self, row: Row, relevant: bool) -> Vec<Option<bool>> {
        let (rows, groups) = ([row], 0..self.judges.len());
        let block = Block::of(&self.index, &rows);
        let passes: Vec<_> = self
            .judges
            .iter()
            .map(|judge| judge.probabilities(&block, false)[0].clamp(0.01, 0.99))
            .collect();
        let implied = |group: usize| {
            let [if_fails, if_passes] = [0.0, 1.0].map(|assumed| {
                let assumed: Vec<_> = groups
                    .clone()
                    .map(|at| if at == group { assumed } else { passes[at] })
                    .collect();
                (chance(&self.ways, &assumed, 0) - f32::from(!relevant)).abs()
            });
            (if_fails.max(if_passes) > 3.0 * if_fails.min(if_passes))
                .then_some(if_passes > if_fails)
        };
        groups.clone().map(implied).collect()
    }
}

impl Model for Factorized {
    fn observe(&mut self, row: Row, answers: &Answers) {
        let failed = answers
            .label(row)
            .map_or_default(|label| label.failed_groups);
        let parts = match answers.relevant(row) {
            None => vec![None; self.judges.len()],
            Some(relevant) if self.factorization.verdict(failed) == relevant => {
                (0..self.judges.len())
                    .map(|at| Some(failed >> at & 1 == 0))
                    .collect()
            }
            Some(relevant) => self.attribute(row, relevant),
        };
        self.judges
            .iter_mut()
            .zip(parts)
            .for_each(|(judge, passes)| judge.observe(row, passes));
    }

    fn scores(&self, targets: Targets) -> Vec<f32> {
        self.probabilities(targets)
            .into_iter()
            .map(|probability| 8.0 * (probability - 0.5))
            .collect()
    }

    fn probabilities(&self, targets: Targets) -> Vec<f32> {
        self.each(targets, false, |passes| chance(&self.ways, passes, 0))
    }

    fn sample_scores(&self, pool: &Pool) -> Vec<f32> {
        pool.sample
            .par_chunks(BLOCK)
            .flat_map_iter(|rows| self.scores(Targets::Rows(rows)))
            .collect()
    }

    fn doubts(&self) -> Vec<(Row, f32)> {
        self.judges
            .iter()
            .flat_map(|judge| judge.doubts())
            .collect()
    }

    fn as_factorized(&self) -> Option<&Self> {
        Some(self)
    }

    fn bytes(&self) -> usize {
        self.judges.len() << 19
    }
}
