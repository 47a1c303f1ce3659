//! A group of categorical columns, handled exactly: a combination of levels is either answered or unknown.

use super::condition::{Condition, Formula};
use super::{Block, Judge};
use exnav_index::table::Domain;
use exnav_index::{Index, Row};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// Just under even, so that a combination is not a result until it has been seen to pass.
const UNKNOWN: f32 = 0.49;

pub(super) struct Categories {
    index: Arc<Index>,
    fields: Vec<usize>,
    answers: BTreeMap<Row, bool>,
    /// For each answered combination, its passes less its failures.
    balances: HashMap<u64, i32>,
}

impl Categories {
    pub fn new(index: Arc<Index>, fields: &[usize]) -> Self {
        Self {
            index,
            fields: fields.into(),
            answers: BTreeMap::new(),
            balances: HashMap::new(),
        }
    }

    fn combinations(&self, block: &Block) -> Vec<u64> {
        let mut numbers = vec![0u64; block.len()];
        for &field in &self.fields {
            let extend = |(number, level): (&mut u64, &f64)| {
                *number = number
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    .wrapping_add(*level as u64)
            };
            numbers.iter_mut().zip(block.column(field)).for_each(extend);
        }
        numbers
    }
}

impl Judge for Categories {
    fn observe(&mut self, row: Row, passes: Option<bool>) {
        let before = match passes {
            Some(passes) => self.answers.insert(row, passes),
            None => self.answers.remove(&row),
        };
        let vote =
            |answer: Option<bool>| answer.map_or_default(|passes| if passes { 1 } else { -1 });
        *self
            .balances
            .entry(self.combinations(&Block::of(&self.index, &[row]))[0])
            .or_default() += vote(passes) - vote(before);
    }

    fn probabilities(&self, block: &Block, _: bool) -> Vec<f32> {
        let probability = |combination| match self.balances.get(&combination) {
            None | Some(0) => UNKNOWN,
            Some(&balance) => f32::from(balance > 0),
        };
        self.combinations(block)
            .into_iter()
            .map(probability)
            .collect()
    }

    fn formulas(&self) -> Vec<Formula> {
        let rows: Vec<_> = self.answers.keys().copied().collect();
        let block = Block::of(&self.index, &rows);
        let verdicts = self
            .combinations(&block)
            .into_iter()
            .zip(self.probabilities(&block, false))
            .zip(&rows);
        let passing: BTreeMap<_, _> = verdicts
            .filter(|((_, p), _)| *p > 0.5)
            .map(|((combination, _), &row)| (combination, row))
            .collect();
        let among = |field: usize, rows: &[Row]| {
            let Domain::Levels(levels) = &self.index.table.fields[field].domain else {
                unreachable!("the group is categorical")
            };
            let is_allowed = |level| {
                rows.iter()
                    .any(|&row| self.index.table.value(field, row) as usize == level)
            };
            Formula::Test(Condition::Among {
                field,
                allowed: (0..levels.len()).map(is_allowed).collect(),
            })
        };
        let passing: Vec<_> = passing.into_values().collect();
        let combination = |&row| {
            Formula::All(
                self.fields
                    .iter()
                    .map(|&field| among(field, &[row]))
                    .collect(),
            )
        };
        vec![if let [only] = self.fields[..] {
            among(only, &passing)
        } else {
            Formula::Any(passing.iter().map(combination).collect())
        }]
    }
}
